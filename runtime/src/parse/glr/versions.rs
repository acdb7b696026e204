//! The ordered list of versions, and how it is kept short.
//!
//! The order and the limits are Tree-sitter's, since they decide which of two tied derivations and
//! which recovery from an error is kept.

use std::ops::Range;

use super::Engine;
use super::forest::{COST_OF_RECOVERY, COST_OF_SKIPPED_NODE, ForestId};
use super::graph::VertexId;
use crate::language::ERROR_STATE;
use crate::lex::{EmptyTokenGuard, ScanState, Token};

/// A version is dropped when its extra cost, times one more than its rival's nodes since an error, exceeds this.
const HOPELESS_DIFFERENCE: i64 = 1800;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Status {
    Running,
    /// It has no action for the token at this index of `Forest::tokens`.
    Stuck(u32),
    Ended,
}

/// One top of the stack.
#[derive(Clone)]
pub(super) struct Version {
    pub head: VertexId,
    pub status: Status,
    pub scanner: ScanState,
    pub guard: EmptyTokenGuard,
    /// The head's node count at its last error, if it has had one since the engine took over.
    pub nodes_at_error: Option<i32>,
    /// In the error state: the points that it may resume at, in `Glr::resume_points`.
    pub resume_points: Range<u32>,
    /// The version's next edit in the script of repairs.
    pub cursor: u32,
    /// Whether the version has started on the token of that edit.
    pub is_scripted: bool,
}

/// How well a version is doing.
#[derive(Clone, Copy)]
pub(super) struct Standing {
    pub cost: i64,
    pub is_failing: bool,
    pub nodes_since_error: i64,
    pub precedence: i32,
}

/// How one version compares with another.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Contest {
    /// It makes the other pointless.
    Rout,
    Lead,
    Level,
    Behind,
    Routed,
}

impl Standing {
    pub fn against(self, other: Self) -> Contest {
        let one_way = |a: Self, b: Self| {
            let (margin, is_healthier) = (b.cost - a.cost, !a.is_failing && b.is_failing);
            if a.is_failing != b.is_failing {
                is_healthier.then_some(margin > 0)
            } else if margin != 0 {
                (margin > 0)
                    .then(|| margin.saturating_mul(1 + a.nodes_since_error) > HOPELESS_DIFFERENCE)
            } else {
                (a.precedence > b.precedence).then_some(false)
            }
        };
        match (one_way(self, other), one_way(other, self)) {
            (Some(true), _) => Contest::Rout,
            (Some(false), _) => Contest::Lead,
            (_, Some(true)) => Contest::Routed,
            (_, Some(false)) => Contest::Behind,
            (None, None) => Contest::Level,
        }
    }
}

