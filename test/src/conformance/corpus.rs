//! The authors' corpus tests, through `treewright test`.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::{Score, Tools};
use crate::grammar::Grammar;
use crate::pinned::PINNED;

#[derive(Deserialize)]
struct Summary {
    parse_results: Vec<Entry>,
}

/// A case if it has an outcome, and otherwise a group.
#[derive(Deserialize)]
struct Entry {
    name: String,
    outcome: Option<String>,
    #[serde(default)]
    children: Vec<Entry>,
}

pub(super) fn cases(grammar: &Grammar, tools: &Tools) -> Result<Vec<Score>> {
    if !grammar.dir.join("test/corpus").exists() {
        return Ok(Vec::new());
    }
    let output = Command::new(tools.treewright()?)
        .args(["test", "--json-summary"])
        .current_dir(&grammar.dir)
        .env("TREE_SITTER_LIBDIR", tools.cache.path())
        .output()?;
    let messages = String::from_utf8_lossy(&output.stderr);
    let summary: Summary = serde_json::from_slice(&output.stdout)
        .with_context(|| format!("`treewright test` ended with {}\n{messages}", output.status))?;

    let pin = PINNED.get(&grammar.name);
    let mut passed = Score::new("Cases", 100);
    let mut excused = Score::new("Cases that stock fails too", 0);
    let mut entries = summary.parse_results;
    while let Some(entry) = entries.pop() {
        entries.extend(entry.children);
        let is_excused = pin.is_some_and(|pin| pin.stock_fails.contains(&entry.name));
        match entry.outcome.as_deref() {
            None | Some("Skipped" | "Platform") => {}
            Some("Passed") => passed.add(&entry.name, None),
            Some(_) if is_excused => excused.add(&entry.name, Some("fails, as with stock".into())),
            Some(outcome) => passed.add(&entry.name, Some(outcome.to_lowercase())),
        }
    }
    ensure!(
        output.status.success() || passed.failures.len() + excused.total > 0,
        "no case failed, but `treewright test` ended with {}\n{messages}",
        output.status
    );

    let mut counted = Score::new("Count is right", 100);
    if let Some(pin) = pin {
        let (ran, expected) = (passed.total + excused.total, pin.corpus_cases);
        let fault = (ran != expected).then(|| format!("{ran} cases ran, not {expected}"));
        counted.add("count", fault);
    }
    Ok(vec![passed, excused, counted])
}
