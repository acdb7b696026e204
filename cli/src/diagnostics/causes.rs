//! The failures of many parses, grouped by what went wrong first.

use std::cmp::Reverse;
use std::collections::HashMap;

use treewright::Diagnostic;
use treewright_report::{HEADING, PLAIN, Page};

use crate::render::counted;

const SHOWN_CAUSES: usize = 20;

/// Why one input failed.
pub struct Cause {
    /// It is equal for failures of one kind.
    pub what: String,
    pub place: String,
}

impl Cause {
    /// The kinds of the token and of the construct say most of what a grammar lacks. The text, what
    /// was expected and the repairs differ from file to file.
    pub fn of(error: &Diagnostic, place: String) -> Self {
        let what = match &error.construct {
            Some(construct) => format!("unexpected {} in `{}`", error.found, construct.kind),
            None => format!("unexpected {} at the top level", error.found),
        };
        Self { what, place }
    }
}

/// A line for each kind of failure, from the commonest, with the first input that has it.
pub fn causes<'a>(all: impl Iterator<Item = &'a Cause>) -> Option<String> {
    let mut groups = HashMap::new();
    for (index, cause) in all.enumerate() {
        groups.entry(&cause.what).or_insert((0, index, cause)).0 += 1;
    }
    let mut groups = Vec::from_iter(groups.into_values());
    groups.sort_by_key(|&(count, index, _)| (Reverse(count), index));
    let digits = groups.first()?.0.to_string().len();
    let rest = groups.split_off(groups.len().min(SHOWN_CAUSES));
    let width = groups.iter().map(|it| it.2.what.chars().count()).max()?;

    let mut page = Page::colored();
    page.line(
        HEADING,
        "Failures by their first error, each with an example:",
    );
    for (count, _, Cause { what, place }) in groups {
        page.line(
            PLAIN,
            format_args!("  {count:digits$}  {what:width$}  {place}"),
        );
    }
    if !rest.is_empty() {
        let count: usize = rest.iter().map(|it| it.0).sum();
        let others = counted(rest.len(), "other cause");
        page.line(PLAIN, format_args!("  {count:digits$}  of {others}"));
    }
    Some(page.finish())
}
