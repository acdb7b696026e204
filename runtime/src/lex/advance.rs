//! The order in which a token is looked for. Each step handles the usual case and passes on the rest.
//!
//! ```text
//! advance ─ the scanner found a token ───────────▶ after_scanner
//!    │ ─ the start table has the whole token ────▶ done
//!    │ ─ the start table has only its first step ▶ finish_begun, which runs the DFA in the window
//!    ▼ anything else
//! finish_slowly ▶ try_built_in, which widens the window and learns ▶ try_through_reader ▶ next_after_error
//! ```
//!
//! A compiled lexer is called through the reader, for each token that its tables have not learnt.

use super::table::{Begun, Match, Started};
use super::{Dependencies, EmptyTokens, Lexer, ScanState, Token, TokenSource, USUAL_LOOKAHEAD};
use crate::fast_path::FastPath;
use crate::ids::{LexStateId, StateId, SymbolId};
use crate::language::packed_action::PackedLexMode;

impl Lexer<'_> {
    /// Replaces `token` by the one that follows it in `state`, which must not end an extra. Only the
    /// old token's `end` and `after` are read. Returns the new symbol, unless the token is unrecognised
    /// or empty. A caller who knows that the text is `UTF8` saves a few instructions.
    #[inline(always)]
    pub fn advance<const UTF8: bool>(
        &mut self,
        token: &mut Token,
        state: StateId,
        mode: PackedLexMode,
    ) -> Option<SymbolId> {
        let padding_start = token.end;
        (token.state, token.padding_start, token.before) = (state, padding_start, token.after);
        if mode.external_set != 0 {
            if mode.external_set >= PackedLexMode::SLOW {
                return self.advance_in_any_mode(token, EmptyTokens::Allowed);
            }
            self.input.reader.begin_as::<UTF8>(padding_start);
            let is_found = self.call_scanner(token.before, mode.external_set.into());
            if is_found
                || self.input.reader.position > padding_start + USUAL_LOOKAHEAD
                || self.input.reader.column_used
            {
                return self.after_scanner(token, is_found, mode.lex_state);
            }
        }
        let (Some(text), Some(tables)) = (
            self.input.reader.min_lookahead::<UTF8>(padding_start),
            self.tables,
        ) else {
            return self.finish_slowly(token, false, mode.lex_state, EmptyTokens::Allowed);
        };
        if !FastPath::StartTable.is_on() {
            return self.finish_begun::<UTF8>(token, mode.lex_state, Begun::NOT);
        }
        let Match { symbol, start, end } = match tables.main.start_token(text, mode.lex_state) {
            Started::Whole(found) => found,
            Started::Begun(begun) => {
                return self.finish_begun::<UTF8>(token, mode.lex_state, begun);
            }
        };
        (token.symbol, token.source) = (symbol, TokenSource::Lexer);
        let shift = self.input.reader.shift::<UTF8>();
        [token.start, token.end] =
            [start, end].map(|index| padding_start + ((index as u32) << shift));
        if symbol == self.word && tables.filter.may_be_keyword(&text[start..end]) {
            self.check_word(token);
            return Some(token.symbol);
        }
        Some(symbol)
    }

    /// Finishes a token that the start table did not. The DFA goes on from `begun`, or starts afresh if no step
    /// was taken. Unusual tokens go to `finish_slowly`.
    #[inline(never)]
    fn finish_begun<const UTF8: bool>(
        &mut self,
        token: &mut Token,
        lex_state: LexStateId,
        begun: Begun,
    ) -> Option<SymbolId> {
        if self.try_in_window::<UTF8>(token, lex_state, begun).is_ok() {
            Some(token.symbol)
        } else {
            self.finish_slowly(token, false, lex_state, EmptyTokens::Allowed)
        }
    }

    /// Like [`Self::advance`], for any lex mode and any rule on empty tokens. The caller has set the
    /// token's `state`, `padding_start` and `before`.
    #[inline(never)]
    fn advance_in_any_mode(
        &mut self,
        token: &mut Token,
        empty_tokens: EmptyTokens,
    ) -> Option<SymbolId> {
        let mode = self.input.grammar.automaton.mode(token.state);
        let is_scanned = self.scan(token, mode.external_set, token.padding_start, empty_tokens);
        self.finish_slowly(token, is_scanned, mode.lex_state, empty_tokens)
    }

    #[inline(never)]
    fn after_scanner(
        &mut self,
        token: &mut Token,
        is_found: bool,
        lex_state: LexStateId,
    ) -> Option<SymbolId> {
        let is_scanned =
            self.take_scanned(token, is_found, token.padding_start, EmptyTokens::Allowed);
        if is_scanned && self.furthest <= token.end + USUAL_LOOKAHEAD {
            return (token.end != token.padding_start).then_some(token.symbol);
        }
        self.finish_slowly(token, is_scanned, lex_state, EmptyTokens::Allowed)
    }

    /// Tries the built-in lexer unless the scanner has found a token, and then the lexers of the error
    /// state.
    #[inline(never)]
    fn finish_slowly(
        &mut self,
        token: &mut Token,
        is_scanned: bool,
        lex_state: LexStateId,
        empty_tokens: EmptyTokens,
    ) -> Option<SymbolId> {
        let is_found = is_scanned || self.try_built_in(token, lex_state, empty_tokens);
        if !is_found {
            *token = self.next_after_error(*token, empty_tokens);
        }
        if self.furthest > token.end + USUAL_LOOKAHEAD {
            self.note_lookahead(token.start);
        }
        (is_found && token.end != token.padding_start).then_some(token.symbol)
    }

    /// [`Self::advance`] for all callers but the LR loop.
    #[inline(never)]
    pub fn advance_out_of_line(
        &mut self,
        token: &mut Token,
        state: StateId,
        empty_tokens: EmptyTokens,
    ) {
        if empty_tokens == EmptyTokens::Allowed {
            self.advance::<false>(token, state, PackedLexMode::of(self.input.grammar, state));
        } else {
            (token.state, token.padding_start, token.before) = (state, token.end, token.after);
            self.advance_in_any_mode(token, empty_tokens);
        }
    }

    /// The token at `padding_start` in `state`, which does not end an extra.
    #[inline]
    pub fn next(
        &mut self,
        state: StateId,
        padding_start: u32,
        before: ScanState,
        empty_tokens: EmptyTokens,
    ) -> Token {
        let mut token = Token {
            end: padding_start,
            after: before,
            ..Token::default()
        };
        self.advance_out_of_line(&mut token, state, empty_tokens);
        token
    }

    /// Forgets how far the last tokens looked ahead, if the parse does not depend on them.
    #[cfg(feature = "repair")]
    pub fn forget_lookahead(&mut self) {
        self.furthest = 0;
    }

    #[cold]
    pub(super) fn note_lookahead(&mut self, position: u32) {
        let lookahead_end = std::mem::take(&mut self.furthest);
        self.input.dependencies.add(
            position,
            Dependencies {
                lookahead_end,
                ..Dependencies::NOTHING
            },
        );
    }
}
