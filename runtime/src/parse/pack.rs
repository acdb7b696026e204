//! Decides which parts of the log become blocks.
//!
//! A frame is packed once it weighs as much as a block should. That keeps the log in the cache, bounds every
//! scan over a frame's records, and bounds what a reparse must redo in a block that was edited.
//!
//! - A node has its children sealed. Its own record stays, since its parent has yet to label it.
//! - A list is cut into *runs* of elements, each ending where the deterministic loop was about to
//!   shift with the list on top. Every [`FAN_OUT`] blocks of one level are then grouped into one of
//!   the next, so that a long list is a balanced tree.
//! - Any other hidden frame is sealed whole, or grouped likewise if that would nest too deep.

use std::ops::Range;
use std::sync::Arc;

use treewright_tables::{StateId, SymbolId};

use super::notes::Needs;
use super::seal::Portion;
use super::splice::{Opening, Splice};
use super::stack::{Frame, Stack, has_error, top_level};
use crate::lex::{Lexer, ScanState, Token};
use crate::position::Position;
use crate::tree::block::Block;
use crate::tree::record::{Draft, Facts};

/// What a block weighs when it is sealed, where a record weighs 1. Heavier blocks take less memory
/// and time to make, and lighter ones less time to make again. So a reparse makes lighter ones,
/// since the next edit is likely to be near the last.
const FRESH_BLOCK_WEIGHT: u32 = if IS_TINY { 8 } else { 256 };
const EDITED_BLOCK_WEIGHT: u32 = if IS_TINY { 6 } else { 128 };
const PILED_BLOCK_WEIGHT: u32 = if IS_TINY { 6 } else { 48 };
/// What a link weighs on top of its record: about what splicing its block costs a reparse.
pub(super) const LINK_WEIGHT: u32 = if IS_TINY { 1 } else { 12 };
/// A run that is cut short stays in the log unless it weighs this much.
const LIGHTEST_RUN: u32 = if IS_TINY { 2 } else { 48 };
const IS_TINY: bool = cfg!(feature = "tiny-blocks");
const FAN_OUT: usize = if IS_TINY { 2 } else { 8 };
/// Edits leave blocks of mixed levels side by side. This many are grouped regardless.
const WIDEST_GROUP: usize = 48;
/// A hidden frame that links to a block of this level is not sealed whole.
const DEEPEST_NESTING: u8 = 2;
/// A frame with more records than this is grouped before it is sealed, as indexes have 16 bits.
const LARGEST_BLOCK: u32 = 4096;

/// Where the unpacked elements of a list start.
#[derive(Clone, Copy)]
pub(crate) struct OpenRun {
    slot: usize,
    /// From the list's first record.
    offset: u32,
    state: StateId,
    first_symbol: SymbolId,
    start: u32,
    first_end: u32,
    pub scanner: ScanState,
}

/// A top-level record of a range of the log.
struct Item {
    records: Range<usize>,
    /// The level of its block, if it is a link.
    level: Option<u8>,
}

impl Stack {
    /// Sets what blocks weigh from here on. A rule that recurses on the right piles its elements up on the
    /// stack until the end, where they cannot form runs. They are made light, so as to be blocks themselves.
    pub fn choose_block_weight(&mut self) {
        let is_piling_up =
            self.frames.len() > 24 && self.log.len() > 4 * FRESH_BLOCK_WEIGHT as usize;
        self.block_weight = match (is_piling_up, self.is_reparse) {
            (true, _) => PILED_BLOCK_WEIGHT,
            (false, true) => EDITED_BLOCK_WEIGHT,
            (false, false) => FRESH_BLOCK_WEIGHT,
        };
    }

    /// Packs the top frame, which is due. `next` is the lookahead, if the deterministic loop has
    /// just reduced the frame on it.
    #[cold]
    pub fn pack_top(&mut self, lexer: &mut Lexer<'_>, next: Option<&Token>) {
        let top = *self.top();
        if lexer.grammar.is_list(top.symbol) {
            return self.postpone_cut(lexer);
        }
        let is_node = lexer.grammar.kind(top.symbol).visible;
        let contents =
            |stack: &Self| top.first as usize..stack.top().last as usize - usize::from(is_node);
        let nests_deeply = |stack: &Self| {
            stack
                .items(contents(stack))
                .iter()
                .any(|item| item.level >= Some(DEEPEST_NESTING))
        };
        if !is_node && nests_deeply(self) {
            self.group(lexer, contents(self), None);
            self.top_mut().limit = self.weight() + self.block_weight / 2;
            return;
        }
        if top.last - top.first > LARGEST_BLOCK {
            self.group(lexer, contents(self), None);
        }
        if !contents(self).is_empty() {
            self.seal_top(lexer, contents(self), next, None);
            if is_node {
                let node = &mut self.log[top.first as usize + 1].facts;
                node.detail = 1;
            }
        }
        self.top_mut().limit = self.weight() + self.block_weight - LINK_WEIGHT;
    }

