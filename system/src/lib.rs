//! Files and child processes, as every part of Treewright handles them.

#![forbid(unsafe_code)]

pub mod children;
pub mod files;
#[cfg(feature = "walk")]
pub mod walk;
