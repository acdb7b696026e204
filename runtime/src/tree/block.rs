//! A block: a run of siblings with their descendants, as records in pre-order.
//!
//! A tree is a root block whose links lead to further blocks. A block knows nothing of where it is:
//! its offsets and points count from its own start, and what its parent says about its top-level
//! nodes (field, supertypes) is on the link. So an edit changes only the blocks around it, and a
//! reparse shares all the others.

use std::sync::{Arc, Weak};

use super::record::{NodeData, Record};
use super::reuse_info::ReuseInfo;
use crate::language::Grammar;
use crate::lines::{Anchor, Lines};
use crate::position::Extent;

#[derive(Default)]
pub(crate) struct Block {
    pub records: Box<[Record]>,
    /// The high halves of each record's start and end. Empty in a block that has always been shorter than 64 KiB.
    pub high_offsets: Box<[[u16; 2]]>,
    /// One for each special record, in order.
    pub links: Box<[Link]>,
    pub line_starts: Box<[u32]>,
    pub anchors: Box<[Anchor]>,
    /// For each record, whether an edit touched it. Empty in a block that none has.
    pub changed: Box<[bool]>,
    pub length: u32,
    /// The point at its end, which a reparse would otherwise have to fetch the lines for. Edits do not keep it up.
    pub extent: Extent,
    /// How far from its start the text that decided it reaches.
    pub lookahead_length: u32,
    pub counts: Counts,
    pub has_error: bool,
    /// How many blocks deep its links go.
    pub height: u32,
    /// The same, for links that hold its top-level nodes. It stays logarithmic.
    pub level: u8,
    /// A bit for each field, modulo 64, that some top-level node may answer to.
    pub fields: u64,
    /// The same for the kinds of its top-level nodes.
    pub kinds: u64,
    /// How a reparse can reuse the block, if it can.
    pub reuse_info: Option<ReuseInfo>,
    /// If an edit copied it, the block as it was parsed.
    pub original: Option<Weak<Block>>,
}

#[derive(Clone)]
pub(crate) struct Link {
    /// `None` for a hidden leaf.
    pub block: Option<Arc<Block>>,
    pub record: u16,
    /// How many more nodes than records there are, up to and including this link. It wraps.
    pub surplus: u32,
    /// The point at which its block starts. Every way down a tree needs it, so it is not looked up.
    pub point: Extent,
}

/// How many nodes a run of siblings holds.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts {
    pub children: u32,
    pub named: u32,
    /// The named ones, with those found by looking into anonymous ones.
    pub named_within: u32,
}

impl std::ops::AddAssign for Counts {
    #[inline]
    fn add_assign(&mut self, more: Self) {
        self.children += more.children;
        self.named += more.named;
        self.named_within += more.named_within;
    }
}

impl Block {
    /// The block for an edit to change, which is a copy if it was shared. It can no longer be reused.
    pub fn edited(this: &mut Arc<Self>) -> &mut Self {
        if Arc::get_mut(this).is_none() {
            *this = Arc::new(Self {
                records: this.records.clone(),
                high_offsets: this.high_offsets.clone(),
                links: this.links.clone(),
                line_starts: this.line_starts.clone(),
                anchors: this.anchors.clone(),
                changed: this.changed.clone(),
                reuse_info: None,
                original: this.original.clone().or_else(|| Some(Arc::downgrade(this))),
                ..**this
            });
        }
        let block = Arc::get_mut(this).expect("nothing else leads to the block");
        block.reuse_info = None;
        block
    }

    /// Adds a distance, which wraps, to the bounds of the records from `first` on.
    pub fn shift_from(&mut self, first: usize, by: u32) {
        let (records, low) = (&mut self.records[first..], by as u16);
        let high_offsets = self.high_offsets.get_mut(first..).unwrap_or_default();
        for (record, high) in records.iter().zip(high_offsets) {
            let carries =
                [record.start, record.end].map(|it| (u32::from(it).wrapping_add(by) >> 16) as u16);
            *high = [0, 1].map(|side| high[side].wrapping_add(carries[side]));
        }
        for record in records {
            (record.start, record.end) =
                (record.start.wrapping_add(low), record.end.wrapping_add(low));
        }
    }

