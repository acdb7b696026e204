//! Tables that start at another rule than the grammar's first, to parse a fragment.
//!
//! The grammar gets a new first rule, `choice(RULE, seq(eof(), OLD_FIRST_RULE))`. Nothing can
//! follow `eof()`, so the second alternative costs no states. But it keeps every rule in use, and
//! with them all that the generator works out from the grammar as a whole: which rules are tokens,
//! their priorities, and the lists of `precedences` and `conflicts`. So a fragment gets the nodes
//! that it has in a whole file.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use treewright_generator::suggestion::{closest, question};
use treewright_generator::{CompileOptions, compile};
use treewright_tables::{Action, Tables};

use crate::LoadError;

/// The tables of a grammar, which is known to compile, when it starts at `rule`.
pub(crate) fn tables(
    grammar_json: &str,
    rule: &str,
    options: &CompileOptions,
) -> Result<Tables, LoadError> {
    let failure = |cause: String| LoadError::Start {
        rule: rule.to_owned(),
        cause,
    };
    let mut grammar = Outline::read(grammar_json).map_err(|error| failure(error.to_string()))?;
    if !grammar.names.iter().any(|name| name == rule) {
        return Err(failure(grammar.describe_absence(rule)));
    }
    let wrapper = (rule != grammar.first_rule).then(|| grammar.start_at(rule));
    let json = grammar.write().map_err(|e| failure(e.to_string()))?;
    // Out of its context, a declared conflict can arise between only some of its rules.
    let options = CompileOptions {
        allow_conflicts: true,
        ..options.clone()
    };
    let mut compiled = compile(&json, &options).map_err(|error| failure(error.to_string()))?;
    if let Some(wrapper) = &wrapper {
        unwrap_root(&mut compiled.tables, wrapper, rule);
    }
    Ok(compiled.tables)
}

/// Makes the rule's own node the root, if it has one that can be: the parser accepts where it
/// would have reduced the wrapper.
fn unwrap_root(tables: &mut Tables, wrapper: &str, rule: &str) {
    let vocabulary = &tables.vocabulary;
    let non_terminal = |name: &str| {
        (vocabulary.token_count..vocabulary.grammar_symbol_count).find(|&id| {
            let symbol = &vocabulary.symbols[usize::from(id)];
            symbol.visible && symbol.named && symbol.name == name
        })
    };
    let (Some(wrapper), Some(_)) = (non_terminal(wrapper), non_terminal(rule)) else {
        return;
    };
    for list in &mut tables.parser.action_lists {
        if matches!(list.actions[..], [Action::Reduce { symbol, .. }] if symbol == wrapper) {
            list.actions = vec![Action::Accept].into();
        }
    }
}

/// The top level of `grammar.json`. Expressions stay text, so that their depth does not matter.
struct Outline<'a> {
    members: BTreeMap<String, &'a RawValue>,
    /// The text of the `rules` object, whose order matters.
    rules: String,
    first_rule: String,
    /// The rules and the named external tokens.
    names: Vec<String>,
    extras: Vec<&'a RawValue>,
}

impl<'a> Outline<'a> {
    fn read(json: &'a str) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct Known<'a> {
            #[serde(borrow)]
            rules: &'a RawValue,
            #[serde(default)]
            externals: Vec<&'a RawValue>,
            #[serde(default)]
            extras: Vec<&'a RawValue>,
        }
        let known: Known = serde_json::from_str(json)?;
        let rules = known.rules.get();
        let bodies: BTreeMap<String, IgnoredAny> = serde_json::from_str(rules)?;
        let externals = known.externals.into_iter().filter_map(symbol_name);
        Ok(Self {
            members: serde_json::from_str(json)?,
            rules: rules.to_owned(),
            first_rule: String::deserialize(&mut serde_json::Deserializer::from_str(&rules[1..]))?,
            names: bodies.into_keys().chain(externals).collect(),
            extras: known.extras,
        })
    }

    /// Adds the new first rule, and gives its name.
    fn start_at(&mut self, rule: &str) -> String {
        let mut wrapper = "fragment".to_owned();
        while self.names.contains(&wrapper) {
            wrapper.push('_');
        }
        let symbol = |name: &str| json!({ "type": "SYMBOL", "name": name });
        let never = json!({
            "type": "SEQ",
            "members": [{ "type": "EOF" }, symbol(&self.first_rule)],
        });
        let body = json!({ "type": "CHOICE", "members": [symbol(rule), never] });
        let member = format!("{}: {body},", Value::from(&*wrapper));
        self.rules.insert_str(1, &member);
        // An extra would be passed over where it should be taken.
        self.extras
            .retain(|extra| symbol_name(extra).as_deref() != Some(rule));
        wrapper
    }

    fn write(&self) -> serde_json::Result<String> {
        let extras = to_raw_value(&self.extras)?;
        let mut members = self.members.clone();
        members.insert("extras".into(), &extras);
        members.insert("rules".into(), serde_json::from_str(&self.rules)?);
        serde_json::to_string(&members)
    }

    fn describe_absence(&self, rule: &str) -> String {
        let nearest = closest(rule, self.names.iter().map(String::as_str));
        format!("the grammar has no such rule{}", question(nearest))
    }
}

/// The name that an expression refers to, if it is only a reference.
fn symbol_name(expression: &RawValue) -> Option<String> {
    #[derive(Deserialize)]
    struct Head {
        r#type: String,
        name: String,
    }
    let head: Head = serde_json::from_str(expression.get()).ok()?;
    (head.r#type == "SYMBOL").then_some(head.name)
}
