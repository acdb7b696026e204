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

/// The `treewright` program: the one named by `TREEWRIGHT_BIN`, or else this checkout's.
pub(crate) fn treewright() -> Result<PathBuf> {
    built("TREEWRIGHT_BIN", "treewright-cli", "treewright")
}

/// Our shared C library: the one named by `TREEWRIGHT_LIB`, or else this checkout's.
pub(crate) fn c_library() -> Result<PathBuf> {
    let file = format!("libtreewright_capi{}", env::consts::DLL_SUFFIX);
    built("TREEWRIGHT_LIB", "treewright-capi", &file)
}

/// The file that a variable names, or else that of a package, built in this program's profile.
fn built(variable: &'static str, package: &str, file: &str) -> Result<PathBuf> {
    if let Some(path) = env::var_os(variable) {
        return Path::new(&path).canonicalize().context(variable);
    }
    let profile = if cfg!(debug_assertions) {
        "dev"
    } else {
        "release"
    };
    let messages = run(cargo()
        .args(["build", "--package", package, "--profile", profile])
        .arg("--message-format=json-render-diagnostics")
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .stderr(Stdio::inherit()))?;
    let wanted = |line| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        let paths = message["filenames"].as_array()?.iter();
        (paths.filter_map(|path| path.as_str().map(PathBuf::from)))
            .find(|path| path.ends_with(file))
    };
    let path = messages.lines().find_map(wanted);
    path.with_context(|| format!("cargo did not build {file}"))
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
