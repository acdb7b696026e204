//! Judges a derivation by the indentation of the text.
//!
//! A lost bracket seldom makes an error where it was lost. But the text was indented for the derivation
//! that has it, so the other derivations *offend* against habits that writers of nearly every language
//! keep:
//!
//! - A line does not start to the left of the construct that comes before it on the stack.
//! - The elements of a list that start lines stand under one another.
//! - A closer that starts a line stands under the line on which its construct began.
//! - A closing quote does not start a line.
//!
//! Labels and the like offend too, but in all derivations alike, and only differences count.

use super::super::lexicon::{self, Role};
use super::stacks::{Stacks, Top};
use crate::ids::StateId;
use crate::language::Grammar;
use crate::lex::{Lexer, Token};
use crate::position::Extent;

/// Where an entry of the stack began.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Indent {
    /// The indentation of its line.
    pub line: u16,
    /// That of the line which that one continues, as the second line of a long condition does.
    pub outer: u16,
    starts_line: bool,
}

impl Indent {
    /// For what began before the search did.
    pub const UNKNOWN: Self = Self {
        line: u16::MAX,
        outer: u16::MAX,
        starts_line: false,
    };

    /// That of a list which began before the search did, given that of its last element.
    pub fn of_list(self) -> Self {
        if self.starts_line {
            self
        } else {
            Self::UNKNOWN
        }
    }

    pub fn is_known(self) -> bool {
        self.outer != u16::MAX
    }

    /// That of a token on a line that is indented by `line`, which is shifted onto `below`.
    pub fn of(line: u16, starts_line: bool, below: Self) -> Self {
        let outer = if starts_line || !below.is_known() {
            line
        } else {
            below.outer.min(line)
        };
        Self {
            line,
            outer,
            starts_line,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Offence {
    /// The line starts to the left of something that is still open, at this depth of the stack.
    Outdented(u32),
    /// It starts with a closer that is to the left of its opener's line.
    CloserTooShallow,
    /// It starts with a closer that is to the right of its opener's line.
    CloserTooDeep,
    /// It starts with an element that is to the right of those before it in a list.
    Indented,
    /// It starts with a closing quote.
    StringRunsOn,
}

/// The column of a token, if it is the first thing on its line.
pub(super) fn opening_column(lexer: &mut Lexer<'_>, token: &Token) -> Option<u16> {
    if token.start == token.end {
        return None;
    }
    let before = lexer
        .input
        .reader
        .window(token.padding_start.wrapping_sub(1));
    let padding = before.get(..=(token.start - token.padding_start) as usize);
    if padding.is_some_and(|padding| !padding.contains(&b'\n')) {
        return None;
    }
    let Extent { row, mut column } = lexer.input.reader.source().point(token.start);
    if column > token.start - token.padding_start {
        return None;
    }
    if (row, token.padding_start) == (0, 0) {
        // A byte order mark is no indentation.
        lexer.input.reader.begin(0);
        column = column.saturating_sub(lexer.input.reader.position);
    }
    lexer.input.reader.seek(token.start);
    let is_blank = matches!(lexer.input.reader.character(), 0x09..=0x0D | 0x20);
    (!is_blank).then(|| column.min(u32::from(u16::MAX - 1)) as u16)
}

/// Judges a token that starts a line at `column`, and is shifted onto `below` into `state`.
pub(super) fn judge(
    grammar: &Grammar,
    stacks: &Stacks,
    (below, state): (Top, StateId),
    role: Role,
    column: u16,
) -> Option<Offence> {
    let may_close = matches!(role, Role::Closer | Role::Keyword | Role::Quote);
    let length = match may_close {
        true => lexicon::state_facts(grammar, state).most_children,
        false => 0,
    };
    if length > 1 {
        let (_, opener) = stacks.pop(below, usize::from(length) - 1);
        return match column {
            _ if role == Role::Quote => Some(Offence::StringRunsOn),
            _ if !opener.is_known() => None,
            _ if column < opener.outer => Some(Offence::CloserTooShallow),
            _ if column > opener.line => Some(Offence::CloserTooDeep),
            _ => None,
        };
    }
    let last = &stacks[below];
    let is_aligned_list = || last.indent.starts_line && lexicon::is_in_list(grammar, last.state);
    match column {
        _ if role == Role::Closer || !last.indent.is_known() => None,
        _ if column < last.indent.outer => Some(Offence::Outdented(last.depth)),
        _ if column > last.indent.line && is_aligned_list() => Some(Offence::Indented),
        _ => None,
    }
}
