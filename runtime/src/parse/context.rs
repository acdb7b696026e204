//! What the engines hand to each other.

use super::forced::ForcedRanges;
use super::log::Log;
use super::predict::TokenBuffer;
use super::progress::Progress;
use super::stack::Stack;
use crate::lex::{EmptyTokenGuard, Lexer, ScanState, Token};
use crate::repair::RepairState;

/// The objects that all engines work on, borrowed from the session for one call of the parser.
pub(super) struct Context<'r, 'a> {
    pub stack: &'r mut Stack,
    pub lexer: Lexer<'a>,
    /// The tokens that the predictor has lexed ahead, for the engine that takes over from it.
    pub buffered: &'r mut TokenBuffer,
    pub guard: &'r mut EmptyTokenGuard,
    pub forced_ranges: &'r ForcedRanges,
    pub repair: &'r mut RepairState,
    pub log: &'r mut Log,
    pub progress: Progress<'r>,
}

/// Where an engine takes over, with the stack as it is.
#[derive(Clone, Copy)]
pub(super) enum HandOver {
    /// By lexing at this offset, from this state of the scanner.
    Lex(u32, ScanState),
    Token(Token),
}

impl HandOver {
    /// The offset and the scanner's state before the next token, and that token if it has been lexed.
    pub fn parts(self) -> (u32, ScanState, Option<Token>) {
        match self {
            Self::Lex(position, scanner) => (position, scanner, None),
            Self::Token(token) => (token.padding_start, token.before, Some(token)),
        }
    }
}

impl Default for HandOver {
    fn default() -> Self {
        Self::Lex(0, ScanState::default())
    }
}
