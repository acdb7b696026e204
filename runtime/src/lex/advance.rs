//! The order in which a token is looked for, with the usual outcome first.

use treewright_tables::{LexStateId, StateId, SymbolId};

use super::table::{Begun, Match, Opened};
use super::{Lexer, Recognisers, ScanState, Stalls, Token, TokenSource, USUAL_LOOKAHEAD};
use crate::language::Grammar;
use crate::parse::Needs;

/// How to lex in some parse state, in few enough bits to be kept with the shift that leads there. Its
/// parts always come from [`Way::of`], for the grammar that it is used with.
#[derive(Clone, Copy)]
pub(crate) struct Way {
    /// With an external set below [`Self::SLOW`], the grammar's main table has this state.
    pub lex_state: LexStateId,
    pub external_set: u8,
}

impl Way {
    /// In place of an external set: the state's mode must be looked up.
    const SLOW: u8 = u8::MAX - 1;
    const ENDS_EXTRA: u8 = u8::MAX;

    #[inline]
    pub fn of(grammar: &Grammar, state: StateId) -> Self {
        let mode = grammar.automaton.mode(state);
        let has_table = matches!(
            grammar.recognisers(),
            Some(Recognisers::Tables(tables)) if tables.main.has_state(mode.lex_state)
        );
        let external_set = if mode.ends_extra() {
            Self::ENDS_EXTRA
        } else if has_table {
            mode.external_set.min(Self::SLOW.into()) as u8
        } else {
            Self::SLOW
        };
        Self {
            lex_state: mode.lex_state,
            external_set,
        }
    }

    #[inline]
    pub fn ends_extra(self) -> bool {
        self.external_set == Self::ENDS_EXTRA
    }
}

impl Lexer<'_> {
    /// Replaces `token` by the one that follows it in `state`, which does not end an extra. Only its
    /// `end` and `after` are read. Returns the new one's symbol if it is ordinary: if it is recognised
    /// and does not stall.
    #[inline(always)]
    pub fn advance(&mut self, token: &mut Token, state: StateId, way: Way) -> Option<SymbolId> {
        let lead = token.end;
        (token.state, token.lead, token.before) = (state, lead, token.after);
        if way.external_set != 0 {
            if way.external_set >= Way::SLOW {
                return self.advance_slowly(token, Stalls::Allowed);
            }
            self.reader.begin(lead);
            let is_found = self.call_scanner(token.before, way.external_set.into());
            if is_found || self.reader.position > lead + USUAL_LOOKAHEAD || self.reader.column_used
            {
                return self.follow_scan(token, is_found, way.lex_state);
            }
        }
        let Some(text) = self.reader.ample(lead) else {
            return self.conclude(token, false, way.lex_state, Stalls::Allowed);
        };
        // SAFETY: a way that is not slow was made for this grammar's tables.
        let (tables, opened) = unsafe {
            let tables = self.tables.unwrap_unchecked();
            (tables, tables.main.open(text, way.lex_state))
        };
        let Match { symbol, start, end } = match opened {
            Opened::Whole(found) => found,
            Opened::Begun(begun) => return self.go_on(token, way.lex_state, begun),
        };
        (token.symbol, token.source) = (symbol, TokenSource::Lexer);
        (token.start, token.end) = (lead + start as u32, lead + end as u32);
        if symbol == self.word && tables.filter.may_be_keyword(&text[start..end]) {
            self.check_word(token);
            return Some(token.symbol);
        }
        Some(symbol)
    }

    /// Ends [`Self::advance`] for a token that its opening has not.
    #[inline(never)]
    fn go_on(
        &mut self,
        token: &mut Token,
        lex_state: LexStateId,
        begun: Begun,
    ) -> Option<SymbolId> {
        if self.run(token, lex_state, begun) {
            Some(token.symbol)
        } else {
            self.conclude(token, false, lex_state, Stalls::Allowed)
        }
    }

    /// The same for any state and stalls, once the token has its state, lead and scanner's state.
    #[inline(never)]
    fn advance_slowly(&mut self, token: &mut Token, stalls: Stalls) -> Option<SymbolId> {
        let mode = self.grammar.automaton.mode(token.state);
        let is_scanned = self.scan(token, mode.external_set, token.lead, stalls);
        self.conclude(token, is_scanned, mode.lex_state, stalls)
    }

    #[inline(never)]
    fn follow_scan(
        &mut self,
        token: &mut Token,
        is_found: bool,
        lex_state: LexStateId,
    ) -> Option<SymbolId> {
        let is_scanned = self.take_scanned(token, is_found, token.lead, Stalls::Allowed);
        if is_scanned && self.furthest <= token.end + USUAL_LOOKAHEAD {
            return (token.end != token.lead).then_some(token.symbol);
        }
        self.conclude(token, is_scanned, lex_state, Stalls::Allowed)
    }

    /// Ends [`Self::advance`] once the scanner has had its turn, whatever comes up.
    #[inline(never)]
    fn conclude(
        &mut self,
        token: &mut Token,
        is_scanned: bool,
        lex_state: LexStateId,
        stalls: Stalls,
    ) -> Option<SymbolId> {
        let is_found = is_scanned || self.recognise(token, lex_state, stalls);
        if !is_found {
            *token = self.next_after_error(*token, stalls);
        }
        if self.furthest > token.end + USUAL_LOOKAHEAD {
            self.note(token.start);
        }
        (is_found && token.end != token.lead).then_some(token.symbol)
    }

    /// [`Self::advance`] for all callers but the deterministic loop.
    #[inline(never)]
    pub fn advance_out_of_line(&mut self, token: &mut Token, state: StateId, stalls: Stalls) {
        if stalls == Stalls::Allowed {
            self.advance(token, state, Way::of(self.grammar, state));
        } else {
            (token.state, token.lead, token.before) = (state, token.end, token.after);
            self.advance_slowly(token, stalls);
        }
    }

    /// The token at `lead` in `state`, which does not end an extra.
    #[inline]
    pub fn next(&mut self, state: StateId, lead: u32, before: ScanState, stalls: Stalls) -> Token {
        let mut token = Token {
            end: lead,
            after: before,
            ..Token::default()
        };
        self.advance_out_of_line(&mut token, state, stalls);
        token
    }

    #[cold]
    pub(super) fn note(&mut self, position: u32) {
        let reach = std::mem::take(&mut self.furthest);
        self.notes.add(
            position,
            Needs {
                reach,
                ..Needs::NOTHING
            },
        );
    }
}
