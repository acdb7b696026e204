//! Chunking: decides which parts of the node buffer become blocks.
//!
//! A frame is *due* once it weighs as much as a block should. Chunking it then keeps the buffer in the
//! processor's cache, bounds every scan over a frame's nodes, and bounds what a reparse must redo in an
//! edited block.
//!
//! - A visible node's children become a block. The node itself stays, since its parent has yet to label
//!   it.
//! - A list is cut into *runs* of elements. Each run ends where the LR loop was about to shift with the
//!   list on top. Every [`FAN_OUT`] blocks of one level are then grouped into a block of the next
//!   level, so that a long list is a balanced tree.
//! - Any other hidden frame becomes one block, or is grouped like a list if that would nest too deep.

use std::ops::Range;
use std::sync::Arc;

use super::blocks::Portion;
use super::reuse::RecordingStart;
use super::{Frame, Stack, has_error, top_level};
use crate::ids::{StateId, SymbolId};
use crate::lex::Dependencies;
use crate::lex::{Input, ScanState, Token};
use crate::position::Position;
use crate::tree::block::Block;
use crate::tree::record::{NodeData, PendingNode};
use crate::tree::reuse_info::{ReuseEntry, ReuseInfo};

/// What a block weighs when it is made, where a node weighs 1. Heavier blocks take less memory and time
/// to make, and lighter ones less time to make again. So a reparse makes lighter ones, since the next
/// edit is likely to be near the last.
const FRESH_BLOCK_WEIGHT: u32 = if IS_TINY { 8 } else { 256 };
const EDITED_BLOCK_WEIGHT: u32 = if IS_TINY { 6 } else { 128 };
const PILED_BLOCK_WEIGHT: u32 = if IS_TINY { 6 } else { 48 };
/// What a link weighs on top of its own node: about what it costs a reparse to reuse the block.
pub(super) const LINK_WEIGHT: u32 = if IS_TINY { 1 } else { 12 };
/// A run that is cut short stays in the node buffer unless it weighs this much.
const LIGHTEST_RUN: u32 = if IS_TINY { 2 } else { 48 };
const IS_TINY: bool = cfg!(feature = "tiny-blocks");
const FAN_OUT: usize = if IS_TINY { 2 } else { 8 };
/// Edits leave blocks of mixed levels side by side. This many are grouped regardless.
const WIDEST_GROUP: usize = 48;
/// A hidden frame that links to a block of this level does not become one block.
const DEEPEST_NESTING: u8 = 2;
/// A frame with more nodes than this is grouped before it becomes a block, since indexes have 16 bits.
const LARGEST_BLOCK: u32 = 4096;

/// A token of this many bytes takes about as long to lex as a block takes to parse.
const LONG_TOKEN: u32 = if IS_TINY { 16 } else { 1 << 13 };

/// Where those elements of a list start that are not in a block yet.
#[derive(Clone, Copy)]
struct OpenRun {
    slot: usize,
    /// Counted from the list's first node.
    offset: u32,
    state: StateId,
    first_symbol: SymbolId,
    padding_start: u32,
    start: u32,
    first_end: u32,
    scanner: ScanState,
}

#[derive(Default)]
pub(super) struct Chunker {
    /// What a frame weighs when it is due to become a block.
    pub block_weight: u32,
    is_reparse: bool,
    /// In order of slot. Some may be of lists that have since left the stack.
    runs: Vec<OpenRun>,
}

impl Chunker {
    pub fn clear(&mut self, is_reparse: bool) {
        self.runs.clear();
        self.is_reparse = is_reparse;
    }

    pub fn scan_states(&mut self) -> impl Iterator<Item = &mut ScanState> {
        self.runs.iter_mut().map(|run| &mut run.scanner)
    }
}

/// A node at the top level of a range of the buffer, with its descendants.
struct Item {
    records: Range<usize>,
    /// The level of its block, if it is a link.
    level: Option<u8>,
}

impl Stack {
    /// Sets what blocks weigh from here on. A rule that recurses on the right piles its elements up on
    /// the stack, where they cannot form runs. Then blocks are made light, so that each element can be
    /// a block.
    pub fn choose_block_weight(&mut self) {
        let is_piling_up =
            self.frames.len() > 24 && self.nodes.len() > 4 * FRESH_BLOCK_WEIGHT as usize;
        self.chunker.block_weight = match (is_piling_up, self.chunker.is_reparse) {
            (true, _) => PILED_BLOCK_WEIGHT,
            (false, true) => EDITED_BLOCK_WEIGHT,
            (false, false) => FRESH_BLOCK_WEIGHT,
        };
    }

