//! The flat parse stack, and the buffer of the nodes that it has built.
//!
//! Nodes are appended to one buffer in post-order, which is the order in which an LR parser finishes
//! them. A frame owns a range of the buffer, so a reduction only joins ranges, and a hidden node costs
//! nothing. Extras have no frames. They are the nodes in the *gap* between two frames, or above the top
//! one, so that reductions need not step over them. `docs/parser.md` has a picture.
//!
//! `chunk` keeps the buffer short by moving ranges of it into blocks.

mod arrange;
mod blocks;
mod chunk;
mod cursor;
mod frame;
mod labels;
mod nodes;
mod rebuild;
mod reduce;
mod reuse;

use std::collections::BTreeMap;
use std::ops::Range;

use self::blocks::BlockBuilder;
use self::chunk::Chunker;
use self::cursor::CursorBounds;
pub(super) use self::cursor::StackCursor;
pub(super) use self::frame::Frame;
use self::nodes::{LinkedBlock, change_top_level};
pub(super) use self::nodes::{NodeBuffer, has_error, top_level};
pub(super) use self::rebuild::Detached;
pub(super) use self::reuse::RECOVERY_DEPTH;
use crate::ids::StateId;
use crate::language::{Grammar, START_STATE};
use crate::lex::{ScanState, Token};
use crate::tree::record::{NodeData, PendingNode};

/// A vertex of the GLR engine's graph.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct VertexId(pub u32);

impl VertexId {
    pub const NONE: Self = Self(u32::MAX);
}

/// A frame that stands for a suspended graph of the GLR engine. Nothing at or below it changes until
/// the engine has resolved that graph.
#[derive(Clone, Copy)]
pub(super) struct Boundary {
    pub slot: usize,
    pub vertex: VertexId,
}

#[derive(Default)]
pub(super) struct Stack {
    /// Never empty during a parse: the bottom frame has the start state.
    frames: Vec<Frame>,
    nodes: NodeBuffer,
    boundaries: Vec<Boundary>,
    /// A slot at or above every boundary and every error. So a reduction whose children all lie above
    /// this slot need not look for either. An error in a gap counts with the frame below that gap.
    barrier: usize,
    /// The start of the first extra, if that came before any other token.
    leading_extra: Option<u32>,
    /// The LR loop pauses before it shifts a token that starts at or past this offset.
    next_stop: u32,
    /// For the pairs of a list's states that this parse has compared, whether they agree.
    agreements: BTreeMap<[StateId; 2], bool>,
    chunker: Chunker,
    builder: BlockBuilder,
    bounds: CursorBounds,
}

impl Stack {
    pub fn clear(&mut self, is_reparse: bool) {
        self.frames.clear();
        self.frames.push(Frame::base(START_STATE, 0, 0));
        self.nodes.clear();
        self.boundaries.clear();
        self.agreements.clear();
        self.chunker.clear(is_reparse);
        (self.barrier, self.leading_extra, self.next_stop) = (0, None, 0);
        self.choose_block_weight();
    }

    /// Checks, in a debug build, what must hold whenever an engine hands the stack over.
    pub fn check_invariants(&self) {
        // Only the top of a large stack is looked at, or parsing would take quadratic time.
        const CHECKED_FRAMES: usize = 64;
        const CHECKED_NODES: usize = 4096;
        if !cfg!(debug_assertions) {
            return;
        }
        let mut end = self.nodes.len() as u32;
        for (slot, frame) in self.frames.iter().enumerate().rev().take(CHECKED_FRAMES) {
            assert!(
                frame.first <= frame.last && frame.last <= end,
                "frames own ranges in order"
            );
            let with_gap = &self.nodes[frame.first as usize..end as usize];
            assert!(
                slot <= self.barrier || !has_error(with_gap),
                "no error lies above the barrier"
            );
            end = frame.first;
        }
        assert!(self.boundary() <= self.barrier && self.barrier < self.frames.len());
        assert!(
            self.boundaries
                .iter()
                .rev()
                .take(CHECKED_FRAMES)
                .is_sorted_by(|a, b| a.slot > b.slot)
        );
        assert!(self.nodes.len() > CHECKED_NODES || self.nodes.is_weight_right());
    }

    /// Roughly how much memory it holds.
    pub fn bytes(&self) -> usize {
        self.frames.capacity() * size_of::<Frame>() + self.nodes.bytes()
    }

    #[inline]
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    #[inline]
    pub fn nodes(&self) -> &NodeBuffer {
        &self.nodes
    }

    /// From the lowest to the highest.
    #[inline]
    pub fn boundaries(&self) -> &[Boundary] {
        &self.boundaries
    }

    /// For the graph to update when it renumbers its vertices.
    pub fn boundary_vertices(&mut self) -> impl Iterator<Item = &mut VertexId> {
        self.boundaries
            .iter_mut()
            .map(|boundary| &mut boundary.vertex)
    }

