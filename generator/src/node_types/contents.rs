//! The visible children and fields of each rule, looking through hidden ones.
//!
//! This is a fixed point. Rules are read in rounds, in order, and what a round has concluded is
//! never taken back. A field that lies several hidden rules deep can thus be called optional before
//! it has surfaced. Tree-sitter does the same, and typed bindings are generated from its answer.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::GrammarError;
use crate::grammar::{Alias, Name};
use crate::limits;
use crate::limits::Work;
use crate::prepare::{Production, Step, Sym, Syntax};
use crate::support::{BitSet, Id, Interner, define_id};

define_id!(ChildId);

/// How a step shows in a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Child {
    Symbol(Sym),
    Alias(Alias),
}

pub(crate) struct Contents {
    kinds: Interner<ChildId, Child>,
    /// By symbol.
    pub(super) rules: Vec<RuleContents>,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct RuleContents {
    pub fields: BTreeMap<Name, Place>,
    pub children: Place,
    /// The named children that have no field.
    pub unlabelled: Place,
    has_sequence: bool,
}

/// The nodes that can stand in one field or list.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Place {
    /// Their [`ChildId`]s.
    kinds: BitSet,
    pub optional: bool,
    pub multiple: bool,
}

/// How many nodes one production puts in a place.
#[derive(Clone, Copy, Default)]
struct Count {
    some: bool,
    required: bool,
    multiple: bool,
}

impl RuleContents {
    /// What it costs to copy, merge and compare its places.
    fn steps_to_read(&self, kind_count: usize) -> usize {
        (2 + self.fields.len()) * (8 + kind_count / 128)
    }
}

impl Place {
    /// Adds one node, which may be invisible.
    fn add_one(&mut self, kind: Option<ChildId>, count: &mut Count) {
        self.kinds.extend(kind.map(ChildId::index));
        *count = Count {
            some: true,
            required: true,
            multiple: count.some,
        };
    }

    /// Adds the nodes of a hidden child's place.
    fn add_all(&mut self, inner: &Self, count: &mut Count) {
        self.kinds.union_with(&inner.kinds);
        count.multiple = count.some || inner.multiple;
        count.required |= !inner.optional;
        count.some = true;
    }

    pub fn kind_count(&self) -> usize {
        self.kinds.count_ones(..)
    }

    fn allow(&mut self, count: Count) {
        self.optional |= !count.required;
        self.multiple |= count.multiple;
    }
}

impl Contents {
    pub fn new(syntax: &Syntax) -> Result<Self, GrammarError> {
        let mut contents = Self {
            kinds: Interner::default(),
            rules: vec![RuleContents::default(); syntax.symbols.len()],
        };
        let mut users = vec![Vec::new(); syntax.symbols.len()];
        for rule in syntax.rules() {
            let symbols = syntax[rule].steps().map(|step| step.symbol);
            for hidden in symbols.filter(|&symbol| Child::Symbol(symbol).name(syntax).is_none()) {
                let list = &mut users[hidden.index()];
                list.extend((list.last() != Some(&rule)).then_some(rule));
            }
        }

        let work = &Work::new(limits::NODE_TYPE_WORK);
        for rule in syntax.rules() {
            contents.read_rule(syntax, rule, true, work)?;
        }
        // Later rounds skip the rules for which nothing has changed.
        let mut stale: BTreeSet<Sym> = syntax.rules().collect();
        let mut position = syntax.start_rule;
        while let Some(&rule) = stale.range(position..).next().or(stale.first()) {
            stale.remove(&rule);
            position = Sym(rule.0 + 1);
            if contents.read_rule(syntax, rule, false, work)? {
                stale.extend(users[rule.index()].iter().chain([&rule]));
            }
        }

        for rule in syntax.rules() {
            let found = &mut contents.rules[rule.index()];
            found.fields.retain(|_, place| !place.kinds.is_clear());
            if syntax[rule].supertype && found.has_sequence {
                return Err(GrammarError::SupertypeIsSequence {
                    rule: syntax.origin(rule),
                });
            }
        }
        Ok(contents)
    }

    /// The fields that a node of `rule` can have.
    pub fn field_names(&self, rule: Sym) -> impl Iterator<Item = Name> {
        self.rules[rule.index()].fields.keys().copied()
    }

