//! The cells of a parse table, indexed by their values.
//!
//! This is the one part of compiling a query that takes time in proportion to the table, so it does
//! as little as it can. Of the states with the same items it reads only the first. It does not ask what
//! a cell means: it only links it to the last one with the same value, which takes no branch. Where a
//! compiled parser's layout shows cheaply that cells repeat each other, one stands for the rest.

use crate::ids::{Action, StateId, SymbolId};
use crate::language::abi::{Compiled, Slot};
use crate::language::automaton::Table;
use crate::language::{ERROR_STATE, Grammar};

/// What a cell holds: a state, or the number of states plus an action list.
pub(super) type Value = u32;

#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub symbol: SymbolId,
    pub state: StateId,
    /// The one before it with the same value, counted from 1.
    previous: u32,
}

pub(super) struct Cells {
    all: Vec<Cell>,
    /// By value: its last cell, counted from 1.
    last: Vec<u32>,
    /// By state with a dense row: the next such state, or the error state.
    below: Vec<StateId>,
    first_list: Value,
    token_count: SymbolId,
    /// Whether some value was past the end of `last`.
    is_short: bool,
}

impl Cells {
    #[inline(never)]
    pub fn new(grammar: &Grammar, primaries: &[StateId]) -> Self {
        let mut rows = Vec::with_capacity(primaries.len());
        let is_first = |state, primary| primary == StateId(state as u16);
        each_where(primaries, is_first, |state| {
            rows.push(StateId(state as u16))
        });
        let rows = rows.strip_prefix(&[ERROR_STATE]).unwrap_or(&rows);
        match &grammar.automaton.table {
            Table::Own(table) => {
                let entries = &table.entries[..];
                let row = |&state: &StateId| {
                    let state = &table.states[usize::from(state)];
                    &entries[state.first_entry as usize..][..state.entry_count.into()]
                };
                let count = rows.iter().map(|state| row(state).len()).sum();
                let mut cells = Self::with_room(grammar, count, table.action_lists.len());
                for state in rows {
                    cells.add(
                        *state,
                        row(state)
                            .iter()
                            .map(|cell| (SymbolId(cell.symbol), cell.value)),
                    );
                }
                cells
            }
            &Table::Compiled(compiled) => {
                // It does not say how many action lists it has. Nearly all parsers have fewer than this.
                let guess = (primaries.len() * 2 + rows.len() * 3 + 256).min(1 << 16);
                let cells = Self::of_compiled(grammar, compiled, rows, guess);
                match cells.is_short {
                    true => Self::of_compiled(grammar, compiled, rows, 1 << 16),
                    false => cells,
                }
            }
        }
    }

    /// Visits the states that some non-terminal leads to, each with its value.
    #[inline]
    pub fn each_state(&self, mut visit: impl FnMut(StateId, Value)) {
        let states = &self.last[..self.first_list as usize];
        each_where(
            states,
            |_, last| last != 0,
            |at| visit(StateId(at as u16), at as Value),
        );
    }

    /// Visits the action lists that some token has, each with its value.
    #[inline]
    pub fn each_list(&self, mut visit: impl FnMut(u16, Value)) {
        let lists = &self.last[self.first_list as usize..];
        each_where(
            lists,
            |_, last| last != 0,
            |at| visit(at as u16, self.first_list + at as Value),
        );
    }

    /// Visits the states of all the cells that `cell` stands for.
    #[inline]
    pub fn each_row(&self, grammar: &Grammar, cell: Cell, mut visit: impl FnMut(StateId)) {
        visit(cell.state);
        let Table::Compiled(compiled) = grammar.automaton.table else {
            return;
        };
        let value = |state| Some(compiled.dense_row(state)?[usize::from(cell.symbol)]);
        let mut state = cell.state;
        while let Some(next @ StateId(1..)) = self.below.get(usize::from(state)).copied()
            && value(next) == value(state)
        {
            visit(next);
            state = next;
        }
    }

    /// The cells with a value. Some stand for others, in their row if they only reduce, or in their column.
    #[inline]
    pub fn with(&self, value: Value) -> impl Iterator<Item = Cell> {
        let mut next = self.last[value as usize];
        std::iter::from_fn(move || {
            let cell = *self.all.get((next as usize).wrapping_sub(1))?;
            next = cell.previous;
            Some(cell)
        })
    }

    fn with_room(grammar: &Grammar, cells: usize, lists: usize) -> Self {
        let states = grammar.automaton.modes.len();
        Self {
            all: Vec::with_capacity(cells),
            last: vec![0; states + lists],
            below: Vec::new(),
            first_list: states as Value,
            token_count: SymbolId(grammar.vocabulary.token_count),
            is_short: false,
        }
    }

