//! Tokens that were lexed ahead, kept for when the parser goes over the same text again.

use crate::ids::StateId;
use crate::language::Grammar;
use crate::lex::{ScanState, ScanStates, Token, TokenSource};

/// Stored in reverse, so that `pop` gives the next token.
#[derive(Default)]
pub(in crate::parse) struct TokenBuffer(Vec<Token>);

impl TokenBuffer {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Holds the tokens that came from the lexer, in the order in which they did.
    pub fn refill(&mut self, tokens: &[Token]) {
        self.0.clear();
        let is_lexed = |token: &&Token| token.source != TokenSource::Demoted;
        self.0.extend(tokens.iter().rev().filter(is_lexed));
    }

    /// Drops its tokens, unless the external scanner would have to be asked for one of them again.
    #[inline]
    pub fn give_up(&mut self, grammar: &Grammar) -> bool {
        let is_scanned = |token: &Token| grammar.automaton.mode(token.state).external_set != 0;
        let is_free = !self.0.iter().any(is_scanned);
        if is_free {
            self.clear();
        }
        is_free
    }

    /// The token at `padding_start` in `state`, if it has been lexed already.
    #[inline(always)]
    pub fn take(
        &mut self,
        state: StateId,
        padding_start: u32,
        before: ScanState,
        states: &ScanStates,
    ) -> Option<Token> {
        let token = self.0.pop()?;
        let is_wanted = (token.state, token.padding_start) == (state, padding_start)
            && states.are_equal(token.before, before);
        debug_assert!(is_wanted, "all engines ask for tokens in the same order");
        is_wanted.then_some(token)
    }
}
