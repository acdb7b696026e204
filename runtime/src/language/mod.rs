//! Languages: where their tables come from, and what can be asked of them.

use crate::ids::{StateId, SymbolId};

pub(crate) mod abi;
pub(crate) mod automaton;
mod cache;
mod grammar;
mod image;
mod lazy_table;
mod lookahead;
mod names;
pub(crate) mod packed_action;
mod pointer;
pub(crate) mod provenance;
mod scanner_lock;
pub(crate) mod unit_chains;

pub use self::abi::ExternalScanner;
pub(crate) use self::grammar::{Grammar, Kind, Label, Lexers};
pub use self::lookahead::LookaheadIterator;
pub use self::pointer::{Language, LanguageRef};

/// The newest version of the compiled-grammar ABI that this runtime reads.
pub const LANGUAGE_VERSION: usize = 15;
/// The oldest version of the compiled-grammar ABI that this runtime reads.
pub const MIN_COMPATIBLE_LANGUAGE_VERSION: usize = 13;

/// The symbol of error nodes, and of unrecognised text.
pub(crate) const ERROR: SymbolId = SymbolId(u16::MAX);
/// The symbol that groups what recovery has skipped so far.
pub(crate) const HIDDEN_ERROR: SymbolId = SymbolId(u16::MAX - 1);
pub(crate) const END_OF_INPUT: SymbolId = SymbolId(0);
pub(crate) const ERROR_STATE: StateId = StateId(0);
pub(crate) const START_STATE: StateId = StateId(1);

/// The most fields that a language may have. A node has 12 bits for its field, and two values are taken.
pub(crate) const MAX_FIELDS: usize = (1 << 12) - 2;

/// The version that a grammar's author gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LanguageMetadata {
    /// The first number of the version.
    pub major_version: u8,
    /// The second.
    pub minor_version: u8,
    /// The third.
    pub patch_version: u8,
}

/// Why a parser cannot use a language.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum LanguageError {
    /// It was compiled for this version of the ABI.
    #[error(
        "Incompatible language version {0}. Expected minimum {MIN_COMPATIBLE_LANGUAGE_VERSION}, \
         maximum {LANGUAGE_VERSION}"
    )]
    Version(usize),
    /// It has no lexer, or more fields than a tree can hold.
    #[error("the language cannot parse: it has no lexer, or more than {MAX_FIELDS} fields")]
    NotParseable,
}

fn is_supported(version: u32) -> bool {
    (MIN_COMPATIBLE_LANGUAGE_VERSION..=LANGUAGE_VERSION).contains(&(version as usize))
}
