//! Asking the external scanner for a token.

use super::{Dependencies, EmptyTokens, Lexer, ScanState, Token, TokenSource};
use crate::ids::SymbolId;
use crate::language::ERROR_STATE;

impl Lexer<'_> {
    /// Tries the external scanner at `at`.
    #[inline]
    pub(super) fn scan(
        &mut self,
        token: &mut Token,
        external_set: u16,
        at: u32,
        empty_tokens: EmptyTokens,
    ) -> bool {
        external_set != 0 && {
            self.input.reader.begin(at);
            let is_found = self.call_scanner(token.before, external_set);
            self.take_scanned(token, is_found, at, empty_tokens)
        }
    }

    #[inline(always)]
    pub(super) fn call_scanner(&mut self, from: ScanState, external_set: u16) -> bool {
        let valid = self.input.grammar.automaton.external_set(external_set);
        (self.scanner.as_mut()).is_some_and(|scanner| {
            scanner.scan(&mut self.input.reader, self.input.states.get(from), valid)
        })
    }

    /// Deals with the outcome of a scan at `at`, and returns whether that gave a token.
    #[inline(always)]
    pub(super) fn take_scanned(
        &mut self,
        token: &mut Token,
        is_found: bool,
        at: u32,
        empty_tokens: EmptyTokens,
    ) -> bool {
        self.furthest = self.furthest.max(self.input.reader.position);
        if std::mem::take(&mut self.input.reader.column_used) {
            self.input.dependencies.add(
                at,
                Dependencies {
                    column: true,
                    ..Dependencies::NOTHING
                },
            );
        }
        let Some(scanner) = self.scanner.as_mut().filter(|_| is_found) else {
            return false;
        };
        let (bytes, saved) = (scanner.save(), self.input.states.get(token.before));
        let externals = &self.input.grammar.vocabulary.external_tokens;
        let Some(symbol) = externals
            .get(usize::from(self.input.reader.result_symbol()))
            .map(|&it| SymbolId(it))
        else {
            return false;
        };
        let (start, end) = self.input.reader.finish();
        let is_unchanged = bytes.len() == saved.len() && (bytes.is_empty() || bytes == saved);
        if end <= at || (start == end && end <= self.input.reader.first_included(at)) {
            let is_idle = || {
                empty_tokens != EmptyTokens::Allowed
                    || token.state == ERROR_STATE
                    || self.input.grammar.shift_target(token.state, symbol) == token.state
            };
            if empty_tokens == EmptyTokens::Refused || (is_unchanged && is_idle()) {
                return false;
            }
        }
        if !is_unchanged {
            token.after = self.input.states.add(bytes);
        }
        (token.symbol, token.source) = (symbol, TokenSource::Scanner);
        (token.start, token.end) = (start.max(token.padding_start), end.max(token.padding_start));
        true
    }
}
