//! The definitions and rules of a Flex file, as they are written.

use super::action;
use super::pattern::{self, Definitions, Pattern};
use crate::conditions::{ConditionId, Scanner};
use crate::read::Cursor;
use crate::read::code::Code;
use crate::report::{Fault, Spot};

pub(super) struct File<'a> {
    pub scanner: Scanner,
    pub rules: Vec<Rule<'a>>,
    /// Where it would be, unless `%option nodefault` takes it away.
    pub default_rule: Option<Spot>,
    /// The code before the rules and after them, which can define macros and functions.
    pub code: String,
    /// Code among the rules that is no rule's action.
    pub loose_code: Vec<(Spot, &'a str)>,
}

pub(super) struct Rule<'a> {
    pub spot: Spot,
    /// `None` for `<<EOF>>`.
    pub pattern: Option<Pattern>,
    pub conditions: Vec<ConditionId>,
    pub action: &'a str,
}

struct Reader<'a> {
    cursor: Cursor<'a>,
    definitions: Definitions<'a>,
    has_default_rule: bool,
    scanner: Scanner,
    code: String,
    loose_code: Vec<(Spot, &'a str)>,
}

impl<'a> File<'a> {
    pub fn read(cursor: Cursor<'a>) -> Result<Self, Fault> {
        let mut reader = Reader {
            cursor,
            definitions: Definitions::default(),
            has_default_rule: true,
            scanner: Scanner::new(cursor.spot()),
            code: String::new(),
            loose_code: Vec::new(),
        };
        reader.declarations()?;
        let rules_start = reader.cursor.spot();
        reader.cursor.line();
        Ok(Self {
            rules: reader.rules()?,
            scanner: reader.scanner,
            default_rule: reader.has_default_rule.then_some(rules_start),
            code: reader.code + reader.cursor.rest(),
            loose_code: reader.loose_code,
        })
    }
}

impl<'a> Reader<'a> {
    fn declarations(&mut self) -> Result<(), Fault> {
        while !self.cursor.is_at("%%") {
            let cursor = &mut self.cursor;
            let spot = cursor.spot();
            if cursor.is_at_end() {
                return Err(cursor.expected("`%%`"));
            } else if cursor.is_at("%{") {
                cursor.skip_between("%{", "%}")?;
                self.code += cursor.since(spot);
            } else if cursor.eat("%top") {
                cursor.skip_blanks();
                Code::C.skip_block(cursor)?;
                self.code += cursor.since(spot);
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
                self.code += cursor.since(spot);
            }
        }
        Ok(())
    }

    fn directive(&mut self, directive: &str, line: &str, spot: Spot) -> Result<(), Fault> {
        match &*directive.to_lowercase() {
            "option" => {
                for option in line.split_whitespace() {
                    match option {
                        "case-insensitive" | "caseless" | "nocase-sensitive" | "nocaseful" => {
                            self.definitions.ignores_case = true
                        }
                        "case-sensitive" | "caseful" | "nocase-insensitive" | "nocaseless" => {
                            self.definitions.ignores_case = false
                        }
                        "nodefault" => self.has_default_rule = false,
                        "default" => self.has_default_rule = true,
                        "lex-compat" | "posix-compat" => {
                            self.definitions.are_spliced |= option == "lex-compat";
                            self.definitions.counts_bind_loosely = true;
                        }
                        _ => {}
                    }
                }
            }
            kind @ ("s" | "x" | "start" | "state") => {
                for name in line
                    .split_whitespace()
                    .take_while(|it| !it.starts_with('/'))
                {
                    self.scanner.declare(name, kind == "x", spot)?;
                }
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
                self.loose_code.push((spot, cursor.since(spot)));
            } else if cursor.is_at("/*") {
                Code::C.skip_comment(cursor)?;
            } else if (is_indented && scopes.is_empty()) || cursor.is_at("\n") {
                self.loose_code.push((spot, cursor.line()));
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
                let names = conditions.iter().flat_map(|names| names.split(','));
                let mut names = Vec::from_iter(names.map(str::trim));
                let is_end = cursor.eat("<<EOF>>");
                // With no conditions, `<<EOF>>` holds in the exclusive ones too.
                names.extend((is_end && names.is_empty()).then_some("*"));
                let conditions = self.scanner.conditions_of(&names, spot)?;
                rules.push(Rule {
                    spot,
                    pattern: (!is_end)
                        .then(|| self.definitions.read(cursor))
                        .transpose()?,
                    conditions,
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
}
