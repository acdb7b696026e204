//! A token, and the guard against tokens that consume nothing for ever.

use super::scanner::ScanState;
use crate::ids::{StateId, SymbolId};

/// ```text
/// padding_start   start      end
///    | padding     | text     |
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Token {
    pub symbol: SymbolId,
    /// The parse state that it was lexed in.
    pub state: StateId,
    pub source: TokenSource,
    /// Where lexing began: the end of the token before.
    pub padding_start: u32,
    pub start: u32,
    pub end: u32,
    /// The external scanner's state before and after it.
    pub before: ScanState,
    pub after: ScanState,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum TokenSource {
    #[default]
    Lexer,
    /// It was lexed as the word token, which it may turn back into.
    Keyword,
    /// It was lexed as a keyword, and has turned back into the word token.
    Demoted,
    Scanner,
    /// Nothing matched. This is the character at which the first attempt stopped.
    Unrecognised(i32),
}

impl Token {
    /// The same token, with a distance, which wraps, added to its offsets.
    #[inline]
    pub fn moved(self, by: u32) -> Self {
        let [padding_start, start, end] =
            [self.padding_start, self.start, self.end].map(|at| at.wrapping_add(by));
        Self {
            padding_start,
            start,
            end,
            ..self
        }
    }

    /// Whether it has neither text nor padding, so that shifting it leaves the parser where it is. The
    /// end of input does not count, since it is never shifted.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.end == self.padding_start && self.symbol != crate::language::END_OF_INPUT
    }
}

/// Notices when zero-width tokens have led the parser in a circle.
///
/// A run of them is often fine, as when each closes one block. It is a circle if the parser is back
/// in the same state, with the same scanner state and no less on its stack. Brent's method finds
/// that by remembering one earlier step, which is replaced at doubling intervals.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct EmptyTokenGuard {
    position: u32,
    count: u32,
    state: StateId,
    scanner: ScanState,
    depth: u32,
}

impl EmptyTokenGuard {
    /// Scanners may hold state that they do not save, so their repeats get the benefit of the doubt.
    const SCANNER_PATIENCE: u32 = 64;
    /// Ends a run in which a scanner's state never repeats.
    const LONGEST_RUN: u32 = 1 << 16;

    /// Whether the empty `token` must be refused. `depth` is that of the stack.
    pub fn refuses(&mut self, token: &Token, depth: u32) -> bool {
        let here = Self {
            position: token.padding_start,
            count: 1,
            state: token.state,
            scanner: token.before,
            depth,
        };
        if self.position != here.position || self.count == 0 {
            *self = here;
        } else if self.count >= Self::LONGEST_RUN {
            return true;
        } else if depth < self.depth {
            *self = Self {
                count: self.count,
                ..here
            };
        } else if (self.state, self.scanner) == (here.state, here.scanner)
            && (token.source != TokenSource::Scanner || self.count > Self::SCANNER_PATIENCE)
        {
            self.count = Self::LONGEST_RUN;
            return true;
        } else if (self.count + 1).is_power_of_two() {
            *self = Self {
                count: self.count + 1,
                ..here
            };
        } else {
            self.count += 1;
        }
        false
    }
}
