//! The Lex of grmtools: on each line a pattern for the `regex` crate, and a quoted name or `;`.

use std::sync::LazyLock;

use regex::Regex;
use regex_syntax::hir::{Hir, HirKind, Look};
use regex_syntax::{ParserBuilder, is_meta_character};

use super::Cursor;
use super::code::Code;
use super::yacc::TokenNames;
use crate::conditions::{Actions, ConditionId, Gives, ScanRule, Scanner, Setting, Step, add_lexer};
use crate::grammar::Grammar;
use crate::lexer::{as_longest_match, map_pattern, parse_regex};
use crate::report::{Fault, Notes, Spot};

static RULE: LazyLock<Regex> = LazyLock::new(|| {
    let rule = r#"^(?:<(?<within>[^>]*)>)?(?<pattern>(?:\\.|[^\\])+?)[ \t]+(?:<(?<sign>[+-])?(?<target>[\w.]+)>)?(?:;|'(?<single>\S*)'|"(?<double>\S*)")\s*$"#;
    Regex::new(rule).expect("the pattern is fixed")
});

/// For each rule, what it gives and how it switches.
struct Rules(Vec<(Gives, Option<Switch>)>);

#[derive(Clone, Copy)]
enum Switch {
    Replace(ConditionId),
    Push(ConditionId),
    Pop,
}

impl Actions for Rules {
    fn after_match(&self, rule: usize, setting: &Setting) -> Step {
        let (gives, switch) = self.0[rule];
        let mut step = Step::new(gives, setting);
        let stack = &mut step.setting.stack;
        match switch {
            Some(Switch::Replace(condition)) => *stack = vec![condition],
            Some(Switch::Push(condition)) => stack.push(condition),
            Some(Switch::Pop) => _ = stack.pop(),
            None => {}
        }
        step
    }

    fn at_end(&self, setting: &Setting) -> Step {
        Step::new(Gives::End, setting)
    }
}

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

    let mut scanner = Scanner::new(start);
    loop {
        cursor.take_while(char::is_whitespace);
        let before = cursor;
        match cursor.line() {
            line if line.starts_with("%%") => break,
            line if is_comment(line) => {}
            line if ["%s", "%S", "%x", "%X"].iter().any(|d| line.starts_with(d)) => {
                let is_exclusive = line[1..].starts_with(['x', 'X']);
                for name in line.split_whitespace().skip(1) {
                    scanner.declare(name, is_exclusive, before.spot())?;
                }
            }
            _ => return Err(before.expected("a start condition or `%%`")),
        }
    }
    let (mut rules, mut actions) = (Vec::new(), Vec::new());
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
        let names = rule.name("within").map(|names| names.as_str().split(','));
        let names = Vec::from_iter(names.into_iter().flatten().map(str::trim));
        let regex = without_lex_escapes(&rule["pattern"], is_on("posix_escapes"));
        rules.push(ScanRule {
            pattern: as_token(&parse_regex(&regex, &flags, spot)?, spot, notes)?,
            conditions: scanner.conditions_of(&names, spot)?,
            spot,
        });
        let name = rule.name("single").or(rule.name("double"));
        let gives = match name.map(|m| m.as_str()).filter(|name| !name.is_empty()) {
            None => Gives::Nothing,
            Some(name) => Gives::Token(match tokens.by_name.get(name) {
                Some(&token) => token,
                None => grammar.add_token(Some(name), spot),
            }),
        };
        let target = rule.name("target");
        let target = target.map(|name| scanner.declare(name.as_str(), true, spot));
        let switch = |target| match rule.name("sign").map(|sign| sign.as_str()) {
            Some("+") => Switch::Push(target),
            Some(_) => Switch::Pop,
            None => Switch::Replace(target),
        };
        actions.push((gives, target.transpose()?.map(switch)));
    }
    add_lexer(&scanner, &rules, &Rules(actions), grammar, notes)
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

/// Tokens cannot look around. A run up to the end of the line has no need to.
fn as_token(pattern: &Hir, spot: Spot, notes: &mut Notes) -> Result<Hir, Fault> {
    let mut note = |assertion: &str| {
        let message =
            format!("this pattern's `{assertion}` is left out: a token cannot look around");
        notes.add(spot, message);
    };
    let pattern = map_pattern(&without_start(pattern), &mut |part| {
        match part.kind() {
            HirKind::Look(Look::End | Look::EndLF) => return part,
            HirKind::Look(Look::EndCRLF) => note("$"),
            HirKind::Look(Look::Start | Look::StartLF | Look::StartCRLF) => note("^"),
            HirKind::Look(_) => note(r"\b"),
            _ => return part,
        }
        Hir::empty()
    });
    let longest = as_longest_match(pattern, spot)?;
    if longest.loses_end {
        note("$");
    }
    Ok(longest.pattern)
}

/// Each pattern is matched at the start of the remaining text, so a `^` that comes first holds.
fn without_start(pattern: &Hir) -> Hir {
    match pattern.kind() {
        HirKind::Look(Look::Start | Look::StartLF) => Hir::empty(),
        HirKind::Alternation(ways) => Hir::alternation(ways.iter().map(without_start).collect()),
        HirKind::Concat(parts) => Hir::concat([&[without_start(&parts[0])], &parts[1..]].concat()),
        _ => pattern.clone(),
    }
}
