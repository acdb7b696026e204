//! Offers a reparse the blocks of the old tree, from left to right.

use std::ops::Range;
use std::sync::Arc;

use super::stack::Stack;
use crate::position::{Extent, Position, Span};
use crate::sort;
use crate::tree::Tree;
use crate::tree::block::{Block, Link};
use crate::tree::record::Record;

#[derive(Default)]
pub(super) struct OldBlocks {
    /// The blocks around the parser's position: each with its start and its first link not passed.
    path: Vec<(Arc<Block>, u32, usize)>,
    /// Stretches of text, in order, that must be parsed afresh although no edit touched them.
    barred: Vec<Range<u32>>,
    /// The blocks from this index of `path` on were built by this very parse, before it rewound.
    first_own: Option<usize>,
}

impl OldBlocks {
    /// Starts over with the blocks of `tree`, for a parse of `ranges`.
    pub fn reset(&mut self, tree: Option<&Tree>, ranges: &[Span], afresh: &[Range<u32>]) {
        self.path.clear();
        self.barred.clear();
        self.first_own = None;
        if let Some(tree) = tree {
            self.path.push((tree.0.root.clone(), 0, 0));
            self.barred.extend(differences(&tree.0.ranges, ranges));
            self.barred.extend_from_slice(afresh);
            sort::stable_by_key(&mut self.barred, |range| range.start);
            self.barred.dedup_by(|next, joined| {
                let touches = next.start <= joined.end;
                joined.end = if touches {
                    joined.end.max(next.end)
                } else {
                    joined.end
                };
                touches
            });
        }
    }

    /// Offers the blocks on `stack` before those that are still ahead, for a parse that rewinds.
    pub fn offer_own(&mut self, stack: &Stack) {
        for pending in stack.nodes().iter().rev() {
            let Some(linked) = stack.nodes().linked(pending.data) else {
                continue;
            };
            let mut holder = Block::default();
            holder.records = [Record::default()].into();
            holder.links = [Link {
                block: Some(linked.block.clone()),
                record: 0,
                surplus: 0,
                point: Extent::default(),
            }]
            .into();
            self.first_own.get_or_insert(self.path.len());
            self.path.push((Arc::new(holder), pending.start, 0));
        }
    }

    /// Whether the next blocks are of this parse.
    pub fn are_own(&self) -> bool {
        self.first_own.is_some()
    }

    /// Leaves behind all that starts before `position`, and returns where the next block starts.
    pub fn advance(&mut self, position: u32) -> u32 {
        while let Some((block, base, next)) = self.path.last_mut() {
            let Some(link) = block.links.get(*next) else {
                self.path.pop();
                self.first_own = self.first_own.filter(|&first| first < self.path.len());
                continue;
            };
            let start = base.saturating_add(block.start(link.record.into()));
            if start >= position && link.block.is_some() {
                return start;
            }
            *next += 1;
            let inner = link
                .block
                .as_ref()
                .filter(|b| start.saturating_add(b.length) > position);
            if let Some(inner) = inner.filter(|inner| inner.height > 0).cloned() {
                self.path.push((inner, start, 0));
            }
        }
        u32::MAX
    }

    /// The blocks that start at `position`, which `advance` has just returned, from the outermost.
    pub fn starting_at(&self, position: u32) -> impl Iterator<Item = &Arc<Block>> {
        let outermost = self
            .path
            .last()
            .and_then(|(block, _, next)| block.links[*next].block.as_ref());
        std::iter::successors(outermost, |block| {
            let link = block.links.iter().find(|link| link.block.is_some())?;
            link.block
                .as_ref()
                .filter(|_| block.start(link.record.into()) == 0)
        })
        .filter(move |block| {
            let next = self.barred.partition_point(|range| range.end < position);
            let lookahead_end = position.saturating_add(block.lookahead_length);
            self.barred
                .get(next)
                .is_none_or(|range| range.start > lookahead_end)
        })
    }
}

/// The stretches over which two lists of included ranges disagree, counting a range's bounds, since
/// a scanner can see them.
fn differences(old: &[Span], new: &[Span]) -> Vec<Range<u32>> {
    let mut found = Vec::new();
    if old == new {
        return found;
    }
    let bounds = |ranges: &[Span]| -> Vec<Position> {
        ranges
            .iter()
            .flat_map(|range| [range.start, range.end])
            .collect()
    };
    let (old, new) = (bounds(old), bounds(new));
    // An odd number of bounds passed means that the text is included.
    let (mut in_old, mut in_new) = (0, 0);
    let next_byte = |in_old: usize, in_new: usize| {
        old.get(in_old)
            .into_iter()
            .chain(new.get(in_new))
            .map(|bound| bound.byte)
            .min()
    };
    while let Some(here) = next_byte(in_old, in_new) {
        let is_shared = old.get(in_old) == new.get(in_new);
        in_old += usize::from(old.get(in_old).is_some_and(|bound| bound.byte == here));
        in_new += usize::from(new.get(in_new).is_some_and(|bound| bound.byte == here));
        if in_old % 2 != in_new % 2 {
            found.push(here..next_byte(in_old, in_new).unwrap_or(u32::MAX));
        } else if !is_shared {
            found.push(here..here);
        }
    }
    found
}
