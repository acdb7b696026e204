//! The nodes that lie between a node and a descendant that a pattern takes for its child.

use std::collections::{HashMap, HashSet, VecDeque};

use super::rules::{Precision, Rules};
use crate::ids::{FieldId, SymbolId};
use crate::language::{ERROR, Grammar};
use crate::query::syntax::{Kinds, Test};

/// For each child of `parent` that can hold a node which fits `wanted`, a shortest chain of kinds from it
/// down to that node's parent. Short chains come first. There are none if the node can be a child itself.
pub(in crate::query) fn routes(
    grammar: &Grammar,
    parent: SymbolId,
    wanted: &Test,
) -> Vec<Vec<SymbolId>> {
    let fits = |kind: SymbolId| match wanted.kinds {
        Kinds::One(one) => kind == one,
        _ => grammar.subtypes(wanted.supertype).contains(&kind.0),
    };
    let mut children = Children {
        grammar,
        rules: Rules::new(grammar, Precision::Thorough),
        known: HashMap::new(),
    };
    let mut firsts = children.of(parent).to_vec();
    let has_field = |field: FieldId| wanted.field != FieldId::NONE && field == wanted.field;
    if firsts.iter().any(|&(_, field)| has_field(field)) {
        firsts.retain(|&(_, field)| has_field(field));
    }
    if firsts.iter().any(|&(kind, _)| fits(kind)) {
        return Vec::new();
    }
    firsts.dedup_by_key(|&mut (kind, _)| kind);

    let shortest = |&(first, _): &(SymbolId, FieldId)| {
        let (mut pending, mut seen) = (
            VecDeque::from([vec![first]]),
            HashSet::from([parent, first]),
        );
        while let Some(chain) = pending.pop_front() {
            let mut kinds =
                Vec::from_iter(children.of(chain[chain.len() - 1]).iter().map(|it| it.0));
            // Of chains of one length, that through a mere wrapper is the likeliest.
            kinds.sort_by_cached_key(|&kind| children.shortest_rule(kind));
            for kind in kinds {
                if fits(kind) {
                    return Some(chain);
                }
                pending.extend(seen.insert(kind).then(|| [&chain[..], &[kind]].concat()));
            }
        }
        None
    };
    let mut routes = Vec::from_iter(firsts.iter().filter_map(shortest));
    routes.sort_by_key(Vec::len);
    routes
}

struct Children<'a> {
    grammar: &'a Grammar,
    rules: Rules,
    known: HashMap<SymbolId, Vec<(SymbolId, FieldId)>>,
}

impl Children<'_> {
    fn shortest_rule(&mut self, kind: SymbolId) -> Option<usize> {
        let slots = self.rules.of(self.grammar, kind);
        let rules = self.rules.slots[slots.start as usize..slots.end as usize]
            .split_inclusive(|slot| slot.is_last);
        rules
            .map(|rule| rule.iter().filter(|slot| !slot.repeats).count())
            .min()
    }

    /// The kinds that the children of a node can have, extras aside, each with its field.
    fn of(&mut self, kind: SymbolId) -> &[(SymbolId, FieldId)] {
        let Self {
            grammar,
            rules,
            known,
        } = self;
        known.entry(kind).or_insert_with(|| {
            let (mut found, mut seen) = (Vec::new(), HashSet::new());
            let mut pending = Vec::from_iter((kind != ERROR).then_some((kind, FieldId::NONE)));
            while let Some((symbol, inherited)) = pending.pop() {
                for slot in rules.of(grammar, symbol) {
                    let slot = &rules.slots[slot as usize];
                    for child in slot.children.clone().filter(|_| !slot.repeats) {
                        let child = rules.children[child as usize];
                        let field = if child.field == FieldId::NONE {
                            inherited
                        } else {
                            child.field
                        };
                        if child.is_visible {
                            found.push((child.symbol, field));
                        } else if child.is_hidden_rule(grammar)
                            && seen.insert((child.symbol, field))
                        {
                            pending.push((child.symbol, field));
                        }
                    }
                }
            }
            found.sort_unstable();
            found.dedup();
            found
        })
    }
}
