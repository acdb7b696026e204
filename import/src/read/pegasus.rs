//! Pegasus: `token name = /regex/ [ skip ];` and `rule name = a b? | c;`.

use regex_syntax::hir::Hir;
use regex_syntax::{ParserBuilder, escape};

use super::{Cursor, start_rule, undefined};
use crate::IndexMap;
use crate::grammar::{Effect, Expr, Grammar, Shown};
use crate::lexer::{as_text, parse_regex};
use crate::limits;
use crate::report::{Fault, Notes, Spot};

/// A name in a rule, and the `?`, `*` or `+` after it.
type Element<'a> = (&'a str, Spot, Option<char>);

pub(super) fn read(
    mut cursor: Cursor,
    start: Option<&str>,
    notes: &mut Notes,
) -> Result<Grammar, Fault> {
    let top = cursor.spot();
    let mut grammar = Grammar::new(top.file);
    let mut symbols = IndexMap::<&str, Expr>::default();
    let mut bodies = Vec::new();
    while !space(&mut cursor).is_at_end() {
        let is_token = cursor.eat_word("token");
        if !is_token && !cursor.eat_word("rule") {
            return Err(cursor.expected("`token` or `rule`"));
        }
        let (name, spot) = name(space(&mut cursor))?;
        space(&mut cursor).expect("=")?;
        match (is_token, symbols.get(name)) {
            (true, None) => {
                let token = grammar.add_token(Some(name), spot);
                symbols.insert(name, Expr::Token(token));
                let pattern = pattern(space(&mut cursor))?;
                let effect = match is_skipped(&mut cursor, notes)? {
                    true => Effect::Skip(Some(name.to_owned())),
                    false => Effect::Token(token),
                };
                grammar.add_lex_rule(pattern, effect, spot);
            }
            (false, known @ (None | Some(Expr::Rule(_)))) => {
                let rule = match known {
                    Some(&Expr::Rule(rule)) => rule,
                    _ => grammar.add_rule(name, spot, Shown::Node),
                };
                symbols.insert(name, Expr::Rule(rule));
                bodies.push((rule, alternatives(&mut cursor)?));
                is_skipped(&mut cursor, notes)?;
            }
            _ => return Err(spot.fault(format!("`{name}` is defined twice"))),
        }
        space(&mut cursor).expect(";")?;
    }
    if bodies.is_empty() {
        return Err(cursor.expected("a rule"));
    }
    for (rule, alternatives) in bodies {
        let mut all = vec![grammar.rules[rule].body.clone()];
        for elements in alternatives {
            let members = elements.into_iter().map(|(name, spot, operator)| {
                let symbol = symbols
                    .get(name)
                    .ok_or_else(|| undefined(name, spot))?
                    .clone();
                Ok(match operator {
                    Some('?') => symbol.optional(),
                    Some('*') => symbol.repeat(),
                    Some(_) => symbol.repeat1(),
                    None => symbol,
                })
            });
            all.push(Expr::seq(members.collect::<Result<Vec<_>, Fault>>()?));
        }
        grammar.rules[rule].body = Expr::choice(all);
    }
    if let Some(name) = start {
        grammar.start = start_rule(grammar.rules.iter().position(|r| r.name == name), name, top)?;
    }
    // The later token wins a tie. But a keyword that came first would never be read, so it wins too.
    grammar.lexer.reverse();
    (grammar.lexer).sort_by_key(|rule| as_text(&rule.pattern).is_none());
    Ok(grammar)
}

fn space<'c, 'a>(cursor: &'c mut Cursor<'a>) -> &'c mut Cursor<'a> {
    cursor.take_while(char::is_whitespace);
    cursor
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '-'
}

fn name<'a>(cursor: &mut Cursor<'a>) -> Result<(&'a str, Spot), Fault> {
    let spot = cursor.spot();
    match cursor.take_while(is_in_name) {
        "" => Err(cursor.expected("a name")),
        name => Ok((name, spot)),
    }
}

fn alternatives<'a>(cursor: &mut Cursor<'a>) -> Result<Vec<Vec<Element<'a>>>, Fault> {
    let mut all = Vec::new();
    loop {
        let mut elements = Vec::new();
        while space(cursor).peek().is_some_and(is_in_name) {
            let before = *cursor;
            let (text, spot) = name(cursor)?;
            let mut ahead = *cursor;
            if matches!(text, "rule" | "token")
                && name(space(&mut ahead)).is_ok()
                && space(&mut ahead).is_at("=")
            {
                return Err(before.expected("`;`"));
            }
            let operator = space(cursor).peek().filter(|c| "?*+".contains(*c));
            cursor.advance(usize::from(operator.is_some()));
            elements.push((text, spot, operator));
            spot.within(limits::ALTERNATIVE_LENGTH, elements.len())?;
        }
        all.push(elements);
        if !cursor.eat("|") {
            return Ok(all);
        }
    }
}

/// Reads the options, if there are any.
fn is_skipped(cursor: &mut Cursor, notes: &mut Notes) -> Result<bool, Fault> {
    let mut is_skipped = false;
    let mut has_more = space(cursor).eat("[");
    while has_more {
        match name(space(cursor))? {
            ("skip", _) => is_skipped = true,
            (other, spot) => notes.add(spot, format!("the option `{other}` is left out")),
        }
        has_more = space(cursor).eat(",");
        if !has_more {
            cursor.expect("]")?;
        }
    }
    Ok(is_skipped)
}

/// Only `( ) [ ] | * + ? .` and the backslash are special, and the dot matches a line break too.
fn pattern(cursor: &mut Cursor) -> Result<Hir, Fault> {
    let spot = cursor.spot();
    if !cursor.eat("/") {
        return Err(cursor.expected("a pattern between slashes"));
    }
    let mut regex = String::new();
    let mut is_in_class = false;
    loop {
        let next = cursor.bump().filter(|&c| c != '\n');
        match next.ok_or_else(|| spot.fault("this pattern is never closed"))? {
            '/' if !is_in_class => break,
            '\\' => match cursor.bump().unwrap_or('\\') {
                c @ ('n' | 'r' | 't') => regex.extend(['\\', c]),
                'd' => regex.push_str("[0-9]"),
                'w' => regex.push_str("[0-9A-Za-z_]"),
                's' => regex.push_str(r"[\t-\r ]"),
                c => regex.push_str(&escape(&c.to_string())),
            },
            '[' if !is_in_class => {
                regex.push_str(if cursor.eat("^") { "[^" } else { "[" });
                is_in_class = true;
            }
            ']' if is_in_class => {
                regex.push(']');
                is_in_class = false;
            }
            '-' if is_in_class => regex.push('-'),
            // To the `regex` crate, `?` after another operator would only make that lazy.
            '?' if !is_in_class => regex.push_str("{0,1}"),
            c if !is_in_class && "()|*+.".contains(c) => regex.push(c),
            c => regex.push_str(&escape(&c.to_string())),
        }
    }
    parse_regex(
        &regex,
        ParserBuilder::new().dot_matches_new_line(true),
        spot,
    )
}
