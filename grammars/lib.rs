//! The grammars that are built into Treewright, as tables and queries for its loader.

#![forbid(unsafe_code)]

use treewright_loader::BuiltIn;

/// Give each to `Loader::add_built_in`.
pub const BUILT_IN: &[BuiltIn] = &include!(concat!(env!("OUT_DIR"), "/built_in.rs"));
