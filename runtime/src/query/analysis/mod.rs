//! What the grammar says about a query's patterns: which are impossible, and which cannot fail.
//!
//! An impossible pattern is an error only if Tree-sitter would find it so too, since published queries
//! have such patterns where its analysis is looser or gives up. Any other is only noted.

mod cells;
mod chains;
mod children;
mod effort;
mod reversal;
mod routes;
mod rules;
mod thorough;

use std::sync::{Mutex, MutexGuard, PoisonError};

use self::children::ChildCheck;
use self::effort::{MAX_ROUNDS, estimate_rounds};
pub(super) use self::routes::routes;
use self::rules::{Precision, Rules};
use super::QueryPredicateStep;
use super::automaton::{Automaton, COMPLETE, Gap};
use super::syntax::{Element, ElementId, Kinds, Pattern, Syntax};
use crate::ids::SymbolId;
use crate::language::{ERROR, Grammar};
use crate::sort;

/// What a language's queries have found out about it so far.
#[derive(Default)]
struct QuickRules(Mutex<Option<Rules>>);

impl QuickRules {
    fn of(grammar: &Grammar) -> MutexGuard<'_, Option<Rules>> {
        (grammar.derived::<Self>().0.lock()).unwrap_or_else(PoisonError::into_inner)
    }
}

/// What a partial match that waits for an element can count on, in a tree without errors.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Outlook {
    /// Some later sibling fits the element.
    pub will_be_found: bool,
    /// The pattern will be completed, and no predicate looks at the rest of it.
    pub will_complete: bool,
    /// The same, if the children of wildcards and supertypes are taken on trust, as Tree-sitter takes them.
    pub is_promising: bool,
}

pub(super) struct Analysis {
    /// By element.
    pub outlooks: Vec<Outlook>,
    /// The elements that no tree can have, in order.
    pub impossible: Vec<ElementId>,
}

/// The error is the element for which the query is refused.
#[inline(never)]
pub(super) fn analyse(
    grammar: &Grammar,
    syntax: &Syntax,
    automaton: &Automaton,
) -> Result<Analysis, ElementId> {
    let elements = &syntax.elements;
    let mut outlooks = vec![Outlook::default(); elements.len()];
    let mut rules = QuickRules::of(grammar);
    let mut check = ChildCheck::new(grammar, elements, automaton);
    let mut suspects = Vec::new();
    for (id, parent) in (0..)
        .zip(elements)
        .filter(|(id, element)| element.end > id + 1)
    {
        match parent.test.kinds {
            Kinds::One(ERROR) => {}
            Kinds::One(kind) => {
                let rules = rules.get_or_insert_with(|| Rules::new(grammar, Precision::Quick));
                let mark = |child| outlooks[child as usize].will_be_found = true;
                if check.run(rules, id, kind, mark).is_err() {
                    suspects.push((id, kind));
                }
            }
            _ => {
                let is_stranger = |&child: &ElementId| match elements[child as usize].test.kinds {
                    _ if elements[child as usize].test.is_never() => false,
                    Kinds::One(kind) => !may_be_subtype(grammar, parent.test.supertype, kind),
                    _ => false,
                };
                children(elements, id)
                    .find(is_stranger)
                    .map_or(Ok(()), Err)?;
            }
        }
    }
    drop(rules);
    let impossible = match suspects.is_empty() {
        true => Vec::new(),
        false => look_again(grammar, &mut check, &suspects)?,
    };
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
    Ok(Analysis {
        outlooks,
        impossible,
    })
}

