//! All the attempts that are under way.
//!
//! They form a stack, in order of the depth at which they started and then of pattern. A node only
//! concerns those that started within a pattern's height of it, which are at the top, so the work for
//! one node does not grow with its depth.

mod allowance;
mod attempt;
mod delivery;
mod lists;
mod offer;

use std::cmp::Ordering;

use self::allowance::Exhausted;
pub(super) use self::attempt::AttemptKey;
use self::attempt::{Attempt, NOWHERE, Partial, Waiting, Workshop};
use self::lists::Lists;
use self::offer::Batch;
pub(super) use self::offer::Offer;
use super::ancestors::Level;
use crate::query::automaton::COMPLETE;

/// How many captures may be stored before those of dead partial matches are first swept away.
const FIRST_SWEEP: usize = 1 << 14;

pub(super) struct Completed {
    pub key: AttemptKey,
    pub partial: Partial,
}

/// What holds for one attempt together with all those below it.
#[derive(Clone, Copy)]
struct Summary {
    /// The start and pattern of the earliest capture to deliver, and the attempt that has it.
    earliest: (u32, u32, usize),
    holding: usize,
}

impl Summary {
    const NONE: Self = Self {
        earliest: (NOWHERE, 0, 0),
        holding: 0,
    };
}

#[derive(Default)]
pub(super) struct Attempts<'t> {
    stack: Vec<Attempt>,
    summaries: Vec<Summary>,
    spare: Vec<Attempt>,
    workshop: Workshop,
    batches: Vec<Batch>,
    advanced: Vec<Partial>,
    pub lists: Lists<'t>,
    /// How many captures and partial matches were live at the last sweep of `lists`.
    swept: usize,
    /// Released matches, for the scan to collect.
    pub completed: Vec<Completed>,
    /// Whether a held match may be free at the next node.
    pub is_unsettled: bool,
    pub has_overflowed: bool,
}

impl<'t> Attempts<'t> {
    /// The start and pattern of the earliest capture that a partial match has yet to deliver.
    #[inline]
    pub fn earliest_capture(&self) -> Option<(u32, u32)> {
        let (start, pattern, _) = self.summaries.last()?.earliest;
        (start != NOWHERE).then_some((start, pattern))
    }

    /// How many partial matches hold captures.
    pub fn holding(&self) -> usize {
        self.summaries.last().map_or(0, |summary| summary.holding)
    }

    /// Whether they have done enough work for a call of the progress callback. If so, they count anew.
    #[inline]
    pub fn take_report(&mut self) -> bool {
        self.workshop.allowance.take_report()
    }

    /// The first attempt that can have business at `depth`, given the height of the patterns.
    fn first_near(&self, depth: usize, height: usize) -> usize {
        let far = self
            .stack
            .iter()
            .rposition(|attempt| attempt.key.depth + height < depth);
        far.map_or(0, |index| index + 1)
    }

    fn find(&self, key: AttemptKey) -> Result<usize, usize> {
        match self.stack.last().map(|top| top.key.cmp(&key)) {
            None | Some(Ordering::Less) => Err(self.stack.len()),
            Some(Ordering::Equal) => Ok(self.stack.len() - 1),
            Some(Ordering::Greater) => self.stack.binary_search_by_key(&key, |attempt| attempt.key),
        }
    }

    fn find_or_add(&mut self, key: AttemptKey) -> usize {
        self.find(key).unwrap_or_else(|index| {
            let spare = self.spare.pop().unwrap_or_default();
            self.stack.insert(index, Attempt { key, ..spare });
            index
        })
    }

    fn settle(&mut self, index: usize) {
        let attempt = &mut self.stack[index];
        let key = attempt.key;
        let release = |partial| self.completed.push(Completed { key, partial });
        if let Err(Exhausted) = attempt.settle(&self.lists, &mut self.workshop, release) {
            self.give_up(index);
        }
    }

    fn give_up(&mut self, index: usize) {
        self.stack[index].retain(&mut self.workshop, |_| false);
        self.has_overflowed = true;
    }

    /// Says at which of the ancestors' children the scan must call again.
    pub fn mark_watched(&self, levels: &mut [Level], height: usize) {
        let depth = levels.len() - 1;
        levels[depth - 1].is_watched = false;
        for attempt in &self.stack[self.first_near(depth, height)..] {
            for waiting in &attempt.waiting {
                levels[waiting.depth - 1].is_watched = true;
            }
        }
    }

    /// Ends all that waits among the children of the node at `depth`.
    pub fn leave(&mut self, depth: usize, height: usize) {
        let first = self.first_near(depth + 1, height);
        for index in first..self.stack.len() {
            let attempt = &mut self.stack[index];
            attempt.retain(&mut self.workshop, |waiting| {
                waiting.depth <= depth || waiting.element == COMPLETE
            });
            if attempt.key.depth > depth {
                self.settle(index);
            } else if attempt.is_unsettled {
                self.is_unsettled |= attempt.has_complete();
            }
        }
        self.tidy(first);
    }

    #[inline]
    pub fn clear_completed(&mut self) {
        self.completed.clear();
        if self.stack.is_empty() {
            self.lists.clear();
            self.swept = 0;
        } else if self.lists.len() > FIRST_SWEEP + 2 * self.swept {
            self.sweep();
        }
    }

    #[cold]
    fn sweep(&mut self) {
        let groups = self
            .stack
            .iter_mut()
            .flat_map(|attempt| &mut attempt.waiting);
        let partials = groups.flat_map(|waiting| &mut waiting.partials);
        let live: Vec<_> = partials.map(|partial| &mut partial.list).collect();
        let count = live.len();
        self.lists.keep_only(live);
        self.swept = self.lists.len() + count;
    }

    /// How many captures and partial matches are live, at least. It is worked out only now and then.
    #[inline]
    pub fn size(&self) -> usize {
        self.swept.max(self.holding())
    }

    /// The pattern with the most partial matches.
    pub fn busiest_pattern(&self, pattern_count: usize) -> Option<u32> {
        let mut counts = vec![0; pattern_count];
        for attempt in &self.stack {
            counts[attempt.key.pattern as usize] +=
                attempt.waiting.iter().map(Waiting::holding).sum::<usize>();
        }
        (0..pattern_count as u32).max_by_key(|&pattern| counts[pattern as usize])
    }

    /// Drops all the partial matches of a pattern.
    pub fn give_up_pattern(&mut self, pattern: u32) {
        self.stack.retain(|attempt| attempt.key.pattern != pattern);
        self.tidy(0);
        self.sweep();
    }

    /// After a change to the attempts from `first` on, drops the empty ones and sums up the rest.
    fn tidy(&mut self, first: usize) {
        self.summaries.truncate(first);
        let mut summary = self.summaries.last().copied().unwrap_or(Summary::NONE);
        for index in first..self.stack.len() {
            let (attempt, kept) = (&self.stack[index], self.summaries.len());
            if attempt.waiting.is_empty() {
                continue;
            }
            for waiting in &attempt.waiting {
                summary.earliest =
                    summary
                        .earliest
                        .min((waiting.earliest, attempt.key.pattern, kept));
                summary.holding += waiting.holding();
            }
            self.summaries.push(summary);
            if kept != index {
                self.stack.swap(kept, index);
            }
        }
        while self.stack.len() > self.summaries.len() {
            self.spare.extend(self.stack.pop());
        }
    }
}
