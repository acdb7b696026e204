//! Keeps a token that never ends from being read again from each of its openers.
//!
//! In `/* /* /* …` the lexer runs to the end of the text each time before it settles for `/`. But a
//! DFA in the same state at the same offset has the same future. So a long run that found nothing
//! leaves its state at every few offsets, and a later run that meets one of those stops there. This is
//! Reps's linear-time maximal munch, thinned out.

use crate::ids::LexStateId;
use std::collections::HashMap;

/// States are compared at the first character from each multiple of this on.
pub(super) const INTERVAL: u32 = 32;
/// A run that found nothing is kept if it passed this many such places.
const LONG_RUN: usize = 8;

#[derive(Default)]
pub(crate) struct DeadEnds {
    /// Where a run that is at some offset in some state will stop.
    stops: HashMap<(u32, LexStateId), u32>,
    /// No key lies past this offset.
    horizon: u32,
    /// The places that the run under way has passed since it last found or skipped anything.
    trail: Vec<(u32, LexStateId)>,
}

impl DeadEnds {
    pub fn bytes(&self) -> usize {
        self.stops.capacity() * size_of::<((u32, LexStateId), u32)>()
    }

    /// Forgets all, for another text.
    pub fn clear(&mut self) {
        if self.horizon > 0 {
            *self = Self::default();
        }
    }

    /// Whether a run from `at` could meet a dead end.
    #[inline]
    pub fn lie_beyond(&self, at: u32) -> bool {
        at < self.horizon
    }

    #[inline]
    pub(super) fn start_over(&mut self) {
        self.trail.clear();
    }

    /// Notes a place on the run under way, and returns where that will stop if it is a dead end.
    pub(super) fn pass(&mut self, at: u32, state: LexStateId) -> Option<u32> {
        if self.lie_beyond(at)
            && let Some(&stop) = self.stops.get(&(at, state))
        {
            self.keep_trail(stop);
            return Some(stop);
        }
        self.trail.push((at, state));
        None
    }

    /// Ends the run under way.
    #[inline]
    pub(super) fn stop(&mut self, at: u32) {
        if self.trail.len() >= LONG_RUN {
            self.keep_trail(at);
        }
    }

    fn keep_trail(&mut self, stop: u32) {
        self.horizon = self.horizon.max(stop);
        (self.stops).extend(self.trail.drain(..).map(|place| (place, stop)));
    }
}
