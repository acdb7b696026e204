//! What could have come in place of the token that the parser was stuck at.

use super::super::lexicon::{self, Role};
use super::history::Checkpoint;
use super::runner::Runner;
use super::stacks::Reception;
use crate::ids::{StateId, SymbolId};
use crate::language::{END_OF_INPUT, Grammar};

#[derive(Clone, Default)]
pub(in super::super) struct Expectation {
    /// From the likeliest.
    pub tokens: Vec<SymbolId>,
    /// The rule that most of them begin.
    pub rule: Option<SymbolId>,
}

impl Expectation {
    /// The tokens that some thread could shift. A merged state has actions for more than those.
    pub(super) fn at(runner: &mut Runner<'_, '_>, stuck: &[Checkpoint]) -> Self {
        let grammar = runner.grammar;
        let (mut tokens, mut shifts) = (Vec::new(), Vec::new());
        for Checkpoint { thread, .. } in stuck {
            let state_facts = lexicon::state_facts(grammar, runner.state(thread));
            for &token in state_facts.tokens.iter().chain([&END_OF_INPUT]) {
                runner.stacks.feed(grammar, thread.top, token);
                let mut receptions = runner.stacks.receptions.iter();
                let leads_on = |it: &&Reception| match **it {
                    Reception::Shift(_, next) => !lexicon::is_dead_end(grammar, next),
                    _ => true,
                };
                if let Some(&reception) = receptions.find(leads_on) {
                    tokens.push(token);
                    if let Reception::Shift(below, _) = reception {
                        shifts.push((token, runner.stacks[below].state));
                    }
                }
            }
        }
        // Where a name can come, something begins. Elsewhere most tokens continue something.
        let is_name = |token| match grammar.word_token() {
            Some(word) => token == word,
            None => lexicon::role(grammar, token) == Role::Named,
        };
        let is_usual = |state| 2 * shifts.iter().filter(|it| it.1 == state).count() > tokens.len();
        let name = shifts.iter().find(|it| is_name(it.0) && is_usual(it.1));
        let rule = name.and_then(|&(_, state)| widest_rule(grammar, state));
        Self::new(grammar, tokens, rule)
    }

    pub(super) fn in_state(grammar: &Grammar, state: StateId) -> Self {
        let mut tokens = lexicon::state_facts(grammar, state).tokens.to_vec();
        tokens.retain(|&token| {
            let step = grammar.action(state, token);
            !step.is_shift() || !lexicon::is_dead_end(grammar, step.state())
        });
        Self::new(grammar, tokens, None)
    }

    fn new(grammar: &Grammar, mut tokens: Vec<SymbolId>, rule: Option<SymbolId>) -> Self {
        tokens.retain(|&token| !starts_extra(grammar, token));
        let rank = |token| (token == END_OF_INPUT, lexicon::rank(grammar, token), token);
        tokens.sort_unstable_by_key(|&token| rank(token));
        tokens.dedup();
        Self { tokens, rule }
    }
}

/// Whether a token begins a non-terminal extra, such as a comment. Only those are shifted alike
/// in nearly every state, so a sample of the states tells.
fn starts_extra(grammar: &Grammar, token: SymbolId) -> bool {
    let count = grammar.automaton.modes.len();
    let states = (1..count)
        .step_by(count / 12 + 1)
        .map(|it| StateId(it as u16));
    let mut steps = states
        .filter(|&state| !grammar.automaton.mode(state).ends_extra())
        .map(|state| grammar.action(state, token))
        .map(|step| step.is_shift().then(|| step.state()));
    let Some(first @ Some(_)) = steps.next() else {
        return false;
    };
    let balance: i32 = steps.map(|step| if step == first { 1 } else { -3 }).sum();
    // A token that such an extra only refuses is an ordinary one where it is expected.
    balance > 0 && first.is_none_or(|next| !lexicon::is_dead_end(grammar, next))
}

/// The most general rule that can start in a state. A parse table hardly tells which that is, but
/// the names that grammars give such rules do.
fn widest_rule(grammar: &Grammar, state: StateId) -> Option<SymbolId> {
    const GENERAL: [&str; 8] = [
        "statement",
        "declaration",
        "item",
        "expression",
        "value",
        "type",
        "pattern",
        "element",
    ];
    let rank = |rule: SymbolId| {
        let name = grammar.name(rule)?.trim_start_matches('_');
        let last_word = name
            .rsplit('_')
            .next()
            .filter(|_| !grammar.kind(rule).visible);
        let place = GENERAL
            .iter()
            .position(|&it| it == last_word.unwrap_or(name))?;
        Some((place, name.len(), rule))
    };
    let symbols = grammar.automaton.row(state).into_iter().map(|cell| cell.0);
    let rules = symbols.filter(|&symbol| !grammar.is_token(symbol));
    rules.filter_map(rank).min().map(|(_, _, rule)| rule)
}
