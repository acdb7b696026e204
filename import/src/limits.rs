//! Bounds on the steps that can grow exponentially. Published grammars lie far below them.

use crate::report::{Fault, Spot};

pub(crate) struct Limit {
    pub maximum: usize,
    counts: &'static str,
}

impl Limit {
    pub fn check(&self, count: usize, spot: Spot) -> Result<(), Fault> {
        match count <= self.maximum {
            true => Ok(()),
            false => Err(spot.fault(format!(
                "too large to import: more than {} {}",
                self.maximum, self.counts
            ))),
        }
    }
}

macro_rules! limits {
    ($($name:ident = $maximum:expr, $counts:literal;)*) => {
        $(pub(crate) const $name: Limit = Limit { maximum: $maximum, counts: $counts };)*
    };
}

limits! {
    NESTING = 64, "levels of nesting";
    ALTERNATIVE_LENGTH = 255, "symbols in one alternative";
    MACRO_SYMBOLS = 200_000, "symbols once macros are expanded";
    PATTERN_BYTES = 100_000, "bytes in a pattern once its definitions are expanded";
    NFA_STATES = 500_000, "steps in all patterns";
    DFA_STATES = 50_000, "lexer states";
    LR_STATES = 200_000, "parser states";
    EXPANSION_STEPS = 20_000_000, "steps to spell out the empty and optional parts of rules";
}
