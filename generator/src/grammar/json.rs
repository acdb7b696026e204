//! Reads the top level of `grammar.json`.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, Visitor};

use super::expr_json::{ExprReader, ListOf, Place, Reader};
use super::{ExprId, Form, Grammar, Name, NodeId, Rank};
use crate::error::GrammarError;
use crate::support::IndexMap;
use crate::warning::Warning;

pub(crate) fn read(text: &str, warnings: &mut Vec<Warning>) -> Result<Grammar, GrammarError> {
    let mut json = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'));
    // Real rules nest deeper than serde_json allows. `ExprReader` keeps its own count.
    json.disable_recursion_limit();
    let mut grammar = Grammar::default();
    let mut refusal = None;
    let top_level = TopLevel(Place {
        grammar: &mut grammar,
        warnings,
        refusal: &mut refusal,
        owner: "",
        depth: 0,
    });
    match json.deserialize_map(top_level).and_then(|()| json.end()) {
        Ok(()) => Ok(grammar),
        Err(error) => Err(refusal.unwrap_or_else(|| {
            let (line, column) = (error.line(), error.column());
            let text = error.to_string();
            let position = format!(" at line {line} column {column}");
            GrammarError::Json {
                message: text.strip_suffix(&position).unwrap_or(&text).to_owned(),
                line: line.max(1),
                column: column.max(1),
            }
        })),
    }
}

struct TopLevel<'a>(Place<'a>);

impl<'de> Visitor<'de> for TopLevel<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a grammar: an object with `name` and `rules`")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        let mut name = None;
        while let Some(key) = map.next_key::<String>()? {
            let mut place = self.0.owned_by(&key);
            let list = ListOf(ExprReader);
            match key.as_str() {
                "name" => name = Some(map.next_value()?),
                "rules" => {
                    let rules = map.next_value_seed(ObjectOf(ExprReader, place.again()))?;
                    let outline = &mut place.grammar.outline;
                    let bodies = rules
                        .iter()
                        .map(|(&name, &body)| (name, outline[body].expr));
                    place.grammar.rules = bodies.collect();
                    outline.rules = rules;
                }
                "reserved" => {
                    let sets = map.next_value_seed(ObjectOf(list, place.again()))?;
                    let sets = sets.into_iter();
                    let sets = sets.map(|(name, words)| (name, exprs(place.grammar, &words)));
                    place.grammar.reserved = sets.collect();
                }
                "extras" => {
                    let extras = map.next_value_seed(list.at(place.again()))?;
                    place.grammar.extras = exprs(place.grammar, &extras);
                    place.grammar.outline.extras = extras;
                }
                "externals" => {
                    let externals = map.next_value_seed(list.at(place.again()))?;
                    place.grammar.externals = exprs(place.grammar, &externals);
                }
                "precedences" => {
                    let lists = map.next_value_seed(ListOf(list).at(place.again()))?;
                    let lists = lists.iter().map(|list| ranks(place.grammar, list));
                    place.grammar.precedences = lists.collect::<Result<_, _>>()?;
                }
                "conflicts" => {
                    let entries = map.next_value::<Vec<Vec<String>>>()?.into_iter();
                    let entries = entries.map(|entry| intern_all(place.grammar, entry));
                    place.grammar.conflicts = entries.collect();
                }
                "inline" => place.grammar.inline = intern_all(place.grammar, map.next_value()?),
                "supertypes" => {
                    place.grammar.supertypes = intern_all(place.grammar, map.next_value()?);
                }
                "word" => {
                    let word = map.next_value::<Option<String>>()?;
                    place.grammar.word = word.map(|word| place.grammar.names.intern(word));
                }
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        self.0.grammar.name = name.ok_or_else(|| Error::missing_field("name"))?;
        if self.0.grammar.rules.is_empty() {
            return Err(Error::custom(
                "a grammar needs at least one rule in `rules`",
            ));
        }
        Ok(())
    }
}

fn intern_all(grammar: &mut Grammar, names: Vec<String>) -> Vec<Name> {
    names.into_iter().map(|n| grammar.names.intern(n)).collect()
}

fn exprs(grammar: &Grammar, nodes: &[NodeId]) -> Vec<ExprId> {
    nodes
        .iter()
        .map(|&node| grammar.outline[node].expr)
        .collect()
}

fn ranks<E: Error>(grammar: &Grammar, list: &[NodeId]) -> Result<Vec<Rank>, E> {
    let rank = |&entry: &NodeId| match grammar.outline[entry].form {
        Form::String(name) => Ok(Rank::Named(name)),
        Form::Reference(name) => Ok(Rank::Rule(name)),
        _ => Err(E::custom("`precedences` can list only strings and symbols")),
    };
    list.iter().map(rank).collect()
}

/// An object whose keys are names, in order.
struct ObjectOf<'a, R>(R, Place<'a>);

impl<'de, R: Reader> DeserializeSeed<'de> for ObjectOf<'_, R> {
    type Value = IndexMap<Name, R::Value>;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Self::Value, D::Error> {
        json.deserialize_map(self)
    }
}

impl<'de, R: Reader> Visitor<'de> for ObjectOf<'_, R> {
    type Value = IndexMap<Name, R::Value>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "an object for `{}`", self.1.owner)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut object = IndexMap::default();
        while let Some(key) = map.next_key::<String>()? {
            let value = map.next_value_seed(self.0.at(self.1.owned_by(&key)))?;
            object.insert(self.1.grammar.names.intern(key), value);
        }
        Ok(object)
    }
}
