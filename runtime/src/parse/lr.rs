//! The LR loop, which does nearly all the parsing: one table read for each action, on the flat stack.
//!
//! At a cell with several actions or none, and at a reduction that reaches down to a boundary, the loop
//! asks the predictor. If the predictor gives up, the loop hands over to the GLR engine.

use super::context::{Context, HandOver};
use super::log::{Log, LogType};
use super::old_blocks::OldBlocks;
use super::predict::Predictor;
use super::stack::{Stack, StackCursor, has_error};
use crate::fast_path::FastPath;
use crate::lex::{EmptyTokens, Lexer, Token, TokenSource};

/// Saved scanner states are weeded out when they take this much more room than after the last time.
const SCAN_STATE_ALLOWANCE: usize = 1 << 16;

pub(super) enum Exit {
    /// The GLR engine must go on from here.
    Fork(HandOver),
    Cancelled(Token),
}

/// Why [`take_actions`] stopped.
#[derive(Clone, Copy)]
enum Halt {
    /// The token has been shifted, and the state that it led to ends an extra.
    Lex,
    /// The token is unrecognised text, or is empty.
    OddToken,
    /// The token is about to be shifted, and lies past the stack's `next_stop`.
    Pause,
    /// The token has several actions or none, or its reduction reaches a boundary.
    Fork,
}

/// Shifts and reduces for as long as nothing unusual comes up. With `is_cleared`, the loop has already
/// paused for this token, and shifts it even past the stack's `next_stop`.
#[inline(never)]
fn take_actions<const LOG: bool, const UTF8: bool>(
    stack: &mut Stack,
    lexer: &mut Lexer<'_>,
    log: &mut Log,
    lookahead: &mut Token,
    mut is_cleared: bool,
) -> Halt {
    let grammar = lexer.input.grammar;
    let mut state = stack.top().state;
    let mut token = *lookahead;
    let mut symbol = token.symbol;
    is_cleared &= token.start >= stack.next_stop();
    let mut cursor = StackCursor::new(stack);
    let halt = 'steps: loop {
        let mut action = grammar.action(state, symbol);
        while action.is_reduce() {
            if LOG {
                log.reduce(grammar, action.symbol(), action.child_count());
            }
            let outcome = cursor.reduce(grammar, action, |below| {
                grammar.unit_chain(below, action.symbol(), symbol)
            });
            if LOG && let Ok(unit_chain) = outcome {
                log.unit_chain(grammar, action.symbol(), unit_chain.symbol());
            }
            (state, action) = match outcome {
                Ok(unit_chain) => (unit_chain.state(), unit_chain.next()),
                Err(rest) => {
                    match cursor
                        .with_stack(|stack| stack.reduce_by(&mut lexer.input, rest, Some(&token)))
                    {
                        Some(state) => (state, grammar.action(state, symbol)),
                        None => break 'steps Halt::Fork,
                    }
                }
            };
        }
        if !action.is_shift() || token.start >= cursor.next_stop() {
            std::hint::cold_path();
            if action.is_error() && lexer.demote_keyword(&mut token, state) {
                cursor.with_stack(|stack| stack.rely_on_state(&mut lexer.input, token.start));
                symbol = token.symbol;
                continue;
            } else if !(action.is_shift() || action.is_shift_extra()) {
                break Halt::Fork;
            } else if token.start >= cursor.next_stop() && !std::mem::take(&mut is_cleared) {
                break Halt::Pause;
            }
        }
        state = action.state();
        if action.is_shift() {
            cursor.shift(&token, state, action.is_visible());
        } else {
            cursor.with_stack(|stack| {
                stack.take_extra(&mut lexer.input, &token, action.is_visible())
            });
        }
        if LOG {
            log.shift(grammar, symbol, state);
        }

        let mode = action.mode();
        if mode.ends_extra() {
            break Halt::Lex;
        }
        let next = lexer.advance::<UTF8>(&mut token, state, mode);
        if LOG {
            log.token(&mut lexer.input, &token);
        }
        match next {
            Some(next) => symbol = next,
            None => break Halt::OddToken,
        }
    };
    cursor.release();
    *lookahead = token;
    halt
}

