//! A parser that builds nothing. Each alternative of a fork is a *thread* of its own, which lexes for
//! itself, with the scanner, just as a version of the GLR engine does.

use super::super::lexicon;
use super::super::script::{EditKind, Script, TokenEdit};
use super::layout::{self, Indent, Offence};
use super::stacks::{Reception, Stacks, Top};
use crate::ids::StateId;
use crate::language::Grammar;
use crate::lex::{EmptyTokenGuard, EmptyTokens, Lexer, ScanState, Token, TokenSource};

/// In the units of the costs of edits.
pub(super) const COST_OF_OFFENCE: u32 = 7;
/// For each line break in a token, since a derivation that makes a string of all the text has no
/// errors.
const COST_OF_LINE_IN_TOKEN: u32 = 3;
const LONGEST_PLAIN_TOKEN: u32 = 12;
/// For each token before the error that an edit has made part of a longer one.
const COST_OF_SWALLOWED_TOKEN: u32 = 3;
/// What lexing a token counts as, besides a step for every so many of its bytes.
const STEPS_OF_LEXING: u64 = 4;
const BYTES_PER_STEP: u32 = 8;
const FREE_LOOKAHEAD: u32 = 4096;

/// What a thread took last.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Last {
    Token,
    /// A token without text.
    Empty,
    Extra,
}

#[derive(Clone, Copy)]
pub(super) struct Thread {
    pub top: Top,
    /// That of its stack.
    pub hash: u64,
    /// `u32::MAX` once it has accepted the text.
    pub position: u32,
    pub scanner: ScanState,
    pub guard: EmptyTokenGuard,
    /// Its next edit in the script.
    pub cursor: u32,
    /// What its edits and its offences cost.
    pub score: u32,
    /// The part of that which is for lines in tokens well past the error, and so no sign of a fault.
    pub bulk: u32,
    /// Whether its edits include a quote, so that it may have code and strings the wrong way round.
    pub has_requoted: bool,
    /// How many tokens it has shifted from the error on.
    pub passed: u32,
    /// The repairs that have led to it, as the race numbers them.
    pub riders: u32,
    pub last: Last,
    pub last_start: u32,
    /// The indentation of the current line, and how many tokens it has had.
    pub indent: u16,
    pub tokens_in_line: u8,
    /// Its last token's offence.
    pub offence: Option<Offence>,
}

impl Thread {
    pub fn new(
        (top, hash): (Top, u64),
        position: u32,
        scanner: ScanState,
        script: &Script,
    ) -> Self {
        Self {
            top,
            hash,
            position,
            scanner,
            guard: EmptyTokenGuard::default(),
            cursor: script.cursor_at(position),
            score: 0,
            bulk: 0,
            has_requoted: false,
            passed: 0,
            riders: 0,
            last: Last::Token,
            last_start: position,
            indent: u16::MAX,
            tokens_in_line: u8::MAX,
            offence: None,
        }
    }

    /// The part of its score that counts against it even beside a thread that is further back.
    pub fn blame(&self) -> u32 {
        self.score - self.bulk
    }

    pub fn has_accepted(&self) -> bool {
        self.position == u32::MAX
    }
}

pub(super) struct Runner<'r, 'a> {
    pub grammar: &'a Grammar,
    pub lexer: &'r mut Lexer<'a>,
    pub script: &'r Script,
    pub stacks: &'r mut Stacks,
    /// The start of the token that the parser was stuck at.
    pub error: u32,
    /// The starts of the tokens before that in the unedited text, once they are known.
    pub starts: Vec<u32>,
    /// The furthest offset that was read, but for the usual lookahead of a token.
    pub furthest: u32,
}

impl Runner<'_, '_> {
    #[inline]
    pub fn state(&self, thread: &Thread) -> StateId {
        self.stacks[thread.top].state
    }

    /// A thread's next token.
    #[inline]
    pub fn lex(&mut self, thread: &mut Thread) -> Token {
        let token = self.lex_with(thread, EmptyTokens::Allowed);
        if token.is_empty() && (thread.guard).refuses(&token, self.stacks[thread.top].depth) {
            return self.lex_with(thread, EmptyTokens::Refused);
        }
        token
    }

    #[inline]
    pub fn lex_with(&mut self, thread: &Thread, empty_tokens: EmptyTokens) -> Token {
        let state = self.state(thread);
        let dependencies = self.lexer.input.dependencies.count();
        let token = (self.lexer).next(state, thread.position, thread.scanner, empty_tokens);
        self.stacks.steps +=
            STEPS_OF_LEXING + u64::from((token.end - token.padding_start) / BYTES_PER_STEP);
        self.furthest = self.furthest.max(token.end);
        // A comment that never ends is read to the end of the text, and then is no token.
        if let Some(reach) = self
            .lexer
            .input
            .dependencies
            .lookahead_end_since(dependencies)
        {
            self.furthest = self.furthest.max(reach);
            let in_vain = reach.saturating_sub(token.end + FREE_LOOKAHEAD);
            self.stacks.steps += u64::from(in_vain / BYTES_PER_STEP / 4);
            self.lexer.input.dependencies.truncate(dependencies);
        }
        token
    }

