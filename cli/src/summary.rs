//! How the parse of one input went, as a line of text or as JSON.

use std::time::Duration;

use serde::Serialize;
use treewright::{Node, Point, Tree};
use treewright_report::printable;
use treewright_tools::formats::escape_control;
use treewright_tools::profile::{Cost, Culprit, Profile};

use crate::diagnostics::{Cause, Explanation, JsonDiagnostic, Position};
use crate::stats::{Stats, bytes_per_ms};

/// How many rows the table of a profile has at most.
const SHOWN_COSTS: usize = 10;

pub struct Summary {
    name: String,
    bytes: usize,
    parse_time: Duration,
    edit_time: Option<Duration>,
    /// The root's start and end, unless the parse timed out.
    extent: Option<[Point; 2]>,
    first_error: Option<String>,
    /// Set if it has a syntax error.
    pub explanation: Option<Explanation>,
    pub cause: Option<Cause>,
    pub profile: Option<Profile>,
}

impl Summary {
    pub fn new(
        name: &str,
        tree: Option<&Tree>,
        bytes: usize,
        parse_time: Duration,
        edit_time: Option<Duration>,
    ) -> Self {
        let root = tree.map(Tree::root_node);
        Self {
            name: name.to_owned(),
            bytes,
            parse_time,
            edit_time,
            extent: root.map(|root| [root.start_position(), root.end_position()]),
            first_error: root.and_then(first_error).map(describe),
            explanation: None,
            cause: None,
            profile: None,
        }
    }

    pub fn timed_out(&self) -> bool {
        self.extent.is_none()
    }

    pub fn is_successful(&self) -> bool {
        !self.timed_out() && self.first_error.is_none()
    }

    pub fn line(&self, name_width: usize) -> String {
        let milliseconds = |time: Duration| format!("{:7.2} ms", time.as_secs_f64() * 1000.0);
        let mut line = format!(
            "{:name_width$}\tParse: {}",
            self.name,
            milliseconds(self.parse_time)
        );
        if self.timed_out() {
            return line + "\t(timed out)";
        }
        line += &format!("\t{:6} bytes/ms", bytes_per_ms(self.bytes, self.parse_time));
        if let Some(error) = &self.first_error {
            line += &format!("\t{error}");
        }
        if let Some(time) = self.edit_time {
            line += &format!("\n{:name_width$}\tEdit:  {}", "", milliseconds(time));
        }
        line
    }

    fn duration(&self) -> Option<Duration> {
        (!self.timed_out()).then_some(self.parse_time)
    }
}

/// The first ERROR or MISSING node. If there is none, but a hidden token is missing, its parent.
fn first_error(root: Node) -> Option<Node> {
    let mut cursor = root.walk();
    let mut around_hidden = None;
    loop {
        let node = cursor.node();
        if node.is_error() || node.is_missing() {
            return Some(node);
        }
        if node.has_error() {
            // Until a sibling is reached, each such node lies inside the one before.
            if around_hidden.is_none_or(|outer: Node| node.start_byte() < outer.end_byte()) {
                around_hidden = Some(node);
            }
            if cursor.goto_first_child() {
                continue;
            }
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return around_hidden;
            }
        }
    }
}

fn describe(node: Node) -> String {
    let escape =
        |character: char| escape_control(character).map_or(character.to_string(), str::to_owned);
    let kind: String = node.kind().chars().map(escape).collect();
    let what = match (node.is_missing(), node.is_named()) {
        (true, true) => format!("MISSING {kind}"),
        (true, false) => format!("MISSING \"{kind}\""),
        _ if node.is_error() => kind,
        _ => format!("MISSING token in {kind}"),
    };
    let (start, end) = (node.start_position(), node.end_position());
    format!(
        "({what} [{}, {}] - [{}, {}])",
        start.row, start.column, end.row, end.column
    )
}

pub fn totals(summaries: &[Summary]) -> Stats {
    let mut stats = Stats::default();
    for summary in summaries {
        stats.record(summary.is_successful(), summary.bytes, summary.duration());
    }
    stats
}

/// The costliest forks and errors of all the inputs, as a table.
pub fn profile(summaries: &[Summary]) -> String {
    let mut profile = Profile::default();
    (summaries.iter().filter_map(|it| it.profile.as_ref())).for_each(|it| profile.add(it));
    let (costs, whole) = (profile.costs(), profile.time.as_secs_f64());
    let percent = |time: Duration| 100.0 * time.as_secs_f64() / whole.max(f64::MIN_POSITIVE);
    let [forks, recovery] = [true, false].map(|is_fork| {
        let costs = costs
            .iter()
            .filter(|it| matches!(it.0, Culprit::Fork { .. }) == is_fork);
        percent(costs.map(|it| it.1.time).sum())
    });
    let mut text = format!(
        "Of {:.2} ms, forks took {forks:.1}% and recovery {recovery:.1}%",
        whole * 1000.0
    );
    if !costs.is_empty() {
        text += "\n\n  time    count  where, and the costliest place";
    }
    for (culprit, cost) in costs.iter().take(SHOWN_COSTS) {
        let Cost {
            count,
            time,
            worst: (_, name, point),
        } = cost;
        let place = format!("{culprit}: {name} [{}, {}]", point.row, point.column);
        text += &format!("\n{:5.1}% {count:8}  {}", percent(*time), printable(&place));
    }
    text
}

pub fn json(summaries: &[Summary], source_count: usize) -> serde_json::Result<String> {
    #[derive(Serialize)]
    struct Document<'a> {
        parse_summaries: Vec<Entry<'a>>,
        cumulative_stats: Stats,
        source_count: usize,
    }
    #[derive(Serialize)]
    struct Entry<'a> {
        file: &'a str,
        successful: bool,
        start: Option<Position>,
        end: Option<Position>,
        duration: Option<Duration>,
        bytes: usize,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        diagnostics: Vec<JsonDiagnostic<'a>>,
    }
    let entries = summaries.iter().map(|summary| Entry {
        file: &summary.name,
        successful: summary.is_successful(),
        start: summary.extent.map(|[start, _]| start.into()),
        end: summary.extent.map(|[_, end]| end.into()),
        duration: summary.duration(),
        bytes: summary.bytes,
        diagnostics: (summary.explanation.iter())
            .flat_map(|it| &it.diagnostics)
            .map(Into::into)
            .collect(),
    });
    serde_json::to_string_pretty(&Document {
        parse_summaries: entries.collect(),
        cumulative_stats: totals(summaries),
        source_count,
    })
}
