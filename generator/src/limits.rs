//! Every bound on the size of a grammar. Past one, the grammar is refused by the limit's name.
//!
//! Some come from the widths in Tree-sitter's ABI. The others stop a computation that can grow much
//! faster than the grammar, and lie far above what published grammars need. Time is counted in
//! steps, so that a grammar gets the same verdict on every machine.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::error::GrammarError;
pub use crate::error::Limit;

impl Limit {
    pub(crate) fn check(self, count: usize) -> Result<(), GrammarError> {
        self.check_in(count, None)
    }

    /// Like [`Limit::check`], where one rule is to blame.
    pub(crate) fn check_rule(self, count: usize, rule: &str) -> Result<(), GrammarError> {
        self.check_in(count, Some(rule))
    }

    fn check_in(self, count: usize, rule: Option<&str>) -> Result<(), GrammarError> {
        if count <= self.maximum {
            return Ok(());
        }
        Err(GrammarError::TooLarge {
            limit: self,
            rule: rule.map(str::to_owned),
        })
    }
}

/// The steps that one pass has taken, on all its threads. A step is a few nanoseconds.
pub(crate) struct Work {
    limit: Limit,
    steps: AtomicUsize,
}

impl Work {
    pub fn new(limit: Limit) -> Self {
        let steps = AtomicUsize::new(0);
        Self { limit, steps }
    }

    /// Counts steps, and leaves it to the next [`Work::spend`] to notice if they were too many.
    pub fn add(&self, steps: usize) -> usize {
        self.steps.fetch_add(steps, Ordering::Relaxed) + steps
    }

    pub fn spend(&self, steps: usize) -> Result<(), GrammarError> {
        self.limit.check(self.add(steps))
    }

    /// Like [`Work::spend`], where one rule is to blame.
    pub fn spend_on(&self, steps: usize, rule: &str) -> Result<(), GrammarError> {
        self.limit.check_rule(self.add(steps), rule)
    }
}

/// Declares a public [`Limit`] for each `NAME = maximum, "what it counts", remedy;`.
#[macro_export]
macro_rules! define_limits {
    ($($name:ident = $maximum:expr, $counts:literal, $remedy:expr;)*) => {$(
        #[doc = concat!("The most ", $counts, ".")]
        pub const $name: $crate::limits::Limit = $crate::limits::Limit {
            name: stringify!($name),
            counts: $counts,
            maximum: $maximum,
            remedy: $remedy,
        };
    )*};
}

const DIVIDE: &str = "divide the language into several grammars";
const ONE_TOKEN_FOR_MANY: &str = "let one pattern stand for many similar tokens";
const FEWER_COMBINATIONS: &str =
    "move runs of choices and optional parts into hidden rules, or use `repeat`";
const INLINE_LESS: &str = "take rules that contain each other out of `inline`";
const FEWER_STATES: &str = "let rules share their common parts, as hidden rules, and inline less";
const SIMPLER_PATTERNS: &str =
    "use `*` or `+` for large counts, and avoid patterns that overlap, as in `[ab]*a[ab]{20}`";

// Set by the ABI.
define_limits! {
    CHILDREN = u8::MAX as usize, "symbols in one production", "move a part of it into a hidden rule that is not inlined";
    SYMBOLS = u16::MAX as usize - 2, "symbols and aliases", DIVIDE;
    FIELDS = u16::MAX as usize - 1, "fields", "use the same names in different rules";
    RESERVED_SETS = u16::MAX as usize, "sets of reserved words", "use fewer sets in `reserved`";
    CHILD_LAYOUTS = u16::MAX as usize, "arrangements of aliases and fields", FEWER_COMBINATIONS;
    PARSE_STATES = u16::MAX as usize, "parse states", FEWER_STATES;
    ACTION_SLOTS = u16::MAX as usize - 1, "slots in the array of parse actions", FEWER_STATES;
    CELL_ACTIONS = u8::MAX as usize, "actions for one token in one state", "make one rule of those that match the same text";
    LEX_STATES = treewright_tables::Dfa::MAX_STATES, "lexer states", SIMPLER_PATTERNS;
}

// Set by time and memory.
define_limits! {
    NESTING = 2_000, "levels of nesting in one rule", "move the inner part into a hidden rule";
    TOKENS = 5_000, "tokens", ONE_TOKEN_FOR_MANY;
    CHARACTER_CLASSES = 20_000, "groups of characters that tokens tell apart", "put characters that are treated alike in one class";
    PRECEDENCE_PAIRS = 5_000_000, "pairs of entries that `precedences` ranks", "use numbers for long orders";
    PRODUCTION_STEPS = 4_000_000, "symbols in all productions, once every combination of choices is spelled out", FEWER_COMBINATIONS;
    ITEMS = 2_000_000, "positions in productions, once rules are inlined", INLINE_LESS;
    CLOSURE_ITEMS = 10_000_000, "items in all distinct closures and kernels", FEWER_STATES;
    UNMERGED_PARSE_STATES = 4_000_000, "parse states before merging", FEWER_STATES;
    UNMERGED_PARSE_WORDS = 200_000_000, "lookaheads and transitions before merging", FEWER_STATES;
    PARSER_WORK = 800_000_000, "steps to build or merge the parse states", FEWER_STATES;
    TABLE_CELLS = 50_000_000, "cells in the parse table", ONE_TOKEN_FOR_MANY;
    NODE_TYPE_WORK = 500_000_000, "steps to work out the node types", "give a name, or a supertype, to long chains of hidden rules";
    NFA_STATES = 1_000_000, "steps in all tokens, once counted repetitions are spelled out", SIMPLER_PATTERNS;
    UNMERGED_LEX_STATES = 250_000, "lexer states before minimising", SIMPLER_PATTERNS;
    UNMERGED_LEX_WORDS = 20_000_000, "alternatives alive in all lexer states", SIMPLER_PATTERNS;
    LEXER_WORK = 400_000_000, "steps in one pass over the tokens' automata", SIMPLER_PATTERNS;
}

/// A sparse row is searched from its start, so a longer one than this is stored densely.
pub(crate) const MAX_SPARSE_ENTRIES: usize = 64;
