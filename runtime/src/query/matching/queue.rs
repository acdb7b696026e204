//! Complete matches that have captures yet to deliver, and the ids of matches.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::attempts::AttemptKey;
use super::bounds::Bounds;
use crate::query::{QueryCapture, QueryMatch};

/// The id of a match that has not been shown yet.
pub(super) const NO_ID: u32 = u32::MAX;

#[derive(Default)]
struct Stored<'t> {
    pattern: u32,
    id: u32,
    /// The index of the next capture to deliver.
    next: usize,
    /// How many captures it had when it joined the line, or else 0.
    size: usize,
    captures: Vec<QueryCapture<'t>>,
}

/// A stored match's place in line. The order of the fields is the order of captures.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ticket {
    start: u32,
    pattern: u32,
    completion: u32,
    slot: u32,
}

/// A match that was shown with captures still to come.
struct Open {
    id: u32,
    is_removed: bool,
    /// The attempt that it is part of, if it was not complete.
    attempt: Option<AttemptKey>,
}

#[derive(Default)]
pub(super) struct Queue<'t> {
    /// Slots are used again, with the memory of their captures.
    slots: Vec<Stored<'t>>,
    free: Vec<u32>,
    line: BinaryHeap<Reverse<Ticket>>,
    completions: u32,
    /// How many captures the matches in line have.
    size: usize,
    /// The slot whose captures the current match has borrowed, which saves copying them.
    lent: Option<u32>,
    next_id: u32,
    /// In order of id.
    open: Vec<Open>,
    /// Whether any of them has been removed, without which they need not be searched.
    has_closed: bool,
}

impl<'t> Queue<'t> {
    #[inline]
    pub fn len(&self) -> usize {
        self.line.len()
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.size
    }

    #[inline]
    pub fn new_id(&mut self) -> u32 {
        let id = self.next_id;
        self.next_id = id.wrapping_add(1);
        id
    }

    /// A new id for a match that has more captures to come.
    pub fn open(&mut self, attempt: Option<AttemptKey>) -> u32 {
        let id = self.new_id();
        self.open.push(Open {
            id,
            is_removed: false,
            attempt,
        });
        id
    }

    /// Marks a match as removed. Returns the attempt that may still have it.
    #[inline]
    pub fn close(&mut self, id: u32) -> Option<AttemptKey> {
        let index = self.find_open(id)?;
        self.has_closed = true;
        self.open[index].is_removed = true;
        self.open[index].attempt.take()
    }

    fn is_closed(&self, id: u32) -> bool {
        self.has_closed
            && self
                .find_open(id)
                .is_some_and(|index| self.open[index].is_removed)
    }

    fn find_open(&self, id: u32) -> Option<usize> {
        self.open.binary_search_by_key(&id, |open| open.id).ok()
    }

    /// Forgets the open matches once none is in line or partial.
    pub fn tidy(&mut self, has_no_partials: bool) {
        if has_no_partials && self.line.is_empty() {
            self.open.clear();
            self.has_closed = false;
        }
    }

    /// A slot for a match, whose captures the caller fills in.
    pub fn store(&mut self, pattern: u32, id: u32, delivered: u32) -> u32 {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Stored::default());
            self.slots.len() as u32 - 1
        });
        let stored = &mut self.slots[slot as usize];
        (stored.pattern, stored.id, stored.next) = (pattern, id, delivered as usize);
        stored.captures.clear();
        slot
    }

    pub fn captures(&mut self, slot: u32) -> &mut Vec<QueryCapture<'t>> {
        &mut self.slots[slot as usize].captures
    }

    pub fn release(&mut self, slot: u32) {
        self.size -= std::mem::take(&mut self.slots[slot as usize].size);
        self.free.push(slot);
    }

    pub fn enqueue(&mut self, slot: u32) {
        self.completions = self.completions.wrapping_add(1);
        let stored = &mut self.slots[slot as usize];
        stored.size = stored.captures.len();
        self.size += stored.size;
        self.line_up(slot, self.completions);
    }

    /// Puts a match in line for its next capture, or frees its slot and returns false.
    fn line_up(&mut self, slot: u32, completion: u32) -> bool {
        let stored = &self.slots[slot as usize];
        let Some(next) = stored.captures.get(stored.next) else {
            self.release(slot);
            return false;
        };
        self.line.push(Reverse(Ticket {
            start: next.node.place.start_byte(),
            pattern: stored.pattern,
            completion,
            slot,
        }));
        true
    }

    /// The first match in line, for a caller that has switched from captures to matches.
    #[inline]
    pub fn pop_match(&mut self) -> Option<u32> {
        self.line.pop().map(|ticket| ticket.0.slot)
    }

    /// Makes a stored match current, and frees its slot.
    pub fn show_whole(&mut self, slot: u32, current: &mut QueryMatch<'_, 't>) {
        let id = self.new_id();
        let stored = &mut self.slots[slot as usize];
        std::mem::swap(current.reset(stored.pattern, id), &mut stored.captures);
        self.release(slot);
    }

    /// Makes the first capture in line current, unless one of a partial match comes before it.
    /// `blocker` is the start and pattern of that one.
    pub fn pop_capture(
        &mut self,
        blocker: Option<(u32, u32)>,
        bounds: &Bounds,
        current: &mut (QueryMatch<'_, 't>, usize),
    ) -> bool {
        while let Some(&Reverse(ticket)) = self.line.peek()
            && blocker.is_none_or(|blocker| (ticket.start, ticket.pattern) < blocker)
        {
            self.line.pop();
            let slot = ticket.slot as usize;
            let Stored { mut id, next, .. } = self.slots[slot];
            if self.is_closed(id) {
                self.release(ticket.slot);
                continue;
            }
            self.slots[slot].next += 1;
            let has_more = self.line_up(ticket.slot, ticket.completion);
            if !bounds.shows(self.slots[slot].captures[next].node.place) {
                continue;
            }
            if id == NO_ID {
                id = if has_more {
                    self.open(None)
                } else {
                    self.new_id()
                };
            }
            self.slots[slot].id = id;
            std::mem::swap(
                current.0.reset(ticket.pattern, id),
                &mut self.slots[slot].captures,
            );
            current.1 = next;
            self.lent = has_more.then_some(ticket.slot);
            return true;
        }
        false
    }

    /// Returns what the current match has borrowed.
    #[inline]
    pub fn take_back(&mut self, current: &mut QueryMatch<'_, 't>) {
        if let Some(slot) = self.lent.take() {
            std::mem::swap(current.captures_mut(), self.captures(slot));
        }
    }
}
