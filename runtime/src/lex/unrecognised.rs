//! What comes next where a state has no token.

use super::{Lexer, Stalls, Token, TokenSource};
use crate::language::{END_OF_INPUT, ERROR, ERROR_STATE};

impl Lexer<'_> {
    /// Finds any token at all, or else the stretch of text up to the next one.
    #[cold]
    pub(super) fn next_after_error(&mut self, mut token: Token, stalls: Stalls) -> Token {
        let mode = self.grammar.automaton.mode(ERROR_STATE);
        let stalls = if stalls == Stalls::Allowed {
            Stalls::AfterError
        } else {
            stalls
        };
        let attempt = |lexer: &mut Self, token: &mut Token, at: u32| {
            lexer.scan(token, mode.external_set, at, stalls)
                || lexer.read(token, mode.lex_state, at, stalls)
        };
        let lead = token.lead;
        // In the error state, that is the very attempt that has just failed.
        if token.state != ERROR_STATE
            && (self.scan(&mut token, mode.external_set, lead, stalls)
                || self.recognise(&mut token, mode.lex_state, stalls))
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
