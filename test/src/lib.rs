//! Compares Treewright with Tree-sitter, called *stock* here. The `compare` program and this
//! crate's tests are both built on it. See `docs/testing.md`.

// `ours` and `stock` are one module, compiled twice.
#![allow(clippy::duplicate_mod)]

pub mod api;
pub mod bench;
pub mod cache;
pub mod chart;
pub mod conformance;
pub mod edits;
pub mod fetch;
pub mod grammar;
pub mod ours;
pub mod outline;
pub mod repairs;
pub mod stock;
pub mod survey;
pub mod text;
pub mod wide;

mod isolated;
mod known;
mod pinned;
mod process;
mod query_files;
mod sentences;
mod table;
