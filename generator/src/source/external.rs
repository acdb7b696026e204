//! Evaluates `grammar.js` in an outside program, such as Node, with the same DSL.

use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, SyncSender};
use std::time::{Duration, Instant};
use std::{env, fs, mem, thread};

use serde::Deserialize;
use treewright_system::children::ChildGuard;
use treewright_system::files::{FileError, read_text, replace_file};

use super::outcome::Abort;
use super::{DSL, Notice, SourceOptions};
use crate::inputs::Inputs;
use crate::limits;

/// How often to look whether a program that has closed its output has also ended.
const POLL: Duration = Duration::from_millis(2);
/// How long output is waited for after that end. A process that the program started may hold it open.
const SILENCE: Duration = Duration::from_millis(200);
/// A longer line of output is passed on in pieces.
const LONGEST_LINE: u64 = 1 << 16;

/// What the grammar was seen to read. It may have had other ways.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Reads {
    files: Vec<PathBuf>,
    variables: Vec<String>,
}

pub(super) fn evaluate(
    program: &Path,
    entry: &Path,
    options: &SourceOptions,
    inputs: &mut Inputs,
    notify: &mut dyn FnMut(Notice),
) -> Result<String, Abort> {
    let name = program.display();
    inputs.record_file(entry);
    inputs.mark_incomplete();
    let workspace = tempfile::tempdir().map_err(FileError::writing(&env::temp_dir()));
    let workspace = workspace.map_err(Abort::File)?;
    let [script, report, reads] =
        ["main.mjs", "report", "reads"].map(|name| workspace.path().join(name));
    let quoted = |path: &Path| serde_json::Value::from(path.to_string_lossy()).to_string();
    let driver = include_str!("external.mjs");
    let text = format!(
        "{driver}\nawait main(\n{DSL}, {}, {}, {}, {});\n",
        limits::NESTING.maximum,
        quoted(entry),
        quoted(&report),
        quoted(&reads)
    );
    replace_file(&script, text).map_err(Abort::File)?;

    let mut command = Command::new(program);
    match program.file_stem().and_then(OsStr::to_str) {
        Some("deno") => command.args(["run", "--allow-all"]),
        Some("node") => command.arg(format!(
            "--max-old-space-size={}",
            options.memory_limit >> 20
        )),
        _ => &mut command,
    };
    command
        .arg(script)
        .env("TREE_SITTER_GRAMMAR_PATH", entry)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let guard = ChildGuard::new(Some(workspace.path()));
    let mut has_filled_heap = false;
    let notify = &mut |notice: Notice| {
        let line = notice.to_string();
        has_filled_heap |= line == "<--- Last few GCs --->" || line.ends_with("heap out of memory");
        // What follows is about the runtime's insides.
        if !has_filled_heap {
            notify(notice);
        }
    };
    let status = guard
        .spawn(&mut command)
        .and_then(|child| supervise(child, options.time_limit, notify))
        .map_err(|error| Abort::Failed(format!("cannot run the runtime `{name}`: {error}")))?
        .ok_or(Abort::OutOfTime)?;
    if !status.success() && has_filled_heap {
        return Err(Abort::OutOfMemory);
    }
    if !status.success() || !report.exists() {
        return Err(Abort::Failed(format!(
            "`{name}` ended with {status}, and gave no grammar"
        )));
    }
    let reads: Reads =
        serde_json::from_slice(&fs::read(reads).unwrap_or_default()).unwrap_or_default();
    reads.files.iter().for_each(|path| inputs.record_file(path));
    for name in reads.variables {
        inputs.read_variable(name);
    }
    read_text(&report).map_err(Abort::File)
}

pub(super) fn is_installed(program: &Path) -> bool {
    let mut command = Command::new(program);
    command
        .arg("--version")
        .stdin(Stdio::null())
        .output()
        .is_ok()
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
    let (start, mut has_ended) = (Instant::now(), false);
    while let Some(left) = time_limit.checked_sub(start.elapsed()) {
        match printed.recv_timeout(left.min(SILENCE)) {
            Ok(notice) => notify(notice),
            Err(_) if has_ended => return child.wait().map(Some),
            Err(_) => match child.try_wait()? {
                Some(_) => has_ended = true,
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
        let (mut stream, mut line) = (BufReader::new(stream), Vec::new());
        while let Ok(1..) = stream
            .by_ref()
            .take(LONGEST_LINE)
            .read_until(b'\n', &mut line)
        {
            line.pop_if(|byte| *byte == b'\n');
            let text = String::from_utf8_lossy(&mem::take(&mut line)).into_owned();
            if to.send(Notice::Console { text, is_error }).is_err() {
                break;
            }
        }
    });
}
