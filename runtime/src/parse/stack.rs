//! The flat parse stack, and the log of nodes that it has built.
//!
//! Nodes are appended to one log in post-order, which is the order in which an LR parser finishes
//! them. A frame owns a range of the log, so a reduction only joins ranges, and a hidden node costs
//! no record at all. Extras have no frames: they are the records in the *gap* between two frames, or
//! above the top one, so that reductions need not step over them.
//!
//! `pack` keeps the log short by moving ranges of it into blocks.

use std::hint::cold_path;
use std::ops::Range;
use std::sync::Arc;

use treewright_tables::{StateId, SymbolId};

use super::notes::Needs;
use super::pack::{LINK_WEIGHT, OpenRun};
use super::seal::Scratch;
use super::tip::Fence;

use crate::language::{Grammar, START_STATE};
use crate::lex::{ScanState, Token};
use crate::tree::block::Block;
use crate::tree::record::{Draft, Facts};

/// One entry of the stack: a token or a non-terminal, which may be hidden.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Frame {
    /// The state above it.
    pub state: StateId,
    pub symbol: SymbolId,
    pub flags: u16,
    /// Its first token: the symbol, the end, and the scanner's state after it.
    pub first_symbol: SymbolId,
    pub first_end: u32,
    pub scanner: ScanState,
    /// Its range of the log.
    pub first: u32,
    pub last: u32,
    /// The [weight](Stack::weight) of the log at which it is due for packing.
    pub limit: u32,
    /// The end of the token or extra before it, and its own bounds.
    pub lead: u32,
    pub start: u32,
    pub end: u32,
}

const _: () = assert!(size_of::<Frame>() == 40);

impl Frame {
    /// Its first token was shifted by the general engine, so no reparse can start from there.
    pub const FORKED: u16 = 1;
    /// It is a list of which some elements have been packed.
    pub const LIST: u16 = 2;
    /// It is a list, and an [`OpenRun`] says where its unpacked elements start.
    pub const OPEN_RUN: u16 = 4;
    /// It starts with a non-terminal that has no children.
    pub const CHILDLESS: u16 = 8;

    #[inline]
    pub fn rename(&mut self, symbol: SymbolId, state: StateId) {
        self.rename_by_way_of(symbol, symbol, state);
    }

    /// Gives it the symbol `first`, and in the end `last`. It stays a list only if both are its own.
    #[inline]
    pub fn rename_by_way_of(&mut self, first: SymbolId, last: SymbolId, state: StateId) {
        if self.flags & (Self::LIST | Self::OPEN_RUN) != 0 {
            cold_path();
            if (first, last) != (self.symbol, self.symbol) {
                self.flags &= !(Self::LIST | Self::OPEN_RUN);
            }
        }
        (self.symbol, self.state) = (last, state);
    }

    /// A frame that stands for no text, at `position`.
    pub fn base(state: StateId, position: u32, log_length: usize) -> Self {
        let (first, last) = (log_length as u32, log_length as u32);
        Self {
            state,
            first,
            last,
            start: u32::MAX,
            end: position,
            ..Self::default()
        }
    }
}

/// A block that a link in the log refers to.
pub(crate) struct Held {
    pub block: Arc<Block>,
    pub needs: Needs,
    /// The slot of the list whose elements it holds, if a reparse could take it over as such.
    pub list: Option<usize>,
}

/// A frame that stands for a suspended graph of the general engine. Nothing at or below it changes
/// until the engine has resolved that graph.
#[derive(Clone, Copy)]
pub(crate) struct Floor {
    pub slot: usize,
    pub vertex: u32,
}

#[derive(Default)]
pub(crate) struct Stack {
    /// Never empty during a parse: the bottom frame has the start state.
    pub frames: Vec<Frame>,
    pub log: Vec<Draft>,
    /// By link number, less one.
    pub held: Vec<Option<Held>>,
    /// What the links in the log weigh.
    pub link_weight: u32,
    /// What a frame weighs when it is due for packing.
    pub block_weight: u32,
    pub is_reparse: bool,
    /// No frame above this slot is a floor, holds an error, or has one in the gap above it.
    pub watch: usize,
    pub floors: Vec<Floor>,
    pub runs: Vec<OpenRun>,
    /// The start of the first extra, if that came before any other token.
    pub leading_extra: Option<u32>,
    /// The deterministic loop looks up from its work before it shifts a token at or past this.
    pub next_stop: u32,
    pub(super) scratch: Scratch,
    pub(super) fence: Fence,
}

/// The indexes of the top-level records of a post-order log, from last to first.
pub(super) fn top_level(log: &[Draft]) -> impl Iterator<Item = usize> {
    std::iter::successors(log.len().checked_sub(1), |&index| {
        index.checked_sub(log[index].facts.size() + 1)
    })
}

pub(super) fn has_error(log: &[Draft]) -> bool {
    top_level(log).any(|index| log[index].facts.has_error())
}

pub(super) fn link_weight(log: &[Draft]) -> u32 {
    log.iter()
        .filter(|draft| draft.facts.link_number().is_some())
        .count() as u32
        * LINK_WEIGHT
}

/// Calls `change` on each top-level record of a post-order log, from last to first.
#[inline]
pub(super) fn change_top_level(log: &mut [Draft], mut change: impl FnMut(&mut Facts)) {
    let mut end = log.len();
    while let Some(draft) = log.get_mut(end.wrapping_sub(1)) {
        change(&mut draft.facts);
        end = end.saturating_sub(draft.facts.size() + 1);
    }
}

