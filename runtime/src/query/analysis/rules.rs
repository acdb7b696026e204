//! Recovers a grammar's rules from its parse table, which is all that a compiled parser has.
//!
//! A reduction by n children happens at the end of a path of n edges, whose labels are those
//! children. A symbol's rules are read off backwards from its reductions, when a query first asks
//! for them.

use std::ops::Range;

use super::chains::Chains;
use super::reversal::{Reduction, Reversal};
use crate::ids::{FieldId, ProductionId, StateId, SymbolId};
use crate::language::{END_OF_INPUT, Grammar};
use crate::sort;

/// How the table is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Precision {
    /// The first of the states with the same items stands for all.
    Quick,
    /// It admits all that a tree can have.
    Thorough,
    /// It admits all that Tree-sitter's analysis does. That lets rules which share a state trade their
    /// fields and aliases, gives those to extras too, and prefers an outer field to an inner one.
    Loose,
}

/// One symbol that a rule can have at some position.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Child {
    /// After aliasing. Public, if it is visible.
    pub symbol: SymbolId,
    pub field: FieldId,
    pub is_visible: bool,
}

impl Child {
    #[inline]
    pub fn new(grammar: &Grammar, symbol: SymbolId, field: FieldId) -> Self {
        let kind = grammar.kind(symbol);
        Self {
            symbol: if kind.visible { kind.public } else { symbol },
            field,
            is_visible: kind.visible,
        }
    }

    #[inline]
    pub fn is_hidden_rule(self, grammar: &Grammar) -> bool {
        !self.is_visible && !grammar.is_token(self.symbol)
    }
}

/// One position of a rule.
#[derive(Clone)]
pub(super) struct Slot {
    pub is_last: bool,
    /// Whether it is a place for extras, which takes any number of children.
    pub repeats: bool,
    /// How many states the parser can be in after it. The quick reading does not count them.
    pub states: u32,
    /// A range of [`Rules::children`].
    pub children: Range<u32>,
}

pub(super) struct Rules {
    pub precision: Precision,
    pub table: Reversal,
    /// By kind: the non-terminals whose nodes can have it.
    makers: Chains<SymbolId>,
    /// By state, once known: the range of `labels` that holds the symbols on the edges to it.
    known_labels: Vec<(u32, u32)>,
    labels: Vec<SymbolId>,
    /// By symbol, once known: the range of `slots` that holds its rules end to end.
    known: Vec<Option<Range<u32>>>,
    pub slots: Vec<Slot>,
    pub children: Vec<Child>,
    /// The round in which each state and each symbol was last seen.
    states_seen: Vec<u32>,
    symbols_seen: Vec<u32>,
    round: u32,
    /// By symbol: the state among whose labels it was last seen, counted from 1.
    labels_seen: Vec<u32>,
    /// Room to work in: a symbol's reductions, the states after a slot, and those before it.
    reductions: Vec<Reduction>,
    states: Vec<StateId>,
    earlier: Vec<StateId>,
}

impl Rules {
    pub fn new(grammar: &Grammar, precision: Precision) -> Self {
        let (states, symbols) = (
            grammar.automaton.modes.len(),
            grammar.vocabulary.symbols.len(),
        );
        let primaries = match precision {
            Precision::Quick => grammar.automaton.primary_states(),
            _ => (0..states).map(|state| StateId(state as u16)).collect(),
        };
        Self {
            precision,
            table: Reversal::new(grammar, &primaries),
            makers: find_makers(grammar),
            known_labels: vec![(0, 0); states],
            labels: Vec::with_capacity(256),
            known: vec![None; symbols],
            slots: Vec::with_capacity(64),
            children: Vec::with_capacity(128),
            states_seen: vec![0; states],
            symbols_seen: vec![0; symbols],
            round: 0,
            labels_seen: vec![0; symbols],
            reductions: Vec::new(),
            states: Vec::new(),
            earlier: Vec::new(),
        }
    }

    /// Turns thorough rules into loose ones.
    pub fn loosen(&mut self) {
        self.precision = Precision::Loose;
        self.known.fill(None);
    }

    /// Lists the symbols whose rules are those of a kind of node. Only the quick reading keeps apart the
    /// non-terminals that can have it.
    pub fn list_sources(&self, kind: SymbolId, sources: &mut Vec<SymbolId>) {
        sources.clear();
        sources.extend(self.makers.iter(kind));
        if self.precision != Precision::Quick && !sources.is_empty() {
            *sources = vec![kind];
        }
    }

    /// The slots of all of a non-terminal's rules. Rules of one length with the same fields and
    /// aliases are merged, which can only admit more. An empty rule is one slot without children.
    #[inline]
    pub fn of(&mut self, grammar: &Grammar, symbol: SymbolId) -> Range<u32> {
        let known = self.known[usize::from(symbol)].clone();
        known.unwrap_or_else(|| self.recover(grammar, symbol))
    }

