//! What a block remembers of how it was parsed, so that a reparse can reuse it.
//!
//! This is plain data. `parse/stack/reuse.rs` records it, and has the argument for why it is enough.

use super::record::PendingNode;
use crate::ids::{StateId, SymbolId};
use crate::lex::{Dependencies, Token};

/// The state and the token that a block began with, and what it builds.
#[derive(Clone, Copy)]
pub(crate) struct ReuseEntry {
    pub symbol: SymbolId,
    /// Whether it adds to the list on top of the stack, rather than pushing a frame.
    pub extends_list: bool,
    pub state: StateId,
    pub first_symbol: SymbolId,
    pub first_length: u32,
}

#[derive(Clone)]
pub(crate) struct ReuseInfo {
    pub entry: ReuseEntry,
    /// The extras after the block and the token after them, with offsets from the block's end.
    pub tail: Box<[PendingNode]>,
    pub next: Token,
    /// The scanner's states after the first token, before `next` and after it, end to end.
    states: Box<[u8]>,
    state_ends: [u16; 2],
    /// Whether it did more in its entry's state than to begin nodes, so that it fits no other state of a list.
    pub relies_on_state: bool,
    pub surroundings: Option<Box<Surroundings>>,
}

/// What else must be the same, for the few blocks that depend on it.
#[derive(Clone, PartialEq)]
pub(crate) struct Surroundings {
    /// The column of its start, if a scanner asked for one.
    pub column: Option<u32>,
    /// The states below it, if error recovery looked at them.
    pub states: Option<Vec<StateId>>,
    /// The bytes and the rows of the padding before it, if recovery weighed going back to where that starts.
    pub padding: Option<(u32, u32)>,
    /// How many bytes before it the frame below must start at least, if recovery found going there too costly.
    pub distance: Option<u32>,
}

impl ReuseInfo {
    pub fn new(
        entry: ReuseEntry,
        states: [&[u8]; 3],
        tail: Box<[PendingNode]>,
        next: Token,
    ) -> Self {
        let state_ends = [
            states[0].len() as u16,
            (states[0].len() + states[1].len()) as u16,
        ];
        Self {
            entry,
            tail,
            next,
            states: states.concat().into(),
            state_ends,
            relies_on_state: true,
            surroundings: None,
        }
    }

    pub fn states(&self) -> [&[u8]; 3] {
        let [first, second] = self.state_ends.map(usize::from);
        [
            &self.states[..first],
            &self.states[first..second],
            &self.states[second..],
        ]
    }

    /// The recording from the start of `first` to the end of `last`.
    pub fn spanning(first: &Self, last: &Self) -> Self {
        let [_, before, after] = last.states();
        Self::new(
            first.entry,
            [first.states()[0], before, after],
            last.tail.clone(),
            last.next,
        )
    }

    /// How far past the block's end its next token ends.
    pub fn overhang(&self) -> u32 {
        self.next.end
    }

    /// Where the padding starts, if a block that starts at `start` depends on it.
    pub fn padding_start(&self, start: u32) -> Option<u32> {
        start.checked_sub(self.surroundings.as_ref()?.padding?.0)
    }

    /// What a block that starts at `start` depends on.
    pub fn needed(&self, start: u32) -> Dependencies {
        let surroundings = self.surroundings.as_deref();
        Dependencies {
            recovery_start: self.padding_start(start).unwrap_or(u32::MAX),
            too_far: surroundings
                .and_then(|it| it.distance)
                .map_or(u32::MAX, |bytes| start.saturating_sub(bytes)),
            column: surroundings.is_some_and(|surroundings| surroundings.column.is_some()),
            reads_stack: surroundings.is_some_and(|surroundings| surroundings.states.is_some()),
            ..Dependencies::NOTHING
        }
    }
}
