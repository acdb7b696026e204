//! A compiled grammar as plain data: what the generator builds, the back ends print and the
//! runtime runs. This crate knows neither how tables are built nor how they are run.

#![forbid(unsafe_code)]

mod binary;
mod entries;
#[cfg(feature = "json")]
mod json;
mod lexer;
mod parser;
mod symbols;
mod validate;
mod verify;

pub use entries::{Entries, Entry};
#[cfg(feature = "json")]
pub use json::{JSON_FORMAT_VERSION, JsonError};
pub use lexer::{ClassId, Dfa, LexEdge, LexState, LexStateId, handshake};
pub use parser::{Action, ActionList, ParseState, ParseTable, StateId};
pub use symbols::{FieldEntry, FieldId, Production, ProductionId, Symbol, SymbolId, Vocabulary};
pub use validate::TablesError;

/// The text of `tree_sitter/parser.h`, which a `parser.c` and its scanner include.
pub const PARSER_HEADER: &str = include_str!("parser.h");

/// Everything that a parser for one grammar needs, apart from its external scanner's code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tables {
    /// The grammar's name, as in `tree_sitter_<name>`.
    pub name: String,
    /// The grammar's own major, minor and patch version.
    pub version: [u8; 3],
    /// Symbols, fields and productions.
    pub vocabulary: Vocabulary,
    /// The LR automaton.
    pub parser: ParseTable,
    /// Recognises tokens, starting from a parse state's [`ParseState::lex_state`].
    pub lexer: Dfa,
    /// Recognises keywords, starting from state 0. It has no states without a word token.
    pub keyword_lexer: Dfa,
}
