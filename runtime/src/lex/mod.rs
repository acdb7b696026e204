//! Gets the next token: from the external scanner, else the built-in lexer, else by way of error.

mod byte_set;
mod encoding;
mod keywords;
mod probe;
mod reader;
mod scanner;
mod source;
mod table;
mod token;

use treewright_tables::{Dfa, LexStateId, StateId, SymbolId};

pub use self::encoding::{Decode, Encoding};
pub(crate) use self::keywords::KeywordCache;
use self::keywords::{KeywordFilter, WordKey};
pub(crate) use self::reader::Reader;
pub(crate) use self::scanner::{ScanState, ScanStates, Scanner};
pub(crate) use self::source::{MAX_LENGTH, Source, Survey, Text};
use self::table::TableLexer;
use self::table::{Match, Outcome};
pub(crate) use self::token::{StallGuard, Token, TokenSource};
use crate::language::abi::LexFn;
use crate::language::automaton::Mode;
use crate::language::{END_OF_INPUT, ERROR, ERROR_STATE, Grammar};
use crate::parse::{Needs, Notes};

/// Lexing a token is taken to have looked this far past its end. Only more than that is noted.
pub(crate) const USUAL_LOOKAHEAD: u32 = 24;

/// The main lexer and the keyword lexer.
pub(crate) enum Recognisers {
    Tables(Box<TableLexers>),
    Compiled(LexFn, Option<LexFn>),
}

pub(crate) struct TableLexers {
    main: TableLexer,
    keywords: TableLexer,
    filter: KeywordFilter,
}

impl Recognisers {
    pub fn from_tables([main, keywords]: [Dfa; 2]) -> Self {
        let filter = KeywordFilter::new(&keywords);
        let (main, keywords) = (TableLexer::new(main), TableLexer::new(keywords));
        Self::Tables(Box::new(TableLexers {
            main,
            keywords,
            filter,
        }))
    }
}

/// Which tokens that consume nothing are acceptable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stalls {
    Allowed,
    /// Nothing has been consumed since an error, so the scanner must at least change its state.
    AfterError,
    Refused,
}

/// What lexing keeps from one call to the next.
#[derive(Default)]
pub(crate) struct LexMemory {
    pub states: ScanStates,
    pub notes: Notes,
    /// Lasts for as long as the language stays the same.
    pub keywords: KeywordCache,
}

pub(crate) struct Lexer<'a> {
    pub reader: Reader<'a>,
    pub grammar: &'a Grammar,
    recognisers: &'a Recognisers,
    /// The same, if they are tables.
    tables: Option<&'a TableLexers>,
    scanner: Option<&'a mut Scanner>,
    pub states: &'a mut ScanStates,
    pub notes: &'a mut Notes,
    keywords: &'a mut KeywordCache,
    /// The word token, or a number that is no token.
    word: SymbolId,
    /// The furthest that any attempt has looked since the last note.
    furthest: u32,
}

impl<'a> Lexer<'a> {
    /// `None` if the grammar has no lexer.
    pub fn new(
        source: Source<'a>,
        grammar: &'a Grammar,
        scanner: Option<&'a mut Scanner>,
        LexMemory {
            states,
            notes,
            keywords,
        }: &'a mut LexMemory,
    ) -> Option<Self> {
        let recognisers = grammar.recognisers()?;
        Some(Self {
            reader: Reader::new(source),
            grammar,
            recognisers,
            tables: if let Recognisers::Tables(tables) = recognisers {
                Some(tables)
            } else {
                None
            },
            scanner,
            states,
            notes,
            keywords,
            word: grammar.vocabulary.word_token.unwrap_or(ERROR),
            furthest: 0,
        })
    }

    /// Replaces `token` by the one that follows it in `state`, whose mode is `mode` and does not end
    /// an extra. Only its `end` and `after` are read. Returns whether the new one is ordinary: that
    /// it is recognised and does not stall.
    #[inline(always)]
    pub fn advance(
        &mut self,
        token: &mut Token,
        state: StateId,
        mode: Mode,
        stalls: Stalls,
    ) -> bool {
        let lead = token.end;
        (token.state, token.lead, token.before) = (state, lead, token.after);
        let is_found = (mode.external_set != 0 && self.scan(token, mode, lead, stalls))
            || self.recognise(token, mode.lex_state, stalls);
        if !is_found {
            *token = self.next_after_error(*token, stalls);
        }
        if self.furthest > token.end + USUAL_LOOKAHEAD {
            self.note(token.start);
        }
        is_found && token.end != lead
    }

