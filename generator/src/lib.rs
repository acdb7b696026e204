//! Turns a grammar into tables, and tables into parsers.

#![forbid(unsafe_code)]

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
mod build_id;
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
mod threads;
mod warning;

pub use build_id::{BUILD_ID, BuildId};
pub use compile::{CompileOptions, Compiled, NodeTypes, compile, node_types};
pub use error::GrammarError;
pub use excerpt::{Line, Mark};
pub use warning::Warning;
