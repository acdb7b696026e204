//! The partial matches of one pattern that started at one depth.
//!
//! Those that wait for the same element share a [`Waiting`], so a node is tested once however
//! many there are. The longest match wins by two rules. Of two that wait for the same element, one
//! whose captures include the other's displaces it. A complete match is held back while a partial one
//! includes its captures.

use super::super::queue::NO_ID;
use super::allowance::{Allowance, Exhausted, STEPS_PER_CAPTURE, STEPS_PER_PARTIAL};
use super::lists::{EMPTY, ListId, Lists};
use crate::query::automaton::{COMPLETE, Gap};
use crate::query::syntax::ElementId;
use crate::sort;

/// In place of an offset, for a capture that does not exist.
pub(super) const NOWHERE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(in super::super) struct Partial {
    pub list: ListId,
    pub length: u32,
    /// A bit for each capture, by a hash. It tells most partial matches apart without a look at the lists.
    pub signature: u64,
    /// How many of its captures have been delivered or passed over.
    pub delivered: u32,
    /// Where its first capture starts, and the first that is still to be delivered.
    pub first_start: u32,
    pub next_start: u32,
    pub id: u32,
}

impl Partial {
    pub const NEW: Self = Self {
        list: EMPTY,
        length: 0,
        signature: 0,
        delivered: 0,
        first_start: 0,
        next_start: NOWHERE,
        id: NO_ID,
    };
}

/// The partial matches that wait for one element.
pub(super) struct Waiting {
    pub element: ElementId,
    pub gap: Gap,
    /// The depth in the tree at which they wait. For complete ones, that at which they started.
    pub depth: usize,
    pub partials: Vec<Partial>,
    /// The least `next_start`.
    pub earliest: u32,
    /// The least and the greatest `length`.
    lengths: (u32, u32),
    /// The place in the scan of the last node at which any arrived.
    last_arrival: u32,
}

impl Waiting {
    fn note(&mut self, partial: Partial) {
        self.earliest = self.earliest.min(partial.next_start);
        self.lengths = (
            self.lengths.0.min(partial.length),
            self.lengths.1.max(partial.length),
        );
    }

    /// To be called after a change to `partials`.
    pub fn recount(&mut self) {
        (self.earliest, self.lengths) = (NOWHERE, (u32::MAX, 0));
        for index in 0..self.partials.len() {
            self.note(self.partials[index]);
        }
    }

    /// How many hold captures. One without any is alone, or the others would have displaced it.
    pub fn holding(&self) -> usize {
        if self.lengths.1 == 0 {
            0
        } else {
            self.partials.len()
        }
    }
}

/// Partial matches that have just taken a node. None includes another.
pub(super) struct Arrivals<'a> {
    pub partials: &'a [Partial],
    /// The node's place in the scan.
    pub order: u32,
    pub has_captured: bool,
}

/// What all attempts share.
#[derive(Default)]
pub(super) struct Workshop {
    pub allowance: Allowance,
    /// Emptied vectors, kept for their memory.
    spare: Vec<Vec<Partial>>,
    survivors: Vec<Partial>,
}

/// The depth in the tree at which an attempt started, and its pattern.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in super::super) struct AttemptKey {
    pub depth: usize,
    pub pattern: u32,
}

#[derive(Default)]
pub(super) struct Attempt {
    pub key: AttemptKey,
    /// In order of element, so that the complete ones come last.
    pub waiting: Vec<Waiting>,
    /// Whether a complete match may have become free.
    pub is_unsettled: bool,
}

impl Attempt {
    /// Drops those that wait for the elements which `keep` refuses, and empty groups.
    #[inline]
    pub fn retain(&mut self, workshop: &mut Workshop, mut keep: impl FnMut(&Waiting) -> bool) {
        self.waiting.retain_mut(|waiting| {
            let is_kept = !waiting.partials.is_empty() && keep(waiting);
            if !is_kept {
                waiting.partials.clear();
                workshop.spare.push(std::mem::take(&mut waiting.partials));
                self.is_unsettled = true;
            }
            is_kept
        });
    }

    /// Whether it holds back any complete matches.
    pub fn has_complete(&self) -> bool {
        self.waiting
            .last()
            .is_some_and(|last| last.element == COMPLETE)
    }

