//! Asking the grammar's own lexers for a token, whether they are tables or compiled functions.

use treewright_tables::{LexStateId, SymbolId};

use super::dead_ends::{DeadEnds, INTERVAL};
use super::keywords::WordKey;
use super::table::{Begun, Match};
use super::{Lexer, Recognisers, Stalls, Token, TokenSource, USUAL_LOOKAHEAD};
use crate::language::END_OF_INPUT;
use crate::language::abi::LexFn;

impl Lexer<'_> {
    /// Tries the built-in lexer at the token's lead.
    pub(super) fn recognise(
        &mut self,
        token: &mut Token,
        lex_state: LexStateId,
        stalls: Stalls,
    ) -> bool {
        if self.tables.is_some() {
            // The window may have been closed, or have cut the token short.
            self.reader.widen(token.lead);
        }
        self.run(token, lex_state, Begun::NOT) || self.read(token, lex_state, token.lead, stalls)
    }

    /// The same, straight over the bytes. That finds all tokens but unusual ones.
    #[inline(always)]
    pub(super) fn run(&mut self, token: &mut Token, lex_state: LexStateId, begun: Begun) -> bool {
        let Some(tables) = self.tables else {
            return false;
        };
        let mut text = self.reader.window(token.lead);
        if self.dead_ends.lie_beyond(token.lead) {
            // Only the reader looks out for those.
            text = &text[..text.len().min(2 * INTERVAL as usize)];
        }
        let Some(Match { symbol, start, end }) = tables.main.run(text, lex_state, begun) else {
            return false;
        };
        (token.symbol, token.source) = (symbol, TokenSource::Lexer);
        (token.start, token.end) = (token.lead + start as u32, token.lead + end as u32);
        if symbol == self.word && tables.filter.may_be_keyword(&text[start..end]) {
            self.check_word(token);
        }
        true
    }

    /// Tries the built-in lexer at `at`, through the reader, which is left where a failure stopped.
    #[inline(never)]
    pub(super) fn read(
        &mut self,
        token: &mut Token,
        lex_state: LexStateId,
        at: u32,
        stalls: Stalls,
    ) -> bool {
        self.reader.begin(at);
        let found = match self.recognisers {
            Recognisers::Tables(tables) => {
                tables
                    .main
                    .read(&mut self.reader, lex_state, self.dead_ends)
            }
            Recognisers::Compiled(main, _) => self.call(*main, lex_state),
        };
        self.furthest = self.furthest.max(self.reader.position);
        let (start, end) = self.reader.finish();
        (token.start, token.end) = (start.max(token.lead), end.max(token.lead));
        let Some(symbol) = found else { return false };
        if stalls == Stalls::Refused && end <= at && symbol != END_OF_INPUT {
            return false;
        }
        (token.symbol, token.source) = (symbol, TokenSource::Lexer);
        if symbol == self.word {
            self.check_word(token);
        }
        true
    }

    #[inline]
    fn call(&mut self, lex: LexFn, lex_state: LexStateId) -> Option<SymbolId> {
        // SAFETY: `lex` is the grammar's own function, given a working `TSLexer`.
        unsafe { lex(self.reader.as_raw(), lex_state) }.then(|| self.reader.result_symbol())
    }

    /// Makes a word the keyword that it spells, if its state has any use for that.
    #[inline(never)]
    pub(super) fn check_word(&mut self, token: &mut Token) {
        let key = WordKey::new(
            self.reader.window(token.start),
            (token.end - token.start) as usize,
        );
        let keyword = key
            .and_then(|key| self.keywords.get(key))
            .unwrap_or_else(|| {
                let keyword = self.read_keyword(token.start, token.end);
                let stop = self.reader.position;
                if let Some(key) = key.filter(|_| stop <= token.end) {
                    self.keywords.set(key, keyword, stop == token.end);
                } else if stop > token.end + USUAL_LOOKAHEAD {
                    self.furthest = self.furthest.max(stop);
                    self.note(token.start);
                }
                keyword
            });
        if let Some(keyword) = keyword
            && (!self.grammar.step(token.state, keyword).is_error()
                || self.grammar.automaton.reserves(token.state, keyword))
        {
            (token.symbol, token.source) = (keyword, TokenSource::Keyword);
        }
    }

    #[cold]
    fn read_keyword(&mut self, start: u32, end: u32) -> Option<SymbolId> {
        self.reader.begin(start);
        let found = match self.recognisers {
            Recognisers::Tables(tables) if tables.keywords.is_empty() => None,
            Recognisers::Tables(tables) => {
                tables
                    .keywords
                    .read(&mut self.reader, 0, &mut DeadEnds::default())
            }
            Recognisers::Compiled(_, keywords) => keywords.and_then(|lex| self.call(lex, 0)),
        };
        // A lexer for no keywords at all takes an empty word for the end of input, wherever it is.
        found.filter(|&keyword| keyword != END_OF_INPUT && self.reader.finish().1 == end)
    }
}