    /// If the top frame ends with a long token, makes it and the frame below due, so that a reparse can step
    /// over that token.
    pub fn hasten_after_long_token(&mut self) {
        let top = *self.top();
        let nodes = &self.nodes[top.first as usize..top.last as usize];
        let is_long = |it: &PendingNode| {
            it.end.saturating_sub(it.start) >= LONG_TOKEN
                && it.data.size() == 0
                && !it.data.is_special()
        };
        let is_hidden_token = nodes.is_empty() && top.end.saturating_sub(top.start) >= LONG_TOKEN;
        if is_hidden_token || nodes.iter().rev().take(4).any(is_long) {
            for frame in self.frames.iter_mut().rev().take(2) {
                frame.limit = 0;
            }
        }
    }

    /// Chunks the top frame if it is due, after a reduction that no reparse can start from.
    #[inline]
    pub fn chunk_if_due(&mut self, input: &mut Input<'_>) {
        if self.is_top_due() {
            self.chunk_top(input, None);
        }
    }

    /// Chunks the top frame, which is due. `next` is the lookahead, if the LR loop has just reduced the
    /// frame on that token.
    #[cold]
    pub(super) fn chunk_top(&mut self, input: &mut Input<'_>, next: Option<&Token>) {
        let top = *self.top();
        if input.grammar.is_list(top.symbol) {
            return self.postpone_cut(input);
        }
        let is_node = input.grammar.kind(top.symbol).visible;
        let contents =
            |stack: &Self| top.first as usize..stack.top().last as usize - usize::from(is_node);
        let nests_deeply = |stack: &Self| {
            stack
                .items(contents(stack))
                .iter()
                .any(|item| item.level >= Some(DEEPEST_NESTING))
        };
        if !is_node && nests_deeply(self) {
            self.group(input, contents(self), None);
            self.top_mut().limit = self.weight() + self.chunker.block_weight / 2;
            return;
        }
        if top.last - top.first > LARGEST_BLOCK {
            self.group(input, contents(self), None);
        }
        if !contents(self).is_empty() {
            self.finish_top(input, contents(self), next, None);
            if is_node {
                let node = &mut self.nodes[top.first as usize + 1].data;
                node.detail = 1;
            }
        }
        self.top_mut().limit = self.weight() + self.chunker.block_weight - LINK_WEIGHT;
    }

    fn finish_top(
        &mut self,
        input: &mut Input<'_>,
        records: Range<usize>,
        next: Option<&Token>,
        list: Option<usize>,
    ) {
        let (top, slot) = (*self.top(), self.top_slot());
        let entry = ReuseEntry {
            symbol: top.symbol,
            extends_list: false,
            state: self.frames[slot - 1].state,
            first_symbol: top.first_symbol,
            first_length: top.first_end - top.start,
        };
        let reuse_info = next
            .filter(|_| top.flags & Frame::FORKED == 0)
            .and_then(|next| self.recording(entry, top.scanner, next, input.states));
        let padding_start = Some(top.padding_start);
        let reuse_info = reuse_info.zip(Some(RecordingStart {
            slot,
            padding_start,
        }));
        self.finish_block(
            input,
            Portion {
                records,
                bytes: top.start..top.end,
                reuse_info,
                list,
                is_latest: true,
            },
        );
    }

    /// Asks the LR loop to pause at its next shift, and cut the list there. If the list has long been
    /// waiting for that, its elements are grouped now, into blocks that cannot be reused.
    fn postpone_cut(&mut self, input: &mut Input<'_>) {
        self.next_stop = 0;
        let top = *self.top();
        if top.limit != 0 && self.weight() < top.limit + 2 * FRESH_BLOCK_WEIGHT {
            return;
        }
        if top.limit != 0 {
            self.top_mut().flags = (top.flags | Frame::LIST) & !Frame::OPEN_RUN;
            self.group(input, top.first as usize..top.last as usize, None);
        }
        self.top_mut().limit = self.weight();
    }

