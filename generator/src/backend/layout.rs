//! Tables rearranged into the flat arrays of Tree-sitter's ABI, in no particular language.

use std::collections::HashMap;
use std::hash::Hash;

use treewright_tables::{
    Action, Entry, FieldEntry, ParseState, StateId, SymbolId, Tables, Vocabulary,
};

use super::{Abi, EmitError};
use crate::limits::MAX_SPARSE_ENTRIES;

/// One element of `parse_actions`.
pub(super) enum Slot {
    Header { count: usize, reusable: bool },
    Action(Action),
}

/// A start and a length.
pub(super) type Slice = (u16, u16);

/// The members of `TSLanguage` that are more than a copy of something in [`Tables`].
pub(super) struct Layout {
    pub large_state_count: usize,
    pub parse_table: Vec<u16>,
    pub small_parse_table: Vec<u16>,
    pub small_parse_table_map: Vec<usize>,
    pub parse_actions: Vec<Slot>,
    pub field_map_slices: Vec<Slice>,
    pub field_map_entries: Vec<FieldEntry>,
    pub alias_map: Vec<u16>,
    pub alias_sequences: Matrix,
    pub reserved_words: Matrix,
    pub supertype_map_slices: Vec<Slice>,
    pub supertype_map_entries: Vec<SymbolId>,
}

impl Layout {
    pub fn of(tables: &Tables) -> Result<Self, EmitError> {
        tables.validate()?;
        let Tables {
            vocabulary, parser, ..
        } = tables;
        let (parse_actions, list_slots) = action_slots(tables)?;
        let cell = |entry: &Entry| match entry.symbol < vocabulary.token_count {
            true => list_slots[usize::from(entry.value)],
            false => entry.value,
        };

        let symbol_count = usize::from(vocabulary.grammar_symbol_count);
        let rows: Vec<_> = (0..parser.states.len())
            .map(|id| parser.row(id as StateId))
            .collect();
        let threshold = MAX_SPARSE_ENTRIES.min(symbol_count / 2);
        let large_state_count = 2 + rows[2..]
            .iter()
            .take_while(|row| row.len() > threshold)
            .count();
        let mut parse_table = vec![0; large_state_count * symbol_count];
        for (cells, row) in parse_table.chunks_mut(symbol_count).zip(&rows) {
            row.iter()
                .for_each(|entry| cells[usize::from(entry.symbol)] = cell(entry));
        }
        let mut small = Pool::default();
        let small_parse_table_map = rows[large_state_count..]
            .iter()
            .map(|row| small.add(grouped(row, vocabulary.token_count, cell)))
            .collect();

        let mut fields = Pool::default();
        let field_map_slices = vocabulary
            .productions
            .iter()
            .map(|production| fields.slice(&production.fields, "field positions"))
            .collect::<Result<_, _>>()?;
        let (supertype_map_slices, supertype_map_entries) = supertype_map(vocabulary)?;

        // A runtime looks up an alias for every child, so rows must fit the longest production.
        let child_counts = parse_actions.iter().map(|slot| match slot {
            Slot::Action(Action::Reduce { child_count, .. }) => usize::from(*child_count),
            _ => 0,
        });
        let aliases = vocabulary
            .productions
            .iter()
            .map(|production| &production.aliases);
        Ok(Self {
            alias_sequences: Matrix::new(aliases, child_counts.max().unwrap_or(0)),
            alias_map: alias_map(vocabulary),
            reserved_words: Matrix::new(parser.reserved_sets.iter(), 0),
            small_parse_table: small.items,
            field_map_entries: fields.items,
            large_state_count,
            parse_table,
            small_parse_table_map,
            parse_actions,
            field_map_slices,
            supertype_map_slices,
            supertype_map_entries,
        })
    }
}

/// Each state's `TSLexerMode`, or before ABI 15 its shorter `TSLexMode`.
pub(super) fn lex_modes(states: &[ParseState], abi: Abi) -> Vec<u16> {
    let len = if abi >= Abi::V15 { 3 } else { 2 };
    let mode = |state: &ParseState| [state.lex_state, state.external_set, state.reserved_set];
    (states
        .iter()
        .flat_map(|state| mode(state).into_iter().take(len)))
    .collect()
}

