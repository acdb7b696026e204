//! All the attempts that are under way.
//!
//! They form a stack, in order of the depth at which they started and then of pattern. A node only
//! concerns those that started within a pattern's height of it, which are at the top, so the work for
//! one node does not grow with its depth.

use std::ops::Range;

use super::attempt::{Arrivals, Attempt, Exhausted, NOWHERE, Partial, Waiting, Workshop};
use super::bounds::Bounds;
use super::captures::Lists;
use super::trail::{Level, Trail};
use crate::language::ERROR;
use crate::query::automaton::{COMPLETE, Gap};
use crate::query::plan::Start;
use crate::query::syntax::ElementId;
use crate::query::{Query, QueryCapture};

/// A partial match with more captures, or in a larger group, is not shown before it is complete, as
/// each showing takes time in proportion to both.
const MOST_SHOWN: usize = 64;

/// The node that is on offer, which is the innermost of the trail.
pub(super) struct Step<'a, 't> {
    pub query: &'a Query,
    pub bounds: &'a Bounds,
    pub trail: &'a Trail<'t>,
    /// Whether captures before the range count as delivered.
    pub skips_passed: bool,
}

pub(super) struct Completed {
    pub depth: usize,
    pub pattern: u32,
    pub partial: Partial,
}

/// A partial match that is sure to complete, and holds the earliest capture.
pub(super) struct Assured {
    pub pattern: u32,
    pub id: u32,
    /// Its attempt, its group in that, and its index in that.
    address: [usize; 3],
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

/// Some partial matches that have taken the node for one element.
struct Batch {
    depth: usize,
    pattern: u32,
    element: ElementId,
    partials: Range<usize>,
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

    /// The first attempt that can have business at `depth`, given the height of the patterns.
    fn first_near(&self, depth: usize, height: usize) -> usize {
        let far = self
            .stack
            .iter()
            .rposition(|attempt| attempt.depth + height < depth);
        far.map_or(0, |index| index + 1)
    }

    /// Offers a node to all that wait at its depth, and begins new matches at it. Says whether one
    /// has become sure to complete.
    pub fn offer(&mut self, step: &Step<'_, 't>, starts: &[Start], height: usize) -> bool {
        let first = self.first_near(step.trail.depth(), height + 1);
        self.batches.clear();
        self.advanced.clear();
        for index in first..self.stack.len() {
            self.advance(index, step);
        }
        for start in starts {
            self.begin(start, step);
        }
        let mut is_assured = false;
        for index in 0..self.batches.len() {
            is_assured |= self.follow(index, step);
        }
        for index in first..self.stack.len() {
            if self.stack[index].is_unsettled {
                self.settle(index);
            }
        }
        self.is_unsettled = false;
        self.tidy(first);
        is_assured
    }

    /// Makes a batch of each group that the node fits, and drops those that cannot wait longer.
    fn advance(&mut self, index: usize, step: &Step<'_, 't>) {
        let (trail, depth) = (step.trail, step.trail.depth());
        let level = &trail.levels[depth];
        let attempt = &mut self.stack[index];
        let (start_depth, pattern) = (attempt.depth, attempt.pattern);
        self.workshop.allowance.earn();
        attempt.retain(&mut self.workshop, |waiting| {
            if waiting.depth != depth || waiting.element == COMPLETE || !level.standing.is_contained
            {
                return true;
            }
            let test = &step.query.element(waiting.element).test;
            let fits = trail.fits(test, level, depth);
            if fits {
                let first = self.advanced.len();
                self.advanced.extend_from_slice(&waiting.partials);
                self.batches.push(Batch {
                    depth: start_depth,
                    pattern,
                    element: waiting.element,
                    partials: first..self.advanced.len(),
                });
            }
            (!fits || step.query.tries_every_fit[waiting.element as usize])
                && (waiting.gap == Gap::Any
                    || (waiting.gap == Gap::Anonymous && !trail.is_named(level)))
                && match test.field != 0 && test.field == level.field {
                    true => trail.has_later_in_field(level, depth),
                    false => trail.has_later_sibling(level, depth),
                }
        });
    }

