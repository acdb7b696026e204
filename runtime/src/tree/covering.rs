//! Finding the smallest node that covers a range.

use super::Node;
use super::navigation::Among;
use super::place::{Choice, Place};
use crate::ids::FieldId;
use crate::language::ERROR;
use crate::language::provenance::Tag;
use crate::position::{Extent, Point, narrow};

impl<'tree> Node<'tree> {
    /// The smallest node under this one that covers the bytes from `start` to `end`, or else this
    /// one. Between two tokens, an empty range belongs to the second.
    #[must_use]
    pub fn descendant_for_byte_range(&self, start: usize, end: usize) -> Option<Self> {
        self.covering(
            (narrow(start), narrow(end)),
            Among::All,
            Place::start_byte,
            Place::end_byte,
        )
    }

    /// Like [`Self::descendant_for_byte_range`], among named nodes.
    #[must_use]
    pub fn named_descendant_for_byte_range(&self, start: usize, end: usize) -> Option<Self> {
        self.covering(
            (narrow(start), narrow(end)),
            Among::Named,
            Place::start_byte,
            Place::end_byte,
        )
    }

    /// Like [`Self::descendant_for_byte_range`], with points.
    #[must_use]
    pub fn descendant_for_point_range(&self, start: Point, end: Point) -> Option<Self> {
        let range: (Extent, Extent) = (start.into(), end.into());
        self.covering(range, Among::All, Place::start_point, Place::end_point)
    }

    /// Like [`Self::descendant_for_point_range`], among named nodes.
    #[must_use]
    pub fn named_descendant_for_point_range(&self, start: Point, end: Point) -> Option<Self> {
        let range: (Extent, Extent) = (start.into(), end.into());
        self.covering(range, Among::Named, Place::start_point, Place::end_point)
    }

    fn is_trailing(&self, place: Place<'_>) -> bool {
        let data = place.data();
        data.kind != ERROR
            && self
                .grammar()
                .provenances
                .tags(data.provenance)
                .contains(&Tag::Trailing)
    }

    fn covering<T: Ord + Copy>(
        &self,
        (start, end): (T, T),
        among: Among,
        start_of: impl Fn(Place<'tree>) -> T,
        end_of: impl Fn(Place<'tree>) -> T,
    ) -> Option<Self> {
        if start > end {
            return None;
        }
        let mut choose = |place: Place<'tree>| {
            let place_end = end_of(place);
            if place_end < end || start_of(place) > start {
                Choice::Skip
            } else if place.linked().is_some() {
                Choice::Enter
            } else if place_end > start
                || (place.start_byte() == place.end_byte() && !self.is_trailing(place))
            {
                Choice::Take
            } else {
                Choice::Skip
            }
        };
        let (mut best, mut current) = (self.place, self.place);
        while let Some((child, _)) = current.inside(FieldId::NONE).find(&mut choose) {
            current = child;
            if self.is_among(child, among) {
                best = child;
            }
        }
        Some(self.at(best))
    }
}
