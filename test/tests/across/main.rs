//! Tests that cross crates. Most compare us with stock.

mod bad_input;
mod cases;
mod chart;
mod editing;
mod input;
mod languages;
mod parser;
mod queries;
mod random_grammars;
mod repair;
mod size;
mod trees;
