//! What the grammar says about a query's patterns: which are impossible, and which cannot fail.

mod cells;
mod chains;
mod children;
mod reversal;
mod rules;

use std::sync::{Mutex, PoisonError};

use treewright_tables::SymbolId;

use self::children::ChildCheck;
use self::rules::Rules;
use super::QueryPredicateStep;
use super::automaton::{Automaton, COMPLETE, Gap};
use super::syntax::{Element, ElementId, Kinds, Pattern, Syntax};
use crate::language::{ERROR, Language};

/// What a language's queries have found out about it so far.
#[derive(Default)]
pub(crate) struct ChildRelations(Mutex<Option<Rules>>);

/// What a partial match that waits for an element can count on, in a tree without errors.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Outlook {
    /// Some later sibling fits the element.
    pub will_be_found: bool,
    /// The pattern will be completed, and no predicate looks at the rest of it.
    pub will_complete: bool,
}

/// The outlook of each element, or else the first element that no tree can have.
#[inline(never)]
pub(super) fn analyse(
    language: &Language,
    syntax: &Syntax,
    automaton: &Automaton,
) -> Result<Vec<Outlook>, ElementId> {
    let (grammar, elements) = (&*language.0, &syntax.elements);
    let mut outlooks = vec![Outlook::default(); elements.len()];
    let mut rules = (grammar.child_relations.0.lock()).unwrap_or_else(PoisonError::into_inner);
    let mut check = ChildCheck::new(grammar, elements, automaton);
    for (id, parent) in (0..)
        .zip(elements)
        .filter(|(id, element)| element.end > id + 1)
    {
        match parent.test.kinds {
            Kinds::One(ERROR) => {}
            Kinds::One(kind) => {
                let rules = rules.get_or_insert_with(|| Rules::new(grammar));
                let mark = |child| outlooks[child as usize].will_be_found = true;
                check.run(rules, id, kind, mark)?;
            }
            _ => {
                let is_stranger = |&child: &ElementId| match elements[child as usize].test.kinds {
                    Kinds::One(kind) => !may_be_subtype(language, parent.test.supertype, kind),
                    _ => false,
                };
                children(elements, id)
                    .find(is_stranger)
                    .map_or(Ok(()), Err)?;
            }
        }
    }
    let mut judged_in = vec![usize::MAX; syntax.captures.list.len()];
    for (index, pattern) in syntax.patterns.iter().enumerate() {
        for step in &pattern.steps {
            if let QueryPredicateStep::Capture(capture) = *step {
                judged_in[capture as usize] = index;
            }
        }
        let is_judged = |capture: &u32| judged_in[*capture as usize] == index;
        mark_completing(pattern, elements, automaton, is_judged, &mut outlooks);
    }
    Ok(outlooks)
}

/// Parsers for older ABIs do not list subtypes, so with them anything may be one.
pub(super) fn may_be_subtype(language: &Language, supertype: SymbolId, kind: SymbolId) -> bool {
    let subtypes = language.subtypes_for_supertype(supertype);
    subtypes.is_empty()
        || subtypes
            .iter()
            .any(|&subtype| language.0.kind(subtype).public == kind)
}

/// The elements directly inside `parent`.
fn children(elements: &[Element], parent: ElementId) -> impl Iterator<Item = ElementId> {
    let within = move |id: ElementId| (id < elements[parent as usize].end).then_some(id);
    std::iter::successors(within(parent + 1), move |&id| {
        within(elements[id as usize].end)
    })
}

/// Tree-sitter counts on the children of a wildcard or supertype inside a node with a kind, and so
/// delivers the captures before them at once. Published queries show the difference.
fn is_taken_on_trust(elements: &[Element], element: &Element) -> bool {
    let parent = |inner: &Element| inner.parent.map(|id| &elements[id as usize]);
    let mut has_kind = std::iter::successors(parent(element), |outer| parent(outer))
        .map(|outer| matches!(outer.test.kinds, Kinds::One(_)));
    has_kind.next() == Some(false) && has_kind.any(|has_kind| has_kind)
}

fn mark_completing(
    pattern: &Pattern,
    elements: &[Element],
    automaton: &Automaton,
    is_judged: impl Fn(&u32) -> bool + Copy,
    outlooks: &mut [Outlook],
) {
    for id in pattern
        .elements
        .clone()
        .rev()
        .filter(|&id| elements[id as usize].depth > 0)
    {
        let element = &elements[id as usize];
        outlooks[id as usize].will_complete = (outlooks[id as usize].will_be_found
            || is_taken_on_trust(elements, element))
            && !element.captures.iter().any(is_judged)
            && automaton.follow(id).iter().any(|edge| {
                (edge.gap, edge.last_at) == (Gap::Any, 0)
                    && (edge.to == COMPLETE || outlooks[edge.to as usize].will_complete)
            });
    }
}
