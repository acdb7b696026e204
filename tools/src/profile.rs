//! The rules at which forks and syntax errors cost a parser most.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, Instant};

use treewright::trace::{Cause, Detour};
use treewright::{Diagnostic, Node, Parser, Point, Tree};

use crate::source::Source;

/// How many errors of a text are named by their diagnostic, which takes a search for repairs. The
/// others are named by the tree.
const EXPLAINED_ERRORS: usize = 10;

/// Where the time of some parses went.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// That of the whole parses.
    pub time: Duration,
    costs: BTreeMap<Culprit, Cost>,
}

/// What a cost is put down to. It displays as a phrase that names the rules.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Culprit {
    /// Forks at which the parser cannot yet tell which rule ends.
    Fork {
        /// The rules that could end. A repetition counts as the rule that it is in.
        rules: Vec<String>,
        /// Whether another could go on.
        can_shift: bool,
    },
    /// Getting past syntax errors that lie directly in this rule, or else at the top level.
    Recovery(Option<String>),
}

/// What one culprit cost.
#[derive(Clone, Debug, Default)]
pub struct Cost {
    /// How often it came up.
    pub count: usize,
    /// The time of all those together.
    pub time: Duration,
    /// The time of the costliest, its text's name, and its place.
    pub worst: (Duration, String, Point),
}

impl Profile {
    /// Parses a text once more, and times its forks and errors. `None` if it gets no tree.
    pub fn of(parser: &mut Parser, name: &str, source: &Source) -> Option<Self> {
        let started = Instant::now();
        let (tree, detours) =
            parser.trace_detours(source.bytes(), source.encoding().for_runtime())?;
        let mut profile = Self {
            time: started.elapsed(),
            ..Self::default()
        };
        let errors = source.diagnose(parser, &tree, EXPLAINED_ERRORS);
        for detour in &detours {
            let cost = profile
                .costs
                .entry(culprit(&tree, &errors, detour))
                .or_default();
            if cost.count == 0 || detour.time > cost.worst.0 {
                cost.worst = (detour.time, name.to_owned(), source.point_at(detour.byte));
            }
            cost.count += 1;
            cost.time += detour.time;
        }
        Some(profile)
    }

    /// Adds the profile of other parses.
    pub fn add(&mut self, other: &Self) {
        self.time += other.time;
        for (culprit, more) in &other.costs {
            let cost = self.costs.entry(culprit.clone()).or_default();
            if cost.count == 0 || more.worst.0 > cost.worst.0 {
                cost.worst = more.worst.clone();
            }
            cost.count += more.count;
            cost.time += more.time;
        }
    }

    /// Each culprit, from the costliest.
    pub fn costs(&self) -> Vec<(&Culprit, &Cost)> {
        let mut costs = Vec::from_iter(&self.costs);
        costs.sort_by_key(|(_, cost)| Reverse(cost.time));
        costs
    }
}

fn culprit(tree: &Tree, errors: &[Diagnostic], detour: &Detour) -> Culprit {
    let Cause::Fork { rules, can_shift } = &detour.cause else {
        // The costliest recoveries leave nothing of the construct in the tree.
        let index = errors.binary_search_by_key(&detour.byte, |it| it.range.start_byte);
        let construct = index
            .ok()
            .and_then(|index| errors[index].construct.as_ref());
        let kind = construct.map(|it| it.kind.as_str());
        let kind = kind.or_else(|| Some(around_error(tree, detour.byte)?.kind()));
        return Culprit::Recovery(kind.map(str::to_owned));
    };
    let language = tree.language();
    let name = |&rule: &u16| {
        let name = language.node_kind_for_id(rule).unwrap_or_default();
        let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
        let owner = stem.strip_suffix("_repeat").filter(|_| stem != name);
        owner
            .filter(|_| !language.node_kind_is_visible(rule))
            .unwrap_or(name)
            .to_owned()
    };
    let mut rules = Vec::from_iter(rules.iter().map(name));
    rules.sort();
    rules.dedup();
    Culprit::Fork {
        rules,
        can_shift: *can_shift,
    }
}

/// The innermost named node that has the error met at `byte`, but the root and ERROR nodes.
fn around_error(tree: &Tree, byte: usize) -> Option<Node<'_>> {
    // What recovery leaves out or adds may lie just before the token that it met.
    let innermost = |byte: usize| {
        let (mut cursor, mut found) = (tree.walk(), None);
        while cursor.goto_first_child_for_byte(byte).is_some() {
            let node = cursor.node();
            if !node.has_error() || node.is_error() || node.is_missing() || node.start_byte() > byte
            {
                break;
            }
            found = Some(node).filter(Node::is_named).or(found);
        }
        found
    };
    innermost(byte).or_else(|| innermost(byte.checked_sub(1)?))
}

impl fmt::Display for Culprit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fork { rules, can_shift } => {
                write!(out, "fork: end `{}`", rules.join("` or `"))?;
                match (can_shift, rules.len()) {
                    (true, _) => write!(out, ", or read on"),
                    (false, 1) => write!(out, " in several ways"),
                    _ => Ok(()),
                }
            }
            Self::Recovery(Some(rule)) => write!(out, "recovery in `{rule}`"),
            Self::Recovery(None) => write!(out, "recovery at the top level"),
        }
    }
}
