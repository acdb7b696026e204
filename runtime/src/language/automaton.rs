//! The LR automaton, read alike from our own tables and from a compiled grammar.

use treewright_tables::{Action, LexStateId, ParseState, ParseTable, StateId, SymbolId};

use super::abi::{Compiled, Slot};
use super::memo::{KEY_BITS, Memo};

/// How the next token is read in some state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mode {
    pub lex_state: LexStateId,
    pub external_set: u16,
    pub reserved_set: u16,
}

impl Mode {
    #[inline]
    pub fn ends_extra(self) -> bool {
        self.lex_state == ParseState::END_OF_EXTRA
    }
}

pub(crate) enum Table {
    Own(ParseTable),
    Compiled(Compiled),
}

/// The actions of one cell.
#[derive(Clone, Copy)]
pub(crate) struct Actions<'a> {
    own: &'a [Action],
    compiled: &'a [Slot],
    /// Whether the token may be taken as another state lexed it.
    pub reusable: bool,
}

impl Actions<'_> {
    pub fn is_empty(&self) -> bool {
        self.own.is_empty() && self.compiled.is_empty()
    }

    /// Where this cell of `state` shifts to, or 0. A shift comes last in its cell.
    pub fn shift_target(self, state: StateId) -> StateId {
        match self.last() {
            Some(Action::Shift { state, .. }) => state,
            Some(Action::ShiftExtra) => state,
            _ => 0,
        }
    }
}

impl Iterator for Actions<'_> {
    type Item = Action;

    #[inline]
    fn next(&mut self) -> Option<Action> {
        match self.own.split_off_first() {
            Some(&action) => Some(action),
            None => self.compiled.split_off_first().map(|slot| slot.action()),
        }
    }
}

pub(crate) struct Automaton {
    pub table: Table,
    pub modes: Vec<Mode>,
    external_sets: Vec<bool>,
    external_count: usize,
    token_count: u16,
    symbol_count: u16,
    cells: Memo<{ 1 << 13 }>,
}

impl Automaton {
    pub fn new(table: Table, token_count: u16, symbol_count: u16) -> Self {
        let modes: Vec<Mode> = match &table {
            Table::Compiled(compiled) => compiled.modes(),
            Table::Own(table) => (table.states.iter())
                .map(|state| Mode {
                    lex_state: state.lex_state,
                    external_set: state.external_set,
                    reserved_set: state.reserved_set,
                })
                .collect(),
        };
        let cells = Memo::new(token_count);
        let last_set = modes.iter().map(|mode| mode.external_set).max();
        let set = |set: u16| match &table {
            Table::Compiled(compiled) => compiled.external_set(set),
            Table::Own(table) => table
                .external_sets
                .get(usize::from(set))
                .map_or(&[][..], |set| set),
        };
        let sets = (0..=last_set.unwrap_or(0)).flat_map(set).copied();
        Self {
            external_count: set(0).len(),
            external_sets: sets.chain([false; 64]).collect(),
            table,
            modes,
            token_count,
            symbol_count,
            cells,
        }
    }

    #[inline]
    pub fn mode(&self, state: StateId) -> Mode {
        self.modes[usize::from(state)]
    }

    /// The cell for a symbol, straight from the table: an action list, a next state, or 0.
    pub fn lookup(&self, state: StateId, symbol: SymbolId) -> u16 {
        if symbol >= self.symbol_count || usize::from(state) >= self.modes.len() {
            return 0;
        }
        match &self.table {
            Table::Compiled(compiled) => compiled.lookup(state, symbol),
            Table::Own(table) => {
                let row = table.row(state);
                row.binary_search_by_key(&symbol, |entry| entry.symbol)
                    .map_or(0, |at| row[at].value)
            }
        }
    }

    /// Every symbol that has a cell in `state`, with that cell.
    pub fn row(&self, state: StateId) -> Vec<(SymbolId, u16)> {
        match &self.table {
            Table::Compiled(compiled) => compiled.row(state),
            Table::Own(table) => table
                .row(state)
                .iter()
                .map(|e| (e.symbol, e.value))
                .collect(),
        }
    }

    /// For each state, the first with the same items.
    pub fn primary_states(&self) -> Vec<StateId> {
        match &self.table {
            Table::Compiled(compiled) => compiled.primary_states(),
            Table::Own(table) => table.states.iter().map(|state| state.primary).collect(),
        }
    }

    /// The actions that a token's cell refers to.
    #[inline]
    pub fn list(&self, list: u16) -> Actions<'_> {
        match &self.table {
            Table::Compiled(compiled) => {
                let (compiled, reusable) = compiled.actions(list);
                Actions {
                    own: &[],
                    compiled,
                    reusable,
                }
            }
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
        if token >= self.token_count {
            return Actions {
                own: &[],
                compiled: &[],
                reusable: false,
            };
        }
        let cell = self.cells.get(state, token, |state, token| {
            self.lookup(state, token).into()
        });
        self.list((cell >> KEY_BITS) as u16)
    }

    /// The state after `symbol`, or 0.
    pub fn next_state(&self, state: StateId, symbol: SymbolId) -> StateId {
        let cell = self.lookup(state, symbol);
        if symbol >= self.token_count {
            return cell;
        }
        self.list(cell).shift_target(state)
    }

    /// Which of the scanner's tokens are valid. Other sets follow, as in a compiled parser, since some
    /// scanners read past their own.
    #[inline]
    pub fn external_set(&self, set: u16) -> &[bool] {
        &self.external_sets[usize::from(set) * self.external_count..]
    }

    pub fn reserves(&self, state: StateId, keyword: SymbolId) -> bool {
        match (self.mode(state).reserved_set, &self.table) {
            (0, _) => false,
            (set, Table::Compiled(compiled)) => compiled.reserved_set(set).contains(&keyword),
            (set, Table::Own(table)) => table.reserved_sets[usize::from(set)].contains(&keyword),
        }
    }
}
