//! The results of testing queries, as text and as JSON.

use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;
use treewright_highlight::printable;
use treewright_report::{BAD, GOOD};

use crate::render::counted;

/// Readers of the JSON expect a list for each stage, also where it ran nothing.
#[derive(Default, Serialize)]
pub struct Report {
    #[serde(rename = "highlight_results")]
    pub(super) highlights: Vec<FileResult>,
    #[serde(rename = "tag_results")]
    pub(super) tags: Vec<FileResult>,
    /// The queries that do not compile, or else the samples for other queries.
    #[serde(rename = "query_results")]
    pub(super) queries: Vec<FileResult>,
}

/// What checking a sample came to.
pub(super) struct Findings {
    pub assertion_count: usize,
    pub failures: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct FileResult {
    name: String,
    outcome: Outcome,
}

#[derive(Serialize)]
enum Outcome {
    AssertionPassed { assertion_count: usize },
    AssertionFailed { error: String },
}

impl FileResult {
    pub fn new(name: String, findings: Result<Findings>) -> Self {
        let outcome = match findings {
            Ok(Findings {
                assertion_count,
                failures,
            }) if failures.is_empty() => Outcome::AssertionPassed { assertion_count },
            Ok(Findings { failures, .. }) => Outcome::AssertionFailed {
                error: failures.join("\n"),
            },
            Err(error) => Outcome::AssertionFailed {
                error: format!("{error:#}"),
            },
        };
        Self { name, outcome }
    }
}

impl Report {
    pub fn passed(&self) -> bool {
        let mut files = self.stages().into_iter().flat_map(|(_, files)| files);
        files.all(|file| matches!(file.outcome, Outcome::AssertionPassed { .. }))
    }

    pub fn is_empty(&self) -> bool {
        self.stages().iter().all(|(_, files)| files.is_empty())
    }

    pub fn print(&self, out: &mut dyn Write, with_failures: bool) -> io::Result<()> {
        for (heading, files) in self
            .stages()
            .into_iter()
            .filter(|(_, files)| !files.is_empty())
        {
            writeln!(out, "{heading}:")?;
            for (FileResult { name, outcome }, number) in files.iter().zip(1..) {
                let name = printable(name);
                match outcome {
                    Outcome::AssertionPassed { assertion_count } => {
                        let count = counted(*assertion_count, "assertion");
                        writeln!(out, "  {number:3}. ✓ {GOOD}{name}{GOOD:#} ({count})")?;
                    }
                    Outcome::AssertionFailed { error } => {
                        writeln!(out, "  {number:3}. ✗ {BAD}{name}{BAD:#}")?;
                        for line in error.lines().filter(|_| with_failures) {
                            writeln!(out, "         {line}")?;
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn stages(&self) -> [(&str, &[FileResult]); 3] {
        [
            ("syntax highlighting", &self.highlights),
            ("tags", &self.tags),
            ("queries", &self.queries),
        ]
    }
}
