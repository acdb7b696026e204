//! The partial matches of one pattern that started at one depth.
//!
//! Those that wait for the same element share a [`Waiting`], so a node is tested once however
//! many there are. The longest match wins by two rules. Of two that wait for the same element, one
//! whose captures include the other's displaces it. A complete match is held back while a partial one
//! includes its captures.

use super::captures::{EMPTY, ListId, Lists};
use super::queue::NO_ID;
use crate::query::automaton::{COMPLETE, Gap};
use crate::query::syntax::ElementId;

/// In place of an offset, for a capture that does not exist.
pub(super) const NOWHERE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Partial {
    pub list: ListId,
    pub length: u32,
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

/// Combinatorial patterns are stopped by counting steps: one for each partial match made, and one
/// for each capture compared or handed out.
pub(super) struct Allowance {
    pub steps: usize,
}

/// An attempt has used up the allowance.
pub(super) struct Exhausted;

impl Allowance {
    const FULL: usize = 1 << 22;
    const PER_NODE: usize = 256;
    /// What one operation may take even if nothing is left, so that other patterns go on.
    const FREE: usize = 32;

    pub fn earn(&mut self) {
        self.steps = Self::FULL.min(self.steps + Self::PER_NODE);
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), Exhausted> {
        let is_affordable = steps <= self.steps.max(Self::FREE);
        self.steps = self.steps.saturating_sub(steps);
        if is_affordable {
            Ok(())
        } else {
            Err(Exhausted)
        }
    }
}

/// What all attempts share.
pub(super) struct Workshop {
    pub allowance: Allowance,
    /// Emptied vectors, kept for their memory.
    spare: Vec<Vec<Partial>>,
    survivors: Vec<Partial>,
}

impl Default for Workshop {
    fn default() -> Self {
        Self {
            allowance: Allowance {
                steps: Allowance::FULL,
            },
            spare: Vec::new(),
            survivors: Vec::new(),
        }
    }
}

#[derive(Default)]
pub(super) struct Attempt {
    pub depth: usize,
    pub pattern: u32,
    pub waiting: Vec<Waiting>,
    /// Whether a complete match may have become free.
    pub is_unsettled: bool,
}

impl Attempt {
    /// Drops those that wait for the elements which `keep` refuses, and empty groups.
    #[inline]
    pub fn retain(&mut self, workshop: &mut Workshop, mut keep: impl FnMut(&Waiting) -> bool) {
        let mut index = 0;
        while let Some(waiting) = self.waiting.get(index) {
            if !waiting.partials.is_empty() && keep(waiting) {
                index += 1;
            } else {
                let mut partials = self.waiting.remove(index).partials;
                partials.clear();
                workshop.spare.push(partials);
                self.is_unsettled = true;
            }
        }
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
        allowance.spend(arrivals.partials.len())?;
        survivors.clear();
        survivors.extend_from_slice(arrivals.partials);
        for rivals in self
            .waiting
            .iter_mut()
            .filter(|waiting| waiting.element == element)
        {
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
        let home = self
            .waiting
            .iter()
            .position(|w| (w.element, w.gap) == (element, gap));
        let home = home.unwrap_or_else(|| {
            self.waiting.push(Waiting {
                element,
                gap,
                depth,
                partials: spare.pop().unwrap_or_default(),
                earliest: NOWHERE,
                lengths: (u32::MAX, 0),
                last_arrival: 0,
            });
            self.waiting.len() - 1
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
        if let Some(index) = self
            .waiting
            .iter()
            .position(|waiting| waiting.element == COMPLETE)
        {
            let mut complete = std::mem::take(&mut self.waiting[index].partials);
            let start = |partial: &Partial| (partial.length > 0, partial.first_start);
            complete.sort_by(|a, b| {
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
                workshop.allowance.spend(work + handed_out)?;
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

fn is_included(partial: Partial, among: &[Partial], lists: &Lists<'_>, work: &mut usize) -> bool {
    among.iter().any(|other| {
        *work += 1;
        other.length >= partial.length && lists.includes(other.list, partial.list, work)
    })
}

/// Drops each of `partials` whose captures one of `others` includes.
fn drop_included(
    partials: &mut Vec<Partial>,
    others: &[Partial],
    lists: &Lists<'_>,
    allowance: &mut Allowance,
) -> Result<(), Exhausted> {
    let (mut work, limit) = (0, allowance.steps + Allowance::FREE);
    partials.retain(|&partial| work > limit || !is_included(partial, others, lists, &mut work));
    allowance.spend(work)
}
