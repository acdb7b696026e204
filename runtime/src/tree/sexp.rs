//! Trees as S-expressions.

use std::fmt::Write;

use super::Node;
use super::place::Place;
use super::walk::Walk;
use crate::ids::FieldId;
use crate::language::Grammar;

pub(super) fn write(node: Node<'_>) -> String {
    let grammar = node.grammar();
    let is_printed = |walk: &Walk<'_>| match walk.at.place.data() {
        _ if walk.at.place.linked().is_some() => false,
        data => data.is_missing() || (!data.is_special() && grammar.kind(data.kind).named),
    };
    let mut text = String::new();
    let mut walk = Walk::new(node.place);
    loop {
        let data = walk.at.place.data();
        let is_top = walk.above.is_empty();
        let field = if is_top {
            FieldId::NONE
        } else {
            data.field(walk.at.field)
        };
        let is_open = is_top || is_printed(&walk);
        if is_open {
            if !is_top {
                text.push(' ');
            }
            if let Some(name) = grammar.field_name(field) {
                text.extend([name, ": "]);
            }
            open(&mut text, grammar, walk.at.place);
        }
        if walk.down() {
            // What stands in the place of a node that is not printed takes over its field.
            walk.at.field = if is_open { FieldId::NONE } else { field };
            continue;
        }
        loop {
            if walk.above.is_empty() || is_printed(&walk) {
                text.push(')');
            }
            if walk.forward() {
                break;
            }
            if !walk.up() {
                return text;
            }
        }
    }
}

fn open(text: &mut String, grammar: &Grammar, place: Place<'_>) {
    let data = place.data();
    if let Some(character) = data.unrecognised_character()
        && place.start_byte() < place.end_byte()
    {
        text.push_str("(UNEXPECTED ");
        // Writing to a string cannot fail.
        let _ = match u8::try_from(character) {
            Ok(0) => write!(text, r"'\0'"),
            Ok(byte @ (b'\n' | b'\t' | b'\r')) => write!(text, "'{}'", byte.escape_ascii()),
            Ok(byte @ b' '..=b'~') => write!(text, "'{}'", char::from(byte)),
            _ if character < 0 => write!(text, "INVALID"),
            _ => write!(text, "{character}"),
        };
        return;
    }
    let raw = grammar.provenances.symbol(data.provenance);
    let symbol = if data.is_special() { raw } else { data.kind };
    let name = grammar.name(symbol).unwrap_or_default();
    let is_bare = grammar.kind(symbol).named
        || if data.is_missing() {
            grammar.kind(raw).named
        } else {
            symbol != raw || data.size() > 0
        };
    let quote = if is_bare { "" } else { "\"" };
    text.extend([
        if data.is_missing() { "(MISSING " } else { "(" },
        quote,
        name,
        quote,
    ]);
}

/// Lays out a one-line S-expression with a node on each line, two spaces to a level.
///
/// ```
/// let text = treewright::format_sexp(r#"(pair key: (string) (MISSING ")"))"#, 0);
/// assert_eq!(text, "(pair\n  key: (string)\n  (MISSING \")\"))");
/// ```
#[must_use]
pub fn format_sexp(sexp: &str, initial_indent_level: usize) -> String {
    let mut text = String::new();
    let mut level = initial_indent_level;
    let mut previous = "";
    let mut rest = sexp.trim_start();
    while !rest.is_empty() {
        let is_quoted = matches!(previous, "(MISSING" | "(UNEXPECTED");
        let (word, after) = rest.split_at(word_length(rest, is_quoted));
        if word == ")" {
            level = level.saturating_sub(1);
        } else if previous.ends_with(':') || !(word.starts_with('(') || word.ends_with(':')) {
            text.push(' ');
        } else if level > 0 {
            text.push('\n');
            text.extend(std::iter::repeat_n("  ", level));
        }
        level += usize::from(word.starts_with('('));
        text.push_str(word);
        (previous, rest) = (word, after.trim_start());
    }
    text
}

/// The length of the first word of `text`, which may be a quoted token or character.
fn word_length(text: &str, is_quoted: bool) -> usize {
    let ends_word = |at: usize| text[at..].starts_with([')', ' ']) || at == text.len();
    match text.chars().next() {
        Some(')') => 1,
        Some(quote @ ('"' | '\'')) if is_quoted => (text.match_indices(quote))
            .map(|(at, _)| at + 1)
            .find(|&end| end > 2 && ends_word(end))
            .unwrap_or(text.len()),
        _ => text
            .find(|c: char| c == ')' || c.is_whitespace())
            .unwrap_or(text.len()),
    }
}
