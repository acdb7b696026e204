//! The new grammar, section by section, with every name chosen.

use serde_json::{Value, json};

use super::dsl::{Dsl, Function};
use crate::grammar::{Expr, Grammar, Shown};
use crate::lexer::Lexicon;
use crate::names::Names;
use crate::report::Spot;
use crate::{IndexMap, IndexSet};

/// Where the end of input can stand for the token that the original's lexer gives there. The
/// generator refuses a rule that could match the end for ever.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ends {
    Everywhere,
    /// Only as the last of several symbols.
    AfterText,
    Nowhere,
}

#[derive(Default)]
pub(crate) struct Script {
    pub name: String,
    pub extras: Vec<Dsl>,
    pub word: Option<String>,
    pub reserved: Vec<Dsl>,
    pub inline: Vec<String>,
    pub conflicts: IndexSet<Vec<String>>,
    pub rules: Vec<Definition>,
}

pub(crate) struct Definition {
    pub name: String,
    pub body: Dsl,
    pub remark: Option<String>,
    /// The rule or token of the original that it comes from.
    pub origin: String,
    pub spot: Spot,
}

pub(super) struct Writer<'a> {
    pub grammar: &'a Grammar,
    pub lexicon: &'a Lexicon,
    pub names: Names,
    rule_names: Vec<String>,
    /// How rules refer to each of the original's tokens.
    pub tokens: Vec<Dsl>,
    pub token_rules: Vec<Definition>,
    /// For each place where a token is declared, the rule that has its name.
    pub shown_tokens: IndexMap<Spot, String>,
    pub ends: Ends,
}

impl Script {
    pub(super) fn new(name: &str, grammar: &Grammar, lexicon: &Lexicon, ends: Ends) -> Self {
        let mut script = Self {
            name: name.to_owned(),
            ..Self::default()
        };
        let mut writer = Writer {
            grammar,
            lexicon,
            names: Names::new(),
            rule_names: vec![String::new(); grammar.rules.len()],
            tokens: vec![Dsl::Call(Function::Eof, Vec::new()); grammar.tokens.len()],
            token_rules: Vec::new(),
            shown_tokens: IndexMap::default(),
            ends,
        };
        let mut rules = Vec::from_iter(grammar.used_rules());
        let shown_as = rules.iter().filter_map(|(_, rule)| match rule.shown {
            Shown::As(main) => Some(main),
            _ => None,
        });
        for id in IndexSet::from_iter(rules.iter().map(|&(id, _)| id).chain(shown_as)) {
            let rule = &grammar.rules[id];
            writer.rule_names[id] = match rule.shown {
                Shown::Node => writer.names.visible(&rule.name),
                _ => writer.names.hidden(&rule.name),
            };
        }
        writer.add_tokens(&mut script);

        rules.sort_by_key(|&(id, rule)| (id != grammar.start, rule.spot));
        for (id, rule) in rules {
            let name = writer.rule_names[id].clone();
            (script.inline).extend((rule.shown == Shown::Inlined).then(|| name.clone()));
            script.rules.push(Definition {
                name,
                body: writer.dsl(&rule.body, false),
                origin: rule.origin.clone(),
                remark: rule.remark.clone(),
                spot: rule.spot,
            });
        }
        script.rules.append(&mut writer.token_rules);
        script
    }

    /// The rule of this name, or else the start rule.
    pub fn rule(&self, name: Option<&str>) -> &Definition {
        let rule = self.rules.iter().find(|rule| Some(&*rule.name) == name);
        rule.unwrap_or(&self.rules[0])
    }

    /// The `grammar.json` that its JavaScript evaluates to.
    pub fn json(&self) -> String {
        let all = |list: &[Dsl]| Value::from_iter(list.iter().map(Dsl::json));
        let head = json!({
            "name": self.name,
            "extras": all(&self.extras),
            "word": self.word,
            "reserved": { "global": all(&Vec::from_iter(self.reserved.iter().map(Dsl::unaliased))) },
            "inline": self.inline,
            "conflicts": Vec::from_iter(&self.conflicts),
        });
        // A `Value` would not keep the rules in order.
        let rules = self.rules.iter();
        let rules = rules.map(|rule| format!("{}:{}", json!(rule.name), rule.body.json()));
        let rules = Vec::from_iter(rules).join(",");
        format!(r#"{{"rules":{{{rules}}},{}"#, &head.to_string()[1..])
    }
}

impl Writer<'_> {
    /// `is_after_text` says that `expr` ends its rule, and has something before it.
    fn dsl(&self, expr: &Expr, is_after_text: bool) -> Dsl {
        let function = match *expr {
            Expr::Token(token) => {
                let (written, end) = (
                    self.tokens[token].clone(),
                    Dsl::Call(Function::Eof, Vec::new()),
                );
                let can_end = self.grammar.tokens[token].at_end.is_some()
                    && (self.ends == Ends::Everywhere
                        || (self.ends == Ends::AfterText && is_after_text));
                return match can_end && written != end {
                    true => Dsl::choice(vec![written, end]),
                    false => written,
                };
            }
            Expr::Rule(id) => {
                let name = self.rule_names[id].clone();
                return match self.grammar.rules[id].shown {
                    Shown::As(main) => Dsl::Alias(name, self.rule_names[main].clone()),
                    _ => Dsl::Symbol(name),
                };
            }
            Expr::Seq(ref members) if members.is_empty() => Function::Blank,
            Expr::Seq(_) => Function::Seq,
            Expr::Choice(_) => Function::Choice,
            Expr::Optional(_) => Function::Optional,
            Expr::Repeat(_) => Function::Repeat,
            Expr::Repeat1(_) => Function::Repeat1,
            Expr::Prec(level, _) => Function::Prec(level),
        };
        let children = expr.children();
        let arguments = children.iter().enumerate().map(|(index, child)| {
            let is_after_text = match function {
                Function::Seq => {
                    index + 1 == children.len() && !children[..index].iter().all(is_optional)
                }
                _ => is_after_text,
            };
            self.dsl(child, is_after_text)
        });
        Dsl::Call(function, arguments.collect())
    }
}

fn is_optional(expr: &Expr) -> bool {
    matches!(expr, Expr::Optional(_) | Expr::Repeat(_))
}
