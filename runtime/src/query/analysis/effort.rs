//! Estimates whether Tree-sitter would finish its analysis of a node's children.
//!
//! Tree-sitter unfolds hidden rules in rounds, and accepts the pattern once they nest too deep or it has
//! taken 256 rounds. The true number depends on how states are numbered, so this is only an estimate.

use std::collections::BTreeMap;

use super::rules::Rules;
use crate::ids::SymbolId;
use crate::language::Grammar;
use crate::sort;

/// How many rules Tree-sitter can be inside of at once, with the node's own.
pub(super) const MAX_DEPTH: usize = 7;
pub(super) const MAX_ROUNDS: usize = 256;

/// `recursions` is how often a hidden rule may be entered from inside itself. Gives `None` if unfolding
/// each rule once passes a limit already.
pub(super) fn estimate_rounds(
    grammar: &Grammar,
    rules: &mut Rules,
    kind: SymbolId,
    recursions: usize,
) -> Option<usize> {
    let mut unfolding = Unfolding {
        grammar,
        rules,
        path: Vec::new(),
        recursions,
        rounds: 0,
    };
    // By position: the rounds that are repeated because the parser can be in several states there.
    let mut repeated = BTreeMap::new();
    let mut note = |call: &Call, inner: usize| {
        let rounds = match call.position {
            // All the states that begin the node go down together, and come back one by one.
            0 => call.states + inner,
            _ => call.states * inner,
        };
        let most = repeated.entry(call.position).or_insert(0);
        *most = rounds.max(*most);
    };
    unfolding.unfold(kind, true, &mut note)?;
    // Each further child pattern can be pending in any round, and lets a repetition go deeper.
    Some((unfolding.rounds + repeated.values().sum::<usize>()) * recursions.pow(2))
}

/// A hidden rule inside another rule.
struct Call {
    symbol: SymbolId,
    position: usize,
    is_last: bool,
    /// How many states the parser can be in before it, or after it if it comes first.
    states: usize,
}

struct Unfolding<'a> {
    grammar: &'a Grammar,
    rules: &'a mut Rules,
    /// The rules that have more to come after the current one.
    path: Vec<SymbolId>,
    recursions: usize,
    rounds: usize,
}

impl Unfolding<'_> {
    /// Gives `None` past a limit. A repetition is itself twice over, and `has_second_half` says whether
    /// the second is still to be counted. `note` is told the rounds of each of the symbol's own calls.
    fn unfold(
        &mut self,
        symbol: SymbolId,
        has_second_half: bool,
        note: &mut dyn FnMut(&Call, usize),
    ) -> Option<()> {
        let distinct = sort::set(self.path.iter().copied().chain([symbol])).len();
        if self.path.len() + 1 - distinct > self.recursions {
            return Some(());
        }
        let (length, calls) = self.outline(symbol);
        self.rounds += length.max(1);
        if self.rounds > MAX_ROUNDS {
            return None;
        }
        let is_repetition = !self.grammar.kind(symbol).named;
        for call in calls {
            let before = self.rounds;
            if !call.is_last {
                self.path.push(symbol);
                if self.path.len() == MAX_DEPTH {
                    return None;
                }
                self.unfold(call.symbol, true, &mut |_, _| {})?;
                self.path.pop();
            } else if call.symbol != symbol || !is_repetition {
                // A rule's last child takes its place.
                self.unfold(call.symbol, true, &mut |_, _| {})?;
            } else if has_second_half {
                self.unfold(call.symbol, false, &mut |_, _| {})?;
            }
            note(&call, self.rounds - before);
        }
        Some(())
    }

    /// The length of a symbol's longest rule, and the hidden rules in its rules.
    fn outline(&mut self, symbol: SymbolId) -> (usize, Vec<Call>) {
        let range = self.rules.of(self.grammar, symbol);
        let slots = &self.rules.slots[range.start as usize..range.end as usize];
        let (mut length, mut most_states) = (0, BTreeMap::new());
        for rule in slots.split(|slot| slot.is_last) {
            let positions = Vec::from_iter(rule.iter().filter(|slot| !slot.repeats));
            length = length.max(positions.len());
            for (index, slot) in positions.iter().enumerate() {
                let states = positions[index.saturating_sub(1)].states as usize;
                for child in slot.children.clone() {
                    let child = self.rules.children[child as usize];
                    if child.is_hidden_rule(self.grammar) {
                        let key = (index, child.symbol, index + 1 == positions.len());
                        let most = most_states.entry(key).or_insert(0);
                        *most = states.max(*most);
                    }
                }
            }
        }
        let calls = most_states.into_iter();
        let calls = calls.map(|((position, symbol, is_last), states)| Call {
            symbol,
            position,
            is_last,
            states,
        });
        (length, calls.collect())
    }
}
