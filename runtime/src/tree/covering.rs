//! Finding the smallest node that covers a range.

use super::Node;
use super::navigation::Among;
use super::place::{Choice, Place, Threshold};
use crate::language::ERROR;
use crate::language::provenance::Tag;
use crate::position::{Extent, Point, narrow};

impl<'tree> Node<'tree> {
    /// The smallest node under this one that covers the bytes from `start` to `end`, or else this
    /// one. Between two tokens, an empty range belongs to the second.
    #[must_use]
    pub fn descendant_for_byte_range(&self, start: usize, end: usize) -> Option<Self> {
        self.covering_bytes(start, end, Among::All)
    }

    /// Like [`Self::descendant_for_byte_range`], among named nodes.
    #[must_use]
    pub fn named_descendant_for_byte_range(&self, start: usize, end: usize) -> Option<Self> {
        self.covering_bytes(start, end, Among::Named)
    }

    /// Like [`Self::descendant_for_byte_range`], with points.
    #[must_use]
    pub fn descendant_for_point_range(&self, start: Point, end: Point) -> Option<Self> {
        self.covering_points(start.into(), end.into(), Among::All)
    }

    /// Like [`Self::descendant_for_point_range`], among named nodes.
    #[must_use]
    pub fn named_descendant_for_point_range(&self, start: Point, end: Point) -> Option<Self> {
        self.covering_points(start.into(), end.into(), Among::Named)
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

    fn covering_bytes(&self, start: usize, end: usize, among: Among) -> Option<Self> {
        let [start, end] = [start, end].map(narrow);
        (start <= end)
            .then(|| self.covering(Threshold::of_byte(start), Threshold::of_byte(end), among))
    }

    fn covering_points(&self, start: Extent, end: Extent, among: Among) -> Option<Self> {
        let first = (start <= end).then(|| self.place.threshold_at(start))?;
        let last = if start == end {
            first
        } else {
            self.place.threshold_at(end)
        };
        Some(self.covering(first, last, among))
    }

    fn covering(&self, start: Threshold, end: Threshold, among: Among) -> Self {
        let choose = &mut |place: Place<'tree>| {
            let place_end = place.end_byte();
            if place.start_byte() >= start.past {
                Choice::Skip
            } else if place.linked().is_some() {
                Choice::Enter
            } else if place_end >= start.past
                || (place.start_byte() == place_end && !self.is_trailing(place))
            {
                Choice::Take
            } else {
                Choice::Skip
            }
        };
        let (mut best, mut current) = (self.place, self.place);
        while let Some((child, _)) = current.children().find_past(end.at, choose) {
            current = child;
            if self.is_among(child, among) {
                best = child;
            }
        }
        self.at(best)
    }
}
