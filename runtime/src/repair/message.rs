//! Diagnostics in words. Whatever the text and the grammar hold, they have no control characters.

use std::fmt::{self, Display, Formatter, Write};

use super::diagnostic::{Construct, Diagnostic, Repair, RepairEdit, RepairKind, Terminal};
use crate::ids::SymbolId;
use crate::language::{END_OF_INPUT, ERROR};

/// How many expected tokens are listed in full, and how many of a longer list.
const SHORT_LIST: usize = 6;
const SHOWN_OF_LONG_LIST: usize = 4;
/// What is most worth naming in a long list: closers, and then separators.
const ENDINGS: [&str; 6] = ["`)`", "`]`", "`}`", "`,`", "`;`", "`:`"];
/// How many of a repair's insertions or deletions are named.
const SHOWN_EDITS: usize = 8;

/// Text between backticks.
struct Code<'a>(&'a str);

impl Display for Code<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (open, close) = if self.0.contains('`') {
            ("`` ", " ``")
        } else {
            ("`", "`")
        };
        out.write_str(open)?;
        write_safely(out, self.0.chars())?;
        out.write_str(close)
    }
}

fn write_safely(out: &mut Formatter<'_>, mut text: impl Iterator<Item = char>) -> fmt::Result {
    // Rust escapes what cannot be seen, such as a change of direction or a space without width.
    text.try_for_each(|character| match character {
        '\\' | '"' | '\'' => out.write_char(character),
        _ => write!(out, "{}", character.escape_debug()),
    })
}

/// A rule's name as words.
struct Words<'a>(&'a str);

impl Display for Words<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let name = self.0.trim_matches('_').chars();
        write_safely(out, name.map(|it| if it == '_' { ' ' } else { it }))
    }
}

impl Display for Terminal {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match (SymbolId(self.kind_id), self.kind.as_str()) {
            (END_OF_INPUT, _) => out.write_str("end of input"),
            (ERROR, _) => out.write_str("unrecognised text"),
            (_, "\n" | "\r\n") => out.write_str("line break"),
            _ if self.is_named => Words(&self.kind).fmt(out),
            _ => Code(&self.kind).fmt(out),
        }
    }
}

impl Display for Construct {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        Words(&self.kind).fmt(out)
    }
}

/// A token that is in the text.
fn present(token: &Terminal, text: &str) -> String {
    match text.trim() {
        "" if text.ends_with(['\r', '\n']) => "line break".to_owned(),
        "" if text.is_empty() => token.to_string(),
        "" => Code(text).to_string(),
        trimmed => Code(trimmed).to_string(),
    }
}

impl Diagnostic {
    /// What was expected, in words: `` `,` or `]` ``. A long list is cut short. It is empty if nothing is
    /// known.
    #[must_use]
    pub fn expectation(&self) -> String {
        let mut names: Vec<String> = Vec::new();
        for name in self.expected.iter().map(Terminal::to_string) {
            names.extend((!names.contains(&name)).then_some(name));
        }
        // Some grammars write this for the end of input.
        names.retain(|name| name != "`\\0`");
        let count = names.len();
        if count > SHORT_LIST {
            let edits = self.repairs.iter().take(1).flat_map(|best| &best.edits);
            let mut inserted = edits.filter(|edit| edit.kind == RepairKind::Insert);
            let lacking = inserted.next().filter(|edit| !edit.token.is_named);
            let lacking = lacking.map(|edit| edit.token.to_string());
            let telling = match self.expected_rule {
                Some(_) => &ENDINGS[..3],
                None => &ENDINGS[..],
            };
            let is_telling =
                |name: &String| telling.contains(&name.as_str()) || Some(name) == lacking.as_ref();
            if self.expected_rule.is_some() || names.iter().any(is_telling) {
                names.retain(is_telling);
            }
            names.truncate(SHOWN_OF_LONG_LIST);
            match &self.expected_rule {
                Some(rule) => names.insert(0, Words(rule).to_string()),
                None => names.push(format!("one of {} others", count - names.len())),
            }
        }
        match names.split_last() {
            Some((last, rest @ [_, ..])) => format!("{} or {last}", rest.join(", ")),
            _ => names.concat(),
        }
    }
}

impl Display for Diagnostic {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let found = present(&self.found, &self.found_text);
        match self.expectation() {
            expected if expected.is_empty() => write!(out, "unexpected {found}"),
            expected => write!(out, "expected {expected}, found {found}"),
        }
    }
}

impl Repair {
    /// The tokens that it inserts or deletes, in words.
    fn tokens(&self, kind: RepairKind) -> String {
        let name = |edit: &RepairEdit| {
            let is_example = edit.token_text.contains(char::is_alphanumeric)
                || matches!(edit.token_text.as_str(), "\"\"" | "''" | "");
            match kind {
                RepairKind::Insert if !edit.token.is_named || is_example => edit.token.to_string(),
                _ => present(&edit.token, &edit.token_text),
            }
        };
        let mut edits = self.edits.iter().filter(|edit| edit.kind == kind);
        let mut names: Vec<_> = edits.by_ref().take(SHOWN_EDITS).map(name).collect();
        let rest = edits.count();
        names.extend((rest > 0).then(|| format!("and {rest} more")));
        names.join(" ")
    }
}

impl Display for Repair {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match [RepairKind::Delete, RepairKind::Insert].map(|kind| self.tokens(kind)) {
            [old, new] if old.is_empty() => write!(out, "insert {new}"),
            [old, new] if new.is_empty() => write!(out, "delete {old}"),
            [old, new] => write!(out, "replace {old} with {new}"),
        }
    }
}
