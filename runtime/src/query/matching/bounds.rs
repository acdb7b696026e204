//! The ranges and limits that a cursor sets on a run.

use std::ops::Range;

use crate::position::{Extent, Point, narrow};
use crate::query::plan::KindPlan;
use crate::tree::place::{Place, Threshold};

const LAST_POINT: Extent = Extent {
    row: u32::MAX,
    column: u32::MAX,
};

/// A range of bytes and one of points, which both apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Window {
    bytes: (u32, u32),
    points: (Extent, Extent),
    /// Both ranges in one, once it is [fitted](Self::fit) to a tree. Points take time to work out.
    start: Threshold,
    end: Threshold,
}

impl Window {
    const EVERYTHING: Self = Self {
        bytes: (0, u32::MAX),
        points: (Extent { row: 0, column: 0 }, LAST_POINT),
        start: Threshold::of_byte(0),
        end: Threshold::of_byte(u32::MAX),
    };

    /// An end of 0 is no end. A range that ends before it starts is refused.
    pub fn set_bytes(&mut self, range: Range<usize>) {
        let end = if range.end == 0 {
            u32::MAX
        } else {
            narrow(range.end)
        };
        if narrow(range.start) <= end {
            self.bytes = (narrow(range.start), end);
        }
    }

    pub fn set_points(&mut self, range: Range<Point>) {
        let end = if range.end == Point::default() {
            LAST_POINT
        } else {
            range.end.into()
        };
        let start: Extent = range.start.into();
        if start <= end {
            self.points = (start, end);
        }
    }

    fn fit(&mut self, root: Place<'_>) {
        (self.start, self.end) = (
            Threshold::of_byte(self.bytes.0),
            Threshold::of_byte(self.bytes.1),
        );
        if self.points != Self::EVERYTHING.points {
            let (start, end) = (
                root.threshold_at(self.points.0),
                root.threshold_at(self.points.1),
            );
            (self.start.at, self.start.past) =
                (self.start.at.max(start.at), self.start.past.max(start.past));
            (self.end.at, self.end.past) = (self.end.at.min(end.at), self.end.past.min(end.past));
        }
    }

    /// Whether a record starts before the end.
    #[inline]
    pub fn ends_after(&self, place: Place<'_>) -> bool {
        place.start_byte() < self.end.at
    }

    /// Whether a record ends after the start, or also at it.
    #[inline]
    fn starts_before(&self, place: Place<'_>, or_at: bool) -> bool {
        place.end_byte()
            >= if or_at {
                self.start.at
            } else {
                self.start.past
            }
    }

    /// A link counts if it only touches the start, since a zero-width node may lie there.
    #[inline]
    pub fn intersects(&self, place: Place<'_>) -> bool {
        let may_touch = place.data().is_special() || place.start_byte() == place.end_byte();
        self.ends_after(place) && self.starts_before(place, may_touch)
    }

    #[inline]
    pub fn contains(&self, place: Place<'_>) -> bool {
        self.start.at <= place.start_byte() && place.end_byte() < self.end.past
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub range: Window,
    pub containing: Window,
    pub max_start_depth: u32,
    pub match_limit: u32,
    /// Whether any node is out of bounds.
    pub is_restricted: bool,
}

impl Default for Bounds {
    fn default() -> Self {
        Self {
            range: Window::EVERYTHING,
            containing: Window::EVERYTHING,
            max_start_depth: u32::MAX,
            match_limit: u32::MAX,
            is_restricted: false,
        }
    }
}

/// How a node stands towards the bounds.
#[derive(Clone, Copy)]
pub(super) struct Standing {
    pub is_in_range: bool,
    pub is_contained: bool,
    /// Whether a pattern may have it as its root.
    pub may_start: bool,
    /// How many levels below it a path may end that started within bounds.
    pub reach: u8,
    /// Whether all that is under it lies within bounds, so that the scan need not look at those.
    pub is_inside: bool,
}

impl Standing {
    pub const FREE: Self = Self {
        is_in_range: true,
        is_contained: true,
        may_start: true,
        reach: 0,
        is_inside: true,
    };
}

impl Bounds {
    pub fn change(&mut self, change: impl FnOnce(&mut Self)) {
        change(self);
        self.is_restricted = [self.range, self.containing] != [Window::EVERYTHING; 2]
            || self.max_start_depth != u32::MAX;
    }

    /// Gets ready for a run on a node.
    pub(super) fn fitted_to(mut self, root: Place<'_>) -> Self {
        self.range.fit(root);
        self.containing.fit(root);
        self
    }

    /// `depth` is 1 for the node that the run is on.
    #[inline]
    pub(super) fn allows_start_at(&self, depth: usize) -> bool {
        depth - 1 <= self.max_start_depth as usize
    }

    #[inline]
    pub(super) fn assess(
        &self,
        parent: Standing,
        place: Place<'_>,
        kind: &KindPlan,
        depth: usize,
    ) -> Standing {
        let is_in_range = parent.is_in_range && self.range.intersects(place);
        let is_contained = self.containing.contains(place);
        let may_start = is_in_range && is_contained && self.allows_start_at(depth);
        Standing {
            is_in_range,
            is_contained,
            may_start,
            is_inside: may_start
                && self.max_start_depth == u32::MAX
                && self.range.start.at <= place.start_byte()
                && place.end_byte() < self.range.end.at.min(self.containing.end.at),
            reach: (parent.reach.saturating_sub(1)).max(if may_start { kind.reach } else { 0 }),
        }
    }

    /// Whether a capture of this node belongs in the stream of captures.
    #[inline]
    pub(super) fn shows(&self, place: Place<'_>) -> bool {
        if self.is_restricted {
            self.range.ends_after(place) && self.range.starts_before(place, false)
        } else {
            place.byte != 0 || place.end_byte() != 0
        }
    }

    /// Whether a node lies before the range, so that no capture has to wait for its own.
    #[inline]
    pub(super) fn has_passed(&self, place: Place<'_>) -> bool {
        !self.range.starts_before(place, false)
    }
}
