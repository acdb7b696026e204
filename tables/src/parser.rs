//! The LR automaton.

use smallvec::SmallVec;

use crate::{Entries, Entry, LexStateId, ProductionId, SymbolId};

/// An index into [`ParseTable::states`]. 0 is the error state and 1 the start state.
pub type StateId = u16;

/// States and their sparse rows of actions and gotos.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ParseTable {
    /// Every state.
    pub states: Vec<ParseState>,
    /// The rows of all states, end to end. Each row is sorted by symbol.
    pub entries: Entries,
    /// The distinct cells that tokens have. List 0 is empty, and no entry refers to it.
    pub action_lists: Vec<ActionList>,
    /// For each set, whether each of the scanner's token numbers is valid. Set 0, all false, means
    /// that the scanner is not called. Empty for a grammar without external tokens.
    pub external_sets: Vec<Vec<bool>>,
    /// Sets of reserved words, each in rising order. Set 0 is empty.
    pub reserved_sets: Vec<Vec<SymbolId>>,
}

impl ParseTable {
    /// The row of `state`.
    pub fn row(&self, state: StateId) -> &[Entry] {
        let state = &self.states[usize::from(state)];
        &self.entries[state.first_entry as usize..][..usize::from(state.entry_count)]
    }
}

/// One LR state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ParseState {
    /// Where its row starts in [`ParseTable::entries`].
    pub first_entry: u32,
    /// The length of its row.
    pub entry_count: u16,
    /// Where the lexer starts, or [`ParseState::END_OF_EXTRA`].
    pub lex_state: LexStateId,
    /// An index into [`ParseTable::external_sets`].
    pub external_set: u16,
    /// An index into [`ParseTable::reserved_sets`].
    pub reserved_set: u16,
    /// The first state with the same items.
    pub primary: StateId,
}

impl ParseState {
    /// The lex state at the end of a non-terminal extra: nothing is lexed, and the actions under
    /// symbol 0 are run.
    pub const END_OF_EXTRA: LexStateId = u16::MAX;
}

/// What a state does on one token.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ActionList {
    /// Reductions first, and then at most one shift.
    pub actions: SmallVec<[Action; 2]>,
    /// Whether the token may be taken as it was lexed in another state.
    pub reusable: bool,
}

/// One step of the parser.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// Consume the token.
    Shift {
        /// The state to go to.
        state: StateId,
        /// Marks the shift that would make a repetition nest to the right. It is never taken.
        repetition: bool,
    },
    /// Consume the token as an extra, and stay in the same state.
    ShiftExtra,
    /// Replace the top of the stack by a non-terminal.
    Reduce {
        /// The non-terminal.
        symbol: SymbolId,
        /// How many children it takes, extras aside.
        child_count: u8,
        /// Its rank among ambiguous readings.
        dynamic_precedence: i16,
        /// Its children's aliases and fields.
        production: ProductionId,
    },
    /// The input is complete.
    Accept,
    /// In the error state: try to resume at this token.
    Recover,
}
