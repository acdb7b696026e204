//! Why a grammar is rejected.

use std::{fmt, slice};

use crate::report::{Conflicts, quoted};
use crate::suggestion::question;

/// A fault in a grammar. Its text gives the cause; [`GrammarError::rules`] says where to look.
///
/// A member called `rule` holds a rule of the user's, or a top-level key such as `extras`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum GrammarError {
    #[error("{message}")]
    Json {
        message: String,
        line: usize,
        column: usize,
    },
    #[error("`{rule}` refers to `{name}`, which is neither a rule nor an external token{}", question(suggestion.as_deref()))]
    UndefinedSymbol {
        rule: String,
        name: String,
        suggestion: Option<String>,
    },
    #[error("`{rule}` uses the reserved word set `{name}`, which `reserved` does not define")]
    UndefinedReservedSet { rule: String, name: String },
    #[error("the start rule `{rule}` is hidden, but a tree needs a visible root")]
    HiddenStartRule { rule: String },
    #[error("the start rule `{rule}` cannot be inlined")]
    InlinedStartRule { rule: String },
    #[error("`{rule}` uses the precedence '{name}', which is in no list of `precedences`")]
    UndeclaredPrecedence { rule: String, name: String },
    #[error(
        "`{rule}` can match nothing at all, which only the start rule may do; \
         make it match something, and put `optional` where it is used"
    )]
    EmptyRule { rule: String },
    #[error(
        "the repetition `{helper}` in `{rule}` has an element that can match nothing at all; \
         remove the `optional` or `repeat` inside it"
    )]
    EmptyRepetition { rule: String, helper: String },
    #[error("`{rule}` has a token that is only the empty string; use `blank()` or `optional`")]
    EmptyString { rule: String },
    #[error(
        "these rules derive each other without consuming anything: {}",
        cycle(rules)
    )]
    RuleCycle { rules: Vec<String> },
    #[error("`{rule}` has {found} inside a token, where only strings and patterns can be combined")]
    NotLexical { rule: String, found: String },
    #[error("the pattern /{pattern}/ in `{rule}` is not supported: {cause}")]
    Pattern {
        rule: String,
        pattern: String,
        cause: String,
    },
    #[error("`{rule}` can never match: something follows `eof()` in each of its alternatives")]
    MisplacedEof { rule: String },
    #[error("a repetition in `{rule}` could match `eof()` for ever without consuming anything")]
    RepeatedEof { rule: String },
    #[error(
        "at the end of the text, the parser could make empty nodes of `{}` for ever; \
         put `eof()` after something that consumes text",
        rules.join("` or `")
    )]
    EndlessAtEof { rules: Vec<String> },
    #[error("entry {number} of `externals` is not a single name, string or pattern")]
    ExternalNotAToken { number: usize },
    #[error("`{rule}` is listed in `externals`, but its rule is not a token of its own")]
    ExternalIsNonTerminal { rule: String },
    #[error(
        "the `word` rule `{rule}` must be a single token that is written nowhere else{}",
        also_in.as_ref().map(|other| format!(", but `{other}` has it too")).unwrap_or_default()
    )]
    WordIsNonTerminal {
        rule: String,
        also_in: Option<String>,
    },
    #[error("{word}, in the reserved word set `{set}`, is not a token of this grammar")]
    ReservedWordNotAToken { set: String, word: String },
    #[error("`{rule}` is a token, so it cannot be inlined")]
    InlinedToken { rule: String },
    #[error("an inlined rule cannot contain itself: {}", cycle(rules))]
    InlineCycle { rules: Vec<String> },
    #[error("`{rule}` is a token, so it cannot be a supertype")]
    SupertypeIsToken { rule: String },
    #[error("the supertype `{rule}` must be a choice of single nodes, but it can hold a sequence")]
    SupertypeIsSequence { rule: String },
    #[error("`{rule}` aliases a node as `{name}`, which is the name of a supertype")]
    AliasNamesSupertype { rule: String, name: String },
    #[error("a supertype cannot contain itself: {}", cycle(rules))]
    SupertypeCycle { rules: Vec<String> },
    #[error("`{rule}` is an extra, so each of its alternatives must begin with a token")]
    ExtraStartsWithRule { rule: String },
    #[error(
        "an extra must end without looking at the next token, but it could end or go on in {}",
        quoted(rules)
    )]
    ExtraEndIsAmbiguous { rules: Vec<String> },
    #[error("{0}")]
    Conflicts(Conflicts),
    #[error(
        "{} needs {limit}",
        rule.as_ref().map_or("the grammar".to_owned(), |rule| format!("`{rule}`")),
    )]
    TooLarge { limit: Limit, rule: Option<String> },
    #[error("cannot start a thread to read the grammar: {cause}")]
    Thread { cause: String },
}

impl GrammarError {
    /// The rules concerned, the most telling first, or a top-level key such as `extras`.
    pub fn rules(&self) -> Vec<&str> {
        let rules = match self {
            Self::Json { .. } | Self::Thread { .. } => &[],
            Self::ExternalNotAToken { .. } => return vec!["externals"],
            Self::ReservedWordNotAToken { .. } => return vec!["reserved"],
            Self::Conflicts(conflicts) => return conflicts.rules(),
            Self::TooLarge { rule, .. } => rule.as_slice(),
            Self::RuleCycle { rules }
            | Self::EndlessAtEof { rules }
            | Self::InlineCycle { rules }
            | Self::SupertypeCycle { rules }
            | Self::ExtraEndIsAmbiguous { rules } => rules,
            Self::UndefinedSymbol { rule, .. }
            | Self::UndefinedReservedSet { rule, .. }
            | Self::HiddenStartRule { rule }
            | Self::InlinedStartRule { rule }
            | Self::UndeclaredPrecedence { rule, .. }
            | Self::EmptyRule { rule }
            | Self::EmptyRepetition { rule, .. }
            | Self::EmptyString { rule }
            | Self::NotLexical { rule, .. }
            | Self::Pattern { rule, .. }
            | Self::MisplacedEof { rule }
            | Self::RepeatedEof { rule }
            | Self::ExternalIsNonTerminal { rule }
            | Self::WordIsNonTerminal { rule, .. }
            | Self::InlinedToken { rule }
            | Self::SupertypeIsToken { rule }
            | Self::SupertypeIsSequence { rule }
            | Self::AliasNamesSupertype { rule, .. }
            | Self::ExtraStartsWithRule { rule } => slice::from_ref(rule),
        };
        rules.iter().map(String::as_str).collect()
    }

    /// The line and column in the JSON text, both from 1, for a fault in the JSON itself.
    pub fn position(&self) -> Option<(usize, usize)> {
        match self {
            Self::Json { line, column, .. } => Some((*line, *column)),
            _ => None,
        }
    }
}

fn cycle(rules: &[String]) -> String {
    let round: Vec<&str> = rules.iter().chain(rules.first()).map(|r| &**r).collect();
    round.join(" → ")
}

/// A bound on something that is counted. Its text says what passing it means, and what to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    /// The constant's name.
    pub name: &'static str,
    /// What is counted.
    pub counts: &'static str,
    /// The greatest count allowed.
    pub maximum: usize,
    /// How to get below it.
    pub remedy: &'static str,
}

impl fmt::Display for Limit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            name,
            counts,
            maximum,
            remedy,
        } = self;
        write!(
            out,
            "more than {maximum} {counts} (the limit {name}); {remedy}"
        )
    }
}
