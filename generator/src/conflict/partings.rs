//! Finds where the parser of a changed grammar lacks a move that the original has.
//!
//! Precedence only chooses among moves, so a text can be lost only at such a place. The two automata
//! are walked side by side, the shortest texts first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::iter::successors;

use crate::lr::{Automaton, Move, StateId};
use crate::model::{Cost, ENDLESS, Model, Texts};
use crate::prepare::{Kind, Sym};
use crate::support::{HashMap, Id};

/// A change can split a state, so ways to it that cost this much more than the best are followed too.
const DETOUR: Cost = 6;
/// In how many states one move of the same items is looked at.
const STATES_KEPT: usize = 16;

/// A grammar before and after a change. Symbols are those of the original, unless it says otherwise.
pub(super) struct Comparison<'a> {
    pub before: &'a Automaton<'a>,
    pub after: &'a Automaton<'a>,
    /// The nearest come first.
    pub partings: Vec<Parting>,
    /// What each symbol became. Repetitions that shared a helper may now have several.
    twins: Vec<Vec<Sym>>,
    ways: Vec<Way>,
    /// For each side's states, the other side's state on the shortest way there.
    partners: [Vec<Option<StateId>>; 2],
}

pub(super) struct Parting {
    way: usize,
    pub state: StateId,
    pub token: Sym,
    pub lost: Move,
    /// How many nearer states have the same items and lose the same move.
    pub repeats: usize,
}

/// A run of symbols, as the states that it leads to, its last symbol and the run before that.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Way {
    states: [StateId; 2],
    /// None at the start. A way into a non-terminal extra begins with a symbol.
    symbol: Option<Sym>,
    earlier: Option<usize>,
}

/// How both parsers get to a parting.
pub(super) struct Approach {
    pub symbols: Vec<Sym>,
    /// The original's stack.
    pub states: Vec<StateId>,
    pub root: Root,
}

/// Where both parsers begin.
#[derive(Clone, Copy)]
pub(super) struct Root {
    pub states: [StateId; 2],
    /// The token that has opened a non-terminal extra.
    pub opener: Option<Sym>,
}

impl Root {
    pub const START: Self = Self {
        states: [Automaton::START; 2],
        opener: None,
    };
}

impl<'a> Comparison<'a> {
    pub fn new(
        [old, new]: [&Model; 2],
        [before, after]: [&'a Automaton<'a>; 2],
        texts: &Texts,
    ) -> Self {
        let twins_of = |symbol: Sym| {
            let written = old.spellings(symbol).iter();
            let mut twins: Vec<Sym> = written.filter_map(|&node| new.symbol_at(node)).collect();
            if old.syntax.is_rule(symbol) {
                let named = new.symbol_named(old.syntax[symbol].name);
                twins.extend(named.filter(|_| !old.is_repetition(symbol)));
            } else if twins.is_empty() {
                // The strings of a rule that was divided among operators have moved.
                let mut tokens = new.syntax.internal_tokens().map(Sym::new);
                let is_same = |&token: &Sym| {
                    let [old, new] = [&old.syntax[symbol], &new.syntax[token]];
                    old.kind == Kind::Anonymous && (old.kind, old.name) == (new.kind, new.name)
                };
                twins.push(
                    tokens
                        .find(is_same)
                        .filter(|_| symbol > old.syntax.end)
                        .unwrap_or(symbol),
                );
            }
            twins.sort_unstable();
            twins.dedup();
            twins
        };
        let symbols = (0..old.syntax.symbols.len()).map(Sym::new);
        let mut comparison = Self {
            before,
            after,
            partings: Vec::new(),
            twins: symbols.map(twins_of).collect(),
            ways: Vec::new(),
            partners: [before, after].map(|side| vec![None; side.state_count()]),
        };
        comparison.walk(texts);
        comparison.find_partings();
        comparison
    }

    /// The changed grammar's symbol for a token.
    pub fn twin(&self, token: Sym) -> Sym {
        self.twins[token.index()][0]
    }

    /// Whether the same symbols lead to both states.
    pub fn are_partners(&self, [old, new]: [StateId; 2]) -> bool {
        self.partners[0][old.index()] == Some(new) || self.partners[1][new.index()] == Some(old)
    }