impl Stack {
    pub fn clear(&mut self) {
        self.frames.clear();
        self.frames.push(Frame::base(START_STATE, 0, 0));
        self.log.clear();
        self.held.clear();
        self.floors.clear();
        self.runs.clear();
        (
            self.link_weight,
            self.watch,
            self.leading_extra,
            self.next_stop,
        ) = (0, 0, None, 0);
    }

    /// Roughly how much memory it holds.
    pub fn bytes(&self) -> usize {
        self.frames.capacity() * size_of::<Frame>() + self.log.capacity() * size_of::<Draft>()
    }

    #[inline]
    pub fn top_slot(&self) -> usize {
        self.frames.len() - 1
    }

    #[inline]
    pub fn top(&self) -> &Frame {
        &self.frames[self.top_slot()]
    }

    #[inline]
    pub fn top_mut(&mut self) -> &mut Frame {
        let slot = self.top_slot();
        &mut self.frames[slot]
    }

    /// The slot of the highest floor, or of the bottom frame.
    #[inline]
    pub fn floor(&self) -> usize {
        self.floors.last().map_or(0, |floor| floor.slot)
    }

    /// How much work a reparse would have with the log up to the end of the top frame.
    #[inline]
    pub fn weight(&self) -> u32 {
        self.top().last + self.link_weight
    }

    #[inline]
    pub fn is_top_due(&self) -> bool {
        self.weight() >= self.top().limit
    }

    pub fn linked(&self, facts: Facts) -> Option<&Held> {
        self.held[facts.link_number()? as usize - 1].as_ref()
    }

    /// A record that links to `held`, which starts at `start`.
    pub fn hold(&mut self, held: Held, start: u32) -> Draft {
        let (end, has_error) = (
            start.saturating_add(held.block.length),
            held.block.has_error,
        );
        self.held.push(Some(held));
        self.link_weight += LINK_WEIGHT;
        Draft {
            start,
            end,
            facts: Facts::link(self.held.len() as u32).with_error(has_error),
        }
    }

    /// Notes an error in the top frame or in the gap above it.
    pub fn watch_top(&mut self) {
        self.watch = self.top_slot();
    }

    /// Pushes a token. It gets a record, with `facts`, only if it `has_record`.
    #[inline(never)]
    pub fn shift(&mut self, token: &Token, state: StateId, facts: Facts, has_record: bool) {
        if self.top().start == token.start && (has_record || token.end > token.start) {
            self.keep_empty_token();
        }
        let (start, end, first) = (token.start, token.end, self.log.len() as u32);
        self.log.reserve(1);
        self.log
            .extend(has_record.then_some(Draft { start, end, facts }));
        let frame = self.frame_for(token, state, first..self.log.len() as u32);
        self.frames.push(frame);
    }

    #[inline(always)]
    pub(super) fn frame_for(&self, token: &Token, state: StateId, records: Range<u32>) -> Frame {
        Frame {
            state,
            symbol: token.symbol,
            flags: 0,
            first_symbol: token.symbol,
            first_end: token.end,
            scanner: token.after,
            first: records.start,
            last: records.end,
            limit: records.start + self.link_weight + self.block_weight,
            lead: token.lead,
            start: token.start,
            end: token.end,
        }
    }

    /// Leaves a ghost for a hidden, zero-width top frame that touches the next token, since a search
    /// by position stops at it.
    #[cold]
    fn keep_empty_token(&mut self) {
        let top = *self.top();
        if top.first as usize == self.log.len() {
            self.log.push(Draft {
                start: top.start,
                end: top.end,
                facts: Facts::ghost(top.symbol),
            });
            self.top_mut().last += 1;
        }
    }

    /// Puts an extra token in the gap above the top frame.
    #[inline]
    pub fn shift_extra(&mut self, token: &Token, facts: Option<Facts>) {
        self.note_extra(token.start);
        let (start, end) = (token.start, token.end);
        // Error recovery must know whether anything lies between an ERROR and the next token.
        let facts = facts.or((token.lead == end).then(|| Facts::ghost(token.symbol)));
        self.log.extend(facts.map(|facts| Draft {
            start,
            end,
            facts: facts.with_extra(true),
        }));
    }

    #[inline]
    fn note_extra(&mut self, start: u32) {
        if self.frames.len() == 1 {
            self.leading_extra.get_or_insert(start);
        }
    }

    /// Makes the top frame's node an extra, while it is still on the stack.
    pub fn mark_top_extra(&mut self, grammar: &Grammar) {
        let top = *self.top();
        let records = &mut self.log[top.first as usize..top.last as usize];
        if grammar.kind(top.symbol).visible {
            change_top_level(records, |facts| *facts = facts.with_extra(true));
        } else {
            change_top_level(records, |facts| facts.offer_field(Facts::NO_FIELD));
        }
    }

    /// Makes the top frame an extra in the gap above the one below it.
    pub fn demote_top(&mut self, grammar: &Grammar) {
        self.mark_top_extra(grammar);
        let start = self.top().start;
        self.frames.pop();
        self.note_extra(start);
        self.watch = self.watch.min(self.top_slot());
    }
}
