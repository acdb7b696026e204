//! What changed ranges must cover: each byte that lies in other kinds of node than it did.

use treewright::Range;

use crate::cache::digest;
use crate::outline::Outline;

/// The first byte whose enclosing nodes differ between an edited tree and its successor, and that
/// no range holds.
pub(super) fn first_uncovered(
    old: &Outline<'_>,
    new: &Outline<'_>,
    ranges: &[Range],
) -> Option<usize> {
    let (old, new) = (ancestry(old), ancestry(new));
    let differs = |&byte: &usize| old.get(byte).unwrap_or(&0) != new.get(byte).unwrap_or(&0);
    let is_covered = |byte| {
        ranges
            .iter()
            .any(|range| (range.start_byte..range.end_byte).contains(&byte))
    };
    (0..old.len().max(new.len()))
        .filter(differs)
        .find(|&byte| !is_covered(byte))
}

/// For each byte, a hash of the kinds of the nodes around it.
fn ancestry(outline: &Outline<'_>) -> Vec<u64> {
    let mut bytes = Vec::new();
    let extend = |bytes: &mut Vec<u64>, end: usize, hash| bytes.resize(end.max(bytes.len()), hash);
    // The end and the hash of each node that is still open.
    let mut open: Vec<(usize, u64)> = Vec::new();
    for row in &outline.0 {
        for (end, hash) in open.drain(row.depth as usize..).rev() {
            extend(&mut bytes, end, hash);
        }
        let outer = open.last().map_or(0, |&(_, hash)| hash);
        extend(&mut bytes, row.range.start_byte, outer);
        open.push((row.range.end_byte, digest((outer, row.kind, row.is_named))));
    }
    for (end, hash) in open.into_iter().rev() {
        extend(&mut bytes, end, hash);
    }
    bytes
}
