//! What a lexer state does with NUL, with an undecodable byte, and at the end of input.
//!
//! Tree-sitter's lexers are C conditions on an integer that is 0 both for NUL and at the end, and
//! −1 for a bad byte. So what those match follows from the form that each condition is given, and
//! trees depend on it: a comment may hold a Latin-1 byte, but not a NUL. The forms are:
//!
//! | Form | Used for | NUL | −1 | End |
//! |---|---|---|---|---|
//! | a list of characters | many tiny sets, tested first | if listed | no | as NUL |
//! | ranges to match | a set without U+10FFFF | if in it | if the first is `<= c` | no |
//! | ranges to avoid, and NUL | a set with U+10FFFF | no | unless the first is `> c` | no |
//! | a shared table, corrected by ranges | a set of many ranges | if in the table | as the ranges | no |
//!
//! Smaller sets are tested first, and a later condition closes any gap that they have ruled out.
//! Sets here are over the alphabet's intervals, so that a run of members is a range.

use std::cell::OnceCell;
use std::ops::Range;

use super::alphabet::Alphabet;
use super::lexer::Transition;
use super::token_dfa::TokenDfas;
use crate::error::GrammarError;
use crate::limits::Work;
use crate::support::{BitSet, IndexSet, bit_set};

/// From this many ranges on, Tree-sitter turns to a list or a table.
const MANY_RANGES: usize = 8;

pub(super) struct OddInput<'a> {
    dfas: &'a TokenDfas,
    work: &'a Work,
    tables: OnceCell<Result<IndexSet<BitSet>, GrammarError>>,
}

/// The transition that each odd input takes.
#[derive(Default)]
pub(super) struct Treatment<'t> {
    pub nul: Option<&'t Transition>,
    pub undecodable: Option<&'t Transition>,
    pub end_of_input: Option<&'t Transition>,
}

/// Matches what is in the table or `added`, and not in `removed`.
struct Condition<'a> {
    table: Option<&'a BitSet>,
    added: BitSet,
    removed: BitSet,
}

impl<'a> OddInput<'a> {
    pub fn new(dfas: &'a TokenDfas, work: &'a Work) -> Self {
        Self {
            dfas,
            work,
            tables: OnceCell::new(),
        }
    }

