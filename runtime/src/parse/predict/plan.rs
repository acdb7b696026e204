//! What the survivor of a fork did, to be done again on the flat stack.

use super::super::log::Log;
use super::super::stack::{Stack, StackCursor};
use super::graph::Item;
use crate::ids::StateId;
use crate::language::Grammar;
use crate::language::packed_action::PackedAction;
use crate::language::unit_chains::UnitChain;
use crate::lex::{Input, Token};

#[derive(Clone, Copy)]
pub(super) enum Move {
    /// A reduction, with the unit reductions that follow it.
    Reduce(PackedAction, UnitChain),
    Shift {
        action: PackedAction,
        state: StateId,
        token: u32,
    },
}

/// Appends the moves for some actions, which come last to first. A unit reduction joins the move before
/// it.
pub(super) fn write<'n>(
    grammar: &Grammar,
    actions: impl Iterator<Item = &'n Item>,
    moves: &mut Vec<Move>,
) {
    let first = moves.len();
    for &Item {
        action,
        state,
        token,
        ..
    } in actions
    {
        let next = if action.is_reduce() {
            let then = match moves[first..].last() {
                Some(&Move::Reduce(later, then)) if later.is_unit_reduction() => Some(then),
                _ => None,
            };
            moves.pop_if(|_| then.is_some());
            Move::Reduce(action, grammar.unit_chain_of(action, state, then))
        } else {
            Move::Shift {
                action,
                state,
                token,
            }
        };
        moves.push(next);
    }
    moves[first..].reverse();
}

pub(super) fn follow(moves: &[Move], tokens: &[Token], stack: &mut Stack, input: &mut Input<'_>) {
    let grammar = input.grammar;
    let mut cursor = StackCursor::new(stack);
    for &next in moves {
        match next {
            Move::Reduce(action, unit_chain) => {
                if let Err(rest) = cursor.reduce(grammar, action, |_| unit_chain) {
                    cursor.with_stack(|stack| {
                        stack.reduce_by(input, rest, None);
                        stack.take_unit_chain(grammar, unit_chain);
                    });
                }
            }
            Move::Shift {
                action,
                state,
                token,
            } => {
                let token = &tokens[token as usize];
                if action.is_shift_extra() {
                    cursor.with_stack(|stack| stack.take_extra(input, token, action.is_visible()));
                } else {
                    cursor.shift(token, state, action.is_visible());
                    cursor.mark_forked();
                }
            }
        }
    }
    cursor.release();
}

pub(super) fn describe(moves: &[Move], tokens: &[Token], grammar: &Grammar, log: &mut Log) {
    for &next in moves {
        match next {
            Move::Reduce(action, unit_chain) => {
                log.reduce(grammar, action.symbol(), action.child_count());
                log.unit_chain(grammar, action.symbol(), unit_chain.symbol());
            }
            Move::Shift { state, token, .. } => {
                log.shift(grammar, tokens[token as usize].symbol, state)
            }
        }
    }
}
