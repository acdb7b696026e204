//! Every bound on the size of a grammar. Past one, the grammar is refused by the limit's name.
//!
//! Some come from the widths in Tree-sitter's ABI. The others stop a computation that can grow
//! exponentially, and lie far above what published grammars need.

use crate::GrammarError;

/// A bound on something that the generator counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    /// The constant's name.
    pub name: &'static str,
    /// What is counted.
    pub counts: &'static str,
    /// The greatest count allowed.
    pub maximum: usize,
}

impl Limit {
    pub(crate) fn check(self, count: usize) -> Result<(), GrammarError> {
        self.check_in(count, || None)
    }

    /// Like [`Limit::check`], where one rule is to blame.
    pub(crate) fn check_rule(self, count: usize, rule: &str) -> Result<(), GrammarError> {
        self.check_in(count, || Some(rule.to_owned()))
    }

    fn check_in(
        self,
        count: usize,
        rule: impl FnOnce() -> Option<String>,
    ) -> Result<(), GrammarError> {
        if count <= self.maximum {
            return Ok(());
        }
        Err(GrammarError::TooLarge {
            limit: self,
            rule: rule(),
        })
    }
}

macro_rules! limits {
    ($($name:ident = $maximum:expr, $counts:literal;)*) => {$(
        #[doc = concat!("The most ", $counts, ".")]
        pub const $name: Limit = Limit { name: stringify!($name), counts: $counts, maximum: $maximum };
    )*};
}

// Set by the ABI.
limits! {
    CHILDREN = u8::MAX as usize, "symbols in one production";
    SYMBOLS = u16::MAX as usize - 2, "symbols and aliases";
    FIELDS = u16::MAX as usize - 1, "fields";
    RESERVED_SETS = u16::MAX as usize, "sets of reserved words";
    CHILD_LAYOUTS = u16::MAX as usize, "arrangements of aliases and fields";
    PARSE_STATES = u16::MAX as usize, "parse states";
    ACTION_SLOTS = u16::MAX as usize - 1, "slots in the array of parse actions";
    CELL_ACTIONS = u8::MAX as usize, "actions for one token in one state";
    LEX_STATES = treewright_tables::Dfa::MAX_STATES, "lexer states";
}

// Set by time and memory.
limits! {
    NESTING = 2_000, "levels of nesting in one rule";
    TOKENS = 10_000, "tokens";
    CHARACTER_CLASSES = 20_000, "groups of characters that tokens tell apart";
    PRODUCTION_STEPS = 4_000_000, "symbols in all productions, once every combination of choices is spelled out";
    ITEMS = 2_000_000, "positions in productions, once rules are inlined";
    CLOSURE_ITEMS = 10_000_000, "items in all distinct closures and kernels";
    UNMERGED_PARSE_STATES = 4_000_000, "parse states before merging";
    UNMERGED_PARSE_WORDS = 200_000_000, "lookaheads and transitions before merging";
    NFA_STATES = 1_000_000, "steps in all tokens, once counted repetitions are spelled out";
    UNMERGED_LEX_STATES = 250_000, "lexer states before minimising";
    UNMERGED_LEX_WORDS = 20_000_000, "alternatives alive in all lexer states";
}
