//! Running other programs.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// Runs a command that must succeed, and gives its standard output.
pub(crate) fn run(command: &mut Command) -> Result<String> {
    let output = command
        .output()
        .with_context(|| format!("cannot run {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?} ended with {}\n{}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

pub(crate) fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
}

/// The `treewright` program: the one named by `TREEWRIGHT_BIN`, or else this checkout's, built in
/// the same profile as this program.
pub(crate) fn treewright() -> Result<PathBuf> {
    if let Some(path) = env::var_os("TREEWRIGHT_BIN") {
        return Path::new(&path).canonicalize().context("TREEWRIGHT_BIN");
    }
    let profile = if cfg!(debug_assertions) {
        "dev"
    } else {
        "release"
    };
    let messages = run(cargo()
        .args(["build", "--package=treewright-cli", "--profile", profile])
        .arg("--message-format=json-render-diagnostics")
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .stderr(Stdio::inherit()))?;
    let executable = |line| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        message["executable"].as_str().map(PathBuf::from)
    };
    messages
        .lines()
        .find_map(executable)
        .context("cargo built no program")
}

/// A C compiler command that builds a library from a `parser.c` and the scanner in `src`, if any.
pub(crate) fn compile_parser(parser: &Path, src: &Path, level: &str, library: &Path) -> Command {
    let mut command = c_compiler();
    command.args([level, "-std=c11", "-w", "-shared", "-fPIC", "-I"]);
    command
        .args([src, parser])
        .args(c_flags().split_whitespace());
    command.args(Some(src.join("scanner.c")).filter(|scanner| scanner.exists()));
    command.arg("-o").arg(library);
    command
}

pub(crate) fn c_flags() -> String {
    env::var("CFLAGS").unwrap_or_default()
}

pub(crate) fn c_compiler() -> Command {
    Command::new(env::var_os("CC").unwrap_or("cc".into()))
}

/// Copies a folder's contents, keeping symbolic links as they are.
pub(crate) fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    std::fs::create_dir_all(to)?;
    run(Command::new("cp").arg("-RP").arg(from.join(".")).arg(to)).map(drop)
}
