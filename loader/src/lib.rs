//! Grammar folder in, [`Language`](treewright::Language) out.
//!
//! A [`Loader`] is told where grammars are, chooses one for a file, and builds its language on
//! first use. Tables are generated in memory and kept in a cache keyed by content, so nothing has
//! to be generated beforehand and nothing is ever stale. Only an external scanner needs a compiler.
//!
//! ```no_run
//! # fn main() -> Result<(), treewright_loader::LoadError> {
//! use std::path::Path;
//! use treewright_loader::{Config, Loader, Options};
//!
//! let mut loader = Loader::new(Options::default());
//! loader.add_directory(Path::new("."))?;
//! loader.add_parser_directories(&Config::load(None)?.parser_directories);
//! if let Some(grammar) = loader.choose(None, Some(Path::new("main.rs")), b"fn main() {}")? {
//!     let language = loader.language(grammar)?;
//! }
//! # Ok(())
//! # }
//! ```

mod build;
mod cache;
mod choice;
mod compiler;
mod config;
mod error;
mod fragment;
mod globals;
mod grammar;
mod library;
mod loader;
mod manifest;
mod mapped;
mod scanner;
mod stand_in;
mod stored;
mod tables;

pub use build::{LibraryOptions, Outdated, build_library, outdated};
pub use config::Config;
pub use error::{LoadError, Notice};
pub use grammar::{BuiltIn, Grammar, Origin, QueryKind};
pub use library::{load_library, reload_library};
pub use loader::{Loader, Options};
pub use stored::read_tables;
pub use treewright_generator::source::JsRuntime;
