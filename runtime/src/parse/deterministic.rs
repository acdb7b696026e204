//! The loop that does nearly all the parsing: one table read for each action, on the flat stack.
//!
//! It hands over to the general engine at a cell with several actions or none, and at a reduction
//! that reaches into a suspended graph.

use super::log::LogType;
use super::session::{Resume, Run};
use crate::language::END_OF_INPUT;
use crate::lex::{ScanState, Stalls, Token, TokenSource};
use crate::tree::record::Facts;

/// The progress callback is called about once in this many bytes.
const PROGRESS_INTERVAL: u32 = 256;
/// Saved scanner states are weeded out when they take this much more room than after the last time.
const SCAN_STATE_ALLOWANCE: usize = 1 << 16;

pub(super) enum Exit {
    /// The general engine must go on from here.
    Fork(Resume),
    Cancelled(Token),
}

impl Run<'_, '_> {
    pub(super) fn run_deterministic<const LOG: bool>(&mut self, from: Resume) -> Exit {
        let grammar = self.lexer.grammar;
        let lexed = match from {
            Resume::Lex(position, scanner) => self.lex::<LOG>(position, scanner),
            Resume::Token(token) if matches!(token.source, TokenSource::Unrecognised(_)) => {
                Err(from)
            }
            Resume::Token(token) => Ok(token),
        };
        let mut token = match lexed {
            Ok(token) => token,
            Err(resume) => return Exit::Fork(resume),
        };
        let mut state = self.stack.top().state;
        loop {
            let step = grammar.step(state, token.symbol);
            if step.is_reduce() {
                let base = self.stack.frames.len().saturating_sub(step.child_count());
                if base <= self.stack.watch && base <= self.stack.floor() {
                    return Exit::Fork(Resume::Token(token));
                }
                if LOG {
                    self.log.reduce(grammar, step.target(), step.child_count());
                }
                state = grammar.goto(self.stack.frames[base - 1].state, step.target());
                self.stack.reduce(grammar, step, base);
                self.stack.top_mut().state = state;
                if self.stack.is_top_due() {
                    self.stack.pack_top(self.lexer, Some(&token));
                }
                continue;
            }

            let facts = step
                .is_visible()
                .then(|| Facts::token(token.symbol, token.state));
            if step.is_shift() {
                if token.start >= self.stack.next_stop {
                    match self.look_up(&mut token) {
                        Ok(false) => {}
                        Ok(true) => {
                            state = self.stack.top().state;
                            continue;
                        }
                        Err(exit) => return exit,
                    }
                }
                state = step.target();
                self.stack.shift(&token, state, facts);
            } else if step.is_shift_extra() {
                if token.start >= self.next_progress && self.is_cancelled_at(token.start) {
                    return Exit::Cancelled(token);
                }
                self.stack.shift_extra(&token, facts);
                self.stack.pack_gap(self.lexer);
            } else if step.is_error() && self.lexer.demote_keyword(&mut token, state) {
                continue;
            } else {
                return Exit::Fork(Resume::Token(token));
            }
            if LOG {
                self.log.shift(grammar, token.symbol, state);
            }
            match self.lex::<LOG>(token.end, token.after) {
                Ok(next) => token = next,
                Err(resume) => return Exit::Fork(resume),
            }
            state = self.stack.top().state;
        }
    }

    /// The token at `position`, in the state on top of the stack, unless it is not for this loop.
    #[inline(always)]
    fn lex<const LOG: bool>(&mut self, position: u32, scanner: ScanState) -> Result<Token, Resume> {
        let automaton = &self.lexer.grammar.automaton;
        let mut state = self.stack.top().state;
        let mut mode = automaton.mode(state);
        if mode.ends_extra() {
            if !self.finish_extra() {
                return Err(Resume::Lex(position, scanner));
            }
            state = self.stack.top().state;
            mode = automaton.mode(state);
        }
        let mut token = self
            .lexer
            .next(state, mode, position, scanner, Stalls::Allowed);
        if token.stalls() && self.guard.refuses(&token, self.stack.frames.len() as u32) {
            token = self
                .lexer
                .next_out_of_line(state, position, scanner, Stalls::Refused);
        }
        if LOG {
            self.log.token(self.lexer.grammar, &token);
        }
        match token.source {
            TokenSource::Unrecognised(_) => Err(Resume::Token(token)),
            _ => Ok(token),
        }
    }

