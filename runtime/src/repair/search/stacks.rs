//! Parse stacks of states alone. They share what lies below their tops, so a copy is one index.

use super::layout::Indent;
use crate::ids::{Action, StateId, SymbolId};
use crate::language::{END_OF_INPUT, ERROR_STATE, Grammar};

pub(super) type Top = u32;

/// Lies under every stack, and under itself.
const GROUND: Top = 0;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// Of all the states from here down. Stacks with the same one are taken to be the same.
    pub hash: u64,
    pub below: Top,
    pub depth: u32,
    pub state: StateId,
    pub indent: Indent,
}

/// One way for a stack to take a token.
#[derive(Clone, Copy)]
pub(super) enum Reception {
    /// It is shifted onto this stack, which is what the reductions left, into this state.
    Shift(Top, StateId),
    Extra(Top),
    Accept,
}

#[derive(Default)]
pub(super) struct Stacks {
    entries: Vec<Entry>,
    forks: Vec<Top>,
    /// What the last call of `feed` found.
    pub receptions: Vec<Reception>,
    /// The last stack that had no action for that token, if there are no receptions.
    pub dead_end: Top,
    /// How much work the search has done, and may do.
    pub steps: u64,
    pub most_steps: u64,
}

impl std::ops::Index<Top> for Stacks {
    type Output = Entry;

    #[inline]
    fn index(&self, top: Top) -> &Entry {
        &self.entries[top as usize]
    }
}

impl Stacks {
    pub fn bytes(&self) -> usize {
        self.entries.capacity() * size_of::<Entry>()
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.entries.push(Entry {
            hash: 0,
            below: GROUND,
            depth: 0,
            state: ERROR_STATE,
            indent: Indent::UNKNOWN,
        });
        self.steps = 0;
    }

    #[inline]
    pub fn is_spent(&self) -> bool {
        self.steps >= self.most_steps
    }

    /// The stack with these states, from the top down.
    pub fn add(&mut self, states: &[StateId]) -> Top {
        self.steps += states.len() as u64;
        let push = |below, &state| self.push(below, state, Indent::UNKNOWN);
        states.iter().rfold(GROUND, push)
    }

    #[inline]
    pub fn push(&mut self, below: Top, state: StateId, indent: Indent) -> Top {
        let Entry { hash, depth, .. } = self[below];
        self.entries.push(Entry {
            hash: (hash.rotate_left(23) ^ u64::from(state)).wrapping_mul(0x9E37_79B9_7F4A_7C15),
            below,
            depth: depth + 1,
            state,
            indent,
        });
        self.entries.len() as Top - 1
    }

    /// The stack under the top `count` entries, and the indent of the lowest of those.
    #[inline]
    pub fn pop(&self, mut top: Top, count: usize) -> (Top, Indent) {
        let mut indent = self[top].indent;
        for _ in 0..count {
            (indent, top) = (self[top].indent, self[top].below);
        }
        (top, indent)
    }

    /// Whether `lower` is the very entry that lies a few below `top`.
    pub fn holds(&self, top: Top, lower: Top) -> bool {
        let height = self[top].depth.saturating_sub(self[lower].depth);
        height < 16 && self.pop(top, height as usize).0 == lower
    }

    /// `top` is given up if it is the newest entry, and not below `shared`.
    #[inline]
    fn reduce(
        &mut self,
        grammar: &Grammar,
        top: Top,
        (symbol, count): (SymbolId, usize),
        shared: usize,
    ) -> Top {
        let (below, mut indent) = self.pop(top, count);
        if !indent.is_known() && grammar.is_list(symbol) {
            indent = self[top].indent.of_list();
        }
        if count > 0 && top as usize + 1 == self.entries.len() && top as usize >= shared {
            self.entries.pop();
        }
        self.push(below, grammar.goto(self[below].state, symbol), indent)
    }

    /// Finds the receptions of a token.
    pub fn feed(&mut self, grammar: &Grammar, top: Top, token: SymbolId) {
        let before = self.entries.len();
        self.feed_to_dead_end(grammar, top, token);
        if self.receptions.is_empty() {
            self.entries.truncate(before);
        }
    }

    /// The same, and keeps the dead end.
    #[inline]
    pub fn feed_to_dead_end(&mut self, grammar: &Grammar, top: Top, token: SymbolId) {
        self.receptions.clear();
        self.dead_end = top;
        if !grammar.is_token(token) {
            return;
        }
        let mut next = Some(top);
        while let Some(mut top) = next {
            let shared = self.entries.len();
            let mut step = grammar.action(self[top].state, token);
            self.steps += 1;
            while step.is_reduce() && !self.is_spent() {
                top = self.reduce(grammar, top, (step.symbol(), step.child_count()), shared);
                step = grammar.action(self[top].state, token);
                self.steps += 1;
            }
            if step.is_shift() {
                self.receptions.push(Reception::Shift(top, step.state()));
            } else if step.is_shift_extra() {
                self.receptions.push(Reception::Extra(top));
            } else if step.is_error() {
                self.dead_end = top;
            } else if !self.is_spent() {
                self.fork(grammar, top, token);
            }
            next = self.forks.pop();
        }
    }

    fn fork(&mut self, grammar: &Grammar, top: Top, token: SymbolId) {
        /// Rules that can be empty may pile up for ever.
        const MOST_RECEPTIONS: usize = 32;
        self.steps += 2;
        for action in grammar.automaton.actions(self[top].state, token) {
            match action {
                Action::Reduce {
                    symbol,
                    child_count,
                    ..
                } if self.forks.len() + self.receptions.len() < MOST_RECEPTIONS => {
                    let top = self.reduce(grammar, top, (symbol, child_count.into()), usize::MAX);
                    self.forks.push(top);
                }
                Action::Shift {
                    state,
                    repetition: false,
                } => self.receptions.push(Reception::Shift(top, state)),
                Action::ShiftExtra => self.receptions.push(Reception::Extra(top)),
                Action::Accept => self.receptions.push(Reception::Accept),
                _ => {}
            }
        }
    }

    /// Makes the reductions that end a non-terminal extra, if `top` is at the end of one.
    #[inline]
    pub fn finish_extra(&mut self, grammar: &Grammar, mut top: Top) -> Option<Top> {
        while grammar.automaton.mode(self[top].state).ends_extra() {
            let mut actions = grammar.automaton.actions(self[top].state, END_OF_INPUT);
            let Action::Reduce {
                symbol,
                child_count,
                ..
            } = actions.next().filter(|_| !self.is_spent())?
            else {
                return None;
            };
            self.steps += 1;
            top = self.reduce(grammar, top, (symbol, child_count.into()), usize::MAX);
            let below = self[top].below;
            if grammar.goto_at_end_of_extra(self[below].state, symbol).1 {
                top = below;
            }
        }
        Some(top)
    }
}
