//! Recovers a grammar's rules from its parse table, which is all that a compiled parser has.
//!
//! A reduction by n children happens at the end of a path of n edges, whose labels are those
//! children. One pass over the table notes every reduction and turns every edge round. It reads only
//! the first of each set of states with the same items. A symbol's rules are then read off
//! backwards from its reductions, when a query first asks for them.

use std::ops::Range;

use treewright_tables::{Action, FieldId, ProductionId, StateId, SymbolId};

use crate::language::{ERROR_STATE, Grammar};

/// One symbol that a rule can have at some position.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Child {
    /// After aliasing. Public, if it is visible.
    pub symbol: SymbolId,
    pub is_visible: bool,
}

/// One position of a rule.
#[derive(Clone)]
pub(super) struct Slot {
    pub field: FieldId,
    pub is_last: bool,
    /// A range of [`Rules::children`].
    pub children: Range<u32>,
}

/// Many lists in one vector, each growing at its front.
struct Chains<T> {
    /// Counted from 1.
    first: Vec<u32>,
    links: Vec<(T, u32)>,
}

impl<T: Copy + PartialEq> Chains<T> {
    fn new(count: usize) -> Self {
        Self {
            first: vec![0; count],
            links: Vec::with_capacity(count),
        }
    }

    #[inline]
    fn push(&mut self, list: u16, value: T) {
        let first = &mut self.first[usize::from(list)];
        self.links.push((value, *first));
        *first = self.links.len() as u32;
    }

    #[inline]
    fn iter(&self, list: u16) -> impl Iterator<Item = T> {
        let link = |at: u32| self.links.get((at as usize).wrapping_sub(1));
        let first = link(self.first.get(usize::from(list)).copied().unwrap_or(0));
        std::iter::successors(first, move |previous| link(previous.1)).map(|link| link.0)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Reduction {
    child_count: u8,
    production: ProductionId,
    state: StateId,
}

pub(super) struct Rules {
    /// By symbol.
    reductions: Chains<Reduction>,
    /// By state: the states with an edge to it.
    sources: Chains<StateId>,
    /// By state: the symbols on the edges to it. Items do not say what came before their dot, so
    /// there may be several.
    labels: Chains<SymbolId>,
    /// By symbol.
    pub is_extra: Vec<bool>,
    /// By symbol, once known: the range of `slots` that holds its rules end to end.
    known: Vec<Option<Range<u32>>>,
    pub slots: Vec<Slot>,
    pub children: Vec<Child>,
    /// The round in which each state and each symbol was last seen.
    seen: [Vec<u32>; 2],
    round: u32,
}

impl Rules {
    pub fn new(grammar: &Grammar) -> Self {
        let (states, symbols) = (
            grammar.automaton.modes.len(),
            grammar.vocabulary.symbols.len(),
        );
        let mut rules = Self {
            reductions: Chains::new(symbols),
            sources: Chains::new(states),
            labels: Chains::new(states),
            is_extra: vec![false; symbols],
            known: vec![None; symbols],
            slots: Vec::new(),
            children: Vec::new(),
            seen: [vec![0; states], vec![0; symbols]],
            round: 0,
        };
        rules.read_table(grammar);
        rules
    }

    fn read_table(&mut self, grammar: &Grammar) {
        let automaton = &grammar.automaton;
        let primaries = automaton.primary_states();
        let mut last_label = vec![SymbolId::MAX; primaries.len()];
        for (state, _) in (0..)
            .zip(&primaries)
            .filter(|&(s, &p)| s == p && s != ERROR_STATE)
        {
            let mut last_reduction = None;
            automaton.each_group(state, |cell, symbols| {
                let mut target = cell;
                if symbols[0] < grammar.vocabulary.token_count {
                    target = ERROR_STATE;
                    for action in automaton.list(cell) {
                        match action {
                            Action::Shift {
                                state,
                                repetition: false,
                            } => target = state,
                            Action::ShiftExtra => self.mark_extras(symbols),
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
                                if last_reduction.replace((symbol, reduction))
                                    != Some((symbol, reduction))
                                {
                                    self.reductions.push(symbol, reduction);
                                    self.is_extra[usize::from(symbol)] |=
                                        automaton.mode(state).ends_extra();
                                }
                            }
                            _ => {}
                        }
                    }
                }
                if target == ERROR_STATE {
                    return;
                }
                let target = primaries[usize::from(target)];
                self.sources.push(target, state);
                for &symbol in symbols {
                    if std::mem::replace(&mut last_label[usize::from(target)], symbol) != symbol
                        && !self.labels.iter(target).any(|label| label == symbol)
                    {
                        self.labels.push(target, symbol);
                    }
                }
            });
        }
    }

    fn mark_extras(&mut self, symbols: &[SymbolId]) {
        for &symbol in symbols {
            self.is_extra[usize::from(symbol)] = true;
        }
    }

    /// The slots of all of a non-terminal's rules. Rules of one length with the same fields and
    /// aliases are merged, which can only admit more. An empty rule is one slot without children.
    pub fn of(&mut self, grammar: &Grammar, symbol: SymbolId) -> Range<u32> {
        if let Some(known) = &self.known[usize::from(symbol)] {
            return known.clone();
        }
        let start = self.slots.len() as u32;
        let mut reductions: Vec<Reduction> = self.reductions.iter(symbol).collect();
        reductions.sort_unstable();
        reductions.dedup();
        let (mut states, mut earlier) = (Vec::new(), Vec::new());
        for rule in reductions
            .chunk_by(|a, b| (a.child_count, a.production) == (b.child_count, b.production))
        {
            let Reduction {
                child_count,
                production,
                ..
            } = rule[0];
            let first = self.slots.len();
            states.clear();
            states.extend(rule.iter().map(|reduction| reduction.state));
            for position in (0..child_count).rev() {
                self.round += 1;
                self.push_slot(grammar, &states, production, position);
                if position > 0 {
                    earlier.clear();
                    let sources = states.iter().flat_map(|&state| self.sources.iter(state));
                    earlier.extend(
                        sources.filter(|&state| is_new(&mut self.seen[0], state, self.round)),
                    );
                    std::mem::swap(&mut states, &mut earlier);
                }
            }
            if child_count == 0 {
                self.push_slot(grammar, &[], 0, 0);
            }
            self.slots[first].is_last = true;
            self.slots[first..].reverse();
        }
        self.known[usize::from(symbol)]
            .insert(start..self.slots.len() as u32)
            .clone()
    }

    /// Adds the slot that leads into `states`.
    fn push_slot(
        &mut self,
        grammar: &Grammar,
        states: &[StateId],
        production: ProductionId,
        position: u8,
    ) {
        let label = grammar
            .labels(production)
            .iter()
            .find(|label| label.position == position);
        let child = |symbol| {
            let kind = grammar.kind(symbol);
            Child {
                symbol: if kind.visible { kind.public } else { symbol },
                is_visible: kind.visible,
            }
        };
        let start = self.children.len() as u32;
        match label {
            Some(label) if label.alias != 0 => self.children.push(child(label.alias)),
            _ => {
                let symbols = states.iter().flat_map(|&state| self.labels.iter(state));
                let distinct =
                    symbols.filter(|&symbol| is_new(&mut self.seen[1], symbol, self.round));
                self.children.extend(distinct.map(child));
            }
        }
        self.slots.push(Slot {
            field: label.map_or(0, |label| label.field),
            is_last: false,
            children: start..self.children.len() as u32,
        });
    }
}

fn is_new(seen: &mut [u32], index: u16, round: u32) -> bool {
    std::mem::replace(&mut seen[usize::from(index)], round) != round
}
