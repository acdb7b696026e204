//! A calculator whose meaning is given by semantic actions. It evaluates its arguments, or else each
//! line that is typed or piped in:
//!
//! ```sh
//! cargo run -p example-values -- '2+2*2+(2+2)'
//! ```

#![deny(unsafe_code)]

mod arithmetic;

use std::env;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;
use treewright::Renderer;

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
            Ok(true)
        }
        Err(failure) => {
            let renderer = Renderer::new("input", text).colored(io::stderr().is_terminal());
            eprintln!("{}", failure.render(renderer));
            Ok(false)
        }
    }
}
