//! A calculator whose meaning is given by semantic actions. It evaluates its arguments, or else each
//! line that is typed or piped in:
//!
//! ```sh
//! cargo run -p example-values -- '2+2*2+(2+2)'
//! ```

#![deny(unsafe_code)]

mod arithmetic;

use std::env;
use std::io::{self, Write};
use std::process::ExitCode;

use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;
use treewright::Range;
use treewright::typed::Failure;

use self::arithmetic::Calculator;

treewright::include_parser!(calculator);

fn main() -> Result<ExitCode, ReadlineError> {
    let (mut calculator, mut is_ok) = (Calculator::default(), true);
    let arguments = Vec::from_iter(env::args_os().skip(1));
    for argument in &arguments {
        is_ok &= answer(&mut calculator, &argument.to_string_lossy())?;
    }
    if arguments.is_empty() {
        let mut editor = DefaultEditor::new()?;
        loop {
            match editor.readline("> ") {
                Ok(line) => {
                    editor.add_history_entry(&line)?;
                    is_ok &= answer(&mut calculator, &line)?;
                }
                Err(ReadlineError::Interrupted) => {}
                Err(ReadlineError::Eof) => break,
                Err(error) => return Err(error),
            }
        }
    }
    Ok(ExitCode::from(u8::from(!is_ok)))
}

/// Prints the value of each expression in `text`, or else what is wrong. Says whether all was well.
fn answer(calculator: &mut Calculator, text: &str) -> io::Result<bool> {
    match calculator::actions::parse(calculator, text) {
        Ok(values) => {
            for value in values {
                // Adding zero turns -0 into 0.
                writeln!(io::stdout(), "{}", value + 0.0)?;
            }
            return Ok(true);
        }
        Err(Failure::Action { error, span }) => point_at(text, span, &error),
        Err(Failure::Syntax(error)) => {
            point_at(text, error.span(), &error.fault().to_string());
            // `parse` has had `Parser::diagnose` work out the cheapest repairs.
            for repair in error
                .diagnostic()
                .iter()
                .flat_map(|it| it.repairs.iter().take(2))
            {
                let repaired = repair.apply(text);
                eprintln!("help: {repair}: {}", String::from_utf8_lossy(&repaired));
            }
        }
    }
    Ok(false)
}

fn point_at(text: &str, span: Range, message: &str) {
    let before = &text[span.start_byte - span.start_point.column..span.start_byte];
    let rest = text[span.start_byte..].lines().next().unwrap_or_default();
    let marked = &rest[..rest.len().min(span.end_byte - span.start_byte)];
    let (indent, width) = (before.chars().count(), marked.chars().count().max(1));
    eprintln!("error: {message}\n  {before}{rest}");
    eprintln!("  {}{}", " ".repeat(indent), "^".repeat(width));
}
