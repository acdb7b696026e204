//! A parse table read backwards: where each symbol is reduced, and what leads into each state.
//!
//! This is the one part of compiling a query that takes time in proportion to the grammar, so it
//! reads as little as it can. Of the states with the same items it reads only the first. Most cells
//! repeat a reduction that their row already had, or lead where the same symbol led in an earlier row,
//! and one comparison tells so without decoding them.

use treewright_tables::{Action, Entry, ProductionId, StateId, SymbolId};

use crate::language::{END_OF_INPUT, ERROR_STATE, Grammar};

/// Many lists in one vector, each growing at its front.
pub(super) struct Chains<T> {
    /// Counted from 1.
    first: Vec<u32>,
    links: Vec<(T, u32)>,
}

impl<T: Copy> Chains<T> {
    fn new(lists: usize, capacity: usize) -> Self {
        Self {
            first: vec![0; lists],
            links: Vec::with_capacity(capacity),
        }
    }

    #[inline]
    fn push(&mut self, list: u16, value: T) {
        let first = &mut self.first[usize::from(list)];
        self.links.push((value, *first));
        *first = self.links.len() as u32;
    }

    #[inline]
    pub fn iter(&self, list: u16) -> impl Iterator<Item = T> {
        let mut next = self.first[usize::from(list)];
        std::iter::from_fn(move || {
            let value;
            (value, next) = *self.links.get((next as usize).wrapping_sub(1))?;
            Some(value)
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Reduction {
    pub child_count: u8,
    pub production: ProductionId,
    pub state: StateId,
}

pub(super) struct Reversal {
    /// By symbol.
    pub reductions: Chains<Reduction>,
    /// By state: the symbols on the edges to it. Items do not say what came before their dot, so
    /// there may be several.
    pub labels: Chains<SymbolId>,
    /// By state: the states with an edge to it.
    pub sources: Chains<StateId>,
    pub extras: Vec<SymbolId>,
}

impl Reversal {
    pub fn new(grammar: &Grammar) -> Self {
        let primaries = grammar.automaton.primary_states();
        let (states, symbols) = (primaries.len(), grammar.vocabulary.symbols.len());
        let mut meanings = Vec::with_capacity(states * 5);
        meanings.extend(primaries.iter().map(|&primary| u32::from(primary)));
        let mut pass = Pass {
            grammar,
            states,
            meanings,
            targets: vec![u32::MAX; symbols],
            found: Self {
                reductions: Chains::new(symbols, states),
                labels: Chains::new(states, states),
                sources: Chains::new(states, states * 8),
                extras: Vec::new(),
            },
        };
        pass.find_extra_rules();
        let mut buffer = vec![
            Entry {
                symbol: 0,
                value: 0
            };
            symbols + 1
        ];
        for (state, &primary) in primaries.iter().enumerate().skip(1) {
            if state == usize::from(primary) {
                pass.read_row(primary, grammar.automaton.entries(primary, &mut buffer));
            }
        }
        pass.found
    }
}

struct Pass<'a> {
    grammar: &'a Grammar,
    states: usize,
    /// For each state, its primary. Then for each action list, the primary that it only shifts to, or
    /// the mark of the last row in which it only reduced, or 0.
    meanings: Vec<u32>,
    /// By symbol: the state that it last led to.
    targets: Vec<u32>,
    found: Reversal,
}

fn row_mark(state: StateId) -> u32 {
    1 << 16 | u32::from(state)
}

impl Pass<'_> {
    fn find_extra_rules(&mut self) {
        let automaton = &self.grammar.automaton;
        for (state, _) in automaton
            .modes
            .iter()
            .enumerate()
            .filter(|(_, mode)| mode.ends_extra())
        {
            for action in automaton.list(automaton.lookup(state as StateId, END_OF_INPUT)) {
                if let Action::Reduce { symbol, .. } = action {
                    self.add_extra(symbol);
                }
            }
        }
    }

    fn add_extra(&mut self, symbol: SymbolId) {
        if !self.found.extras.contains(&symbol) {
            self.found.extras.push(symbol);
        }
    }

    #[inline]
    fn read_row(&mut self, state: StateId, entries: &[Entry]) {
        let (token_count, states) = (self.grammar.vocabulary.token_count, self.states);
        let mark = row_mark(state);
        for &entry in entries {
            let index = usize::from(entry.value) + usize::from(entry.symbol < token_count) * states;
            let meaning = self.meanings.get(index).copied().unwrap_or(0);
            if meaning == mark {
                continue;
            }
            if meaning == self.targets[usize::from(entry.symbol)] {
                self.found.sources.push(meaning as StateId, state);
            } else {
                self.read_entry(state, entry, index, meaning);
            }
        }
    }

    #[inline]
    fn read_entry(&mut self, state: StateId, entry: Entry, index: usize, meaning: u32) {
        let target = match StateId::try_from(meaning) {
            Ok(target @ 1..) => target,
            _ => self.read_actions(state, entry, index),
        };
        // After an extra rule the parser is where it was before.
        let is_extra = target == state && self.found.extras.contains(&entry.symbol);
        if target != ERROR_STATE && !is_extra {
            self.found.sources.push(target, state);
            self.targets[usize::from(entry.symbol)] = target.into();
            if !self
                .found
                .labels
                .iter(target)
                .any(|label| label == entry.symbol)
            {
                self.found.labels.push(target, entry.symbol);
            }
        }
    }

    /// Notes the reductions of a token's cell, and returns where it shifts to, or the error state.
    #[inline(never)]
    fn read_actions(&mut self, state: StateId, entry: Entry, index: usize) -> StateId {
        if index < self.states {
            return ERROR_STATE;
        }
        let (mut target, mut reduces) = (ERROR_STATE, false);
        for action in self.grammar.automaton.list(entry.value) {
            match action {
                Action::Shift {
                    state,
                    repetition: false,
                } => target = self.meanings[usize::from(state)] as StateId,
                Action::ShiftExtra => self.add_extra(entry.symbol),
                Action::Reduce {
                    symbol,
                    child_count,
                    production,
                    ..
                } => {
                    let reduction = Reduction {
                        child_count,
                        production,
                        state,
                    };
                    if self.found.reductions.iter(symbol).next() != Some(reduction) {
                        self.found.reductions.push(symbol, reduction);
                    }
                    reduces = true;
                }
                _ => {}
            }
        }
        if index >= self.meanings.len() {
            self.meanings.resize(index + 256, 0);
        }
        self.meanings[index] = match (target, reduces) {
            (ERROR_STATE, true) => row_mark(state),
            (_, true) => 0,
            (_, false) => target.into(),
        };
        target
    }
}
