//! Caps on ambiguity, and the second try under wider ones.
//!
//! Tree-sitter's caps decide which trees it gives, so we have the same. But they can drop the only
//! valid reading. So when every version is stuck after a cap has dropped one, the stretch is parsed again
//! with wider caps. If that gets no further, it is parsed a third time as at first, and recovery follows.

use super::Engine;
use crate::lex::Token;

/// A second try may do this much [work](super::graph::Graph::work) on top of so many times the first's.
const SPARE_WORK: u64 = 1 << 18;
const TIMES_THE_WORK: u64 = 8;
/// At one offset in one round, over all versions, once those are many.
const MOST_EMPTY_TOKENS: u32 = 512;

/// Caps that keep the work for each token bounded, however ambiguous the text.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::parse) struct Limits {
    /// How many versions survive a round, and the highest index that one may have during it.
    pub versions: usize,
    pub versions_in_round: usize,
    /// How many edges a vertex may have.
    pub edges: usize,
    /// How many ways back are followed at once.
    pub paths: usize,
}

impl Limits {
    pub const USUAL: Self = Self {
        versions: 6,
        versions_in_round: 10,
        edges: 8,
        paths: 64,
    };
    const WIDE: Self = Self {
        versions: 64,
        versions_in_round: 128,
        edges: 64,
        paths: 512,
    };
}

impl Default for Limits {
    fn default() -> Self {
        Self::USUAL
    }
}

/// Whether to try again with wide limits when every version is stuck.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Retry {
    #[default]
    Possible,
    UnderWay {
        /// Where the first try got stuck.
        failure: u32,
        /// How much work this one may do.
        allowance: u64,
    },
    NoMore,
}

impl Retry {
    pub fn limits(self) -> Limits {
        match self {
            Self::UnderWay { .. } => Limits::WIDE,
            Self::Possible | Self::NoMore => Limits::USUAL,
        }
    }
}

impl Engine<'_, '_, '_> {
    /// Starts the stretch again if its limits may be to blame for an error at `token`, or if wider
    /// ones have not helped.
    pub(super) fn try_again(&mut self, token: &Token) -> bool {
        let retry = match self.glr.retry {
            _ if self.glr.best.is_some() => None,
            Retry::Possible => self.glr.graph.has_dropped.then_some(Retry::UnderWay {
                failure: token.start,
                allowance: SPARE_WORK + TIMES_THE_WORK * self.glr.graph.work,
            }),
            Retry::UnderWay { failure, .. } => (token.start <= failure).then_some(Retry::NoMore),
            Retry::NoMore => None,
        };
        match retry {
            Some(retry) => self.glr.start(self.run, retry),
            None => self.narrow(),
        }
        retry.is_some()
    }

    /// Ends a second try that has used up its allowance. It is undone, unless it has got past the error.
    #[inline]
    pub(super) fn curb_second_try(&mut self) {
        if let Retry::UnderWay { failure, allowance } = self.glr.retry
            && self.glr.graph.work > allowance
        {
            if self.glr.furthest <= failure && self.glr.best.is_none() {
                self.glr.start(self.run, Retry::NoMore);
            } else {
                self.narrow();
            }
        }
    }

    /// Counts an empty token, and says whether there have been too many. Each version guards against
    /// its own circles, but versions that fork on such tokens could multiply without a round ever ending.
    pub(super) fn is_flooded_at(&mut self, position: u32) -> bool {
        if self.glr.versions.len() <= Limits::USUAL.versions_in_round {
            return false;
        }
        let count = self.glr.empty_tokens.entry(position).or_default();
        *count += 1;
        *count > MOST_EMPTY_TOKENS
    }

    fn narrow(&mut self) {
        (self.glr.retry, self.glr.graph.limits) = (Retry::NoMore, Limits::USUAL);
    }
}
