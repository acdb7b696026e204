//! A *ban* is a set of tokens before which a built-in denial forbids some reduction.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::automaton::{ACCEPT, ProductionId, StateId, grow};
use super::original::{Action, Original};
use crate::grammar::{RuleId, Symbol};
use crate::{IndexMap, IndexSet};

/// Numbers of bans. Its capacity is always their count, so that equal sets compare equal.
pub(super) type BanSet = FixedBitSet;

pub(super) struct Bans {
    tokens: IndexSet<FixedBitSet>,
    pub of_reduction: FxHashMap<(StateId, ProductionId), usize>,
    /// Those that can be met on the right edge of a rule that begins in a state.
    on_edge: FxHashMap<(StateId, RuleId), BanSet>,
}

impl Bans {
    pub fn new(original: &Original) -> Self {
        let mut denied_before = BTreeMap::new();
        let built_in = original.conflicts.iter().filter(|(_, c)| c.is_built_in);
        for (&(state, token), conflict) in built_in {
            for &action in &conflict.denied {
                if let Action::Reduce(production) = action {
                    (denied_before.entry((state, production)))
                        .or_insert_with(|| FixedBitSet::with_capacity(original.rules.token_count))
                        .insert(token);
                }
            }
        }
        let mut tokens = IndexSet::default();
        let numbered = |(reduction, set)| (reduction, tokens.insert_full(set).0);
        let mut bans = Self {
            of_reduction: denied_before.into_iter().map(numbered).collect(),
            tokens,
            on_edge: FxHashMap::default(),
        };
        if !bans.tokens.is_empty() {
            bans.find_edges(original);
        }
        bans
    }

    fn find_edges(&mut self, original: &Original) {
        let rules = &original.rules;
        let mut beginnings = vec![(0, rules.productions[ACCEPT].0)];
        for (id, state) in original.states.iter().enumerate() {
            beginnings.extend(state.next.keys().filter_map(|symbol| match symbol {
                Symbol::Rule(rule) => Some((id, *rule)),
                Symbol::Token(_) => None,
            }));
        }
        let mut parents = FxHashMap::<_, Vec<_>>::default();
        for &(start, rule) in &beginnings {
            let mut own = self.none();
            for &production in &rules.of_rule[rule] {
                let (mut state, mut edge) = (start, Vec::new());
                for &symbol in rules.symbols(production) {
                    if !rules.is_nullable(symbol) {
                        edge.clear();
                    }
                    if let Symbol::Rule(inner) = symbol {
                        edge.push((state, inner));
                    }
                    state = original.next(state, symbol).unwrap_or(state);
                }
                own.extend(self.of_reduction.get(&(state, production)).copied());
                for child in edge {
                    parents.entry(child).or_default().push((start, rule));
                }
            }
            self.on_edge.insert((start, rule), own);
        }
        while let Some(child) = beginnings.pop() {
            let bans = self.on_edge[&child].clone();
            for &parent in parents.get(&child).into_iter().flatten() {
                if grow(self.on_edge.entry(parent).or_default(), &bans) {
                    beginnings.push(parent);
                }
            }
        }
    }

    fn none(&self) -> BanSet {
        BanSet::with_capacity(self.tokens.len())
    }

    pub fn containing(&self, token: usize) -> BanSet {
        let mut bans = self.none();
        bans.extend((0..self.tokens.len()).filter(|&ban| self.tokens[ban].contains(token)));
        bans
    }

    /// Those of `bans` that are on the right edge of any of these symbols.
    pub fn that_matter(&self, bans: &BanSet, symbols: &[(StateId, Symbol)]) -> BanSet {
        let mut matter = self.none();
        for &(state, symbol) in symbols {
            if let Symbol::Rule(rule) = symbol
                && let Some(edge) = self.on_edge.get(&(state, rule))
            {
                matter.extend(edge.intersection(bans));
            }
        }
        matter
    }

    /// Groups tokens by what they rule out in the symbols before them.
    pub fn partition(
        &self,
        tokens: &FixedBitSet,
        before: &[(StateId, Symbol)],
    ) -> IndexMap<BanSet, FixedBitSet> {
        let mut groups = IndexMap::default();
        if !tokens.is_clear() {
            groups.insert(self.none(), tokens.clone());
        }
        let all = BanSet::from_iter(0..self.tokens.len());
        for ban in self.that_matter(&all, before).ones() {
            for (bans, tokens) in std::mem::take(&mut groups) {
                let (mut more_bans, mut outside) = (bans.clone(), tokens.clone());
                more_bans.insert(ban);
                outside.difference_with(&self.tokens[ban]);
                let halves = [(bans, outside), (more_bans, &tokens & &self.tokens[ban])];
                groups.extend(halves.into_iter().filter(|(_, half)| !half.is_clear()));
            }
        }
        groups
    }
}