    /// Pushes a boundary that stands for a vertex of the graph, and returns its slot.
    pub fn push_boundary(&mut self, vertex: VertexId, state: StateId, position: u32) -> usize {
        let slot = self.frames.len();
        self.frames
            .push(Frame::base(state, position, self.nodes.len()));
        self.boundaries.push(Boundary { slot, vertex });
        self.raise_barrier();
        slot
    }

    /// Whether some nodes of the frame in `slot`, or of the gap above that frame, hold an error.
    #[inline]
    pub fn has_error_in(&self, slot: usize, nodes: Range<u32>) -> bool {
        slot <= self.barrier && has_error(&self.nodes[nodes.start as usize..nodes.end as usize])
    }

    pub fn leading_extra(&self) -> Option<u32> {
        self.leading_extra
    }

    #[inline]
    pub fn next_stop(&self) -> u32 {
        self.next_stop
    }

    /// Has the LR loop pause before it shifts a token that starts at or past `position`.
    pub fn stop_at(&mut self, position: u32) {
        self.next_stop = position;
    }

    /// Every saved state of the scanner that the stack refers to.
    pub fn scan_states(&mut self) -> impl Iterator<Item = &mut ScanState> {
        let frames = self.frames.iter_mut().map(|frame| &mut frame.scanner);
        frames.chain(self.chunker.scan_states())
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
    fn top_mut(&mut self) -> &mut Frame {
        let slot = self.top_slot();
        &mut self.frames[slot]
    }

    /// The slot of the highest boundary, or of the bottom frame.
    #[inline]
    pub fn boundary(&self) -> usize {
        self.boundaries.last().map_or(0, |boundary| boundary.slot)
    }

    /// How much work a reparse would have with the buffer up to the end of the top frame.
    #[inline]
    fn weight(&self) -> u32 {
        self.top().last + self.nodes.link_weight()
    }

    #[inline]
    pub fn is_top_due(&self) -> bool {
        self.weight() >= self.top().limit
    }

    /// Notes an error in the top frame or in the gap above it.
    pub fn raise_barrier(&mut self) {
        self.barrier = self.top_slot();
    }

    /// Pushes a token, and appends a node with `data` if `has_node` is true.
    #[inline(never)]
    pub fn shift(&mut self, token: &Token, state: StateId, data: NodeData, has_node: bool) {
        if self.top().start == token.start && (has_node || token.end > token.start) {
            self.keep_empty_token();
        }
        let (start, end, first) = (token.start, token.end, self.nodes.len() as u32);
        self.nodes.as_vec().reserve(1);
        self.nodes
            .as_vec()
            .extend(has_node.then_some(PendingNode { start, end, data }));
        let frame = self.frame_for(token, state, first..self.nodes.len() as u32);
        self.frames.push(frame);
    }

    #[inline(always)]
    fn frame_for(&self, token: &Token, state: StateId, records: Range<u32>) -> Frame {
        Frame {
            state,
            symbol: token.symbol,
            flags: 0,
            first_symbol: token.symbol,
            first_end: token.end,
            scanner: token.after,
            first: records.start,
            last: records.end,
            limit: records.start + self.nodes.link_weight() + self.chunker.block_weight,
            padding_start: token.padding_start,
            start: token.start,
            end: token.end,
        }
    }

    /// Leaves a hidden leaf for a hidden, zero-width top frame that touches the next token, since a
    /// search by position stops at it.
    #[cold]
    fn keep_empty_token(&mut self) {
        let top = *self.top();
        if top.first as usize == self.nodes.len() {
            self.nodes.as_vec().push(PendingNode {
                start: top.start,
                end: top.end,
                data: NodeData::hidden_leaf(top.symbol),
            });
            self.top_mut().last += 1;
        }
    }

    /// Puts an extra token in the gap above the top frame.
    #[inline]
    pub fn shift_extra(&mut self, token: &Token, data: Option<NodeData>) {
        self.note_extra(token.start);
        let (start, end) = (token.start, token.end);
        // Error recovery must know whether anything lies between an ERROR and the next token.
        let data =
            data.or((token.padding_start == end).then(|| NodeData::hidden_leaf(token.symbol)));
        self.nodes.as_vec().extend(data.map(|data| PendingNode {
            start,
            end,
            data: data.with_extra(true),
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
        let records = &mut self.nodes[top.first as usize..top.last as usize];
        if grammar.kind(top.symbol).visible {
            change_top_level(records, |data| *data = data.with_extra(true));
        } else {
            change_top_level(records, |data| data.offer_field(NodeData::NO_FIELD));
        }
    }

    /// Makes the top frame an extra in the gap above the one below it.
    pub fn demote_top(&mut self, grammar: &Grammar) {
        self.mark_top_extra(grammar);
        let start = self.top().start;
        self.frames.pop();
        self.note_extra(start);
        self.barrier = self.barrier.min(self.top_slot());
    }
}
