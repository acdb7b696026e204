//! Asking the external scanner for a token.

use super::{Lexer, ScanState, Stalls, Token, TokenSource};
use crate::language::ERROR_STATE;
use crate::parse::Needs;

impl Lexer<'_> {
    /// Tries the external scanner at `at`.
    #[inline]
    pub(super) fn scan(
        &mut self,
        token: &mut Token,
        external_set: u16,
        at: u32,
        stalls: Stalls,
    ) -> bool {
        external_set != 0 && {
            self.reader.begin(at);
            let is_found = self.call_scanner(token.before, external_set);
            self.take_scanned(token, is_found, at, stalls)
        }
    }

    #[inline(always)]
    pub(super) fn call_scanner(&mut self, from: ScanState, external_set: u16) -> bool {
        let valid = self.grammar.automaton.external_set(external_set);
        (self.scanner.as_mut())
            .is_some_and(|scanner| scanner.scan(&mut self.reader, self.states.get(from), valid))
    }

    /// Deals with the outcome of a scan at `at`, and returns whether that gave a token.
    #[inline(always)]
    pub(super) fn take_scanned(
        &mut self,
        token: &mut Token,
        is_found: bool,
        at: u32,
        stalls: Stalls,
    ) -> bool {
        self.furthest = self.furthest.max(self.reader.position);
        if std::mem::take(&mut self.reader.column_used) {
            self.notes.add(
                at,
                Needs {
                    column: true,
                    ..Needs::NOTHING
                },
            );
        }
        let Some(scanner) = self.scanner.as_mut().filter(|_| is_found) else {
            return false;
        };
        let (bytes, saved) = (scanner.save(), self.states.get(token.before));
        let externals = &self.grammar.vocabulary.external_tokens;
        let Some(&symbol) = externals.get(usize::from(self.reader.result_symbol())) else {
            return false;
        };
        let (start, end) = self.reader.finish();
        let is_unchanged = bytes.len() == saved.len() && (bytes.is_empty() || bytes == saved);
        if end <= at || (start == end && end <= self.reader.first_included(at)) {
            let is_idle = || {
                stalls != Stalls::Allowed
                    || token.state == ERROR_STATE
                    || self.grammar.shift_target(token.state, symbol) == token.state
            };
            if stalls == Stalls::Refused || (is_unchanged && is_idle()) {
                return false;
            }
        }
        if !is_unchanged {
            token.after = self.states.add(bytes);
        }
        (token.symbol, token.source) = (symbol, TokenSource::Scanner);
        (token.start, token.end) = (start.max(token.lead), end.max(token.lead));
        true
    }
}
