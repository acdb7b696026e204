//! Finds where two trees differ.
//!
//! Both trees are swept from left to right at once. Between one node boundary and the next, the
//! text has changed if its enclosing nodes differ. A block or a subtree that both trees have at the
//! same offset is stepped over, so the work is in proportion to what was parsed again.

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

    loop {
        if sides[0].is_at_same_subtree(&sides[1]) {
            sides.iter_mut().for_each(Side::pass);
            continue;
        }
        let keys = sides.each_ref().map(Side::key);
        let Some(first) = keys.into_iter().flatten().min() else {
            return changes;
        };
        let event = sides[usize::from(keys[0] != Some(first))].event();
        for (side, key) in sides.iter_mut().zip(keys) {
            if key == Some(first) {
                side.take_event();
            }
        }
        let [a, b] = [&sides[0].open, &sides[1].open];
        shared = shared.min(a.len()).min(b.len());
        while a
            .get(shared)
            .zip(b.get(shared))
            .is_some_and(|(a, b)| a.symbols == b.symbols)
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
        if differs_since.is_some() {
            // The sides differ for as long as the outermost difference lasts, whatever lies within it.
            let horizon = sides[0].horizon(shared).min(sides[1].horizon(shared));
            let deeper = sides.iter_mut().filter(|side| side.open.len() > shared);
            deeper.for_each(|side| side.pass_until(horizon.saturating_add(1)));
        }
    }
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
    /// The nodes that enclose the sweep.
    open: Vec<OpenNode>,
}

struct OpenNode {
    /// Its kind and its grammar symbol.
    symbols: (SymbolId, u16),
    end: u32,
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

    /// Orders events. At one offset nodes close before any opens, and of two that open the longer goes
    /// first, so that both sides arrive at what they share together.
    fn key(&self) -> Option<(u32, bool, u32, u32)> {
        let event = self.event();
        let height = event.place.linked().map_or(u32::MAX, |block| block.height);
        (!self.is_done).then(|| {
            (
                event.byte(),
                !event.closes,
                !event.place.end_byte(),
                !height,
            )
        })
    }

    /// Whether both sides are about to open records that are alike, with all that is under them.
    fn is_at_same_subtree(&self, other: &Self) -> bool {
        let (a, b) = (self.walk.at.place, other.walk.at.place);
        let bounds = |place: Place<'_>| (place.start_byte(), place.end_byte(), place.data().size());
        if self.closes || other.closes || bounds(a) != bounds(b) {
            return false;
        }
        // The low halves of offsets settle it only in a short stretch, and provenances only with the same tables.
        let is_short = a.end_byte().wrapping_sub(a.start_byte()) <= u16::MAX.into();
        if !(is_short || a.data().size() == 0)
            || !Arc::ptr_eq(&self.inner.grammar, &other.inner.grammar)
        {
            return false;
        }
        let shift = a.byte.wrapping_sub(b.byte) as u16;
        let [left, right] =
            [a, b].map(|it| &it.block.records[it.index()..it.block.after(it.index())]);
        left.iter().zip(right).all(|(left, right)| {
            (left.start.wrapping_add(shift), left.end.wrapping_add(shift))
                == (right.start, right.end)
                && match left.data.is_special() {
                    false => left.data == right.data,
                    true => (a.block.linked(left.data).zip(b.block.linked(right.data)))
                        .is_some_and(|(a, b)| Arc::ptr_eq(a, b)),
                }
        })
    }

    /// How far the node that encloses the sweep at some depth is sure to stay as it is, or stay absent.
    fn horizon(&self, depth: usize) -> u32 {
        match self.open.get(depth) {
            Some(node) => node.end,
            None if self.is_done => u32::MAX,
            None => self.event().byte(),
        }
    }

    /// Leaves behind the records that are next to open, as far as they end before `horizon`.
    fn pass_until(&mut self, horizon: u32) {
        while !self.closes && self.walk.at.place.end_byte() < horizon {
            self.pass();
        }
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
            self.open.push(OpenNode {
                symbols: (place.data().kind, node.grammar_id()),
                end: place.end_byte(),
            });
        }
        self.closes = !self.walk.down();
    }

    /// Leaves the current record behind.
    fn pass(&mut self) {
        self.closes = !self.walk.forward();
        self.is_done = self.closes && !self.walk.up();
    }
}
