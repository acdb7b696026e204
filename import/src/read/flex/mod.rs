//! Flex: definitions, then rules, each a pattern with an action in C.

mod action;
mod depths;
mod macros;
mod paths;
mod pattern;
mod syntax;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use regex_syntax::hir::Hir;

use self::action::{Action, FileActions};
use self::depths::Depths;
use self::macros::{Helpers, Piece, character};
use self::paths::{Matched, Progress, Scope};
use self::pattern::{Pattern, runs_to_line_end};
use self::syntax::{File, Rule};
use super::Cursor;
use super::yacc::TokenNames;
use crate::conditions::{Actions, Gives, INITIAL, ScanRule, Setting, Value, add_lexer};
use crate::grammar::{Effect, Grammar};
use crate::lexer::{
    any_character, as_run, first_characters, fixed_length, misses_a_character, starting_with,
};
use crate::report::{Fault, Notes, Spot};
use crate::{IndexMap, IndexSet, limits};

/// A rule with no more first characters than these is read once for each, if its action asks.
const FEW_CHARACTERS: usize = 8;

/// A rule that has a pattern.
struct Matcher<'a> {
    rule: &'a Rule<'a>,
    pattern: &'a Pattern,
    action: Action<'a>,
}

pub(super) fn read(
    cursor: Cursor,
    grammar: &mut Grammar,
    tokens: &TokenNames,
    notes: &mut Notes,
) -> Result<(), Fault> {
    let file = File::read(cursor)?;
    let loose_code = file.loose_code.iter().map(|&(_, code)| code);
    let helpers = Helpers::new(&Vec::from_iter([&*file.code].into_iter().chain(loose_code)));
    note_code_left_behind(&file, &helpers, cursor, notes);
    let codes = Vec::from_iter(file.rules.iter().map(|rule| helpers.read(rule.action)));
    let scope = Scope {
        helpers: &helpers,
        tokens,
        scanner: &file.scanner,
    };
    note_rivals(&scope, cursor, notes);
    let terminate = helpers.read("yyterminate();");
    let mut at_end = vec![None; file.scanner.conditions.len()];
    let mut namers = IndexMap::<_, IndexSet<_>>::default();
    let mut matchers = Vec::new();
    for (rule, code) in file.rules.iter().zip(&codes) {
        for token in scope.tokens_in(code) {
            namers.entry(token).or_default().insert(rule.spot);
        }
        let action = Action::new(code, rule.pattern.as_ref().map(|it| &it.text), rule.spot);
        match &rule.pattern {
            Some(pattern) => matchers.push(Matcher {
                rule,
                pattern,
                action,
            }),
            None => (rule.conditions.iter())
                .for_each(|&it| _ = at_end[it].get_or_insert_with(|| action.clone())),
        }
    }
    let (mut rules, mut of_rule) =
        scan_rules(&matchers, &scope, file.default_rule.is_some(), notes);
    if let Some(spot) = file.default_rule {
        // Flex prints any character that no rule matches, and goes on.
        let initial = rules.iter().filter(|it| it.conditions.contains(&INITIAL));
        if misses_a_character(initial.map(|rule| &rule.pattern)) {
            let message = "characters that no rule matches are skipped, as by Flex without `%option nodefault`";
            notes.add(spot, message);
        }
        rules.push(ScanRule {
            pattern: any_character(),
            conditions: (0..at_end.len()).collect(),
            spot,
        });
        of_rule.push(Action::new(&[], None, spot));
    }
    let or_terminate = |it: Option<_>| it.unwrap_or(Action::new(&terminate, None, cursor.spot()));
    let actions = FileActions {
        scope,
        of_rule,
        at_end: at_end.into_iter().map(or_terminate).collect(),
        is_used: grammar.used_tokens(),
        namers,
        depths: Depths::find(&file.code, &matchers),
    };
    add_lexer(&file.scanner, &rules, &actions, grammar, notes)?;
    add_last_token(&actions, grammar, notes);
    cursor.spot().within(limits::CODE_WORK, helpers.work.get())
}

