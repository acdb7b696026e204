//! How many nodes a capture can have in one match.

use super::{Item, Shape};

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

/// Writes the quantifier of each capture in `root` to `table`, which is indexed by capture.
pub(in crate::query) fn count_captures(root: &Item, table: &mut [CaptureQuantifier]) {
    let mut counts = Vec::new();
    push_counts(root, &mut counts);
    for count in counts {
        table[count.capture as usize] = match (count.is_required, count.can_be_several) {
            (false, false) => CaptureQuantifier::ZeroOrOne,
            (false, true) => CaptureQuantifier::ZeroOrMore,
            (true, false) => CaptureQuantifier::One,
            (true, true) => CaptureQuantifier::OneOrMore,
        };
    }
}

/// Adds one count for each capture in `item`.
fn push_counts(item: &Item, counts: &mut Vec<Count>) {
    let first = counts.len();
    for part in &item.parts {
        push_counts(part, counts);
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
    counts[first..].sort_unstable_by_key(|count| count.capture);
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