/// [`take_actions`] while the log is on.
#[inline(always)]
fn take_logged_actions(
    stack: &mut Stack,
    lexer: &mut Lexer<'_>,
    log: &mut Log,
    token: &mut Token,
    is_cleared: bool,
) -> Halt {
    #[cfg(feature = "trace")]
    log.record(|recorder| recorder.turn_to(None));
    let halt = take_actions::<true, false>(stack, lexer, log, token, is_cleared);
    if matches!(halt, Halt::Fork) {
        #[cfg(feature = "trace")]
        log.record(|recorder| recorder.halt(lexer.input.grammar, stack.top().state, token));
    }
    halt
}

/// Runs the loop, and deals with whatever halts it.
pub(super) struct LrParser<'s> {
    predictor: &'s mut Predictor,
    old_blocks: &'s mut OldBlocks,
    /// The size of the saved scanner states at which they are next weeded out.
    scan_state_limit: usize,
}

impl<'s> LrParser<'s> {
    pub fn new(predictor: &'s mut Predictor, old_blocks: &'s mut OldBlocks) -> Self {
        Self {
            predictor,
            old_blocks,
            scan_state_limit: SCAN_STATE_ALLOWANCE,
        }
    }

    #[inline(never)]
    pub fn parse(&mut self, context: &mut Context<'_, '_>, from: HandOver) -> Exit {
        let (mut token, mut halt) = match from {
            HandOver::Token(token) if matches!(token.source, TokenSource::Unrecognised(_)) => {
                return Exit::Fork(from);
            }
            HandOver::Token(token) => (token, None),
            HandOver::Lex(end, after) => (
                Token {
                    end,
                    after,
                    ..Token::default()
                },
                Some(Halt::Lex),
            ),
        };
        loop {
            let handled = match halt {
                None => Ok(false),
                Some(Halt::Lex) => lex(context, &mut token).map(|()| false),
                Some(Halt::OddToken) => check_odd_token(context, &mut token).map(|()| false),
                Some(Halt::Pause) => self.pause(context, &mut token),
                Some(Halt::Fork) => self.take_fork(context, &mut token).map(|()| false),
            };
            let Context {
                stack, lexer, log, ..
            } = context;
            halt = Some(match handled {
                Ok(is_cleared) if log.is_on() => {
                    take_logged_actions(stack, lexer, log, &mut token, is_cleared)
                }
                Ok(is_cleared) if lexer.input.reader.is_utf8() => {
                    take_actions::<false, true>(stack, lexer, log, &mut token, is_cleared)
                }
                Ok(is_cleared) => {
                    take_actions::<false, false>(stack, lexer, log, &mut token, is_cleared)
                }
                Err(exit) => return exit,
            });
        }
    }

    /// Gets past a fork if the predictor decides it.
    fn take_fork(&mut self, context: &mut Context<'_, '_>, token: &mut Token) -> Result<(), Exit> {
        (context.stack).rely_on_state(&mut context.lexer.input, token.start);
        let limit = (context.forced_ranges.next_start(token.start))
            .min(context.repair.script.next_forced(token.start));
        let next =
            (FastPath::Prediction.is_on()).then(|| self.predictor.decide(context, token, limit));
        *token = next.flatten().ok_or(Exit::Fork(HandOver::Token(*token)))?;
        check_odd_token(context, token)
    }