    /// Lets `arrivals` wait for an element at `depth`, as far as the longest match allows.
    pub fn admit(
        &mut self,
        (element, gap, depth): (ElementId, Gap, usize),
        arrivals: &Arrivals<'_>,
        lists: &Lists<'_>,
        workshop: &mut Workshop,
    ) -> Result<(), Exhausted> {
        self.is_unsettled = true;
        let Workshop {
            allowance,
            survivors,
            spare,
        } = workshop;
        allowance.spend(arrivals.partials.len() * STEPS_PER_PARTIAL)?;
        survivors.clear();
        survivors.extend_from_slice(arrivals.partials);
        let first = (self.waiting).partition_point(|waiting| waiting.element < element);
        let is_rival = |waiting: &&Waiting| waiting.element == element;
        let end = first + self.waiting[first..].iter().take_while(is_rival).count();
        for rivals in &mut self.waiting[first..end] {
            // No earlier arrival can have captured this node.
            let is_novel = arrivals.has_captured && rivals.last_arrival != arrivals.order;
            if can_displace(rivals.gap, gap) && !is_novel {
                drop_included(survivors, &rivals.partials, lists, allowance)?;
            }
            let longest = survivors.iter().map(|partial| partial.length).max();
            if can_displace(gap, rivals.gap)
                && longest >= Some(rivals.lengths.0 + u32::from(is_novel))
            {
                drop_included(&mut rivals.partials, survivors, lists, allowance)?;
                rivals.recount();
            }
        }
        if survivors.is_empty() {
            return Ok(());
        }
        let home = (first..end).find(|&index| self.waiting[index].gap == gap);
        let home = home.unwrap_or_else(|| {
            self.waiting.insert(
                end,
                Waiting {
                    element,
                    gap,
                    depth,
                    partials: spare.pop().unwrap_or_default(),
                    earliest: NOWHERE,
                    lengths: (u32::MAX, 0),
                    last_arrival: 0,
                },
            );
            end
        });
        let home = &mut self.waiting[home];
        home.last_arrival = arrivals.order;
        for &partial in &*survivors {
            home.partials.push(partial);
            home.note(partial);
        }
        Ok(())
    }

    /// Hands the complete matches that nothing holds back to `release`, by their first capture.
    pub fn settle(
        &mut self,
        lists: &Lists<'_>,
        workshop: &mut Workshop,
        mut release: impl FnMut(Partial),
    ) -> Result<(), Exhausted> {
        if self.has_complete() {
            let index = self.waiting.len() - 1;
            let mut complete = std::mem::take(&mut self.waiting[index].partials);
            let start = |partial: &Partial| (partial.length > 0, partial.first_start);
            sort::stable(&mut complete, |a, b| {
                start(a)
                    .cmp(&start(b))
                    .then_with(|| lists.compare(a.list, b.list))
            });
            let mut held = 0;
            for at in 0..complete.len() {
                let (partial, mut work) = (complete[at], 0);
                let is_held = (self.waiting.iter())
                    .filter(|waiting| waiting.lengths.1 >= partial.length)
                    .any(|waiting| is_included(partial, &waiting.partials, lists, &mut work));
                let handed_out = if is_held { 0 } else { partial.length as usize };
                workshop
                    .allowance
                    .spend(work + handed_out * STEPS_PER_CAPTURE)?;
                if is_held {
                    complete[held] = partial;
                    held += 1;
                } else {
                    release(partial);
                }
            }
            complete.truncate(held);
            self.waiting[index].partials = complete;
            self.waiting[index].recount();
        }
        self.retain(workshop, |_| true);
        self.is_unsettled = false;
        Ok(())
    }
}

/// One that needs the very next sibling cannot displace one that can wait.
fn can_displace(winner: Gap, loser: Gap) -> bool {
    winner != Gap::None || loser == Gap::None
}

/// Whether one of `among` has all the captures of `partial`. Adds the steps that it takes to `work`.
fn is_included(partial: Partial, among: &[Partial], lists: &Lists<'_>, work: &mut usize) -> bool {
    let mut compared = 0;
    let found = among.iter().position(|other| {
        partial.signature & !other.signature == 0
            && other.length >= partial.length
            && lists.includes(other.list, partial.list, &mut compared)
    });
    *work += found.map_or(among.len(), |at| at + 1) + compared * STEPS_PER_CAPTURE;
    found.is_some()
}

/// Drops each of `partials` whose captures one of `others` includes.
fn drop_included(
    partials: &mut Vec<Partial>,
    others: &[Partial],
    lists: &Lists<'_>,
    allowance: &mut Allowance,
) -> Result<(), Exhausted> {
    let (mut work, limit) = (0, allowance.available());
    partials.retain(|&partial| work > limit || !is_included(partial, others, lists, &mut work));
    allowance.spend(work)
}
