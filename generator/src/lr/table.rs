//! The parse table after merging: one sparse row for each block of canonical states.

use rayon::prelude::*;

use super::automaton::StateId;
use super::bypass::bypass_unit_reductions;
use super::merge::Partition;
use super::plans::CoreId;
use super::rows::{CellId, RowId};
use super::{Automaton, Layout, Move};
use crate::error::GrammarError;
use crate::limits;
use crate::limits::MAX_SPARSE_ENTRIES;
use crate::prepare::{Sym, Syntax};
use crate::support::{BitSet, Id, IndexMap, bit_set};

pub(crate) struct Table {
    /// 0 is the error state and 1 the start state. The rest have ever fewer entries.
    pub states: Vec<TableState>,
    pub cells: Vec<Vec<Move>>,
    /// The first says nothing.
    pub layouts: Vec<Layout>,
}

#[derive(Default)]
pub(crate) struct TableState {
    /// Equal for states with the same items.
    pub items: CoreId,
    /// The first of the canonical states that it unites.
    pub first: StateId,
    /// The terminals with actions.
    pub tokens: BitSet,
    /// Each cell with the terminals that have it.
    pub cells: IndexMap<CellId, BitSet>,
    /// Where each shifted terminal and each non-terminal leads, sorted by symbol.
    pub transitions: Vec<(Sym, u32)>,
    pub reserved_words: BitSet,
    /// Some item is reduced only at the end of input.
    pub needs_eof: bool,
}

/// Bypassed states are dropped later, so this many times the final limit are let through.
pub(super) const ROOM_FOR_BYPASSED_STATES: usize = 4;

impl Table {
    /// The error state recovers at `recovery_tokens`, where it has nothing else to do.
    pub fn new(
        automaton: &mut Automaton,
        partition: &Partition,
        recovery_tokens: &BitSet,
    ) -> Result<Self, GrammarError> {
        limits::PARSE_STATES.check(partition.blocks.len() / ROOM_FOR_BYPASSED_STATES)?;
        let firsts = partition.blocks.iter().map(|block| block[0]);
        limits::TABLE_CELLS.check(firsts.map(|state| automaton.successor_count(state)).sum())?;
        let blocks = partition.blocks.par_iter();
        let mut states: Vec<TableState> = blocks
            .map(|block| unite(automaton, partition, block))
            .collect();
        let recover = automaton.rows.cells.intern(vec![Move::Recover]);
        let mut recovering = recovery_tokens.clone();
        recovering.difference_with(&states[0].tokens);
        states[0].tokens.union_with(&recovering);
        states[0].cells.insert(recover, recovering);

        let mut table = Self {
            states,
            cells: automaton.rows.cells.clone().into_vec(),
            layouts: std::mem::take(&mut automaton.plans.layouts).into_vec(),
        };
        bypass_unit_reductions(automaton.syntax, &mut table);
        let extras = &automaton.syntax.extras;
        table.renumber(|symbol| automaton.syntax.is_rule(symbol) && extras.contains(&symbol));
        limits::PARSE_STATES.check(table.states.len())?;
        limits::TABLE_CELLS.check(table.cell_count(automaton.syntax))?;
        Ok(table)
    }

    /// The size of the table as the ABI stores it, with at most a row of external tokens for each state.
    fn cell_count(&self, syntax: &Syntax) -> usize {
        let width = |state: &TableState| match state.entry_count() {
            count if count > MAX_SPARSE_ENTRIES => syntax.symbols.len(),
            count => count,
        };
        self.states.iter().map(width).sum::<usize>() + self.states.len() * syntax.externals.len()
    }