    /// Does the chores that were waiting for the shift of `token`, and returns whether that shift may go
    /// ahead. If a block was reused instead, `token` becomes the one after the block.
    #[cold]
    fn pause(&mut self, context: &mut Context<'_, '_>, token: &mut Token) -> Result<bool, Exit> {
        if context.progress.is_cancelled_if_due(token.start) {
            return Err(Exit::Cancelled(*token));
        }
        let next_forced = (context.forced_ranges.next_start(token.start))
            .min(context.repair.next_stop(token.start));
        if next_forced <= token.start {
            return Err(Exit::Fork(HandOver::Token(*token)));
        }
        let grammar = context.lexer.input.grammar;
        if grammar
            .action(context.stack.top().state, token.symbol)
            .is_shift_extra()
        {
            return Ok(true);
        }
        self.weed_scan_states(context, token);
        context.stack.choose_block_weight();
        context.stack.hasten_after_long_token();

        let next_block = self.old_blocks.advance(token.start);
        if next_block == token.start
            && let Some(next) = self.reuse_block(context, token)
        {
            *token = next;
            context.stack.stop_at(0);
            return Ok(false);
        }
        let Context {
            stack,
            lexer,
            progress,
            ..
        } = context;
        if grammar.is_list(stack.top().symbol) && stack.is_top_due() {
            stack.cut_list(&mut lexer.input, token);
        }
        stack.stop_at(next_block.min(next_forced).min(progress.next_call()));
        Ok(true)
    }

    /// Reuses the largest old block that starts with `token` and fits, and returns the token after it.
    fn reuse_block(&self, context: &mut Context<'_, '_>, token: &Token) -> Option<Token> {
        let Context {
            stack,
            lexer,
            repair,
            log,
            ..
        } = context;
        let (block, reuse_info) = self.old_blocks.starting_at(token.start).find_map(|block| {
            let reuse_info = block.reuse_info.as_ref()?;
            let lookahead_end = token.start.saturating_add(block.lookahead_length);
            let has_error = block.has_error || has_error(&reuse_info.tail);
            let is_admitted = repair.admits(
                token.start,
                lookahead_end,
                has_error,
                self.old_blocks.are_own(),
            );
            (is_admitted && stack.fits(reuse_info, token, &mut lexer.input))
                .then_some((block, reuse_info))
        })?;
        let next = stack.reuse(&mut lexer.input, block, token)?;
        // The scanner's state became empty inside the block. Restoring no bytes may not clear that
        // state, so a new scanner is made.
        if let [[_, ..], _, []] = reuse_info.states() {
            lexer.renew_scanner();
        }
        log.say(LogType::Parse, || {
            format!("reuse bytes {}..{}", token.start, stack.top().end)
        });
        Some(next)
    }

    fn weed_scan_states(&mut self, context: &mut Context<'_, '_>, token: &mut Token) {
        let (stack, states) = (&mut *context.stack, &mut *context.lexer.input.states);
        if states.size() < self.scan_state_limit
            || !stack.boundaries().is_empty()
            || token.is_empty()
        {
            return;
        }
        states.retain(
            stack
                .scan_states()
                .chain([&mut token.before, &mut token.after]),
        );
        self.scan_state_limit = 2 * (states.size() + stack.frames().len()) + SCAN_STATE_ALLOWANCE;
    }
}

/// Replaces `token` by the next one, at the start of the text or at the end of an extra.
fn lex(context: &mut Context<'_, '_>, token: &mut Token) -> Result<(), Exit> {
    let Context {
        stack, lexer, log, ..
    } = context;
    if !stack.finish_extra(&mut lexer.input) {
        return Err(Exit::Fork(HandOver::Lex(token.end, token.after)));
    }
    stack.rely_on_state(&mut lexer.input, token.end);
    *token = lexer.next(
        stack.top().state,
        token.end,
        token.after,
        EmptyTokens::Allowed,
    );
    log.token(&mut lexer.input, token);
    check_odd_token(context, token)
}

/// Replaces an empty token that leads in a circle, and leaves unrecognised text to the GLR engine.
fn check_odd_token(context: &mut Context<'_, '_>, token: &mut Token) -> Result<(), Exit> {
    if token.is_empty()
        && context
            .guard
            .refuses(token, context.stack.frames().len() as u32)
    {
        *token = (context.lexer).next(
            token.state,
            token.padding_start,
            token.before,
            EmptyTokens::Refused,
        );
    }
    match token.source {
        TokenSource::Unrecognised(_) => Err(Exit::Fork(HandOver::Token(*token))),
        _ => Ok(()),
    }
}
