//! Asking the grammar's own lexers for a token, whether they are tables or compiled functions.

use super::dead_ends::{DeadEnds, INTERVAL};
use super::keywords::WordKey;
use super::table::{Begun, LearnOutcome, Match, Miss};
use super::{EmptyTokens, Lexer, Token, TokenSource, USUAL_LOOKAHEAD};
use crate::fast_path::FastPath;
use crate::ids::{LexStateId, SymbolId};
use crate::language::END_OF_INPUT;

/// Indexes into [`Lexer::functions`].
const MAIN: usize = 0;
const KEYWORDS: usize = 1;

impl Lexer<'_> {
    /// Tries the built-in lexer where the token's padding starts.
    pub(super) fn try_built_in(
        &mut self,
        token: &mut Token,
        lex_state: LexStateId,
        empty_tokens: EmptyTokens,
    ) -> bool {
        let (mut at, mut lex_state) = (token.padding_start, lex_state);
        if let Some(tables) = self.tables {
            // The window may have been closed, or have cut the token short.
            self.input.reader.widen(at);
            loop {
                let text = self.input.reader.window(at);
                let outcome = (tables.learning.as_ref())
                    .map(|it| it.learn_token(&tables.main, lex_state, text));
                if let Some(LearnOutcome::GoOn(state, padding)) = outcome {
                    if empty_tokens != EmptyTokens::Refused {
                        at += (padding as u32) << self.input.reader.shift::<false>();
                        lex_state = state;
                    }
                    break;
                }
                match self.try_in_window::<false>(token, lex_state, Begun::NOT) {
                    Ok(()) => return true,
                    Err(Miss::Cut)
                        if !self.dead_ends.lie_beyond(at) && self.input.reader.grow_window(at) => {}
                    Err(_) => break,
                }
            }
        }
        self.try_through_reader(token, lex_state, at, empty_tokens)
    }

    /// Runs the DFA straight over the bytes in the window, which finds all tokens but unusual ones.
    #[inline(always)]
    pub(super) fn try_in_window<const UTF8: bool>(
        &mut self,
        token: &mut Token,
        lex_state: LexStateId,
        begun: Begun,
    ) -> Result<(), Miss> {
        let tables = self.tables.ok_or(Miss::Unusual)?;
        let (reader, base) = (&self.input.reader, token.padding_start);
        let shift = reader.shift::<UTF8>();
        let mut text = reader.window_as::<UTF8>(base);
        if self.dead_ends.lie_beyond(base) {
            // Dead ends are only looked for on the way through the reader.
            text = &text[..text.len().min(2 * INTERVAL as usize)];
        }
        let offset_of = |index: usize| base + ((index as u32) << shift);
        let Match { symbol, start, end } =
            tables
                .main
                .run(text, lex_state, begun, (reader, offset_of))?;
        (token.symbol, token.source) = (symbol, TokenSource::Lexer);
        [token.start, token.end] = [start, end].map(offset_of);
        if symbol == self.word {
            let word = &text[start..end];
            // A custom encoding may spell a keyword's letter with several bytes.
            if tables.filter.may_be_keyword(word) || !(UTF8 || word.is_ascii()) {
                self.check_word(token);
            }
        }
        Ok(())
    }

    /// Runs the built-in lexer from `at` through the reader. If it fails, the reader stays where it
    /// stopped.
    #[inline(never)]
    pub(super) fn try_through_reader(
        &mut self,
        token: &mut Token,
        lex_state: LexStateId,
        at: u32,
        empty_tokens: EmptyTokens,
    ) -> bool {
        self.input.reader.begin(at);
        let found = match self.tables.filter(|tables| tables.learning.is_none()) {
            Some(tables) => (tables.main).read(&mut self.input.reader, lex_state, self.dead_ends),
            None => self.call(MAIN, lex_state),
        };
        if self.tables.is_none() {
            let bytes = self.input.reader.position.saturating_sub(at);
            self.tables = self.shared_tables.after_reading(self.input.grammar, bytes);
        }
        self.furthest = self.furthest.max(self.input.reader.position);
        let (start, end) = self.input.reader.finish();
        (token.start, token.end) = (start.max(token.padding_start), end.max(token.padding_start));
        let Some(symbol) = found else { return false };
        if empty_tokens == EmptyTokens::Refused && end <= at && symbol != END_OF_INPUT {
            return false;
        }
        (token.symbol, token.source) = (symbol, TokenSource::Lexer);
        if symbol == self.word {
            self.check_word(token);
        }
        true
    }

    #[inline]
    fn call(&mut self, function: usize, lex_state: LexStateId) -> Option<SymbolId> {
        let lex = self.functions[function]?;
        // SAFETY: `lex` is the grammar's own function, given a working `TSLexer`.
        unsafe { lex(self.input.reader.as_raw(), lex_state) }
            .then(|| SymbolId(self.input.reader.result_symbol()))
    }

    /// Turns a word into the keyword that it spells, if the token's state has an action for that
    /// keyword or reserves it.
    #[inline(never)]
    pub(super) fn check_word(&mut self, token: &mut Token) {
        let reader = &self.input.reader;
        let length = (token.end - token.start) >> reader.shift::<false>();
        let key = WordKey::new(reader.window(token.start), length as usize)
            .filter(|key| reader.is_utf8() || key.is_ascii());
        let keyword = key
            .and_then(|key| self.keywords.get(key))
            .unwrap_or_else(|| {
                let keyword = self.read_keyword(token.start, token.end);
                let stop = self.input.reader.position;
                if let Some(key) = key.filter(|_| stop <= token.end) {
                    if FastPath::KeywordCache.is_on() {
                        self.keywords.set(key, keyword, stop == token.end);
                    }
                } else if stop > token.end + USUAL_LOOKAHEAD {
                    self.furthest = self.furthest.max(stop);
                    self.note_lookahead(token.start);
                }
                keyword
            });
        if let Some(keyword) = keyword
            && (!self.input.grammar.action(token.state, keyword).is_error()
                || self.input.grammar.automaton.reserves(token.state, keyword))
        {
            (token.symbol, token.source) = (keyword, TokenSource::Keyword);
        }
    }

    #[cold]
    fn read_keyword(&mut self, start: u32, end: u32) -> Option<SymbolId> {
        self.input.reader.begin(start);
        let found = match self.tables.and_then(|tables| tables.keywords.as_ref()) {
            Some(keywords) if keywords.is_empty() => None,
            Some(keywords) => keywords.read(
                &mut self.input.reader,
                LexStateId(0),
                &mut DeadEnds::default(),
            ),
            None => self.call(KEYWORDS, LexStateId(0)),
        };
        // A lexer for no keywords at all takes an empty word for the end of input, wherever it is.
        found.filter(|&keyword| keyword != END_OF_INPUT && self.input.reader.finish().1 == end)
    }
}