    /// [`Self::advance`] for all callers but the deterministic loop.
    #[inline(never)]
    pub fn advance_out_of_line(&mut self, token: &mut Token, state: StateId, stalls: Stalls) {
        self.advance(token, state, self.grammar.automaton.mode(state), stalls);
    }

    /// The token at `lead` in `state`, which does not end an extra.
    #[inline]
    pub fn next(&mut self, state: StateId, lead: u32, before: ScanState, stalls: Stalls) -> Token {
        let mut token = Token {
            end: lead,
            after: before,
            ..Token::default()
        };
        self.advance_out_of_line(&mut token, state, stalls);
        token
    }

    /// Whether a version that is about to lex may take a token that another one lexed instead.
    #[inline]
    pub fn can_share(&self, token: &Token, state: StateId, lead: u32, before: ScanState) -> bool {
        if token.lead != lead || !self.states.are_equal(token.before, before) {
            return false;
        }
        let automaton = &self.grammar.automaton;
        let (theirs, ours) = (automaton.mode(token.state), automaton.mode(state));
        let actions = automaton.actions(state, token.symbol);
        let is_word = token.symbol == self.word;
        if theirs == ours && !actions.is_empty() && (!is_word || token.state == state) {
            return true;
        }
        (token.end > token.start || token.symbol == END_OF_INPUT)
            && actions.reusable
            && ours.external_set == 0
            && (!is_word || theirs.reserved_set == ours.reserved_set)
    }

    #[cold]
    fn note(&mut self, position: u32) {
        let reach = std::mem::take(&mut self.furthest);
        self.notes.add(
            position,
            Needs {
                reach,
                ..Needs::NOTHING
            },
        );
    }

    /// Tries the external scanner at `at`.
    #[inline(never)]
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
        if std::mem::take(&mut self.reader.column_used) {
            self.notes.add(
                at,
                Needs {
                    column: true,
                    ..Needs::NOTHING
                },
            );
        }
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
        if let Some(tables) = self.tables.filter(|_| stalls != Stalls::Refused) {
            let text = self.reader.window(token.lead);
            match tables.main.run(text, lex_state) {
                Outcome::Found(Match {
                    symbol,
                    start,
                    end,
                    stop,
                }) => {
                    (token.symbol, token.source) = (symbol, TokenSource::Lexer);
                    (token.start, token.end) = (token.lead + start as u32, token.lead + end as u32);
                    self.furthest = self.furthest.max(token.lead + stop as u32);
                    if symbol == self.word && tables.filter.may_be_keyword(&text[start..end]) {
                        self.check_word(token);
                    }
                    return true;
                }
                Outcome::NotFound { stop } => {
                    self.furthest = self.furthest.max(token.lead + stop as u32);
                    return false;
                }
                Outcome::CutShort => {}
            }
        }
        self.read(token, lex_state, token.lead, stalls)
    }

    /// Tries the built-in lexer at `at`, through the reader, which is left where a failure stopped.
    #[inline(never)]
    fn read(&mut self, token: &mut Token, lex_state: LexStateId, at: u32, stalls: Stalls) -> bool {
        self.reader.begin(at);
        let found = match self.recognisers {
            Recognisers::Tables(tables) => tables.main.read(&mut self.reader, lex_state),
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
    fn check_word(&mut self, token: &mut Token) {
        let key = WordKey::new(
            self.reader.window(token.start),
            (token.end - token.start) as usize,
        );
        let keyword = key
            .and_then(|key| self.keywords.get(key))
            .unwrap_or_else(|| {
                let keyword = self.read_keyword(token.start, token.end);
                key.into_iter()
                    .for_each(|key| self.keywords.set(key, keyword));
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
            Recognisers::Tables(tables) => tables.keywords.read(&mut self.reader, 0),
            Recognisers::Compiled(_, keywords) => keywords.and_then(|lex| self.call(lex, 0)),
        };
        found.filter(|_| self.reader.finish().1 == end)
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
        if (mode.external_set != 0 && self.scan(&mut token, mode, lead, stalls))
   || self.recognise(&mut token, mode.lex_state, stalls)
   // Only the reader tells where a failure started and stopped.
   || self.read(&mut token, mode.lex_state, lead, stalls)
        {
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
