//! Running corpus tests, and updating their expected trees.

use std::time::Instant;

use anyhow::{Context, Result};
use treewright::{Parser, Tree};

use super::report::{Failure, Outcome, Report};
use super::{File, Filter, Test, expected};
use crate::console;
use crate::languages::Languages;
use crate::render::{self, CstStyle, Printer};
use crate::source::{Encoding, Source};

pub struct Runner<'a> {
    pub languages: &'a Languages,
    pub parser: Parser,
    pub filter: &'a Filter,
    pub updates: bool,
    /// Whether fields are compared even where the expected tree has none.
    pub requires_fields: bool,
}

/// What parsing a test's input in one language gave.
struct Attempt {
    /// In the same form as the expected text.
    actual: String,
    has_error: bool,
    is_right: bool,
    /// In bytes per millisecond.
    rate: f64,
}

impl Runner<'_> {
    pub fn run(&mut self, files: &[File]) -> Result<Report> {
        let mut report = Report::default();
        for file in files {
            let mut new_trees = Vec::new();
            let mut stops = false;
            for test in file.tests().filter(|test| self.filter.admits(test)) {
                let failures_before = report.failure_count();
                let new_tree = self
                    .test(&test, &mut report)
                    .with_context(|| test.place())?;
                new_trees.extend(new_tree.map(|tree| (test.case, tree)));
                stops = test.case.attributes.fail_fast && report.failure_count() > failures_before;
                if stops {
                    break;
                }
            }
            if !new_trees.is_empty() {
                file.update(&new_trees)?;
            }
            if stops {
                break;
            }
        }
        Ok(report)
    }

    /// Returns the text of the new expected tree, if the test is to be updated.
    fn test(&mut self, test: &Test, report: &mut Report) -> Result<Option<String>> {
        let attributes = &test.case.attributes;
        if attributes.skip || !attributes.allow_this_platform() {
            report.add_result(
                test,
                if attributes.skip {
                    Outcome::Skipped
                } else {
                    Outcome::Platform
                },
                None,
            );
            return Ok(None);
        }
        let is_cst = attributes.cst;
        let expected = if is_cst {
            test.expected().trim().replace("\r\n", "\n")
        } else {
            expected::normalize(test.expected())
        };
        let attempts = test
            .languages()
            .into_iter()
            .map(|language| self.attempt(test, language, &expected, report));
        let attempts = attempts.collect::<Result<Vec<_>>>()?;

        // A tree with an error is more likely a fault than a change of plan.
        let first = &attempts[0];
        let mut is_updated = self.updates
            && !attributes.error
            && attempts.iter().all(|attempt| {
                !attempt.is_right && !attempt.has_error && attempt.actual == first.actual
            });
        if is_updated && (test.case.may_hold_another || !expected::is_only_a_tree(test.expected()))
        {
            console::warning(format_args!(
                "{}: {:?} is not updated, since more than its own tree follows its `---` line; \
                 look for stray text, or a test with a faulty header",
                test.place(),
                test.case.name
            ));
            is_updated = false;
        }
        for attempt in &attempts {
            let outcome = match (attempt.is_right, is_updated) {
                (true, _) => Outcome::Passed,
                (false, true) => Outcome::Updated,
                (false, false) => Outcome::Failed,
            };
            report.add_result(test, outcome, Some(attempt.rate));
            if outcome == Outcome::Failed {
                report.add_failure(Failure {
                    name: test.case.name.clone(),
                    actual: attempt.actual.clone(),
                    expected: if attributes.error {
                        "NO ERROR".to_owned()
                    } else {
                        expected.clone()
                    },
                    is_cst,
                    place: test.place(),
                    lacks_error: attributes.error,
                });
            }
        }
        Ok(is_updated.then(|| {
            if is_cst {
                first.actual.clone()
            } else {
                expected::lay_out(&first.actual)
            }
        }))
    }

    fn attempt(
        &mut self,
        test: &Test,
        language: Option<&str>,
        expected: &str,
        report: &mut Report,
    ) -> Result<Attempt> {
        self.parser
            .set_language(&self.languages.for_test(language)?)?;
        let source = Source::new(test.input().into(), Some(Encoding::Utf8));
        let started = Instant::now();
        let tree = source
            .parse(&mut self.parser, None, None)
            .context("the parse was abandoned")?;
        let duration = started.elapsed();

        let actual = if test.case.attributes.cst {
            cst(&tree, &source)?
        } else {
            let with_fields = expected::normalize(&tree.root_node().to_sexp());
            let compares_fields = self.requires_fields || expected::has_fields(expected);
            if compares_fields {
                with_fields
            } else {
                expected::without_fields(&with_fields)
            }
        };
        let has_error = tree.root_node().has_error();
        let is_right = if test.case.attributes.error {
            has_error
        } else {
            actual == expected
        };
        let bytes = source.bytes().len();
        report.stats().record(is_right, bytes, Some(duration));
        Ok(Attempt {
            actual,
            has_error,
            is_right,
            rate: bytes as f64 * 1e6 / duration.as_nanos().max(1) as f64,
        })
    }
}

fn cst(tree: &Tree, source: &Source) -> Result<String> {
    let mut bytes = Vec::new();
    let mut out = Printer::new(&mut bytes);
    render::cst(
        &mut out,
        tree,
        source,
        CstStyle {
            with_ranges: true,
            palette: None,
        },
    )?;
    out.flush()?;
    Ok(String::from_utf8(bytes)?.trim().to_owned())
}
