//! Taking a block of an old tree over into a new parse.
//!
//! A block that can be spliced is a recording of the deterministic loop. It starts as the loop is
//! about to shift some token in some state, and ends with one more frame on the stack (or more
//! elements in the list on top), some extras above that, and the next token lexed. Whatever forks
//! and errors came between, none of them reached below where it started. So if a reparse is about
//! to shift the same token in the same state, and the text is unchanged as far as the recording
//! looked, it would do exactly the same, and may jump to the end. That is why a reparse always
//! equals a fresh parse, on broken text too.

use std::sync::Arc;

use treewright_tables::{StateId, SymbolId};

use super::glr::SUMMARY_DEPTH;
use super::notes::Needs;
use super::pack::LINK_WEIGHT;
use super::stack::{Frame, Held, Stack, has_error};
use crate::lex::{Lexer, MAX_LENGTH, ScanState, ScanStates, Token, TokenSource};
use crate::position::Position;
use crate::tree::block::Block;
use crate::tree::record::{Draft, Facts};

/// How a recording starts, and what it builds.
#[derive(Clone, Copy)]
pub(crate) struct Opening {
    pub symbol: SymbolId,
    /// Whether it adds to the list on top of the stack, rather than pushing a frame.
    pub extends_list: bool,
    pub state: StateId,
    pub first_symbol: SymbolId,
    pub first_length: u32,
}

#[derive(Clone)]
pub(crate) struct Splice {
    pub opening: Opening,
    /// The extras after the block and the token after them, with offsets from the block's end.
    tail: Box<[Draft]>,
    next: Token,
    /// The scanner's states after the first token, before `next` and after it, end to end.
    states: Box<[u8]>,
    state_ends: [u16; 2],
    context: Option<Box<Context>>,
}

/// What else must be the same, for the few blocks that depend on it.
#[derive(Clone, PartialEq)]
struct Context {
    /// The column of its start, if a scanner asked for one.
    column: Option<u32>,
    /// The states below it, if error recovery looked at them.
    states: Option<Vec<StateId>>,
}

impl Context {
    /// The context of a block that starts at `start` in `slot`. It is unknown above a floor.
    fn read(
        needs: Needs,
        stack: &Stack,
        slot: usize,
        start: u32,
        lexer: &mut Lexer<'_>,
    ) -> Option<Self> {
        if needs.context && stack.floor() > 0 {
            return None;
        }
        let below = &stack.frames[slot.saturating_sub(SUMMARY_DEPTH as usize + 1)..slot];
        Some(Self {
            column: needs.column.then(|| lexer.reader.column_at(start)),
            states: needs
                .context
                .then(|| below.iter().map(|frame| frame.state).collect()),
        })
    }
}

impl Splice {
    fn new(opening: Opening, states: [&[u8]; 3], tail: Box<[Draft]>, next: Token) -> Self {
        let state_ends = [
            states[0].len() as u16,
            (states[0].len() + states[1].len()) as u16,
        ];
        Self {
            opening,
            tail,
            next,
            states: states.concat().into(),
            state_ends,
            context: None,
        }
    }

    fn states(&self) -> [&[u8]; 3] {
        let [first, second] = self.state_ends.map(usize::from);
        [
            &self.states[..first],
            &self.states[first..second],
            &self.states[second..],
        ]
    }

    /// The recording that ends with the stack as it is now, and `next` as the lookahead.
    pub(super) fn ending_here(
        opening: Opening,
        first_state: ScanState,
        stack: &Stack,
        next: &Token,
        states: &ScanStates,
    ) -> Option<Self> {
        let Frame { last, end, .. } = *stack.top();
        let tail = &stack.log[last as usize..];
        // Whether an empty token is refused depends on the empty tokens before it.
        let may_be_refused = next.stalls() && next.source != TokenSource::Scanner;
        if may_be_refused || tail.iter().any(|draft| draft.facts.link_number().is_some()) {
            return None;
        }
        let tail = tail
            .iter()
            .map(|draft| move_draft(*draft, end.wrapping_neg()))
            .collect();
        let states = [first_state, next.before, next.after].map(|state| states.get(state));
        Some(Self::new(
            opening,
            states,
            tail,
            move_token(*next, end.wrapping_neg()),
        ))
    }

    /// The recording from the start of `first` to the end of `last`.
    pub(super) fn spanning(first: &Self, last: &Self) -> Self {
        let [_, before, after] = last.states();
        Self::new(
            first.opening,
            [first.states()[0], before, after],
            last.tail.clone(),
            last.next,
        )
    }

    /// Whether there is an error between the block's end and its next token.
    pub(super) fn has_trailing_error(&self) -> bool {
        has_error(&self.tail)
    }

    /// How far past the block's end its next token ends.
    pub(super) fn overhang(&self) -> u32 {
        self.next.end
    }

