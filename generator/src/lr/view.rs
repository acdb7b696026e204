//! What reports may ask of the canonical automaton.

use super::automaton::{Column, StateId};
use super::declared::ancestry;
use super::items::{Item, ItemId, Layout};
use super::plans::Successor;
use super::{Automaton, Move};
use crate::prepare::Sym;
use crate::support::{BitSet, Id};

impl Automaton<'_> {
    pub const START: StateId = StateId(1);

    pub fn state_count(&self) -> usize {
        self.states.len()
    }

    /// The terminals that have an action.
    pub fn tokens(&self, state: StateId) -> &BitSet {
        self.rows.tokens(self.states[state.index()].row)
    }

    /// Equal for states with the same moves.
    pub fn row(&self, state: StateId) -> usize {
        self.states[state.index()].row.index()
    }

    /// Each list of moves in a state, with the terminals that have it.
    pub fn cells(&self, state: StateId) -> impl Iterator<Item = (&[Move], &BitSet)> {
        let cells = self.rows.rows[self.states[state.index()].row].cells.iter();
        cells.map(|&(cell, set)| (&self.rows.cells[cell][..], &self.rows.token_sets[set]))
    }

    pub fn moves(&self, state: StateId, token: Sym) -> &[Move] {
        let mut cells = self.cells(state);
        let cell = cells.find(|(_, tokens)| tokens.contains(token.index()));
        cell.map_or(&[], |(moves, _)| moves)
    }

    /// Where each token that begins a non-terminal extra leads.
    pub fn extra_starts(&self) -> &[(Sym, StateId)] {
        &self.extra_starts
    }

    /// Where a symbol leads, whether or not precedence lets it be shifted.
    pub fn goto(&self, state: StateId, symbol: Sym) -> Option<StateId> {
        let (plan, opening) = self.plans.get(self.origins[state.index()].core);
        let find = |among: &[Successor]| {
            let position = among.binary_search_by_key(&symbol, |successor| successor.symbol);
            position.ok().map(|position| position as u32)
        };
        let own = find(&plan.successors).map(Column::Own);
        let column = own.or_else(|| find(&opening.successors).map(Column::Shared))?;
        Some(self.target(state, column))
    }

    /// The shifts and gotos that the parser can take.
    pub fn transitions(&self, state: StateId) -> impl Iterator<Item = (Sym, StateId)> {
        let columns = self.columns(state);
        columns.map(move |(symbol, column)| (symbol, self.target(state, column)))
    }

    /// As few symbols as lead to the state, each with the state that it is read in. There is none
    /// for the token that opens a non-terminal extra.
    pub fn path(&self, state: StateId) -> Vec<(Option<StateId>, Sym)> {
        let origins = ancestry(state, &self.origins);
        let mut path: Vec<_> = origins
            .filter_map(|o| Some((o.parent, o.symbol?)))
            .collect();
        path.reverse();
        path
    }

    /// The symbols of its [`path`](Self::path), from the last to the first.
    pub fn symbols_before(&self, state: StateId) -> impl Iterator<Item = Sym> {
        ancestry(state, &self.origins).filter_map(|origin| origin.symbol)
    }

    pub fn kernel(&self, state: StateId) -> &[ItemId] {
        self.plans.cores.items(self.origins[state.index()].core)
    }

    /// What the state does with a finished item, unless precedence rules it out.
    pub fn action(&self, state: StateId, item: ItemId) -> Option<Move> {
        let (plan, _) = self.plans.get(self.origins[state.index()].core);
        plan.finished
            .iter()
            .find(|finished| finished.item == item)
            .map(|finished| finished.action)
    }

    pub fn layout(&self, id: ItemId) -> Layout {
        self.plans.items.layout(id)
    }

    pub fn item(&self, id: ItemId) -> &Item {
        &self.plans.items[id]
    }

    /// The symbols after the item's dot.
    pub fn remaining(&self, id: ItemId) -> impl Iterator<Item = Sym> {
        self.plans.items.remaining(id).map(|step| step.symbol)
    }
}