impl<'a> Action<'a> {
    fn new(code: &'a [Piece], pattern: Option<&Hir>, spot: Spot) -> Self {
        let first = match pattern.map(few_first_characters).as_deref() {
            Some(&[only]) => Value::Number(u32::from(only).into()),
            Some(_) => Value::First,
            None => Value::Unknown,
        };
        let length = pattern.and_then(fixed_length);
        let matched = Matched { first, length };
        Self {
            code,
            matched,
            spot,
        }
    }

    fn with_first(&self, first: Value) -> Self {
        let mut action = self.clone();
        action.matched.first = first;
        action
    }
}

/// None, if there are many.
fn few_first_characters(pattern: &Hir) -> Vec<char> {
    let first = first_characters(pattern);
    let all = first.iter().flat_map(|range| range.start()..=range.end());
    let few = Some(Vec::from_iter(all.take(FEW_CHARACTERS + 1)));
    (few.filter(|few| few.len() <= FEW_CHARACTERS)).unwrap_or_default()
}

/// A rule whose action asks for its first character comes once for each that the files mention,
/// and then once for all the others.
fn scan_rules<'a>(
    matchers: &[Matcher<'a>],
    scope: &Scope,
    has_default_rule: bool,
    notes: &mut Notes,
) -> (Vec<ScanRule>, Vec<Action<'a>>) {
    let is_split = |it: &Matcher| {
        it.action.matched.first == Value::First
            && scope.reads_first(&it.action, &it.rule.conditions)
    };
    let is_split = Vec::from_iter(matchers.iter().map(is_split));
    let bodies = scope.helpers.functions.values().map(|it| &it.body[..]);
    let pieces = matchers
        .iter()
        .map(|it| it.action.code)
        .chain(bodies)
        .flatten();
    let mut mentioned = BTreeSet::from_iter(pieces.filter_map(|piece| character(piece)));
    mentioned.extend(scope.tokens.by_character.keys());
    let patterns = matchers.iter().map(|it| &it.pattern.text);
    mentioned.extend(patterns.flat_map(few_first_characters));
    let mut characters = IndexSet::from_iter(scope.tokens.by_character.keys().copied());
    characters.extend(mentioned);

    let skips_line_breaks = skips_line_breaks(matchers, scope, has_default_rule);
    let (mut rules, mut actions) = (Vec::new(), Vec::new());
    for (matcher, is_split) in matchers.iter().zip(is_split) {
        let mut add = |pattern, action| {
            rules.push(ScanRule {
                pattern,
                conditions: matcher.rule.conditions.clone(),
                spot: matcher.rule.spot,
            });
            actions.push(action);
        };
        let text = matcher.text(skips_line_breaks && matcher.only_skips(scope), notes);
        for &c in characters.iter().filter(|_| is_split) {
            let (part, first) = (starting_with(&text, c), Value::Number(u32::from(c).into()));
            if part != Hir::fail() {
                add(part, matcher.action.with_first(first));
            }
        }
        let first = if is_split {
            Value::Other
        } else {
            matcher.action.matched.first
        };
        add(text, matcher.action.with_first(first));
    }
    (rules, actions)
}

/// Whether a line break is skipped in the initial condition, and starts nothing but blanks.
fn skips_line_breaks(matchers: &[Matcher], scope: &Scope, has_default_rule: bool) -> bool {
    let mut is_matched = false;
    for matcher in matchers
        .iter()
        .filter(|it| it.rule.conditions.contains(&INITIAL))
    {
        let text = &matcher.pattern.text;
        let is_shadowed = is_matched && fixed_length(text) == Some(1);
        if starting_with(text, '\n') != Hir::fail() && !is_shadowed {
            if as_run(text).is_none() || !matcher.only_skips(scope) {
                return false;
            }
            is_matched = true;
        }
    }
    is_matched || has_default_rule
}

