//! The loop that does nearly all the parsing: one table read for each action, on the flat stack.
//!
//! At a cell with several actions it asks the scout. It hands over to the general engine if that gives
//! up, at a cell with none, and at a reduction that reaches into a suspended graph.

use super::log::{Log, LogType};
use super::session::{Resume, Run};
use super::stack::Stack;
use super::tip::Tip;
use crate::language::END_OF_INPUT;
use crate::lex::{Lexer, Stalls, Token, TokenSource};

/// The progress callback is called about once in this many bytes.
const PROGRESS_INTERVAL: u32 = 256;
/// Saved scanner states are weeded out when they take this much more room than after the last time.
pub(super) const SCAN_STATE_ALLOWANCE: usize = 1 << 16;

pub(super) enum Exit {
    /// The general engine must go on from here.
    Fork(Resume),
    Cancelled(Token),
}

/// Why [`take_steps`] stopped.
#[derive(Clone, Copy)]
enum Halt {
    /// The token has been shifted, and the state that it led to ends an extra.
    Lex,
    /// The token is unrecognised text, or consumes nothing.
    OddToken,
    /// The token is about to be shifted, and lies past the stack's `next_stop`.
    LookUp,
    /// There is not just one thing to do with the token.
    Fork,
}

/// Shifts and reduces for as long as nothing unusual comes up. With `is_cleared`, the token has been
/// looked up, and is shifted wherever it lies.
#[inline(never)]
fn take_steps<const LOG: bool>(
    stack: &mut Stack,
    lexer: &mut Lexer<'_>,
    log: &mut Log,
    lookahead: &mut Token,
    mut is_cleared: bool,
) -> Halt {
    let grammar = lexer.grammar;
    let mut state = stack.top().state;
    let mut token = *lookahead;
    let mut symbol = token.symbol;
    is_cleared &= token.start >= stack.next_stop;
    let mut tip = Tip::new(stack);
    let halt = 'steps: loop {
        let mut step = grammar.step(state, symbol);
        while step.is_reduce() {
            // A log has every renaming, so then none is folded.
            let outcome = if LOG {
                log.reduce(grammar, step.target(), step.child_count());
                Err(step)
            } else {
                tip.reduce(grammar, step, |below| {
                    grammar.landing(below, step.target(), symbol)
                })
            };
            (state, step) = match outcome {
                Ok(landing) => (landing.state(), landing.next()),
                Err(rest) => match tip.lend(|stack| stack.reduce_by(lexer, rest, Some(&token))) {
                    Some(state) => (state, grammar.step(state, symbol)),
                    None => break 'steps Halt::Fork,
                },
            };
        }
        if !step.is_shift() || token.start >= tip.next_stop() {
            std::hint::cold_path();
            if step.is_error() && lexer.demote_keyword(&mut token, state) {
                symbol = token.symbol;
                continue;
            } else if !(step.is_shift() || step.is_shift_extra()) {
                break Halt::Fork;
            } else if token.start >= tip.next_stop() && !std::mem::take(&mut is_cleared) {
                break Halt::LookUp;
            }
        }
        state = step.target();
        if step.is_shift() {
            tip.shift(&token, state, step.is_visible());
        } else {
            tip.lend(|stack| stack.take_extra(lexer, &token, step.is_visible()));
        }
        if LOG {
            log.shift(grammar, symbol, state);
        }

        let way = step.way();
        if way.ends_extra() {
            break Halt::Lex;
        }
        let next = lexer.advance(&mut token, state, way);
        if LOG {
            log.token(lexer, &token);
        }
        match next {
            Some(next) => symbol = next,
            None => break Halt::OddToken,
        }
    };
    tip.release();
    *lookahead = token;
    halt
}