    /// Ends the open run of the list on top, and opens one that starts with `next`, which the LR loop
    /// is about to shift.
    pub fn cut_list(&mut self, input: &mut Input<'_>, next: &Token) {
        let (top, slot) = (*self.top(), self.top_slot());
        let is_worthwhile = self.weight() + self.chunker.block_weight >= top.limit + LIGHTEST_RUN;
        self.chunker
            .runs
            .truncate(self.chunker.runs.partition_point(|run| run.slot <= slot));
        let run = self.chunker.runs.pop_if(|run| run.slot == slot);
        match run.filter(|_| top.flags & Frame::OPEN_RUN != 0) {
            Some(run) if is_worthwhile && top.first + run.offset < top.last => {
                self.finish_run(input, run, next);
            }
            None if is_worthwhile && top.flags & Frame::LIST == 0 && top.first < top.last => {
                let records = top.first as usize..top.last as usize;
                if top.last - top.first <= LARGEST_BLOCK {
                    self.finish_top(input, records, Some(next), Some(slot));
                }
            }
            _ => {}
        }
        self.group(
            input,
            top.first as usize..self.top().last as usize,
            Some(slot),
        );

        self.chunker.runs.push(OpenRun {
            slot,
            offset: self.nodes.len() as u32 - top.first,
            state: top.state,
            first_symbol: next.symbol,
            padding_start: next.padding_start,
            start: next.start,
            first_end: next.end,
            scanner: next.after,
        });
        let limit = self.fresh_limit();
        let top = self.top_mut();
        (top.flags, top.limit) = (top.flags | Frame::LIST | Frame::OPEN_RUN, limit);
    }

    fn finish_run(&mut self, input: &mut Input<'_>, run: OpenRun, next: &Token) {
        let top = *self.top();
        let records = (top.first + run.offset) as usize..top.last as usize;
        if records.len() > LARGEST_BLOCK as usize {
            return;
        }
        let entry = ReuseEntry {
            symbol: top.symbol,
            extends_list: true,
            state: run.state,
            first_symbol: run.first_symbol,
            first_length: run.first_end - run.start,
        };
        let reuse_info = self.recording(entry, run.scanner, next, input.states);
        let reuse_info = reuse_info.zip(Some(RecordingStart {
            slot: run.slot + 1,
            padding_start: Some(run.padding_start),
        }));
        let (bytes, list) = (run.start..top.end, Some(run.slot));
        self.finish_block(
            input,
            Portion {
                records,
                bytes,
                reuse_info,
                list,
                is_latest: true,
            },
        );
    }

    /// Puts an extra token in the gap above the top frame, and chunks the gap if need be.
    #[inline(never)]
    pub fn take_extra(&mut self, input: &mut Input<'_>, token: &Token, is_visible: bool) {
        self.shift_extra(
            token,
            is_visible.then_some(NodeData::token(token.symbol, token.state)),
        );
        self.rely_on_state(input, token.start);
        self.chunk_gap(input);
    }

    /// Chunks the gap above the top frame if it has grown long, as in a file of comments. The last
    /// extra stays, since error recovery may want to absorb it.
    #[inline]
    pub fn chunk_gap(&mut self, input: &mut Input<'_>) {
        let first = self.top().last as usize;
        if self.nodes.len() - first >= 2 * FRESH_BLOCK_WEIGHT as usize {
            let last = self.nodes.len() - 1;
            self.top_mut().flags &= !Frame::OPEN_RUN;
            self.group(input, first..last - self.nodes[last].data.size(), None);
        }
    }

    fn items(&self, records: Range<usize>) -> Vec<Item> {
        let nodes = &self.nodes[records.clone()];
        let item = |index: usize| Item {
            records: records.start + index - nodes[index].data.size()..records.start + index + 1,
            level: self
                .nodes
                .linked(nodes[index].data)
                .map(|linked| linked.block.level),
        };
        let mut items: Vec<Item> = top_level(nodes).map(item).collect();
        items.reverse();
        items
    }

    /// Whether [`Self::group`] could find work. It seldom can, and this test takes one pass and no
    /// memory.
    fn may_have_stretch(&self, records: Range<usize>) -> bool {
        let nodes = &self.nodes[records];
        // For each level, in four bits, how many of its links have come since a higher one.
        let (mut runs, mut links, mut loose) = (0_u64, 0, 0);
        top_level(nodes).any(|index| {
            let Some(linked) = self.nodes.linked(nodes[index].data) else {
                loose += nodes[index].data.size() + 1;
                return loose >= FRESH_BLOCK_WEIGHT as usize;
            };
            let shift = 4 * linked.block.level.min(15);
            let run = (runs >> shift) + 1;
            (runs, links, loose) = (run << shift, links + 1, 0);
            run % 16 == FAN_OUT as u64 || links == WIDEST_GROUP
        })
    }

