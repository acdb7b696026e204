//! Turns a grammar into tables, and tables into parsers.

pub mod backend;
pub mod build;
pub mod check;
pub mod conflict;
pub mod files;
pub mod inputs;
pub mod inspect;
pub mod leash;
pub mod limits;
pub mod project;
pub mod scanner;
pub mod source;
pub mod suggestion;

mod assemble;
mod compile;
mod error;
mod excerpt;
mod grammar;
mod lex;
mod lr;
mod model;
mod node_types;
mod prepare;
mod support;
mod warning;

pub use compile::{CompileOptions, Compiled, NodeTypes, compile, node_types};
pub use error::GrammarError;
pub use excerpt::{Line, Mark};
pub use warning::Warning;

/// Changes whenever the generator's code does. A cache of its results must be keyed by this.
pub const BUILD_ID: &str = env!("BUILD_ID");
