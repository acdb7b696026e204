//! What the scout does when two versions are in the same state at the same offset.
//!
//! The general engine merges them. If their stacks differ, the merged version stands for both, so
//! running them apart comes to the same. If not, no later text can tell them apart, and the engine
//! keeps the reading with more dynamic precedence or, between nodes that are alike, the one that
//! was there first.

use std::cmp::Ordering;

use super::foray::Foray;
use super::{Event, Version};
use crate::parse::glr::limits::Limits;

/// The general engine keeps no more than this many versions after a round.
const MOST_VERSIONS: usize = Limits::USUAL.versions;
/// Versions that stay in one state for longer are better served by the engine's shared stack.
const MOST_ROUNDS_IN_STEP: u32 = 10;

impl Foray<'_, '_> {
    /// Merges a version that a reduction has just made into one on the list, other than `parent`.
    #[inline]
    pub fn merges_with_another(&mut self, new: &Version, parent: usize) -> Option<bool> {
        for index in 0..self.scout.versions.len() {
            if meet(&self.scout.versions[index], new)
                && index != parent
                && self.merge(index, *new)?
            {
                return Some(true);
            }
        }
        Some(false)
    }

    /// Drops the versions that are stuck or merge, and puts those with more precedence first.
    pub fn prune(&mut self) -> Option<()> {
        self.scout.versions.retain(|version| version.is_running);
        let mut are_in_step = false;
        let mut index = 1;
        'versions: while let Some(&Version { precedence, .. }) = self.scout.versions.get(index) {
            for earlier in 0..index {
                let (rival, later) = (self.scout.versions[earlier], self.scout.versions[index]);
                if meet(&rival, &later) {
                    if self.merge(earlier, later)? {
                        self.scout.versions.remove(index);
                        continue 'versions;
                    }
                    are_in_step = true;
                } else if precedence > rival.precedence {
                    self.scout.versions.swap(earlier, index);
                }
            }
            index += 1;
        }
        self.rounds_in_step = if are_in_step {
            self.rounds_in_step + 1
        } else {
            0
        };
        let is_hopeful = (1..=MOST_VERSIONS).contains(&self.scout.versions.len());
        (is_hopeful && self.rounds_in_step <= MOST_ROUNDS_IN_STEP).then_some(())
    }

    /// Merges `new` into a version that it meets, if they have the same stack.
    fn merge(&mut self, index: usize, new: Version) -> Option<bool> {
        let old = self.scout.versions[index];
        if !self.lexer.states.are_equal(old.scanner, new.scanner) {
            return Some(false);
        }
        let (mut entries, mut are_alike) = ((old.top, new.top), true);
        while entries.0 != entries.1 {
            match self.event(entries.0).zip(self.event(entries.1)) {
                Some((a, b)) if (a.state, a.position) == (b.state, b.position) => {
                    are_alike &= self.are_alike(a, b);
                    entries = (a.below, b.below);
                }
                _ => {
                    self.is_in_order = false;
                    return Some(false);
                }
            }
        }
        match new.precedence.cmp(&old.precedence) {
            Ordering::Equal if !(are_alike && self.is_in_order) => return None,
            Ordering::Greater => self.scout.versions[index] = new,
            _ => {}
        }
        Some(true)
    }

    fn event(&self, entry: u32) -> Option<&Event> {
        self.scout
            .events
            .get((entry as usize).checked_sub(self.frames.len())?)
    }

    /// Whether two events over the same text surely made nodes of one symbol and number of children.
    /// With more than one child, extras between them might make a difference.
    fn are_alike(&self, a: &Event, b: &Event) -> bool {
        if a.step.is_reduce() || b.step.is_reduce() {
            let outline =
                |event: &Event| (event.step.is_reduce(), event.step.target(), event.detail);
            return outline(a) == outline(b) && a.detail == 1;
        }
        let outline = |event: &Event| {
            let token = &self.scout.tokens[event.detail as usize];
            (token.symbol, token.lead, token.start)
        };
        outline(a) == outline(b)
    }
}

#[inline]
fn meet(a: &Version, b: &Version) -> bool {
    (a.state, a.position) == (b.state, b.position) && a.is_running
}
