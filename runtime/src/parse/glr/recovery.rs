//! Error recovery, which gives the trees that Tree-sitter's gives.
//!
//! When no version can go on, the best one closes whatever rules it can, tries to insert one
//! missing token, and enters the error state. There it skips tokens, and at each one also tries to
//! resume in a state from lower on its stack. All these attempts run as versions and compete on cost.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::super::log::{self, LogType};
use super::Engine;
use super::actions::Reduction;
use super::forest::{COST_OF_SKIPPED_NODE, Content, ForestId, ForestNode, cost_of_text};
use super::graph::{Course, Vertex, VertexId};
use super::limits::Limits;
use super::versions::{Contest, Standing, Status};
use crate::ids::{Action, StateId, SymbolId};
use crate::language::automaton::Actions;
use crate::language::{END_OF_INPUT, ERROR, ERROR_STATE, Grammar, HIDDEN_ERROR};
use crate::lex::Token;
use crate::parse::stack::RECOVERY_DEPTH;
use crate::sort;

/// Going back by a byte costs 1. So if going back by one of these is too costly, so is any greater distance.
const FAR_BYTES: [u32; 2] = if cfg!(feature = "tiny-blocks") {
    [8, 2560]
} else {
    [256, 2560]
};

/// A place on the stack that recovery may resume at.
#[derive(Clone, Copy)]
pub(super) struct ResumePoint {
    state: StateId,
    depth: u32,
    position: u32,
}

/// What a state can do on some tokens.
#[derive(Default)]
struct Options {
    reductions: Vec<Reduction>,
    can_shift: bool,
    /// The tokens that lead to another state, in rising order, with that state.
    insertions: Vec<(SymbolId, StateId)>,
}

impl Options {
    fn add(&mut self, actions: Actions<'_>) {
        for action in actions {
            self.can_shift |= matches!(
                action,
                Action::Shift {
                    repetition: false,
                    ..
                } | Action::Recover
            );
            let is_new = |new: &Reduction| {
                let is_same =
                    |r: &Reduction| (r.symbol, r.child_count) == (new.symbol, new.child_count);
                new.child_count > 0 && !self.reductions.iter().any(is_same)
            };
            self.reductions.extend(Reduction::of(action).filter(is_new));
        }
    }
}

/// What each state can do on any token at all, for the states that recovery has met.
#[derive(Default)]
struct RecoveryOptions(Mutex<HashMap<StateId, Arc<Options>>>);

impl RecoveryOptions {
    fn of(grammar: &Grammar, state: StateId) -> Arc<Options> {
        let mut known = grammar
            .derived::<Self>()
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let work_out = || {
            let mut options = Options::default();
            for (symbol, actions) in grammar.automaton.token_row(state) {
                if symbol != END_OF_INPUT {
                    options.add(actions);
                    if let Some(Action::Shift { state: next, .. }) = actions.last()
                        && next != state
                    {
                        options.insertions.push((symbol, next));
                    }
                }
            }
            sort::stable_by_key(&mut options.reductions, |reduction| {
                std::cmp::Reverse(reduction.symbol)
            });
            sort::unstable(&mut options.insertions);
            Arc::new(options)
        };
        known.entry(state).or_insert_with(work_out).clone()
    }
}

