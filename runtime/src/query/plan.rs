//! What to do at a node of each kind, for all of a query's patterns at once.
//!
//! Most patterns are *paths*: a node, perhaps under a given parent and grandparent, with captures on
//! the innermost only. Such a pattern needs no partial matches. It is a [`Rule`] filed under the kind
//! of its innermost node, and is decided there by looking up at the ancestors. Any other pattern has
//! a [`Start`] under the kind of each node that it can begin with.

use std::ops::Range;

use super::Query;
use super::automaton::{COMPLETE, Gap};
use super::by_kind::ByKind;
use super::predicates::{Against, TextPredicate};
use super::syntax::{Element, ElementId, Kinds};
use crate::ids::{FieldId, SymbolId};
use crate::sort;

/// Each rule has a copy of its predicates, so a pattern with more of them is not made into rules.
const MOST_PREDICATES: usize = 16;

/// The innermost element of a path.
#[derive(Clone, Debug)]
pub(super) struct Rule {
    /// The [`context`] that the node must have, in the bits of `context_mask`.
    pub context: u32,
    pub context_mask: u32,
    pub element: ElementId,
    pub pattern: u32,
    /// A range of [`Plan::predicates`].
    pub predicates: Range<u32>,
    /// Whether the kind and the context settle it.
    pub is_plain: bool,
    pub depth: u8,
}

