//! What the program calls itself. Installers run `tree-sitter` and check its version, so under that
//! name it answers as the release that it stands in for.

use std::env;
use std::path::Path;

const TREE_SITTER: &str = "tree-sitter";
const TREE_SITTER_VERSION: &str = "0.27.3";

pub fn name() -> &'static str {
    let program = env::args_os().next().unwrap_or_default();
    match Path::new(&program).file_stem() {
        Some(stem) if stem == TREE_SITTER => TREE_SITTER,
        _ => "treewright",
    }
}

pub fn version() -> &'static str {
    match name() {
        TREE_SITTER => TREE_SITTER_VERSION,
        _ => env!("CARGO_PKG_VERSION"),
    }
}