    fn seal_top(
        &mut self,
        lexer: &mut Lexer<'_>,
        records: Range<usize>,
        next: Option<&Token>,
        list: Option<usize>,
    ) {
        let (top, slot) = (*self.top(), self.top_slot());
        let opening = Opening {
            symbol: top.symbol,
            extends_list: false,
            state: self.frames[slot - 1].state,
            first_symbol: top.first_symbol,
            first_length: top.first_end - top.start,
        };
        let splice = next
            .filter(|_| top.flags & Frame::FORKED == 0)
            .and_then(|next| Splice::ending_here(opening, top.scanner, self, next, lexer.states));
        let splice = splice.map(|splice| (splice, slot));
        self.seal(
            lexer,
            Portion {
                records,
                bytes: top.start..top.end,
                splice,
                list,
                is_latest: true,
            },
        );
    }

    /// Leaves a list that is due for the next shift to cut, unless that has been long in coming.
    fn postpone_cut(&mut self, lexer: &mut Lexer<'_>) {
        self.next_stop = 0;
        let top = *self.top();
        if top.limit != 0 && self.weight() < top.limit + 2 * FRESH_BLOCK_WEIGHT {
            return;
        }
        if top.limit != 0 {
            self.top_mut().flags = (top.flags | Frame::LIST) & !Frame::OPEN_RUN;
            self.group(lexer, top.first as usize..top.last as usize, None);
        }
        self.top_mut().limit = self.weight();
    }

    /// Ends the open run of the list on top, and opens one that starts with `next`, which the
    /// deterministic loop is about to shift.
    pub(super) fn cut_list(&mut self, lexer: &mut Lexer<'_>, next: &Token) {
        let (top, slot) = (*self.top(), self.top_slot());
        let is_worthwhile = self.weight() + self.block_weight >= top.limit + LIGHTEST_RUN;
        self.runs
            .truncate(self.runs.partition_point(|run| run.slot <= slot));
        let run = self.runs.pop_if(|run| run.slot == slot);
        match run.filter(|_| top.flags & Frame::OPEN_RUN != 0) {
            Some(run) if is_worthwhile && top.first + run.offset < top.last => {
                self.seal_run(lexer, run, next);
            }
            None if is_worthwhile && top.flags & Frame::LIST == 0 && top.first < top.last => {
                let records = top.first as usize..top.last as usize;
                if top.last - top.first <= LARGEST_BLOCK {
                    self.seal_top(lexer, records, Some(next), Some(slot));
                }
            }
            _ => {}
        }
        self.group(
            lexer,
            top.first as usize..self.top().last as usize,
            Some(slot),
        );

        self.runs.push(OpenRun {
            slot,
            offset: self.log.len() as u32 - top.first,
            state: top.state,
            first_symbol: next.symbol,
            start: next.start,
            first_end: next.end,
            scanner: next.after,
        });
        let limit = self.log.len() as u32 + self.link_weight + self.block_weight;
        let top = self.top_mut();
        (top.flags, top.limit) = (top.flags | Frame::LIST | Frame::OPEN_RUN, limit);
    }

    fn seal_run(&mut self, lexer: &mut Lexer<'_>, run: OpenRun, next: &Token) {
        let top = *self.top();
        let records = (top.first + run.offset) as usize..top.last as usize;
        if records.len() > LARGEST_BLOCK as usize {
            return;
        }
        let opening = Opening {
            symbol: top.symbol,
            extends_list: true,
            state: run.state,
            first_symbol: run.first_symbol,
            first_length: run.first_end - run.start,
        };
        let splice = Splice::ending_here(opening, run.scanner, self, next, lexer.states);
        let splice = splice.map(|splice| (splice, run.slot + 1));
        let (bytes, list) = (run.start..top.end, Some(run.slot));
        self.seal(
            lexer,
            Portion {
                records,
                bytes,
                splice,
                list,
                is_latest: true,
            },
        );
    }

    /// Puts an extra token in the gap above the top frame, and packs that if need be.
    #[inline(never)]
    pub(super) fn take_extra(&mut self, lexer: &mut Lexer<'_>, token: &Token, is_visible: bool) {
        self.shift_extra(
            token,
            is_visible.then_some(Facts::token(token.symbol, token.state)),
        );
        self.pack_gap(lexer);
    }

