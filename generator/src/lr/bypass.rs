//! Routes transitions around states that only wrap one child in a node that nobody can see.

use rayon::prelude::*;

use super::resolve::LayoutId;
use super::table::TableState;
use super::{Move, Table};
use crate::prepare::{Kind, Sym, Syntax};
use crate::support::{BitSet, Id, bit_set};

pub(super) fn bypass_unit_reductions(syntax: &Syntax, table: &mut Table) {
    let observable = observable_rules(syntax);
    let wrapper = |state| {
        only_wraps_in(state, &table.cells).filter(|rule| !observable.contains(rule.index()))
    };
    let wrappers: Vec<Option<Sym>> = table.states.iter().map(wrapper).collect();
    table.states.par_iter_mut().for_each(|state| {
        let mut chain = Vec::new();
        for first in 0..state.transitions.len() {
            let (mut position, mut target) = (first, state.transitions[first].1);
            // Rules that wrap each other are rejected, so no chain is longer than this.
            while chain.len() < state.transitions.len() {
                match wrappers[target as usize].and_then(|rule| state.position(rule)) {
                    Some(next) if state.transitions[next].1 != target => {
                        chain.push(position);
                        (position, target) = (next, state.transitions[next].1);
                    }
                    _ => break,
                }
            }
            // The whole chain is settled at once, so that no part of it is walked twice.
            for position in chain.drain(..) {
                state.transitions[position].1 = target;
            }
        }
    });
}

/// The rules whose nodes show in trees or in queries.
fn observable_rules(syntax: &Syntax) -> BitSet {
    let steps = syntax.symbols.iter().flat_map(|info| info.steps());
    let aliased = steps
        .filter(|step| step.alias.is_some())
        .map(|step| step.symbol);
    let shown = syntax.rules().filter(|&rule| {
        let info = &syntax[rule];
        info.kind == Kind::Named || info.supertype || info.default_alias.is_some()
    });
    bit_set(
        syntax.symbols.len(),
        aliased.chain(shown).chain(syntax.extras.iter().copied()),
    )
}

/// The rule to which the state reduces one plain child, if it does nothing else but shift extras.
fn only_wraps_in(state: &TableState, cells: &[Vec<Move>]) -> Option<Sym> {
    let mut wrapper = None;
    for &action in state.cells.keys().flat_map(|cell| &cells[cell.index()]) {
        match action {
            Move::ShiftExtra => {}
            Move::Reduce {
                rule,
                child_count: 1,
                layout: LayoutId(0),
                ..
            } if *wrapper.get_or_insert(rule) == rule => {}
            _ => return None,
        }
    }
    wrapper.filter(|_| !state.needs_eof)
}
