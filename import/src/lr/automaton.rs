//! LR(1) automata, with states merged as each tool merges them.

use std::collections::{BTreeMap, VecDeque};
use std::hash::BuildHasher;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::IndexMap;
use crate::grammar::{END, Method, RuleId, Symbol};
use crate::limits;
use crate::report::{Fault, Spot};

pub(super) type StateId = usize;
pub(super) type ProductionId = usize;

/// The production that the parser starts with, and accepts by.
pub(super) const ACCEPT: ProductionId = 0;

/// Plain productions, with what closing a set of items needs to know of them.
pub(super) struct Rules {
    pub productions: Vec<(RuleId, Vec<Symbol>)>,
    pub of_rule: Vec<Vec<ProductionId>>,
    pub nullable: Vec<bool>,
    pub first: Vec<FixedBitSet>,
    pub token_count: usize,
}

impl Rules {
    pub fn new(productions: Vec<(RuleId, Vec<Symbol>)>, rules: usize, tokens: usize) -> Self {
        let mut of_rule = vec![Vec::new(); rules];
        for (id, (rule, _)) in productions.iter().enumerate() {
            of_rule[*rule].push(id);
        }
        let mut all = Self {
            productions,
            of_rule,
            nullable: vec![false; rules],
            first: vec![FixedBitSet::with_capacity(tokens); rules],
            token_count: tokens,
        };
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (rule, symbols) in all.productions.iter().rev() {
                let (first, is_nullable) = all.first_of(symbols);
                has_grown |= grow(&mut all.first[*rule], &first);
                has_grown |= is_nullable && !std::mem::replace(&mut all.nullable[*rule], true);
            }
        }
        all
    }

    pub fn symbols(&self, production: ProductionId) -> &[Symbol] {
        &self.productions[production].1
    }

    pub fn is_nullable(&self, symbol: Symbol) -> bool {
        matches!(symbol, Symbol::Rule(rule) if self.nullable[rule])
    }

    /// The tokens that can start `symbols`, and whether they can all be empty.
    pub fn first_of(&self, symbols: &[Symbol]) -> (FixedBitSet, bool) {
        let mut first = FixedBitSet::with_capacity(self.token_count);
        for &symbol in symbols {
            match symbol {
                Symbol::Token(token) => first.insert(token),
                Symbol::Rule(rule) => first.union_with(&self.first[rule]),
            }
            if !self.is_nullable(symbol) {
                return (first, false);
            }
        }
        (first, true)
    }
}

/// Whether `set` gained anything.
pub(super) fn grow(set: &mut FixedBitSet, more: &FixedBitSet) -> bool {
    let grows = !more.is_subset(set);
    set.union_with(more);
    grows
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Item {
    pub production: ProductionId,
    pub dot: usize,
}

pub(super) struct State {
    pub kernel: Vec<Item>,
    /// For each item of the kernel.
    lookaheads: Vec<FixedBitSet>,
    pub next: BTreeMap<Symbol, StateId>,
    /// In the order of the productions.
    pub reductions: Vec<(ProductionId, FixedBitSet)>,
}

/// The states, the first being the start. Only the `watched` tokens are kept as lookaheads, which
/// spares a canonical automaton most of its states. `transitions` counts those of the whole import.
pub(super) fn build(
    rules: &Rules,
    method: Method,
    watched: &FixedBitSet,
    spot: Spot,
    transitions: &mut usize,
) -> Result<Vec<State>, Fault> {
    let mut builder = Builder {
        rules,
        method,
        watched,
        states: Vec::new(),
        by_kernel: FxHashMap::default(),
        pending: VecDeque::new(),
        is_pending: Vec::new(),
    };
    let start = Item {
        production: ACCEPT,
        dot: 0,
    };
    let mut end = FixedBitSet::with_capacity(rules.token_count);
    end.set(END, watched.contains(END));
    builder.state_for(vec![start], vec![end]);
    while let Some(state) = builder.pending.pop_front() {
        builder.is_pending[state] = false;
        builder.expand(state);
        *transitions += builder.states[state].next.len();
        spot.within(limits::LR_TRANSITIONS, *transitions)?;
        spot.within(limits::LR_STATES, builder.states.len())?;
    }
    Ok(builder.states)
}

struct Builder<'a> {
    rules: &'a Rules,
    method: Method,
    watched: &'a FixedBitSet,
    states: Vec<State>,
    by_kernel: FxHashMap<(Vec<Item>, u64), Vec<StateId>>,
    /// States that are new, or whose lookaheads have grown.
    pending: VecDeque<StateId>,
    is_pending: Vec<bool>,
}

