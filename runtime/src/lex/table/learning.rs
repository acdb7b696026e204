//! Fills a lexer's table with the edges that a [`Learner`] finds. The table's states are the learner's sets.
//!
//! Each cell that was ever written stays true, so other threads go on reading the table meanwhile. A cell may
//! lead to a set that has since been split, and that can learn no more. It is then worked out again.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use super::{ACCEPTS, LOOPS, MOVES, OPAQUE, ROW, SKIPS, STUCK, State, TableLexer, target_of};
use crate::ids::LexStateId;
use crate::language::abi::LexFn;
use crate::lex::byte_set::ByteSet;
use crate::lex::learner::{Edge, Learner};

pub(in crate::lex) struct Learning {
    progress: Mutex<Progress>,
    /// The sets below this are single states of the function.
    state_count: usize,
}

/// What came of trying to learn a token.
pub(in crate::lex) enum LearnOutcome {
    /// The table has all of it that is in the window.
    Learnt,
    /// The function must read the token. It may start in this state, after so much padding.
    GoOn(LexStateId, usize),
}

struct Progress {
    learner: Learner,
    /// For each set that has been seen to loop, whether the bytes of its `stays` are padding.
    loops: Vec<Option<bool>>,
}

impl Learning {
    /// An empty table for a lexer that has at least `state_count` states, unless it cannot be learnt.
    pub fn new(lex: LexFn, state_count: usize) -> Option<(Self, TableLexer)> {
        let learner = Learner::new(lex).filter(|it| it.state_count() >= state_count)?;
        let states = (0..).zip(learner.tokens()).map(|(set, token)| State {
            stays: ByteSet::default(),
            cell: (set * ROW) | MOVES | (u32::from(token.is_some()) * ACCEPTS),
            token: token.unwrap_or_default(),
            stays_beyond_ascii: false,
        });
        let table = TableLexer::with_states(states.collect(), None);
        let loops = vec![None; learner.tokens().len()];
        let state_count = learner.state_count();
        let progress = Mutex::new(Progress { learner, loops });
        Some((
            Self {
                progress,
                state_count,
            },
            table,
        ))
    }

    /// Learns the cells for the token at the start of a window. It does not wait for another thread.
    pub fn learn_token(&self, table: &TableLexer, state: LexStateId, text: &[u8]) -> LearnOutcome {
        let (mut outcome, mut set, mut at) = (LearnOutcome::GoOn(state, 0), state, 0);
        let mut progress = None;
        while let Some(&byte @ ..128) = text.get(at) {
            let mut cell = table.ascii_cell(set, byte).load(Relaxed);
            if cell == 0 && progress.is_none() {
                // Only now does it matter whether the sets on the way have been split.
                let Ok(guard) = self.progress.try_lock() else {
                    break;
                };
                (progress, set, at) = (Some(guard), state, 0);
                continue;
            }
            if let Some(progress) = &mut progress
                && (cell == 0 || (cell & MOVES != 0 && progress.learner.is_split(target_of(cell))))
            {
                cell = match progress.learner.edge(set, byte) {
                    Some(Edge::None) => STUCK,
                    Some(Edge::To { target, skips }) => {
                        progress.cell(table, (set, byte), target, skips)
                    }
                    Some(Edge::Split) => {
                        (set, at) = (state, 0);
                        continue;
                    }
                    None => OPAQUE,
                };
                table.ascii_cell(set, byte).store(cell, Relaxed);
            }
            match cell {
                STUCK => {
                    let spaces = usize::from(text[0] == b' ').min(at);
                    table
                        .start_cell(state, spaces, text[spaces])
                        .store(0, Relaxed);
                    return LearnOutcome::Learnt;
                }
                OPAQUE => break,
                _ => {}
            }
            let is_padding = cell & (SKIPS | ACCEPTS) == SKIPS
                && table.states[usize::from(set)].cell & ACCEPTS == 0;
            (set, at) = (target_of(cell), at + 1);
            if is_padding
                && usize::from(set) < self.state_count
                && matches!(outcome, LearnOutcome::GoOn(_, from) if from + 1 == at)
            {
                outcome = LearnOutcome::GoOn(set, at);
            }
        }
        if at == text.len() {
            LearnOutcome::Learnt
        } else {
            outcome
        }
    }
}

impl Progress {
    /// The cell for an edge. If the edge is a loop, its byte joins those that can be passed in bulk.
    fn cell(
        &mut self,
        table: &TableLexer,
        (set, byte): (LexStateId, u8),
        target: LexStateId,
        skips: bool,
    ) -> u32 {
        let (state, loops) = (
            &table.states[usize::from(target)],
            &mut self.loops[usize::from(target)],
        );
        // The start table assumes that an accepting state loops only on text, never on padding.
        let is_loop = target == set && !(skips && state.cell & ACCEPTS != 0);
        if is_loop && *loops.get_or_insert(skips) == skips {
            state.stays.insert(byte);
        }
        state.cell | (u32::from(skips) * SKIPS) | (u32::from(*loops == Some(skips)) * LOOPS)
    }
}
