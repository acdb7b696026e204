//! Works out from a rule's C code which token it gives.
//!
//! The code is not run. A `return` of a token's name, a character or `yytext[0]` is certain. Failing
//! that, the tokens named in the action are considered, and then those in the macros and functions of
//! the same file that it uses. Any guess is reported.

use std::sync::LazyLock;

use regex::Regex;

use crate::grammar::{END, RECOVERY, TokenId};
use crate::read::Cursor;
use crate::read::code::Code;
use crate::read::yacc::TokenNames;
use crate::report::Fault;
use crate::{IndexMap, IndexSet};

static HELPER: LazyLock<Regex> = LazyLock::new(|| {
    let helper = r"(?m)^[ \t]*#[ \t]*define[ \t]+(\w+)((?:\\\n|.)*)|\b(\w+)\s*\([^(){};]*\)\s*\{";
    Regex::new(helper).expect("the pattern is fixed")
});
static FIRST_CHARACTER: LazyLock<Regex> = LazyLock::new(|| {
    let first = r"\*(yytext|YYText\(\))|(yytext|YYText\(\))\[0\]";
    Regex::new(first).expect("the pattern is fixed")
});

/// What makes the lexer read on in another way than by its rules.
const CONTINUATIONS: &str =
    "BEGIN yy_push_state yy_pop_state input yyinput unput yyunput yyless yymore REJECT";
const FAILURES: &str = "yyerror exit abort throw YY_FATAL_ERROR";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Returned {
    Nothing,
    Token(TokenId),
    FirstCharacter,
    /// Something that no rule of the grammar can use.
    Error,
}

pub(super) struct Reading {
    pub returned: Returned,
    /// What it does to read on, if anything.
    pub continuation: Option<String>,
    pub doubts: Vec<String>,
}

pub(super) struct Actions<'a> {
    /// The code of each macro and function, and whether it is a macro.
    helpers: IndexMap<&'a str, (&'a str, bool)>,
    tokens: &'a TokenNames,
}

/// Reads the action after a pattern: to the end of the line, or further if braces are open.
pub(super) fn read<'a>(cursor: &mut Cursor<'a>) -> Result<&'a str, Fault> {
    cursor.skip_blanks();
    let start = cursor.spot();
    if cursor.is_at("|") {
        return Ok(&cursor.line()[..1]);
    } else if cursor.is_at("%{") {
        cursor.skip_between("%{", "%}")?;
    }
    while let Some(next) = cursor.peek().filter(|&c| c != '\n') {
        match next {
            '{' => Code::C.skip_block(cursor)?,
            _ => Code::C.skip_piece(cursor)?,
        }
    }
    let action = cursor.since(start);
    cursor.bump();
    Ok(action)
}

