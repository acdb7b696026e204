//! Running corpus tests, and updating their expected trees.

use anyhow::{Context, Result};
use treewright::Parser;
use treewright_tools::corpus::Attempt;

use super::report::{Failure, Outcome, Report};
use super::{File, Filter, Test};
use crate::console;
use crate::languages::Languages;

pub struct Runner<'a> {
    pub languages: &'a Languages,
    pub parser: Parser,
    pub filter: &'a Filter,
    pub updates: bool,
    /// Whether fields are compared even where the expected tree has none.
    pub requires_fields: bool,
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
        if !test.is_run() {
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
        let text = &test.file.stored.text;
        let attempts = test
            .languages()
            .into_iter()
            .map(|language| self.attempt(test, language));
        let attempts = attempts.collect::<Result<Vec<_>>>()?;

        // A tree with an error is more likely a fault than a change of plan.
        let first = &attempts[0];
        let mut is_updated = self.updates
            && !attributes.error
            && attempts.iter().all(|attempt| {
                !attempt.is_right && !attempt.has_error && attempt.actual == first.actual
            });
        if is_updated && !test.case.can_be_updated(text) {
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
            let (is_successful, bytes) = (outcome != Outcome::Failed, test.input().len());
            (report.stats()).record(is_successful, bytes, Some(attempt.duration));
            let bytes_per_millisecond =
                bytes as f64 * 1e6 / attempt.duration.as_nanos().max(1) as f64;
            report.add_result(test, outcome, Some(bytes_per_millisecond));
            if outcome == Outcome::Failed {
                report.add_failure(Failure {
                    name: test.case.name.clone(),
                    actual: attempt.actual.clone(),
                    expected: if attributes.error {
                        "NO ERROR".to_owned()
                    } else {
                        test.case.expected_tree(text)
                    },
                    is_cst: attributes.cst,
                    place: test.place(),
                    lacks_error: attributes.error,
                });
            }
        }
        Ok(is_updated.then(|| test.case.written(first)))
    }

    fn attempt(&mut self, test: &Test, language: Option<&str>) -> Result<Attempt> {
        self.parser
            .set_language(&self.languages.for_test(language)?)?;
        let text = &test.file.stored.text;
        Ok(test
            .case
            .run(text, &mut self.parser, self.requires_fields)?)
    }
}