/// All action lists end to end, and where each starts.
fn action_slots(tables: &Tables) -> Result<(Vec<Slot>, Vec<u16>), EmitError> {
    let (mut slots, mut starts) = (Vec::new(), Vec::new());
    for list in &tables.parser.action_lists {
        starts.push(narrow(slots.len(), "parse actions")?);
        slots.push(Slot::Header {
            count: list.actions.len(),
            reusable: list.reusable,
        });
        slots.extend(list.actions.iter().copied().map(Slot::Action));
    }
    Ok((slots, starts))
}

/// A sparse row: the number of groups, and then for each its value, its size and its symbols.
fn grouped(row: &[Entry], token_count: u16, cell: impl Fn(&Entry) -> u16) -> Vec<u16> {
    let mut cells: Vec<_> = row
        .iter()
        .map(|entry| (entry.symbol >= token_count, cell(entry), entry.symbol))
        .collect();
    cells.sort_unstable();
    let mut groups: Vec<_> = cells.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).collect();
    // The symbols that have a cell to themselves are those most often looked for.
    groups.sort_by_key(|group| group.len());
    let mut words = vec![groups.len() as u16];
    for group in groups {
        words.extend([group[0].1, group.len() as u16]);
        words.extend(group.iter().map(|&(_, _, symbol)| symbol));
    }
    words
}

fn alias_map(vocabulary: &Vocabulary) -> Vec<u16> {
    let mut map = Vec::new();
    for (symbol, aliases) in &vocabulary.non_terminal_aliases {
        map.extend([*symbol, aliases.len() as u16]);
        map.extend(aliases);
    }
    map.push(0);
    map
}

/// The slices are indexed by symbol, up to the last one that is a supertype.
fn supertype_map(vocabulary: &Vocabulary) -> Result<(Vec<Slice>, Vec<SymbolId>), EmitError> {
    let flagged = vocabulary
        .symbols
        .iter()
        .rposition(|symbol| symbol.supertype);
    let listed = vocabulary
        .supertypes
        .iter()
        .map(|(symbol, _)| usize::from(*symbol))
        .max();
    let mut slices = vec![(0, 0); flagged.max(listed).map_or(0, |last| last + 1)];
    let mut subtypes = Pool::default();
    for (symbol, list) in &vocabulary.supertypes {
        slices[usize::from(*symbol)] = subtypes.slice(list, "subtypes")?;
    }
    Ok((slices, subtypes.items))
}

fn narrow(number: usize, what: &'static str) -> Result<u16, EmitError> {
    number.try_into().map_err(|_| EmitError::TooLarge(what))
}

/// Rows of symbols, padded with zeros to one width.
pub(super) struct Matrix {
    pub width: usize,
    pub cells: Vec<SymbolId>,
}

impl Matrix {
    fn new<'a>(rows: impl Iterator<Item = &'a Vec<SymbolId>> + Clone, min_width: usize) -> Self {
        let width = rows.clone().map(Vec::len).fold(min_width, usize::max);
        let padded = |row: &'a Vec<_>| row.iter().copied().chain(std::iter::repeat(0)).take(width);
        Self {
            width,
            cells: rows.flat_map(padded).collect(),
        }
    }
}

/// Runs of items end to end, with equal runs stored once.
struct Pool<T> {
    items: Vec<T>,
    starts: HashMap<Vec<T>, usize>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            starts: HashMap::new(),
        }
    }
}

impl<T: Copy + Eq + Hash> Pool<T> {
    fn add(&mut self, run: Vec<T>) -> usize {
        *self.starts.entry(run).or_insert_with_key(|run| {
            self.items.extend(run);
            self.items.len() - run.len()
        })
    }

    fn slice(&mut self, run: &[T], what: &'static str) -> Result<Slice, EmitError> {
        Ok((
            narrow(self.add(run.to_vec()), what)?,
            narrow(run.len(), what)?,
        ))
    }
}
