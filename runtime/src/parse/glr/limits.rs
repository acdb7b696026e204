//! Caps on ambiguity, and the second try under wider ones.
//!
//! Tree-sitter's caps decide which trees it gives, so we have the same. But they can drop the only
//! valid derivation. So when every version is stuck after a cap has dropped one, the stretch is parsed
//! again with wider caps. If that gets no further, the first try is taken up where it got stuck, and
//! recovery follows. Tree-sitter makes no second try, so the external scanner gets a fresh state for
//! it.

use super::Engine;
use super::graph::VertexId;
use super::versions::Version;
use crate::lex::Token;

/// A second try may do this much [work](super::graph::Graph::work) on top of so many times the first's.
const SPARE_WORK: u64 = 1 << 18;
const TIMES_THE_WORK: u64 = 8;
/// The most empty tokens that many versions together may take at one offset in one round.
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

/// What is kept of the first try while the second is under way.
#[derive(Default)]
pub(super) struct FirstTry {
    /// Each with the token that it is stuck at.
    versions: Vec<(Version, Token)>,
    furthest: u32,
    last_token: Option<Token>,
}

impl FirstTry {
    pub fn clear(&mut self) {
        self.versions.clear();
    }

    pub fn heads(&mut self) -> impl Iterator<Item = &mut VertexId> {
        (self.versions.iter_mut()).map(|(version, _)| &mut version.head)
    }
}

impl Engine<'_, '_, '_> {
    /// At the end of a round, starts a second try if the limits may be to blame for an error, or ends
    /// one that is stuck too or has used up its allowance.
    #[inline]
    pub(super) fn review_limits(&mut self) {
        let stuck = (self.glr.versions.first()).and_then(|first| self.stuck_token(first));
        let is_open = self.glr.best.is_none();
        match (self.glr.retry, stuck) {
            (Retry::Possible, Some(token)) if is_open && self.glr.graph.has_dropped => {
                self.begin_second_try(token.start);
            }
            (Retry::UnderWay { failure, .. }, Some(token)) => {
                self.end_second_try(!is_open || token.start > failure);
            }
            (Retry::UnderWay { failure, allowance }, None) if self.glr.graph.work > allowance => {
                self.end_second_try(!is_open || self.glr.furthest > failure);
            }
            (_, Some(_)) => self.glr.retry = Retry::NoMore,
            (_, None) => {}
        }
    }

    #[cold]
    fn begin_second_try(&mut self, failure: u32) {
        let versions = self.glr.versions.iter();
        self.glr.first_try = FirstTry {
            versions: versions
                .filter_map(|version| Some((version.clone(), self.stuck_token(version)?)))
                .collect(),
            furthest: self.glr.furthest,
            last_token: self.glr.last_token,
        };
        // A scanner with global variables may not survive having two states at once.
        if let Some(scanner) = self.lexer.scanner()
            && !self.grammar.scanner_lock.is_needed()
        {
            scanner.begin_trial();
        }
        let allowance = SPARE_WORK + TIMES_THE_WORK * self.glr.graph.work;
        self.start(Retry::UnderWay { failure, allowance });
    }

    /// Goes on under the usual limits: with the second try if it `is_kept`, and otherwise with the first.
    #[cold]
    pub(super) fn end_second_try(&mut self, is_kept: bool) {
        (self.glr.retry, self.glr.graph.limits) = (Retry::NoMore, Limits::USUAL);
        if let Some(scanner) = self.lexer.scanner() {
            scanner.end_trial(is_kept);
        }
        let first = std::mem::take(&mut self.glr.first_try);
        if !is_kept {
            self.glr.versions.clear();
            for (index, (version, token)) in first.versions.into_iter().enumerate() {
                self.glr.versions.push(version);
                self.get_stuck(index, &token);
            }
            (self.glr.furthest, self.glr.last_token) = (first.furthest, first.last_token);
            (self.glr.given_token, self.glr.shape_needed) = (None, None);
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
}
