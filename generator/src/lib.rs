//! Turns a grammar into tables, and tables into parsers.

#![forbid(unsafe_code)]

pub mod backend;
pub mod build;
pub mod check;
pub mod conflict;
pub mod coverage;
pub mod inputs;
pub mod inspect;
pub mod limits;
pub mod project;
pub mod scanner;
pub mod source;
pub mod suggestion;

mod assemble;
mod build_id;
mod built;
mod compile;
mod error;
mod excerpt;
mod grammar;
mod lex;
mod lr;
mod model;
#[cfg(feature = "js")]
mod modules;
mod node_types;
mod passes;
mod prepare;
mod report;
mod support;
mod threads;
mod warning;

pub use build_id::{BUILD_ID, BuildId};
pub use compile::{compile, node_types};
pub use error::GrammarError;
pub use passes::{CompileOptions, Compiled, NodeTypes};
pub use report::{Line, Mark};
pub use warning::Warning;
