//! Gets the next token: from the external scanner, else the built-in lexer, else by way of error.

mod advance;
mod built_in;
mod byte_set;
mod dead_ends;
mod encoding;
mod external;
mod keywords;
mod probe;
mod reader;
mod scanner;
mod scanner_log;
mod source;
mod table;
mod token;
mod unrecognised;

use treewright_tables::{Dfa, StateId, SymbolId};

pub(crate) use self::advance::Way;
use self::dead_ends::DeadEnds;
pub use self::encoding::{Decode, Encoding};
use self::keywords::{KeywordCache, KeywordFilter};
pub(crate) use self::reader::Reader;
pub(crate) use self::scanner::{ScanState, ScanStates, Scanner};
pub(crate) use self::source::{MAX_LENGTH, Source, Survey, Text};
use self::table::TableLexer;
pub(crate) use self::token::{StallGuard, Token, TokenSource};
use crate::language::abi::LexFn;
use crate::language::{END_OF_INPUT, ERROR, Grammar};
use crate::parse::Notes;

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
    pub dead_ends: DeadEnds,
    /// Lasts for as long as the language stays the same.
    pub keywords: KeywordCache,
}

impl LexMemory {
    /// Roughly how much memory it holds.
    pub fn bytes(&self) -> usize {
        self.states.capacity() + self.notes.bytes() + self.dead_ends.bytes()
    }
}

pub(crate) struct Lexer<'a> {
    pub reader: Reader<'a>,
    pub grammar: &'a Grammar,
    recognisers: &'a Recognisers,
    /// The same, if they are tables.
    tables: Option<&'a TableLexers>,
    pub scanner: Option<&'a mut Scanner>,
    pub states: &'a mut ScanStates,
    pub notes: &'a mut Notes,
    dead_ends: &'a mut DeadEnds,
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
            dead_ends,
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
            dead_ends,
            keywords,
            word: grammar.vocabulary.word_token.unwrap_or(ERROR),
            furthest: 0,
        })
    }

    /// Whether a version that is about to lex may take a token that another one lexed instead.
    #[inline]
    pub fn can_share(&self, token: &Token, state: StateId, lead: u32, before: ScanState) -> bool {
        // Another version may have a use for the keyword that a demoted token was.
        if token.lead != lead
            || token.source == TokenSource::Demoted
            || !self.states.are_equal(token.before, before)
        {
            return false;
        }
        let automaton = &self.grammar.automaton;
        let (theirs, ours) = (automaton.mode(token.state), automaton.mode(state));
        // Without a word token, Tree-sitter is as careful with the end of input, and so scans again.
        let is_word = token.symbol == self.grammar.vocabulary.word_token.unwrap_or(END_OF_INPUT);
        let has_actions = || !self.grammar.step(state, token.symbol).is_error();
        if theirs == ours && (!is_word || token.state == state) && has_actions() {
            return true;
        }
        (token.end > token.start || token.symbol == END_OF_INPUT)
            && ours.external_set == 0
            && (!is_word || theirs.reserved_set == ours.reserved_set)
            && automaton.actions(state, token.symbol).reusable
    }

    /// Turns a keyword that `state` has no action for back into a word, if that helps.
    pub fn demote_keyword(&self, token: &mut Token, state: StateId) -> bool {
        let helps = token.source == TokenSource::Keyword
            && !self.grammar.automaton.reserves(state, token.symbol)
            && !self.grammar.step(state, self.word).is_error();
        if helps {
            *token = self.as_word(*token);
        }
        helps
    }

    /// A keyword as the word that it was lexed as.
    pub fn as_word(&self, keyword: Token) -> Token {
        Token {
            symbol: self.word,
            source: TokenSource::Demoted,
            ..keyword
        }
    }
}
