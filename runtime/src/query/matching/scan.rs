//! The pass over the records.

use std::sync::Arc;

use super::ancestors::Level;
use super::attempts::Offer;
use super::bounds::Standing;
use super::{Found, Matcher, Source, push_path_captures};
use crate::ids::FieldId;
use crate::language::ERROR;
use crate::query::plan::{KindPlan, Rule, context};
use crate::query::predicates::PredicateEvaluator;
use crate::sort;
use crate::tree::block::Block;
use crate::tree::place::Place;

/// How many nodes are scanned between two calls of the progress callback.
const REPORT_INTERVAL: u32 = 128;
/// How many partial matches and undelivered captures may be live: so many, and so many more for each node
/// scanned, since one incomplete match can hold up all the captures of a file.
const MOST_LIVE: usize = 1 << 21;
const LIVE_PER_NODE: usize = 4;

impl<'t> Matcher<'_, 't> {
    /// Scans until there are results that cannot wait, or until a report is due, and says which.
    pub(super) fn scan<const RESTRICTED: bool>(
        &mut self,
        evaluator: &mut impl PredicateEvaluator,
    ) -> bool {
        let plan = self.plan;
        let mut is_alert = self.is_alert();
        loop {
            let number = self.ancestors.blocks.len() - 1;
            let entered = self.ancestors.blocks[number];
            let records = &*entered.first.block.records;
            let (mut index, mut end) = (self.ancestors.index, self.ancestors.end);
            let stop = loop {
                let depth = self.ancestors.levels.len();
                let parent = &self.ancestors.levels[depth - 1];
                if index >= end {
                    if depth == entered.depth {
                        break Stop::EndOfBlock;
                    }
                    let is_watched = parent.is_watched;
                    end = parent.run_end.into();
                    self.ancestors.levels.pop();
                    // What the first node leaves over is released at the end, outer matches first.
                    if is_watched && depth > 2 {
                        self.leave(depth - 1, evaluator);
                        if self.has_news {
                            break Stop::News;
                        }
                        is_alert = self.is_alert();
                    }
                    continue;
                }

                let (data, place) = (records[index].data, entered.first.at(index));
                let inherited = if depth == entered.depth {
                    entered.field
                } else {
                    FieldId::NONE
                };
                let is_free = !RESTRICTED || parent.standing.is_inside;
                // Nothing is passed over ahead of time, because the range may yet be widened.
                if !is_free && !self.ready.is_empty() {
                    break Stop::News;
                }
                index += 1;
                if !is_free && !self.must_visit(place, depth) {
                    index += data.size();
                    continue;
                }
                if data.is_special() {
                    break Stop::Link(place, inherited);
                }

                let kind = plan.of(data.kind);
                let level = Level {
                    block: number as u32,
                    order: self.ancestors.order,
                    index: place.index,
                    run_end: end as u16,
                    kind: kind.public,
                    field: if depth == 1 {
                        FieldId::NONE
                    } else {
                        data.field(inherited)
                    },
                    standing: match is_free {
                        true => Standing::FREE,
                        false => self.bounds.assess(parent.standing, place, kind, depth),
                    },
                    is_watched: false,
                };
                self.ancestors.order = level.order.wrapping_add(1);
                let concerns_attempts = parent.is_watched || !kind.starts.is_empty();
                let (context, mark) = (context(parent.kind, level.field), self.ready.len());
                let mut has_matched = false;
                for rule in &plan.rules[kind.rules.start as usize..kind.rules.end as usize] {
                    if context & rule.context_mask == rule.context
                        && ((rule.is_plain && is_free) || self.is_on_path(rule, &level))
                    {
                        has_matched = true;
                        self.evaluate_path(rule, place, evaluator);
                    }
                }

                let is_eventful = concerns_attempts || is_alert;
                if is_eventful || data.size() > 0 {
                    self.ancestors.levels.push(level);
                    end = index + data.size();
                }
                if is_eventful {
                    self.visit(kind, concerns_attempts, has_matched, mark, evaluator);
                    is_alert = self.is_alert();
                } else if !self.by_capture && self.ready.len() > mark + 1 {
                    self.order_matches(mark);
                }
                if self.ancestors.order.is_multiple_of(REPORT_INTERVAL)
                    || (is_eventful && self.attempts.take_report())
                {
                    break Stop::Report;
                }
                if is_eventful && self.has_news {
                    break Stop::News;
                }
            };
            (self.ancestors.index, self.ancestors.end) = (index, end);
            match stop {
                Stop::Link(link, inherited) => self.ancestors.enter(link, inherited),
                Stop::EndOfBlock if self.ancestors.leave_block() => {}
                Stop::EndOfBlock => {
                    self.leave(0, evaluator);
                    (self.has_ended, self.has_news) = (true, true);
                    return false;
                }
                Stop::News => return false,
                Stop::Report => return true,
            }
        }
    }

    /// Whether every node needs a closer look: its captures must queue, or a match is due for release.
    #[inline]
    fn is_alert(&self) -> bool {
        self.attempts.is_unsettled || self.must_queue()
    }

    #[inline]
    fn must_queue(&self) -> bool {
        self.by_capture && (self.attempts.earliest_capture().is_some() || self.queue.len() > 0)
    }

    /// Whether a node or link can matter, given the bounds.
    #[inline]
    fn must_visit(&self, place: Place<'t>, depth: usize) -> bool {
        let (parent, bounds) = (&self.ancestors.levels[depth - 1], &self.bounds);
        let (standing, is_unrooted) = (parent.standing, self.plan.has_unrooted_starts);
        let is_deep_enough = bounds.allows_start_at(depth) || standing.reach > 0;
        // A pattern of siblings can start outside the range, but not in a block that lacks its first node.
        let may_start_siblings = || {
            let has_first = |block: &Arc<Block>| block.kinds & self.plan.unrooted_kinds != 0;
            is_unrooted
                && standing.is_in_range
                && is_deep_enough
                && (self.attempts.is_unsettled || place.linked().is_none_or(has_first))
        };
        let is_wanted = if standing.is_in_range && bounds.range.intersects(place) {
            parent.is_watched || is_deep_enough
        } else if !self.by_capture {
            parent.is_watched || standing.reach > 0 || may_start_siblings()
        } else if parent.is_watched {
            // Past the range, only a match that already holds a capture can still show one.
            is_unrooted
                || bounds.range.ends_after(place)
                || self.attempts.earliest_capture().is_some()
        } else {
            may_start_siblings()
        };
        is_wanted && bounds.containing.intersects(place)
    }

    /// Whether the node of `level`, which is not among the ancestors yet, ends the path of `rule`.
    fn is_on_path(&self, rule: &Rule, level: &Level) -> bool {
        let (mut id, mut level, mut depth) = (rule.element, level, self.ancestors.levels.len());
        if depth <= rule.depth.into() || !level.standing.is_contained {
            return false;
        }
        loop {
            let element = self.query.element(id);
            let fits = match element.parent.is_none() && self.query.starts_at_child(id) {
                true => level.kind != ERROR,
                false => self.ancestors.fits(&element.test, level, depth),
            };
            match element.parent {
                Some(parent) if fits => (id, depth) = (parent, depth - 1),
                _ => return fits && level.standing.may_start,
            }
            level = &self.ancestors.levels[depth];
        }
    }

    #[inline(always)]
    fn evaluate_path(
        &mut self,
        rule: &Rule,
        place: Place<'t>,
        evaluator: &mut impl PredicateEvaluator,
    ) {
        let node = self.ancestors.node(place);
        let mut predicates = rule
            .predicates
            .clone()
            .map(|at| &self.plan.predicates[at as usize]);
        if predicates.all(|predicate| evaluator.passes(predicate, node)) {
            self.ready.push(Found {
                node,
                source: Source::Path(rule.element),
                pattern: rule.pattern,
                height: rule.depth.into(),
            });
        }
    }

    /// Puts the matches that one node completed, which are those from `mark` on, in order.
    fn order_matches(&mut self, mark: usize) {
        sort::stable_by_key(&mut self.ready[mark..], |found| {
            (-found.height, found.pattern)
        });
    }

    /// Offers the innermost node to the attempts. `ready` has its path matches from `mark` on.
    #[inline(never)]
    fn visit(
        &mut self,
        kind: &KindPlan,
        concerns_attempts: bool,
        has_matched: bool,
        mark: usize,
        evaluator: &mut dyn PredicateEvaluator,
    ) {
        let mut has_news = has_matched;
        if concerns_attempts || self.attempts.is_unsettled {
            let offer = Offer {
                query: self.query,
                bounds: &self.bounds,
                ancestors: &self.ancestors,
                skips_passed: self.by_capture,
            };
            let starts = &self.plan.starts[kind.starts.start as usize..kind.starts.end as usize];
            has_news |= self.attempts.offer(&offer, starts, self.plan.depth);
            self.attempts
                .mark_watched(&mut self.ancestors.levels, self.plan.depth);
            self.exceeded_limit |= self.attempts.has_overflowed;
        }
        if self.by_capture && (self.must_queue() || !self.attempts.completed.is_empty()) {
            for found in self.ready.drain(mark..) {
                if let Source::Path(element) = found.source {
                    let slot = self.queue.store(found.pattern, super::NO_ID, 0);
                    push_path_captures(self.query, element, found.node, self.queue.captures(slot));
                    self.queue.enqueue(slot);
                }
            }
            self.has_news |= has_news;
        }
        self.collect_completed(self.ancestors.depth(), evaluator);
        if !self.by_capture {
            self.order_matches(mark);
        }
        self.keep_to_limits();
    }

    fn keep_to_limits(&mut self) {
        let most_live =
            MOST_LIVE.saturating_add(LIVE_PER_NODE.saturating_mul(self.ancestors.order as usize));
        let (partial, waiting) = (self.attempts.size(), self.queue.size());
        if partial + waiting > most_live {
            let culprit = match partial > waiting {
                true => self.attempts.busiest_pattern(self.query.pattern_count()),
                false => self.attempts.earliest_capture().map(|(_, pattern)| pattern),
            };
            if let Some(pattern) = culprit {
                self.attempts.give_up_pattern(pattern);
                (self.exceeded_limit, self.has_news) = (true, true);
            }
        }
        if self.bounds.match_limit != u32::MAX {
            while self.attempts.holding() + self.queue.len() > self.bounds.match_limit as usize
                && self.attempts.abandon_earliest()
            {
                (self.exceeded_limit, self.has_news) = (true, true);
            }
        }
    }

    /// Tells the attempts that the node at `depth` has no more children.
    #[inline(never)]
    fn leave(&mut self, depth: usize, evaluator: &mut dyn PredicateEvaluator) {
        self.attempts.leave(depth, self.plan.depth);
        self.collect_completed(depth, evaluator);
    }

    /// Passes on the matches that the attempts have released, if they meet their predicates.
    fn collect_completed(&mut self, depth: usize, evaluator: &mut dyn PredicateEvaluator) {
        for completed in &self.attempts.completed {
            let (pattern, partial) = (completed.key.pattern, completed.partial);
            let slot = self.queue.store(pattern, partial.id, partial.delivered);
            let captures = self.queue.captures(slot);
            self.attempts.lists.read(partial.list, captures);
            self.has_news = true;
            if !evaluator.accepts(&self.query.predicates[pattern as usize].text, captures) {
                self.queue.release(slot);
            } else if self.by_capture {
                self.queue.enqueue(slot);
            } else {
                self.ready.push(Found {
                    node: self.ancestors.node(self.ancestors.blocks[0].first),
                    source: Source::Stored(slot),
                    pattern,
                    height: (depth as isize - completed.key.depth as isize) as i16,
                });
            }
        }
        self.attempts.clear_completed();
    }
}

/// Why the loop over one block ends.
enum Stop<'t> {
    /// A link or a hidden leaf, with the field that it inherits.
    Link(Place<'t>, FieldId),
    EndOfBlock,
    News,
    Report,
}
