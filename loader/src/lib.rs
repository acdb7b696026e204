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

mod error;
mod globals;
mod library;

#[cfg(feature = "generate")]
mod build;
#[cfg(feature = "generate")]
mod cache;
#[cfg(feature = "generate")]
mod choice;
#[cfg(feature = "generate")]
mod compiler;
#[cfg(feature = "generate")]
mod config;
#[cfg(feature = "generate")]
mod fragment;
#[cfg(feature = "generate")]
mod grammar;
#[cfg(feature = "install")]
mod install;
#[cfg(feature = "generate")]
mod loader;
#[cfg(feature = "generate")]
mod manifest;
#[cfg(feature = "generate")]
mod mapped;
#[cfg(feature = "generate")]
mod published;
#[cfg(feature = "generate")]
mod scanner;
#[cfg(feature = "generate")]
mod stand_in;
#[cfg(feature = "generate")]
mod stored;
#[cfg(feature = "generate")]
mod tables;
#[cfg(feature = "generate")]
mod wasm;

pub use error::LoadError;
#[cfg(feature = "install")]
pub use install::{InstallError, InstallSource, Installed, Store};
pub use library::{load_library, may_have_globals, reload_library};

#[cfg(feature = "generate")]
pub use {
    build::{LibraryOptions, Outdated, build_library, outdated},
    choice::has_file_type,
    config::{Config, store_dir},
    error::Notice,
    grammar::{BuiltIn, Grammar, Origin, QueryKind},
    loader::{Loader, Options},
    published::{Published, PublishedGrammar, published_file_types},
    stored::read_tables,
    treewright_generator::source::JsRuntime,
    wasm::{WasmOptions, build_wasm},
};
