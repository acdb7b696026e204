//! Tables as source code that any Tree-sitter runtime can run.

mod c;
mod c_text;
mod layout;

use std::str::FromStr;

pub use c::parser_c;
use treewright_tables::TablesError;

/// The headers that `parser.c` and scanners include, each with its path from the `src` folder.
pub const HEADERS: [(&str, &str); 3] = [
    ("tree_sitter/alloc.h", include_str!("tree_sitter/alloc.h")),
    ("tree_sitter/array.h", include_str!("tree_sitter/array.h")),
    ("tree_sitter/parser.h", include_str!("tree_sitter/parser.h")),
];

/// A version of Tree-sitter's binary interface for languages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Abi {
    /// For runtimes before 0.25. It has no name, version, supertype lists or reserved words.
    V14 = 14,
    /// The latest.
    #[default]
    V15 = 15,
}

impl FromStr for Abi {
    type Err = EmitError;

    /// Reads `14`, `15` or `latest`.
    fn from_str(text: &str) -> Result<Self, EmitError> {
        match text {
            "14" => Ok(Self::V14),
            "15" | "latest" => Ok(Self::V15),
            _ => Err(EmitError::UnknownAbi(text.to_owned())),
        }
    }
}

/// Why a parser could not be written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EmitError {
    /// No such ABI can be written.
    #[error("the ABI must be 14, 15 or latest, not `{0}`")]
    UnknownAbi(String),
    /// The name cannot be part of a function's name.
    #[error("the grammar's name {0:?} must be made of letters, digits and underscores")]
    Name(String),
    /// A table is too long for the ABI's 16-bit indices.
    #[error("the grammar has more than 65535 {0}, which is the ABI's limit; simplify its rules")]
    TooLarge(&'static str),
    /// The tables are not valid.
    #[error(transparent)]
    Tables(#[from] TablesError),
}