/// A node's field and its parent's kind, in one word.
#[inline]
pub(super) fn context(parent: SymbolId, field: FieldId) -> u32 {
    u32::from(parent) << 16 | u32::from(field)
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Start {
    /// [`COMPLETE`] for a pattern that can match nothing at all.
    pub element: ElementId,
    pub pattern: u32,
    pub is_rooted: bool,
    /// The wildcard around `element`, if matching starts from a child. See [`Query::starts_at_child`].
    pub root: Option<ElementId>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct KindPlan {
    /// In order of pattern, and within one from the deepest.
    pub rules: Range<u32>,
    pub starts: Range<u32>,
    pub public: SymbolId,
    /// How far below such a node a path from it can end.
    pub reach: u8,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Plan {
    /// Indexed by symbol + 2, which wraps the two error symbols round to the front.
    kinds: Vec<KindPlan>,
    pub rules: Vec<Rule>,
    pub starts: Vec<Start>,
    pub predicates: Vec<TextPredicate>,
    /// The depth of the deepest element that a partial match can wait for.
    pub depth: usize,
    pub has_unrooted_starts: bool,
    /// The bits of the kinds that have such a start.
    pub unrooted_kinds: u64,
}

impl Plan {
    pub fn new(query: &Query) -> Self {
        let mut plan = Self::default();
        let mut rules = Vec::with_capacity(query.elements.len());
        let (mut starts, mut roots, mut leaves) = (Vec::new(), Vec::new(), Vec::new());
        for pattern in (0..query.pattern_count()).filter(|&pattern| !query.is_disabled[pattern]) {
            leaves.clear();
            if find_leaves(query, pattern, &mut leaves) {
                sort::stable_by_key(&mut leaves, |&leaf| !query.element(leaf).depth);
                for &leaf in &leaves {
                    let element = query.element(leaf);
                    rules.push((element.test.kinds, plan.rule(query, pattern, leaf)));
                    let root = ancestry(query, element)
                        .last()
                        .filter(|_| element.depth > 0);
                    roots.extend(root.map(|root| (root.test.kinds, element.depth)));
                }
            } else {
                plan.push_starts(query, pattern, &mut starts);
            }
        }
        roots.extend((starts.iter()).filter_map(|(_, start)| start.root.map(|_| (Kinds::Any, 1))));

        let grammar = &query.grammar;
        let slots = grammar.vocabulary.symbols.len() + 2;
        let (mut rules, mut starts) = (ByKind::new(rules, slots), ByKind::new(starts, slots));
        let mut roots = ByKind::new(roots, slots);
        plan.kinds = (0..slots)
            .map(|index| {
                let kind = grammar.kind(SymbolId((index as u16).wrapping_sub(2)));
                if !kind.visible {
                    return KindPlan::default();
                }
                let depths = roots.file(kind);
                KindPlan {
                    rules: rules.file(kind),
                    starts: starts.file(kind),
                    public: kind.public,
                    reach: depths.map(|at| roots.filed[at as usize]).max().unwrap_or(0),
                }
            })
            .collect();
        (plan.rules, plan.starts) = (rules.filed, starts.filed);
        for (index, kind) in plan.kinds.iter().enumerate() {
            let starts = &plan.starts[kind.starts.start as usize..kind.starts.end as usize];
            if starts.iter().any(|start| !start.is_rooted) {
                plan.unrooted_kinds |= SymbolId((index as u16).wrapping_sub(2)).bit();
            }
        }
        plan
    }

    /// `symbol` may be of another language than the query's.
    #[inline]
    pub fn of(&self, symbol: SymbolId) -> &KindPlan {
        let index = symbol.index_with_errors();
        self.kinds.get(index).unwrap_or(&self.kinds[0])
    }

    fn rule(&mut self, query: &Query, pattern: usize, leaf: ElementId) -> Rule {
        let element = query.element(leaf);
        let parent = element.parent.map(|parent| &query.element(parent).test);
        let parent_kind = match parent.map(|test| test.kinds) {
            Some(Kinds::One(kind)) => kind,
            _ => SymbolId::NONE,
        };
        let mask = |part: u16| if part == 0 { 0 } else { u16::MAX };
        let first = self.predicates.len() as u32;
        let own = (query.predicates[pattern].text.iter())
            .filter(|p| element.captures.contains(&p.capture));
        self.predicates.extend(own.cloned());
        Rule {
            context: context(parent_kind, element.test.field),
            context_mask: context(
                SymbolId(mask(parent_kind.0)),
                FieldId(mask(element.test.field.0)),
            ),
            element: leaf,
            pattern: pattern as u32,
            predicates: first..self.predicates.len() as u32,
            is_plain: element.depth <= 1
                && element.test.is_plain()
                && parent.is_none_or(|test| {
                    parent_kind != SymbolId::NONE && test.field == FieldId::NONE && test.is_plain()
                }),
            depth: element.depth,
        }
    }

    fn push_starts(&mut self, query: &Query, pattern: usize, starts: &mut Vec<(Kinds, Start)>) {
        let mut push = |element, is_rooted: bool, root| {
            let kinds = if element == COMPLETE {
                Kinds::Any
            } else {
                query.element(element).test.kinds
            };
            let pattern = pattern as u32;
            starts.push((
                kinds,
                Start {
                    element,
                    pattern,
                    is_rooted,
                    root,
                },
            ));
            self.has_unrooted_starts |= !is_rooted;
        };
        for entry in query.automaton.entries(pattern) {
            if entry.to == COMPLETE {
                push(COMPLETE, false, None);
            } else if query.starts_at_child(entry.to) {
                for child in query.automaton.follow(entry.to) {
                    push(child.to, false, Some(entry.to));
                }
            } else {
                push(entry.to, !query.leads_to_sibling(entry.to), None);
            }
        }
        let depths =
            (query.patterns[pattern].elements.clone()).map(|id| query.element(id).depth.into());
        self.depth = depths.fold(self.depth, usize::max);
    }
}

fn ancestry<'a>(query: &'a Query, element: &'a Element) -> impl Iterator<Item = &'a Element> {
    std::iter::successors(Some(element), |inner| {
        inner.parent.map(|id| query.element(id))
    })
}

/// Whether a pattern is a choice of paths of which no two can match the same nodes. If so, `leaves`
/// has the innermost element of each.
fn find_leaves(query: &Query, pattern: usize, leaves: &mut Vec<ElementId>) -> bool {
    let compares_captures =
        |predicate: &TextPredicate| matches!(predicate.against, Against::Capture { .. });
    let predicates = &query.predicates[pattern].text;
    if predicates.len() > MOST_PREDICATES
        || predicates.iter().any(compares_captures)
        || query
            .automaton
            .entries(pattern)
            .iter()
            .any(|entry| entry.to == COMPLETE)
    {
        return false;
    }
    let elements = query.patterns[pattern].elements.clone();
    let has_depth = elements.clone().any(|id| query.element(id).depth > 0);
    // A sieve, which spares most branches of an alternation the comparison with all before them.
    let mut kinds_seen = [0; 16];
    for id in elements {
        let (element, edges) = (query.element(id), query.automaton.follow(id));
        let is_leaf = element.end == id + 1;
        let is_on_path = edges.iter().all(|edge| {
            let leads_on = if is_leaf {
                edge.to == COMPLETE
            } else {
                (id + 1..element.end).contains(&edge.to)
            };
            leads_on && (edge.gap, edge.last_at) == (Gap::Any, 0)
        });
        if !is_on_path || (!is_leaf && !element.captures.is_empty()) {
            return false;
        }
        if !is_leaf {
            continue;
        }
        // Without a capture, several children make one match, and it waits for deeper branches.
        if element.captures.is_empty() && has_depth {
            return false;
        }
        let (word, bits) = match element.test.kinds {
            Kinds::One(SymbolId(kind)) => (usize::from(kind / 64) % 16, 1 << (kind % 64)),
            _ => {
                kinds_seen.fill(u64::MAX);
                (0, u64::MAX)
            }
        };
        let rivals = if kinds_seen[word] & bits == 0 {
            &[]
        } else {
            &leaves[..]
        };
        kinds_seen[word] |= bits;
        let mut rivals = rivals.iter().map(|&leaf| query.element(leaf));
        match rivals.find(|other| can_coincide(query, element, other)) {
            None => leaves.push(id),
            Some(twin)
                if element.depth == 0
                    && (&twin.test, &twin.captures) == (&element.test, &element.captures) => {}
            Some(_) => return false,
        }
    }
    true
}

#[inline]
fn can_coincide(query: &Query, left: &Element, right: &Element) -> bool {
    let overlap = |(left, right): (&Element, &Element)| {
        let (left, right) = (&left.test, &right.test);
        !matches!((left.kinds, right.kinds), (Kinds::One(a), Kinds::One(b)) if a != b)
            && (left.field == right.field
                || left.field == FieldId::NONE
                || right.field == FieldId::NONE)
    };
    overlap((left, right))
        && left.depth == right.depth
        && ancestry(query, left)
            .zip(ancestry(query, right))
            .all(overlap)
}