    pub fn treatment<'t>(
        &self,
        transitions: &'t [Transition],
    ) -> Result<Treatment<'t>, GrammarError> {
        let alphabet = &self.dfas.alphabet;
        let top = alphabet.interval_classes[alphabet.interval_classes.len() - 1];
        let has = |t: &Transition, class: u16| t.classes.binary_search(&class.into()).is_ok();
        let reaches_an_end = |t: &Transition| has(t, Alphabet::NUL) || has(t, top);
        let mut treatment = Treatment::default();
        if !transitions.iter().any(reaches_an_end) {
            return Ok(treatment);
        }
        self.spend_on_sets(transitions.len())?;

        let tests = self.in_test_order(transitions);
        let listed_count = self.listed_count(&tests);
        let mut ruled_out = BitSet::with_capacity(alphabet.interval_classes.len());
        for (position, &(transition, ref set)) in tests.iter().enumerate() {
            if position < listed_count {
                if set.contains(0) {
                    (treatment.nul, treatment.end_of_input) = (Some(transition), Some(transition));
                }
            } else if reaches_an_end(transition) {
                let condition = self.condition(set, &ruled_out)?;
                if set.contains(0) && condition.matches_its_nul() {
                    treatment.nul = Some(transition);
                }
                if condition.matches_minus_one(alphabet) {
                    treatment.undecodable.get_or_insert(transition);
                }
            }
            ruled_out.union_with(set);
        }
        Ok(treatment)
    }

    /// Counts a pass over all intervals for each set.
    fn spend_on_sets(&self, count: usize) -> Result<(), GrammarError> {
        self.work
            .spend(count * self.dfas.alphabet.interval_classes.len() / 4)
    }

    fn in_test_order<'t>(&self, transitions: &'t [Transition]) -> Vec<(&'t Transition, BitSet)> {
        let alphabet = &self.dfas.alphabet;
        let with_set = |transition: &'t Transition| {
            let classes = bit_set(alphabet.class_count, transition.classes.iter().copied());
            (transition, self.intervals(&classes))
        };
        let mut tests: Vec<_> = transitions.iter().map(with_set).collect();
        tests.sort_by_cached_key(|(_, set)| {
            let ranges = || runs(set).map(|run| alphabet.code_points(run));
            let size: usize = ranges().map(|range| range.len()).sum();
            (
                size,
                ranges().next().map(|first| (first.len(), first.start)),
            )
        });
        tests
    }

    /// How many of the first tests go into a list of characters.
    fn listed_count(&self, tests: &[(&Transition, BitSet)]) -> usize {
        let is_tiny = |run| {
            let range = self.dfas.alphabet.code_points(run);
            range.len() <= 2 && range.end <= 0x1_0000
        };
        let tiny = tests
            .iter()
            .take_while(|(test, set)| !test.skip && runs(set).all(is_tiny));
        let range_count: usize = tiny.clone().map(|(_, set)| runs(set).count()).sum();
        if range_count >= MANY_RANGES {
            tiny.count()
        } else {
            0
        }
    }

    /// The form with the fewest ranges to spell out; among tables, the last on a tie.
    fn condition(&self, set: &BitSet, ruled_out: &BitSet) -> Result<Condition<'_>, GrammarError> {
        let wanted = close_gaps(set, ruled_out);
        let plain = Condition {
            table: None,
            added: wanted.clone(),
            removed: BitSet::new(),
        };
        if plain.range_count() < MANY_RANGES {
            return Ok(plain);
        }
        let only_in = |this: &BitSet, other: &BitSet| {
            let mut rest = this.clone();
            rest.difference_with(other);
            close_gaps(&rest, ruled_out)
        };
        let tables = self.tables()?;
        self.spend_on_sets(tables.len())?;
        let tables = tables
            .iter()
            .rev()
            .filter(|table| !table.is_disjoint(&wanted));
        let corrected = tables.map(|table| Condition {
            table: Some(table),
            added: only_in(&wanted, table),
            removed: only_in(table, &wanted),
        });
        let best = corrected.min_by_key(Condition::range_count);
        let best = best.filter(|best| best.range_count() < plain.range_count());
        Ok(best.unwrap_or(plain))
    }

    /// The large sets that single tokens read: each skip, and all else in one state together.
    fn tables(&self) -> Result<&IndexSet<BitSet>, GrammarError> {
        let tables = self.tables.get_or_init(|| {
            let mut class_sets = IndexSet::default();
            for state in &self.dfas.states {
                let mut consumed = state.readable.clone();
                for skip in state.edges.iter().filter(|edge| edge.separator) {
                    consumed.difference_with(&skip.classes);
                    class_sets.insert(skip.classes.clone());
                }
                class_sets.insert(consumed);
            }
            self.spend_on_sets(class_sets.len())?;
            let sets = class_sets.iter().map(|classes| self.intervals(classes));
            Ok(sets.filter(|set| runs(set).count() > MANY_RANGES).collect())
        });
        tables.as_ref().map_err(Clone::clone)
    }

    fn intervals(&self, classes: &BitSet) -> BitSet {
        let all = &self.dfas.alphabet.interval_classes;
        let members = (0u32..)
            .zip(all)
            .filter(|&(_, &class)| classes.contains(class.into()));
        bit_set(all.len(), members.map(|(interval, _)| interval))
    }
}

impl Condition<'_> {
    fn range_count(&self) -> usize {
        runs(&self.added).count() + runs(&self.removed).count()
    }

    fn is_negated(&self) -> bool {
        self.added.contains(self.added.len() - 1)
    }

    /// Whether it matches NUL, given that its set has it.
    fn matches_its_nul(&self) -> bool {
        !self.is_negated() || self.table.is_some_and(|table| table.contains(0))
    }

    fn matches_minus_one(&self, alphabet: &Alphabet) -> bool {
        // Shorter ranges are compared character by character, which −1 does not disturb.
        let length_from_nul = |set: &BitSet| {
            let first = runs(set).next().filter(|run| run.start == 0);
            first.map_or(0, |run| alphabet.code_points(run).len())
        };
        let added = if self.is_negated() {
            let mut avoided = self.added.clone();
            avoided.toggle_range(..);
            avoided.insert(0);
            length_from_nul(&avoided) < 3
        } else {
            length_from_nul(&self.added) > 1
        };
        added && length_from_nul(&self.removed) < 3
    }
}

fn runs(set: &BitSet) -> impl Iterator<Item = Range<usize>> {
    let mut members = set.ones().peekable();
    std::iter::from_fn(move || {
        let start = members.next()?;
        let mut end = start + 1;
        while members.next_if_eq(&end).is_some() {
            end += 1;
        }
        Some(start..end)
    })
}

/// The set without the ranges that are ruled out, and with the gaps that are.
fn close_gaps(set: &BitSet, ruled_out: &BitSet) -> BitSet {
    let mut closed = BitSet::with_capacity(set.len());
    let mut previous_end = None;
    for run in runs(set).filter(|run| !ruled_out.contains_all_in_range(run.clone())) {
        let joins = previous_end.filter(|&end| ruled_out.contains_all_in_range(end..run.start));
        closed.insert_range(joins.unwrap_or(run.start)..run.end);
        previous_end = Some(run.end);
    }
    closed
}
