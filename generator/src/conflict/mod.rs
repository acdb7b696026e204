//! Points where the parser would have to choose, and the grammar does not say how.
//!
//! One missing annotation makes conflicts in many states and on many tokens. These *cases* are
//! traced to the places where they are written, and grouped by cause. Each group gets one example,
//! found by running the parser both ways, and remedies that are shown only once the grammar has
//! been built again with them. The two parsers are then compared, for a text that a remedy loses.

mod cases;
mod custom;
mod drawing;
mod example;
mod groups;
mod ladder;
mod losses;
mod operators;
mod partings;
mod remedies;
mod search;
mod trials;

pub use crate::report::{Cause, Change, Conflict, Conflicts, Reading, Remedy, Tree};

use crate::error::GrammarError;
use crate::excerpt::Excerpts;
use crate::grammar;
use crate::lex::TokenDfas;
use crate::lr::Automaton;
use crate::model::{Model, Texts};
use crate::source::GrammarSource;
use crate::support::IndexSet;
use crate::threads::on_deep_stack;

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
        .map(|group| remedies::propose(group, texts, excerpts))
        .collect();
    let verdicts = trials::run(model, automaton, texts, &groups, proposals);
    let examples = example::Examples::new(model, automaton, texts);

    let conflict = |(group, verdict): (&groups::Group, trials::Verdict)| {
        let example = examples.of(group, groups.len());
        let lookaheads = group.cases.iter().map(|case| case.conflict.token);
        let lookaheads: IndexSet<_> = [example.lookahead].into_iter().chain(lookaheads).collect();
        let remedies = remedies::in_order(group, &verdict.proven, excerpts);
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
