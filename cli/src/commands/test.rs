//! `treewright test`

use std::io::{self, BufWriter, Write};

use anyhow::{Result, anyhow};
use serde::Serialize;
use treewright_generator::coverage::Report as Coverage;

use super::Verdict;
use crate::console::{self, GraphLogFlags, ParseLog};
use crate::corpus::{self, Corpus, Filter, Rates, Report, Runner};
use crate::languages::{LanguageFlags, Languages};
use crate::{query_tests, workbench};

#[derive(clap::Args)]
pub struct Test {
    /// Replace the expected trees that differ, unless the new tree has an error
    #[arg(short, long)]
    update: bool,
    /// List the rules and alternatives that no test reaches
    #[arg(long)]
    coverage: bool,
    /// Run again whenever the grammar, a query or a test changes
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    filter: Filter,
    /// Compare and write fields, even where the expected tree has none
    #[arg(long)]
    show_fields: bool,
    /// List the tests without showing how they failed
    #[arg(long)]
    overview_only: bool,
    /// Diffs always have their markers.
    #[arg(long, hide = true)]
    show_diff_markers: bool,
    /// Which tests' parsing speeds to show
    #[arg(long, value_name = "WHICH", default_value = "total-only")]
    stat: Rates,
    /// Print the results as JSON
    #[arg(long)]
    json_summary: bool,
    /// Log the parser's steps to standard error
    #[arg(short, long)]
    debug: bool,
    #[command(flatten)]
    graph_log: GraphLogFlags,
    #[command(flatten)]
    language: LanguageFlags,
}

#[derive(Serialize)]
struct JsonSummary<'a> {
    #[serde(flatten)]
    corpus: &'a Report,
    #[serde(flatten)]
    queries: &'a query_tests::Report,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    coverage: &'a [Coverage],
}

impl Test {
    pub fn run(&self) -> Result<Verdict> {
        self.graph_log.refuse()?;
        if self.watch {
            match workbench::rerun_on_change(&self.language)? {}
        }
        let languages = Languages::new(&self.language)?;
        // A faulty grammar fails even if it has no tests.
        languages.for_test(None)?;
        let Corpus {
            files,
            has_unreadable,
        } = corpus::read(languages.directory());
        let has_tests = files.iter().any(|file| file.tests().next().is_some());
        let report = Runner {
            languages: &languages,
            parser: if self.debug {
                ParseLog::Normal
            } else {
                ParseLog::Quiet
            }
            .parser(),
            filter: &self.filter,
            updates: self.update,
            requires_fields: self.show_fields,
        }
        .run(&files)?;

        if files.is_empty() {
            console::warning("there are no tests in test/corpus");
        } else if !has_tests {
            console::error(&anyhow!("no file in test/corpus holds a test"));
        } else if report.is_empty() {
            console::warning("the filters leave no test to run");
        }
        let queries = query_tests::run(&languages);
        let coverage = match self.coverage {
            true => corpus::coverage::measure(&files, &self.filter, &languages, &self.language)?,
            false => Vec::new(),
        };
        self.print(&report, &queries, &coverage)?;
        if self.update && report.failure_count() > 0 {
            console::notice(
                "Not updated: tests marked :error, trees with errors, text that is no tree, and tests whose languages disagree.",
            );
        }
        let is_whole = !has_unreadable && (has_tests || files.is_empty());
        Ok(Verdict::passed_if(
            is_whole && report.failure_count() == 0 && queries.passed(),
        ))
    }

    fn print(
        &self,
        corpus: &Report,
        queries: &query_tests::Report,
        coverage: &[Coverage],
    ) -> io::Result<()> {
        let mut out = BufWriter::new(anstream::stdout());
        if self.json_summary {
            let summary = JsonSummary {
                corpus,
                queries,
                coverage,
            };
            serde_json::to_writer_pretty(&mut out, &summary)?;
            writeln!(out)?;
        } else {
            corpus.print(&mut out, self.stat, !self.overview_only)?;
            queries.print(&mut out, !self.overview_only)?;
            if !coverage.is_empty() && !queries.is_empty() {
                writeln!(out)?;
            }
            for report in coverage {
                corpus::coverage::print(&mut out, report, !self.overview_only)?;
            }
        }
        out.flush()
    }
}
