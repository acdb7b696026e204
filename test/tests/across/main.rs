//! Tests that cross crates. Most compare us with stock.

mod bad_input;
mod cases;
mod chart;
mod editing;
#[cfg(feature = "switches")]
mod fast_paths;
mod input;
mod languages;
mod layers;
mod learnt_lexers;
mod parser;
mod queries;
mod quirks;
mod random_grammar;
mod random_grammars;
mod repair;
mod scanners;
mod size;
mod trees;
