//! Reads rule expressions from JSON straight into the grammar's outline and interners.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::{Alias, Associativity, Form, Grammar, Name, NodeId, Precedence};
use crate::error::GrammarError;
use crate::grammar::respell::with_unicode_flag;
use crate::limits;
use crate::warning::Warning;

/// Where in the file a reader is, and what it writes to.
pub(super) struct Place<'a> {
    pub grammar: &'a mut Grammar,
    pub warnings: &'a mut Vec<Warning>,
    /// Carries an error that is no fault of the JSON past serde.
    pub refusal: &'a mut Option<GrammarError>,
    /// The rule or top-level key being read.
    pub owner: &'a str,
    pub depth: usize,
}

impl Place<'_> {
    pub fn again(&mut self) -> Place<'_> {
        self.owned_by(self.owner)
    }

    pub fn owned_by<'b>(&'b mut self, owner: &'b str) -> Place<'b> {
        Place {
            grammar: self.grammar,
            warnings: self.warnings,
            refusal: self.refusal,
            owner,
            depth: self.depth,
        }
    }
}

/// Reads one kind of JSON value at any [`Place`].
pub(super) trait Reader: Copy {
    type Value;

    fn read<'de, D: Deserializer<'de>>(self, at: Place, json: D) -> Result<Self::Value, D::Error>;

    fn at(self, place: Place<'_>) -> Placed<'_, Self> {
        Placed(self, place)
    }
}

pub(super) struct Placed<'a, R>(R, Place<'a>);

impl<'de, R: Reader> DeserializeSeed<'de> for Placed<'_, R> {
    type Value = R::Value;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<R::Value, D::Error> {
        self.0.read(self.1, json)
    }
}

#[derive(Clone, Copy)]
pub(super) struct ListOf<R>(pub R);

impl<R: Reader> Reader for ListOf<R> {
    type Value = Vec<R::Value>;

    fn read<'de, D: Deserializer<'de>>(self, at: Place, json: D) -> Result<Self::Value, D::Error> {
        json.deserialize_seq(self.at(at))
    }
}

impl<'de, R: Reader> Visitor<'de> for Placed<'_, ListOf<R>> {
    type Value = Vec<R::Value>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "an array in `{}`", self.1.owner)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Self::Value, A::Error> {
        let Placed(ListOf(reader), mut place) = self;
        let mut values = Vec::new();
        while let Some(value) = array.next_element_seed(reader.at(place.again()))? {
            values.push(value);
        }
        Ok(values)
    }
}

#[derive(Clone, Copy)]
pub(super) struct ExprReader;

impl Reader for ExprReader {
    type Value = NodeId;

    fn read<'de, D: Deserializer<'de>>(self, mut at: Place, json: D) -> Result<NodeId, D::Error> {
        at.depth += 1;
        if let Err(refusal) = limits::NESTING.check_rule(at.depth, at.owner) {
            return Err(Error::custom(at.refusal.insert(refusal)));
        }
        json.deserialize_map(self.at(at))
    }
}

/// A string that is borrowed from the file unless it has escapes.
#[derive(Deserialize)]
#[serde(transparent)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// The member `value`: text for most types, a number or a name for precedences.
struct ValueReader<'a>(&'a mut Grammar);

impl<'de> DeserializeSeed<'de> for ValueReader<'_> {
    type Value = Precedence;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Precedence, D::Error> {
        json.deserialize_any(self)
    }
}

impl Visitor<'_> for ValueReader<'_> {
    type Value = Precedence;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a string or a whole number")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Precedence, E> {
        Ok(Precedence::Named(self.0.names.intern_ref(text)))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Precedence, E> {
        let too_large = |_| E::custom("a precedence must fit in 32 bits");
        number.try_into().map(Precedence::Number).map_err(too_large)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Precedence, E> {
        self.visit_i64(number.try_into().unwrap_or(i64::MAX))
    }
}

/// The members of an expression's object, which may come in any order.
#[derive(Default)]
struct Members<'a> {
    kind: Option<Text<'a>>,
    value: Option<Precedence>,
    name: Option<Name>,
    context_name: Option<Name>,
    named: Option<bool>,
    flags: Option<Text<'a>>,
    content: Option<NodeId>,
    members: Option<Vec<NodeId>>,
}

