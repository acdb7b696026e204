//! The constructs that a text has begun, whichever repair follows.
//!
//! A repair can make a construct that the writer never meant: an inserted `+` makes a binary
//! expression of `a b`, and an inserted `,` a tuple of `(a b)`. To tell such a node from the writer's
//! own, the text before the repair is finished in the plainest way. Only what that gives too is named.

use super::super::lexicon::{self, Role};
use super::super::script::{EditKind, TokenEdit};
use super::completion::Completion;
use super::history::Checkpoint;
use super::layout::Indent;
use super::runner::{Last, Runner};
use super::stacks::{Stacks, Top};
use crate::ids::{Action, SymbolId};
use crate::language::{END_OF_INPUT, Grammar};
use crate::tree::Node;

/// How many constructs are finished, from the innermost, and on how many stacks.
const MOST_LEGS: usize = 4;
const MOST_STACKS: usize = 4;

/// Offsets are distances back from the error, so they hold wherever the text moves to.
#[derive(Clone)]
pub(in super::super) struct Begun {
    /// Each construct's rule, and its start unless that lies before the history.
    constructs: Vec<(SymbolId, Option<u32>)>,
    history_start: u32,
}

impl Begun {
    /// What is begun before the first of `edits`, or before the `error` if there are none. There is no
    /// need to know if they only close what is open.
    pub(super) fn before(
        runner: &mut Runner<'_, '_>,
        history: &[Checkpoint],
        edits: &[TokenEdit],
        error: u32,
    ) -> Option<Self> {
        let grammar = runner.grammar;
        let closes = |edit: &TokenEdit| {
            let role = lexicon::role(grammar, edit.token.symbol);
            edit.kind == EditKind::Cut
                || (edit.kind == EditKind::Insert && matches!(role, Role::Closer | Role::Quote))
        };
        if !edits.is_empty() && edits.iter().all(closes) {
            return None;
        }
        let place = edits.first().map_or(error, |it| it.token.padding_start);
        let end = history.partition_point(|it| it.thread.position <= place);
        let position = history[..end].last()?.thread.position;
        let first = history.partition_point(|it| it.thread.position < position);

        let mut constructs = Vec::new();
        for index in (first..end).take(MOST_STACKS) {
            let top = history[index].thread.top;
            for (rule, depth) in finish(grammar, runner.stacks, top) {
                let start = start_at_depth(&history[..=index], depth);
                constructs.push((rule, start.map(|start| error.wrapping_sub(start))));
            }
        }
        Some(Self {
            constructs,
            history_start: error.wrapping_sub(history[0].token.start),
        })
    }

    /// Whether a node of the repaired tree is among them. Where finishing did not get as far out as
    /// the node, it is enough that the writer began it with a keyword.
    pub fn has(&self, node: Node<'_>, error: u32) -> bool {
        let distance = error.wrapping_sub(node.start_byte() as u32);
        let mut constructs = self.constructs.iter();
        if (constructs.clone()).all(|&(_, start)| start.is_some_and(|start| start < distance)) {
            let is_word =
                |it: Node<'_>| !it.is_named() && it.kind().starts_with(char::is_alphabetic);
            return node
                .child(0)
                .is_some_and(|first| is_word(first) && !first.is_missing());
        }
        constructs.any(|&(rule, start)| {
            rule.0 == node.grammar_id()
                && start.map_or(distance > self.history_start, |start| start == distance)
        })
    }
}

/// The reductions that finishing a stack makes of what is on it, each with the depth of its first entry.
fn finish(grammar: &Grammar, stacks: &mut Stacks, top: Top) -> Vec<(SymbolId, u32)> {
    let mut completion = Completion::new(top, stacks);
    // A writer seldom leaves out a line break, but it is as plain an end as any.
    completion.cost = |role| match role {
        Role::Hidden => Role::Closer.cost_of_insertion(),
        _ => role.cost_of_insertion(),
    };
    let legs = std::iter::from_fn(|| completion.next_leg(grammar, stacks));
    let tokens = Vec::from_iter(legs.take(MOST_LEGS).flatten());
    stacks.most_steps += super::STEPS_TO_DESCRIBE;

    let (mut tops, mut reductions) = (vec![top], Vec::new());
    for token in tokens {
        tops = take(grammar, stacks, tops, token, &mut reductions);
        tops.truncate(MOST_STACKS);
    }
    // The last construct is reduced only at the token after it.
    for top in tops {
        let state_facts = lexicon::state_facts(grammar, stacks[top].state);
        for &token in [&END_OF_INPUT].into_iter().chain(&state_facts.tokens) {
            take(grammar, stacks, vec![top], token, &mut reductions);
        }
    }
    reductions.retain(|&(_, depth)| depth <= stacks[top].depth);
    reductions.sort_unstable();
    reductions.dedup();
    reductions
}

/// The stacks that a token makes of `tops`. It notes the reductions on the way.
fn take(
    grammar: &Grammar,
    stacks: &mut Stacks,
    mut tops: Vec<Top>,
    token: SymbolId,
    reductions: &mut Vec<(SymbolId, u32)>,
) -> Vec<Top> {
    let mut shifted = Vec::new();
    while let Some(top) = tops.pop().filter(|_| !stacks.is_spent()) {
        stacks.steps += 1;
        for action in grammar.automaton.actions(stacks[top].state, token) {
            match action {
                Action::Reduce {
                    symbol,
                    child_count,
                    ..
                } => {
                    let (below, _) = stacks.pop(top, child_count.into());
                    let state = grammar.goto(stacks[below].state, symbol);
                    tops.push(stacks.push(below, state, Indent::UNKNOWN));
                    reductions.push((symbol, stacks[below].depth + 1));
                }
                Action::Shift {
                    state,
                    repetition: false,
                } => shifted.push(stacks.push(top, state, Indent::UNKNOWN)),
                _ => {}
            }
        }
    }
    shifted
}

/// Where the entry at a depth of the last checkpoint's stack starts: at the last token that lay so low.
fn start_at_depth(history: &[Checkpoint], depth: u32) -> Option<u32> {
    let is_first = |pair: &&[Checkpoint]| {
        pair[0].depth.is_some_and(|own| own <= depth)
            && !pair[0].is_in_extra
            && pair[1].thread.last != Last::Extra
    };
    Some(history.windows(2).rfind(is_first)?[0].token.start)
}
