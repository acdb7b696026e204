//! Puts a range of the log, which is in post-order, into the pre-order of a block.
//!
//! In pre-order a node comes after its ancestors and after all that ended before it began. Going
//! backwards, both numbers are at hand without a stack, and so without a branch to mispredict.

use crate::tree::record::{Draft, Record};

/// Buffers that are used again and again.
#[derive(Default)]
pub(super) struct Arranger {
    records: Vec<Record>,
    /// For each draft, how many of the nodes seen so far begin with it.
    beginning: Vec<u16>,
    specials: Vec<Special>,
}

/// Where a link or a ghost was, and where it is now.
#[derive(Clone, Copy, Default)]
pub(super) struct Special {
    pub draft: u16,
    pub record: u16,
}

impl Arranger {
    /// The drafts as records with offsets from `origin`, and the special ones from last to first.
    #[inline(never)]
    pub fn arrange(&mut self, drafts: &[Draft], origin: u32) -> (Box<[Record]>, &[Special]) {
        let count = drafts.len();
        if self.records.len() < count {
            self.records.resize(count, Record::default());
            self.specials.resize(count, Special::default());
        }
        let (records, specials) = (&mut self.records[..count], &mut self.specials[..count]);
        let mut special_count = 0;
        in_pre_order(drafts, &mut self.beginning, |from, to, draft| {
            records[to] = Record {
                start: draft.start.wrapping_sub(origin) as u16,
                end: draft.end.wrapping_sub(origin) as u16,
                facts: draft.facts,
            };
            if draft.facts.is_special() {
                specials[special_count] = Special {
                    draft: from as u16,
                    record: to as u16,
                };
                special_count += 1;
            }
        });
        ((&*records).into(), &specials[..special_count])
    }

    /// The high halves of those offsets.
    #[cold]
    pub fn high_offsets(&mut self, drafts: &[Draft], origin: u32) -> Box<[[u16; 2]]> {
        let mut halves = vec![[0; 2]; drafts.len()];
        in_pre_order(drafts, &mut self.beginning, |_, to, draft| {
            halves[to] = [draft.start, draft.end].map(|at| (at.wrapping_sub(origin) >> 16) as u16);
        });
        halves.into()
    }
}

/// Visits each draft with its index in post-order and in pre-order.
#[inline(always)]
fn in_pre_order(
    drafts: &[Draft],
    beginning: &mut Vec<u16>,
    mut visit: impl FnMut(usize, usize, &Draft),
) {
    beginning.clear();
    beginning.resize(drafts.len(), 0);
    let beginning = &mut beginning[..drafts.len()];
    let mut depth = 0_usize;
    for index in (0..drafts.len()).rev() {
        let draft = &drafts[index];
        let first = index.wrapping_sub(draft.facts.size());
        visit(index, first.wrapping_add(depth), draft);
        beginning[first] += 1;
        depth = depth + 1 - usize::from(beginning[index]);
    }
}