impl<'a> Actions<'a> {
    pub fn new(sections: [&'a str; 2], tokens: &'a TokenNames) -> Self {
        let mut helpers = IndexMap::default();
        for section in sections {
            for found in HELPER.captures_iter(section) {
                if let (Some(name), Some(body)) = (found.get(1), found.get(2)) {
                    helpers.insert(name.as_str(), (body.as_str(), true));
                } else if let Some(name) = found.get(3)
                    && !matches!(
                        name.as_str(),
                        "if" | "for" | "while" | "switch" | "main" | "yyerror"
                    )
                {
                    let mut body = Cursor::new(&section[found.get_match().end() - 1..], 0);
                    let start = body.spot();
                    if Code::C.skip_block(&mut body).is_ok() {
                        helpers.insert(name.as_str(), (body.since(start), false));
                    }
                }
            }
        }
        Self { helpers, tokens }
    }

    /// `all` gives every rule's action.
    pub fn interpret<'b, I: Iterator<Item = &'b str>>(
        &self,
        action: &str,
        all: impl Fn() -> I,
    ) -> Reading {
        let own = pieces(action);
        let (with_macros, with_helpers) = (self.expanded(&own, false), self.expanded(&own, true));
        let uses = |names: &'static str, code: &[&str]| names.split(' ').find(|n| code.contains(n));
        let mut reading = Reading {
            returned: Returned::Nothing,
            continuation: uses(CONTINUATIONS, &with_helpers).map(|name| format!("`{name}`")),
            doubts: Vec::new(),
        };
        if !with_macros.contains(&"return") {
            if with_macros.contains(&"yyterminate") {
                reading.returned = Returned::Token(END);
            } else if uses(FAILURES, &own).is_some()
                && !own.contains(&"if")
                && reading.continuation.is_none()
            {
                reading.returned = Returned::Error;
            }
            return reading;
        }
        let statements = own.split(|piece| *piece == ";");
        let results = statements.filter_map(|s| {
            s.rsplit(|piece| *piece == "return")
                .next()
                .filter(|r| r.len() < s.len())
        });
        let mut found = IndexSet::default();
        let mut is_certain = own.contains(&"return");
        for result in results {
            let named = self.results_in(result, true);
            is_certain &= !named.is_empty();
            found.extend(named);
        }
        if !is_certain {
            let wider = [&own, &with_helpers].map(|code| self.results_in(code, false));
            found.extend(
                wider
                    .into_iter()
                    .find(|w| !w.is_empty())
                    .unwrap_or_default(),
            );
        }
        let has_choice = found.len() > 1;
        if has_choice {
            found.retain(|result| {
                !matches!(result, Returned::Error | Returned::Token(END | RECOVERY))
            });
        }
        // A token that other rules give too is more likely to be the exception here.
        let is_shared = |result: &Returned| {
            let mut others = all().filter(|other| !std::ptr::eq(*other, action));
            found.len() > 1 && others.any(|o| self.results_in(&pieces(o), false).contains(result))
        };
        let chosen = found.iter().rev().min_by_key(|result| is_shared(result));
        reading.returned = chosen.copied().unwrap_or(Returned::Error);
        match chosen.and_then(|&result| self.name_of(result)) {
            Some(name) if has_choice || may_not_return(&own) => reading.doubts.push(format!(
                "this action chooses its token as it runs, which cannot be carried over; `{name}` is assumed"
            )),
            None if chosen.is_none() => reading.doubts.push(
                "this action returns no token that the grammar declares, so its text is an error".to_owned(),
            ),
            _ => {}
        }
        reading
    }

    /// The code, followed by that of the macros that it leads to, and perhaps of the functions.
    fn expanded<'b>(&'b self, code: &[&'b str], with_functions: bool) -> Vec<&'b str> {
        let (mut all, mut seen) = (code.to_vec(), IndexSet::default());
        let mut done = 0;
        while let Some(&piece) = all.get(done) {
            done += 1;
            if let Some(&(body, is_macro)) = self.helpers.get(piece)
                && (is_macro || with_functions)
                && seen.insert(piece)
            {
                all.extend(pieces(body));
            }
        }
        all
    }

    /// The tokens that some code names. Outside a `return`, characters and numbers mean less.
    fn results_in(&self, code: &[&str], is_returned: bool) -> IndexSet<Returned> {
        let mut named = IndexSet::default();
        let mut others = IndexSet::default();
        for (index, piece) in code.iter().enumerate() {
            let word = piece.strip_prefix("make_").unwrap_or(piece);
            let word = word.strip_prefix(&self.tokens.prefix).unwrap_or(word);
            let is_member = index > 0 && matches!(code[index - 1], "." | ">");
            if let Some(&token) = self
                .tokens
                .by_name
                .get(word)
                .filter(|_| word != "error" && !is_member)
            {
                named.insert(Returned::Token(token));
            } else if word == "YYUNDEF" {
                named.insert(Returned::Error);
            } else if let Some(c) = character(piece) {
                let token = self
                    .tokens
                    .by_character
                    .get(&c)
                    .copied()
                    .map(Returned::Token);
                others.extend(token.or(is_returned.then_some(Returned::Error)));
            }
        }
        let text = code.concat();
        match text.trim_matches(['(', ')']) {
            "0" | "EOF" | "YY_NULL" if is_returned => _ = others.insert(Returned::Token(END)),
            _ if FIRST_CHARACTER.is_match(&text) => _ = others.insert(Returned::FirstCharacter),
            _ => {}
        }
        if named.is_empty() { others } else { named }
    }

    fn name_of(&self, result: Returned) -> Option<String> {
        let Returned::Token(token) = result else {
            return (result == Returned::FirstCharacter).then(|| "yytext[0]".to_owned());
        };
        let name = self.tokens.by_name.iter().find(|(_, t)| **t == token);
        let character = self.tokens.by_character.iter().find(|(_, t)| **t == token);
        (name.map(|(name, _)| name.clone())).or(character.map(|(c, _)| format!("{c:?}")))
    }
}

/// Whether each `return` is under a condition that has no other branch.
fn may_not_return(code: &[&str]) -> bool {
    let mut depth = if code.first() == Some(&"{") { -1 } else { 0 };
    for (index, &piece) in code.iter().enumerate() {
        depth += i32::from(piece == "{") - i32::from(piece == "}");
        let is_plain = depth == 0 && (index == 0 || code[index - 1] != ")");
        if matches!(piece, "else" | "default") || (piece == "return" && is_plain) {
            return false;
        }
    }
    code.contains(&"return") && code.contains(&"if")
}

/// The words, character literals and marks of some code, without its comments and strings.
fn pieces(code: &str) -> Vec<&str> {
    let mut cursor = Cursor::new(code, 0);
    let mut pieces = Vec::new();
    while Code::C.skip_space(&mut cursor).is_ok() && !cursor.is_at_end() {
        let start = cursor.spot();
        if Code::C.skip_piece(&mut cursor).is_ok() && !cursor.since(start).starts_with('"') {
            pieces.push(cursor.since(start));
        }
    }
    pieces
}

fn character(piece: &str) -> Option<char> {
    let mut cursor = Cursor::new(piece.strip_prefix('\'')?, 0);
    match cursor.bump()? {
        '\\' => cursor.escape().ok(),
        plain => Some(plain),
    }
}
