//! The `treewright` binary, run as a user would run it.

mod build;
mod check;
mod conflicts;
mod corpus;
mod coverage;
mod errors;
mod formats;
mod fragments;
mod fuzz;
mod generate;
mod import;
mod init;
mod inputs;
mod inspect;
mod interruption;
mod limits;
mod ordinary;
mod parse;
mod playground;
mod project;
mod queries;
mod repl;
mod running;
mod tutorial;
mod values;
mod watch;
