//! What the GLR engine needs in order to write a derivation onto the flat stack.
//!
//! A derivation is made of new nodes, and of frames and extras that were on the stack when the engine
//! took over. So the top of the stack is first detached, and its parts are put back as they come up.

use std::ops::Range;

use super::{Frame, Stack};
use crate::ids::{StateId, SymbolId};
use crate::language::HIDDEN_ERROR;
use crate::lex::Token;
use crate::tree::record::{NodeData, PendingNode};

/// The frames and nodes that were on top of the stack, still known by the slots and indexes that they had.
#[derive(Default)]
pub(in crate::parse) struct Detached {
    frames: Vec<Frame>,
    nodes: Vec<PendingNode>,
    first_slot: usize,
    first_index: usize,
}

impl Detached {
    pub fn has_frame(&self, slot: u32) -> bool {
        slot as usize >= self.first_slot
    }

    pub fn has_node(&self, index: u32) -> bool {
        index as usize >= self.first_index
    }
}

impl Stack {
    /// Only the frames that remain in the end need their states, which [`Self::set_state`] gives them.
    pub const UNKNOWN_STATE: StateId = StateId(0);

    /// Forgets the boundaries above `slot`, whose graphs have been resolved.
    pub fn drop_boundaries_above(&mut self, slot: usize) {
        (self.boundaries).truncate(
            self.boundaries
                .partition_point(|boundary| boundary.slot <= slot),
        );
    }

    pub fn set_state(&mut self, slot: usize, state: StateId) {
        self.frames[slot].state = state;
        self.frames[slot].flags &= !Frame::REPLAYED;
    }

    /// Moves the frames from `first_slot` on and the nodes from `first_index` on into `detached`.
    #[inline]
    pub fn detach(&mut self, first_slot: usize, first_index: usize, detached: &mut Detached) {
        (detached.first_slot, detached.first_index) = (first_slot, first_index);
        detached.frames.clear();
        detached.frames.extend(self.frames.drain(first_slot..));
        self.nodes.split_off(first_index, &mut detached.nodes);
        self.barrier = self.barrier.min(self.top_slot());
    }

    /// Puts the frame that was in `slot` on top.
    pub fn restore_frame(&mut self, detached: &Detached, slot: u32) {
        let mut frame = detached.frames[slot as usize - detached.first_slot];
        if slot as usize != self.frames.len() {
            frame.flags &= !Frame::OPEN_RUN;
        }
        self.push_restored(detached, frame);
    }

    /// Puts some detached nodes in the gap above the top frame.
    pub fn restore_extras(&mut self, detached: &Detached, nodes: Range<u32>) {
        let [first, last] = [nodes.start, nodes.end].map(|it| it as usize - detached.first_index);
        self.nodes.restore(&detached.nodes[first..last]);
    }

    /// Makes a frame of some detached nodes that were extras, and that an ERROR is about to take in.
    pub fn restore_as_skipped(&mut self, detached: &Detached, nodes: Range<u32>, outline: Frame) {
        // They may have come before the start of the open run of a list.
        self.top_mut().flags &= !Frame::OPEN_RUN;
        let frame = Frame {
            first: nodes.start,
            last: nodes.end,
            limit: self.fresh_limit(),
            symbol: HIDDEN_ERROR,
            ..outline
        };
        self.push_restored(detached, frame);
    }

    fn push_restored(&mut self, detached: &Detached, frame: Frame) {
        let first = self.nodes.len() as u32;
        self.restore_extras(detached, frame.first..frame.last);
        let (last, limit) = (self.nodes.len() as u32, frame.limit.min(self.fresh_limit()));
        self.frames.push(Frame {
            first,
            last,
            limit,
            ..frame
        });
    }

    /// Pushes a token that the GLR engine has shifted, with a node if it is given the data of one.
    pub fn shift_forked(&mut self, token: &Token, data: Option<NodeData>) {
        self.shift(token, token.state, data.unwrap_or_default(), data.is_some());
        self.top_mut().flags = Frame::FORKED | Frame::REPLAYED;
    }

    /// Pushes the frame that a rule without children is then reduced from.
    pub fn push_childless(&mut self, outline: Frame) {
        let (first, limit) = (self.nodes.len() as u32, self.fresh_limit());
        let flags = outline.flags | Frame::CHILDLESS;
        self.frames.push(Frame {
            first,
            last: first,
            limit,
            flags,
            ..outline
        });
    }

    /// Marks the node of the top frame as an error.
    pub fn mark_top_error(&mut self) {
        let node = self.top().last as usize - 1;
        self.nodes[node].data = self.nodes[node].data.with_error(true);
        self.raise_barrier();
    }

    /// The limit of a frame whose nodes start at the end of the buffer.
    pub(super) fn fresh_limit(&self) -> u32 {
        self.nodes.len() as u32 + self.nodes.link_weight() + self.chunker.block_weight
    }
}

impl Frame {
    /// A frame that has only the symbol and the bounds of a node that the GLR engine made.
    pub fn outline(symbol: SymbolId, padding_start: u32, bytes: Range<u32>) -> Self {
        Self {
            symbol,
            first_symbol: symbol,
            flags: Self::FORKED,
            padding_start,
            start: bytes.start,
            first_end: bytes.start,
            end: bytes.end,
            ..Self::default()
        }
    }
}
