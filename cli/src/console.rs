//! The standard streams. Messages for the user go to standard error, in colour only on a terminal.

use std::fmt::Display;
use std::io::{self, Write};
use std::process;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use treewright::{LogType, Parser};
use treewright_generator::source;
use treewright_report::ERROR;

const WARNING: Style = AnsiColor::Yellow.on_default().bold();

pub fn error(error: &anyhow::Error) {
    notice(format_args!("{ERROR}Error:{ERROR:#} {error:#}"));
}

pub fn warning(message: impl Display) {
    notice(format_args!("{WARNING}Warning:{WARNING:#} {message}"));
}

pub fn notice(message: impl Display) {
    // If this fails, there is nowhere left to say so.
    let _ = write_line(message);
}

fn write_line(message: impl Display) -> io::Result<()> {
    anstream::stderr().write_all(format!("{message}\n").as_bytes())
}

/// Whether the reader of our output has had enough, as `head` soon does.
pub fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

/// Ends the program from where returning the error would wait for a parse to finish.
pub fn exit_if_closed_pipe(error: &io::Error) {
    if is_closed_pipe(error) {
        process::exit(0);
    }
}

/// Standard output for work on several threads, which a closed pipe ends at once.
pub struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        io::stdout().write(bytes).inspect_err(exit_if_closed_pipe)
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush().inspect_err(exit_if_closed_pipe)
    }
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
            parser.set_logger(Some(Box::new(move |source, message| {
                let written = match source {
                    LogType::Parse => write_line(message),
                    LogType::Lex => write_line(format_args!("  {lexer}{message}{lexer:#}")),
                };
                let _ = written.inspect_err(exit_if_closed_pipe);
            })));
        }
        parser
    }
}

/// Tree-sitter's flags for drawing a parser's steps. They get a better refusal than unknown ones do.
#[derive(clap::Args)]
pub struct GraphLogFlags {
    #[arg(short = 'D', long, alias = "log-graphs", hide = true)]
    debug_graph: bool,
    #[arg(long, hide = true)]
    open_log: bool,
}

impl GraphLogFlags {
    pub fn refuse(&self) -> anyhow::Result<()> {
        anyhow::ensure!(
            !(self.debug_graph || self.open_log),
            "graphs of the parser's steps (log.html) are not supported; `parse --debug` logs the steps as text, \
             and `parse --dot` draws the tree"
        );
        Ok(())
    }
}
