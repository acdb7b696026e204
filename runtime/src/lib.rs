//! A fast incremental parsing runtime with the API of the `tree-sitter` crate.
//!
//! It runs the grammars that you already have, and gives the same trees. One line swaps it in for
//! a program and all its dependencies, where `URL` is that of this crate's repository:
//!
//! ```toml
//! [patch.crates-io]
//! tree-sitter = { git = "URL", version = "0.27" }
//! ```
//!
//! A [`Parser`] with a [`Language`] turns text into a [`Tree`], which is read through [`Node`] and
//! [`TreeCursor`]. After a change to the text, [`Tree::edit`] and another parse give the new tree
//! for little more than the cost of the change.
//!
//! ```
//! let mut parser = treewright::Parser::new();
//! parser.set_language(&tree_sitter_json::LANGUAGE.into())?;
//! let tree = parser.parse(r#"{"primes": [2, 3]}"#, None).unwrap();
//!
//! let three = tree.root_node().named_descendant_for_byte_range(15, 16).unwrap();
//! assert_eq!(three.kind(), "number");
//! assert_eq!(three.parent().unwrap().to_sexp(), "(array (number) (number))");
//! # Ok::<(), treewright::LanguageError>(())
//! ```

// The lower layers keep the few items that only queries or repair use.
#![cfg_attr(
    not(all(feature = "query", feature = "repair")),
    allow(dead_code, unused_imports)
)]

#[cfg(any(unix, windows))]
mod dot;
mod fast_path;
mod ids;
mod include;
mod language;
mod lex;
mod lines;
mod lossy;
mod owned;
mod parse;
mod position;
#[cfg(feature = "query")]
mod query;
#[doc(hidden)]
pub mod raw;
mod repair;
mod sort;
mod tree;
#[cfg(feature = "repair")]
pub mod typed;

#[cfg(feature = "query")]
pub use streaming_iterator::{StreamingIterator, StreamingIteratorMut};
/// For [`include_parser!`], so that its users need not depend on this crate themselves.
#[doc(hidden)]
pub use tree_sitter_language;
pub use treewright_tables::{Tables, TablesError};

pub use self::language::{
    ExternalScanner, LANGUAGE_VERSION, Language, LanguageError, LanguageMetadata, LanguageRef,
    LookaheadIterator, MIN_COMPATIBLE_LANGUAGE_VERSION,
};
pub use self::lex::{Decode, Encoding};
pub use self::lossy::LossyUtf8;
#[cfg(feature = "query")]
pub use self::owned::OwnedQueryRun;
pub use self::owned::{OwnedCursor, OwnedNode};
#[cfg(feature = "trace")]
pub use self::parse::trace;
pub use self::parse::{IncludedRangesError, LogType, Logger, ParseOptions, ParseState, Parser};
pub use self::position::{InputEdit, Point, Range};
#[cfg(feature = "query")]
pub use self::query::{
    CaptureQuantifier, PredicateFault, PredicateFaultKind, Query, QueryCapture, QueryCaptures,
    QueryCursor, QueryCursorOptions, QueryCursorState, QueryDialect, QueryError, QueryErrorKind,
    QueryMatch, QueryMatches, QueryPredicate, QueryPredicateArg, QueryPredicateStep, QueryProperty,
    QueryRegex, QueryRun, TextProvider,
};
#[cfg(feature = "render")]
pub use self::repair::Renderer;
#[cfg(feature = "repair")]
pub use self::repair::{Construct, Diagnostic, Repair, RepairEdit, RepairKind, Terminal};
pub use self::tree::{Node, Tree, TreeCursor, format_sexp};
pub use treewright_tables::PARSER_HEADER;
