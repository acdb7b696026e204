//! Figures that time whole processes.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::comparison::{Comparison, MILLISECONDS, SECONDS, Unit};
use super::{Bench, ROUNDS};
use crate::grammar::Grammar;
use crate::process::{self, compile_parser, copy_folder, run};
use crate::table::Table;

const LARGE_GRAMMARS: &[&str] = &["cpp", "c_sharp", "php", "ruby", "rust", "typescript"];

/// Stands for the exit code of a process that a signal ended.
const KILLED: i32 = -1;

const fn megabytes(name: &'static str) -> Unit {
    Unit::new(name, |bytes| bytes / 1e6)
}

#[derive(Clone, Copy)]
struct Usage {
    seconds: f64,
    peak_bytes: f64,
    exit_code: i32,
}

pub(super) fn generate(bench: &Bench) -> Result<Table> {
    let programs = programs(bench)?;
    let mut table = Comparison::new([SECONDS, megabytes("peak MB")]);
    for grammar in bench.named_or(LARGE_GRAMMARS) {
        let copy = Workspace::copy_of(grammar)?;
        let usages = best_usages(|side| {
            let command = copy.command(&programs[side], &["generate", "src/grammar.json"]);
            measure(bench, 2, &command, &[0])
        })?;
        let costs = [
            usages.map(|usage| usage.seconds),
            usages.map(|usage| usage.peak_bytes),
        ];
        table.row(&grammar.name, costs);
    }
    Ok(table.finish())
}

pub(super) fn change_to_test(bench: &Bench) -> Result<Table> {
    let programs = programs(bench)?;
    let mut table = Comparison::new([SECONDS]);
    for grammar in bench.named_or(LARGE_GRAMMARS) {
        let copies = [Workspace::copy_of(grammar)?, Workspace::copy_of(grammar)?];
        // An author has tested before, so the scanner is in our cache.
        copies[1].command(&programs[1], &["test"]).output()?;
        let mut changes = 0;
        let usages = best_usages(|side| {
            let copy = &copies[side];
            changes += 1;
            copy.change_script(changes)?;
            let mut seconds = 0.0;
            if side == 0 {
                let generate = copy.command(&programs[side], &["generate"]);
                seconds = measure(bench, 2, &generate, &[0])?.seconds;
            }
            let test = copy.command(&programs[side], &["test"]);
            // Stock can crash on a changed grammar, which only shortens its time.
            let exit_codes: &[_] = if side == 0 { &[0, 1, KILLED] } else { &[0, 1] };
            let mut usage = measure(bench, 2, &test, exit_codes)?;
            usage.seconds += seconds;
            Ok(usage)
        })?;
        table.row(&grammar.name, [usages.map(|usage| usage.seconds)]);
        for (side, usage) in ["stock's", "our"].iter().zip(usages) {
            if usage.exit_code != 0 {
                table.note(format!("{}: {side} `test` failed", grammar.name));
            }
        }
    }
    Ok(table.finish())
}

pub(super) fn emitted_build(bench: &Bench) -> Result<Table> {
    let mut table = Comparison::new([megabytes("source MB"), SECONDS, megabytes("library MB")]);
    let out = tempfile::tempdir()?;
    let libraries = ["stock.so", "ours.so"].map(|name| out.path().join(name));
    let size = |path: &PathBuf| Ok::<_, anyhow::Error>(fs::metadata(path)?.len() as f64);
    for grammar in bench.grammars {
        let folders = [grammar.generated_by_stock()?, grammar.generated_by_us()?];
        let sources = folders.map(|folder| folder.join("parser.c"));
        let usages = best_usages(|side| {
            // There is no scanner in this folder: it would be the same on both sides.
            let command = compile_parser(&sources[side], out.path(), "-O2", &libraries[side]);
            measure(bench, 1, &command, &[0])
        })?;
        let costs = [
            [size(&sources[0])?, size(&sources[1])?],
            usages.map(|usage| usage.seconds),
            [size(&libraries[0])?, size(&libraries[1])?],
        ];
        table.row(&grammar.name, costs);
    }
    Ok(table.finish())
}

pub(super) fn load(bench: &Bench) -> Result<Table> {
    let programs = programs(bench)?;
    let mut table = Comparison::new([MILLISECONDS]);
    for grammar in bench.named_or(&["c_sharp"]) {
        let copy = Workspace::copy_of(grammar)?;
        fs::write(copy.dir.join("line"), "class A { int b = 1; }\n")?;
        let commands = programs
            .each_ref()
            .map(|program| copy.command(program, &["parse", "line"]));
        for command in &commands {
            measure(bench, 2, command, &[0, 1])?;
        }
        let usages = best_usages(|side| measure(bench, 2, &commands[side], &[0, 1]))?;
        table.row(&grammar.name, [usages.map(|usage| usage.seconds)]);
    }
    Ok(table.finish())
}

