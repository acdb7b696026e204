//! Rules without empty productions, which derive no tree that needs a built-in denial.
//!
//! A denied shift rules out some productions of a rule that begins in a certain state. A denied
//! reduction rules out some trees before certain tokens, and that depends only on the tree's right
//! edge. So a *variant* of a rule is its non-empty trees that begin in one state, with one of a set of
//! tokens, and before a token that is in certain *bans*. There are many, but nearly all turn out to
//! have the same productions, and are merged. With no denial built in, each rule has one.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::automaton::{ACCEPT, ProductionId, StateId};
use super::bans::{BanSet, Bans};
use super::original::{Action, Original};
use crate::grammar::{END, RECOVERY, RuleId, Symbol};
use crate::report::Fault;
use crate::{IndexMap, IndexSet, limits};

/// One way to match an original production.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Form {
    pub production: ProductionId,
    /// For each of its symbols, a token or a variant; or `None` where it matches the empty text.
    pub parts: Vec<Option<Symbol>>,
}

pub(super) struct Variant {
    pub rule: RuleId,
    pub forms: Vec<Form>,
}

pub(super) struct Split {
    /// The first is that of the accepting production.
    pub variants: Vec<Variant>,
    /// Whether the built-in denials leave the empty text in the language.
    pub derives_empty_text: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Context {
    state: StateId,
    rule: RuleId,
    first: FixedBitSet,
    /// The bans that the next token is in, of those that matter here.
    bans: BanSet,
}

struct Splitter<'a> {
    original: &'a Original,
    bans: Bans,
    contexts: IndexSet<Context>,
    /// With nothing built in, states make no difference, so each rule keeps the first that it meets.
    only_state: Option<FxHashMap<RuleId, StateId>>,
    steps: usize,
}

impl Split {
    pub fn new(original: &Original) -> Result<Self, Fault> {
        let is_plain = original.conflicts.values().all(|c| !c.is_built_in);
        let mut splitter = Splitter {
            original,
            bans: Bans::new(original),
            contexts: IndexSet::default(),
            only_state: is_plain.then(FxHashMap::default),
            steps: 0,
        };
        let root = original.rules.productions[ACCEPT].0;
        let at_end = splitter.bans.containing(END);
        splitter.variant(0, root, &original.rules.first[root], &at_end);
        let mut variants = Vec::new();
        while let Some(context) = splitter.contexts.get_index(variants.len()).cloned() {
            variants.push(Variant {
                rule: context.rule,
                forms: splitter.forms(&context)?,
            });
        }
        Ok(Self {
            derives_empty_text: splitter.can_be_empty(0, root, &at_end, &mut Vec::new())?,
            variants: merge_equal(without_dead_ends(variants)),
        })
    }
}

impl Splitter<'_> {
    fn spend(&mut self, steps: usize) -> Result<(), Fault> {
        self.steps += steps;
        self.original
            .spot
            .within(limits::EXPANSION_STEPS, self.steps)
    }

    fn variant(
        &mut self,
        state: StateId,
        rule: RuleId,
        first: &FixedBitSet,
        bans: &BanSet,
    ) -> usize {
        let state = match &mut self.only_state {
            Some(states) => *states.entry(rule).or_insert(state),
            None => state,
        };
        let context = Context {
            state,
            rule,
            first: first.clone(),
            bans: self.bans.that_matter(bans, &[(state, Symbol::Rule(rule))]),
        };
        self.contexts.insert_full(context).0
    }

    /// Each symbol of a production with the state before it, unless the production is ruled out.
    fn walk(
        &self,
        mut state: StateId,
        production: ProductionId,
        bans: &BanSet,
    ) -> Option<Vec<(StateId, Symbol)>> {
        let mut path = Vec::new();
        for &symbol in self.original.rules.symbols(production) {
            if let Symbol::Token(token) = symbol {
                let conflict = self.original.conflicts.get(&(state, token));
                let is_denied =
                    conflict.is_some_and(|c| c.is_built_in && c.denied.contains(&Action::Shift));
                if is_denied || token == RECOVERY {
                    return None;
                }
            }
            path.push((state, symbol));
            state = self.original.next(state, symbol)?;
        }
        let ban = self.bans.of_reduction.get(&(state, production));
        (!ban.is_some_and(|&ban| bans.contains(ban))).then_some(path)
    }

    /// Fills each production from the right, since a symbol's variant depends on what follows it.
    fn forms(&mut self, context: &Context) -> Result<Vec<Form>, Fault> {
        let rules = &self.original.rules;
        let mut forms = Vec::new();
        for &production in &rules.of_rule[context.rule] {
            let Some(path) = self.walk(context.state, production, &context.bans) else {
                continue;
            };
            // The parts so far, in reverse; the bans of the token that they start with, or else of
            // the one after; and whether they must stay the first that are not empty.
            let mut pending = vec![(Vec::new(), context.bans.clone(), false)];
            while let Some((parts, bans, is_headed)) = pending.pop() {
                // The parts are copied at each turn, so counting them bounds the memory too.
                self.spend(1 + parts.len())?;
                let Some((&(state, symbol), before)) =
                    path[..path.len() - parts.len()].split_last()
                else {
                    if is_headed {
                        let parts = parts.into_iter().rev().collect();
                        forms.push(Form { production, parts });
                    }
                    continue;
                };
                let with = |part| [&parts[..], &[part]].concat();
                if let Symbol::Rule(rule) = symbol
                    && self.can_be_empty(state, rule, &bans, &mut Vec::new())?
                {
                    pending.push((with(None), bans.clone(), is_headed));
                }
                if is_headed {
                    continue;
                }
                let solid = before.iter().rposition(|&(_, s)| !rules.is_nullable(s));
                let neighbours = &before[solid.unwrap_or(0)..];
                let own_first = rules.first_of(&[symbol]).0;
                let as_head = solid.is_none().then(|| (&own_first & &context.first, true));
                let further_in = (!before.is_empty()).then_some((own_first, false));
                for (first, is_head) in as_head.into_iter().chain(further_in) {
                    for (their_bans, first) in self.bans.partition(&first, neighbours) {
                        let part = match symbol {
                            Symbol::Token(_) => symbol,
                            Symbol::Rule(r) => Symbol::Rule(self.variant(state, r, &first, &bans)),
                        };
                        pending.push((with(Some(part)), their_bans, is_head));
                    }
                }
            }
        }
        Ok(forms)
    }

    /// `inside` holds the questions that led to this one, which a shortest derivation never repeats.
    fn can_be_empty(
        &mut self,
        state: StateId,
        rule: RuleId,
        bans: &BanSet,
        inside: &mut Vec<(StateId, RuleId)>,
    ) -> Result<bool, Fault> {
        let rules = &self.original.rules;
        if !rules.nullable[rule] || self.only_state.is_some() {
            return Ok(rules.nullable[rule]);
        }
        if inside.contains(&(state, rule)) {
            return Ok(false);
        }
        self.spend(1)?;
        self.original
            .spot
            .within(limits::ALTERNATIVE_LENGTH, inside.len())?;
        inside.push((state, rule));
        let mut is_found = false;
        'productions: for &production in &rules.of_rule[rule] {
            let Some(path) = self.walk(state, production, bans) else {
                continue;
            };
            for (state, symbol) in path {
                match symbol {
                    Symbol::Rule(inner) if self.can_be_empty(state, inner, bans, inside)? => {}
                    _ => continue 'productions,
                }
            }
            is_found = true;
            break;
        }
        inside.pop();
        Ok(is_found)
    }
}

