//! Rows of entries, action lists, and each state's sets of external tokens and reserved words.

use treewright_tables::{Action, ActionList, Entry, ParseState, ParseTable, StateId, SymbolId};

use super::Ids;
use crate::error::GrammarError;
use crate::lex::{Relation, Relations};
use crate::limits;
use crate::lr::{Move, Table, TableState};
use crate::prepare::{Sym, Syntax};
use crate::support::{BitSet, HashMap, Id, Interner, union_of_rows};

/// Every lex state is left at 0, apart from those that end an extra.
pub(crate) fn parse_table(
    syntax: &Syntax,
    table: &Table,
    relations: &Relations,
    ids: &Ids,
) -> Result<ParseTable, GrammarError> {
    let overlapped =
        relations.against_each(|token, rival| relations.of(rival, token).any(Relation::OVERLAPS));
    let mut rows = RowWriter {
        table,
        ids,
        entries: Vec::with_capacity(table.states.iter().map(TableState::entry_count).sum()),
        lists: Interner::starting_with(ActionList::default()),
        known_lists: HashMap::default(),
        values: vec![0; ids.symbols.len()],
        present: BitSet::with_capacity(ids.symbols.len()),
    };
    let mut external_sets = Interner::<u32, _>::starting_with(vec![false; syntax.externals.len()]);
    let mut reserved_sets = Interner::<u32, Vec<SymbolId>>::starting_with(Vec::new());
    let mut primaries = HashMap::default();
    // A token that several entries of `externals` name is valid under the last.
    let numbers: HashMap<Sym, usize> = syntax.externals.iter().copied().zip(0..).collect();

    let mut states = Vec::with_capacity(table.states.len());
    for (id, state) in (0..=StateId::MAX).zip(&table.states) {
        let first_entry = rows.entries.len();
        rows.write(state, &union_of_rows(&overlapped, &state.tokens));
        let is_valid = |(number, token): (usize, &Sym)| {
            state.tokens.contains(token.index()) && numbers[token] == number
        };
        let externals = syntax.externals.iter().enumerate().map(is_valid).collect();
        let mut reserved: Vec<SymbolId> = state
            .reserved_words
            .ones()
            .map(|word| ids.by_symbol[word])
            .collect();
        reserved.sort_unstable();
        let ends_extra = state.tokens.contains(syntax.end_of_extra().index());
        states.push(ParseState {
            first_entry: first_entry as u32,
            entry_count: (rows.entries.len() - first_entry) as u16,
            lex_state: if ends_extra {
                ParseState::END_OF_EXTRA
            } else {
                0
            },
            external_set: external_sets.intern(externals) as u16,
            reserved_set: reserved_sets.intern(reserved) as u16,
            primary: *primaries.entry(state.items).or_insert(id),
        });
    }
    limits::ACTION_SLOTS.check(rows.lists.iter().map(|list| 1 + list.actions.len()).sum())?;
    limits::CELL_ACTIONS.check(table.cells.iter().map(Vec::len).max().unwrap_or(0))?;
    limits::RESERVED_SETS.check(reserved_sets.len())?;
    Ok(ParseTable {
        states,
        entries: rows.entries.into(),
        action_lists: rows.lists.into_vec(),
        external_sets: if syntax.externals.is_empty() {
            Vec::new()
        } else {
            external_sets.into_vec()
        },
        reserved_sets: reserved_sets.into_vec(),
    })
}

struct RowWriter<'a> {
    table: &'a Table,
    ids: &'a Ids,
    entries: Vec<Entry>,
    lists: Interner<u32, ActionList>,
    /// The list for a cell, the target of its shift, and its reusable flag.
    known_lists: HashMap<(u32, StateId, bool), u16>,
    /// The current row, by symbol id.
    values: Vec<u16>,
    present: BitSet,
}

impl RowWriter<'_> {
    /// `contested` holds the tokens that another of the state's tokens overlaps.
    fn write(&mut self, state: &TableState, contested: &BitSet) {
        for &(symbol, target) in &state.transitions {
            self.set(symbol, target as StateId);
        }
        for (cell, tokens) in &state.cells {
            let shifts = matches!(
                self.table.cells[cell.index()].last(),
                Some(Move::Shift { .. })
            );
            let mut unshifted = [None; 2];
            for token in tokens.ones() {
                let reusable = !contested.contains(token);
                let list = if shifts {
                    let target = self.values[usize::from(self.ids.by_symbol[token])];
                    self.list(cell.0, target, reusable)
                } else {
                    *unshifted[usize::from(reusable)]
                        .get_or_insert_with(|| self.list(cell.0, 0, reusable))
                };
                self.set(Sym::new(token), list);
            }
        }
        let entry = |id: usize| Entry {
            symbol: id as SymbolId,
            value: self.values[id],
        };
        self.entries.extend(self.present.ones().map(entry));
        self.present.clear();
    }

    fn set(&mut self, symbol: Sym, value: u16) {
        let id = usize::from(self.ids.of(symbol));
        self.values[id] = value;
        self.present.insert(id);
    }

    fn list(&mut self, cell: u32, target: StateId, reusable: bool) -> u16 {
        *self
            .known_lists
            .entry((cell, target, reusable))
            .or_insert_with(|| {
                let moves = &self.table.cells[cell.index()];
                let action = |&action: &Move| match action {
                    Move::Reduce {
                        rule,
                        child_count,
                        dynamic_precedence,
                        layout,
                    } => Action::Reduce {
                        symbol: self.ids.of(rule),
                        child_count,
                        // Tree-sitter's C initialiser wraps in the same way.
                        dynamic_precedence: dynamic_precedence as i16,
                        production: layout.0 as u16,
                    },
                    Move::Shift { repetition } => Action::Shift {
                        state: target,
                        repetition,
                    },
                    Move::Accept => Action::Accept,
                    Move::ShiftExtra => Action::ShiftExtra,
                    Move::Recover => Action::Recover,
                };
                self.lists.intern(ActionList {
                    actions: moves.iter().map(action).collect(),
                    reusable: reusable && *moves != [Move::Recover],
                }) as u16
            })
    }
}