pub(super) fn directory(bench: &Bench) -> Result<Table> {
    /// Samples are repeated up to this size, so that start-up is a small part of the time.
    const BYTES: usize = 30_000_000;

    let treewright = process::treewright()?;
    let mut table = Comparison::between(["One core", "Two"], [MILLISECONDS]);
    for grammar in bench.named_or(&["c", "javascript", "rust"]) {
        let copy = Workspace::copy_of(grammar)?;
        let files = tempfile::Builder::new().prefix("samples").tempdir()?;
        let mut size = 0;
        for (number, sample) in grammar.samples()?.iter().cycle().enumerate() {
            fs::write(
                files.path().join(format!("{number}-{}", sample.name)),
                &sample.text,
            )?;
            size += sample.text.len().max(1);
            if size >= BYTES {
                break;
            }
        }
        let mut command = copy.command(&treewright, &["parse", "--quiet"]);
        command.arg(files.path());
        measure(bench, 2, &command, &[0, 1])?;
        let usages = best_usages(|side| measure(bench, side + 1, &command, &[0, 1]))?;
        table.row(&grammar.name, [usages.map(|usage| usage.seconds)]);
    }
    Ok(table.finish())
}

/// Stock's program and ours.
fn programs(bench: &Bench) -> Result<[PathBuf; 2]> {
    Ok([bench.cache.stock_cli()?, process::treewright()?])
}

/// A copy of a grammar that programs may write to, with a cache and settings of its own.
struct Workspace {
    root: TempDir,
    dir: PathBuf,
}

impl Workspace {
    fn copy_of(grammar: &Grammar) -> Result<Self> {
        let root = tempfile::tempdir()?;
        let package = root.path().join("package");
        copy_folder(&grammar.package, &package)?;
        let dir = package.join(grammar.dir.strip_prefix(&grammar.package)?);
        Ok(Self { root, dir })
    }

    fn command(&self, program: &Path, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.dir);
        command.env("TREE_SITTER_LIBDIR", self.root.path());
        command.env("TREE_SITTER_DIR", self.root.path());
        command
    }

    /// Adds a token to the extras, so that no earlier result can serve.
    fn change_script(&self, number: usize) -> Result<()> {
        let path = self.dir.join("grammar.js");
        let script = fs::read_to_string(&path)?;
        let grammar = match script.split_once("export default") {
            _ if script.contains("const changed") => script.clone(),
            Some((before, after)) => {
                format!("{before}const changed ={after}\nexport default changed;")
            }
            None => format!("{script}\nconst changed = module.exports;"),
        };
        let token = format!("{{ type: 'STRING', value: '\\u0001{number}' }}");
        Ok(fs::write(
            path,
            format!("{grammar}\nchanged.grammar.extras.push({token});\n"),
        )?)
    }
}

/// The quickest run of each side.
fn best_usages(mut run: impl FnMut(usize) -> Result<Usage>) -> Result<[Usage; 2]> {
    let mut best = [run(0)?, run(1)?];
    for side in (1..ROUNDS).flat_map(|_| [0, 1]) {
        let usage = run(side)?;
        if usage.seconds < best[side].seconds {
            best[side] = usage;
        }
    }
    Ok(best)
}

/// Runs a command on some cores. A child's peak memory starts at its parent's, so a small process
/// stands between, which runs [`measure_command`].
fn measure(bench: &Bench, cores: usize, command: &Command, exit_codes: &[i32]) -> Result<Usage> {
    let mut outer = bench.own_command()?;
    outer.args(["measure", &cores.to_string(), "--"]);
    outer.arg(command.get_program()).args(command.get_args());
    outer.envs(
        command
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    outer.current_dir(command.get_current_dir().unwrap_or(Path::new(".")));
    let (seconds, peak_bytes, exit_code) = serde_json::from_str(&run(&mut outer)?)?;
    ensure!(
        exit_codes.contains(&exit_code),
        "{command:?} exited with {exit_code}"
    );
    Ok(Usage {
        seconds,
        peak_bytes,
        exit_code,
    })
}

/// Runs a command on at most `cores` cores, and prints its time, peak memory and exit code.
pub fn measure_command(cores: usize, words: &[OsString]) -> Result<()> {
    let (program, arguments) = words.split_first().context("no command")?;
    keep_to_cores(cores)?;
    let mut command = Command::new(program);
    command.args(arguments).stdout(Stdio::null());
    let start = Instant::now();
    let status = command.status()?;
    let seconds = start.elapsed().as_secs_f64();
    let exit_code = status.code().unwrap_or(KILLED);
    // SAFETY: `rusage` holds only integers, and the call fills it in.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage);
        usage
    };
    println!("[{seconds}, {}, {exit_code}]", usage.ru_maxrss * 1024);
    Ok(())
}

#[cfg(target_os = "linux")]
fn keep_to_cores(count: usize) -> Result<()> {
    // SAFETY: a set is plain bits, its size is given rightly, and each core's number is inside it.
    let failed = unsafe {
        let mut set: libc::cpu_set_t = std::mem::zeroed();
        libc::sched_getaffinity(0, size_of_val(&set), &raw mut set);
        let all = 0..libc::CPU_SETSIZE as usize;
        let allowed: Vec<_> = all.filter(|&core| libc::CPU_ISSET(core, &set)).collect();
        for &core in allowed.iter().skip(count) {
            libc::CPU_CLR(core, &mut set);
        }
        libc::sched_setaffinity(0, size_of_val(&set), &raw const set) != 0
    };
    ensure!(!failed, std::io::Error::last_os_error());
    Ok(())
}

#[cfg(not(target_os = "linux"))]
fn keep_to_cores(_: usize) -> Result<()> {
    anyhow::bail!("this figure needs Linux")
}
