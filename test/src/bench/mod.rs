//! Measures us against stock. `docs/testing.md` says what each figure is.
//!
//! To add a figure, write a function like those in `runtime.rs` and list it in `FIGURES`. Work
//! that both runtimes do goes in `both/timing.rs`, or in C in `test/bench`.

mod commands;
mod comparison;
mod highlight;
mod host;
mod hosted;
mod keystrokes;
mod memory;
mod peers;
mod queries;
mod runtime;
mod scaling;
mod shapes;

use std::cell::OnceCell;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

pub use self::commands::measure_command;
use self::host::Hosts;
pub use self::keystrokes::Keystroke;
pub use self::memory::{Holding, hold};
use crate::cache::Cache;
use crate::grammar::{Grammar, Sample};
use crate::table::Table;

/// Each figure by name, in the order of the report.
const FIGURES: &[(&str, Figure)] = &[
    ("first-parse", hosted::first_parse),
    ("typing", hosted::typing),
    ("typing-with-repair", hosted::typing_with_repair),
    ("typing-in-shapes", hosted::typing_in_shapes),
    ("viewport", hosted::viewport),
    ("many-edits", hosted::many_edits),
    ("nodes", hosted::nodes),
    ("input", hosted::input),
    ("memory", memory::trees),
    ("walk", runtime::walk),
    ("keystroke-scaling", scaling::keystroke),
    ("memory-after-edits", memory::after_edits),
    ("navigation-scaling", scaling::navigation),
    ("query-compile", queries::compile),
    (
        "query-compile-stock-compiled",
        queries::compile_stock_compiled,
    ),
    ("query-run", queries::run),
    ("query-run-stock-compiled", queries::run_stock_compiled),
    ("highlight-scaling", highlight::screen),
    ("generate", commands::generate),
    ("change-to-test", commands::change_to_test),
    ("emitted-build", commands::emitted_build),
    ("emitted-on-stock", runtime::emitted_on_stock),
    ("load", commands::load),
    ("directory", commands::directory),
    ("parse-sg", peers::tree_sitter_sg),
    ("parse-oxc", peers::oxc),
];

type Figure = fn(&Bench) -> Result<Table>;

/// Each time is the best of this many.
const ROUNDS: usize = 3;

/// What is to be measured.
pub struct Bench<'a> {
    data: &'a Path,
    /// The grammars in it that were asked for.
    grammars: &'a [Grammar],
    /// Whether they were named. If not, a figure about a few grammars picks its own.
    are_named: bool,
    cache: &'a Cache,
    hosts: OnceCell<Hosts>,
}

/// The figures' names.
pub fn names() -> impl Iterator<Item = &'static str> {
    FIGURES.iter().map(|(name, _)| *name)
}

impl<'a> Bench<'a> {
    /// For some grammars of a data folder, which the user may have named.
    pub fn new(data: &'a Path, grammars: &'a [Grammar], are_named: bool, cache: &'a Cache) -> Self {
        let hosts = OnceCell::new();
        Self {
            data,
            grammars,
            are_named,
            cache,
            hosts,
        }
    }

    /// Measures the named figures, or all, and prints a table for each.
    pub fn run(&self, names: &[String]) -> Result<()> {
        ensure!(
            !cfg!(feature = "tiny-blocks"),
            "the feature tiny-blocks is for tests, and would spoil every figure"
        );
        if cfg!(debug_assertions) {
            println!("**Built without `--release`, so these figures mean nothing.**\n");
        }
        println!("{}\n", machine());
        for (name, figure) in FIGURES {
            if names.is_empty() || names.iter().any(|wanted| wanted == name) {
                let table = figure(self).with_context(|| format!("cannot measure {name}"))?;
                println!("## {name}\n\n{table}");
            }
        }
        Ok(())
    }

    /// The grammars that have samples, with those.
    fn languages(&self) -> Result<Vec<(&Grammar, Vec<Sample>)>> {
        let mut languages = Vec::new();
        for grammar in self.grammars {
            languages.push((grammar, grammar.samples()?));
        }
        languages.retain(|(_, samples)| !samples.is_empty());
        Ok(languages)
    }

    /// The grammars that were named, or else those of `usual` that the folder has.
    fn named_or(&self, usual: &[&str]) -> impl Iterator<Item = &Grammar> {
        let is_wanted = |grammar: &&Grammar| self.are_named || usual.contains(&&*grammar.name);
        self.grammars.iter().filter(is_wanted)
    }

    fn hosts(&self) -> Result<&Hosts> {
        match self.hosts.get() {
            Some(hosts) => Ok(hosts),
            None => Hosts::build(self).map(|hosts| self.hosts.get_or_init(|| hosts)),
        }
    }

    /// This program again, with the same cache.
    fn own_command(&self) -> Result<Command> {
        let mut command = Command::new(env::current_exe()?);
        command.arg("--cache").arg(self.cache.path());
        Ok(command)
    }
}

/// How long some work takes.
#[inline]
pub fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// The best time of each side, in seconds. They take turns, so a slow spell falls on both.
fn best_of(mut round: impl FnMut() -> [Duration; 2]) -> [f64; 2] {
    let rounds: [_; ROUNDS] = std::array::from_fn(|_| round());
    [0, 1].map(|side| {
        let times = rounds.iter().map(|round| round[side].as_secs_f64());
        times.fold(f64::INFINITY, f64::min)
    })
}

/// The best time of one side, in seconds, where the sides must not take turns. Stock frees thousands of
/// small nodes, which glibc only merges at the next large allocation: on the other side's clock.
fn best_in_a_row(round: impl FnMut() -> Duration) -> f64 {
    let times = std::iter::repeat_with(round).take(ROUNDS);
    times.min().unwrap_or_default().as_secs_f64()
}

fn machine() -> String {
    let processors = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = processors
        .lines()
        .find_map(|line| Some(line.strip_prefix("model name")?.split_once(": ")?.1));
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    format!("{}, {cores} cores", model.unwrap_or(env::consts::ARCH))
}
