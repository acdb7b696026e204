//! Runs a query: one pass over a subtree's records, in pre-order.
//!
//! `scan` is that pass, and decides path patterns on the spot. It keeps a stack of its `ancestors`.
//! Other patterns become `attempts`, which it consults only at the depths where one is waiting.
//! Captures go through the `queue` only while a partial match holds an earlier one. That one is shown
//! at once if a `lookahead` finds that its match will be completed.

mod ancestors;
mod attempts;
mod bounds;
mod lookahead;
mod queue;
mod scan;
mod siblings;

use std::ops::ControlFlow;

use self::ancestors::Ancestors;
use self::attempts::Attempts;
pub(super) use self::bounds::Bounds;
use self::lookahead::Lookahead;
use self::queue::{NO_ID, Queue};
use super::plan::Plan;
use super::predicates::PredicateEvaluator;
use super::syntax::ElementId;
use super::{Query, QueryCapture, QueryCursorState, QueryMatch};
use crate::tree::Node;

pub(super) type Advance<'a, 'b> =
    Option<&'a mut (dyn FnMut(&QueryCursorState) -> ControlFlow<()> + 'b)>;

/// A complete match that is next in line.
#[derive(Clone, Copy)]
struct Found<'t> {
    node: Node<'t>,
    source: Source,
    pattern: u32,
    /// How many levels above the current node it started.
    height: i16,
}

#[derive(Clone, Copy)]
enum Source {
    /// It is this element's captures, on the one node.
    Path(ElementId),
    /// It is in this slot of the queue.
    Stored(u32),
}

pub(super) struct Matcher<'q, 't> {
    query: &'q Query,
    plan: &'q Plan,
    bounds: Bounds,
    ancestors: Ancestors<'t>,
    attempts: Attempts<'t>,
    queue: Queue<'t>,
    ready: Vec<Found<'t>>,
    /// How many of `ready` have been delivered.
    taken: usize,
    /// Whether results are wanted capture by capture.
    by_capture: bool,
    /// Whether the queue is worth another look.
    has_news: bool,
    has_ended: bool,
    /// How many nodes have been looked ahead at.
    seen_ahead: usize,
    /// How many captures of the current match come directly after the current one.
    captures_left: usize,
    /// The latest result, with the index of a capture in it.
    pub current: (QueryMatch<'q, 't>, usize),
    pub exceeded_limit: bool,
}

impl<'q, 't> Matcher<'q, 't> {
    pub fn new(query: &'q Query, node: Node<'t>, bounds: Bounds) -> Self {
        Self {
            query,
            plan: query.plan(),
            bounds: bounds.fitted_to(node.place),
            ancestors: Ancestors::new(node),
            attempts: Attempts::default(),
            queue: Queue::default(),
            ready: Vec::new(),
            taken: 0,
            by_capture: false,
            has_news: false,
            has_ended: false,
            seen_ahead: 0,
            captures_left: 0,
            current: (QueryMatch::empty(), 0),
            exceeded_limit: false,
        }
    }

