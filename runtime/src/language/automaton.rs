//! The LR automaton, read alike from our own tables and from a compiled grammar.

use treewright_tables::{ParseState, ParseTable, Vocabulary};

use super::ERROR_STATE;
use super::abi::{Compiled, Slot};
use crate::ids::{Action, LexStateId, StateId, SymbolId};

/// How the next token is read in some state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LexMode {
    pub lex_state: LexStateId,
    pub external_set: u16,
    pub reserved_set: u16,
}

impl LexMode {
    #[inline]
    pub fn ends_extra(self) -> bool {
        self.lex_state.0 == ParseState::END_OF_EXTRA
    }
}

pub(crate) enum Table {
    Own(ParseTable),
    Compiled(Compiled),
}

/// The actions of one cell.
#[derive(Clone, Copy)]
pub(crate) struct Actions<'a> {
    own: &'a [treewright_tables::Action],
    compiled: &'a [Slot],
    /// Whether this state may use the token even if it was lexed for another state.
    pub reusable: bool,
}

impl<'a> Actions<'a> {
    #[inline]
    pub(super) fn compiled((compiled, reusable): (&'a [Slot], bool)) -> Self {
        Self {
            own: &[],
            compiled,
            reusable,
        }
    }

    /// Where this cell of `state` shifts to, or 0. A shift comes last in its cell.
    pub fn shift_target(self, state: StateId) -> StateId {
        match self.last() {
            Some(Action::Shift { state, .. }) => state,
            Some(Action::ShiftExtra) => state,
            _ => ERROR_STATE,
        }
    }
}

impl Iterator for Actions<'_> {
    type Item = Action;

    #[inline]
    fn next(&mut self) -> Option<Action> {
        match self.own.split_off_first() {
            Some(&action) => Some(action.into()),
            None => self.compiled.split_off_first().map(|slot| slot.action()),
        }
    }
}

pub(crate) struct Automaton {
    pub table: Table,
    pub modes: Vec<LexMode>,
    external_sets: Vec<bool>,
    external_count: usize,
    token_count: u16,
    symbol_count: u16,
}

impl Automaton {
    pub fn new(table: Table, vocabulary: &Vocabulary) -> Self {
        let modes: Vec<LexMode> = match &table {
            Table::Compiled(compiled) => compiled.modes().collect(),
            Table::Own(table) => (table.states.iter())
                .map(|state| LexMode {
                    lex_state: LexStateId(state.lex_state),
                    external_set: state.external_set,
                    reserved_set: state.reserved_set,
                })
                .collect(),
        };
        let mut external_sets = match &table {
            Table::Compiled(compiled) => compiled.external_sets().to_vec(),
            Table::Own(table) => table.external_sets.concat(),
        };
        external_sets.extend([false; 64]);
        Self {
            external_count: vocabulary.external_tokens.len(),
            external_sets,
            table,
            modes,
            token_count: vocabulary.token_count,
            symbol_count: vocabulary.grammar_symbol_count,
        }
    }

    #[inline]
    pub fn mode(&self, state: StateId) -> LexMode {
        self.modes[usize::from(state)]
    }

    /// The cell for a symbol, straight from the table: an action list, a next state, or 0.
    pub fn lookup(&self, state: StateId, symbol: SymbolId) -> u16 {
        if symbol.0 >= self.symbol_count || usize::from(state) >= self.modes.len() {
            return 0;
        }
        match &self.table {
            Table::Compiled(compiled) => compiled.lookup(state, symbol),
            Table::Own(table) => {
                let row = table.row(state.0);
                row.binary_search_by_key(&symbol.0, |entry| entry.symbol)
                    .map_or(0, |at| row[at].value)
            }
        }
    }

    /// Every symbol that has a cell in `state`, with that cell.
    pub fn row(&self, state: StateId) -> Vec<(SymbolId, u16)> {
        match &self.table {
            Table::Compiled(compiled) => compiled.row(state),
            Table::Own(table) => table
                .row(state.0)
                .iter()
                .map(|e| (SymbolId(e.symbol), e.value))
                .collect(),
        }
    }

    /// Whether two states have the same cell for each symbol that both have one for.
    pub fn agree(&self, [first, second]: [StateId; 2]) -> bool {
        let is_same = |(symbol, cell)| [0, cell].contains(&self.lookup(second, symbol));
        self.row(first).into_iter().all(is_same)
    }

    /// For each state, the first with the same items.
    pub fn primary_states(&self) -> Vec<StateId> {
        match &self.table {
            Table::Compiled(compiled) => compiled.primary_states(),
            Table::Own(table) => table
                .states
                .iter()
                .map(|state| StateId(state.primary))
                .collect(),
        }
    }

    /// Every token that has a cell in `state`, with its actions.
    pub fn token_row(&self, state: StateId) -> impl Iterator<Item = (SymbolId, Actions<'_>)> {
        let tokens = self
            .row(state)
            .into_iter()
            .filter(|cell| cell.0.0 < self.token_count);
        // SAFETY: each is the cell of a token.
        tokens.map(|(token, cell)| (token, unsafe { self.list(cell) }))
    }

    /// # Safety
    /// `list` must be the cell of a token in this table.
    #[inline]
    unsafe fn list(&self, list: u16) -> Actions<'_> {
        match &self.table {
            // SAFETY: passed on to the caller.
            Table::Compiled(compiled) => Actions::compiled(unsafe { compiled.actions(list) }),
            Table::Own(table) => {
                let list = &table.action_lists[usize::from(list)];
                Actions {
                    own: &list.actions,
                    compiled: &[],
                    reusable: list.reusable,
                }
            }
        }
    }

    /// What `state` does on `token`. Unrecognised text has no actions.
    #[inline]
    pub fn actions(&self, state: StateId, token: SymbolId) -> Actions<'_> {
        if token.0 >= self.token_count {
            return Actions {
                own: &[],
                compiled: &[],
                reusable: false,
            };
        }
        // SAFETY: it is the cell of a token.
        unsafe { self.list(self.lookup(state, token)) }
    }

    /// The state after `symbol`, or 0.
    pub fn next_state(&self, state: StateId, symbol: SymbolId) -> StateId {
        match symbol.0 < self.token_count {
            true => self.actions(state, symbol).shift_target(state),
            false => StateId(self.lookup(state, symbol)),
        }
    }

    /// A flag for each of the scanner's tokens, which says whether it is valid. The slice goes on into
    /// the next sets, as in a compiled parser, since some scanners read past the end.
    #[inline]
    pub fn external_set(&self, set: u16) -> &[bool] {
        &self.external_sets[usize::from(set) * self.external_count..]
    }

    pub fn reserves(&self, state: StateId, keyword: SymbolId) -> bool {
        match (self.mode(state).reserved_set, &self.table) {
            (0, _) => false,
            (_, Table::Compiled(compiled)) => compiled.reserved_words(state).contains(&keyword),
            (set, Table::Own(table)) => table.reserved_sets[usize::from(set)].contains(&keyword.0),
        }
    }
}