impl Run<'_, '_> {
    #[inline(never)]
    pub(super) fn run_deterministic<const LOG: bool>(&mut self, from: Resume) -> Exit {
        let mut token = match from {
            Resume::Token(token) if matches!(token.source, TokenSource::Unrecognised(_)) => {
                return Exit::Fork(from);
            }
            Resume::Token(token) => token,
            Resume::Lex(end, after) => Token {
                end,
                after,
                ..Token::default()
            },
        };
        let mut halt = matches!(from, Resume::Lex(..)).then_some(Halt::Lex);
        loop {
            let handled = match halt {
                None => Ok(false),
                Some(Halt::Lex) => self.lex(&mut token).map(|()| false),
                Some(Halt::OddToken) => self.check_odd_token(&mut token).map(|()| false),
                Some(Halt::LookUp) => self.look_up(&mut token),
                Some(Halt::Fork) => self.take_fork(&mut token).map(|()| false),
            };
            match handled {
                Ok(is_cleared) => {
                    halt = Some(take_steps::<LOG>(
                        self.stack, self.lexer, self.log, &mut token, is_cleared,
                    ));
                }
                Err(exit) => return exit,
            }
        }
    }

    /// Gets past a fork if scouting ahead decides it.
    fn take_fork(&mut self, token: &mut Token) -> Result<(), Exit> {
        let limit =
            (self.zones.next_start(token.start)).min(self.mender.script.next_zone(token.start));
        match (self.scout).decide(self.stack, self.lexer, self.log, token, limit) {
            Some(next) => *token = next,
            None => return Err(Exit::Fork(Resume::Token(*token))),
        }
        self.check_odd_token(token)
    }

    /// Replaces `token` by the next one, at the start of the text or at the end of an extra.
    fn lex(&mut self, token: &mut Token) -> Result<(), Exit> {
        if !self.finish_extra() {
            return Err(Exit::Fork(Resume::Lex(token.end, token.after)));
        }
        *token = self.lexer.next(
            self.stack.top().state,
            token.end,
            token.after,
            Stalls::Allowed,
        );
        self.log.token(self.lexer, token);
        self.check_odd_token(token)
    }

    fn check_odd_token(&mut self, token: &mut Token) -> Result<(), Exit> {
        if token.stalls() && self.guard.refuses(token, self.stack.frames.len() as u32) {
            *token = self
                .lexer
                .next(token.state, token.lead, token.before, Stalls::Refused);
        }
        match token.source {
            TokenSource::Unrecognised(_) => Err(Exit::Fork(Resume::Token(*token))),
            _ => Ok(()),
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
            self.stack.reduce(grammar, step, base, state);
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

    /// Does whatever was waiting for the shift of `token`, and returns whether that may go ahead. If a
    /// block was spliced in instead, `token` is the one after it.
    #[cold]
    fn look_up(&mut self, token: &mut Token) -> Result<bool, Exit> {
        if token.start >= self.next_progress && self.is_cancelled_at(token.start) {
            return Err(Exit::Cancelled(*token));
        }
        let next_zone =
            (self.zones.next_start(token.start)).min(self.mender.next_stop(token.start));
        if next_zone <= token.start {
            return Err(Exit::Fork(Resume::Token(*token)));
        }
        if self
            .lexer
            .grammar
            .step(self.stack.top().state, token.symbol)
            .is_shift_extra()
        {
            return Ok(true);
        }
        self.weed_scan_states(token);
        self.stack.choose_block_weight();

        let next_block = self.old_blocks.advance(token.start);
        if next_block == token.start {
            let (stack, lexer) = (&mut *self.stack, &mut *self.lexer);
            let block = self.old_blocks.starting_at(token.start).find(|block| {
                block.splice.as_ref().is_some_and(|splice| {
                    let reach = token.start.saturating_add(block.reach);
                    let has_error = block.has_error || splice.has_trailing_error();
                    (self.mender).admits(token.start, reach, has_error, self.old_blocks.are_own())
                        && splice.fits(stack, token, lexer)
                })
            });
            if let Some(next) = block.and_then(|block| stack.splice(lexer, block, token)) {
                self.log.say(LogType::Parse, || {
                    format!("reuse bytes {}..{}", token.start, stack.top().end)
                });
                (*token, self.stack.next_stop) = (next, 0);
                return Ok(false);
            }
        }
        let is_list = self.lexer.grammar.is_list(self.stack.top().symbol);
        if is_list && self.stack.is_top_due() {
            self.stack.cut_list(self.lexer, token);
        }
        self.stack.next_stop = next_block.min(next_zone).min(self.next_progress);
        Ok(true)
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