    /// Makes blocks of the long stretches of plain nodes and of links in `records`. If those are the
    /// elements of `list`, a group of reusable runs can be reused too.
    fn group(&mut self, input: &mut Input<'_>, mut records: Range<usize>, list: Option<usize>) {
        while self.may_have_stretch(records.clone()) {
            let items = self.items(records.clone());
            let Some(stretch) = loose_stretch(&items).or_else(|| linked_stretch(&items)) else {
                return;
            };
            let (first, last) = (self.nodes[stretch.start], self.nodes[stretch.end - 1]);
            let member = |link: PendingNode| {
                let linked = self
                    .nodes
                    .linked(link.data)
                    .filter(|linked| list.is_some() && linked.list == list)?;
                linked
                    .block
                    .reuse_info
                    .as_ref()
                    .filter(|reuse_info| reuse_info.entry.symbol == self.top().symbol)
            };
            let reuse_info =
                member(first)
                    .zip(member(last))
                    .zip(list)
                    .map(|((opener, closer), slot)| {
                        let recording_start = RecordingStart {
                            slot: slot + usize::from(opener.entry.extends_list),
                            padding_start: opener.padding_start(first.start),
                        };
                        let mut reuse_info = ReuseInfo::spanning(opener, closer);
                        if opener.entry.extends_list {
                            // The first run may have been recorded in another state of the list.
                            reuse_info.entry.state = self.frames[slot].state;
                        }
                        (reuse_info, recording_start)
                    });
            let start = self.nodes[stretch.clone()]
                .iter()
                .map(|pending| pending.start)
                .min();
            let bytes = start.unwrap_or(first.start)..last.end;
            records.end -= stretch.len() - 1;
            self.finish_block(
                input,
                Portion {
                    records: stretch,
                    bytes,
                    reuse_info,
                    list,
                    is_latest: false,
                },
            );
        }
    }

    /// Makes the root block out of the one frame that is left, the extras around it, and `end`.
    pub fn finish(&mut self, input: &mut Input<'_>, end: &Token) -> Arc<Block> {
        let top = *self.top();
        if input.grammar.kind(top.symbol).visible {
            self.nodes.as_vec().remove(top.last as usize - 1);
        }
        // A rule that is also an extra can leave a frame below the root's, which joins its children too.
        let first = self.frames[self.top_slot().min(1)];
        let is_childless = first.flags & Frame::CHILDLESS != 0 && first.first_symbol == top.symbol;
        let start =
            self.leading_extra
                .unwrap_or(if is_childless { end.start } else { first.start });
        let data = NodeData::branch(top.symbol, self.nodes.len() as u32)
            .with_error(top.symbol == crate::language::ERROR || has_error(&self.nodes));
        self.nodes.as_vec().push(PendingNode {
            start,
            end: end.end,
            data,
        });
        let (records, base) = (0..self.nodes.len(), Position::default());
        Arc::new(self.builder.build(
            &mut self.nodes,
            input,
            records,
            base,
            end.end,
            &mut Dependencies::default(),
        ))
    }
}

/// A block's worth of adjacent nodes that are not links.
fn loose_stretch(items: &[Item]) -> Option<Range<usize>> {
    let mut stretches = items.split(|item| item.level.is_some());
    stretches.find_map(|stretch| {
        let start = stretch.first()?.records.start;
        let mut ends = stretch.iter().map(|item| item.records.end);
        ends.find(|end| end - start >= FRESH_BLOCK_WEIGHT as usize)
            .map(|end| start..end)
    })
}

/// [`FAN_OUT`] links of one level with no higher link between them. The lowest such level is taken.
fn linked_stretch(items: &[Item]) -> Option<Range<usize>> {
    let highest = items.iter().filter_map(|item| item.level).max()?;
    (0..=highest).find_map(|level| {
        items
            .split(|item| item.level > Some(level))
            .find_map(|stretch| {
                let mut links = stretch
                    .iter()
                    .filter(|item| item.level.is_some())
                    .peekable();
                let start = links.peek()?.records.start;
                let mut of_this_level = 0;
                let (_, last) = links.enumerate().find(|(index, link)| {
                    of_this_level += usize::from(link.level == Some(level));
                    of_this_level == FAN_OUT || index + 1 == WIDEST_GROUP
                })?;
                Some(start..last.records.end)
            })
    })
}