    /// The visible children of `rule`.
    pub fn children(&self, rule: Sym) -> impl Iterator<Item = Child> {
        self.kinds_in(&self.rules[rule.index()].children)
    }

    pub(super) fn kinds_in(&self, place: &Place) -> impl Iterator<Item = Child> {
        place
            .kinds
            .ones()
            .map(|kind| self.kinds[ChildId::new(kind)])
    }

    /// Says whether anything new was learnt.
    fn read_rule(
        &mut self,
        syntax: &Syntax,
        rule: Sym,
        first_round: bool,
        work: &Work,
    ) -> Result<bool, GrammarError> {
        let mut found = self.rules[rule.index()].clone();
        for production in &syntax[rule].productions {
            // The first round has not yet seen this rule or any after it. Tree-sitter takes a
            // token for one of those if it comes as late among its own sort.
            let is_unseen = |step: &Step| {
                position_in_sort(syntax, step.symbol) >= position_in_sort(syntax, rule)
            };
            let premature = first_round && production.steps.iter().any(is_unseen);
            self.read_production(syntax, production, &mut found, premature);
            work.spend(production.steps.len() + found.steps_to_read(self.kinds.len()))?;
        }
        let changed = found != self.rules[rule.index()];
        self.rules[rule.index()] = found;
        Ok(changed)
    }

    fn read_production(
        &mut self,
        syntax: &Syntax,
        production: &Production,
        found: &mut RuleContents,
        premature: bool,
    ) {
        let (mut children, mut unlabelled) = (Count::default(), Count::default());
        let mut fields: BTreeMap<Name, Count> = BTreeMap::new();
        found.has_sequence |= production.steps.len() > 1;
        for step in &production.steps {
            let info = &syntax[step.symbol];
            let child = step
                .alias
                .or(info.default_alias)
                .map_or(Child::Symbol(step.symbol), Child::Alias);
            let shown = child
                .name(syntax)
                .map(|name| (self.kinds.intern(child), name.named));
            let kind = shown.map(|(kind, _)| kind);
            let inner = (shown.is_none() && syntax.is_rule(step.symbol))
                .then(|| &self.rules[step.symbol.index()]);

            if shown.is_some() {
                found.children.add_one(kind, &mut children);
            }
            if let Some(field) = step.field {
                let (place, count) = (
                    found.fields.entry(field).or_default(),
                    fields.entry(field).or_default(),
                );
                match inner {
                    Some(inner) => place.add_all(&inner.children, count),
                    None => place.add_one(kind, count),
                }
            } else if shown.is_some_and(|(_, named)| named) {
                found.unlabelled.add_one(kind, &mut unlabelled);
            }
            if let Some(inner) = inner {
                found.has_sequence |= inner.has_sequence;
                found.children.add_all(&inner.children, &mut children);
                for (&field, place) in &inner.fields {
                    found
                        .fields
                        .entry(field)
                        .or_default()
                        .add_all(place, fields.entry(field).or_default());
                }
                if step.field.is_none() && !inner.unlabelled.kinds.is_clear() {
                    found.unlabelled.add_all(&inner.unlabelled, &mut unlabelled);
                }
            }
        }
        if !premature {
            found.children.allow(children);
            found.unlabelled.allow(unlabelled);
            for (field, place) in &mut found.fields {
                place.allow(fields.get(field).copied().unwrap_or_default());
            }
        }
    }
}

/// Counts external tokens, internal tokens and rules each from 0.
fn position_in_sort(syntax: &Syntax, symbol: Sym) -> usize {
    let starts = [syntax.start_rule.index(), syntax.internal_tokens().start];
    starts
        .into_iter()
        .find_map(|start| symbol.index().checked_sub(start))
        .unwrap_or(symbol.index())
}

impl Child {
    /// What it is called, unless it is looked through. A supertype counts as a named node.
    pub(super) fn name(self, syntax: &Syntax) -> Option<Alias> {
        match self {
            Self::Alias(alias) => Some(alias),
            Self::Symbol(symbol) => match &syntax[symbol] {
                info if info.supertype => Some(Alias {
                    name: info.name,
                    named: true,
                }),
                info if info.inlined => None,
                info => info.own_name(),
            },
        }
    }
}