    /// Packs the gap above the top frame if it has grown long, as in a file of comments. The last
    /// extra stays, since error recovery may want to absorb it.
    #[inline]
    pub fn pack_gap(&mut self, lexer: &mut Lexer<'_>) {
        let first = self.top().last as usize;
        if self.log.len() - first >= 2 * FRESH_BLOCK_WEIGHT as usize {
            let last = self.log.len() - 1;
            self.top_mut().flags &= !Frame::OPEN_RUN;
            self.group(lexer, first..last - self.log[last].facts.size(), None);
        }
    }

    fn items(&self, records: Range<usize>) -> Vec<Item> {
        let log = &self.log[records.clone()];
        let item = |index: usize| Item {
            records: records.start + index - log[index].facts.size()..records.start + index + 1,
            level: self.linked(log[index].facts).map(|held| held.block.level),
        };
        let mut items: Vec<Item> = top_level(log).map(item).collect();
        items.reverse();
        items
    }

    /// Whether [`Self::group`] could find work. It seldom can, and this takes one pass and no memory.
    fn may_have_stretch(&self, records: Range<usize>) -> bool {
        let log = &self.log[records];
        // For each level, in four bits, how many of its links have come since a higher one.
        let (mut runs, mut links, mut loose) = (0_u64, 0, 0);
        top_level(log).any(|index| {
            let Some(held) = self.linked(log[index].facts) else {
                loose += log[index].facts.size() + 1;
                return loose >= FRESH_BLOCK_WEIGHT as usize;
            };
            let shift = 4 * held.block.level.min(15);
            let run = (runs >> shift) + 1;
            (runs, links, loose) = (run << shift, links + 1, 0);
            run % 16 == FAN_OUT as u64 || links == WIDEST_GROUP
        })
    }

    /// Seals whatever long stretches of loose records and of links `records` has. If they are the
    /// elements of `list`, groups of its runs can be taken over by a reparse too.
    fn group(&mut self, lexer: &mut Lexer<'_>, mut records: Range<usize>, list: Option<usize>) {
        while self.may_have_stretch(records.clone()) {
            let items = self.items(records.clone());
            let Some(stretch) = loose_stretch(&items).or_else(|| linked_stretch(&items)) else {
                return;
            };
            let (first, last) = (self.log[stretch.start], self.log[stretch.end - 1]);
            let member = |link: Draft| {
                let held = self
                    .linked(link.facts)
                    .filter(|held| list.is_some() && held.list == list)?;
                held.block
                    .splice
                    .as_ref()
                    .filter(|splice| splice.opening.symbol == self.top().symbol)
            };
            let splice = member(first)
                .zip(member(last))
                .zip(list)
                .map(|((first, last), slot)| {
                    (
                        Splice::spanning(first, last),
                        slot + usize::from(first.opening.extends_list),
                    )
                });
            let start = self.log[stretch.clone()]
                .iter()
                .map(|draft| draft.start)
                .min();
            let bytes = start.unwrap_or(first.start)..last.end;
            records.end -= stretch.len() - 1;
            self.seal(
                lexer,
                Portion {
                    records: stretch,
                    bytes,
                    splice,
                    list,
                    is_latest: false,
                },
            );
        }
    }

    /// Makes the root block out of the one frame that is left, the extras around it, and `end`.
    pub fn finish(&mut self, lexer: &mut Lexer<'_>, end: &Token) -> Arc<Block> {
        let top = *self.top();
        if lexer.grammar.kind(top.symbol).visible {
            self.log.remove(top.last as usize - 1);
        }
        // A rule that is also an extra can leave a frame below the root's, which joins its children too.
        let first = self.frames[self.top_slot().min(1)];
        let is_childless = first.flags & Frame::CHILDLESS != 0 && first.first_symbol == top.symbol;
        let start =
            self.leading_extra
                .unwrap_or(if is_childless { end.start } else { first.start });
        let facts = Facts::branch(top.symbol, self.log.len() as u32)
            .with_error(top.symbol == crate::language::ERROR || has_error(&self.log));
        self.log.push(Draft {
            start,
            end: end.end,
            facts,
        });
        let (records, origin) = (0..self.log.len(), Position::default());
        Arc::new(self.build(lexer, records, origin, end.end, &mut Needs::default()))
    }
}

/// A block's worth of adjacent records that are not links.
fn loose_stretch(items: &[Item]) -> Option<Range<usize>> {
    let mut stretches = items.split(|item| item.level.is_some());
    stretches.find_map(|stretch| {
        let start = stretch.first()?.records.start;
        let mut ends = stretch.iter().map(|item| item.records.end);
        ends.find(|end| end - start >= FRESH_BLOCK_WEIGHT as usize)
            .map(|end| start..end)
    })
}

/// [`FAN_OUT`] links of the lowest level that has so many with no higher one between them.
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
