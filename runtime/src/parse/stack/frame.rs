//! One entry of the flat stack.

use std::hint::cold_path;

use crate::ids::{StateId, SymbolId};
use crate::lex::ScanState;

/// One entry of the stack: a token or a non-terminal, which may be hidden.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::parse) struct Frame {
    /// The state after the frame's symbol.
    pub state: StateId,
    pub symbol: SymbolId,
    pub flags: u16,
    /// Its first token: the symbol, the end, and the scanner's state after it.
    pub first_symbol: SymbolId,
    pub first_end: u32,
    pub scanner: ScanState,
    /// Its range of the node buffer.
    pub first: u32,
    pub last: u32,
    /// The [weight](super::Stack::weight) at which the frame is due to be chunked.
    pub limit: u32,
    /// The end of the token or extra before it, and its own bounds.
    pub padding_start: u32,
    pub start: u32,
    pub end: u32,
}

const _: () = assert!(size_of::<Frame>() == 40);

impl Frame {
    /// The predictor or the GLR engine shifted its first token, so no recording can start there.
    pub const FORKED: u16 = 1;
    /// It is a list of which some elements are in blocks.
    pub const LIST: u16 = 2;
    /// It is a list, and an `OpenRun` says where its other elements start.
    pub const OPEN_RUN: u16 = 4;
    /// It starts with a non-terminal that has no children.
    pub const CHILDLESS: u16 = 8;
    /// It is being replayed, and `state` is the one in which its token was lexed.
    pub const REPLAYED: u16 = 16;

    #[inline]
    pub fn reduce_to(&mut self, symbol: SymbolId, state: StateId) {
        self.reduce_by_way_of(symbol, symbol, state);
    }

    /// Gives the frame the symbol `last`, by a chain of reductions that began with `first`. The frame
    /// stays a list only if both are the list's own symbol.
    #[inline]
    pub fn reduce_by_way_of(&mut self, first: SymbolId, last: SymbolId, state: StateId) {
        if self.flags & (Self::LIST | Self::OPEN_RUN) != 0 {
            cold_path();
            if (first, last) != (self.symbol, self.symbol) {
                self.flags &= !(Self::LIST | Self::OPEN_RUN);
            }
        }
        (self.symbol, self.state) = (last, state);
    }

    /// A frame that stands for no text, at `position`.
    pub fn base(state: StateId, position: u32, node_count: usize) -> Self {
        let (first, last) = (node_count as u32, node_count as u32);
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
