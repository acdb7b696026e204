//! Keeps a node from [`root_node_with_offset`](super::Tree::root_node_with_offset) moved on its way up.
//!
//! A node knows only where its own block starts, and the link to that block is found at the tree's own
//! position. The difference gives the offset's byte and row. Its column shows only on the first row,
//! so the tree remembers the offsets that it has been asked for.

use std::collections::BTreeSet;
use std::sync::{OnceLock, PoisonError, RwLock};

use super::place::Place;
use crate::position::{Extent, Position};

/// Each offset as its byte, row and column.
#[derive(Default)]
pub(super) struct Offsets(OnceLock<RwLock<BTreeSet<[u32; 3]>>>);

impl Offsets {
    #[inline]
    pub fn add(&self, offset: Position) {
        if offset != Position::default() {
            let known = self.0.get_or_init(RwLock::default).write();
            let Extent { row, column } = offset.point;
            (known.unwrap_or_else(PoisonError::into_inner)).insert([offset.byte, row, column]);
        }
    }

    /// Moves `link`, which leads to the block of `place`, by the offset that `place` was moved by.
    #[inline]
    pub fn carry<'t>(&self, place: Place<'t>, link: Place<'t>) -> Place<'t> {
        match self.0.get().and_then(|known| offset_of(known, place, link)) {
            Some(offset) => Place {
                byte: link.byte.wrapping_add(offset.byte),
                point: offset.point.plus(link.point),
                ..link
            },
            None => link,
        }
    }
}

#[cold]
fn offset_of(
    known: &RwLock<BTreeSet<[u32; 3]>>,
    place: Place<'_>,
    link: Place<'_>,
) -> Option<Position> {
    let unmoved = link.start();
    let byte = place.byte.wrapping_sub(unmoved.byte);
    let row = place.point.row.wrapping_sub(unmoved.point.row);
    if place.pivot != Place::NO_PIVOT || (byte == 0 && place.point == unmoved.point) {
        return None;
    }
    let known = known.read().unwrap_or_else(PoisonError::into_inner);
    let candidates = known.range([byte, row, 0]..=[byte, row, u32::MAX]);
    let point = candidates
        .map(|&[_, row, column]| Extent { row, column })
        .find(|point| point.plus(unmoved.point) == place.point)?;
    Some(Position { byte, point })
}