    /// Drops the states that no transition leads to, and puts the fullest first.
    fn renumber(&mut self, is_extra_rule: impl Fn(Sym) -> bool) {
        let transitions = self.states.iter().flat_map(|state| &state.transitions);
        let real = transitions.filter(|&&(symbol, _)| !is_extra_rule(symbol));
        let entered = bit_set(
            self.states.len(),
            real.map(|&(_, target)| target).chain([0, 1]),
        );

        // Lexers are pooled in this order, so ties must fall as in Tree-sitter: by this very sort.
        let keys = self.states.iter().enumerate().map(|(id, state)| match id {
            0 | 1 => i64::MIN + id as i64,
            _ => -(state.entry_count() as i64),
        });
        let keys: Vec<i64> = keys.collect();
        let mut order: Vec<usize> = entered.ones().collect();
        order.sort_unstable_by_key(|&id| keys[id]);

        let mut new_ids = vec![0; self.states.len()];
        for (new, &old) in (0..).zip(&order) {
            new_ids[old] = new;
        }
        self.states = order
            .iter()
            .map(|&old| std::mem::take(&mut self.states[old]))
            .collect();
        for (_, target) in self
            .states
            .iter_mut()
            .flat_map(|state| &mut state.transitions)
        {
            *target = new_ids[*target as usize];
        }
    }
}

impl TableState {
    pub fn entry_count(&self) -> usize {
        let is_terminal = |&(symbol, _): &(Sym, u32)| symbol.index() < self.tokens.len();
        self.tokens.count_ones(..) + self.transitions.len()
            - self.transitions.partition_point(is_terminal)
    }

    /// Where a symbol stands in `transitions`.
    pub fn position(&self, symbol: Sym) -> Option<usize> {
        let key = |&(symbol, _): &(Sym, u32)| symbol;
        self.transitions.binary_search_by_key(&symbol, key).ok()
    }
}

fn unite(automaton: &Automaton, partition: &Partition, block: &[StateId]) -> TableState {
    let (syntax, rows, first) = (automaton.syntax, &automaton.rows, block[0]);
    let block_of = |state: StateId| partition.block_of[state.index()];
    let mut united = TableState {
        items: automaton.identity(first),
        first,
        tokens: syntax.terminal_set([]),
        reserved_words: syntax.terminal_set([]),
        ..TableState::default()
    };
    let mut row_ids: Vec<RowId> = block
        .iter()
        .map(|state| automaton.states[state.index()].row)
        .collect();
    row_ids.sort_unstable();
    row_ids.dedup();
    let mut reserved_sets = Vec::new();
    for row in row_ids.iter().map(|&id| &rows.rows[id]) {
        united.tokens.union_with(&rows.token_sets[row.tokens]);
        united.needs_eof |= row.needs_eof;
        reserved_sets.extend(row.reserved_set.filter(|set| !reserved_sets.contains(set)));
        for &(cell, tokens) in &row.cells {
            united
                .cells
                .entry(cell)
                .or_default()
                .union_with(&rows.token_sets[tokens]);
        }
    }
    let words = reserved_sets
        .iter()
        .flat_map(|&set| &syntax.reserved_sets[usize::from(set)]);
    united.reserved_words.extend(words.map(|word| word.index()));
    if block.len() > 1 {
        united.reserved_words.difference_with(&united.tokens);
    }

    let columns = automaton.columns(first);
    united.transitions = columns
        .map(|(symbol, column)| (symbol, block_of(automaton.target(first, column))))
        .collect();
    if !rows.ends_extra(row_ids[0]) {
        let shifted = &rows.token_sets[rows.rows[row_ids[0]].shifted];
        let opens = |&&(token, _): &&(Sym, StateId)| {
            shifted.contains(token.index()) && united.position(token).is_none()
        };
        let starts = automaton
            .extra_starts
            .iter()
            .filter(opens)
            .map(|&(token, start)| (token, block_of(start)));
        let extras = syntax.extras.iter().filter(|&&extra| syntax.is_rule(extra));
        let added: Vec<(Sym, u32)> = starts
            .chain(extras.map(|&extra| (extra, block_of(first))))
            .collect();
        if !added.is_empty() {
            united.transitions.extend(added);
            united.transitions.sort();
            united.transitions.dedup();
        }
    }
    united
}
