//! The repairs that have been chosen, as edits for the parser to make in the stream of tokens.

use std::ops::RangeInclusive;

use crate::language::Grammar;
use crate::lex::{ScanState, ScanStates, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EditKind {
    /// Take this token, which has no text.
    Insert,
    /// Pass over this token.
    Delete,
    /// Take this token in place of a longer one, such as the text of a string that was not closed.
    Cut,
}

/// Something to do, in place of lexing, where the padding of `token` starts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TokenEdit {
    pub kind: EditKind,
    /// Whether the tokens without text that the parser can take there, such as indents, come first.
    pub is_late: bool,
    pub token: Token,
}

/// An edit that outlasts a rewind, as the ids of scanner states do not.
struct StoredEdit {
    edit: TokenEdit,
    /// The scanner's state after it, if it changes that.
    scanner: Option<Box<[u8]>>,
}

/// The edits that repair one error.
pub(super) struct Fix {
    forced_range: RangeInclusive<u32>,
    edits: Vec<StoredEdit>,
}

impl Fix {
    /// `forced_start` is the start of the last token before the edits. The LR loop must stop short of
    /// that, or it would go on to make reductions for the wrong lookahead.
    pub fn new(forced_start: u32, edits: &[TokenEdit], states: &ScanStates) -> Self {
        let store = |&edit: &TokenEdit| StoredEdit {
            edit,
            scanner: (edit.token.before != edit.token.after)
                .then(|| states.get(edit.token.after).into()),
        };
        let end = edits.last().map_or(0, |edit| edit.token.end);
        Self {
            forced_range: forced_start..=end.max(forced_start),
            edits: edits.iter().map(store).collect(),
        }
    }
}

#[derive(Default)]
pub(crate) struct Script {
    /// In the order of the text.
    edits: Vec<StoredEdit>,
    /// For each fix, the stretch that only the GLR engine may parse.
    forced_ranges: Vec<RangeInclusive<u32>>,
}

impl Script {
    pub(super) fn clear(&mut self) {
        self.edits.clear();
        self.forced_ranges.clear();
    }

    pub(super) fn add(&mut self, fix: Fix) {
        let padding_start = fix
            .edits
            .first()
            .map_or(0, |first| first.edit.token.padding_start);
        let at = self.cursor_at(padding_start) as usize;
        self.edits.splice(at..at, fix.edits);
        let at = (self.forced_ranges)
            .partition_point(|forced_range| forced_range.end() <= fix.forced_range.end());
        self.forced_ranges.insert(at, fix.forced_range);
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }

    /// The start of the first forced range that does not end before `position`.
    #[inline]
    pub fn next_forced(&self, position: u32) -> u32 {
        let next = self.forced_from(position).first();
        next.map_or(u32::MAX, |forced_range| *forced_range.start())
    }

    /// The forced ranges that do not end before `position`.
    #[inline]
    pub(super) fn forced_from(&self, position: u32) -> &[RangeInclusive<u32>] {
        &self.forced_ranges[self
            .forced_ranges
            .partition_point(|it| *it.end() < position)..]
    }

    /// The edits for a parser at `position`, each with the scanner's state after it if it changes that.
    pub(super) fn edits_from(
        &self,
        position: u32,
    ) -> impl Iterator<Item = (&TokenEdit, Option<&[u8]>)> {
        let edits = self.edits[self.cursor_at(position) as usize..].iter();
        edits.map(|stored| (&stored.edit, stored.scanner.as_deref()))
    }

    /// The index of the first edit for a parser at `position`.
    #[inline]
    pub fn cursor_at(&self, position: u32) -> u32 {
        (self.edits).partition_point(|stored| stored.edit.token.padding_start < position) as u32
    }

    /// Moves `cursor` on to the next edit, and says whether that comes in place of `next`.
    #[inline]
    pub fn is_due(&self, cursor: &mut u32, next: &Token, grammar: &Grammar) -> bool {
        while let Some(StoredEdit { edit, .. }) = self.edits.get(*cursor as usize) {
            if edit.token.padding_start >= next.padding_start {
                return edit.token.padding_start == next.padding_start
                    && !(edit.is_late && is_valid_empty_token(next, grammar));
            }
            *cursor += 1;
        }
        false
    }

    /// The edit at `cursor`, for a parser whose scanner is in the state `before`.
    pub fn edit(&self, cursor: u32, before: ScanState, states: &mut ScanStates) -> TokenEdit {
        let StoredEdit { edit, scanner } = &self.edits[cursor as usize];
        let after = scanner.as_ref().map_or(before, |bytes| states.add(bytes));
        let token = Token {
            before,
            after,
            ..edit.token
        };
        TokenEdit { token, ..*edit }
    }
}

/// Whether a token has no text, and is of use in the state that it was lexed in.
pub(super) fn is_valid_empty_token(token: &Token, grammar: &Grammar) -> bool {
    token.is_empty() && !grammar.action(token.state, token.symbol).is_error()
}
