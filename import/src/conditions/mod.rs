//! Start conditions: a Lex file is several lexers, and its actions switch among them.
//!
//! Tree-sitter has one lexer, and no state but the parser's. Two things stand in for the switching:
//!
//! - Most conditions only read a string or a comment, and give at most one token before they switch
//!   back. All that such a *run* of rules can match is a regular language, so `runs` makes it one
//!   pattern.
//! - A condition that gives several tokens, as for a string with interpolations, is a *mode*. `flow`
//!   works out in which mode the lexer is at each token of each rule, and puts that mode's own form
//!   of the token there.
//!
//! A switch that is neither is not followed, and gets a note.

mod flow;
mod lexers;
mod modes;
mod runs;

use std::collections::BTreeMap;

use regex_syntax::hir::Hir;

pub(crate) use self::flow::place_tokens;
pub(crate) use self::modes::add_lexer;
use crate::grammar::TokenId;
use crate::report::{Fault, Spot};
use crate::{IndexMap, limits};

pub(crate) type ConditionId = usize;

pub(crate) const INITIAL: ConditionId = 0;
/// How deep a comment can nest. A pattern cannot count, so each level is spelled out.
pub(crate) const DEEPEST: usize = 3;

/// The start conditions of a Lex file.
pub(crate) struct Scanner {
    pub conditions: Vec<Condition>,
}

pub(crate) struct Condition {
    pub name: String,
    /// Whether it has only the rules that name it.
    pub is_exclusive: bool,
    pub spot: Spot,
}

pub(crate) struct ScanRule {
    pub pattern: Hir,
    /// Those in which it can match.
    pub conditions: Vec<ConditionId>,
    /// Consecutive rules with one spot are special cases of the last of them.
    pub spot: Spot,
}

/// What a Lex file's actions do.
pub(crate) trait Actions {
    fn after_match(&self, rule: usize, setting: &Setting) -> Step;
    fn at_end(&self, setting: &Setting) -> Step;
}

/// What is known of the lexer between two matches.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Setting {
    /// The top of the stack of conditions, with the current one last. A pop can leave it empty.
    pub stack: Vec<ConditionId>,
    pub variables: BTreeMap<String, Value>,
}

/// What an expression in an action stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    Unknown,
    Number(i64),
    /// A count that has gone past [`DEEPEST`].
    Large,
    /// The match's first character, whichever it is.
    First,
    /// A character that neither the grammar nor the lexer mentions.
    Other,
    Token(TokenId),
    Condition(ConditionId),
}

/// What one action does.
#[derive(Clone)]
pub(crate) struct Step {
    pub gives: Gives,
    pub setting: Setting,
    /// How many characters of the match are consumed, if it puts the others back.
    pub keeps: Option<usize>,
    /// Something else that it does to read on, which is not followed.
    pub continuation: Option<String>,
    pub notes: Vec<(Spot, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Gives {
    Nothing,
    Token(TokenId),
    /// The end of input, whatever text is left.
    End,
    Error,
}

/// A start condition in which the lexer can be between two tokens. The first is the initial one.
pub(crate) struct Mode {
    pub name: String,
    pub spot: Spot,
    /// Whether it has a lexer of its own. If not, it shares the first mode's.
    pub is_exclusive: bool,
    /// Whether it is an error for the input to end in it.
    pub refuses_end: bool,
    pub readings: IndexMap<TokenId, Vec<Reading>>,
}

/// One way in which a mode gives a token.
#[derive(Clone)]
pub(crate) struct Reading {
    /// The token that takes its place in the new grammar.
    pub form: TokenId,
    /// The modes that then take this one's place on the stack.
    pub next: Vec<usize>,
}

impl Scanner {
    pub fn new(spot: Spot) -> Self {
        let initial = Condition {
            name: "INITIAL".to_owned(),
            is_exclusive: false,
            spot,
        };
        Self {
            conditions: vec![initial],
        }
    }

    pub fn find(&self, name: &str) -> Option<ConditionId> {
        self.conditions.iter().position(|known| known.name == name)
    }

    pub fn declare(
        &mut self,
        name: &str,
        is_exclusive: bool,
        spot: Spot,
    ) -> Result<ConditionId, Fault> {
        if let Some(known) = self.find(name) {
            return Ok(known);
        }
        self.conditions.push(Condition {
            name: name.to_owned(),
            is_exclusive,
            spot,
        });
        spot.within(limits::CONDITIONS, self.conditions.len())?;
        Ok(self.conditions.len() - 1)
    }

    /// The conditions of a rule that has these names before it.
    pub fn conditions_of(&mut self, names: &[&str], spot: Spot) -> Result<Vec<ConditionId>, Fault> {
        let all = 0..self.conditions.len();
        if names.is_empty() {
            return Ok(all
                .filter(|&id| !self.conditions[id].is_exclusive)
                .collect());
        } else if names.contains(&"*") {
            return Ok(all.collect());
        }
        let ids = names.iter().map(|&name| match name {
            "0" => Ok(INITIAL),
            _ => self.declare(name, true, spot),
        });
        ids.collect()
    }
}

impl Setting {
    pub fn of(condition: ConditionId) -> Self {
        Self {
            stack: vec![condition],
            variables: BTreeMap::new(),
        }
    }

    pub fn current(&self) -> Option<ConditionId> {
        self.stack.last().copied()
    }
}

impl Step {
    pub fn new(gives: Gives, setting: &Setting) -> Self {
        Self {
            gives,
            setting: setting.clone(),
            keeps: None,
            continuation: None,
            notes: Vec::new(),
        }
    }

    /// Makes it an error, for a run that nests past [`DEEPEST`].
    pub fn refuse_depth(&mut self, spot: Spot) {
        self.gives = Gives::Error;
        let message = format!(
            "a pattern cannot count, so text that nests over {DEEPEST} deep may be an error"
        );
        self.notes.push((spot, message));
    }
}