impl Engine<'_, '_, '_> {
    #[inline]
    pub(super) fn cost(&self, version: &Version) -> i64 {
        let head = &self.glr.graph[version.head];
        let is_starting_recovery = matches!(version.status, Status::Stuck(_))
            || (head.state == ERROR_STATE && head.node == ForestId::NONE);
        head.cost
            + if is_starting_recovery {
                COST_OF_RECOVERY
            } else {
                0
            }
    }

    #[inline]
    pub(super) fn nodes_since_error(&mut self, index: usize) -> i64 {
        let version = &mut self.glr.versions[index];
        let nodes = self.glr.graph[version.head].nodes;
        let Some(at_error) = &mut version.nodes_at_error else {
            return i32::MAX.into();
        };
        *at_error = nodes.min(*at_error);
        i64::from(nodes) - i64::from(*at_error)
    }

    #[inline]
    pub(super) fn standing(&mut self, index: usize) -> Standing {
        let nodes_since_error = self.nodes_since_error(index);
        let version = &self.glr.versions[index];
        let head = &self.glr.graph[version.head];
        let is_stuck = matches!(version.status, Status::Stuck(_));
        Standing {
            cost: self.cost(version) + if is_stuck { COST_OF_SKIPPED_NODE } else { 0 },
            is_failing: is_stuck || head.state == ERROR_STATE,
            nodes_since_error,
            precedence: head.precedence,
        }
    }

    /// Starts counting a version's nodes afresh.
    pub(super) fn note_error(&mut self, index: usize) {
        let version = &mut self.glr.versions[index];
        version.nodes_at_error = Some(self.glr.graph[version.head].nodes);
    }

    pub(super) fn get_stuck(&mut self, index: usize, token: &Token) {
        let tokens = &mut self.glr.graph.forest.tokens;
        self.glr.versions[index].status = Status::Stuck(tokens.len() as u32);
        tokens.push(*token);
        self.note_error(index);
    }

    /// The token that a version has no action for, if it is stuck.
    #[inline]
    pub(super) fn stuck_token(&self, version: &Version) -> Option<Token> {
        let Status::Stuck(token) = version.status else {
            return None;
        };
        Some(self.glr.graph.forest.tokens[token as usize])
    }

    #[inline]
    pub(super) fn can_merge(&self, a: usize, b: usize) -> bool {
        let (a, b) = (&self.glr.versions[a], &self.glr.versions[b]);
        let (x, y) = (&self.glr.graph[a.head], &self.glr.graph[b.head]);
        (x.state, x.position, x.cost) == (y.state, y.position, y.cost)
            && (a.status, b.status) == (Status::Running, Status::Running)
            && (a.cursor, a.is_scripted) == (b.cursor, b.is_scripted)
            && self.lexer.input.states.are_equal(a.scanner, b.scanner)
    }

    /// Merges a version into an earlier one and removes it, if the two can be merged.
    #[inline]
    pub(super) fn merge(&mut self, survivor: usize, other: usize) -> bool {
        if !self.can_merge(survivor, other) {
            return false;
        }
        let (head, other) = (
            self.glr.versions[survivor].head,
            self.glr.versions.remove(other).head,
        );
        self.glr.graph.merge(
            (self.grammar, self.stack, self.lexer.input.states),
            head,
            other,
        );
        if self.glr.graph[head].state == ERROR_STATE {
            self.note_error(survivor);
        }
        true
    }

    /// Gives a version's place in the list to a later one.
    #[inline]
    pub(super) fn replace(&mut self, index: usize, later: usize) {
        let resume_points = self.glr.versions[index].resume_points.clone();
        self.glr.versions[index] = Version {
            resume_points,
            ..self.glr.versions.remove(later)
        };
    }

    /// Drops, merges and reorders versions after a round. Returns the lowest cost that one which is
    /// not failing had.
    pub(super) fn prune(&mut self) -> i64 {
        let (mut index, mut lowest_cost) = (0, i64::MAX);
        while index < self.glr.versions.len() {
            if self.glr.versions[index].status == Status::Ended {
                self.glr.versions.remove(index);
                continue;
            }
            let standing = self.standing(index);
            lowest_cost = if standing.is_failing {
                lowest_cost
            } else {
                lowest_cost.min(standing.cost)
            };
            index = self.face_earlier_versions(index, standing);
        }
        let most = self.glr.graph.limits.versions;
        self.glr.graph.has_dropped |= self
            .glr
            .versions
            .iter()
            .skip(most)
            .any(|version| version.status == Status::Running);
        self.glr.versions.truncate(most);
        lowest_cost
    }

    /// Compares a version with each before it, and returns the index of the one after it.
    fn face_earlier_versions(&mut self, mut index: usize, standing: Standing) -> usize {
        let mut earlier = 0;
        while earlier < index {
            match self.standing(earlier).against(standing) {
                Contest::Rout => {
                    self.glr.versions.remove(index);
                    return index;
                }
                Contest::Routed => {
                    self.glr.versions.remove(earlier);
                    index -= 1;
                    continue;
                }
                _ if self.merge(earlier, index) => return index,
                Contest::Behind => self.glr.versions.swap(earlier, index),
                Contest::Lead | Contest::Level => {}
            }
            earlier += 1;
        }
        index + 1
    }
}
