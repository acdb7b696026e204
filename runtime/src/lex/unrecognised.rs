//! What comes next where a state has no token.

use super::{EmptyTokens, Lexer, Token, TokenSource};
use crate::language::{END_OF_INPUT, ERROR, ERROR_STATE};

impl Lexer<'_> {
    /// Finds any token at all, or else the stretch of text up to the next one.
    #[cold]
    pub(super) fn next_after_error(
        &mut self,
        mut token: Token,
        empty_tokens: EmptyTokens,
    ) -> Token {
        let mode = self.input.grammar.automaton.mode(ERROR_STATE);
        let empty_tokens = if empty_tokens == EmptyTokens::Allowed {
            EmptyTokens::AfterError
        } else {
            empty_tokens
        };
        let attempt = |lexer: &mut Self, token: &mut Token, at: u32| {
            lexer.scan(token, mode.external_set, at, empty_tokens)
                || lexer.try_through_reader(token, mode.lex_state, at, empty_tokens)
        };
        let padding_start = token.padding_start;
        // In the error state, that is the very attempt that has just failed.
        if token.state != ERROR_STATE
            && (self.scan(&mut token, mode.external_set, padding_start, empty_tokens)
                || self.try_built_in(&mut token, mode.lex_state, empty_tokens))
        {
            return token;
        }
        let source = TokenSource::Unrecognised(self.input.reader.character());
        let mut skipped = Token {
            symbol: ERROR,
            source,
            end: token.start,
            ..token
        };
        loop {
            if self.input.reader.position <= skipped.end {
                if self.input.reader.is_at_end() {
                    break;
                }
                self.input.reader.advance(false);
            }
            skipped.end = self.input.reader.position;
            if attempt(self, &mut token, skipped.end) {
                break;
            }
        }
        // A refused token can leave nothing to skip, but only where the input ends.
        if skipped.end == padding_start {
            return Token {
                symbol: END_OF_INPUT,
                source: TokenSource::Lexer,
                ..skipped
            };
        }
        skipped
    }
}