    fn begin(&mut self, start: &Start, step: &Step<'_, 't>) {
        let (trail, depth) = (step.trail, step.trail.depth());
        let (level, parent) = (&trail.levels[depth], &trail.levels[depth - 1]);
        let is_allowed = if start.is_rooted {
            level.standing.may_start
        } else {
            let parent_allows = match start.root {
                Some(_) => depth > 1 && parent.standing.may_start,
                None => parent.standing.is_in_range && step.bounds.allows_start_at(depth),
            };
            parent_allows && parent.kind != ERROR && level.standing.is_contained
        };
        if !is_allowed
            || (start.element != COMPLETE
                && !trail.fits(&step.query.element(start.element).test, level, depth))
        {
            return;
        }
        let index = self.advanced.len();
        self.advanced.push(Partial::NEW);
        if let Some(root) = start.root {
            self.capture(index..index + 1, root, parent, step);
        }
        // An empty match is an attempt of its own, which no longer match holds back.
        self.batches.push(Batch {
            depth: depth + usize::from(start.element == COMPLETE)
                - usize::from(start.root.is_some()),
            pattern: start.pattern,
            element: start.element,
            partials: index..index + 1,
        });
    }

    /// Adds the captures of `element` on the node of `level` to some of `advanced`. False if it has none.
    fn capture(
        &mut self,
        partials: Range<usize>,
        element: ElementId,
        level: &Level,
        step: &Step<'_, 't>,
    ) -> bool {
        let captures = &step.query.element(element).captures;
        if captures.is_empty() {
            return false;
        }
        let node = step.trail.node(step.trail.place(level));
        let (start, count) = (node.place.start_byte(), captures.len() as u32);
        let is_passed = step.skips_passed && step.bounds.has_passed(node.place);
        for partial in &mut self.advanced[partials] {
            if partial.length == 0 {
                partial.first_start = start;
            }
            if partial.delivered == partial.length && is_passed {
                partial.delivered += count;
            } else if partial.delivered == partial.length {
                partial.next_start = start;
            }
            for &capture in captures {
                partial.list = self
                    .lists
                    .push(partial.list, node, level.order, element, capture);
            }
            partial.length += count;
        }
        true
    }

    /// Moves a batch along its element's edges. Says whether one of them is sure to complete.
    fn follow(&mut self, batch: usize, step: &Step<'_, 't>) -> bool {
        let Batch {
            depth,
            pattern,
            element,
            ref partials,
        } = self.batches[batch];
        let (query, trail, partials) = (step.query, step.trail, partials.clone());
        let level = &trail.levels[trail.depth()];
        let has_captured =
            element != COMPLETE && self.capture(partials.clone(), element, level, step);
        let index = self.find_or_add(depth, pattern);
        let arrivals = Arrivals {
            partials: &self.advanced[partials],
            order: level.order,
            has_captured,
        };
        let mut is_assured = false;
        for edge in query.automaton.follow(element) {
            let is_broken = |at: usize| {
                edge.last_at >> (at - depth) & 1 != 0
                    && trail.has_later_named(&trail.levels[at], at)
            };
            if edge.last_at != 0 && (depth..=trail.depth()).any(is_broken) {
                continue;
            }
            let below = if edge.to == COMPLETE {
                0
            } else {
                query.element(edge.to).depth.into()
            };
            is_assured |= edge.to == COMPLETE || query.outlooks[edge.to as usize].will_complete;
            let target = (edge.to, edge.gap, depth + below);
            if let Err(Exhausted) =
                self.stack[index].admit(target, &arrivals, &self.lists, &mut self.workshop)
            {
                self.give_up(index);
                break;
            }
        }
        is_assured
    }

    fn find_or_add(&mut self, depth: usize, pattern: u32) -> usize {
        let key = |attempt: &Attempt| (attempt.depth, attempt.pattern);
        let before = self
            .stack
            .iter()
            .rposition(|attempt| key(attempt) < (depth, pattern));
        let index = before.map_or(0, |index| index + 1);
        if self.stack.get(index).map(key) != Some((depth, pattern)) {
            let spare = self.spare.pop().unwrap_or_default();
            self.stack.insert(
                index,
                Attempt {
                    depth,
                    pattern,
                    ..spare
                },
            );
        }
        index
    }

