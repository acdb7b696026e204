//! Turns a grammar into tables, and tables into parsers.

pub mod backend;
pub mod build;
pub mod files;
pub mod inputs;
pub mod limits;
pub mod project;
pub mod scanner;
pub mod source;

mod assemble;
mod compile;
mod conflict;
mod error;
mod grammar;
mod lex;
mod lr;
mod node_types;
mod prepare;
mod support;
mod warning;

pub use compile::{CompileOptions, Compiled, NodeTypes, compile, node_types};
pub use conflict::{Associativity, Conflict, ConflictItem};
pub use error::GrammarError;
pub use warning::Warning;

/// Changes whenever the generator's code does. A cache of its results must be keyed by this.
pub const BUILD_ID: &str = env!("BUILD_ID");
