//! The `treewright` command.

#![forbid(unsafe_code)]

mod commands;
mod console;
mod corpus;
mod diagnostics;
mod edit_flag;
mod files;
mod folders;
mod grammar_flags;
mod identity;
mod inputs;
mod inspect;
mod languages;
mod ordered;
mod playground;
mod progress;
mod queries;
mod query_tests;
mod render;
mod repl;
mod scaffold;
mod stats;
mod summary;
mod unhandled;
mod version_fields;
mod workbench;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::{Command, Verdict};

/// Generates, tests and runs parsers for Tree-sitter grammars
#[derive(Parser)]
#[command(name = identity::name(), version = identity::version())]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    match Arguments::parse().command.run() {
        Ok(Verdict::Passed) => ExitCode::SUCCESS,
        Ok(Verdict::Failed) => ExitCode::FAILURE,
        Err(error) if error.downcast_ref().is_some_and(console::is_closed_pipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            console::error(&error);
            ExitCode::FAILURE
        }
    }
}
