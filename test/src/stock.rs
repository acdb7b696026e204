//! The programs in `both/`, compiled against the `tree-sitter` crate.

#[path = "both/mod.rs"]
mod both;

pub use both::*;
pub use tree_sitter as api;
