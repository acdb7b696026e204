//! A position in a tree with the path to it, which treats links and hidden leaves like any other
//! record.

use super::place::Place;
use crate::ids::FieldId;

/// One record of the path.
#[derive(Clone, Copy)]
pub(crate) struct Stop<'t> {
    pub place: Place<'t>,
    /// The index in its block at which its run of siblings ends.
    pub end: u16,
    /// The field that the links above pass down.
    pub field: FieldId,
    /// What turns `nodes_before` in its block into an index from the start of the walk.
    pub node_offset: u32,
}

impl Stop<'_> {
    /// How many nodes precede a record of its block.
    #[inline]
    pub fn node_index_at(self, index: usize) -> u32 {
        self.node_offset
            .wrapping_add(self.place.block.nodes_before(index))
    }
}

#[derive(Clone)]
pub(crate) struct Walk<'t> {
    pub at: Stop<'t>,
    pub above: Vec<Stop<'t>>,
}

impl<'t> Walk<'t> {
    /// A walk that starts on `place` and cannot leave it.
    pub fn new(place: Place<'t>) -> Self {
        Self {
            at: Self::first_stop(place),
            above: Vec::new(),
        }
    }

    pub fn reset(&mut self, place: Place<'t>) {
        self.at = Self::first_stop(place);
        self.above.clear();
    }

    fn first_stop(place: Place<'t>) -> Stop<'t> {
        let node_offset = place.block.nodes_before(place.index()).wrapping_neg();
        Stop {
            place,
            end: place.block.after(place.index()) as u16,
            field: FieldId::NONE,
            node_offset,
        }
    }

    /// How many nodes precede the current record.
    #[inline]
    pub fn node_index(&self) -> u32 {
        self.at.node_index_at(self.at.place.index())
    }

    /// Goes to the first record under the current one.
    #[inline]
    pub fn down(&mut self) -> bool {
        let run = self.at.place.inside(self.at.field);
        if run.first.index() >= run.end {
            return false;
        }
        let is_link = self.at.place.data().is_special();
        let node_offset = if is_link {
            self.node_index()
        } else {
            self.at.node_offset
        };
        self.above.push(self.at);
        self.at = Stop {
            place: run.first,
            end: run.end as u16,
            field: run.field,
            node_offset,
        };
        true
    }

    /// Goes to the next record of the same run.
    #[inline]
    pub fn forward(&mut self) -> bool {
        let next = self.at.place.block.after(self.at.place.index());
        let exists = next < self.at.end.into();
        if exists {
            self.at.place.index = next as u16;
        }
        exists
    }

    #[inline]
    pub fn up(&mut self) -> bool {
        self.above.pop().map(|stop| self.at = stop).is_some()
    }
}