    /// This recording, built in `slot` from `start` on, unless its needs reach below it.
    pub(super) fn subject_to(
        mut self,
        needs: Needs,
        stack: &Stack,
        slot: usize,
        start: u32,
        lexer: &mut Lexer<'_>,
    ) -> Option<Self> {
        if (needs.slot as usize) < slot || needs.contact <= start {
            return None;
        }
        if needs.column || needs.context {
            self.context = Some(Box::new(Context::read(needs, stack, slot, start, lexer)?));
        }
        Some(self)
    }

    fn needs(&self) -> Needs {
        let context = self.context.as_deref();
        Needs {
            column: context.is_some_and(|context| context.column.is_some()),
            context: context.is_some_and(|context| context.states.is_some()),
            ..Needs::NOTHING
        }
    }

    /// Whether the recording applies to a parser that is about to shift `token`.
    pub(super) fn fits(&self, stack: &Stack, token: &Token, lexer: &mut Lexer<'_>) -> bool {
        let opening = self.opening;
        // The recording would depend on the empty tokens before it, as in `ending_here`.
        let starts_empty = token.start == token.end && token.source != TokenSource::Scanner;
        opening.state == stack.top().state
            && !starts_empty
            && (opening.first_symbol, opening.first_length)
                == (token.symbol, token.end - token.start)
            && self.states()[0] == lexer.states.get(token.after)
            && !(opening.extends_list && stack.top_slot() == stack.floor())
            && self.context.as_deref().is_none_or(|context| {
                let now =
                    Context::read(self.needs(), stack, stack.frames.len(), token.start, lexer);
                now.as_ref() == Some(context)
            })
    }
}

fn move_draft(draft: Draft, by: u32) -> Draft {
    Draft {
        start: draft.start.wrapping_add(by),
        end: draft.end.wrapping_add(by),
        ..draft
    }
}

fn move_token(token: Token, by: u32) -> Token {
    let [lead, start, end] = [token.lead, token.start, token.end].map(|at| at.wrapping_add(by));
    Token {
        lead,
        start,
        end,
        ..token
    }
}

impl Stack {
    /// Plays back a block that [fits](Splice::fits), in place of shifting `token`. Returns the next
    /// token, or `None` if the block would end past the longest text.
    pub(super) fn splice(
        &mut self,
        lexer: &mut Lexer<'_>,
        block: &Arc<Block>,
        token: &Token,
    ) -> Option<Token> {
        let splice = block.splice.as_ref()?;
        let reach = token
            .start
            .checked_add(block.reach)
            .filter(|&reach| reach < MAX_LENGTH)?;
        let grammar = lexer.grammar;
        let Opening {
            symbol,
            extends_list,
            state,
            ..
        } = splice.opening;
        if !extends_list {
            self.shift(token, grammar.goto(state, symbol), Facts::default(), false);
        } else if grammar.is_list(self.top().symbol) {
            self.cut_list(lexer, token);
        }

        let is_list = grammar.is_list(symbol);
        let needs = Needs {
            reach: reach - super::seal::CHARACTER_MARGIN,
            ..splice.needs()
        };
        let held = Held {
            block: block.clone(),
            needs,
            list: is_list.then(|| self.top_slot()),
        };
        let link = self.hold(held, token.start);
        self.log.push(link);
        if grammar.kind(symbol).visible {
            self.log.push(Draft {
                facts: Facts::branch(symbol, 1).with_error(block.has_error),
                ..link
            });
        }
        let last = self.log.len() as u32;
        let limit = if is_list {
            0
        } else {
            last + self.link_weight + self.block_weight - LINK_WEIGHT
        };
        let top = self.top_mut();
        (top.symbol, top.last, top.end, top.limit) = (symbol, last, link.end, limit);
        top.flags = (top.flags & !Frame::OPEN_RUN) | (u16::from(is_list) * Frame::LIST);

        self.log
            .extend(splice.tail.iter().map(|&draft| move_draft(draft, link.end)));
        if block.has_error || has_error(&splice.tail) {
            self.watch_top();
        }
        let [_, before, after] = splice.states();
        // A scanner that is given no bytes may keep the state that it had before the block.
        if after.is_empty()
            && !splice.states()[0].is_empty()
            && let Some(scanner) = &mut lexer.scanner
        {
            scanner.renew();
        }
        let mut next = move_token(splice.next, link.end);
        next.before = lexer.states.add(before);
        next.after = if after == before {
            next.before
        } else {
            lexer.states.add(after)
        };
        let point = lexer.reader.source().point(token.start).plus(block.extent);
        lexer.reader.skip_to(
            Position {
                byte: link.end,
                point,
            },
            next.end,
        );
        // What lexing that token depended on is no longer known apart from the rest.
        lexer.notes.add(
            next.start,
            Needs {
                context: false,
                ..needs
            },
        );
        Some(next)
    }
}
