//! Edits for a lost quote. They differ from the others in that a quote changes how the text after it
//! is lexed, may change the scanner's state, and may belong in the middle of what was one token.

use super::super::lexicon::{self, Role};
use super::super::script::{EditKind, TokenEdit};
use super::super::spelling::{self, QUOTES};
use super::runner::Thread;
use super::trials::Trials;
use crate::ids::SymbolId;
use crate::lex::{Token, TokenSource};

/// How many places in a line are tried as the end of a string, from the last.
const MOST_CUTS: usize = 12;
/// Less than a quote elsewhere, which could make the string empty and its text code.
const COST_OF_CUT: u32 = 10;
/// A state with more tokens than this is not inside a string.
const MOST_TOKENS_IN_STRING: usize = 10;

impl Trials<'_, '_, '_> {
    /// Edits that insert each quote that only the scanner knows, at `offset`.
    pub(super) fn scanned_quotes(&mut self, thread: &Thread, offset: u32) -> Vec<TokenEdit> {
        let (grammar, state) = (self.runner.grammar, self.runner.state(thread));
        let is_wanted = |symbol| {
            lexicon::role(grammar, symbol) >= Role::Named
                && !grammar.action(state, symbol).is_error()
        };
        let mut edits = Vec::new();
        if !(grammar.vocabulary.external_tokens.iter()).any(|&symbol| is_wanted(SymbolId(symbol))) {
            return edits;
        }
        for quote in QUOTES {
            let token = self.runner.probe(thread, quote);
            let is_whole = (token.start, token.end as usize) == (0, quote.len());
            if is_whole && token.source == TokenSource::Scanner && is_wanted(token.symbol) {
                let mut edit = self.insertion(thread, token.symbol, offset);
                edit.token.after = token.after;
                edits.push(edit);
            }
        }
        edits
    }

    /// Tries to end a string within the token at a checkpoint, if that is the text of one.
    pub(super) fn cut(&mut self, at: usize) {
        let thread = &self.history[at].thread;
        if self.tokens_of(thread).len() > MOST_TOKENS_IN_STRING || !self.is_editable(at) {
            return;
        }
        let Some(token) = self.text_of_string(at) else {
            return;
        };
        let whole = TokenEdit {
            kind: EditKind::Cut,
            is_late: false,
            token,
        };
        if !self.apply(at, &[whole]) {
            return;
        }
        let inside = self.sketches.threads[0];
        let mut quotes = self.scanned_quotes(&inside, 0);
        let literals = (self.tokens_of(&inside).iter()).filter(|&&it| self.role(it) == Role::Quote);
        quotes.extend(literals.map(|&quote| self.insertion(&inside, quote, 0)));
        if quotes.is_empty() {
            return;
        }
        let ends = spelling::ends_of_text(self.runner.lexer, &token);
        self.runner.furthest = self
            .runner
            .furthest
            .max(self.runner.lexer.input.reader.position);
        for &end in ends.iter().rev().take(MOST_CUTS) {
            let mut text = whole;
            text.token.end = end;
            for &(mut quote) in &quotes {
                (
                    quote.token.padding_start,
                    quote.token.start,
                    quote.token.end,
                ) = (end, end, end);
                self.attempt(at, &[text, quote], COST_OF_CUT);
            }
        }
    }

    /// The token at a checkpoint, if it may be a string's text. A scanner may refuse to lex such a
    /// text that has no end, so failing that, it is what the scanner would make of one that has.
    fn text_of_string(&mut self, at: usize) -> Option<Token> {
        let checkpoint = &self.history[at];
        let (thread, token) = (&checkpoint.thread, checkpoint.token);
        if checkpoint.depth.is_some() {
            return (self.role(token.symbol) >= Role::Named).then_some(token);
        }
        let mut closed = QUOTES.iter().map(|quote| format!("x{quote}"));
        closed.find_map(|text| {
            let probe = self.runner.probe(thread, &text);
            (probe.source == TokenSource::Scanner && probe.end == 1).then_some(Token {
                padding_start: token.padding_start,
                start: token.padding_start,
                end: u32::MAX - 1,
                ..probe
            })
        })
    }
}
