//! How many syntax errors a run explains.
//!
//! Explaining one takes about as long as parsing a small file, and nobody reads hundreds. So unless
//! told otherwise, a run over many files explains a few errors of its first few broken ones.

use std::sync::{Mutex, PoisonError};

use treewright::Diagnostic;
use treewright_tools::source::Source;

use super::render;

/// By default the inputs share so many errors, but each may have one.
const USUAL_ERRORS: usize = 20;
const USUAL_FILES: usize = 10;

pub struct Quota {
    /// How many errors of a file are shown, and of how many files.
    errors: usize,
    files: usize,
    /// How many errors of every file are wanted as data.
    recorded: usize,
    /// The indexes of the inputs that have been allowed to show theirs.
    claims: Mutex<Vec<usize>>,
}

/// What is said of one file's errors.
#[derive(Default)]
pub struct Explanation {
    pub diagnostics: Vec<Diagnostic>,
    reports: Vec<String>,
    /// Whether it has errors that are not among the reports.
    is_partial: bool,
}

impl Quota {
    /// `most` is the user's limit for each file.
    pub fn new(most: Option<usize>, inputs: usize, records_all: bool, records_first: bool) -> Self {
        let recorded = if records_all {
            usize::MAX
        } else {
            records_first.into()
        };
        Self {
            errors: most.unwrap_or((USUAL_ERRORS / inputs.max(1)).max(1)),
            files: most.map_or(USUAL_FILES, |_| usize::MAX),
            recorded: recorded.min(most.unwrap_or(USUAL_ERRORS)),
            claims: Mutex::default(),
        }
    }

    /// Explains the broken input with this index. `diagnose` is told how many errors to describe.
    pub fn explain(
        &self,
        (index, name): (usize, &str),
        source: &Source,
        diagnose: impl FnOnce(usize) -> Vec<Diagnostic>,
    ) -> Explanation {
        let shown = if self.claim(index) { self.errors } else { 0 };
        // One more tells whether there are more, unless that would double the work.
        let spare = usize::from(shown > 1 || self.files > USUAL_FILES).min(shown);
        let wanted = shown.saturating_add(spare).max(self.recorded);
        let mut diagnostics = diagnose(wanted);
        let is_partial = diagnostics.len() > shown || diagnostics.len() == wanted;
        let reports = render(name, source, &diagnostics).take(shown).collect();
        diagnostics.truncate(self.recorded);
        Explanation {
            diagnostics,
            reports,
            is_partial,
        }
    }

    /// Whether an input may be among the first broken ones. Other threads have yet to finish some
    /// before it, so a few too many are allowed here, and left out in the end.
    fn claim(&self, index: usize) -> bool {
        if self.files == usize::MAX {
            return true;
        }
        let mut claims = self.claims.lock().unwrap_or_else(PoisonError::into_inner);
        let is_early = claims.iter().filter(|&&other| other < index).count() < self.files;
        claims.extend(is_early.then_some(index));
        is_early
    }

    /// All that is to be shown, given the explanations of the broken inputs in order.
    pub fn reports<'a>(&self, all: impl Iterator<Item = &'a Explanation>) -> Vec<&'a str> {
        let (mut reports, mut is_partial) = (Vec::new(), false);
        for (place, explanation) in all.enumerate() {
            is_partial |= explanation.is_partial || place >= self.files;
            if place < self.files {
                reports.extend(explanation.reports.iter().map(String::as_str));
            }
        }
        if is_partial && self.errors > 0 {
            reports
                .push("note: there may be more errors; --max-errors N shows up to N of every file");
        }
        reports
    }
}
