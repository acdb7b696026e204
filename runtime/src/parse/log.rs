//! Telling a logger what the parser does.

use treewright_tables::{StateId, SymbolId};

use crate::language::Grammar;
use crate::lex::{Lexer, Token};

/// Which part of the parser a log message comes from.
#[derive(Debug, PartialEq, Eq)]
pub enum LogType {
    /// Shifts, reductions, forks, error recovery and reuse.
    Parse,
    /// Tokens, and what the external scanner logs.
    Lex,
}

/// Receives a parser's log messages. They are meant for people, and their wording may change.
pub type Logger = Box<dyn FnMut(LogType, &str) + Send + 'static>;

#[derive(Default)]
pub(super) struct Log(pub Option<Logger>);

// SAFETY: a logger can only be called through a unique reference.
unsafe impl Sync for Log {}

impl Log {
    #[inline(always)]
    pub fn say(&mut self, source: LogType, message: impl FnOnce() -> String) {
        if let Some(logger) = &mut self.0 {
            std::hint::cold_path();
            logger(source, &message());
        }
    }

    #[inline]
    pub fn token(&mut self, lexer: &mut Lexer<'_>, token: &Token) {
        if self.0.is_some() {
            self.describe_token(lexer, token);
        }
    }

    #[cold]
    fn describe_token(&mut self, lexer: &mut Lexer<'_>, token: &Token) {
        for message in lexer.reader.messages.drain(..) {
            self.say(LogType::Lex, || message);
        }
        let Token {
            symbol,
            start,
            end,
            state,
            ..
        } = *token;
        self.say(LogType::Lex, || {
            format!(
                "token {} at bytes {start}..{end} in state {state}",
                name(lexer.grammar, symbol)
            )
        });
    }

    #[inline]
    pub fn shift(&mut self, grammar: &Grammar, symbol: SymbolId, state: StateId) {
        self.say(LogType::Parse, || {
            format!("shift {} to state {state}", name(grammar, symbol))
        });
    }

    #[inline]
    pub fn reduce(&mut self, grammar: &Grammar, symbol: SymbolId, count: usize) {
        self.say(LogType::Parse, || {
            format!("reduce {count} to {}", name(grammar, symbol))
        });
    }
}

pub(super) fn name(grammar: &Grammar, symbol: SymbolId) -> String {
    let name = grammar.name(symbol).unwrap_or_default();
    if grammar.kind(symbol).named {
        name.to_owned()
    } else {
        format!("{name:?}")
    }
}