impl Engine<'_, '_, '_> {
    /// Starts recovery for a version that has no action for `token`.
    pub(super) fn start_recovery(&mut self, index: usize, token: &Token) {
        #[cfg(feature = "trace")]
        self.log.record(|it| it.error(Some(token.start)));
        self.log.say(LogType::Parse, || {
            format!(
                "error: unexpected {} at byte {}",
                log::name(self.grammar, token.symbol),
                token.start
            )
        });
        self.glr.needed.reads_stack = true;
        self.glr.versions[index].status = Status::Running;
        let first_new = self.glr.versions.len();
        self.close_rules(index, END_OF_INPUT);
        let closed = first_new..self.glr.versions.len();

        let mut has_inserted = false;
        for version in std::iter::once(index).chain(closed.clone()) {
            has_inserted = has_inserted || self.insert_missing_token(version, token.symbol);
            self.push(version, ForestId::NONE, ERROR_STATE);
            self.note_error(version);
        }
        for _ in closed {
            self.merge(index, first_new);
        }
        self.find_resume_points(index);
        self.recover(index, token);
    }

    /// Makes every reduction that a version has on `token`, then those of the results, and so on.
    /// `END_OF_INPUT` means any token. Returns whether a resulting version can shift `token`.
    fn close_rules(&mut self, first: usize, token: SymbolId) -> bool {
        let first_new = self.glr.versions.len();
        let (mut index, mut can_shift) = (first, false);
        for step in 0.. {
            let count = self.glr.versions.len();
            if index >= count {
                break;
            }
            if (first_new..index).any(|earlier| self.merge(earlier, index)) {
                continue;
            }
            let state = self.head(index).state;
            let options = if token == END_OF_INPUT {
                RecoveryOptions::of(self.grammar, state)
            } else {
                let mut options = Options::default();
                options.add(self.grammar.automaton.actions(state, token));
                Arc::new(options)
            };
            let results = options
                .reductions
                .iter()
                .map(|&reduction| self.reduce(index, reduction, false));
            let successor = results
                .fold(None, |_, last| last)
                .filter(|_| step < Limits::USUAL.versions);
            can_shift |= options.can_shift;
            match successor {
                Some(successor) if !options.can_shift => self.replace(index, successor),
                None if !options.can_shift && token != END_OF_INPUT => {
                    self.glr.versions.remove(index);
                }
                _ => index = if index == first { count } else { index + 1 },
            }
        }
        can_shift
    }

    /// Adds a version with the first token after which `next` makes a reduction and then shifts.
    fn insert_missing_token(&mut self, index: usize, next: SymbolId) -> bool {
        let Vertex {
            state, position, ..
        } = *self.head(index);
        RecoveryOptions::of(self.grammar, state)
            .insertions
            .iter()
            .any(|&(symbol, after)| {
                if self
                    .grammar
                    .automaton
                    .actions(after, next)
                    .next()
                    .and_then(Reduction::of)
                    .is_none()
                {
                    return false;
                }
                let at = self
                    .lexer
                    .input
                    .reader
                    .nearest_included(position)
                    .max(position);
                let token = Token {
                    symbol,
                    state,
                    padding_start: position,
                    start: at,
                    end: at,
                    ..Token::default()
                };
                let node = self.glr.graph.forest.missing(self.grammar, &token);
                let copy = self.copy_version(index, self.glr.versions[index].head);
                self.push(copy, node, after);
                self.close_rules(copy, next)
            })
    }

    fn find_resume_points(&mut self, index: usize) {
        let super::Glr {
            graph,
            versions,
            resume_points,
            paths,
            ..
        } = &mut *self.glr;
        let first = resume_points.len();
        graph.search(
            self.grammar,
            self.stack,
            versions[index].head,
            paths,
            |vertex, depth| {
                if depth > RECOVERY_DEPTH {
                    return Course::Stop;
                }
                let mut recent = resume_points[first..]
                    .iter()
                    .rev()
                    .take_while(|known| known.depth >= depth);
                if !recent.any(|known| (known.depth, known.state) == (depth, vertex.state)) {
                    resume_points.push(ResumePoint {
                        state: vertex.state,
                        depth,
                        position: vertex.position,
                    });
                }
                Course::GoOn
            },
        );
        versions[index].resume_points = first as u32..resume_points.len() as u32;
    }

    /// Takes a version in the error state past `token`: by resuming in a new version, if it can,
    /// and by skipping the token, if that is still worth it.
    pub(super) fn recover(&mut self, index: usize, token: &Token) {
        let has_skipped = self.nodes_since_error(index) > 0;
        let has_resumed = token.symbol != ERROR && self.resume(index, token.symbol, has_skipped);
        if token.symbol == END_OF_INPUT {
            return self.accept_as_error(index, token);
        }
        let is_crowded = self.glr.versions.len() > self.glr.graph.limits.versions;
        let changes_scanner = !self.lexer.input.states.are_equal(token.before, token.after);
        let estimate = self.cost(&self.glr.versions[index])
            + COST_OF_SKIPPED_NODE
            + cost_of_text(
                self.lexer.input.reader.source(),
                token.padding_start,
                token.end,
            );
        if (has_resumed && (is_crowded || changes_scanner)) || self.is_outclassed(index, estimate) {
            self.glr.versions[index].status = Status::Ended;
        } else {
            self.skip(index, token, has_skipped);
        }
    }

    /// Tries the version's resume points, nearest first, for one that has an action for `token`.
    fn resume(&mut self, index: usize, token: SymbolId, has_skipped: bool) -> bool {
        let position = self.head(index).position;
        let cost = self.cost(&self.glr.versions[index]);
        let resume_points = self.glr.versions[index].resume_points.clone();
        let is_useful = |engine: &Self, at: u32| {
            let state = engine.glr.resume_points[at as usize].state;
            state != ERROR_STATE && !engine.grammar.action(state, token).is_error()
        };
        let Some(last_useful) = resume_points.clone().rfind(|&at| is_useful(self, at)) else {
            return false;
        };
        for at in resume_points.start..=last_useful {
            let point = self.glr.resume_points[at as usize];
            let is_taken = (0..self.glr.versions.len())
                .map(|version| self.head(version))
                .any(|head| (head.state, head.position) == (point.state, position));
            if point.state == ERROR_STATE || point.position == position || is_taken {
                continue;
            }
            let cost = cost + COST_OF_SKIPPED_NODE * i64::from(point.depth);
            // The exact distance would be a dependency of the block, so a lower bound is tried first.
            let mut parts = FAR_BYTES
                .into_iter()
                .filter(|&bytes| bytes <= position.saturating_sub(point.position));
            if let Some(bytes) =
                parts.find(|&bytes| self.is_outclassed(index, cost + i64::from(bytes)))
            {
                self.glr.needed.too_far = self.glr.needed.too_far.min(position - bytes);
                return false;
            }
            self.glr.needed.recovery_start = self.glr.needed.recovery_start.min(point.position);
            let estimate =
                cost + cost_of_text(self.lexer.input.reader.source(), point.position, position);
            if self.is_outclassed(index, estimate) {
                return false;
            }
            let depth = point.depth + u32::from(has_skipped);
            if is_useful(self, at) && self.resume_at(index, depth, point.state) {
                return true;
            }
        }
        false
    }

    /// Adds a version for each vertex in `state` at `depth`, with all above it in an ERROR.
    fn resume_at(&mut self, index: usize, depth: u32, state: StateId) -> bool {
        let first_new = self.glr.versions.len();
        let mut paths = std::mem::take(&mut self.glr.paths);
        self.glr.graph.search(
            self.grammar,
            self.stack,
            self.glr.versions[index].head,
            &mut paths,
            |vertex, reached| match reached == depth {
                true if vertex.state == state => Course::Arrive,
                true => Course::Stop,
                false => Course::GoOn,
            },
        );
        for path in paths
            .chunk_by(|a, b| a.base == b.base)
            .map(|rivals| &rivals[0])
        {
            self.touch(path.base);
            let (base, absorbed) = self.absorb_error(path.base);
            let children = &mut self.glr.graph.forest.children;
            let first = children.len() as u32;
            children.extend(absorbed);
            children.extend_from_within(path.nodes.start as usize..path.nodes.end as usize);
            let nodes = first..children.len() as u32;

            let new = self.copy_version(index, base);
            let end = self.trailing_extras(&nodes);
            if end > first {
                let error = self.error_node(ERROR, first..end);
                self.glr.graph.forest[error].is_extra = true;
                self.push(new, error, state);
            }
            self.push_all(new, end..nodes.end, state);
            self.log.say(LogType::Parse, || {
                format!("resume in state {state}, {depth} nodes back")
            });
        }
        self.glr.paths = paths;
        self.glr.versions.len() > first_new
    }

    /// If an ERROR lies directly below a vertex, the vertex below that and the ERROR's contents.
    fn absorb_error(&mut self, id: VertexId) -> (VertexId, Option<ForestId>) {
        let graph = &mut self.glr.graph;
        graph.expand(self.grammar, self.stack, id);
        let mut edges = graph.edges(id).map(|edge| graph[edge]);
        let Some(edge) = edges
            .find(|edge| edge.node != ForestId::NONE && graph.forest[edge.node].symbol == ERROR)
        else {
            return (id, None);
        };
        drop(edges);
        let mut contents: ForestNode = graph.forest[edge.node];
        self.glr.needed.recovery_start = self.glr.needed.recovery_start.min(contents.start);
        (contents.symbol, contents.is_extra, contents.nodes) =
            (HIDDEN_ERROR, false, contents.nodes - 1);
        if let Content::Records { last, .. } = &mut contents.content {
            *last -= 1;
        }
        (edge.below, Some(graph.forest.add(contents)))
    }

    fn skip(&mut self, index: usize, token: &Token, has_skipped: bool) {
        self.log.say(LogType::Parse, || {
            format!("skip {}", log::name(self.grammar, token.symbol))
        });
        let is_extra = self.grammar.is_extra_token(token.symbol);
        let super::Glr {
            graph,
            versions,
            paths,
            ..
        } = &mut *self.glr;
        let version = &mut versions[index];
        graph.pop(
            self.grammar,
            self.stack,
            version.head,
            has_skipped.into(),
            paths,
        );
        let first = graph.forest.children.len() as u32;
        if let Some(path) = paths.first() {
            version.head = path.base;
            graph
                .forest
                .children
                .extend_from_within(path.nodes.start as usize..path.nodes.end as usize);
        }
        version.scanner = token.after;
        let node = graph.forest.token(self.grammar, token, is_extra);
        graph.forest.children.push(node);
        let last = graph.forest.children.len() as u32;
        let skipped = self.error_node(HIDDEN_ERROR, first..last);
        self.push(index, skipped, ERROR_STATE);
    }

    fn error_node(&mut self, symbol: SymbolId, children: std::ops::Range<u32>) -> ForestId {
        let context = (self.grammar, &*self.stack, self.lexer.input.reader.source());
        self.glr.graph.forest.error(context, symbol, children, 0)
    }

    /// Whether a version that had this cost would be pointless beside the others.
    fn is_outclassed(&mut self, index: usize, cost: i64) -> bool {
        if self.best_cost().is_some_and(|best| best <= cost) {
            return true;
        }
        let position = self.head(index).position;
        let estimate = Standing {
            cost,
            is_failing: false,
            ..self.standing(index)
        };
        (0..self.glr.versions.len()).any(|other| {
            let is_rival = other != index
                && self.glr.versions[other].status == Status::Running
                && self.head(other).position >= position;
            is_rival
                && match estimate.against(self.standing(other)) {
                    Contest::Routed => true,
                    Contest::Behind => self.can_merge(other, index),
                    _ => false,
                }
        })
    }
}
