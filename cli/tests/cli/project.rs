//! A scratch directory in which to run the binary, cut off from the user's files and programs.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use tempfile::TempDir;

/// Words, numbers and nested lists.
pub const LIST_GRAMMAR: &str = "module.exports = grammar({
  name: 'list',
  rules: {
    items: $ => repeat($._item),
    _item: $ => choice($.word, $.number, $.list),
    list: $ => seq('(', field('head', $.word), repeat($._item), ')'),
    word: _ => /[a-z]+/,
    number: _ => /[0-9]+/,
  },
});";

type Save = fn(&str) -> Vec<u8>;

/// The other ways in which a text is commonly saved.
#[rustfmt::skip]
pub const FORMS: [(&str, Save); 6] = [
    ("with a byte order mark", |text| format!("\u{feff}{text}").into()),
    ("UTF-16LE", |text| utf16(&format!("\u{feff}{text}"), u16::to_le_bytes)),
    ("UTF-16BE", |text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes)),
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("UTF-16LE and CRLF", |text| utf16(&format!("\u{feff}{}", text.replace('\n', "\r\n")), u16::to_le_bytes)),
    ("without a last line feed", |text| text.trim_end_matches('\n').into()),
];

pub struct Project {
    home: TempDir,
    has_programs: bool,
}

pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new() -> Self {
        let project = Self {
            home: TempDir::new().unwrap(),
            has_programs: false,
        };
        fs::create_dir(project.path("")).unwrap();
        project
    }

    pub fn with_grammar(grammar: &str) -> Self {
        let project = Self::new();
        project.write("grammar.js", grammar);
        project
    }

    /// Lets the binary find a C compiler. Otherwise its PATH is empty.
    pub fn with_programs(self) -> Self {
        Self {
            has_programs: true,
            ..self
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join("my grammär").join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.command_of(env!("CARGO_BIN_EXE_treewright"));
        command.args(arguments);
        command
    }

    pub fn command_of(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.path(""))
            .env_clear()
            .env("HOME", self.home.path());
        command.env(
            "PATH",
            env::var_os("PATH")
                .filter(|_| self.has_programs)
                .unwrap_or_default(),
        );
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.pipe("", arguments)
    }

    pub fn pipe(&self, stdin: &str, arguments: &[&str]) -> Output {
        Output::of(&mut self.command(arguments), stdin)
    }
}

impl Output {
    pub fn of(command: &mut Command, stdin: &str) -> Self {
        let mut child = command.spawn().unwrap();
        // A command that fails early closes its input.
        let _ = child.stdin.take().unwrap().write_all(stdin.as_bytes());
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().expect("no signal"),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Standard output, once the exit code is checked.
    #[track_caller]
    pub fn exits(&self, code: i32) -> &str {
        assert_eq!(
            self.code, code,
            "stdout:\n{}\nstderr:\n{}",
            self.stdout, self.stderr
        );
        &self.stdout
    }

    #[track_caller]
    pub fn fails_with(&self, message: &str) {
        self.exits(1);
        assert_contains(&self.stderr, message);
    }
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

/// The lines of output without the columns that hold measurements.
pub fn without_times(output: &str) -> Vec<String> {
    let line = |line: &str| {
        line.split('\t')
            .filter(|column| !column.ends_with(" ms") && !column.ends_with("/ms"))
            .collect::<Vec<_>>()
            .join("\t")
    };
    output.lines().map(line).collect()
}

pub fn utf16(text: &str, unit_to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit_to_bytes).collect()
}

pub fn in_repository(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("..")
        .join(path)
        .display()
        .to_string()
}
