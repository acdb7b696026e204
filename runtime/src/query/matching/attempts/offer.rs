//! What one node does to the attempts: it moves on those that wait for it, and begins new ones.

use std::ops::Range;

use super::super::ancestors::{Ancestors, Level};
use super::super::bounds::Bounds;
use super::Attempts;
use super::allowance::{Exhausted, STEPS_PER_CAPTURE};
use super::attempt::{Arrivals, AttemptKey, Partial};
use crate::ids::FieldId;
use crate::language::ERROR;
use crate::query::Query;
use crate::query::automaton::{COMPLETE, Gap};
use crate::query::plan::Start;
use crate::query::syntax::ElementId;

/// The node that is on offer, which is the innermost of the ancestors.
pub(in super::super) struct Offer<'a, 't> {
    pub query: &'a Query,
    pub bounds: &'a Bounds,
    pub ancestors: &'a Ancestors<'t>,
    /// Whether captures before the range count as delivered.
    pub skips_passed: bool,
}

/// Some partial matches that have taken the node for one element.
pub(super) struct Batch {
    key: AttemptKey,
    element: ElementId,
    partials: Range<usize>,
}

impl<'t> Attempts<'t> {
    /// Offers a node to all that wait at its depth, and begins new matches at it. Says whether one
    /// has become promising.
    pub fn offer(&mut self, offer: &Offer<'_, 't>, starts: &[Start], height: usize) -> bool {
        let first = self.first_near(offer.ancestors.depth(), height + 1);
        self.batches.clear();
        self.advanced.clear();
        for index in first..self.stack.len() {
            self.advance(index, offer);
        }
        for start in starts {
            self.begin(start, offer);
        }
        let mut is_promising = false;
        for index in 0..self.batches.len() {
            is_promising |= self.follow(index, offer);
        }
        for index in first..self.stack.len() {
            if self.stack[index].is_unsettled {
                self.settle(index);
            }
        }
        self.is_unsettled = false;
        self.tidy(first);
        is_promising
    }

    /// Makes a batch of each group that the node fits, and drops those that cannot wait longer.
    fn advance(&mut self, index: usize, offer: &Offer<'_, 't>) {
        let (ancestors, depth) = (offer.ancestors, offer.ancestors.depth());
        let level = &ancestors.levels[depth];
        let attempt = &mut self.stack[index];
        let key = attempt.key;
        self.workshop.allowance.earn();
        attempt.retain(&mut self.workshop, |waiting| {
            if waiting.depth != depth || waiting.element == COMPLETE || !level.standing.is_contained
            {
                return true;
            }
            let test = &offer.query.element(waiting.element).test;
            let fits = ancestors.fits(test, level, depth);
            if fits {
                let first = self.advanced.len();
                self.advanced.extend_from_slice(&waiting.partials);
                self.batches.push(Batch {
                    key,
                    element: waiting.element,
                    partials: first..self.advanced.len(),
                });
            }
            (!fits || offer.query.tries_every_fit[waiting.element as usize])
                && (waiting.gap == Gap::Any
                    || (waiting.gap == Gap::Anonymous && !ancestors.is_named(level)))
                && match test.field != FieldId::NONE && test.field == level.field {
                    true => ancestors.has_later_in_field(level, depth),
                    false => ancestors.has_later_sibling(level, depth),
                }
        });
    }

    fn begin(&mut self, start: &Start, offer: &Offer<'_, 't>) {
        let (ancestors, depth) = (offer.ancestors, offer.ancestors.depth());
        let (level, parent) = (&ancestors.levels[depth], &ancestors.levels[depth - 1]);
        let is_allowed = if start.is_rooted {
            level.standing.may_start
        } else {
            let parent_allows = match start.root {
                Some(_) => depth > 1 && parent.standing.may_start,
                None => parent.standing.is_in_range && offer.bounds.allows_start_at(depth),
            };
            parent_allows && parent.kind != ERROR && level.standing.is_contained
        };
        if !is_allowed
            || (start.element != COMPLETE
                && !ancestors.fits(&offer.query.element(start.element).test, level, depth))
        {
            return;
        }
        let index = self.advanced.len();
        self.advanced.push(Partial::NEW);
        if let Some(root) = start.root {
            self.capture(index..index + 1, root, parent, offer);
        }
        // An empty match is an attempt of its own, which no longer match holds back.
        let depth =
            depth + usize::from(start.element == COMPLETE) - usize::from(start.root.is_some());
        self.batches.push(Batch {
            key: AttemptKey {
                depth,
                pattern: start.pattern,
            },
            element: start.element,
            partials: index..index + 1,
        });
    }

    /// Adds the captures of `element` on the node of `level` to some of `advanced`.
    fn capture(
        &mut self,
        partials: Range<usize>,
        element: ElementId,
        level: &Level,
        offer: &Offer<'_, 't>,
    ) {
        let captures = &offer.query.element(element).captures;
        if captures.is_empty() {
            return;
        }
        let node = offer.ancestors.node(offer.ancestors.place(level));
        let (start, count) = (node.place.start_byte(), captures.len() as u32);
        let is_passed = offer.skips_passed && offer.bounds.has_passed(node.place);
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
                let hash = (level.order ^ capture << 20).wrapping_mul(0x9E37_79B1);
                partial.signature |= 1 << (hash >> 26);
            }
            partial.length += count;
        }
    }

    /// Moves a batch along its element's edges. Says whether one of them is promising.
    fn follow(&mut self, batch: usize, offer: &Offer<'_, 't>) -> bool {
        let Batch {
            key,
            element,
            ref partials,
        } = self.batches[batch];
        let (query, ancestors, partials) = (offer.query, offer.ancestors, partials.clone());
        let (level, depth) = (&ancestors.levels[ancestors.depth()], key.depth);
        let index = self.find_or_add(key);
        let captures = query
            .elements
            .get(element as usize)
            .map_or(0, |it| it.captures.len());
        // One capture each is paid for on admission.
        let steps = partials.len() * captures.saturating_sub(1) * STEPS_PER_CAPTURE;
        if let Err(Exhausted) = self.workshop.allowance.spend(steps) {
            self.give_up(index);
            return false;
        }
        if captures > 0 {
            self.capture(partials.clone(), element, level, offer);
        }
        let arrivals = Arrivals {
            partials: &self.advanced[partials],
            order: level.order,
            has_captured: captures > 0,
        };
        let mut is_promising = false;
        for edge in query.automaton.follow(element) {
            let is_broken = |at: usize| {
                edge.last_at >> (at - depth) & 1 != 0
                    && ancestors.has_later_named(&ancestors.levels[at], at)
            };
            if edge.last_at != 0 && (depth..=ancestors.depth()).any(is_broken) {
                continue;
            }
            let below = if edge.to == COMPLETE {
                0
            } else {
                query.element(edge.to).depth.into()
            };
            is_promising |= edge.to == COMPLETE || query.outlooks[edge.to as usize].is_promising;
            let target = (edge.to, edge.gap, depth + below);
            if let Err(Exhausted) =
                self.stack[index].admit(target, &arrivals, &self.lists, &mut self.workshop)
            {
                self.give_up(index);
                break;
            }
        }
        is_promising
    }
}
