//! The programs in `both/`, compiled against Treewright.

#[path = "both/mod.rs"]
mod both;

pub use both::*;
pub use treewright as api;
