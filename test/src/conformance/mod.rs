//! Checks that published grammars give with us what they give with stock.
//!
//! To add a check, write a function like those in `trees.rs` and list it in `CHECKS`.

mod assertions;
mod corpus;
mod generated;
mod highlights;
mod queries;
mod trees;

use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow};
use rayon::prelude::*;

use crate::cache::Cache;
use crate::grammar::Grammar;
use crate::process;
use crate::table::Table;

/// Each check by name, in the order of the report.
const CHECKS: &[(&str, Check)] = &[
    ("generate", generated::files),
    ("corpus", corpus::cases),
    ("tables", trees::tables),
    ("emitted-on-stock", trees::emitted_on_stock),
    ("emitted", trees::emitted),
    ("stock-compiled", trees::stock_compiled),
    ("queries", queries::tables),
    ("queries-stock-compiled", queries::stock_compiled),
    ("assertions", assertions::files),
    ("highlights", highlights::events),
    ("tags", highlights::tags),
];

/// Gives a score for each column of the check's table, or none where there is nothing to check.
type Check = fn(&Grammar, &Tools) -> Result<Vec<Score>>;

/// How many failures of one score are listed.
const LISTED_FAILURES: usize = 5;

/// What checks share.
struct Tools<'a> {
    /// All those of the run, which can be injected into one another.
    grammars: &'a [Grammar],
    cache: &'a Cache,
    treewright: OnceLock<Result<PathBuf>>,
}

/// How one grammar did at one thing.
struct Score {
    column: &'static str,
    /// The percentage that must pass, of all grammars' cases together.
    bar: usize,
    total: usize,
    failures: Vec<String>,
}

/// The checks' names.
pub fn names() -> impl Iterator<Item = &'static str> {
    CHECKS.iter().map(|(name, _)| *name)
}

/// Runs the named checks, or all, and prints a table for each. Says whether every bar was met.
pub fn run(grammars: &[Grammar], names: &[String], cache: &Cache) -> Result<bool> {
    let tools = Tools {
        grammars,
        cache,
        treewright: OnceLock::new(),
    };
    let mut all_met = true;
    for (name, check) in CHECKS {
        if names.is_empty() || names.iter().any(|wanted| wanted == name) {
            let score = |grammar: &Grammar| {
                check(grammar, &tools).with_context(|| format!("{name} of {}", grammar.name))
            };
            let scores: Vec<_> = grammars.par_iter().map(score).collect::<Result<_>>()?;
            println!("## {name}\n");
            all_met &= report(grammars, &scores);
        }
    }
    Ok(all_met)
}

fn report(grammars: &[Grammar], scores: &[Vec<Score>]) -> bool {
    let Some(columns) = scores.iter().find(|scores| !scores.is_empty()) else {
        println!("The folder has nothing for this check.\n");
        return true;
    };
    let mut headings = vec!["Grammar"];
    headings.extend(columns.iter().map(|score| score.column));
    let mut table = Table::new(&headings);
    for (grammar, scores) in grammars.iter().zip(scores) {
        let cell = |score: &Score| format!("{} of {}", score.passed(), score.total);
        if !scores.is_empty() {
            table.row(&grammar.name, scores.iter().map(cell));
        }
        let listed = scores
            .iter()
            .flat_map(|score| score.failures.iter().take(LISTED_FAILURES));
        let note = |failure| format!("{}: {failure}", grammar.name);
        table.notes.extend(listed.map(note));
    }

    let mut all_met = true;
    let mut totals = Vec::new();
    for (index, Score { column, bar, .. }) in columns.iter().enumerate() {
        let scores = scores.iter().filter_map(|scores| scores.get(index));
        let passed: usize = scores.clone().map(Score::passed).sum();
        let total: usize = scores.map(|score| score.total).sum();
        totals.push(format!("{passed} of {total}"));
        if passed * 100 < total * bar {
            all_met = false;
            let note = format!("**FAILED**: {column} is below its bar of {bar}%");
            table.notes.push(note);
        }
    }
    table.row("all", totals);
    println!("{table}");
    all_met
}

impl Tools<'_> {
    fn treewright(&self) -> Result<&PathBuf> {
        let built = self.treewright.get_or_init(process::treewright);
        built.as_ref().map_err(|error| anyhow!("{error:#}"))
    }
}

impl Score {
    fn new(column: &'static str, bar: usize) -> Self {
        Self {
            column,
            bar,
            total: 0,
            failures: Vec::new(),
        }
    }

    /// Counts a case, which passed if it has no `fault`.
    fn add(&mut self, case: &str, fault: Option<String>) {
        self.total += 1;
        self.failures
            .extend(fault.map(|fault| format!("{case}: {fault}")));
    }

    fn passed(&self) -> usize {
        self.total - self.failures.len()
    }
}
