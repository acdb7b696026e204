//! What is known of each conflict.

use serde::Serialize;

use super::{Line, Mark, Place};
use crate::support::IndexSet;

/// All the conflicts of a grammar. Its text is a full report.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Conflicts(pub Vec<Conflict>);

/// The LR conflicts with one cause, which neither precedence nor `conflicts` settles.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Conflict {
    /// What sort it is.
    pub cause: Cause,
    /// What is undecided, in one line.
    pub summary: String,
    /// The rules that take part, those that could end first.
    pub rules: Vec<String>,
    /// The tokens before which it arises, that of the example first.
    pub lookaheads: Vec<String>,
    /// Where each rule could end or go on.
    pub marks: Vec<Mark>,
    /// Whether both readings are of one text. If not, no such text was found.
    pub ambiguous: bool,
    /// Two things that the parser could do, each with a text in which that is right.
    pub readings: [Reading; 2],
    /// Each removes this conflict and adds none, though a ranking of operators may leave part of it.
    /// Such a ranking is first. Then come those that lose no text, the likeliest first.
    pub remedies: Vec<Remedy>,
    /// Whether some remedies were left out, because trying them all would have taken too long.
    pub has_untried_remedies: bool,
}

/// A sort of [`Conflict`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cause {
    /// An operand stands between two operators.
    Operators,
    /// A rule could end, or take an optional part, as with a dangling `else`.
    OptionalEnd,
    /// A repetition could end or go on.
    Repetition,
    /// Any other choice between ending a rule and going on.
    ShiftReduce,
    /// The same text could end several rules.
    ReduceReduce,
}

/// One way on from a [`Conflict`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Reading {
    /// What the parser does, in words.
    pub action: String,
    /// The text up to the choice. A token that only the scanner knows is written `‹name›`.
    pub before: String,
    /// The rest of the text.
    pub after: String,
    /// The part of the text's tree that the choice decides.
    pub tree: Tree,
}

/// A node in a [`Reading`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Tree {
    /// Its symbol.
    pub label: String,
    /// The text of a node whose inside is left out, unless the label says it.
    pub text: String,
    /// Its children.
    pub children: Vec<Tree>,
}

/// A change to the grammar that settles a [`Conflict`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Remedy {
    /// What it makes the parser do, as in "to end `sum` here".
    pub purpose: String,
    /// A text that the grammar accepts if it follows every reading, and refuses with this change,
    /// if one was found.
    pub breaks: Option<String>,
    /// What to write.
    pub change: Change,
}

/// What a [`Remedy`] does to the source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    /// Lines, each with the text that takes its place.
    Rewrite(Vec<(Line, String)>),
    /// New entries for a top-level list.
    Add {
        /// `conflicts` or `precedences`.
        key: &'static str,
        /// Where the grammar has that list already.
        place: Option<Place>,
        /// Whether the grammar is a `grammar.json`.
        in_json: bool,
        /// The entries, in JSON or else in the DSL.
        entries: Vec<String>,
    },
}

impl Conflicts {
    /// The rules that take part, each once.
    pub fn rules(&self) -> Vec<&str> {
        let rules = self.0.iter().flat_map(|conflict| &conflict.rules);
        let rules: IndexSet<&str> = rules.map(String::as_str).collect();
        rules.into_iter().collect()
    }
}
