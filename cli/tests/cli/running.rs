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
