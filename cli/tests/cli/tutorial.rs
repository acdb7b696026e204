//! Follows docs/tutorial.md from its first block to its last.
//!
//! - A `console` block has commands after `$ `, each with all that it prints. A line of `...`
//!   stands for any lines. What follows the REPL's prompt is typed, and `^C` stops the command.
//! - A `diff` block changes the file that is named last, before a colon, in the text above it.
//! - Any other block is the whole of that file.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, iter};

use regex::Regex;
use treewright_system::files::replace_file;

use crate::project::{Project, in_repository};
use crate::running::Running;

struct Reader {
    home: PathBuf,
    folder: PathBuf,
}

#[test]
fn the_tutorial_works_as_written() {
    let tutorial = fs::read_to_string(in_repository("docs/tutorial.md")).unwrap();
    let project = Project::new();
    let mut reader = Reader {
        home: project.path(".."),
        folder: project.path(""),
    };
    let parts: Vec<&str> = tutorial.split("\n```").collect();
    let mut mismatches = Vec::new();
    for [prose, block] in parts.as_chunks().0 {
        let (kind, content) = block.split_once('\n').unwrap();
        if kind == "console" {
            for transcript in format!("\n{content}").split("\n$ ").skip(1) {
                mismatches.extend(reader.run(transcript));
            }
            continue;
        }
        let name = prose.trim_end().strip_suffix("`:").expect(prose);
        let file = reader.folder.join(name.rsplit('`').next().unwrap());
        let text = match kind {
            "diff" => patched(fs::read_to_string(&file).unwrap(), content),
            _ => format!("{content}\n"),
        };
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        replace_file(&file, text).unwrap();
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
    assert!(reader.folder.join("src/parser.c").is_file());
}

impl Reader {
    /// Gives what the command printed, if that is not what the transcript says.
    fn run(&mut self, transcript: &str) -> Option<String> {
        let mut lines = transcript.lines();
        let command = lines.next().unwrap();
        if let Some(folder) = command.strip_prefix("cd ") {
            self.folder.push(folder);
            return None;
        }
        let is_stopped = transcript.ends_with("\n^C");
        let mut running = Running::of(self.shell(command, is_stopped));
        let prompt = Regex::new(r"^\w+(:\w+)?> ").unwrap();
        let mut expected = Vec::new();
        for line in lines.filter(|&line| line != "^C") {
            match prompt.find(line) {
                Some(prompt) => running.type_line(&line[prompt.end()..]),
                None => expected.push(line),
            }
        }
        let output = if is_stopped {
            running.until("Ctrl-C")
        } else {
            running.finish()
        };
        let pattern = |line: &&str| match *line {
            "..." => "(.*\n)*".to_owned(),
            line => regex::escape(&self.steady(line)) + "\n",
        };
        let pattern: String = expected.iter().map(pattern).collect();
        let actual: String = output
            .lines()
            .map(|line| self.steady(line) + "\n")
            .collect();
        let pattern = Regex::new(&format!("^{pattern}\n*$")).unwrap();
        (!pattern.is_match(&actual)).then(|| format!("$ {command}\n{output}"))
    }

    fn shell(&self, line: &str, is_stopped: bool) -> Command {
        let ours = Path::new(env!("CARGO_BIN_EXE_treewright")).with_file_name("");
        let system = env::var_os("PATH").unwrap();
        let path = env::join_paths(iter::once(ours).chain(env::split_paths(&system)));
        let mut shell = Command::new("sh");
        // With `exec`, stopping the shell stops the command.
        let exec = if is_stopped { "exec " } else { "" };
        shell.args(["-c", &format!("{exec}{line}")]).env_clear();
        shell.env("PATH", path.unwrap()).env("HOME", &self.home);
        shell.env("TREE_SITTER_PLAYGROUND_PORT", "0");
        shell.current_dir(&self.folder).stdin(Stdio::piped());
        shell
    }

    /// A line without what differs from run to run: the folder, measurements and the port.
    fn steady(&self, line: &str) -> String {
        let folder = format!("{}/", self.folder.canonicalize().unwrap().display());
        let varying = Regex::new(r"\s*[\d.]+ (bytes/)?ms|127\.0\.0\.1:\d+").unwrap();
        let line = line.trim_end().replace(&folder, "");
        varying.replace_all(&line, "#").into_owned()
    }
}

/// `@@` lines stand between the hunks.
fn patched(mut text: String, diff: &str) -> String {
    for hunk in diff.split("\n@@\n") {
        let side = |other: char| -> String {
            let lines = hunk.lines().filter(|line| !line.starts_with(other));
            lines
                .flat_map(|line| [line.get(1..).unwrap_or(""), "\n"])
                .collect()
        };
        let (old, new) = (side('+'), side('-'));
        assert_eq!(text.matches(&old).count(), 1, "{old}\nin:\n{text}");
        text = text.replace(&old, &new);
    }
    text
}
