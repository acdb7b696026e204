//! How much of a tree is lost to the deletion of one token.

use std::collections::HashSet;
use std::ops::Range;

use crate::outline::{Outline, Row};

/// A deletion that loses more nodes than this is a wreck.
pub(super) const TOLERATED: usize = 20;

/// How many named nodes that lay wholly outside `deleted` are not there afterwards, with the same
/// kind and the same text.
pub(super) fn lost_nodes(before: &Outline, after: &Outline, deleted: Range<usize>) -> usize {
    let named = after.0.iter().filter(|row| row.is_named);
    let kept: HashSet<_> = named
        .map(|row| (row.kind, row.range.start_byte, row.range.end_byte))
        .collect();
    let is_lost = |row: &&Row| {
        let (start, end) = (row.range.start_byte, row.range.end_byte);
        let shift = match () {
            () if end <= deleted.start => 0,
            () if start >= deleted.end => deleted.len(),
            () => return false,
        };
        row.is_named && !kept.contains(&(row.kind, start - shift, end - shift))
    };
    before.0.iter().filter(is_lost).count()
}
