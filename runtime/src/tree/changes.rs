//! Finds where two trees differ.
//!
//! Both trees are swept from left to right at once. Between one node boundary and the next, the
//! text has changed if its enclosing nodes differ. A block that both trees have at the same offset
//! is stepped over, so the work is in proportion to what was parsed again.

use std::sync::Arc;

use super::TreeInner;
use super::place::Place;
use super::walk::Walk;
use crate::ids::SymbolId;
use crate::position::{Position, Span};

pub(super) fn between(old: &TreeInner, new: &TreeInner) -> Vec<Span> {
    let mut sides = [Side::new(old), Side::new(new)];
    let mut changes: Vec<Span> = Vec::new();
    // How many of the outermost open nodes agree.
    let mut shared = 0;
    let mut differs_since: Option<Position> = None;

    while let Some(next) = next_side(&sides) {
        let event = sides[next].event();
        if sides[0].is_at_same_block(&sides[1]) {
            sides.iter_mut().for_each(Side::pass);
            continue;
        }
        sides[next].take_event();
        let [a, b] = [&sides[0].open, &sides[1].open];
        shared = shared.min(a.len()).min(b.len());
        while a
            .get(shared)
            .is_some_and(|kind| b.get(shared) == Some(kind))
        {
            shared += 1;
        }
        match (differs_since, shared < a.len().max(b.len())) {
            (None, true) => differs_since = Some(event.position()),
            (Some(start), false) => {
                differs_since = None;
                if event.byte() > start.byte {
                    let end = event.position();
                    match changes.last_mut() {
                        Some(last) if last.end.byte >= start.byte => last.end = end,
                        _ => changes.push(Span { start, end }),
                    }
                }
            }
            _ => {}
        }
    }
    changes
}

/// The side whose next event comes first. At one offset nodes close before any opens, and of two
/// that open the longer goes first, so that both sides arrive at a shared block together.
fn next_side(sides: &[Side<'_>; 2]) -> Option<usize> {
    (0..2)
        .filter(|&side| !sides[side].is_done)
        .min_by_key(|&side| {
            let event = sides[side].event();
            let height = event.place.linked().map_or(u32::MAX, |block| block.height);
            (
                event.byte(),
                !event.closes,
                !event.place.end_byte(),
                !height,
            )
        })
}

#[derive(Clone, Copy)]
struct Event<'t> {
    place: Place<'t>,
    closes: bool,
}

impl Event<'_> {
    fn byte(self) -> u32 {
        if self.closes {
            self.place.end_byte()
        } else {
            self.place.start_byte()
        }
    }

    fn position(self) -> Position {
        if self.closes {
            self.place.end()
        } else {
            self.place.start()
        }
    }
}

struct Side<'t> {
    inner: &'t TreeInner,
    walk: Walk<'t>,
    closes: bool,
    is_done: bool,
    /// The kind and the grammar symbol of each node that encloses the sweep.
    open: Vec<(SymbolId, u16)>,
}

impl<'t> Side<'t> {
    fn new(inner: &'t TreeInner) -> Self {
        let walk = Walk::new(Place::new(&inner.root, Position::default()));
        Self {
            inner,
            walk,
            closes: false,
            is_done: false,
            open: Vec::new(),
        }
    }

    fn event(&self) -> Event<'t> {
        Event {
            place: self.walk.at.place,
            closes: self.closes,
        }
    }

    fn is_at_same_block(&self, other: &Self) -> bool {
        let (a, b) = (self.walk.at.place, other.walk.at.place);
        !(self.closes || other.closes)
            && a.linked()
                .zip(b.linked())
                .is_some_and(|(a, b)| Arc::ptr_eq(a, b))
            && a.start_byte() == b.start_byte()
    }

    fn take_event(&mut self) {
        let place = self.walk.at.place;
        let is_node = !place.data().is_special();
        if self.closes {
            self.open.truncate(self.open.len() - usize::from(is_node));
            return self.pass();
        }
        if is_node {
            let node = super::Node {
                inner: self.inner,
                place,
            };
            self.open.push((place.data().kind, node.grammar_id()));
        }
        self.closes = !self.walk.down();
    }

    /// Leaves the current record behind.
    fn pass(&mut self) {
        self.closes = !self.walk.forward();
        self.is_done = self.closes && !self.walk.up();
    }
}
