//! Puts a range of the node buffer, which is in post-order, into the pre-order of a block.
//!
//! In pre-order a node comes after its ancestors and after all that ended before it began. Going
//! backwards, both numbers are at hand without a stack, and so without a branch to mispredict.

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
    let mut depth = 0_usize;
    for index in (0..pending_nodes.len()).rev() {
        let pending = &pending_nodes[index];
        let first = index.wrapping_sub(pending.data.size());
        visit(index, first.wrapping_add(depth), pending);
        beginning[first] += 1;
        depth = depth + 1 - usize::from(beginning[index]);
    }
}
