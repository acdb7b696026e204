//! Recovers a grammar's rules from its parse table, which is all that a compiled parser has.
//!
//! A reduction by n children happens at the end of a path of n edges, whose labels are those
//! children. A symbol's rules are read off backwards from its reductions, when a query first asks
//! for them.

use std::ops::Range;

use treewright_tables::{FieldId, ProductionId, StateId, SymbolId};

use super::reversal::{Reduction, Reversal};
use crate::language::Grammar;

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

pub(super) struct Rules {
    pub table: Reversal,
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
        Self {
            table: Reversal::new(grammar),
            known: vec![None; symbols],
            slots: Vec::new(),
            children: Vec::new(),
            seen: [vec![0; states], vec![0; symbols]],
            round: 0,
        }
    }

    /// The slots of all of a non-terminal's rules. Rules of one length with the same fields and
    /// aliases are merged, which can only admit more. An empty rule is one slot without children.
    pub fn of(&mut self, grammar: &Grammar, symbol: SymbolId) -> Range<u32> {
        if let Some(known) = &self.known[usize::from(symbol)] {
            return known.clone();
        }
        let start = self.slots.len() as u32;
        let mut reductions: Vec<Reduction> = self.table.reductions.iter(symbol).collect();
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
                    for &state in &states {
                        let sources = self.table.sources.iter(state);
                        earlier.extend(
                            sources.filter(|&state| is_new(&mut self.seen[0], state, self.round)),
                        );
                    }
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
                let symbols = states
                    .iter()
                    .flat_map(|&state| self.table.labels.iter(state));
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