impl<'de> Visitor<'de> for Placed<'_, ExprReader> {
    type Value = NodeId;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "an object with a `type` in `{}`", self.1.owner)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<NodeId, A::Error> {
        let Placed(reader, mut place) = self;
        let mut found = Members::default();
        while let Some(Text(key)) = map.next_key()? {
            let mut name = |Text(text)| Some(place.grammar.names.intern_ref(&*text));
            match &*key {
                "type" => found.kind = map.next_value()?,
                "name" => found.name = name(map.next_value()?),
                "context_name" => found.context_name = name(map.next_value()?),
                "value" => found.value = Some(map.next_value_seed(ValueReader(place.grammar))?),
                "named" => found.named = map.next_value()?,
                "flags" => found.flags = map.next_value()?,
                "content" => found.content = Some(map.next_value_seed(reader.at(place.again()))?),
                "members" => {
                    found.members = Some(map.next_value_seed(ListOf(reader).at(place.again()))?);
                }
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        let owner = place.owner;
        let invalid = |cause| Error::custom(format_args!("an expression in `{owner}` {cause}"));
        found.into_node(place).map_err(invalid)
    }
}

impl Members<'_> {
    fn into_node(self, place: Place) -> Result<NodeId, String> {
        let Text(kind) = self.kind.ok_or("has no `type`")?;
        let needs = |what: &str| format!("is a {kind}, which needs {what}");
        let name = || self.name.ok_or_else(|| needs("a `name`"));
        let value = || self.value.ok_or_else(|| needs("a `value`"));
        let text = || match value()? {
            Precedence::Named(text) => Ok(text),
            Precedence::Number(_) => Err(needs("a string as its `value`")),
        };
        let form = match &*kind {
            "BLANK" => Form::Blank,
            "EOF" => Form::Eof,
            "STRING" => Form::String(text()?),
            "PATTERN" => {
                let (source, flags) = (text()?, self.flags.map(|text| text.0).unwrap_or_default());
                let unknown = flags.chars().filter(|flag| !"iuv".contains(*flag));
                place
                    .warnings
                    .extend(unknown.map(|flag| Warning::UnknownPatternFlag {
                        rule: place.owner.to_owned(),
                        pattern: place.grammar.names[source].clone(),
                        flag,
                    }));
                let names = &mut place.grammar.names;
                let marked = flags
                    .contains(['u', 'v'])
                    .then(|| with_unicode_flag(&names[source]));
                let source = marked
                    .flatten()
                    .map_or(source, |marked| names.intern(marked));
                let ignore_case = flags.contains('i');
                Form::Pattern {
                    source,
                    ignore_case,
                }
            }
            "SYMBOL" => Form::Reference(name()?),
            "SEQ" => Form::Seq,
            "CHOICE" => Form::Choice,
            "REPEAT" | "REPEAT1" => Form::Repeat {
                may_be_empty: kind == "REPEAT",
            },
            "RESERVED" => {
                Form::Reserved(self.context_name.ok_or_else(|| needs("a `context_name`"))?)
            }
            "ALIAS" => Form::Alias(Alias {
                named: self.named.ok_or_else(|| needs("`named`"))?,
                name: text()?,
            }),
            "FIELD" => Form::Field(name()?),
            "TOKEN" => Form::Token { immediate: false },
            "IMMEDIATE_TOKEN" => Form::Token { immediate: true },
            "PREC" => Form::Prec(value()?, None),
            "PREC_LEFT" => Form::Prec(value()?, Some(Associativity::Left)),
            "PREC_RIGHT" => Form::Prec(value()?, Some(Associativity::Right)),
            "PREC_DYNAMIC" => match value()? {
                Precedence::Number(number) => Form::Dynamic(number),
                Precedence::Named(_) => return Err(needs("a number as its `value`")),
            },
            _ => return Err(format!("has the unknown type `{kind}`")),
        };
        let children = match form {
            Form::Blank
            | Form::Eof
            | Form::String(_)
            | Form::Pattern { .. }
            | Form::Reference(_) => &[],
            Form::Seq | Form::Choice => {
                self.members.as_deref().ok_or_else(|| needs("`members`"))?
            }
            _ => std::slice::from_ref(self.content.as_ref().ok_or_else(|| needs("`content`"))?),
        };
        let Grammar { outline, exprs, .. } = place.grammar;
        Ok(outline.add(form, children, exprs))
    }
}