impl Form {
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        self.parts.iter().flatten().copied()
    }

    /// Such a form of the variant itself adds no text to it.
    pub fn is_only(&self, variant: usize) -> bool {
        self.symbols().eq([Symbol::Rule(variant)])
    }

    fn variants(&self) -> impl Iterator<Item = usize> {
        self.symbols().filter_map(|symbol| match symbol {
            Symbol::Rule(variant) => Some(variant),
            Symbol::Token(_) => None,
        })
    }

    fn renumbered(&self, number: &mut impl FnMut(usize) -> usize) -> Self {
        let parts = self.parts.iter().map(|part| match part {
            Some(Symbol::Rule(variant)) => Some(Symbol::Rule(number(*variant))),
            other => *other,
        });
        Self {
            production: self.production,
            parts: parts.collect(),
        }
    }
}

/// Drops the forms that need a variant which derives nothing.
fn without_dead_ends(mut variants: Vec<Variant>) -> Vec<Variant> {
    let mut is_live = vec![false; variants.len()];
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for (id, variant) in variants.iter().enumerate().rev() {
            if !is_live[id] && (variant.forms.iter()).any(|f| f.variants().all(|v| is_live[v])) {
                (is_live[id], has_grown) = (true, true);
            }
        }
    }
    for variant in &mut variants {
        variant.forms.retain(|f| f.variants().all(|v| is_live[v]));
    }
    variants
}

/// Merges variants as one minimises an automaton, and keeps those that the first leads to.
fn merge_equal(variants: Vec<Variant>) -> Vec<Variant> {
    let mut class_of = Vec::from_iter(variants.iter().map(|variant| variant.rule));
    let mut class_count = 0;
    loop {
        let mut classes = IndexSet::default();
        let refined = variants.iter().zip(&class_of).map(|(variant, &class)| {
            let forms = variant.forms.iter();
            let forms = BTreeSet::from_iter(forms.map(|f| f.renumbered(&mut |v| class_of[v])));
            classes.insert_full((class, forms)).0
        });
        class_of = refined.collect();
        if std::mem::replace(&mut class_count, classes.len()) == classes.len() {
            break;
        }
    }
    // Each class that is reached, with one of its members.
    let mut reached = IndexMap::from_iter([(class_of[0], 0)]);
    let mut merged = Vec::new();
    while let Some((_, &member)) = reached.get_index(merged.len()) {
        let mut number = |variant: usize| {
            let entry = reached.entry(class_of[variant]);
            let number = entry.index();
            entry.or_insert(variant);
            number
        };
        let forms = variants[member].forms.iter();
        let forms = BTreeSet::from_iter(forms.map(|form| form.renumbered(&mut number)));
        merged.push(Variant {
            rule: variants[member].rule,
            forms: forms.into_iter().collect(),
        });
    }
    merged
}
