//! The node buffer: the nodes that are not in a block yet, in post-order.
//!
//! A node comes after its descendants and knows how many they are. So the last node of a range is at the
//! range's top level, and the others at that level are found by hopping backwards.

use std::ops::{Deref, DerefMut, Range};
use std::sync::Arc;

use super::chunk::LINK_WEIGHT;
use crate::lex::Dependencies;
use crate::tree::block::Block;
use crate::tree::record::{NodeData, PendingNode};

/// A block that a link in the node buffer refers to.
pub(in crate::parse) struct LinkedBlock {
    pub block: Arc<Block>,
    pub needed: Dependencies,
    /// The slot of the list whose elements it holds, if a reparse could take it over as such.
    pub list: Option<usize>,
}

#[derive(Default)]
pub(in crate::parse) struct NodeBuffer {
    nodes: Vec<PendingNode>,
    /// By link number, less one. An entry is taken out when its link moves into a block.
    linked: Vec<Option<LinkedBlock>>,
    /// What the links among the nodes weigh.
    link_weight: u32,
}

impl Deref for NodeBuffer {
    type Target = [PendingNode];

    #[inline]
    fn deref(&self) -> &[PendingNode] {
        &self.nodes
    }
}

impl DerefMut for NodeBuffer {
    #[inline]
    fn deref_mut(&mut self) -> &mut [PendingNode] {
        &mut self.nodes
    }
}

impl NodeBuffer {
    pub(super) fn clear(&mut self) {
        self.nodes.clear();
        self.linked.clear();
        self.link_weight = 0;
    }

    #[inline]
    pub(super) fn link_weight(&self) -> u32 {
        self.link_weight
    }

    /// The block that a node links to, if it is a link.
    pub fn linked(&self, data: NodeData) -> Option<&LinkedBlock> {
        self.linked[data.link_number()? as usize - 1].as_ref()
    }

    /// For adding and removing nodes other than links, whose weight must be counted.
    #[inline(always)]
    pub(super) fn as_vec(&mut self) -> &mut Vec<PendingNode> {
        &mut self.nodes
    }

    /// Puts a link to a block that starts at `start` in the place of a range, and returns the link.
    /// The links in that range must have been [taken](Self::take_linked).
    pub(super) fn link(
        &mut self,
        range: Range<usize>,
        linked: LinkedBlock,
        start: u32,
    ) -> PendingNode {
        let link = PendingNode {
            start,
            end: start.saturating_add(linked.block.length),
            data: NodeData::link(self.linked.len() as u32 + 1).with_error(linked.block.has_error),
        };
        self.linked.push(Some(linked));
        self.link_weight += LINK_WEIGHT;
        match self.nodes.get_mut(range.start) {
            Some(first) => {
                *first = link;
                self.nodes.drain(range.start + 1..range.end);
            }
            None => self.nodes.push(link),
        }
        link
    }

    /// Takes the block of the node at `index`, if that is a link, which is moving into a larger block.
    pub(super) fn take_linked(&mut self, index: usize) -> Option<LinkedBlock> {
        let number = self.nodes[index].data.link_number()?;
        let linked = self.linked[number as usize - 1].take()?;
        self.link_weight -= LINK_WEIGHT;
        Some(linked)
    }

    /// Moves the nodes from `first` on into `out`. Their links stay valid.
    pub(super) fn split_off(&mut self, first: usize, out: &mut Vec<PendingNode>) {
        out.clear();
        out.extend(self.nodes.drain(first..));
        self.link_weight -= link_weight(out);
    }

    /// Appends nodes that [`Self::split_off`] has taken out.
    pub(super) fn restore(&mut self, nodes: &[PendingNode]) {
        self.link_weight += link_weight(nodes);
        self.nodes.extend_from_slice(nodes);
    }

    pub(super) fn bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<PendingNode>()
    }

    pub(super) fn is_weight_right(&self) -> bool {
        self.link_weight == link_weight(self)
    }
}

/// The indexes of the top-level nodes of a post-order range, from last to first.
pub(in crate::parse) fn top_level(nodes: &[PendingNode]) -> impl Iterator<Item = usize> {
    std::iter::successors(nodes.len().checked_sub(1), |&index| {
        index.checked_sub(nodes[index].data.size() + 1)
    })
}

pub(in crate::parse) fn has_error(nodes: &[PendingNode]) -> bool {
    top_level(nodes).any(|index| nodes[index].data.has_error())
}

fn link_weight(nodes: &[PendingNode]) -> u32 {
    nodes
        .iter()
        .filter(|pending| pending.data.link_number().is_some())
        .count() as u32
        * LINK_WEIGHT
}

/// Calls `change` on each top-level node of a post-order range, from last to first.
#[inline]
pub(super) fn change_top_level(nodes: &mut [PendingNode], mut change: impl FnMut(&mut NodeData)) {
    let mut end = nodes.len();
    while let Some(pending) = nodes.get_mut(end.wrapping_sub(1)) {
        change(&mut pending.data);
        end = end.saturating_sub(pending.data.size() + 1);
    }
}