    /// The first token that a thread would lex in another text.
    pub fn probe(&mut self, thread: &Thread, text: &str) -> Token {
        self.stacks.steps += 4 * STEPS_OF_LEXING;
        (self.lexer).probe(text.as_bytes(), self.state(thread), thread.scanner)
    }

    /// Adds to `out` what becomes of a thread with its next token.
    #[inline]
    pub fn advance(&mut self, mut thread: Thread, out: &mut Vec<Thread>) {
        let token = self.lex(&mut thread);
        self.proceed(thread, token, out);
    }

    /// The same, once that has been lexed.
    #[inline]
    pub fn proceed(&mut self, mut thread: Thread, token: Token, out: &mut Vec<Thread>) {
        if self.script.is_due(&mut thread.cursor, &token, self.grammar) {
            let edit = (self.script).edit(thread.cursor, thread.scanner, self.lexer.input.states);
            thread.cursor += 1;
            return self.apply(thread, &edit, out);
        }
        self.take(thread, token, true, out);
    }

    pub fn apply(&mut self, mut thread: Thread, edit: &TokenEdit, out: &mut Vec<Thread>) {
        if edit.kind == EditKind::Delete {
            thread.position = edit.token.end;
            out.push(thread);
        } else {
            self.take(thread, edit.token, false, out);
        }
    }

    fn take(&mut self, mut thread: Thread, mut token: Token, is_real: bool, out: &mut Vec<Thread>) {
        let grammar = self.grammar;
        if token.source == TokenSource::Keyword {
            (self.stacks).feed_to_dead_end(grammar, thread.top, token.symbol);
            let dead_end = self.stacks.dead_end;
            if self.stacks.receptions.is_empty()
                && (self.lexer).demote_keyword(&mut token, self.stacks[dead_end].state)
            {
                self.stacks.feed(grammar, dead_end, token.symbol);
            }
        } else {
            self.stacks.feed(grammar, thread.top, token.symbol);
        }
        if self.stacks.receptions.is_empty() {
            return;
        }
        if is_real && !matches!(self.stacks.receptions[0], Reception::Extra(_)) {
            let cost = self.cost_of_lines(token.start, token.end);
            thread.score += cost;
            thread.bulk += if thread.passed > 1 && !thread.has_requoted {
                cost
            } else {
                0
            };
        }
        if is_real && token.start < self.error && token.end - token.start > 3 {
            let first = self.starts.partition_point(|&start| start <= token.start);
            let inside = self.starts[first..]
                .iter()
                .take(16)
                .take_while(|&&start| start < token.end);
            thread.score += COST_OF_SWALLOWED_TOKEN * inside.count() as u32;
        }
        let column = is_real
            .then(|| layout::opening_column(self.lexer, &token))
            .flatten();
        if let Some(column) = column {
            (thread.indent, thread.tokens_in_line) = (column, 0);
        }
        thread.tokens_in_line = thread.tokens_in_line.saturating_add(1);
        (thread.position, thread.scanner) = (token.end, token.after);
        (thread.last_start, thread.offence) = (token.start, None);
        thread.last = match is_real && token.is_empty() {
            true => Last::Empty,
            false => Last::Token,
        };
        let is_progress = is_real && token.end > self.error && token.end > token.start;
        for index in 0..self.stacks.receptions.len() {
            let mut next = thread;
            match self.stacks.receptions[index] {
                Reception::Accept => next.position = u32::MAX,
                Reception::Extra(top) => (next.top, next.last) = (top, Last::Extra),
                Reception::Shift(below, state) => {
                    let stacks = &mut *self.stacks;
                    let indent = Indent::of(next.indent, column.is_some(), stacks[below].indent);
                    let pushed = stacks.push(below, state, indent);
                    let Some(top) = stacks.finish_extra(grammar, pushed) else {
                        continue;
                    };
                    next.top = top;
                    if top != pushed {
                        next.last = Last::Extra;
                    } else if let Some(column) = column {
                        let role = lexicon::role(grammar, token.symbol);
                        next.offence = layout::judge(grammar, stacks, (below, state), role, column);
                        next.score += next.offence.map_or(0, |_| COST_OF_OFFENCE);
                    }
                    next.passed += u32::from(is_progress && top == pushed);
                }
            }
            next.hash = self.stacks[next.top].hash;
            out.push(next);
        }
    }

    /// What it costs to have some text in one token.
    #[inline]
    pub fn cost_of_lines(&self, start: u32, end: u32) -> u32 {
        if end.saturating_sub(start) <= LONGEST_PLAIN_TOKEN {
            return 0;
        }
        let row = |offset| self.lexer.input.reader.source().point(offset).row;
        COST_OF_LINE_IN_TOKEN * row(end).saturating_sub(row(start)).min(100)
    }

    /// Whether two threads will do the same from here on.
    #[inline]
    pub fn are_alike(&self, a: &Thread, b: &Thread) -> bool {
        a.position == b.position
            && a.hash == b.hash
            && self.lexer.input.states.are_equal(a.scanner, b.scanner)
    }
}
