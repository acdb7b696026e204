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

    let mut cases = Score::new("Cases");
    let mut entries = summary.parse_results;
    while let Some(entry) = entries.pop() {
        entries.extend(entry.children);
        match entry.outcome.as_deref() {
            None | Some("Skipped" | "Platform") => {}
            Some("Passed") => cases.add(&entry.name, None),
            Some(outcome) => cases.add(&entry.name, Some(outcome.to_lowercase())),
        }
    }
    ensure!(
        output.status.success() || !cases.failures.is_empty(),
        "no case failed, but `treewright test` ended with {}\n{messages}",
        output.status
    );

    let mut counted = Score::new("Count is right");
    if let Some(expected) = PINNED.get(&grammar.name).and_then(|pin| pin.corpus_cases) {
        let ran = cases.total;
        let fault = (ran != expected).then(|| format!("{ran} cases ran, not {expected}"));
        counted.add("count", fault);
    }
    Ok(vec![cases, counted])
}
