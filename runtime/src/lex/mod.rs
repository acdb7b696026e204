//! Gets the next token: from the external scanner, else the built-in lexer, else by way of error.

mod encoding;
mod reader;
mod scanner;
mod source;
mod table;
mod token;

use treewright_tables::{LexStateId, StateId, SymbolId};

pub use self::encoding::{Decode, Encoding};
pub(crate) use self::reader::Reader;
pub(crate) use self::scanner::{ScanState, ScanStates, Scanner};
pub(crate) use self::source::{MAX_LENGTH, Source, Survey, Text};
use self::table::Outcome;
pub(crate) use self::table::TableLexer;
pub(crate) use self::token::{StallGuard, Token, TokenSource};
use crate::language::abi::LexFn;
use crate::language::automaton::Mode;
use crate::language::{END_OF_INPUT, ERROR, ERROR_STATE, Grammar};
use crate::parse::{Needs, Notes};

/// Lexing a token is taken to have looked this far past its end. Only more than that is noted.
pub(crate) const USUAL_LOOKAHEAD: u32 = 24;

/// The main lexer and the keyword lexer.
#[expect(clippy::large_enum_variant, reason = "a language has only one")]
pub(crate) enum Recognisers {
    Tables(TableLexer, TableLexer),
    Compiled(LexFn, Option<LexFn>),
}

/// Which tokens that consume nothing are acceptable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stalls {
    Allowed,
    /// Nothing has been consumed since an error, so the scanner must at least change its state.
    AfterError,
    Refused,
}

pub(crate) struct Lexer<'a> {
    pub reader: Reader<'a>,
    pub grammar: &'a Grammar,
    recognisers: &'a Recognisers,
    scanner: Option<&'a mut Scanner>,
    pub states: &'a mut ScanStates,
    pub notes: &'a mut Notes,
    /// The word token, or a number that is no token.
    word: SymbolId,
    /// The furthest that any attempt has looked since the last note.
    furthest: u32,
}

impl<'a> Lexer<'a> {
    pub fn new(
        source: Source<'a>,
        grammar: &'a Grammar,
        recognisers: &'a Recognisers,
        scanner: Option<&'a mut Scanner>,
        states: &'a mut ScanStates,
        notes: &'a mut Notes,
    ) -> Self {
        let word = grammar.vocabulary.word_token.unwrap_or(ERROR);
        let reader = Reader::new(source);
        Self {
            reader,
            grammar,
            recognisers,
            scanner,
            states,
            notes,
            word,
            furthest: 0,
        }
    }

    /// The token at `lead` in `state`, whose mode is `mode` and does not end an extra.
    #[inline(always)]
    pub fn next(
        &mut self,
        state: StateId,
        mode: Mode,
        lead: u32,
        before: ScanState,
        stalls: Stalls,
    ) -> Token {
        let mut token = Token {
            state,
            lead,
            before,
            after: before,
            ..Token::default()
        };
        let found = (mode.external_set != 0 && self.scan(&mut token, mode, lead, stalls))
            || self.recognise(&mut token, mode.lex_state, stalls);
        if !found {
            token = self.next_after_error(token, stalls);
        }
        if self.furthest > token.end + USUAL_LOOKAHEAD || self.reader.column_used {
            self.note(token.start);
        }
        token
    }

    /// [`Self::next`] for all callers but the deterministic loop.
    #[inline(never)]
    pub fn next_out_of_line(
        &mut self,
        state: StateId,
        lead: u32,
        before: ScanState,
        stalls: Stalls,
    ) -> Token {
        self.next(
            state,
            self.grammar.automaton.mode(state),
            lead,
            before,
            stalls,
        )
    }

    #[cold]
    fn note(&mut self, position: u32) {
        let reach = std::mem::take(&mut self.furthest);
        let column = std::mem::take(&mut self.reader.column_used);
        self.notes.add(
            position,
            Needs {
                reach,
                column,
                ..Needs::NOTHING
            },
        );
    }

    /// Tries the external scanner at `at`.
    fn scan(&mut self, token: &mut Token, mode: Mode, at: u32, stalls: Stalls) -> bool {
        let Some(scanner) = &mut self.scanner else {
            return false;
        };
        self.reader.begin(at);
        // A byte order mark counts as consumed, and a gap between ranges does not.
        let began = if at == 0 && self.reader.skipped_mark() {
            0
        } else {
            self.reader.position
        };
        let saved = self.states.get(token.before);
        let valid = self.grammar.automaton.external_set(mode.external_set);
        let scanned = scanner.scan(&mut self.reader, saved, valid);
        self.furthest = self.furthest.max(self.reader.position);
        let Some(bytes) = scanned else { return false };
        let externals = &self.grammar.vocabulary.external_tokens;
        let Some(&symbol) = externals.get(usize::from(self.reader.result_symbol())) else {
            return false;
        };
        let (start, end) = self.reader.finish();
        let is_unchanged = bytes.len() == saved.len() && (bytes.is_empty() || bytes == saved);
        if end <= began {
            let step = self.grammar.step(token.state, symbol);
            let stays = step.is_shift_extra() || (step.is_shift() && step.target() == token.state);
            let is_idle = stalls != Stalls::Allowed || stays || token.state == ERROR_STATE;
            if stalls == Stalls::Refused || (is_unchanged && is_idle) {
                return false;
            }
        }
        if !is_unchanged {
            token.after = self.states.add(bytes);
        }
        (token.symbol, token.source) = (symbol, TokenSource::Scanner);
        (token.start, token.end) = (start.max(token.lead), end.max(token.lead));
        true
    }

