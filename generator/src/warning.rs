//! What looks wrong in a grammar that still compiles.

use crate::report::quoted;

/// A likely mistake. Its text gives the cause; [`Warning::rules`] says where to look.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum Warning {
    #[error(
        "`conflicts` lists [{}], but that conflict never arises",
        quoted(rules)
    )]
    UnneededConflict { rules: Vec<String> },
    #[error("the pattern /{pattern}/ in `{rule}` has the flag `{flag}`, which is ignored")]
    UnknownPatternFlag {
        rule: String,
        pattern: String,
        flag: char,
    },
    #[error("`{rule}` has a `{combinator}` around one string or pattern, which is not needed")]
    SingleMember {
        rule: String,
        combinator: &'static str,
    },
    #[error("the extra `{rule}` can match the empty string")]
    EmptyExtra { rule: String },
    #[error("`{rule}` is inlined, so listing it in `supertypes` has no effect")]
    InlinedSupertype { rule: String },
    #[error("`precedences` puts {first} above {second}, and later below it, which has no effect")]
    ContradictoryPrecedences { first: String, second: String },
}

impl Warning {
    /// The rules concerned, the most telling first, or a top-level key such as `extras`.
    pub fn rules(&self) -> Vec<&str> {
        match self {
            Self::UnneededConflict { rules } => {
                let rules = rules.iter().map(String::as_str);
                ["conflicts"].into_iter().chain(rules).collect()
            }
            Self::ContradictoryPrecedences { .. } => vec!["precedences"],
            Self::UnknownPatternFlag { rule, .. }
            | Self::SingleMember { rule, .. }
            | Self::EmptyExtra { rule }
            | Self::InlinedSupertype { rule } => vec![rule],
        }
    }
}