    pub fn approach(&self, parting: &Parting) -> Approach {
        let earlier = |way: &Way| Some(self.ways[way.earlier?]);
        let mut ways: Vec<Way> = successors(Some(self.ways[parting.way]), earlier).collect();
        ways.reverse();
        Approach {
            symbols: ways[1..].iter().filter_map(|way| way.symbol).collect(),
            states: ways.iter().map(|way| way.states[0]).collect(),
            root: Root {
                states: ways[0].states,
                opener: ways[0].symbol,
            },
        }
    }

    /// Dijkstra's search, which keeps each way that is the first to a state of either side.
    fn walk(&mut self, texts: &Texts) {
        let (before, after) = (self.before, self.after);
        let extras = before.extra_starts().iter().filter_map(|&(opener, old)| {
            let mut starts = after.extra_starts().iter();
            let &(_, new) = starts.find(|start| start.0 == self.twin(opener))?;
            Some(([old, new], Some(opener)))
        });
        let root = |(states, symbol)| {
            let way = Way {
                states,
                symbol,
                earlier: None,
            };
            Reverse((0, way))
        };
        let roots = extras.chain([(Root::START.states, None)]);
        let mut queue: BinaryHeap<Reverse<(Cost, Way)>> = roots.map(root).collect();
        let mut costs = [before, after].map(|side| vec![ENDLESS; side.state_count()]);
        while let Some(Reverse((cost, way))) = queue.pop() {
            let [old, new] = way.states;
            if self.partners[0][old.index()].is_some() && self.partners[1][new.index()].is_some() {
                continue;
            }
            self.partners[0][old.index()].get_or_insert(new);
            self.partners[1][new.index()].get_or_insert(old);
            for (symbol, old) in before.transitions(old) {
                let cost = cost.saturating_add(texts.cost(symbol));
                if cost >= costs[0][old.index()].saturating_add(DETOUR) {
                    continue;
                }
                let twins = self.twins[symbol.index()].iter();
                for new in twins.filter_map(|&twin| after.goto(new, twin)) {
                    let [old_costs, new_costs] = &mut costs;
                    let best = [&mut old_costs[old.index()], &mut new_costs[new.index()]];
                    if best.iter().any(|best| cost < **best) {
                        best.into_iter().for_each(|best| *best = cost.min(*best));
                        let way = Way {
                            states: [old, new],
                            symbol: Some(symbol),
                            earlier: Some(self.ways.len()),
                        };
                        queue.push(Reverse((cost, way)));
                    }
                }
            }
            self.ways.push(way);
        }
    }

    fn find_partings(&mut self) {
        let (before, after) = (self.before, self.after);
        let (mut by_rows, mut counts) = (HashMap::default(), HashMap::default());
        for (index, way) in self.ways.iter().enumerate() {
            let [old, new] = way.states;
            let lost = by_rows.entry((before.row(old), after.row(new)));
            for &(token, lost) in &*lost.or_insert_with(|| self.lost_moves(way.states)) {
                let key = (before.identity(old), after.identity(new), token, lost);
                let count: &mut usize = counts.entry(key).or_default();
                if *count < STATES_KEPT {
                    self.partings.push(Parting {
                        way: index,
                        state: old,
                        token,
                        lost,
                        repeats: *count,
                    });
                    *count += 1;
                }
            }
        }
    }

    fn lost_moves(&self, [old, new]: [StateId; 2]) -> Vec<(Sym, Move)> {
        let is_same = |old: Move, new: Move| match (old.reduction(), new.reduction()) {
            (Some((rule, count)), Some((twin, new_count))) => {
                count == new_count && self.twins[rule.index()].contains(&twin)
            }
            _ => old == new,
        };
        let mut lost = Vec::new();
        for (moves, tokens) in self.before.cells(old) {
            for token in tokens.ones().map(Sym::new) {
                let kept = self.after.moves(new, self.twin(token));
                // The parser never takes the shift of a repetition.
                let is_lost = |&&old: &&Move| {
                    old != Move::Shift { repetition: true }
                        && !kept.iter().any(|&new| is_same(old, new))
                };
                lost.extend(moves.iter().filter(is_lost).map(|&old| (token, old)));
            }
        }
        lost
    }
}
