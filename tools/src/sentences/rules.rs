//! A `grammar.json` as flat productions. It is read here without the generator, so that the sentences
//! can test that too.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::rc::Rc;

use regex_syntax::hir::Hir;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::patterns;

/// The symbols that the start rule and the extras lead to, nearest first. The start rule is 0.
#[derive(Default)]
pub(super) struct Rules {
    pub symbols: Vec<Symbol>,
    pub productions: Vec<Production>,
    pub extras: Vec<Step>,
}

pub(super) enum Symbol {
    /// A rule of the grammar, or a repetition.
    Rule {
        productions: Range<usize>,
        is_inlined: bool,
    },
    Token {
        pattern: Hir,
        is_immediate: bool,
    },
    /// A token that only the scanner knows, by its name.
    External(String),
}

pub(super) struct Production {
    pub rule: usize,
    pub steps: Vec<Step>,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Step {
    pub symbol: usize,
    /// What a tree calls it here, or a parser's log if it is a hidden external token.
    pub name: Option<Rc<str>>,
}

struct Reader<'a> {
    grammar: &'a Value,
    /// The expression of each symbol that has been met.
    expressions: Vec<Value>,
    numbers: HashMap<String, usize>,
}

impl Rules {
    pub fn read(json: &str) -> serde_json::Result<Self> {
        let grammar: &Value = &serde_json::from_str(json)?;
        let mut reader = Reader {
            grammar,
            expressions: Vec::new(),
            numbers: HashMap::new(),
        };
        reader.number(json!({ "type": "SYMBOL", "name": first_rule(json)? }));
        let mut rules = Self::default();
        for extra in members(&grammar["extras"]) {
            let steps = reader.flatten(extra, None).into_iter().flatten();
            rules.extras.extend(steps);
        }
        while let Some(expression) = reader.expressions.get(rules.symbols.len()).cloned() {
            let symbol = rules.define(&expression, &mut reader);
            rules.symbols.push(symbol);
        }
        Ok(rules)
    }

    fn define(&mut self, expression: &Value, reader: &mut Reader<'_>) -> Symbol {
        let (rule, name) = (self.symbols.len(), &expression["name"]);
        let alternatives = match text(&expression["type"]) {
            "SYMBOL" => match reader.grammar["rules"].get(text(name)) {
                Some(body) => reader.flatten(body, None),
                None => return Symbol::External(text(name).to_owned()),
            },
            "REPEAT1" => {
                let mut alternatives = reader.flatten(&expression["content"], None);
                let (symbol, name) = (rule, None);
                alternatives.insert(vec![Step { symbol, name }; 2]);
                alternatives
            }
            kind => {
                return Symbol::Token {
                    pattern: patterns::of_token(expression),
                    is_immediate: kind == "IMMEDIATE_TOKEN",
                };
            }
        };
        let first = self.productions.len();
        let productions = alternatives.into_iter();
        (self.productions).extend(productions.map(|steps| Production { rule, steps }));
        Symbol::Rule {
            productions: first..self.productions.len(),
            is_inlined: members(&reader.grammar["inline"]).contains(name),
        }
    }

    /// The productions of a symbol, of which a token has none.
    pub fn productions_of(&self, symbol: usize) -> Range<usize> {
        match &self.symbols[symbol] {
            Symbol::Rule { productions, .. } => productions.clone(),
            _ => 0..0,
        }
    }

    /// The size of each production's smallest derivation, or the greatest number if it has none.
    pub fn least_sizes(&self) -> Vec<u32> {
        let size = |symbol: &Symbol| match symbol {
            Symbol::Rule { .. } => u32::MAX,
            Symbol::Token { .. } => 2,
            // Its text is unknown, so a way around it is better.
            Symbol::External(_) => 8,
        };
        let mut of_symbol: Vec<_> = self.symbols.iter().map(size).collect();
        let mut sizes = Vec::new();
        loop {
            let improve = |production: &Production| {
                let parts = production.steps.iter().map(|step| of_symbol[step.symbol]);
                let size = parts.fold(1, u32::saturating_add);
                of_symbol[production.rule] = size.min(of_symbol[production.rule]);
                size
            };
            let improved: Vec<_> = self.productions.iter().map(improve).collect();
            if improved == sizes {
                return sizes;
            }
            sizes = improved;
        }
    }
}

impl Reader<'_> {
    fn number(&mut self, expression: Value) -> usize {
        *self
            .numbers
            .entry(expression.to_string())
            .or_insert_with(|| {
                self.expressions.push(expression);
                self.expressions.len() - 1
            })
    }

    /// Each row of symbols that an expression can stand for.
    fn flatten(&mut self, expression: &Value, alias: Option<&str>) -> BTreeSet<Vec<Step>> {
        let (content, parts) = (&expression["content"], members(&expression["members"]));
        let grammar = self.grammar;
        let mut single = |expression: Value, name: Option<&str>| {
            let (symbol, name) = (self.number(expression), alias.or(name).map(Into::into));
            BTreeSet::from([vec![Step { symbol, name }]])
        };
        match text(&expression["type"]) {
            "STRING" | "PATTERN" | "TOKEN" | "IMMEDIATE_TOKEN" => single(expression.clone(), None),
            kind @ ("REPEAT" | "REPEAT1") => {
                let mut rows = single(json!({ "type": "REPEAT1", "content": content }), None);
                rows.extend((kind == "REPEAT").then(Vec::new));
                rows
            }
            "SYMBOL" => {
                let name = &expression["name"];
                let is_in = |list: &str| members(&grammar[list]).contains(name);
                let is_rule = grammar["rules"].get(text(name)).is_some();
                let is_hidden =
                    text(name).starts_with('_') || is_in("inline") || is_in("supertypes");
                let shown = (!is_rule || !is_hidden).then(|| text(name));
                single(json!({ "type": "SYMBOL", "name": name }), shown)
            }
            "CHOICE" => (parts.iter().flat_map(|part| self.flatten(part, alias))).collect(),
            "SEQ" => parts.iter().fold([vec![]].into(), |starts, part| {
                let ends = self.flatten(part, alias);
                let join = |start: &Vec<Step>| {
                    let rows = ends.iter().map(|end| [&start[..], end].concat());
                    rows.collect::<Vec<_>>()
                };
                starts.iter().flat_map(join).collect()
            }),
            "ALIAS" => self.flatten(content, Some(text(&expression["value"]))),
            _ if content.is_null() => [vec![]].into(),
            _ => self.flatten(content, alias),
        }
    }
}

/// A `Value` does not keep the order of the rules.
fn first_rule(json: &str) -> serde_json::Result<String> {
    #[derive(Deserialize)]
    struct Grammar<'a> {
        #[serde(borrow)]
        rules: &'a RawValue,
    }
    let rules = serde_json::from_str::<Grammar>(json)?.rules.get();
    let members = rules.strip_prefix('{').unwrap_or_default();
    String::deserialize(&mut serde_json::Deserializer::from_str(members))
}

pub(super) fn members(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn text(string: &Value) -> &str {
    string.as_str().unwrap_or_default()
}
