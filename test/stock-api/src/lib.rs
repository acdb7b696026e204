//! Gives the tests of the `tree-sitter-cli` crate the names that they import from the rest of it.
//! `run` adapts those tests, and says through `STOCK_API_WORK` where they are.

#![cfg(test)]

#[cfg(feature = "ours")]
extern crate treewright as tree_sitter;
#[cfg(feature = "ours")]
extern crate treewright_highlight as tree_sitter_highlight;

#[cfg(feature = "stock")]
use ::tree_sitter_tags as tags;
#[cfg(feature = "ours")]
use tree_sitter_highlight::tags;

mod fixtures;
mod parse;

/// Declares the modules that `run` has listed in a file.
macro_rules! modules {
    ($name:literal) => {
        include!(concat!(env!("STOCK_API_WORK"), "/adapted/", $name));
    };
}

#[allow(warnings, clippy::all)]
mod fuzz {
    modules!("fuzz.rs");
}

#[allow(warnings, clippy::all)]
mod tests {
    use crate::fixtures::generate_parser;
    use crate::fuzz::edits::{get_random_edit, invert_edit};
    use crate::fuzz::random::Rand;

    /// How many random cases a test makes.
    const ITERATION_COUNT: &usize = &10;

    modules!("tests.rs");

    mod helpers {
        pub(crate) use crate::fixtures;

        modules!("helpers.rs");

        /// Tree-sitter counts the allocations of its C library here. Rust's are not counted.
        pub mod allocations {
            pub fn record<T>(test: impl FnOnce() -> T) -> T {
                test()
            }
        }
    }
}
