//! The `treewright` binary, run as a user would run it.

mod corpus;
mod fuzz;
mod generate;
mod inputs;
mod parse;
mod project;
