//! Runs the host program of `test/bench` on each runtime's C library, in a fresh process each time.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::{Bench, ROUNDS};
use crate::fetch::Package;
use crate::grammar::Library;
use crate::process::{c_compiler, run};

const HERE: &str = env!("CARGO_MANIFEST_DIR");

/// The program, linked to stock's library and to ours.
pub(super) struct Hosts {
    programs: [PathBuf; 2],
    folder: TempDir,
}

/// What to ask of the program.
pub(super) struct Probe<'a> {
    pub name: &'a str,
    /// The parser for each side.
    pub parsers: [&'a Library; 2],
    pub arguments: Vec<OsString>,
    pub repairs: bool,
}

/// One thing that both sides did.
pub(super) struct Timing {
    pub name: String,
    pub seconds: [f64; 2],
    pub is_same: bool,
}

/// A line of the program's output.
struct Row {
    name: String,
    digest: String,
    seconds: Vec<f64>,
}

impl Hosts {
    pub fn build(bench: &Bench) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let mut install = Command::new(Path::new(HERE).join("../capi/install"));
        run(install.arg(folder.path()).stderr(Stdio::inherit()))?;
        let link = |name: &str, library: PathBuf| -> Result<PathBuf> {
            let (program, mut compile) = (folder.path().join(name), c_compiler());
            compile
                .args(["-O2", "-I"])
                .arg(folder.path().join("include/treewright"));
            for source in ["host.c", "input.c", "nodes.c", "typing.c"] {
                compile.arg(Path::new(HERE).join("bench").join(source));
            }
            compile
                .args(["-Xlinker", "-rpath", "-Xlinker"])
                .arg(folder.path().join("lib"));
            run(compile.arg(library).args(["-ldl", "-o"]).arg(&program))?;
            Ok(program)
        };
        let programs = [
            link("on-stock", stock_library(bench)?)?,
            link("on-ours", folder.path().join("lib/libtreewright_capi.so"))?,
        ];
        Ok(Self { programs, folder })
    }

    /// Writes a file for the program to read.
    pub fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<OsString> {
        let path = self.folder.path().join(name);
        std::fs::write(&path, contents)?;
        Ok(path.into())
    }

    /// The best of some rounds, in which the sides take turns.
    pub fn measure(&self, probe: &Probe<'_>) -> Result<Vec<Timing>> {
        let mut best = self.round(probe)?;
        for _ in 1..ROUNDS {
            for (best, next) in best.iter_mut().zip(self.round(probe)?) {
                best.seconds = [0, 1].map(|side| best.seconds[side].min(next.seconds[side]));
            }
        }
        Ok(best)
    }

    /// A row with several steps counts by the median of those that both sides got to.
    fn round(&self, probe: &Probe<'_>) -> Result<Vec<Timing>> {
        let (theirs, ours) = (self.run(0, probe)?, self.run(1, probe)?);
        ensure!(
            !ours.is_empty() && theirs.len() == ours.len(),
            "{} gave unequal rows",
            probe.name
        );
        let compare = |(theirs, ours): (Row, Row)| {
            let steps = theirs.seconds.len().min(ours.seconds.len());
            let seconds = [theirs.seconds, ours.seconds].map(|mut seconds| {
                *seconds[..steps]
                    .select_nth_unstable_by(steps / 2, f64::total_cmp)
                    .1
            });
            Timing {
                name: ours.name,
                seconds,
                is_same: theirs.digest == ours.digest,
            }
        };
        Ok(theirs.into_iter().zip(ours).map(compare).collect())
    }

    fn run(&self, side: usize, probe: &Probe<'_>) -> Result<Vec<Row>> {
        let (mut command, parser) = (Command::new(&self.programs[side]), probe.parsers[side]);
        command
            .arg(probe.name)
            .arg(&parser.path)
            .arg(&parser.function);
        command
            .env_remove("REPAIR")
            .envs(probe.repairs.then_some(("REPAIR", "1")));
        let read = |line: &str| {
            let mut cells = line.split('\t');
            let (name, digest) = (cells.next()?.to_owned(), cells.next()?.to_owned());
            let seconds = cells
                .map(|it| it.parse().ok())
                .collect::<Option<Vec<_>>>()?;
            (!seconds.is_empty()).then_some(Row {
                name,
                digest,
                seconds,
            })
        };
        let output = run(command.args(&probe.arguments))?;
        output
            .lines()
            .map(|line| read(line).with_context(|| format!("cannot read `{line}`")))
            .collect()
    }
}

fn stock_library(bench: &Bench) -> Result<PathBuf> {
    const STOCK: &str = "crates:tree-sitter@0.27.3";
    let source = Package::named(STOCK)?.unpacked(bench.cache)?;
    let compiler = run(c_compiler().arg("--version"))?;
    let built = bench.cache.folder("stock-c", (STOCK, compiler), |out| {
        let mut compile = c_compiler();
        // Hiding the rest keeps calls inside the library direct.
        compile.args([
            "-O3",
            "-std=gnu11",
            "-w",
            "-fvisibility=hidden",
            "-shared",
            "-fPIC",
        ]);
        compile.args(["-Iinclude", "-Isrc", "src/lib.c", "-o"]);
        run(compile.arg(out.join("stock.so")).current_dir(&source)).map(drop)
    })?;
    Ok(built.join("stock.so"))
}