    fn of_compiled(grammar: &Grammar, compiled: Compiled, rows: &[StateId], lists: usize) -> Self {
        let row_length = (grammar.vocabulary.symbols.len() / 4).min(100);
        let mut cells = Self::with_room(grammar, rows.len() * row_length, lists);
        let nothing = vec![0; grammar.vocabulary.symbols.len()];
        let (mut above, mut row_above) = (ERROR_STATE, &nothing[..]);
        for &state in rows {
            match compiled.dense_row(state) {
                Some(row) => {
                    cells.add_dense(state, row, row_above);
                    cells.below.resize(usize::from(state) + 1, ERROR_STATE);
                    cells.below[usize::from(above)] = state;
                    (above, row_above) = (state, row);
                }
                None => cells.add_groups(compiled, state),
            }
        }
        cells
    }

    /// `extend` checks for room only once, as it knows the length of `row`.
    #[inline(always)]
    fn add(&mut self, state: StateId, row: impl Iterator<Item = (SymbolId, u16)>) {
        let (first_list, token_count) = (self.first_list as usize, self.token_count);
        let (last, is_short) = (&mut self.last[..], &mut self.is_short);
        let mut number = self.all.len() as u32;
        self.all.extend(row.map(move |(symbol, value)| {
            let base = if symbol < token_count { first_list } else { 0 };
            number += 1;
            let previous = match last.get_mut(base + usize::from(value)) {
                Some(last) => std::mem::replace(last, number),
                None => {
                    std::hint::cold_path();
                    *is_short = true;
                    0
                }
            };
            Cell {
                symbol,
                state,
                previous,
            }
        }));
    }

    /// A cell stands for the equal ones directly below it.
    #[inline(never)]
    fn add_dense(&mut self, state: StateId, row: &[u16], above: &[u16]) {
        for ((first, part), above) in (0..).step_by(64).zip(row.chunks(64)).zip(above.chunks(64)) {
            let is_new = |(&value, &above): (&u16, &u16)| (value != 0) & (value != above);
            let mut bits = match (part.first_chunk::<64>(), above.first_chunk::<64>()) {
                (Some(part), Some(above)) => bits_of(part.iter().zip(above).map(is_new)),
                _ => bits_of(part.iter().zip(above).map(is_new)),
            };
            let filled = (0..bits.count_ones()).map(move |_| {
                let at = bits.trailing_zeros() as usize;
                bits &= bits - 1;
                (SymbolId((first + at) as u16), part[at])
            });
            self.add(state, filled);
        }
    }

    /// Of the tokens that only reduce alike, one stands for all.
    #[inline(never)]
    fn add_groups(&mut self, compiled: Compiled, state: StateId) {
        let is_shift = |slot: &Slot| matches!(slot.action(), Action::Shift { .. });
        for (value, symbols) in compiled.groups(state) {
            let Some((&first, rest)) = symbols.split_first() else {
                continue;
            };
            self.add(state, std::iter::once((first, value)));
            // SAFETY: it is only called for the cell of a token.
            let shifts = || unsafe { compiled.actions(value) }.0.iter().any(is_shift);
            if !rest.is_empty() && (first >= self.token_count || shifts()) {
                self.add(state, rest.iter().map(|&symbol| (symbol, value)));
            }
        }
    }
}

/// Visits the indexes of the items that pass a test, which gets each with its index.
#[inline]
pub(super) fn each_where<T: Copy>(
    items: &[T],
    test: impl Fn(usize, T) -> bool,
    mut visit: impl FnMut(usize),
) {
    for (first, part) in (0..).step_by(64).zip(items.chunks(64)) {
        let test = |(at, &item): (usize, &T)| test(first + at, item);
        let mut bits = match part.first_chunk::<64>() {
            Some(whole) => bits_of(whole.iter().enumerate().map(test)),
            None => bits_of(part.iter().enumerate().map(test)),
        };
        while bits != 0 {
            visit(first + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    }
}

/// A bit for each of up to 64 answers. This compiles to vector instructions, the fewest if their number
/// is known, where a branch for each would often be mispredicted.
#[inline(always)]
fn bits_of(answers: impl Iterator<Item = bool>) -> u64 {
    let mut flags = [0; 64];
    for (flag, answer) in flags.iter_mut().zip(answers) {
        *flag = u8::from(answer);
    }
    // The product has the lowest bits of all eight bytes in its highest byte.
    let pack = |flags: [u8; 8]| u64::from_le_bytes(flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    (flags.as_chunks().0.iter().rev()).fold(0, |bits, &flags| bits << 8 | pack(flags))
}