/// Takes the elements, each with its kind, whose children seem impossible. Gives those children that
/// are, or else the first for which Tree-sitter is sure to refuse the query.
#[cold]
fn look_again(
    grammar: &Grammar,
    check: &mut ChildCheck<'_>,
    suspects: &[(ElementId, SymbolId)],
) -> Result<Vec<ElementId>, ElementId> {
    let mut rules = Rules::new(grammar, Precision::Thorough);
    let proven = Vec::from_iter(suspects.iter().filter_map(|&(parent, kind)| {
        let fault = check.run(&mut rules, parent, kind, drop).err()?;
        Some((parent, kind, fault.element))
    }));
    rules.loosen();
    for &(parent, kind, _) in &proven {
        // An estimate that is too low would refuse a query that works in Tree-sitter, hence the margin.
        if let Err(fault) = check.run(&mut rules, parent, kind, drop)
            && let Some(rounds) = estimate_rounds(grammar, &mut rules, kind, fault.count)
            && rounds <= MAX_ROUNDS / 2
        {
            let can_be_made = rules.can_make(grammar, kind);
            return Err(if can_be_made { fault.element } else { parent });
        }
    }
    let mut impossible = Vec::from_iter(proven.iter().map(|&(_, _, child)| child));
    sort::unstable(&mut impossible);
    Ok(impossible)
}

/// For each element, whether Tree-sitter may well finish its analysis of all the nodes around it.
#[cold]
pub(super) fn find_foreseen(
    grammar: &Grammar,
    elements: &[Element],
    outlooks: &[Outlook],
) -> Vec<bool> {
    let rules = &mut Rules::new(grammar, Precision::Thorough);
    let mut is_within_reach = |parent: ElementId| match elements[parent as usize].test.kinds {
        Kinds::One(kind) if kind != ERROR => estimate_rounds(grammar, rules, kind, 1).is_some(),
        _ => true,
    };
    let is_foreseen = |(element, outlook): (&Element, &Outlook)| {
        let mut parents = std::iter::successors(element.parent, |&id| elements[id as usize].parent);
        outlook.is_promising && parents.all(&mut is_within_reach)
    };
    elements.iter().zip(outlooks).map(is_foreseen).collect()
}

/// Whether the siblings that begin with one of the elements `firsts` can all lie in one repetition.
pub(super) fn fits_in_repetition(
    grammar: &Grammar,
    elements: &[Element],
    automaton: &Automaton,
    mut firsts: impl Iterator<Item = ElementId>,
) -> bool {
    let mut rules = QuickRules::of(grammar);
    let mut check = ChildCheck::new(grammar, elements, automaton);
    firsts.any(|first| {
        let rules = rules.get_or_insert_with(|| Rules::new(grammar, Precision::Quick));
        check.fits_in_repetition(rules, first)
    })
}

/// Parsers for older ABIs do not list subtypes, so with them anything may be one.
pub(super) fn may_be_subtype(grammar: &Grammar, supertype: SymbolId, kind: SymbolId) -> bool {
    let subtypes = grammar.subtypes(supertype);
    subtypes.is_empty()
        || subtypes
            .iter()
            .any(|&subtype| grammar.kind(SymbolId(subtype)).public == kind)
}

/// The elements directly inside `parent`.
fn children(elements: &[Element], parent: ElementId) -> impl Iterator<Item = ElementId> {
    let within = move |id: ElementId| (id < elements[parent as usize].end).then_some(id);
    std::iter::successors(within(parent + 1), move |&id| {
        within(elements[id as usize].end)
    })
}

/// Tree-sitter counts on the children of a wildcard or supertype inside a node with a kind, and so
/// delivers the captures before them at once. That decides the order of captures with one start.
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
        let leads_on = |is_sure: fn(&Outlook) -> bool| {
            !element.captures.iter().any(is_judged)
                && automaton.follow(id).iter().any(|edge| {
                    (edge.gap, edge.last_at) == (Gap::Any, 0)
                        && (edge.to == COMPLETE || is_sure(&outlooks[edge.to as usize]))
                })
        };
        let will_be_found = outlooks[id as usize].will_be_found;
        outlooks[id as usize] = Outlook {
            will_be_found,
            will_complete: will_be_found && leads_on(|next| next.will_complete),
            is_promising: (will_be_found || is_taken_on_trust(elements, element))
                && leads_on(|next| next.is_promising),
        };
    }
}
