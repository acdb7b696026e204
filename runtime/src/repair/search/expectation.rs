//! What could have come in place of the token that the parser was stuck at.

use treewright_tables::{StateId, SymbolId};

use super::super::lexicon;
use super::history::Checkpoint;
use super::runner::Runner;
use crate::language::{END_OF_INPUT, Grammar};

#[derive(Default)]
pub(in super::super) struct Expectation {
    /// From the likeliest.
    pub tokens: Vec<SymbolId>,
    /// The one rule that could start there, apart from those that are kinds of it.
    pub rule: Option<SymbolId>,
}

impl Expectation {
    /// The tokens that some thread could shift. A merged state has actions for more than those.
    pub(super) fn at(runner: &mut Runner<'_, '_>, stuck: &[Checkpoint]) -> Self {
        let grammar = runner.grammar;
        let mut tokens = Vec::new();
        for Checkpoint { thread, .. } in stuck {
            let outlook = lexicon::outlook(grammar, runner.state(thread));
            for &token in outlook.tokens.iter().chain([&END_OF_INPUT]) {
                runner.stacks.feed(grammar, thread.top, token);
                if !runner.stacks.landings.is_empty() && !starts_extra(grammar, token) {
                    tokens.push(token);
                }
            }
        }
        tokens.sort_unstable_by_key(|&token| (lexicon::rank(grammar, token), token));
        tokens.dedup();
        let states = stuck.iter().map(|it| runner.state(&it.thread));
        let rule = states.filter_map(|it| widest_rule(grammar, it)).next();
        Self { tokens, rule }
    }

    pub(super) fn in_state(grammar: &Grammar, state: StateId) -> Self {
        let tokens = lexicon::outlook(grammar, state).tokens.iter().copied();
        Self {
            tokens: tokens.filter(|&it| !starts_extra(grammar, it)).collect(),
            rule: widest_rule(grammar, state),
        }
    }
}

/// Whether a token begins a non-terminal extra, such as a comment. Only those are shifted alike
/// in every state, even in one that can otherwise only reduce.
fn starts_extra(grammar: &Grammar, token: SymbolId) -> bool {
    let count = grammar.automaton.modes.len();
    let states = (1..count).step_by(count / 16 + 1).map(|it| it as StateId);
    let mut steps = states
        .filter(|&state| !grammar.automaton.mode(state).ends_extra())
        .map(|state| grammar.step(state, token));
    let first = steps.next().filter(|step| step.is_shift());
    first.is_some_and(|first| {
        let is_same = |step: &crate::language::steps::Step| {
            step.is_shift() && step.target() == first.target()
        };
        let (same, other): (Vec<_>, Vec<_>) = steps.partition(is_same);
        same.len() > 3 * other.len()
    })
}

/// Of the rules that can start in a state, the one that is no mere case or first part of another.
fn widest_rule(grammar: &Grammar, state: StateId) -> Option<SymbolId> {
    let is_candidate = |&(symbol, next): &(SymbolId, StateId)| {
        symbol >= grammar.vocabulary.token_count && next != state && !grammar.is_list(symbol)
    };
    let mut rules = grammar.automaton.row(state);
    rules.retain(is_candidate);
    rules.sort_unstable();
    let is_whole = |next: StateId| lexicon::outlook(grammar, next).fewest_children != 1;
    let find = |is_wanted: &dyn Fn(SymbolId, StateId) -> bool| {
        let mut found = rules.iter().filter(|&&(rule, next)| is_wanted(rule, next));
        found.next().filter(|_| found.next().is_none())
    };
    let is_supertype = |rule| grammar.kind(rule).supertype;
    let ends_a_rule = |next| lexicon::outlook(grammar, next).fewest_children > 1;
    find(&|_, next| ends_a_rule(next))
        .or_else(|| find(&|rule, next| is_supertype(rule) && is_whole(next)))
        .or_else(|| find(&|_, next| is_whole(next)))
        .map(|&(rule, _)| rule)
}
