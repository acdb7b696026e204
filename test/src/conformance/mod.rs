//! Checks that published grammars give with us what they give with stock.
//!
//! To add a check, write a function like those in `trees.rs` and list it in `CHECKS`.

mod assertions;
mod corpus;
pub(crate) mod generated;
mod highlights;
mod queries;
mod trees;

use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow};
use rayon::prelude::*;

use crate::cache::Cache;
use crate::grammar::Grammar;
use crate::known::Known;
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

/// How many failures of one grammar are shown.
const SHOWN_FAILURES: usize = 10;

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
    total: usize,
    /// Each case that failed, and how.
    failures: Vec<(String, String)>,
}

/// The checks' names.
pub fn names() -> impl Iterator<Item = &'static str> {
    CHECKS.iter().map(|(name, _)| *name)
}

/// Runs the named checks, and prints a table for each. Says whether all passed.
pub fn run(grammars: &[Grammar], names: &[&str], cache: &Cache) -> Result<bool> {
    let tools = Tools {
        grammars,
        cache,
        treewright: OnceLock::new(),
    };
    let mut passed = true;
    for (name, check) in CHECKS {
        if names.contains(name) {
            let score = |grammar: &Grammar| {
                check(grammar, &tools).with_context(|| format!("{name} of {}", grammar.name))
            };
            let scores: Vec<_> = grammars.par_iter().map(score).collect::<Result<_>>()?;
            println!("## {name}\n");
            passed &= report(name, grammars, &scores);
        }
    }
    Ok(passed)
}

/// Prints a check's table. It passes if it had input, and its failures are exactly the listed ones.
fn report(check: &str, grammars: &[Grammar], scores: &[Vec<Score>]) -> bool {
    let has_input = |scores: &&Vec<Score>| scores.iter().any(|score| score.total > 0);
    let Some(columns) = scores.iter().find(has_input) else {
        println!("**FAILED**: the folder has nothing for this check\n");
        return false;
    };
    let mut headings = vec!["Grammar"];
    headings.extend(columns.iter().map(|score| score.column));
    let mut table = Table::new(&headings);
    let mut passed = true;
    for (Grammar { name, .. }, scores) in grammars.iter().zip(scores) {
        let cell = |score: &Score| format!("{} of {}", score.passed(), score.total);
        if !scores.is_empty() {
            table.row(name, scores.iter().map(cell));
        }
        let known = Known::of(name, check);
        let failures = scores.iter().flat_map(|score| &score.failures);
        let cases: Vec<_> = failures.clone().map(|(case, _)| case.as_bytes()).collect();
        let mut unexpected = known.gone(&cases);
        for (case, fault) in failures {
            match known.cause(case.as_bytes()) {
                Some(cause) => table.notes.push(format!("{name}: {case}: known. {cause}")),
                None => unexpected.push(format!("{case}: {fault}")),
            }
        }
        passed &= unexpected.is_empty();
        let shown = unexpected.iter().take(SHOWN_FAILURES);
        table
            .notes
            .extend(shown.map(|it| format!("**FAILED**: {name}: {it}")));
    }

    let total = |index| {
        let scores = scores.iter().filter_map(|scores| scores.get(index));
        let passed: usize = scores.clone().map(Score::passed).sum();
        format!("{passed} of {}", scores.map(|it| it.total).sum::<usize>())
    };
    table.row("all", (0..columns.len()).map(total));
    println!("{table}");
    passed
}

impl Tools<'_> {
    fn treewright(&self) -> Result<&PathBuf> {
        let built = self.treewright.get_or_init(process::treewright);
        built.as_ref().map_err(|error| anyhow!("{error:#}"))
    }
}

impl Score {
    fn new(column: &'static str) -> Self {
        Self {
            column,
            total: 0,
            failures: Vec::new(),
        }
    }

    /// Counts a case, which passed if it has no `fault`.
    fn add(&mut self, case: &str, fault: Option<String>) {
        self.total += 1;
        self.failures
            .extend(fault.map(|fault| (case.to_owned(), fault)));
    }

    fn passed(&self) -> usize {
        self.total - self.failures.len()
    }
}
