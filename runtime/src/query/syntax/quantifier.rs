//! How many nodes a capture can have in one match.

use std::ops::Range;
use std::sync::OnceLock;

use super::{Item, Shape};
use crate::sort;

/// How many nodes a capture can have in one match of a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaptureQuantifier {
    /// The pattern does not have the capture.
    Zero,
    /// At most one.
    ZeroOrOne,
    /// Any number.
    ZeroOrMore,
    /// Exactly one.
    One,
    /// At least one.
    OneOrMore,
}

#[derive(Clone, Copy)]
struct Count {
    capture: u32,
    is_required: bool,
    can_be_several: bool,
}

impl Count {
    fn quantifier(self) -> CaptureQuantifier {
        match (self.is_required, self.can_be_several) {
            (false, false) => CaptureQuantifier::ZeroOrOne,
            (false, true) => CaptureQuantifier::ZeroOrMore,
            (true, false) => CaptureQuantifier::One,
            (true, true) => CaptureQuantifier::OneOrMore,
        }
    }
}

/// The quantifiers of the captures that each pattern has.
#[derive(Clone)]
pub(in crate::query) struct Quantifiers {
    counts: Vec<Count>,
    /// By pattern.
    rows: Vec<Row>,
}

#[derive(Clone)]
struct Row {
    /// A range of [`Quantifiers::counts`].
    own: Range<usize>,
    /// The same, over all of the query's captures. It is made on demand, as all of these together grow with
    /// the square of the query.
    spread: OnceLock<Box<[CaptureQuantifier]>>,
}

impl Quantifiers {
    pub fn new(roots: &[Item]) -> Self {
        let mut counts = Vec::with_capacity(roots.len() * 2);
        let row = |root| {
            let first = counts.len();
            push_counts(root, &mut counts);
            Row {
                own: first..counts.len(),
                spread: OnceLock::new(),
            }
        };
        let rows = roots.iter().map(row).collect();
        Self { counts, rows }
    }

    /// Indexed by capture, of which the query has `width`.
    pub fn row(&self, pattern: usize, width: usize) -> &[CaptureQuantifier] {
        let Row { own, spread } = &self.rows[pattern];
        spread.get_or_init(|| {
            let mut row = vec![CaptureQuantifier::Zero; width];
            for count in &self.counts[own.clone()] {
                row[count.capture as usize] = count.quantifier();
            }
            row.into()
        })
    }
}

/// Adds one count for each capture in `item`.
fn push_counts(item: &Item, counts: &mut Vec<Count>) {
    let first = counts.len();
    for part in &item.parts {
        if !(part.parts.is_empty() && part.captures.is_empty()) {
            push_counts(part, counts);
        }
    }
    if matches!(item.shape, Shape::Alternation) {
        combine(counts, first, |branches| Count {
            capture: branches[0].capture,
            is_required: branches.len() == item.parts.len()
                && branches.iter().all(|count| count.is_required),
            can_be_several: branches.iter().any(|count| count.can_be_several),
        });
    }
    counts.extend(item.captures.iter().map(|&capture| Count {
        capture,
        is_required: true,
        can_be_several: false,
    }));
    combine(counts, first, |uses| Count {
        capture: uses[0].capture,
        is_required: !item.is_optional && uses.iter().any(|count| count.is_required),
        can_be_several: item.repeats || uses.len() > 1 || uses[0].can_be_several,
    });
}

/// Merges the counts from `first` on that are of the same capture.
fn combine(counts: &mut Vec<Count>, first: usize, merge: impl Fn(&[Count]) -> Count) {
    match &mut counts[first..] {
        [] => return,
        [only] => {
            *only = merge(&[*only]);
            return;
        }
        _ => {}
    }
    sort::unstable_by_key(&mut counts[first..], |count| count.capture);
    let (mut kept, mut next) = (first, first);
    while let Some(same) = counts[next..]
        .chunk_by(|a, b| a.capture == b.capture)
        .next()
    {
        next += same.len();
        counts[kept] = merge(same);
        kept += 1;
    }
    counts.truncate(kept);
}