impl Matcher<'_> {
    fn only_skips(&self, scope: &Scope) -> bool {
        let (before, conditions) = (Setting::of(INITIAL), &scope.scanner.conditions);
        let paths = scope
            .paths(self.action.code, self.action.matched, &before)
            .paths;
        self.rule
            .conditions
            .iter()
            .all(|&it| !conditions[it].is_exclusive)
            && paths.iter().all(|path| {
                path.progress == Progress::Running
                    && path.setting.stack == before.stack
                    && (path.keeps, path.continuation, path.has_failed) == (None, None, false)
            })
    }

    /// Its pattern as a token can have it. Skipped text can take in the line break that `$` asks for.
    fn text(&self, can_take_line_break: bool, notes: &mut Notes) -> Hir {
        let Pattern {
            text,
            ends_line,
            loses,
        } = self.pattern;
        let mut note = |part: &str, outcome: &str| {
            let message = format!("{part} cannot be carried over; {outcome}");
            notes.add(self.rule.spot, message);
        };
        (loses.iter()).for_each(|part| note(part, "the pattern is kept without it"));
        match ends_line {
            false => {}
            true if can_take_line_break => {
                return Hir::concat(vec![text.clone(), Hir::literal(*b"\n")]);
            }
            true if runs_to_line_end(text) => {
                note("the anchor `$`", "the last line needs no line break");
            }
            true => note("the anchor `$`", "the pattern is kept without it"),
        }
        text.clone()
    }
}

/// An action that only returns a token or changes the start condition, and so loses nothing.
static ONLY_STEERS: LazyLock<Regex> = LazyLock::new(|| {
    let value = r"\w+|'(?:\\.|.)'|\*yytext|yytext\[0\]";
    Regex::new(&format!(
        r"\A(?:[\s{{}}();|]|(?:return|BEGIN)\b[\s(]*(?:{value}))*\z"
    ))
    .expect("the pattern is fixed")
});

fn note_code_left_behind(file: &File, helpers: &Helpers, top: Cursor, notes: &mut Notes) {
    let rules = file.rules.iter();
    let with_code = rules.filter(|rule| !ONLY_STEERS.is_match(rule.action));
    notes.actions_left_behind(&Vec::from_iter(with_code.map(|rule| rule.spot)));
    let hooks = ["YY_USER_INIT", "YY_USER_ACTION"]
        .into_iter()
        .filter_map(|name| Some((first_mention(top, name)?, name)));
    for (spot, code) in file.loose_code.iter().copied().chain(hooks) {
        if let Some(word) = helpers.read(code).into_iter().find(|it| steers(it)) {
            let message = format!("this code steers the lexer with `{word}`, which is left out");
            notes.add(spot, message);
        }
    }
}

/// Which of a name's definitions holds is up to the compiler's flags, and matters if they steer
/// the lexer in different ways.
fn note_rivals(scope: &Scope, top: Cursor, notes: &mut Notes) {
    let gist = |body: &[Piece]| {
        let words = body.iter().filter(|it| steers(it)).cloned();
        (BTreeSet::from_iter(words), scope.tokens_in(body))
    };
    for (name, rivals) in &scope.helpers.rivals {
        let used = gist(scope.helpers.body_of(name));
        if rivals.iter().any(|rival| gist(rival) != used) {
            let message = format!(
                "`{name}` has several definitions; the last that returns is assumed, or else the last"
            );
            notes.add(first_mention(top, name).unwrap_or(top.spot()), message);
        }
    }
}

fn steers(word: &str) -> bool {
    matches!(word, "BEGIN" | "yy_push_state" | "return")
}

fn first_mention(mut cursor: Cursor, name: &str) -> Option<Spot> {
    cursor.advance(cursor.rest().find(name)?);
    Some(cursor.spot())
}

/// The token that `<<EOF>>` gives, if any.
fn add_last_token(actions: &FileActions, grammar: &mut Grammar, notes: &mut Notes) {
    let step = actions.at_end(&Setting::of(INITIAL));
    let spot = actions.at_end[INITIAL].spot;
    (step.notes.into_iter()).for_each(|(spot, message)| notes.add(spot, message));
    if let Gives::Token(token) = step.gives {
        grammar.tokens[token].at_end = Some(spot);
        if (grammar.lexer.iter()).any(|rule| rule.effect == Effect::Token(token)) {
            let message =
                "the end of input may stand for this token, but the parser does not insist on it";
            notes.add(spot, message);
        }
    }
}
