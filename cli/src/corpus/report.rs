//! The results of a corpus, as text and as JSON.

use std::io::{self, Write};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use similar::{ChangeTag, TextDiff};
use treewright_report::{BAD, GOOD};
use treewright_tools::corpus::expected;

use super::Test;
use crate::render::counted;
use crate::stats::Stats;

const CHANGED: Style = AnsiColor::Blue.on_default();
const IDLE: Style = AnsiColor::Yellow.on_default();

/// After this long, a diff settles for being right rather than short.
const DIFF_PATIENCE: Duration = Duration::from_secs(1);
/// A test is an outlier if the median one parses this many times faster.
const OUTLIER_FACTOR: f64 = 10.0;

#[derive(Default, Serialize)]
pub struct Report {
    parse_results: Vec<Entry>,
    parse_failures: Vec<Failure>,
    parse_stats: Stats,
    #[serde(skip)]
    rates: Vec<f64>,
    #[serde(skip)]
    update_count: usize,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Entry {
    Group {
        name: String,
        children: Vec<Entry>,
    },
    Test {
        name: String,
        outcome: Outcome,
        parse_rate: Option<f64>,
        test_num: usize,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Outcome {
    Passed,
    Failed,
    Updated,
    Skipped,
    /// Meant for another operating system.
    Platform,
}

#[derive(Serialize)]
pub struct Failure {
    pub name: String,
    pub actual: String,
    pub expected: String,
    pub is_cst: bool,
    #[serde(skip)]
    pub place: String,
    /// Whether the test is marked `:error`.
    #[serde(skip)]
    pub lacks_error: bool,
}

/// Which tests' parsing speeds to show, beside the total.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Rates {
    All,
    OutliersAndTotal,
    TotalOnly,
}

impl Report {
    pub(super) fn add_result(&mut self, test: &Test, outcome: Outcome, parse_rate: Option<f64>) {
        let mut entries = &mut self.parse_results;
        for group in &test.file.groups {
            if !matches!(entries.last(), Some(Entry::Group { name, .. }) if name == group) {
                entries.push(Entry::Group {
                    name: group.clone(),
                    children: Vec::new(),
                });
            }
            let Some(Entry::Group { children, .. }) = entries.last_mut() else {
                unreachable!("it was just checked or added")
            };
            entries = children;
        }
        entries.push(Entry::Test {
            name: test.case.name.clone(),
            outcome,
            parse_rate,
            test_num: test.number,
        });
        self.rates.extend(parse_rate);
        self.update_count += usize::from(outcome == Outcome::Updated);
    }

    pub(super) fn add_failure(&mut self, failure: Failure) {
        self.parse_failures.push(failure);
    }

    pub(super) fn stats(&mut self) -> &mut Stats {
        &mut self.parse_stats
    }

    pub fn is_empty(&self) -> bool {
        self.parse_results.is_empty()
    }

    pub fn failure_count(&self) -> usize {
        self.parse_failures.len()
    }

    pub fn print(&self, out: &mut dyn Write, rates: Rates, with_diffs: bool) -> io::Result<()> {
        let slow_below = match rates {
            Rates::All => f64::INFINITY,
            Rates::OutliersAndTotal => median(self.rates.clone()) / OUTLIER_FACTOR,
            Rates::TotalOnly => 0.0,
        };
        print_entries(out, &self.parse_results, 1, slow_below)?;
        if self.update_count > 0 {
            writeln!(out, "\n{}", counted(self.update_count, "update"))?;
        }
        if with_diffs && !self.parse_failures.is_empty() {
            write!(out, "\n{} ", counted(self.parse_failures.len(), "failure"))?;
            writeln!(out, "({BAD}- actual{BAD:#}, {GOOD}+ expected{GOOD:#}):")?;
            for (failure, number) in self.parse_failures.iter().zip(1..) {
                writeln!(out, "\n  {number}. {} ({}):", failure.name, failure.place)?;
                failure.print(out)?;
            }
        }
        writeln!(out, "\n{}\n", self.parse_stats)
    }
}

/// Shows the rate of each test that is slower than `slow_below`.
fn print_entries(
    out: &mut dyn Write,
    entries: &[Entry],
    depth: usize,
    slow_below: f64,
) -> io::Result<()> {
    for entry in entries {
        write!(out, "{}", "  ".repeat(depth))?;
        match entry {
            Entry::Group { name, children } => {
                writeln!(out, "{name}:")?;
                print_entries(out, children, depth + 1, slow_below)?;
            }
            Entry::Test {
                name,
                outcome,
                parse_rate,
                test_num,
            } => {
                let (mark, style, remark) = match outcome {
                    Outcome::Passed => ('✓', GOOD, ""),
                    Outcome::Failed => ('✗', BAD, ""),
                    Outcome::Updated => ('✓', CHANGED, " (updated)"),
                    Outcome::Skipped | Outcome::Platform => ('⌀', IDLE, ""),
                };
                write!(out, "{test_num:3}. {mark} {style}{name}{style:#}{remark}")?;
                if let Some(rate) = parse_rate.filter(|&rate| rate < slow_below) {
                    write!(out, " ({rate:.0} bytes/ms)")?;
                }
                writeln!(out)?;
            }
        }
    }
    Ok(())
}

impl Failure {
    fn print(&self, out: &mut dyn Write) -> io::Result<()> {
        let lay_out = |tree: &str| match self.is_cst {
            true => format!("{tree}\n"),
            false => expected::lay_out(tree) + "\n",
        };
        let actual = lay_out(&self.actual);
        if self.lacks_error {
            writeln!(
                out,
                "    The input should have a syntax error, but it parses as:"
            )?;
            return actual
                .lines()
                .try_for_each(|line| writeln!(out, "    {line}"));
        }
        let expected = lay_out(&self.expected);
        let diff = TextDiff::configure()
            .timeout(DIFF_PATIENCE)
            .diff_lines(&actual, &expected);
        for change in diff.iter_all_changes() {
            let (mark, style) = match change.tag() {
                ChangeTag::Delete => ('-', BAD),
                ChangeTag::Insert => ('+', GOOD),
                ChangeTag::Equal => (' ', Style::new()),
            };
            writeln!(
                out,
                "{style}{mark}   {}{style:#}",
                change.value().trim_end()
            )?;
        }
        Ok(())
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}