    /// Makes the reductions that end a non-terminal extra, if they are plain ones.
    #[inline(never)]
    fn finish_extra(&mut self) -> bool {
        let grammar = self.lexer.grammar;
        while grammar.automaton.mode(self.stack.top().state).ends_extra() {
            let step = grammar.step(self.stack.top().state, END_OF_INPUT);
            let base = self.stack.frames.len().saturating_sub(step.child_count());
            if !step.is_reduce() || base <= self.stack.floor() {
                return false;
            }
            let below = self.stack.frames[base - 1].state;
            let state = grammar.goto(below, step.target());
            self.stack.reduce(grammar, step, base);
            self.stack.top_mut().state = state;
            if self.stack.is_top_due() {
                self.stack.pack_top(self.lexer, None);
            }
            if state == below {
                self.stack.demote_top(grammar);
                self.stack.pack_gap(self.lexer);
            }
        }
        true
    }

    /// Does whatever was waiting for the shift of `token`. If that was to splice in a block, the
    /// result is true and `token` is the one after it.
    #[cold]
    fn look_up(&mut self, token: &mut Token) -> Result<bool, Exit> {
        if token.start >= self.next_progress && self.is_cancelled_at(token.start) {
            return Err(Exit::Cancelled(*token));
        }
        let next_zone = self.zones.next_start(token.start);
        if next_zone <= token.start {
            return Err(Exit::Fork(Resume::Token(*token)));
        }
        self.weed_scan_states(token);

        let next_block = self.old_blocks.advance(token.start);
        if next_block == token.start {
            let (stack, lexer) = (&mut *self.stack, &mut *self.lexer);
            let block = self.old_blocks.starting_at(token.start).find(|block| {
                block
                    .splice
                    .as_ref()
                    .is_some_and(|splice| splice.fits(stack, token, lexer))
            });
            if let Some(next) = block.and_then(|block| stack.splice(lexer, block, token)) {
                self.log.say(LogType::Parse, || {
                    format!("reuse bytes {}..{}", token.start, stack.top().end)
                });
                (*token, self.stack.next_stop) = (next, 0);
                return Ok(true);
            }
        }
        let is_list = self.lexer.grammar.is_list(self.stack.top().symbol);
        if is_list && self.stack.is_top_due() {
            self.stack.cut_list(self.lexer, token);
        }
        self.stack.next_stop = next_block.min(next_zone).min(self.next_progress);
        Ok(false)
    }

    fn is_cancelled_at(&mut self, position: u32) -> bool {
        let interval = if self.progress.is_some() {
            PROGRESS_INTERVAL
        } else {
            16 * PROGRESS_INTERVAL
        };
        self.next_progress = position.saturating_add(interval);
        self.is_cancelled(position, false)
    }

    fn weed_scan_states(&mut self, token: &mut Token) {
        let states = &mut *self.lexer.states;
        if states.size() < self.scan_state_limit || !self.stack.floors.is_empty() || token.stalls()
        {
            return;
        }
        let frames = self.stack.frames.iter_mut().map(|frame| &mut frame.scanner);
        let runs = self.stack.runs.iter_mut().map(|run| &mut run.scanner);
        states.retain(
            frames
                .chain(runs)
                .chain([&mut token.before, &mut token.after]),
        );
        self.scan_state_limit =
            2 * (states.size() + self.stack.frames.len()) + SCAN_STATE_ALLOWANCE;
    }
}
