//! A parse table read backwards: where each symbol is reduced, and what leads into each state.
//!
//! A table has far fewer distinct values than cells, so each value is decoded once and filed under the
//! state that it leads to and the symbols that it reduces. Its cells are visited only on demand.

use super::cells::{Cell, Cells, Value, each_where};
use super::chains::Chains;
use crate::ids::{Action, ProductionId, StateId, SymbolId};
use crate::language::automaton::Table;
use crate::language::{END_OF_INPUT, ERROR_STATE, Grammar};
use crate::sort;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Reduction {
    pub child_count: u8,
    pub production: ProductionId,
    /// A symbol that leads to the state, or 0 in a rule of one child. It keeps apart rules that end
    /// differently, such as those with and without an optional last token.
    last: SymbolId,
    pub state: StateId,
}

impl Reduction {
    pub fn has_rule_of(&self, other: &Self) -> bool {
        let rule = |it: &Self| (it.child_count, it.production, it.last);
        rule(self) == rule(other)
    }
}

pub(super) struct Reversal {
    pub cells: Cells,
    /// By state: the values that lead to it.
    arrivals: Chains<Value>,
    /// By symbol: the values that reduce it, with the number of children and the production.
    reducers: Chains<(Value, u8, ProductionId)>,
    pub extras: Vec<SymbolId>,
}

impl Reversal {
    /// `primaries` has, for each state, the one that stands for it.
    #[inline(never)]
    pub fn new(grammar: &Grammar, primaries: &[StateId]) -> Self {
        let cells = Cells::new(grammar, primaries);
        let (states, symbols) = (primaries.len(), grammar.vocabulary.symbols.len());
        let mut arrivals = Chains::new(states, states * 2);
        let mut reducers = Chains::new(symbols, states);
        cells.each_state(|state, value| arrivals.push(primaries[usize::from(state)], value));
        let file = |action, value| match action {
            Action::Shift {
                state,
                repetition: false,
            } => arrivals.push(primaries[usize::from(state)], value),
            Action::Reduce {
                symbol,
                child_count,
                production,
                ..
            } => reducers.push(symbol, (value, child_count, production)),
            _ => {}
        };
        each_action(grammar, &cells, file);
        Self {
            cells,
            arrivals,
            reducers,
            extras: find_extras(grammar),
        }
    }

    /// Where `symbol` is reduced, in order.
    pub fn list_reductions(
        &self,
        grammar: &Grammar,
        symbol: SymbolId,
        reductions: &mut Vec<Reduction>,
    ) {
        reductions.clear();
        for (value, child_count, production) in self.reducers.iter(symbol) {
            let mut previous = ERROR_STATE;
            for cell in self.cells.with(value) {
                self.cells.each_row(grammar, cell, |state| {
                    if std::mem::replace(&mut previous, state) != state {
                        reductions.push(Reduction {
                            child_count,
                            production,
                            last: if child_count > 1 {
                                self.symbol_before(state)
                            } else {
                                SymbolId::NONE
                            },
                            state,
                        });
                    }
                });
            }
        }
        sort::unstable(reductions);
        reductions.dedup();
    }

    /// Visits the cells that lead to `state`. Items do not say what came before their dot, so those may
    /// be of several symbols.
    #[inline]
    pub fn each_edge_to(&self, state: StateId, mut visit: impl FnMut(Cell)) {
        for value in self.arrivals.iter(state) {
            for cell in self.cells.with(value) {
                // After an extra rule the parser is where it was before.
                if cell.state != state || !self.extras.contains(&cell.symbol) {
                    visit(cell);
                }
            }
        }
    }

    fn symbol_before(&self, state: StateId) -> SymbolId {
        let mut cells = (self.arrivals.iter(state)).flat_map(|value| self.cells.with(value));
        let edge = cells.find(|cell| cell.state != state);
        edge.map_or(SymbolId::NONE, |cell| cell.symbol)
    }
}

/// Visits the actions that some cell has, each with its value.
#[inline(never)]
fn each_action(grammar: &Grammar, cells: &Cells, mut visit: impl FnMut(Action, Value)) {
    match &grammar.automaton.table {
        Table::Own(table) => cells.each_list(|list, value| {
            for &action in &table.action_lists[usize::from(list)].actions {
                visit(action.into(), value);
            }
        }),
        Table::Compiled(compiled) => cells.each_list(|list, value| {
            // SAFETY: `cells` was read from this grammar, and these are its cells of tokens.
            for slot in unsafe { compiled.actions(list) }.0 {
                visit(slot.action(), value);
            }
        }),
    }
}

#[inline(never)]
fn find_extras(grammar: &Grammar) -> Vec<SymbolId> {
    let automaton = &grammar.automaton;
    // The error state has no other use for an extra token, so it skips them all.
    let tokens = automaton.token_row(ERROR_STATE);
    let tokens =
        tokens.filter(|(_, actions)| actions.into_iter().any(|it| it == Action::ShiftExtra));
    let mut extras: Vec<SymbolId> = tokens.map(|(symbol, _)| symbol).collect();
    each_where(
        &automaton.modes,
        |_, mode| mode.ends_extra(),
        |state| {
            for action in automaton.actions(StateId(state as u16), END_OF_INPUT) {
                if let Action::Reduce { symbol, .. } = action
                    && !extras.contains(&symbol)
                {
                    extras.push(symbol);
                }
            }
        },
    );
    extras
}