    /// Changes the ranges and limits for the rest of the run.
    pub fn set_bounds(&mut self, bounds: Bounds) {
        let bounds = bounds.fitted_to(self.ancestors.blocks[0].first);
        self.bounds = bounds;
        let reached = self.ready[..self.taken]
            .last()
            .map(|last| last.node.start_byte());
        self.ready.drain(..std::mem::take(&mut self.taken));
        // A match that was found ahead of time stands if it had begun by now, or could still begin.
        self.ready.retain(|found| {
            let mut ancestors = std::iter::successors(Some(found.node), Node::parent);
            let may_stand = |root: Node<'t>| {
                (found.height > 0 && reached.is_none_or(|reached| root.start_byte() <= reached))
                    || (bounds.range.intersects(root.place)
                        && bounds.containing.contains(root.place))
            };
            matches!(found.source, Source::Stored(_))
                || ancestors.nth(found.height as usize).is_some_and(may_stand)
        });
        self.ancestors.reassess(&bounds, self.plan);
    }

    /// Makes the next match current, if there is one.
    #[inline]
    pub fn next_match(
        &mut self,
        evaluator: &mut impl PredicateEvaluator,
        mut progress: Advance<'_, '_>,
    ) -> bool {
        self.by_capture = false;
        self.queue.take_back(&mut self.current.0);
        loop {
            if let Some(&found) = self.ready.get(self.taken) {
                self.taken += 1;
                self.show(found);
                return true;
            }
            if let Some(slot) = self.queue.pop_match() {
                self.queue.show_whole(slot, &mut self.current.0);
                return true;
            }
            if self.has_ended {
                return false;
            }
            self.has_news = false;
            self.go_on(evaluator, &mut progress);
        }
    }

    /// Makes the next capture current, if there is one.
    #[inline]
    pub fn next_capture(
        &mut self,
        evaluator: &mut impl PredicateEvaluator,
        mut progress: Advance<'_, '_>,
    ) -> bool {
        self.by_capture = true;
        if self.current.0.take_removal() {
            self.remove_match(self.current.0.id());
        }
        if self.captures_left > 0 {
            self.captures_left -= 1;
            self.current.1 += 1;
            return true;
        }
        self.queue.take_back(&mut self.current.0);
        loop {
            while let Some(&found) = self.ready.get(self.taken) {
                self.taken += 1;
                if self.bounds.shows(found.node.place) {
                    self.show(found);
                    if let Some(rest) = self.current.0.captures().len().checked_sub(1) {
                        (self.current.1, self.captures_left) = (0, rest);
                        return true;
                    }
                }
            }
            if self.has_news && self.next_queued_capture(evaluator) {
                return true;
            }
            if self.has_ended {
                return false;
            }
            self.go_on(evaluator, &mut progress);
        }
    }

    /// Drops the captures of a match that are still to come.
    #[inline]
    pub fn remove_match(&mut self, id: u32) {
        if id == self.current.0.id() {
            self.captures_left = 0;
        }
        if let Some(key) = self.queue.close(id) {
            self.attempts.remove(key, id);
        }
    }

    #[inline(always)]
    fn show(&mut self, found: Found<'t>) {
        match found.source {
            Source::Stored(slot) => self.queue.show_whole(slot, &mut self.current.0),
            Source::Path(element) => {
                let captures = self.current.0.reset(found.pattern, self.queue.new_id());
                push_path_captures(self.query, element, found.node, captures);
            }
        }
    }

    fn go_on(&mut self, evaluator: &mut impl PredicateEvaluator, progress: &mut Advance<'_, '_>) {
        self.ready.clear();
        self.taken = 0;
        let report_is_due = match self.bounds.is_restricted {
            true => self.scan::<true>(evaluator),
            false => self.scan::<false>(evaluator),
        };
        if let (true, Some(callback)) = (report_is_due, progress) {
            let state = QueryCursorState::new(self.ancestors.position());
            if callback(&state).is_break() {
                self.attempts = Attempts::default();
                (self.has_ended, self.has_news) = (true, true);
            }
        }
    }

    /// Delivers the earliest capture that has had to wait, unless it must wait on.
    fn next_queued_capture(&mut self, evaluator: &mut dyn PredicateEvaluator) -> bool {
        loop {
            let blocker = self.attempts.earliest_capture();
            if self
                .queue
                .pop_capture(blocker, &self.bounds, &mut self.current)
            {
                return true;
            }
            let mut lookahead = Lookahead {
                query: self.query,
                bounds: &self.bounds,
                ancestors: &self.ancestors,
                seen: &mut self.seen_ahead,
            };
            let outcome = (self.attempts.promising(self.query))
                .and_then(|it| Some((lookahead.completes(it.element, it.depth)?, it)));
            let Some((completes, partial)) = outcome else {
                self.has_news = false;
                self.queue.tidy(self.attempts.holding() == 0);
                return false;
            };
            if !completes {
                self.attempts.set_aside(&partial);
                continue;
            }
            let id = if partial.id == NO_ID {
                self.queue.open(Some(partial.key))
            } else {
                partial.id
            };
            let captures = self.current.0.reset(partial.key.pattern, id);
            self.current.1 = self.attempts.deliver(&partial, id, captures);
            let predicates = &self.query.predicates[partial.key.pattern as usize].text;
            if !evaluator.accepts(predicates, captures) {
                self.remove_match(id);
            } else if self.bounds.shows(captures[self.current.1].node.place) {
                return true;
            }
        }
    }
}

#[inline]
fn push_path_captures<'t>(
    query: &Query,
    element: ElementId,
    node: Node<'t>,
    captures: &mut Vec<QueryCapture<'t>>,
) {
    for &index in &query.element(element).captures {
        captures.push(QueryCapture { node, index });
    }
}
