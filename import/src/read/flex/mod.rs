//! Flex: definitions, then rules, each a pattern with an action in C.

mod action;
mod pattern;

use regex_syntax::ParserBuilder;

use self::action::{Actions, Returned};
use self::pattern::{Definitions, Pattern};
use super::Cursor;
use super::code::Code;
use super::yacc::TokenNames;
use crate::grammar::{END, Effect, Grammar, LexRule, RECOVERY};
use crate::lexer::{as_text, misses_a_character, parse_regex, starting_with};
use crate::report::{Fault, Notes, Spot};

struct Reader<'a, 'g> {
    cursor: Cursor<'a>,
    definitions: Definitions<'a>,
    has_default_rule: bool,
    grammar: &'g mut Grammar,
    tokens: &'g TokenNames,
    notes: &'g mut Notes,
}

struct Rule<'a> {
    spot: Spot,
    /// `None` for `<<EOF>>`.
    pattern: Option<Pattern>,
    /// The start conditions that it needs, unless the first one will do.
    condition: Option<&'a str>,
    action: &'a str,
}

pub(super) fn read(
    cursor: Cursor,
    grammar: &mut Grammar,
    tokens: &TokenNames,
    notes: &mut Notes,
) -> Result<(), Fault> {
    let mut reader = Reader {
        cursor,
        definitions: Definitions::default(),
        has_default_rule: true,
        grammar,
        tokens,
        notes,
    };
    reader.declarations()?;
    let (prologue, rules_start) = (reader.cursor.since(cursor.spot()), reader.cursor.spot());
    reader.cursor.line();
    let rules = reader.rules()?;
    let actions = Actions::new([prologue, reader.cursor.rest()], tokens);
    let with_code = rules
        .iter()
        .filter(|rule| rule.action.contains(char::is_alphabetic));
    (reader.notes).actions_left_behind(&Vec::from_iter(with_code.map(|rule| rule.spot)));
    for rule in &rules {
        reader.add(rule, &actions, &rules)?;
    }
    if reader.has_default_rule {
        reader.add_default_rule(rules_start)?;
    }
    Ok(())
}

/// Adds a rule after which the original goes on reading in some other way. If it opens a familiar
/// comment, that is the likeliest thing to be read.
pub(super) fn add_without_continuation(
    mut rule: LexRule,
    cause: &str,
    grammar: &mut Grammar,
    notes: &mut Notes,
) -> Result<(), Fault> {
    let regex = |text: &str| parse_regex(text, &ParserBuilder::new(), rule.spot);
    let is_skipped = matches!(rule.effect, Effect::Skip(_));
    let outcome = match as_text(&rule.pattern).filter(|_| is_skipped) {
        Some("/*") => {
            rule.pattern = regex(r"/\*[^*]*\*+([^*/][^*]*\*+)*/")?;
            "a comment up to the first `*/` is assumed"
        }
        Some(mark @ ("//" | "#" | "--")) => {
            rule.pattern = regex(&format!("{mark}.*"))?;
            "a comment up to the line's end is assumed"
        }
        // What it opens would be misread.
        Some(text) if !text.trim().is_empty() => {
            rule.effect = Effect::Reject;
            "this rule's text is an error"
        }
        _ => "the rule is kept without it",
    };
    notes.add(
        rule.spot,
        format!("{cause} cannot be carried over; {outcome}"),
    );
    grammar.lexer.push(rule);
    Ok(())
}