    #[inline(never)]
    fn recover(&mut self, grammar: &Grammar, symbol: SymbolId) -> Range<u32> {
        let start = self.slots.len() as u32;
        if self.precision == Precision::Quick {
            self.recover_quickly(grammar, symbol);
        } else if grammar.kind(symbol).visible {
            self.recover_thoroughly(grammar, &Vec::from_iter(self.makers.iter(symbol)));
        } else {
            self.recover_thoroughly(grammar, &[symbol]);
        }
        self.known[usize::from(symbol)]
            .insert(start..self.slots.len() as u32)
            .clone()
    }

    fn recover_quickly(&mut self, grammar: &Grammar, symbol: SymbolId) {
        let mut reductions = std::mem::take(&mut self.reductions);
        self.table.list_reductions(grammar, symbol, &mut reductions);
        for rule in reductions.chunk_by(Reduction::has_rule_of) {
            let first = self.slots.len();
            self.states.clear();
            (self.states).extend(rule.iter().map(|reduction| reduction.state));
            for position in (0..rule[0].child_count).rev() {
                self.step_back(grammar, rule[0].production, position);
            }
            if rule[0].child_count == 0 {
                self.states.clear();
                self.step_back(grammar, ProductionId::PLAIN, 0);
            }
            self.slots[first].is_last = true;
            self.slots[first..].reverse();
        }
        self.reductions = reductions;
    }

    /// Adds the slot that leads into `states`, and makes those the states before it.
    fn step_back(&mut self, grammar: &Grammar, production: ProductionId, position: u8) {
        let (alias, field) = label_at(grammar, production, position);
        let child = |symbol| Child::new(grammar, symbol, field);
        let start = self.children.len();
        self.round += 1;
        self.earlier.clear();
        for &state in &self.states {
            let known = &mut self.known_labels[usize::from(state)];
            let is_known = known.1 != 0;
            // The state after a rule's first child has many edges to it, and is part of many rules.
            if position > 0 || !(is_known || alias != SymbolId::NONE) {
                let (first, mut latest) = (self.labels.len(), END_OF_INPUT);
                self.table.each_edge_to(state, |edge| {
                    if position > 0 {
                        self.table.cells.each_row(grammar, edge, |source| {
                            if is_new(&mut self.states_seen, source, self.round) {
                                self.earlier.push(source);
                            }
                        });
                    }
                    if !is_known
                        && std::mem::replace(&mut latest, edge.symbol) != edge.symbol
                        && is_new(&mut self.labels_seen, edge.symbol, u32::from(state) + 1)
                    {
                        self.labels.push(edge.symbol);
                    }
                });
                if !is_known {
                    *known = (first as u32, self.labels.len() as u32);
                }
            }
            for &symbol in &self.labels[known.0 as usize..known.1 as usize] {
                if alias == SymbolId::NONE && is_new(&mut self.symbols_seen, symbol, self.round) {
                    self.children.push(child(symbol));
                }
            }
        }
        std::mem::swap(&mut self.states, &mut self.earlier);
        if alias != SymbolId::NONE {
            self.children.push(child(alias));
        }
        // A visible child may settle a question without a look into the hidden ones.
        sort::unstable_by_key(&mut self.children[start..], |child| !child.is_visible);
        self.slots.push(Slot {
            is_last: false,
            repeats: false,
            states: 0,
            children: start as u32..self.children.len() as u32,
        });
    }
}

/// The alias and the field that a production gives to one of its children.
#[inline]
pub(super) fn label_at(
    grammar: &Grammar,
    production: ProductionId,
    position: u8,
) -> (SymbolId, FieldId) {
    let label = (grammar.labels(production).iter()).find(|label| label.position == position);
    label.map_or_else(Default::default, |label| (label.alias, label.field))
}

fn find_makers(grammar: &Grammar) -> Chains<SymbolId> {
    let vocabulary = &grammar.vocabulary;
    let mut makers = Chains::new(vocabulary.symbols.len(), vocabulary.symbols.len());
    for (symbol, aliases) in &vocabulary.non_terminal_aliases {
        for &alias in aliases {
            makers.push(grammar.kind(SymbolId(alias)).public, SymbolId(*symbol));
        }
    }
    for symbol in (vocabulary.token_count..vocabulary.grammar_symbol_count).map(SymbolId) {
        makers.push(grammar.kind(symbol).public, symbol);
    }
    makers
}

#[inline]
fn is_new(seen: &mut [u32], index: impl Into<usize>, round: u32) -> bool {
    std::mem::replace(&mut seen[index.into()], round) != round
}
