//! Gets the next token: from the external scanner, or else the built-in lexer, or else as unrecognised
//! text.

mod advance;
mod built_in;
mod byte_set;
mod dead_ends;
mod dependencies;
mod encoding;
mod external;
mod keywords;
mod learner;
mod probe;
mod reader;
mod scanner;
mod scanner_log;
mod source;
mod table;
mod tables;
mod token;
mod unrecognised;
mod vector;

use self::dead_ends::DeadEnds;
pub(crate) use self::dependencies::{Dependencies, DependencyList};
pub use self::encoding::{Decode, Encoding};
use self::keywords::KeywordCache;
pub(crate) use self::reader::Reader;
pub(crate) use self::scanner::{ScanState, ScanStates, Scanner};
pub(crate) use self::source::{LineIndex, MAX_LENGTH, Source, Text};
pub(crate) use self::tables::learn_now;
use self::tables::{SharedTables, TableLexers};
pub(crate) use self::token::{EmptyTokenGuard, Token, TokenSource};
use crate::ids::{StateId, SymbolId};
use crate::language::abi::LexFn;
use crate::language::{END_OF_INPUT, ERROR, Grammar, Lexers};

/// Lexing a token is taken to have looked this far past its end. Only a longer look is recorded as a
/// dependency.
pub(crate) const USUAL_LOOKAHEAD: u32 = 24;

/// Which empty tokens are acceptable. A token is *empty* if it has neither text nor padding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum EmptyTokens {
    Allowed,
    /// Nothing has been consumed since an error, so the scanner must at least change its state.
    AfterError,
    Refused,
}

/// What lexing keeps from one call of the parser to the next.
#[derive(Default)]
pub(crate) struct LexMemory {
    states: ScanStates,
    dependencies: DependencyList,
    dead_ends: DeadEnds,
    keywords: KeywordCache,
}

impl LexMemory {
    /// Roughly how much memory it holds.
    pub fn bytes(&self) -> usize {
        self.states.capacity() + self.dependencies.bytes() + self.dead_ends.bytes()
    }

    pub fn forget_language(&mut self) {
        self.keywords.clear();
    }

    pub fn forget_text(&mut self) {
        self.dead_ends.clear();
    }

    pub fn forget_tokens(&mut self) {
        self.states.clear();
        self.dependencies.truncate(0);
    }
}

/// The text, and what has been learnt about it while lexing. Building a block needs this, but no lexer.
pub(crate) struct Input<'a> {
    pub grammar: &'a Grammar,
    pub reader: Reader<'a>,
    pub states: &'a mut ScanStates,
    pub dependencies: &'a mut DependencyList,
}

pub(crate) struct Lexer<'a> {
    pub input: Input<'a>,
    /// A grammar that has these functions gets its tables only after a while, and they have gaps.
    tables: Option<&'a TableLexers>,
    shared_tables: &'a SharedTables,
    functions: [Option<LexFn>; 2],
    scanner: Option<&'a mut Scanner>,
    dead_ends: &'a mut DeadEnds,
    keywords: &'a mut KeywordCache,
    /// The word token, or a number that is no token.
    word: SymbolId,
    /// The furthest offset that was looked at since a lookahead was last recorded.
    furthest: u32,
}

impl<'a> Lexer<'a> {
    /// `None` if the grammar has no lexer.
    pub fn new(
        source: Source<'a>,
        grammar: &'a Grammar,
        scanner: Option<&'a mut Scanner>,
        memory: &'a mut LexMemory,
    ) -> Option<Self> {
        let shared_tables = grammar.derived::<SharedTables>();
        Some(Self {
            input: Input {
                grammar,
                reader: Reader::new(source),
                states: &mut memory.states,
                dependencies: &mut memory.dependencies,
            },
            tables: shared_tables.get(grammar),
            shared_tables,
            functions: match *grammar.lexers()? {
                Lexers::Compiled(main, keywords) => [Some(main), keywords],
                Lexers::Tables(_) => [None; 2],
            },
            scanner,
            dead_ends: &mut memory.dead_ends,
            keywords: &mut memory.keywords,
            word: grammar.word_token().unwrap_or(ERROR),
            furthest: 0,
        })
    }

    /// The external scanner, if the grammar has one.
    pub fn scanner(&mut self) -> Option<&mut Scanner> {
        self.scanner.as_deref_mut()
    }

    /// Gives the external scanner, if there is one, a new live state.
    pub fn renew_scanner(&mut self) {
        if let Some(scanner) = self.scanner() {
            scanner.renew();
        }
    }

    /// Whether a version that is about to lex may take a token that another one lexed instead.
    #[inline]
    pub fn can_share(
        &self,
        token: &Token,
        state: StateId,
        padding_start: u32,
        before: ScanState,
    ) -> bool {
        // Another version may have a use for the keyword that a demoted token was.
        if token.padding_start != padding_start
            || token.source == TokenSource::Demoted
            || !self.input.states.are_equal(token.before, before)
        {
            return false;
        }
        let automaton = &self.input.grammar.automaton;
        let (theirs, ours) = (automaton.mode(token.state), automaton.mode(state));
        // Without a word token, Tree-sitter is as careful with the end of input, and so scans again.
        let is_word = token.symbol == self.input.grammar.word_token().unwrap_or(END_OF_INPUT);
        let has_actions = || !self.input.grammar.action(state, token.symbol).is_error();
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
            && !self.input.grammar.automaton.reserves(state, token.symbol)
            && !self.input.grammar.action(state, self.word).is_error();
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
