//! What a parse did on the way to its tree, for the tools of a grammar's author.
//!
//! A `Recorder` rides on the log, so a parse that is not traced pays nothing for it.

use std::time::{Duration, Instant};

use treewright_tables::Tables;

use super::Parser;
use super::log::Log;
use super::session::readable_ranges;
use crate::ids::{Action, StateId, SymbolId};
use crate::language::{Grammar, Language};
use crate::lex::{
    EmptyTokens, Encoding, Input, LexMemory, Lexer, LineIndex, ScanStates, Scanner, Source, Text,
    Token, TokenSource,
};
use crate::tree::Tree;

/// A token that the parser asked for. Where it has forked, it may ask for several at one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lexed {
    /// Its symbol, as [`Node::grammar_id`](crate::Node::grammar_id) gives it.
    pub symbol: u16,
    /// Whether the external scanner found it.
    pub is_external: bool,
    /// Where lexing began, which is the end of the token before.
    pub padding_start: usize,
    /// Where its text starts.
    pub start_byte: usize,
    /// Where its text ends.
    pub end_byte: usize,
}

/// A stretch of a parse that the LR loop could not take alone.
#[derive(Clone, Debug)]
pub struct Detour {
    /// The start of the token at which it began.
    pub byte: usize,
    /// Why it began.
    pub cause: Cause,
    /// How long it took, with any forks that came up on the way.
    pub time: Duration,
}

/// Why a parse made a [`Detour`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The parse table has several actions.
    Fork {
        /// The symbols of the rules that could end there.
        rules: Vec<u16>,
        /// Whether another could go on.
        can_shift: bool,
    },
    /// The text has a syntax error.
    Error,
}

type Cell = (StateId, SymbolId);

#[derive(Default)]
pub(super) struct Recorder {
    /// Whether tokens are recorded. They are until the first error, if at all.
    wants_tokens: bool,
    tokens: Vec<Token>,
    /// The scanner's state before each of `tokens`.
    states: ScanStates,
    /// Each detour's offset, its cell unless it is for an error, and its time.
    detours: Vec<(u32, Option<Cell>, Duration)>,
    last_fork: Option<usize>,
    last_error: Option<usize>,
    /// The detour that is under way, and since when.
    clock: Option<(usize, Instant)>,
}

impl Recorder {
    pub fn token(&mut self, input: &Input<'_>, token: &Token) {
        if self.wants_tokens {
            let before = self.states.add(input.states.get(token.before));
            self.tokens.push(Token { before, ..*token });
        }
    }

    /// The LR loop cannot take `token` in `state`.
    pub fn halt(&mut self, grammar: &Grammar, state: StateId, token: &Token) {
        let mut actions = grammar.automaton.actions(state, token.symbol);
        match (actions.next(), actions.next()) {
            (None, _) => self.error(Some(token.start)),
            (_, Some(_)) => {
                self.last_fork = Some(self.add(token.start, Some((state, token.symbol))));
                self.turn_to(self.last_fork);
            }
            // It reaches down to a boundary, which an earlier fork left undecided.
            (Some(Action::Reduce { .. }), _) => self.turn_to(self.last_fork),
            _ => {}
        }
    }

    /// The parser deals with an error at this offset, or else goes on with the last one.
    pub fn error(&mut self, offset: Option<u32>) {
        self.wants_tokens = false;
        let last = self.last_error.map(|index| self.detours[index].0);
        if let Some(offset) = offset.filter(|&offset| Some(offset) != last) {
            self.last_error = Some(self.add(offset, None));
        }
        self.turn_to(self.last_error);
    }

    /// Counts the time from now on to this detour, or to none.
    pub fn turn_to(&mut self, detour: Option<usize>) {
        if let Some((index, since)) = self.clock.take() {
            self.detours[index].2 += since.elapsed();
        }
        self.clock = detour.map(|index| (index, Instant::now()));
    }

    fn add(&mut self, offset: u32, cell: Option<Cell>) -> usize {
        self.detours.push((offset, cell, Duration::ZERO));
        self.detours.len() - 1
    }
}

impl From<&Token> for Lexed {
    fn from(token: &Token) -> Self {
        Self {
            symbol: token.symbol.0,
            is_external: token.source == TokenSource::Scanner,
            padding_start: token.padding_start as usize,
            start_byte: token.start as usize,
            end_byte: token.end as usize,
        }
    }
}

/// Each of these parses a text afresh, tells the logger nothing, and gives `None` where a parse would.
impl Parser {
    /// The tree of a text, and the tokens up to its first error.
    pub fn trace_tokens(
        &mut self,
        text: &[u8],
        encoding: Encoding<'_>,
    ) -> Option<(Tree, Vec<Lexed>)> {
        let (tree, recorder) = self.record(text, encoding, true)?;
        Some((tree, recorder.tokens.iter().map(Lexed::from).collect()))
    }

