//! What the survivor of a fork did, to be done again on the flat stack.

use treewright_tables::StateId;

use super::super::log::Log;
use super::super::stack::{Frame, Stack};
use super::super::tip::Tip;
use super::graph::Node;
use crate::language::Grammar;
use crate::language::landings::Landing;
use crate::language::steps::Step;
use crate::lex::{Lexer, Token};

#[derive(Clone, Copy)]
pub(super) enum Move {
    /// A reduction, with the renamings that follow it.
    Reduce(Step, Landing),
    Shift {
        step: Step,
        state: StateId,
        token: u32,
    },
}

/// Appends the moves for some steps, which come last to first. With `folds`, renamings get none of their own.
pub(super) fn write<'n>(
    grammar: &Grammar,
    steps: impl Iterator<Item = &'n Node>,
    folds: bool,
    moves: &mut Vec<Move>,
) {
    let first = moves.len();
    for &Node {
        step, state, token, ..
    } in steps
    {
        let next = if step.is_reduce() {
            let then = match moves[first..].last() {
                Some(&Move::Reduce(later, then)) if folds && later.is_renaming() => Some(then),
                _ => None,
            };
            moves.pop_if(|_| then.is_some());
            Move::Reduce(step, grammar.landing_of(step, state, then))
        } else {
            Move::Shift { step, state, token }
        };
        moves.push(next);
    }
    moves[first..].reverse();
}

pub(super) fn follow(moves: &[Move], tokens: &[Token], stack: &mut Stack, lexer: &mut Lexer<'_>) {
    let grammar = lexer.grammar;
    let mut tip = Tip::new(stack);
    for &next in moves {
        match next {
            Move::Reduce(step, landing) => {
                if let Err(rest) = tip.reduce(grammar, step, |_| landing) {
                    tip.lend(|stack| {
                        stack.reduce_by(lexer, rest, None);
                        stack.land(grammar, landing);
                    });
                }
            }
            Move::Shift { step, state, token } => {
                let token = &tokens[token as usize];
                if step.is_shift_extra() {
                    tip.lend(|stack| stack.take_extra(lexer, token, step.is_visible()));
                } else {
                    tip.shift(token, state, step.is_visible());
                    tip.top_mut().flags = Frame::FORKED;
                }
            }
        }
    }
    tip.release();
}

pub(super) fn describe(moves: &[Move], tokens: &[Token], grammar: &Grammar, log: &mut Log) {
    for &next in moves {
        match next {
            Move::Reduce(step, _) => log.reduce(grammar, step.target(), step.child_count()),
            Move::Shift { state, token, .. } => {
                log.shift(grammar, tokens[token as usize].symbol, state)
            }
        }
    }
}
