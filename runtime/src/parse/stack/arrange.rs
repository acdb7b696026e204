//! Puts a range of the node buffer, which is in post-order, into the pre-order of a block.
//!
//! Going backwards, a node's subtree ends in pre-order where the one before it did, less the nodes
//! that began in between. So no stack is needed, and there is no branch to mispredict.

use crate::tree::record::{PendingNode, Record};

/// Buffers that are used again and again.
#[derive(Default)]
pub(super) struct Arranger {
    records: Vec<Record>,
    /// For each index, how many of the nodes seen so far have their range of the buffer begin there.
    beginning: Vec<u16>,
    specials: Vec<Special>,
}

/// The index of a link or a hidden leaf in post-order, and in pre-order.
#[derive(Clone, Copy, Default)]
pub(super) struct Special {
    pub pending: u16,
    pub record: u16,
}

impl Arranger {
    /// The nodes as records with offsets from `base`, and the special ones from last to first.
    #[inline(never)]
    pub fn arrange(
        &mut self,
        pending_nodes: &[PendingNode],
        base: u32,
    ) -> (Box<[Record]>, &[Special]) {
        let count = pending_nodes.len();
        if self.records.len() < count {
            self.records.resize(count, Record::default());
            self.specials.resize(count, Special::default());
        }
        let (records, specials) = (&mut self.records[..count], &mut self.specials[..count]);
        let mut special_count = 0;
        in_pre_order(pending_nodes, &mut self.beginning, |from, to, pending| {
            records[to] = Record {
                start: pending.start.wrapping_sub(base) as u16,
                end: pending.end.wrapping_sub(base) as u16,
                data: pending.data,
            };
            if pending.data.is_special() {
                std::hint::cold_path();
                specials[special_count] = Special {
                    pending: from as u16,
                    record: to as u16,
                };
                special_count += 1;
            }
        });
        ((&*records).into(), &specials[..special_count])
    }

    /// The high halves of those offsets.
    #[cold]
    pub fn high_offsets(&mut self, pending_nodes: &[PendingNode], base: u32) -> Box<[[u16; 2]]> {
        let mut halves = vec![[0; 2]; pending_nodes.len()];
        in_pre_order(pending_nodes, &mut self.beginning, |_, to, pending| {
            halves[to] =
                [pending.start, pending.end].map(|at| (at.wrapping_sub(base) >> 16) as u16);
        });
        halves.into()
    }
}

/// Visits each node with its index in post-order and in pre-order.
#[inline(always)]
fn in_pre_order(
    pending_nodes: &[PendingNode],
    beginning: &mut Vec<u16>,
    mut visit: impl FnMut(usize, usize, &PendingNode),
) {
    beginning.clear();
    beginning.resize(pending_nodes.len(), 0);
    let beginning = &mut beginning[..pending_nodes.len()];
    // The index in pre-order of the node's last descendant, or of the node if it has none.
    let mut last = pending_nodes.len().wrapping_sub(1);
    for index in (0..pending_nodes.len()).rev() {
        let pending = &pending_nodes[index];
        let size = pending.data.size();
        visit(index, last.wrapping_sub(size), pending);
        beginning[index.wrapping_sub(size)] += 1;
        last = last.wrapping_sub(beginning[index].into());
    }
}
