//! Reads an automaton back as a pattern, by removing its states one at a time.

use std::collections::BTreeMap;

use regex_syntax::hir::{Hir, HirKind};

use super::dfa::Dfa;
use super::pattern::{class_hir, repeated, size};
use crate::report::{Fault, Spot};
use crate::{IndexSet, limits};

/// The part of an automaton that leads to where `wanted` wins.
fn trimmed(dfa: &Dfa, wanted: usize) -> Dfa {
    let matches = (0..dfa.matches.len()).map(|state| dfa.winner(state).filter(|&it| it == wanted));
    let mut part = Dfa {
        classes: dfa.classes.clone(),
        matches: matches.map(|it| Vec::from_iter(it.map(|_| 0))).collect(),
        next: dfa.next.clone(),
    };
    let ahead = part.winners_ahead(1);
    for next in part.next.iter_mut().flatten() {
        *next = next.filter(|&state| ahead[state as usize].contains(0));
    }
    part
}

/// Either pattern, in a form that reads well.
fn either(one: Hir, other: Hir) -> Hir {
    match (one.kind(), other.kind()) {
        (HirKind::Empty, _) => repeated(other, 0, Some(1)),
        (_, HirKind::Empty) => repeated(one, 0, Some(1)),
        _ => Hir::alternation(vec![one, other]),
    }
}

/// `one` and then `other`, with `x+` for `xx*`.
fn joined(one: Hir, other: Hir) -> Hir {
    let mut parts = match one.kind() {
        HirKind::Concat(parts) => parts.clone(),
        _ => vec![one],
    };
    match other.kind() {
        HirKind::Repetition(run)
            if run.min == 0 && run.max.is_none() && parts.last() == Some(&run.sub) =>
        {
            parts.pop();
            parts.push(repeated((*run.sub).clone(), 1, None));
        }
        _ => parts.push(other),
    }
    Hir::concat(parts)
}

/// A number for each state, the same for those that accept the same texts. The start's is 0.
fn equal_states(dfa: &Dfa) -> Vec<usize> {
    let mut numbers = vec![0; dfa.matches.len()];
    loop {
        let mut kinds = IndexSet::default();
        let refined = (0..numbers.len()).map(|state| {
            let edges = Vec::from_iter(dfa.edges(state).map(|(c, next)| (c, numbers[next])));
            (kinds.insert_full((numbers[state], &dfa.matches[state], edges))).0
        });
        let refined = Vec::from_iter(refined);
        if std::mem::replace(&mut numbers, refined) == numbers {
            return numbers;
        }
    }
}

/// The texts on which the pattern numbered `wanted` wins.
pub(crate) fn read_back(dfa: &Dfa, wanted: usize, spot: Spot) -> Result<Hir, Fault> {
    let dfa = &trimmed(dfa, wanted);
    let numbers = equal_states(dfa);
    let (entry, exit) = (numbers.len(), numbers.len() + 1);
    let mut edges = BTreeMap::from([((entry, 0), Hir::empty())]);
    let mut classes = BTreeMap::new();
    for (state, &number) in numbers.iter().enumerate() {
        if !dfa.matches[state].is_empty() {
            edges.insert((number, exit), Hir::empty());
        }
        for (class, next) in dfa.edges(state) {
            let class = &dfa.classes[class];
            (classes
                .entry((number, numbers[next]))
                .or_insert_with(|| class.clone()))
            .union(class);
        }
    }
    edges.extend(classes.into_iter().map(|(ends, c)| (ends, class_hir(c))));

    let mut states = IndexSet::from_iter(numbers);
    spot.within(limits::NESTING, states.len())?;
    loop {
        let count = |state, end: fn(&(usize, usize)) -> usize| {
            (edges
                .keys()
                .filter(|ends| end(ends) == state && ends.0 != ends.1))
            .count()
        };
        let paths = |&state: &usize| count(state, |ends| ends.0) * count(state, |ends| ends.1);
        let Some(state) = states.iter().copied().min_by_key(paths) else {
            return Ok(edges.remove(&(entry, exit)).unwrap_or_else(Hir::fail));
        };
        states.shift_remove(&state);
        let stay = edges.remove(&(state, state));
        let stay = stay.map_or_else(Hir::empty, |again| repeated(again, 0, None));
        let ins = Vec::from_iter(edges.extract_if(.., |&(_, to), _| to == state));
        let outs = Vec::from_iter(edges.extract_if(.., |&(from, _), _| from == state));
        for ((from, _), enter) in &ins {
            for ((_, to), leave) in &outs {
                let path = Hir::concat(vec![joined(enter.clone(), stay.clone()), leave.clone()]);
                let ways = match edges.remove(&(*from, *to)) {
                    Some(known) => either(known, path),
                    None => path,
                };
                spot.within(limits::PATTERN_BYTES, size(&ways))?;
                edges.insert((*from, *to), ways);
            }
        }
    }
}
