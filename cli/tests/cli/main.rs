//! The `treewright` binary, run as a user would run it.

mod build;
mod corpus;
mod formats;
mod fragments;
mod fuzz;
mod generate;
mod init;
mod inputs;
mod parse;
mod playground;
mod project;
mod queries;
mod repl;
mod running;
mod values;
mod watch;
