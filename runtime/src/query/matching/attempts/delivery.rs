//! The partial match with the earliest capture, which a stream of captures waits for.

use super::Attempts;
use super::attempt::{AttemptKey, NOWHERE, Waiting};
use crate::query::automaton::Gap;
use crate::query::syntax::ElementId;
use crate::query::{Query, QueryCapture};

/// A partial match with more captures, or in a larger group, is not shown before it is complete, as
/// each showing takes time in proportion to both.
const MOST_SHOWN: usize = 64;

/// A partial match that the grammar expects to be completed, and that holds the earliest capture.
pub(in super::super) struct Promising {
    pub key: AttemptKey,
    pub id: u32,
    /// What it waits for, and at which depth of the tree.
    pub element: ElementId,
    pub depth: usize,
    /// Its attempt, its group in that, and its index in that.
    address: [usize; 3],
}

impl<'t> Attempts<'t> {
    /// The attempt and group that hold the earliest capture. Of several, the group furthest on.
    fn earliest_group(&self) -> Option<(usize, usize, &Waiting)> {
        let (start, _) = self.earliest_capture()?;
        let attempt = self.summaries.last()?.earliest.2;
        (self.stack[attempt].waiting.iter().enumerate())
            .filter(|(_, waiting)| waiting.earliest == start)
            .max_by_key(|(_, waiting)| waiting.element)
            .map(|(group, waiting)| (attempt, group, waiting))
    }

    pub fn promising(&self, query: &Query) -> Option<Promising> {
        let (attempt, group, waiting) = self.earliest_group()?;
        // A rival may yet displace it, and would then show the same capture again.
        let is_level =
            |other: &&Waiting| other.depth == waiting.depth && other.earliest == waiting.earliest;
        let has_rival = self.stack[attempt].waiting.iter().filter(is_level).count() > 1;
        if waiting.gap != Gap::Any
            || has_rival
            || waiting.partials.len() > MOST_SHOWN
            || !query.outlooks.get(waiting.element as usize)?.is_promising
            || query.can_longer_match_fail(self.stack[attempt].key.pattern as usize)
        {
            return None;
        }
        let index = waiting
            .partials
            .iter()
            .position(|partial| partial.next_start == waiting.earliest)?;
        let partial = waiting.partials[index];
        (partial.length as usize <= MOST_SHOWN).then_some(Promising {
            key: self.stack[attempt].key,
            id: partial.id,
            element: waiting.element,
            depth: waiting.depth,
            address: [attempt, group, index],
        })
    }

    /// Keeps a partial match that will fail, and those that wait with it, from holding up other captures.
    pub fn set_aside(&mut self, doomed: &Promising) {
        let [attempt, group, _] = doomed.address;
        let waiting = &mut self.stack[attempt].waiting[group];
        for partial in &mut waiting.partials {
            partial.next_start = NOWHERE;
        }
        waiting.recount();
        self.tidy(attempt);
    }

    /// Writes out the captures so far of a partial match. Returns the index of the one now delivered.
    pub fn deliver(
        &mut self,
        promising: &Promising,
        id: u32,
        captures: &mut Vec<QueryCapture<'t>>,
    ) -> usize {
        let [attempt, group, index] = promising.address;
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

    /// Drops the partial matches of one attempt that have this id.
    pub fn remove(&mut self, key: AttemptKey, id: u32) {
        let Ok(index) = self.find(key) else {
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
