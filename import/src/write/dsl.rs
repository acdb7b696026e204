//! Expressions of Tree-sitter's DSL, and their JSON.

use serde_json::{Value, json};

use crate::grammar::{Level, Side};

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Dsl {
    Text(String),
    /// A JavaScript literal, with its slashes and flags.
    Pattern(String),
    Symbol(String),
    /// A rule, and the name that it is shown by.
    Alias(String, String),
    /// A rule, and the punctuation that it is shown as.
    Sign(String, String),
    Call(Function, Vec<Dsl>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Function {
    Blank,
    Eof,
    Seq,
    Choice,
    Optional,
    Repeat,
    Repeat1,
    Token,
    Immediate,
    Prec(Level),
}

impl Function {
    pub fn name(self) -> &'static str {
        match self {
            Self::Blank => "blank",
            Self::Eof => "eof",
            Self::Seq => "seq",
            Self::Choice => "choice",
            Self::Optional => "optional",
            Self::Repeat => "repeat",
            Self::Repeat1 => "repeat1",
            Self::Token => "token",
            Self::Immediate => "token.immediate",
            Self::Prec(level) => match level.side {
                None => "prec",
                Some(Side::Left) => "prec.left",
                Some(Side::Right) => "prec.right",
            },
        }
    }
}

impl Dsl {
    pub fn choice(members: Vec<Self>) -> Self {
        <[Self; 1]>::try_from(members).map_or_else(|all| Self::Call(Function::Choice, all), |[m]| m)
    }

    /// The rule itself, for the lists in which an alias cannot stand.
    pub fn unaliased(&self) -> Self {
        match self {
            Self::Alias(rule, _) | Self::Sign(rule, _) => Self::Symbol(rule.clone()),
            other => other.clone(),
        }
    }

    /// What evaluating its JavaScript gives.
    pub fn json(&self) -> Value {
        match self {
            Self::Text(text) => json!({ "type": "STRING", "value": text }),
            Self::Pattern(literal) => {
                let (source, flags) = literal[1..].rsplit_once('/').unwrap_or_default();
                json!({ "type": "PATTERN", "value": source, "flags": flags })
            }
            Self::Symbol(name) => json!({ "type": "SYMBOL", "name": name }),
            Self::Alias(rule, name) | Self::Sign(rule, name) => {
                let is_named = matches!(self, Self::Alias(..));
                let content = Self::Symbol(rule.clone()).json();
                json!({ "type": "ALIAS", "content": content, "named": is_named, "value": name })
            }
            Self::Call(function, arguments) => {
                let kind = match function {
                    Function::Immediate => "IMMEDIATE_TOKEN".to_owned(),
                    _ => function.name().replace('.', "_").to_uppercase(),
                };
                let mut members = Vec::from_iter(arguments.iter().map(Self::json));
                let mut call = json!({ "type": kind });
                match function {
                    Function::Blank | Function::Eof => {}
                    Function::Seq | Function::Choice => call["members"] = members.into(),
                    Function::Optional => {
                        members.push(json!({ "type": "BLANK" }));
                        call["type"] = "CHOICE".into();
                        call["members"] = members.into();
                    }
                    _ => call["content"] = members.remove(0),
                }
                if let Function::Prec(level) = function {
                    call["value"] = level.number.into();
                }
                call
            }
        }
    }
}
