//! The Lex of grmtools: on each line a pattern for the `regex` crate, and a quoted name or `;`.

use std::sync::LazyLock;

use regex::Regex;
use regex_syntax::hir::{Hir, HirKind, Look, Repetition};
use regex_syntax::{ParserBuilder, is_meta_character};

use super::Cursor;
use super::code::Code;
use super::flex::add_without_continuation;
use super::yacc::TokenNames;
use crate::grammar::{Effect, Grammar, LexRule};
use crate::lexer::{as_longest_match, map_pattern, parse_regex};
use crate::report::{Fault, Notes, Spot};

static RULE: LazyLock<Regex> = LazyLock::new(|| {
    let rule = r#"^(?:<(?<within>[^>]*)>)?(?<pattern>(?:\\.|[^\\])+?)[ \t]+(?<switch><[+-]?[\w.]+>)?(?:;|'(?<single>\S*)'|"(?<double>\S*)")\s*$"#;
    Regex::new(rule).expect("the pattern is fixed")
});

/// Whether a Lex file is of this dialect: its rules name tokens, and have no code.
pub(super) fn recognises(file: Cursor) -> bool {
    let text = file.rest();
    let rules = text
        .lines()
        .skip_while(|line| !line.starts_with("%%"))
        .skip(1);
    let names_token = |line: &str| !line.trim_end().ends_with(';') && RULE.is_match(line);
    let has_code = |line: &str| line.contains("return") && !RULE.is_match(line);
    text.trim_start().starts_with("%grmtools")
        || (rules.clone().any(names_token) && !rules.clone().any(has_code))
}

pub(super) fn read(
    mut cursor: Cursor,
    grammar: &mut Grammar,
    tokens: &TokenNames,
    notes: &mut Notes,
) -> Result<(), Fault> {
    cursor.take_while(char::is_whitespace);
    let start = cursor.spot();
    if cursor.eat("%grmtools") {
        cursor.take_while(char::is_whitespace);
        Code::Rust.skip_block(&mut cursor)?;
    }
    let settings = Vec::from_iter(cursor.since(start).split(['{', ',', '}']).map(str::trim));
    let is_on = |flag: &str| settings.contains(&flag);
    let is_off = |flag: &str| is_on(&format!("!{flag}"));
    let is_comment = |line: &str| is_on("allow_wholeline_comments") && line.starts_with("//");
    let mut flags = ParserBuilder::new();
    (flags.octal(!is_off("octal")).unicode(!is_off("unicode")))
        .multi_line(!is_off("multi_line"))
        .dot_matches_new_line(!is_off("dot_matches_new_line"))
        .case_insensitive(is_on("case_insensitive"))
        .ignore_whitespace(is_on("ignore_whitespace"))
        .swap_greed(is_on("swap_greed"));

    loop {
        cursor.take_while(char::is_whitespace);
        let before = cursor;
        match cursor.line() {
            line if line.starts_with("%%") => break,
            line if is_comment(line) => {}
            line if ["%s", "%S", "%x", "%X"].iter().any(|d| line.starts_with(d)) => {
                notes.add(before.spot(), "start conditions cannot be carried over");
            }
            _ => return Err(before.expected("a start condition or `%%`")),
        }
    }
    while !cursor.is_at_end() && !cursor.is_at("%%") {
        let (spot, line) = (cursor.spot(), cursor.line());
        if line.trim().is_empty() || is_comment(line) {
            continue;
        }
        let rule = RULE
            .captures(line)
            .filter(|_| !line.starts_with([' ', '\t']));
        let rule = rule.ok_or_else(|| {
            spot.fault("expected a pattern, a space, and then a quoted name or `;`")
        })?;
        if let Some(within) = rule.name("within").map(|m| m.as_str())
            && !within.split(',').any(|name| name.trim() == "INITIAL")
        {
            notes.add(
                spot,
                format!("this rule is left out: it needs the start condition `{within}`"),
            );
            continue;
        }
        let regex = without_lex_escapes(&rule["pattern"], is_on("posix_escapes"));
        let pattern = without_assertions(parse_regex(&regex, &flags, spot)?, spot, notes);
        let pattern = as_longest_match(pattern, spot)?;
        let name = rule.name("single").or(rule.name("double"));
        let effect = match name.map(|m| m.as_str()).filter(|name| !name.is_empty()) {
            None => Effect::Skip(None),
            Some(name) => Effect::Token(match tokens.by_name.get(name) {
                Some(&token) => token,
                None => grammar.add_token(Some(name), spot),
            }),
        };
        let Some(switch) = rule.name("switch") else {
            grammar.add_lex_rule(pattern, effect, spot);
            continue;
        };
        let cause = format!("the switch to the start condition `{}`", switch.as_str());
        let rule = LexRule {
            pattern,
            effect,
            spot,
            ends_input: false,
        };
        add_without_continuation(rule, &cause, grammar, notes)?;
    }
    Ok(())
}

/// Lex lets a backslash stand before any character, and the `regex` crate does not.
fn without_lex_escapes(pattern: &str, is_posix: bool) -> String {
    let mut regex = String::new();
    let mut characters = pattern.chars();
    while let Some(c) = characters.next() {
        match (c == '\\').then(|| characters.next()).flatten() {
            None => regex.push(c),
            Some('b') if is_posix => regex.push_str(r"\x08"),
            Some(c)
                if is_meta_character(c)
                    || c.is_ascii_digit()
                    || "abfnrtvxuUpPdDsSwWAz".contains(c) =>
            {
                regex.extend(['\\', c]);
            }
            Some(c) => regex.push(c),
        }
    }
    regex
}

/// Tokens cannot look around. One idiom needs no more: a lazy run up to the end of the line.
fn without_assertions(pattern: Hir, spot: Spot, notes: &mut Notes) -> Hir {
    let class = |text| regex_syntax::parse(text).unwrap_or_else(|_| Hir::fail());
    if let HirKind::Concat(parts) = pattern.kind()
        && let [before @ .., run, end] = &parts[..]
        && let (HirKind::Repetition(run), HirKind::Look(Look::EndLF)) = (run.kind(), end.kind())
        && (*run.sub == class(".") || (*run.sub == class("(?s).") && !run.greedy))
        && run.max.is_none()
    {
        let rest_of_line = Hir::repetition(Repetition {
            greedy: true,
            ..run.with(class("."))
        });
        return without_assertions(Hir::concat([before, &[rest_of_line]].concat()), spot, notes);
    }
    map_pattern(&pattern, &mut |part| match part.kind() {
        // Each pattern is matched at the start of the remaining text.
        HirKind::Look(Look::Start | Look::StartLF) => Hir::empty(),
        HirKind::Look(_) => {
            notes.add(
                spot,
                r"this pattern's `$` or `\b` is left out: a token cannot look around",
            );
            Hir::empty()
        }
        _ => part,
    })
}
