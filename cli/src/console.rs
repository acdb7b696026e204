//! Messages for the user. They go to standard error, in colour only on a terminal.

use std::fmt::Display;
use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use treewright::{LogType, Parser};
use treewright_generator::source;

const ERROR: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();

pub fn error(error: &anyhow::Error) {
    notice(format_args!("{ERROR}Error:{ERROR:#} {error:#}"));
}

pub fn warning(message: impl Display) {
    notice(format_args!("{WARNING}Warning:{WARNING:#} {message}"));
}

pub fn notice(message: impl Display) {
    // If this fails, there is nowhere left to say so.
    let _ = anstream::stderr().write_all(format!("{message}\n").as_bytes());
}

/// Shows what evaluating or compiling a grammar had to say.
pub fn grammar_notice(message: &source::Notice) {
    match message {
        source::Notice::Warning(_) => warning(message),
        _ => notice(message),
    }
}

pub fn stdout_has_color() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

/// How a parser's steps are shown.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum ParseLog {
    Quiet,
    Normal,
    /// With the lexer's steps dimmed
    Pretty,
}

impl ParseLog {
    /// A parser that logs in this way.
    pub fn parser(self) -> Parser {
        let mut parser = Parser::new();
        if self != Self::Quiet {
            let lexer = if self == Self::Pretty {
                Style::new().dimmed()
            } else {
                Style::new()
            };
            parser.set_logger(Some(Box::new(move |source, message| match source {
                LogType::Parse => notice(message),
                LogType::Lex => notice(format_args!("  {lexer}{message}{lexer:#}")),
            })));
        }
        parser
    }
}
