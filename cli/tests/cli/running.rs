//! A command that goes on until it is stopped.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command};
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::Duration;

use crate::project::Project;

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub struct Running {
    child: Child,
    /// Of standard output and standard error together.
    lines: Receiver<String>,
}

impl Running {
    pub fn start(project: &Project, arguments: &[&str]) -> Self {
        Self::of(project.command(arguments))
    }

    pub fn of(mut command: Command) -> Self {
        let (reader, writer) = io::pipe().unwrap();
        command.stdout(writer.try_clone().unwrap()).stderr(writer);
        let (sender, lines) = channel();
        thread::spawn(move || {
            let mut lines = BufReader::new(reader).lines();
            lines.try_for_each(|line| sender.send(line.ok()?).ok())
        });
        let child = command.spawn().unwrap();
        Self { child, lines }
    }

    pub fn type_line(&mut self, line: &str) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    /// Ends the input, and gives all the output that is left.
    pub fn finish(mut self) -> String {
        drop(self.child.stdin.take());
        self.lines.iter().map(|line| line + "\n").collect()
    }

    /// The output up to and with the next line that has `part` in it.
    #[track_caller]
    pub fn until(&self, part: &str) -> String {
        let mut output = String::new();
        while let Ok(line) = self.lines.recv_timeout(PATIENCE) {
            output += &format!("{line}\n");
            if line.contains(part) {
                return output;
            }
        }
        panic!("{part:?} did not come after:\n{output}");
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A grammar whose scanner runs the statements in `src/step.h`, and then takes one character.
pub fn project_with_scanner(step: &str) -> Project {
    let project = Project::with_grammar(
        "module.exports = grammar({name: 'g', externals: $ => [$.one], rules: {a: $ => $.one}})",
    )
    .with_programs();
    project.write("src/step.h", step);
    project.write(
        "src/scanner.c",
        r#"#include <signal.h>
           #include <stdio.h>
           #include <unistd.h>
           #include "tree_sitter/parser.h"
           void *tree_sitter_g_external_scanner_create(void) { return NULL; }
           void tree_sitter_g_external_scanner_destroy(void *s) {}
           unsigned tree_sitter_g_external_scanner_serialize(void *s, char *b) { return 0; }
           void tree_sitter_g_external_scanner_deserialize(void *s, const char *b, unsigned n) {}
           bool tree_sitter_g_external_scanner_scan(void *s, TSLexer *lexer, const bool *valid) {
             #include "step.h"
             lexer->advance(lexer, false);
             lexer->result_symbol = 0;
             return true;
           }"#,
    );
    project
}
