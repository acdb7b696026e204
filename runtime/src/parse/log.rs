//! Telling a logger what the parser does.

#[cfg(feature = "trace")]
use super::trace::Recorder;
use crate::ids::{StateId, SymbolId};
use crate::language::Grammar;
use crate::lex::{Input, Token};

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

/// Receives the same messages, and is told where each call of the parser begins and ends.
pub(crate) trait Observer: Send {
    fn begin(&mut self);
    fn hear(&mut self, source: &LogType, message: &str);
    fn end(&mut self);
}

#[derive(Default)]
pub(crate) struct Log {
    pub logger: Option<Logger>,
    pub observer: Option<Box<dyn Observer>>,
    /// While there is one, it is told in place of the others, and no message is put into words.
    #[cfg(feature = "trace")]
    pub recorder: Option<Box<Recorder>>,
}

// SAFETY: a logger or an observer can only be called through a unique reference.
unsafe impl Sync for Log {}

impl Log {
    #[inline(always)]
    pub fn is_on(&self) -> bool {
        self.logger.is_some() | self.observer.is_some()
    }

    #[inline(always)]
    pub fn say(&mut self, source: LogType, message: impl FnOnce() -> String) {
        if self.is_on() {
            std::hint::cold_path();
            #[cfg(feature = "trace")]
            if self.recorder.is_some() {
                return;
            }
            self.pass_on(source, &message());
        }
    }

    /// A log that is on, and only records.
    #[cfg(feature = "trace")]
    pub fn recording(recorder: Recorder) -> Self {
        Self {
            logger: Some(Box::new(|_, _| {})),
            observer: None,
            recorder: Some(Box::new(recorder)),
        }
    }

    #[cfg(feature = "trace")]
    #[inline]
    pub fn record(&mut self, note: impl FnOnce(&mut Recorder)) {
        if let Some(recorder) = &mut self.recorder {
            note(recorder);
        }
    }

    fn pass_on(&mut self, source: LogType, message: &str) {
        if let Some(observer) = &mut self.observer {
            observer.hear(&source, message);
        }
        if let Some(logger) = &mut self.logger {
            logger(source, message);
        }
    }

    #[inline]
    pub fn token(&mut self, input: &mut Input<'_>, token: &Token) {
        if self.is_on() {
            self.describe_token(input, token);
        }
    }

    #[cold]
    fn describe_token(&mut self, input: &mut Input<'_>, token: &Token) {
        #[cfg(feature = "trace")]
        self.record(|recorder| recorder.token(input, token));
        for message in input.reader.messages.drain(..) {
            self.pass_on(LogType::Lex, &message);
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
                name(input.grammar, symbol)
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

    /// A chain of unit reductions is taken in one step, so only its last symbol is named.
    pub fn unit_chain(&mut self, grammar: &Grammar, first: SymbolId, last: SymbolId) {
        if first != last {
            self.reduce(grammar, last, 1);
        }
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