    fn settle(&mut self, index: usize) {
        let attempt = &mut self.stack[index];
        let (depth, pattern) = (attempt.depth, attempt.pattern);
        let release = |partial| {
            self.completed.push(Completed {
                depth,
                pattern,
                partial,
            })
        };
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
            if attempt.depth > depth {
                self.settle(index);
            } else if attempt.is_unsettled {
                self.is_unsettled |= attempt
                    .waiting
                    .iter()
                    .any(|waiting| waiting.element == COMPLETE);
            }
        }
        self.tidy(first);
    }

    #[inline]
    pub fn clear_completed(&mut self) {
        self.completed.clear();
        if self.stack.is_empty() {
            self.lists.clear();
        }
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
                summary.earliest = summary
                    .earliest
                    .min((waiting.earliest, attempt.pattern, kept));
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

    /// The attempt and group that hold the earliest capture. Of several, the group furthest on.
    fn earliest_group(&self) -> Option<(usize, usize, &Waiting)> {
        let (start, _) = self.earliest_capture()?;
        let attempt = self.summaries.last()?.earliest.2;
        (self.stack[attempt].waiting.iter().enumerate())
            .filter(|(_, waiting)| waiting.earliest == start)
            .max_by_key(|(_, waiting)| waiting.element)
            .map(|(group, waiting)| (attempt, group, waiting))
    }

    pub fn assured(&self, query: &Query) -> Option<Assured> {
        let (attempt, group, waiting) = self.earliest_group()?;
        if waiting.gap != Gap::Any
            || waiting.partials.len() > MOST_SHOWN
            || !query.outlooks.get(waiting.element as usize)?.will_complete
        {
            return None;
        }
        let index = waiting
            .partials
            .iter()
            .position(|partial| partial.next_start == waiting.earliest)?;
        let partial = waiting.partials[index];
        (partial.length as usize <= MOST_SHOWN).then_some(Assured {
            pattern: self.stack[attempt].pattern,
            id: partial.id,
            address: [attempt, group, index],
        })
    }

    /// Writes out the captures so far of an assured match. Returns the index of the one now delivered.
    pub fn deliver(
        &mut self,
        assured: &Assured,
        id: u32,
        captures: &mut Vec<QueryCapture<'t>>,
    ) -> usize {
        let [attempt, group, index] = assured.address;
        let waiting = &mut self.stack[attempt].waiting[group];
        let partial = &mut waiting.partials[index];
        self.lists.read(partial.list, captures);
        let shown = partial.delivered as usize;
        (partial.id, partial.delivered) = (id, partial.delivered + 1);
        partial.next_start = captures
            .get(shown + 1)
            .map_or(NOWHERE, |next| next.node.place.start_byte());
        waiting.recount();
        self.tidy(attempt);
        shown
    }

    /// Drops the partial match with the earliest capture. False if there is none.
    pub fn abandon_earliest(&mut self) -> bool {
        let Some((attempt, group, _)) = self.earliest_group() else {
            return false;
        };
        let waiting = &mut self.stack[attempt].waiting[group];
        let index = waiting
            .partials
            .iter()
            .position(|partial| partial.next_start == waiting.earliest);
        waiting.partials.remove(index.unwrap_or(0));
        waiting.recount();
        self.stack[attempt].retain(&mut self.workshop, |_| true);
        self.tidy(attempt);
        true
    }

    /// Drops the partial matches with this id, which all come from one attempt.
    pub fn remove(&mut self, id: u32) {
        let has_id = |waiting: &Waiting| waiting.partials.iter().any(|partial| partial.id == id);
        let Some(index) = self
            .stack
            .iter()
            .rposition(|attempt| attempt.waiting.iter().any(has_id))
        else {
            return;
        };
        for waiting in &mut self.stack[index].waiting {
            waiting.partials.retain(|partial| partial.id != id);
            waiting.recount();
        }
        self.stack[index].retain(&mut self.workshop, |_| true);
        self.tidy(index);
    }
}
