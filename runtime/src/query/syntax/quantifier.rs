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

struct Count {
    capture: u32,
    is_required: bool,
    can_be_several: bool,
}

/// Writes the quantifier of each capture in `root` to `table`, which is indexed by capture.
pub(in crate::query) fn count_captures(root: &Item, table: &mut [CaptureQuantifier]) {
    for count in counts(root) {
        table[count.capture as usize] = match (count.is_required, count.can_be_several) {
            (false, false) => CaptureQuantifier::ZeroOrOne,
            (false, true) => CaptureQuantifier::ZeroOrMore,
            (true, false) => CaptureQuantifier::One,
            (true, true) => CaptureQuantifier::OneOrMore,
        };
    }
}

/// One count for each capture in `item`.
fn counts(item: &Item) -> Vec<Count> {
    let mut all: Vec<Count> = item.parts.iter().flat_map(counts).collect();
    if matches!(item.shape, Shape::Alternation) {
        all = combine(all, |branches| Count {
            capture: branches[0].capture,
            is_required: branches.len() == item.parts.len()
                && branches.iter().all(|c| c.is_required),
            can_be_several: branches.iter().any(|count| count.can_be_several),
        });
    }
    all.extend(item.captures.iter().map(|&capture| Count {
        capture,
        is_required: true,
        can_be_several: false,
    }));
    combine(all, |uses| Count {
        capture: uses[0].capture,
        is_required: !item.is_optional && uses.iter().any(|count| count.is_required),
        can_be_several: item.repeats || uses.len() > 1 || uses[0].can_be_several,
    })
}

fn combine(mut counts: Vec<Count>, merge: impl Fn(&[Count]) -> Count) -> Vec<Count> {
    counts.sort_unstable_by_key(|count| count.capture);
    counts
        .chunk_by(|a, b| a.capture == b.capture)
        .map(merge)
        .collect()
}
