//! The authors' queries and their highlight and tags assertions, through `treewright test`.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::{Score, Tools};
use crate::grammar::Grammar;

#[derive(Deserialize)]
struct Summary {
    highlight_results: Vec<File>,
    tag_results: Vec<File>,
    query_results: Vec<File>,
}

#[derive(Deserialize)]
struct File {
    name: String,
    outcome: Outcome,
}

#[derive(Deserialize)]
enum Outcome {
    AssertionPassed { assertion_count: usize },
    AssertionFailed { error: String },
}

pub(super) fn files(grammar: &Grammar, tools: &Tools) -> Result<Vec<Score>> {
    if !grammar.dir.join("test").exists() {
        return Ok(Vec::new());
    }
    // Some samples have other languages injected, so all the grammars are installed.
    let home = tempfile::tempdir()?;
    for other in tools.grammars {
        symlink(
            &other.dir,
            home.path().join(format!("tree-sitter-{}", other.name)),
        )?;
    }
    let config = serde_json::json!({ "parser-directories": [home.path()] });
    fs::write(home.path().join("config.json"), config.to_string())?;

    let output = Command::new(tools.treewright()?)
        .args(["test", "--json-summary", "--exclude", ""])
        .current_dir(&grammar.dir)
        .env("TREE_SITTER_DIR", home.path())
        .env("TREE_SITTER_LIBDIR", tools.cache.path())
        .output()?;
    let messages = String::from_utf8_lossy(&output.stderr);
    let summary: Summary = serde_json::from_slice(&output.stdout)
        .with_context(|| format!("`treewright test` ended with {}\n{messages}", output.status))?;

    let mut compiled = Score::new("Queries compile");
    let faulty = summary
        .query_results
        .iter()
        .find_map(|file| match &file.outcome {
            Outcome::AssertionFailed { error } => Some(error.clone()),
            Outcome::AssertionPassed { .. } => None,
        });
    compiled.add("queries", faulty);
    let scores = vec![
        compiled,
        score("Highlight assertions", summary.highlight_results),
        score("Tags assertions", summary.tag_results),
    ];
    for (folder, score) in ["test/highlight", "test/tags"].iter().zip(&scores[1..]) {
        let was_passed_over = grammar.dir.join(folder).exists() && score.total == 0;
        ensure!(
            !was_passed_over || !output.status.success(),
            "no assertion of {folder} ran"
        );
    }
    Ok(scores)
}

/// A file that fails counts as one case.
fn score(column: &'static str, files: Vec<File>) -> Score {
    let mut score = Score::new(column);
    for File { name, outcome } in files {
        match outcome {
            Outcome::AssertionPassed { assertion_count } => score.total += assertion_count,
            Outcome::AssertionFailed { error } => score.add(&name, Some(format!("\n{error}"))),
        }
    }
    score
}