    /// Tries the built-in lexer at the token's lead.
    #[inline(always)]
    fn recognise(&mut self, token: &mut Token, lex_state: LexStateId, stalls: Stalls) -> bool {
        if let (Recognisers::Tables(main, keywords), false) =
            (self.recognisers, stalls == Stalls::Refused)
        {
            let text = self.reader.window(token.lead);
            if let Outcome::Found(found) = main.run(text, lex_state) {
                token.symbol = found.symbol;
                token.start = token.lead + found.start as u32;
                token.end = token.lead + found.end as u32;
                self.furthest = self.furthest.max(token.lead + found.stop as u32);
                if found.symbol == self.word && !keywords.is_empty() {
                    match keywords.run(&text[found.start..], 0) {
                        Outcome::Found(keyword) if found.start + keyword.end == found.end => {
                            self.consider_keyword(token, keyword.symbol);
                        }
                        Outcome::CutShort => self.read_keyword(token),
                        _ => {}
                    }
                }
                return true;
            }
        }
        self.read(token, lex_state, token.lead, stalls)
    }

    /// Tries the built-in lexer at `at`, through the reader, which is left where a failure stopped.
    fn read(&mut self, token: &mut Token, lex_state: LexStateId, at: u32, stalls: Stalls) -> bool {
        self.reader.begin(at);
        let found = match self.recognisers {
            Recognisers::Tables(main, _) => main.read(&mut self.reader, lex_state),
            Recognisers::Compiled(main, _) => self.call(*main, lex_state),
        };
        self.furthest = self.furthest.max(self.reader.position);
        let (start, end) = self.reader.finish();
        (token.start, token.end) = (start.max(token.lead), end.max(token.lead));
        let Some(symbol) = found else { return false };
        if stalls == Stalls::Refused && end <= at && symbol != END_OF_INPUT {
            return false;
        }
        token.symbol = symbol;
        if symbol == self.word {
            self.read_keyword(token);
        }
        true
    }

    #[inline]
    fn call(&mut self, lex: LexFn, lex_state: LexStateId) -> Option<SymbolId> {
        // SAFETY: `lex` is the grammar's own function, given a working `TSLexer`.
        unsafe { lex(self.reader.as_raw(), lex_state) }.then(|| self.reader.result_symbol())
    }

    fn read_keyword(&mut self, token: &mut Token) {
        self.reader.begin(token.start);
        let found = match self.recognisers {
            Recognisers::Tables(_, keywords) if keywords.is_empty() => None,
            Recognisers::Tables(_, keywords) => keywords.read(&mut self.reader, 0),
            Recognisers::Compiled(_, keywords) => keywords.and_then(|lex| self.call(lex, 0)),
        };
        if let Some(keyword) = found.filter(|_| self.reader.finish().1 == token.end) {
            self.consider_keyword(token, keyword);
        }
    }

    /// Makes a word the keyword that it spells, if its state has any use for that.
    #[inline]
    fn consider_keyword(&self, token: &mut Token, keyword: SymbolId) {
        if !self.grammar.step(token.state, keyword).is_error()
            || self.grammar.automaton.reserves(token.state, keyword)
        {
            (token.symbol, token.source) = (keyword, TokenSource::Keyword);
        }
    }

    /// Turns a keyword that `state` has no action for back into a word, if that helps.
    pub fn demote_keyword(&self, token: &mut Token, state: StateId) -> bool {
        let helps = token.source == TokenSource::Keyword
            && !self.grammar.automaton.reserves(state, token.symbol)
            && !self.grammar.step(state, self.word).is_error();
        if helps {
            (token.symbol, token.source) = (self.word, TokenSource::Lexer);
        }
        helps
    }

    /// Finds any token at all, or else the stretch of text up to the next one.
    #[cold]
    fn next_after_error(&mut self, mut token: Token, stalls: Stalls) -> Token {
        let mode = self.grammar.automaton.mode(ERROR_STATE);
        let stalls = if stalls == Stalls::Allowed {
            Stalls::AfterError
        } else {
            stalls
        };
        let attempt = |lexer: &mut Self, token: &mut Token, at: u32| {
            (mode.external_set != 0 && lexer.scan(token, mode, at, stalls))
                || lexer.read(token, mode.lex_state, at, stalls)
        };
        let lead = token.lead;
        if attempt(self, &mut token, lead) {
            return token;
        }
        let source = TokenSource::Unrecognised(self.reader.character());
        let mut skipped = Token {
            symbol: ERROR,
            source,
            end: token.start,
            ..token
        };
        loop {
            if self.reader.position <= skipped.end {
                if self.reader.is_at_end() {
                    break;
                }
                self.reader.advance(false);
            }
            skipped.end = self.reader.position;
            if attempt(self, &mut token, skipped.end) {
                break;
            }
        }
        // A refused token can leave nothing to skip, but only where the input ends.
        if skipped.end == lead {
            return Token {
                symbol: END_OF_INPUT,
                source: TokenSource::Lexer,
                ..skipped
            };
        }
        skipped
    }
}