impl<'a> Reader<'a, '_> {
    fn declarations(&mut self) -> Result<(), Fault> {
        while !self.cursor.is_at("%%") {
            let cursor = &mut self.cursor;
            let spot = cursor.spot();
            if cursor.is_at_end() {
                return Err(cursor.expected("`%%`"));
            } else if cursor.is_at("%{") {
                cursor.skip_between("%{", "%}")?;
            } else if cursor.eat("%top") {
                cursor.skip_blanks();
                Code::C.skip_block(cursor)?;
            } else if cursor.eat("%") {
                let (directive, line) = (cursor.word(), cursor.line());
                self.directive(directive, line, spot)?;
            } else if cursor.peek().is_some_and(|c| c.is_alphabetic() || c == '_') {
                let name = cursor.take_while(pattern::is_in_name);
                cursor.skip_blanks();
                let start = cursor.spot();
                if cursor.line().trim().is_empty() {
                    return Err(spot.fault(format!("the definition `{name}` has no pattern")));
                }
                self.definitions
                    .patterns
                    .insert(name, cursor.back_to(start));
            } else if !cursor.is_at("/*")
                && !cursor.peek().is_some_and(|c| c.is_whitespace() || c == '#')
            {
                return Err(cursor.expected("a definition or `%%`"));
            } else {
                cursor.skip_blanks();
                Code::C.skip_comment(cursor)?;
                cursor.line();
            }
        }
        Ok(())
    }

    fn directive(&mut self, directive: &str, line: &str, spot: Spot) -> Result<(), Fault> {
        match &*directive.to_lowercase() {
            "option" => {
                for option in line.split_whitespace() {
                    match option {
                        "case-insensitive" | "caseless" => self.definitions.ignores_case = true,
                        "case-sensitive" | "caseful" => self.definitions.ignores_case = false,
                        "nodefault" => self.has_default_rule = false,
                        _ => {}
                    }
                }
            }
            "s" | "x" | "start" | "state" => {
                let names = Vec::from_iter(line.split_whitespace()).join(" ");
                self.notes.add(
                    spot,
                    format!("start conditions cannot be carried over: {names}"),
                );
            }
            "a" | "e" | "k" | "n" | "o" | "p" | "array" | "pointer" => {}
            _ => return Err(spot.fault(format!("unknown declaration `%{directive}`"))),
        }
        Ok(())
    }

    fn rules(&mut self) -> Result<Vec<Rule<'a>>, Fault> {
        let mut rules = Vec::<Rule>::new();
        // The conditions of the enclosing `<NAME>{`, in which rules may be indented.
        let mut scopes = Vec::<(&str, Spot)>::new();
        while !self.cursor.is_at_end() && !self.cursor.is_at("%%") {
            let cursor = &mut self.cursor;
            let is_indented = !cursor.take_while(|c| c == ' ' || c == '\t').is_empty();
            let spot = cursor.spot();
            if cursor.is_at("%{") {
                cursor.skip_between("%{", "%}")?;
            } else if cursor.is_at("/*") {
                Code::C.skip_comment(cursor)?;
            } else if (is_indented && scopes.is_empty()) || cursor.is_at("\n") {
                cursor.line();
            } else if !scopes.is_empty() && cursor.eat("}") {
                scopes.pop();
            } else if !cursor.is_at_end() {
                let mut conditions = Vec::from_iter(scopes.iter().map(|&(names, _)| names));
                if !cursor.is_at("<<EOF>>") && cursor.eat("<") {
                    let names = cursor.take_while(|c| c != '>' && c != '\n');
                    cursor.expect(">")?;
                    let mut ahead = *cursor;
                    ahead.take_while(char::is_whitespace);
                    if ahead.eat("{") && ahead.peek().is_some_and(char::is_whitespace) {
                        *cursor = ahead;
                        scopes.push((names, spot));
                        continue;
                    }
                    conditions.push(names);
                }
                let mut names = conditions.iter().flat_map(|names| names.split(','));
                let is_initial = names.any(|name| matches!(name.trim(), "INITIAL" | "*" | "0"));
                let is_end = cursor.eat("<<EOF>>");
                rules.push(Rule {
                    spot,
                    pattern: (!is_end)
                        .then(|| self.definitions.read(cursor))
                        .transpose()?,
                    condition: conditions.last().copied().filter(|_| !is_initial),
                    action: action::read(cursor)?,
                });
            }
        }
        if let Some((_, spot)) = scopes.pop() {
            return Err(spot.fault("this `{` is never closed"));
        }
        let mut next_action = "";
        for rule in rules.iter_mut().rev() {
            if rule.action == "|" {
                rule.action = next_action;
            }
            next_action = rule.action;
        }
        Ok(rules)
    }

    fn add(&mut self, rule: &Rule, actions: &Actions, all: &[Rule]) -> Result<(), Fault> {
        let spot = rule.spot;
        if let Some(names) = rule.condition {
            let message = format!("this rule is left out: it needs the start condition `{names}`");
            self.notes.add(spot, message);
            return Ok(());
        }
        let reading = actions.interpret(rule.action, || all.iter().map(|other| other.action));
        (reading.doubts.iter()).for_each(|doubt| self.notes.add(spot, doubt));
        let Some(Pattern { text, loses }) = &rule.pattern else {
            if let Returned::Token(token) = reading.returned
                && token > RECOVERY
            {
                self.grammar.tokens[token].comes_at_end = true;
                let message =
                    "this token stands for the end of input only if no other rule gives it";
                self.notes.add(spot, message);
            }
            return Ok(());
        };
        if let Some(loses) = loses {
            self.notes.add(
                spot,
                format!("{loses} cannot be carried over; the pattern is kept without it"),
            );
        }
        let effect = match reading.returned {
            Returned::Nothing => Effect::Skip(None),
            Returned::Token(END) => Effect::Skip(Some("after_end".to_owned())),
            Returned::Token(RECOVERY) | Returned::Error => Effect::Reject,
            Returned::Token(token) => Effect::Token(token),
            Returned::FirstCharacter => {
                for (&c, &token) in &self.tokens.by_character {
                    let pattern = starting_with(text, c);
                    self.grammar
                        .add_lex_rule(pattern, Effect::Token(token), spot);
                }
                Effect::Reject
            }
        };
        let rule = LexRule {
            pattern: text.clone(),
            effect,
            spot,
            ends_input: reading.returned == Returned::Token(END),
        };
        match &reading.continuation {
            Some(cause) => add_without_continuation(rule, cause, self.grammar, self.notes)?,
            None => self.grammar.lexer.push(rule),
        }
        Ok(())
    }

    /// Flex prints any character that no rule matches, and goes on.
    fn add_default_rule(&mut self, spot: Spot) -> Result<(), Fault> {
        let any = parse_regex("(?s).", &ParserBuilder::new(), spot)?;
        let patterns = self.grammar.lexer.iter().map(|rule| &rule.pattern);
        if misses_a_character(patterns) {
            let message = "characters that no rule matches are skipped, as by Flex without `%option nodefault`";
            self.notes.add(spot, message);
        }
        self.grammar.add_lex_rule(any, Effect::Skip(None), spot);
        Ok(())
    }
}