    /// The tree of a text, and the detours on the way to it.
    pub fn trace_detours(
        &mut self,
        text: &[u8],
        encoding: Encoding<'_>,
    ) -> Option<(Tree, Vec<Detour>)> {
        let (tree, recorder) = self.record(text, encoding, false)?;
        let detours = recorder.detours.iter().map(|&(offset, cell, time)| Detour {
            byte: offset as usize,
            cause: cell.map_or(Cause::Error, |cell| fork_at(&tree.0.grammar, cell)),
            time,
        });
        let detours = detours.collect();
        Some((tree, detours))
    }

    /// Finds a token, before the text's first error, that depends on state which the external scanner
    /// does not save. It gives that token, and the one that comes of the saved state alone.
    ///
    /// A reparse may begin to lex at any token, with a scanner that has only the state saved there. So
    /// each token is lexed again by a new scanner. That goes from the last to the first, so that
    /// global variables do not happen to have the right values.
    pub fn find_unsaved_state(
        &mut self,
        text: &[u8],
        encoding: Encoding<'_>,
    ) -> Option<[Lexed; 2]> {
        let grammar = self.grammar.clone().filter(|it| it.scanner().is_some())?;
        let (_, recorder) = self.record(text, encoding, true)?;

        let _lock = grammar.lock_scanner();
        let (mut scanner, ranges) = (Scanner::new(&grammar), readable_ranges(&self.ranges));
        let (mut line_index, mut memory) = (LineIndex::default(), LexMemory::default());
        line_index.clear(false);
        let source = Source::new(Text::Whole(text), encoding, &ranges, &mut line_index);
        let mut lexer = Lexer::new(source, &grammar, scanner.as_mut(), &mut memory)?;
        let is_scanned = |token: &&Token| grammar.automaton.mode(token.state).external_set != 0;
        let difference = |token: &Token| {
            lexer.renew_scanner();
            lexer.input.states.clear();
            lexer.input.dependencies.truncate(0);
            let before = lexer.input.states.add(recorder.states.get(token.before));
            let again = lexer.next(
                token.state,
                token.padding_start,
                before,
                EmptyTokens::Allowed,
            );
            let [first, again] = [token, &again].map(Lexed::from);
            (first != again && (first.is_external || again.is_external)).then_some([first, again])
        };
        let tokens = recorder.tokens.iter().rev().filter(is_scanned);
        tokens
            .filter_map(difference)
            .min_by_key(|[first, _]| first.padding_start)
    }

    fn record(
        &mut self,
        text: &[u8],
        encoding: Encoding<'_>,
        wants_tokens: bool,
    ) -> Option<(Tree, Box<Recorder>)> {
        self.reset();
        let recorder = Recorder {
            wants_tokens,
            ..Recorder::default()
        };
        let own_log = std::mem::replace(&mut self.log, Log::recording(recorder));
        let tree = self.parse_slice(text, encoding, None, None);
        let mut recorder = std::mem::replace(&mut self.log, own_log).recorder?;
        recorder.turn_to(None);
        Some((tree?, recorder))
    }
}

fn fork_at(grammar: &Grammar, (state, token): Cell) -> Cause {
    let (mut rules, mut can_shift) = (Vec::new(), false);
    for action in grammar.automaton.actions(state, token) {
        match action {
            Action::Reduce { symbol, .. } => rules.push(symbol.0),
            Action::Shift { repetition, .. } => can_shift |= !repetition,
            _ => {}
        }
    }
    Cause::Fork { rules, can_shift }
}

impl Language {
    /// The language that runs other tables of the same grammar, with this one's external scanner.
    /// There is none if they are not valid, or have another number of external tokens.
    #[must_use]
    pub fn with_tables(&self, tables: Tables) -> Option<Self> {
        let grammar = self.grammar();
        let [own, other] =
            [&grammar.vocabulary, &tables.vocabulary].map(|it| it.external_tokens.len());
        let language = match grammar.scanner() {
            _ if own != other => return None,
            // SAFETY: `grammar` keeps its scanner callable, and the new tables have a flag for each of its tokens.
            Some(scanner) => unsafe {
                Self::from_tables_with_scanner(tables, scanner, Box::new(grammar.clone()))
            },
            None => Self::from_tables(tables),
        };
        let language = language.ok()?;
        language.set_parses_one_at_a_time(grammar.scanner_lock.is_needed());
        Some(language)
    }
}
