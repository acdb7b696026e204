//! Reads rule expressions from JSON straight into the grammar's interners.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::{Alias, Expr, ExprId, Grammar, Name, Precedence};
use crate::{Associativity, GrammarError, Warning, limits};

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
    type Value = ExprId;

    fn read<'de, D: Deserializer<'de>>(self, mut at: Place, json: D) -> Result<ExprId, D::Error> {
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
    content: Option<ExprId>,
    members: Option<Vec<ExprId>>,
}

impl<'de> Visitor<'de> for Placed<'_, ExprReader> {
    type Value = ExprId;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "an object with a `type` in `{}`", self.1.owner)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<ExprId, A::Error> {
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
        found.into_expr(place).map_err(invalid)
    }
}

impl Members<'_> {
    fn into_expr(self, place: Place) -> Result<ExprId, String> {
        let Text(kind) = self.kind.ok_or("has no `type`")?;
        let needs = |what: &str| format!("is a {kind}, which needs {what}");
        let content = || self.content.ok_or_else(|| needs("`content`"));
        let name = || self.name.ok_or_else(|| needs("a `name`"));
        let value = || self.value.ok_or_else(|| needs("a `value`"));
        let members = || self.members.ok_or_else(|| needs("`members`"));
        let text = || match value()? {
            Precedence::Named(text) => Ok(text),
            Precedence::Number(_) => Err(needs("a string as its `value`")),
        };
        let exprs = &mut place.grammar.exprs;
        Ok(match &*kind {
            "BLANK" => exprs.add(Expr::Blank),
            "EOF" => exprs.add(Expr::Eof),
            "STRING" => exprs.add(Expr::String(text()?)),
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
                let ignore_case = flags.contains('i');
                exprs.add(Expr::Pattern {
                    source,
                    ignore_case,
                })
            }
            "SYMBOL" => exprs.add(Expr::Reference(name()?)),
            "SEQ" => exprs.add(Expr::Seq(members()?.into())),
            "CHOICE" => exprs.choice(&members()?),
            "REPEAT1" => exprs.add(Expr::Repeat(content()?)),
            "REPEAT" => {
                let members = [exprs.add(Expr::Repeat(content()?)), exprs.add(Expr::Blank)];
                exprs.choice(&members)
            }
            "RESERVED" => {
                let set = self.context_name.ok_or_else(|| needs("a `context_name`"))?;
                exprs.add(Expr::Reserved(set, content()?))
            }
            "ALIAS" => {
                let named = self.named.ok_or_else(|| needs("`named`"))?;
                let name = text()?;
                exprs.annotate(content()?, |a| a.alias = Some(Alias { name, named }))
            }
            "FIELD" => {
                let name = name()?;
                exprs.annotate(content()?, |a| a.field = Some(name))
            }
            "TOKEN" => exprs.annotate(content()?, |a| a.token = true),
            "IMMEDIATE_TOKEN" => {
                exprs.annotate(content()?, |a| (a.token, a.immediate) = (true, true))
            }
            "PREC" | "PREC_LEFT" | "PREC_RIGHT" => {
                let precedence = value()?;
                exprs.annotate(content()?, |a| {
                    a.precedence = Some(precedence);
                    match &*kind {
                        "PREC_LEFT" => a.associativity = Some(Associativity::Left),
                        "PREC_RIGHT" => a.associativity = Some(Associativity::Right),
                        _ => {}
                    }
                })
            }
            "PREC_DYNAMIC" => {
                let Precedence::Number(number) = value()? else {
                    return Err(needs("a number as its `value`"));
                };
                exprs.annotate(content()?, |a| a.dynamic_precedence = number)
            }
            _ => return Err(format!("has the unknown type `{kind}`")),
        })
    }
}
