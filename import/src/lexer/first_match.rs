//! grmtools matches each rule with the `regex` crate, which stops at the match that the pattern
//! prefers: `/\*.*?\*/` ends at the first `*/`. Tree-sitter always takes the longest.
//!
//! An automaton that drops each way of matching once a preferred one has matched ends at the preferred
//! match. So the longest match of *its* language is the one wanted, and that language is read back
//! as a pattern by removing its states one at a time.

use std::collections::BTreeMap;

use regex_syntax::hir::Hir;

use super::dfa::{Dfa, Preference};
use super::pattern::{class_hir, repeated, size};
use crate::report::{Fault, Spot};
use crate::{IndexSet, limits};

/// A pattern whose longest match is the first match of `pattern`.
pub(crate) fn as_longest_match(pattern: Hir, spot: Spot) -> Result<Hir, Fault> {
    let patterns = [(pattern, spot)];
    let first = Dfa::new(&patterns, Preference::First)?;
    if have_same_language(&first, &Dfa::new(&patterns, Preference::Longest)?) {
        let [(pattern, _)] = patterns;
        return Ok(pattern);
    }
    read_back(&first, spot)
}

/// They have the same classes, and `part` accepts nothing that `whole` does not.
fn have_same_language(part: &Dfa, whole: &Dfa) -> bool {
    let mut pairs = IndexSet::from_iter([(0, 0)]);
    let mut done = 0;
    while let Some(&(ours, theirs)) = pairs.get_index(done) {
        done += 1;
        if part.matches[ours] != whole.matches[theirs] {
            return false;
        }
        for (class, next) in whole.edges(theirs) {
            let Some(own_next) = part.next[ours][class] else {
                return false;
            };
            pairs.insert((own_next as usize, next));
        }
    }
    true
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

fn read_back(dfa: &Dfa, spot: Spot) -> Result<Hir, Fault> {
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
                let path = Hir::concat(vec![enter.clone(), stay.clone(), leave.clone()]);
                let ways = edges.remove(&(*from, *to)).into_iter().chain([path]);
                let ways = Hir::alternation(ways.collect());
                spot.within(limits::PATTERN_BYTES, size(&ways))?;
                edges.insert((*from, *to), ways);
            }
        }
    }
}
