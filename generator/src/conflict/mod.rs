//! Points where the parser would have to choose, and the grammar does not say how.
//!
//! One missing annotation makes conflicts in many states and on many tokens. These *cases* are
//! traced to the places where they are written, and grouped by cause. Each group gets one example,
//! found by running the parser both ways, and remedies that are shown only once the grammar has
//! been built again with them.

mod cases;
mod drawing;
mod example;
mod groups;
mod remedies;
mod report;
mod search;
mod trials;

use serde::Serialize;

use crate::excerpt::Excerpts;
use crate::lex::TokenDfas;
use crate::lr::Automaton;
use crate::model::{Model, Texts};
use crate::source::{GrammarSource, Place};
use crate::support::IndexSet;
use crate::threads::on_deep_stack;
use crate::{GrammarError, Line, Mark, grammar};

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
    /// Each removes this conflict and adds none. The likeliest is first.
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
    /// A text that needs the reading which this gives up, if one was found.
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

/// Reads the grammar afresh, since compiling keeps nothing that only a report needs.
pub(crate) fn find(json: &str, source: Option<&GrammarSource>) -> Result<Conflicts, GrammarError> {
    on_deep_stack(|| {
        let warnings = &mut Vec::new();
        let model = Model::new(grammar::read(json, warnings)?, warnings)?;
        let dfas = TokenDfas::new(&model.syntax, &model.nfa)?;
        let (automaton, texts) = (model.automaton(warnings)?, Texts::new(&model, &dfas));
        Ok(explain(
            &model,
            &automaton,
            &texts,
            &mut Excerpts::new(&model, source),
        ))
    })
}

/// Recurses on the depth of expressions and of examples.
pub(crate) fn explain(
    model: &Model,
    automaton: &Automaton,
    texts: &Texts,
    excerpts: &mut Excerpts,
) -> Conflicts {
    if automaton.undeclared.is_empty() {
        return Conflicts::default();
    }
    let groups = groups::by_cause(model, automaton);
    let proposals = groups
        .iter()
        .map(|group| remedies::propose(group, excerpts))
        .collect();
    let verdicts = trials::run(model, automaton, &groups, proposals);
    let examples = example::Examples::new(model, automaton, texts);

    let conflict = |(group, verdict): (&groups::Group, trials::Verdict)| {
        let example = examples.of(group, groups.len());
        let lookaheads = group.cases.iter().map(|case| case.conflict.token);
        let lookaheads: IndexSet<_> = [example.lookahead].into_iter().chain(lookaheads).collect();
        let mut remedies: Vec<Remedy> = verdict
            .proven
            .iter()
            .map(|proven| proven.remedy(model, &example, excerpts))
            .collect();
        remedies.push(remedies::declare(group, excerpts));
        remedies.sort_by_key(|remedy| remedy.breaks.is_some());
        Conflict {
            cause: group.cause,
            summary: group.summary(example.lookahead),
            rules: group.rules(),
            lookaheads: lookaheads
                .into_iter()
                .map(|token| model.mention(token))
                .collect(),
            marks: group.marks(excerpts),
            ambiguous: example.ambiguous,
            readings: example.readings,
            remedies,
            has_untried_remedies: verdict.ran_out,
        }
    };
    Conflicts(groups.iter().zip(verdicts).map(conflict).collect())
}