    pub fn set_bounds(&mut self, index: usize, [start, end]: [u32; 2]) {
        (self.records[index].start, self.records[index].end) = (start as u16, end as u16);
        if let Some(high) = self.high_offsets.get_mut(index) {
            *high = [(start >> 16) as u16, (end >> 16) as u16];
        }
    }

    #[inline]
    pub fn data(&self, index: usize) -> NodeData {
        self.records[index].data
    }

    #[inline]
    pub fn start(&self, index: usize) -> u32 {
        let high = self.high_offsets.get(index).map_or(0, |high| high[0]);
        u32::from(high) << 16 | u32::from(self.records[index].start)
    }

    #[inline]
    pub fn end(&self, index: usize) -> u32 {
        let high = self.high_offsets.get(index).map_or(0, |high| high[1]);
        u32::from(high) << 16 | u32::from(self.records[index].end)
    }

    /// The index just past a record's descendants.
    #[inline]
    pub fn after(&self, index: usize) -> usize {
        index + 1 + self.data(index).size()
    }

    #[inline]
    pub fn lines(&self) -> Lines<'_> {
        Lines {
            starts: &self.line_starts,
            anchors: &self.anchors,
        }
    }

    #[inline]
    pub fn point(&self, offset: u32) -> Extent {
        self.lines().point(offset)
    }

    /// The block that a record links to, if it is a link.
    #[inline]
    pub fn linked(&self, data: NodeData) -> Option<&Arc<Block>> {
        if data.is_special() {
            self.links[usize::from(data.detail)].block.as_ref()
        } else {
            None
        }
    }

    /// The indexes of the siblings from `first` up to `end`.
    #[inline(always)]
    pub fn siblings(&self, mut first: usize, end: usize) -> impl Iterator<Item = usize> {
        let records = &self.records[..end];
        std::iter::from_fn(move || {
            let next = first + 1 + records.get(first)?.data.size();
            Some(std::mem::replace(&mut first, next))
        })
    }

    /// The record that holds the one at `index`, unless that is at the top level.
    pub fn parent(&self, index: usize) -> Option<usize> {
        let before = self.records[..index].iter().enumerate();
        before
            .rev()
            .find(|(at, record)| at + record.data.size() >= index)
            .map(|(at, _)| at)
    }

    /// How many nodes precede the record at `index`, in this block and those that it links to.
    #[inline]
    pub fn nodes_before(&self, index: usize) -> u32 {
        let surplus = match self
            .links
            .partition_point(|link| usize::from(link.record) < index)
        {
            0 => 0,
            count => self.links[count - 1].surplus,
        };
        (index as u32).wrapping_add(surplus)
    }

    pub fn node_count(&self) -> u32 {
        let surplus = self.links.last().map_or(0, |link| link.surplus);
        (self.records.len() as u32).wrapping_add(surplus)
    }

    /// What one record adds to the counts of its run.
    #[inline]
    pub fn count_one(&self, grammar: &Grammar, index: usize) -> Counts {
        let data = self.data(index);
        if data.is_special() {
            return self
                .linked(data)
                .map_or(Counts::default(), |block| block.counts);
        }
        let named = u32::from(grammar.kind(data.kind).named);
        let mut counts = Counts {
            children: 1,
            named,
            named_within: named,
        };
        if named == 0 && data.size() > 0 {
            let named_child = |index| match self.data(index) {
                link if link.is_special() => {
                    self.linked(link).map_or(0, |block| block.counts.named)
                }
                child => u32::from(grammar.kind(child.kind).named),
            };
            counts.named_within = self
                .siblings(index + 1, self.after(index))
                .map(named_child)
                .sum();
        }
        counts
    }
}

impl Drop for Block {
    /// Frees deep trees without recursion.
    fn drop(&mut self) {
        const SAFE_HEIGHT: u32 = 16;
        if self.height <= SAFE_HEIGHT {
            return;
        }
        let mut links = std::mem::take(&mut self.links).into_vec();
        while let Some(link) = links.pop() {
            if let Some(mut block) = link.block.and_then(Arc::into_inner) {
                links.extend(std::mem::take(&mut block.links));
            }
        }
    }
}
