//! Turns a grammar into tables, and tables into parsers.

mod compile;
mod error;
mod warning;

pub use compile::{CompileOptions, Compiled, NodeTypes, compile, node_types};
pub use error::GrammarError;
pub use warning::Warning;