impl Builder<'_> {
    fn expand(&mut self, id: StateId) {
        let rules = self.rules;
        let state = &self.states[id];
        let closure = self.closure(state);
        let begun = closure.iter().flat_map(|(&rule, lookahead)| {
            let productions = rules.of_rule[rule].iter();
            productions.map(move |&production| (Item { production, dot: 0 }, lookahead))
        });
        let mut items = Vec::from_iter(state.kernel.iter().copied().zip(&state.lookaheads));
        items.extend(begun);
        items.sort_by_key(|&(item, _)| item);

        let mut reductions = Vec::new();
        let mut successors = BTreeMap::<Symbol, (Vec<Item>, Vec<FixedBitSet>)>::new();
        for (Item { production, dot }, lookahead) in items {
            let Some(&symbol) = rules.symbols(production).get(dot) else {
                reductions.push((production, lookahead.clone()));
                continue;
            };
            let (kernel, lookaheads) = successors.entry(symbol).or_default();
            let dot = dot + 1;
            kernel.push(Item { production, dot });
            lookaheads.push(lookahead.clone());
        }
        let next = (successors.into_iter())
            .map(|(symbol, (kernel, lookaheads))| (symbol, self.state_for(kernel, lookaheads)));
        self.states[id].next = next.collect();
        self.states[id].reductions = reductions;
    }

    /// The rules that can begin in `state`, each with what can follow it there.
    fn closure(&self, state: &State) -> IndexMap<RuleId, FixedBitSet> {
        let mut closure = IndexMap::<RuleId, FixedBitSet>::default();
        let mut begin = |rest: &[Symbol], after: &FixedBitSet, pending: &mut VecDeque<_>| {
            let [Symbol::Rule(rule), rest @ ..] = rest else {
                return;
            };
            let (mut lookahead, is_nullable) = self.rules.first_of(rest);
            lookahead.intersect_with(self.watched);
            if is_nullable {
                lookahead.union_with(after);
            }
            let is_new = !closure.contains_key(rule);
            if grow(closure.entry(*rule).or_default(), &lookahead) || is_new {
                let all = closure[rule].clone();
                match pending.iter_mut().find(|(waiting, _)| waiting == rule) {
                    Some((_, older)) => *older = all,
                    None => pending.push_back((*rule, all)),
                }
            }
        };
        let mut pending = VecDeque::new();
        for (item, lookahead) in state.kernel.iter().zip(&state.lookaheads) {
            let rest = &self.rules.symbols(item.production)[item.dot..];
            begin(rest, lookahead, &mut pending);
        }
        while let Some((rule, lookahead)) = pending.pop_front() {
            for &production in &self.rules.of_rule[rule] {
                begin(self.rules.symbols(production), &lookahead, &mut pending);
            }
        }
        closure
    }

    fn state_for(&mut self, kernel: Vec<Item>, lookaheads: Vec<FixedBitSet>) -> StateId {
        // Canonical states are many, so only those that are likely to be equal are compared.
        let distinction = (self.method == Method::Canonical).then_some(&lookaheads);
        let key = (kernel.clone(), FxBuildHasher.hash_one(distinction));
        let twins = self.by_kernel.entry(key).or_default();
        let find = |fits: &dyn Fn(&[FixedBitSet]) -> bool| {
            (twins.iter().copied()).find(|&twin| fits(&self.states[twin].lookaheads))
        };
        let twin = match self.method {
            Method::Lalr => twins.first().copied(),
            Method::Canonical => find(&|theirs| *theirs == lookaheads),
            Method::Pager => find(&|theirs| *theirs == lookaheads)
                .or_else(|| find(&|theirs| are_weakly_compatible(theirs, &lookaheads))),
        };
        let Some(id) = twin else {
            let id = self.states.len();
            twins.push(id);
            self.states.push(State {
                kernel,
                lookaheads,
                next: BTreeMap::new(),
                reductions: Vec::new(),
            });
            self.is_pending.push(true);
            self.pending.push_back(id);
            return id;
        };
        let mut has_grown = false;
        for (theirs, ours) in self.states[id].lookaheads.iter_mut().zip(&lookaheads) {
            has_grown |= grow(theirs, ours);
        }
        if has_grown && !std::mem::replace(&mut self.is_pending[id], true) {
            self.pending.push_back(id);
        }
        id
    }
}

/// Whether merging makes no two items share a lookahead, unless they share one already.
fn are_weakly_compatible(one: &[FixedBitSet], other: &[FixedBitSet]) -> bool {
    (0..one.len()).all(|i| {
        (0..i).all(|j| {
            (one[i].is_disjoint(&other[j]) && one[j].is_disjoint(&other[i]))
                || !one[i].is_disjoint(&one[j])
                || !other[i].is_disjoint(&other[j])
        })
    })
}
