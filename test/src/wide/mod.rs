//! Compares many published grammars with stock, on texts that are derived from them.

mod c_library;
mod examine;
mod shrink;
mod sides;
mod texts;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use anyhow::Result;
use rayon::prelude::*;

use self::examine::Report;
pub use self::examine::examine;
use crate::cache::Cache;
use crate::grammar::Grammar;
use crate::process;
use crate::table::Table;

/// Listed differences may touch fewer than one text in so many.
const TEXTS_PER_KNOWN: usize = 1000;

/// What to try, and where to keep what is found.
#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// How many random sentences to derive for each grammar, besides one for each production. Half
    /// as many texts are mutated
    #[arg(long, default_value_t = 1000)]
    pub count: usize,
    /// The same seed makes the same texts
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// Where to save each text that differs, with both trees
    #[arg(long, value_name = "DIR", default_value = "target/wide")]
    pub out: PathBuf,
}

/// The checks' names, as `known-differences.json` has them.
pub fn names() -> impl Iterator<Item = &'static str> {
    let names = sides::CHECKS.iter().map(|check| check.name);
    names.chain([examine::GENERATE])
}

/// Examines each grammar in a process of its own, and prints a table. Says whether all is well.
pub fn run(data: &Path, grammars: &[Grammar], options: &Options, cache: &Cache) -> Result<bool> {
    let library = process::c_library()?;
    let examine = |grammar: &Grammar| {
        let start = Instant::now();
        let report =
            in_process(data, grammar, options, &library, cache).unwrap_or_else(|error| Report {
                failures: vec![format!("{error:#}")],
                ..Report::default()
            });
        let verdict = if report.failures.is_empty() {
            "ok"
        } else {
            "FAILED"
        };
        eprintln!("{}: {verdict} in {:.0?}", grammar.name, start.elapsed());
        (grammar.name.clone(), report)
    };
    // The largest go first, so that no core is left with one of them at the end.
    let mut queue = Vec::from_iter(grammars);
    let size = |it: &Grammar| fs::metadata(it.dir.join("src/parser.c")).map_or(0, |it| it.len());
    queue.sort_by_cached_key(|grammar| std::cmp::Reverse(size(grammar)));
    let mut reports: Vec<_> = queue.into_iter().par_bridge().map(examine).collect();
    reports.sort_by(|left, right| left.0.cmp(&right.0));
    Ok(print(&reports))
}

fn in_process(
    data: &Path,
    grammar: &Grammar,
    options: &Options,
    library: &Path,
    cache: &Cache,
) -> Result<Report> {
    let mut command = Command::new(env::current_exe()?);
    command.arg("examine").args([data, library]);
    command.args(["--only", &grammar.name]);
    command.arg(format!("--count={}", options.count));
    command.arg(format!("--seed={}", options.seed));
    command.arg("--out").arg(&options.out);
    let output = process::run(command.arg("--cache").arg(cache.path()))?;
    // A grammar.js can print before it.
    Ok(serde_json::from_str(
        output.lines().last().unwrap_or_default(),
    )?)
}

fn print(reports: &[(String, Report)]) -> bool {
    type Column = (&'static str, fn(&Report) -> usize);
    let columns: [Column; 10] = [
        ("Productions", |it| it.coverage.productions),
        ("Derived", |it| it.coverage.derived),
        ("Proven", |it| it.coverage.proven),
        ("Query files", |it| it.query_files),
        ("Texts", |it| it.texts),
        ("Valid", |it| it.valid),
        ("End stock", |it| it.fatal),
        ("Strays", |it| it.strays),
        ("Known", |it| it.known),
        ("Differ", |it| it.differing),
    ];
    let total =
        |figure: fn(&Report) -> usize| reports.iter().map(|(_, it)| figure(it)).sum::<usize>();
    let mut table = Table::new(&[&["Grammar"][..], &columns.map(|(name, _)| name)].concat());
    let mut failures = Vec::new();
    for (name, report) in reports {
        table.row(name, columns.map(|(_, figure)| figure(report).to_string()));
        table
            .notes
            .extend(report.notes.iter().map(|it| format!("{name}: {it}")));
        failures.extend(report.failures.iter().map(|it| format!("{name}: {it}")));
        if report.valid == 0 && report.failures.is_empty() {
            failures.push(format!("{name}: no text is valid"));
        }
    }
    let all = format!("all {}", reports.len());
    table.row(&all, columns.map(|(_, figure)| total(figure).to_string()));
    if reports.len() > 100 && total(|it| it.known) * TEXTS_PER_KNOWN >= total(|it| it.texts) {
        failures.push(format!(
            "known differences touch more than one text in {TEXTS_PER_KNOWN}"
        ));
    }
    (table.notes).extend(failures.iter().map(|it| format!("**FAILED**: {it}")));
    println!("{table}");
    failures.is_empty()
}
