//! Evaluates `grammar.js` in an outside program, such as Node, with the same DSL.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};
use std::{env, thread};

use super::outcome::Abort;
use super::{DSL, Notice, SourceOptions};
use crate::files::{FileError, read_text, replace_file};

/// How often to look whether a program that has closed its output has also ended.
const POLL: Duration = Duration::from_millis(2);

pub(super) fn evaluate(
    program: &Path,
    entry: &Path,
    options: &SourceOptions,
    notify: &mut dyn FnMut(Notice),
) -> Result<String, Abort> {
    let workspace = tempfile::tempdir().map_err(FileError::writing(&env::temp_dir()));
    let workspace = workspace.map_err(Abort::File)?;
    let (script, report) = (
        workspace.path().join("main.mjs"),
        workspace.path().join("report"),
    );
    let quoted = |path: &Path| serde_json::Value::from(path.to_string_lossy()).to_string();
    let driver = include_str!("external.mjs");
    let text = format!(
        "{driver}\nawait main(\n{DSL}, {}, {});\n",
        quoted(entry),
        quoted(&report)
    );
    replace_file(&script, text).map_err(Abort::File)?;

    let mut command = Command::new(program);
    if program.file_stem().is_some_and(|name| name == "deno") {
        command.args(["run", "--allow-all"]);
    }
    command
        .arg(script)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let name = program.display();
    let status = command
        .spawn()
        .and_then(|child| supervise(child, options.time_limit, notify))
        .map_err(|error| Abort::Failed(format!("cannot run the runtime `{name}`: {error}")))?
        .ok_or(Abort::OutOfTime)?;
    if !status.success() || !report.exists() {
        return Err(Abort::Failed(format!(
            "`{name}` ended with {status}, and gave no grammar"
        )));
    }
    read_text(&report).map_err(Abort::File)
}

/// Passes on what the child prints. Gives its status, or `None` if it had to be stopped.
fn supervise(
    mut child: Child,
    time_limit: Duration,
    notify: &mut dyn FnMut(Notice),
) -> io::Result<Option<ExitStatus>> {
    let (console, printed) = mpsc::sync_channel(64);
    forward(child.stdout.take(), false, console.clone());
    forward(child.stderr.take(), true, console);
    let start = Instant::now();
    while let Some(left) = time_limit.checked_sub(start.elapsed()) {
        match printed.recv_timeout(left) {
            Ok(notice) => notify(notice),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => match child.try_wait()? {
                Some(status) => return Ok(Some(status)),
                None => thread::sleep(POLL),
            },
        }
    }
    child.kill()?;
    child.wait().map(|_| None)
}

fn forward(stream: Option<impl Read + Send + 'static>, is_error: bool, to: SyncSender<Notice>) {
    let Some(stream) = stream else { return };
    thread::spawn(move || {
        BufReader::new(stream)
            .split(b'\n')
            .map_while(Result::ok)
            .all(|line| {
                let text = String::from_utf8_lossy(&line).into_owned();
                to.send(Notice::Console { text, is_error }).is_ok()
            })
    });
}
