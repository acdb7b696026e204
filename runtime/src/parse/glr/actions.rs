//! Taking one version through one token.

use std::cmp::Ordering;

use super::super::log::LogType;
use super::Engine;
use super::forest::{Content, ForestId, NeedsShape};
use super::graph::{Course, Graph, Path, Vertex, VertexId};

use super::versions::{Status, Version};
use crate::ids::{Action, ProductionId, StateId, SymbolId};
use crate::language::{END_OF_INPUT, ERROR, ERROR_STATE, START_STATE};
use crate::lex::{EmptyTokens, Token};

#[derive(Clone, Copy)]
pub(super) struct Reduction {
    pub symbol: SymbolId,
    pub child_count: u8,
    pub precedence: i16,
    pub production: ProductionId,
}

impl Reduction {
    #[inline]
    pub fn of(action: Action) -> Option<Self> {
        let Action::Reduce {
            symbol,
            child_count,
            dynamic_precedence,
            production,
        } = action
        else {
            return None;
        };
        Some(Self {
            symbol,
            child_count,
            precedence: dynamic_precedence,
            production,
        })
    }
}

/// A complete derivation of the text.
#[derive(Clone)]
pub(super) struct Derivation {
    /// The nodes on the stack when it was accepted, in `Forest::children`.
    pub nodes: std::ops::Range<u32>,
    /// The root as it will be, for comparing.
    pub root: ForestId,
    pub end: Token,
}

impl Engine<'_, '_, '_> {
    #[inline]
    pub(super) fn head(&self, index: usize) -> &Vertex {
        &self.glr.graph[self.glr.versions[index].head]
    }

    /// Runs a version until it has shifted a token, got stuck or ended.
    pub(super) fn advance(&mut self, index: usize) {
        let automaton = &self.grammar.automaton;
        let next = self
            .glr
            .given_token
            .take()
            .or_else(|| self.next_token(index));
        let mut token = self.scripted(index, next);
        loop {
            if let Some(token) = token {
                self.reduce_deterministically(index, token.symbol);
            }
            let state = self.head(index).state;
            let symbol = token.map_or(END_OF_INPUT, |token| token.symbol);
            let only = self.grammar.action(state, symbol);
            if let Some(token) = token.filter(|_| only.is_shift() || only.is_shift_extra()) {
                return self.shift(index, &token, only.is_shift().then_some(only.state()));
            }
            let (mut has_reduced, mut successor) = (false, None);
            let actions = (!only.is_error()).then(|| automaton.actions(state, symbol));
            for action in actions.into_iter().flatten() {
                if let Some(reduction) = Reduction::of(action) {
                    has_reduced = true;
                    successor = self.reduce(index, reduction, token.is_none()).or(successor);
                    continue;
                }
                match (action, &token) {
                    (
                        Action::Shift {
                            repetition: true, ..
                        },
                        _,
                    )
                    | (_, None) => {}
                    (Action::Shift { state, .. }, Some(token)) => {
                        return self.shift(index, token, Some(state));
                    }
                    (Action::ShiftExtra, Some(token)) => return self.shift(index, token, None),
                    (Action::Accept, Some(token)) => return self.accept(index, token),
                    (_, Some(token)) => return self.recover(index, token),
                }
            }
            if let Some(successor) = successor {
                self.replace(index, successor);
                token = token.or_else(|| {
                    // After an extra, a version lexes for itself.
                    let shared = self.glr.last_token.take();
                    let next = self.next_token(index);
                    self.glr.last_token = self.glr.last_token.or(shared);
                    self.scripted(index, next)
                });
                continue;
            }
            let Some(token) = token.as_mut().filter(|_| !has_reduced) else {
                self.glr.versions[index].status = Status::Ended;
                return;
            };
            if self.glr.versions[index].is_scripted {
                return self.leave_script(index);
            }
            if self.lexer.demote_keyword(token, state) {
                continue;
            }
            return if state == ERROR_STATE {
                self.recover(index, token)
            } else {
                self.get_stuck(index, token)
            };
        }
    }

    /// A version's next token. At the end of a non-terminal extra it has none.
    pub(super) fn next_token(&mut self, index: usize) -> Option<Token> {
        let Vertex {
            state,
            position,
            depth,
            ..
        } = *self.head(index);
        if self.grammar.automaton.mode(state).ends_extra() {
            return None;
        }
        let scanner = self.glr.versions[index].scanner;
        let shared = self
            .glr
            .last_token
            .filter(|token| self.lexer.can_share(token, state, position, scanner));
        let mut token = shared.unwrap_or_else(|| {
            let buffer = &mut self.buffered;
            let buffered = buffer.take(state, position, scanner, self.lexer.input.states);
            let token = buffered.unwrap_or_else(|| {
                let empty_tokens = if self.has_moved_since_error(index) {
                    EmptyTokens::Allowed
                } else {
                    EmptyTokens::AfterError
                };
                let token = self.lexer.next(state, position, scanner, empty_tokens);
                self.log.token(&mut self.lexer.input, &token);
                token
            });
            self.glr.last_token = Some(token);
            token
        });
        if token.is_empty()
            && ((self.glr.versions[index].guard).refuses(&Token { state, ..token }, depth)
                || self.is_flooded_at(position))
        {
            token = self
                .lexer
                .next(state, position, scanner, EmptyTokens::Refused);
        }
        Some(token)
    }

    fn has_moved_since_error(&self, index: usize) -> bool {
        let Version {
            head,
            nodes_at_error,
            ..
        } = self.glr.versions[index];
        let Some(nodes_at_error) = nodes_at_error else {
            return true;
        };
        let mut vertex = &self.glr.graph[head];
        while vertex.node != ForestId::NONE {
            let node = &self.glr.graph.forest[vertex.node];
            if node.end > node.padding_start {
                return true;
            }
            if node.has_error || vertex.nodes <= nodes_at_error {
                break;
            }
            vertex = &self.glr.graph[vertex.below];
        }
        false
    }

    /// Shifts a token to `state`, or else as an extra.
    fn shift(&mut self, index: usize, token: &Token, state: Option<StateId>) {
        let node = if self.glr.versions[index].is_scripted {
            self.scripted_node(index, token, state.is_none())
        } else {
            self.glr
                .graph
                .forest
                .token(self.grammar, token, state.is_none())
        };
        let state = state.unwrap_or(self.head(index).state);
        self.log.shift(self.grammar, token.symbol, state);
        self.glr.versions[index].scanner = token.after;
        self.push(index, node, state);
    }

    #[inline]
    pub(super) fn push(&mut self, index: usize, node: ForestId, state: StateId) {
        let version = &mut self.glr.versions[index];
        version.head = self
            .glr
            .graph
            .push(version.head, node, state, version.scanner);
    }

    /// Appends a copy of a version, which starts over from the vertex `head`.
    #[inline]
    pub(super) fn copy_version(&mut self, index: usize, head: VertexId) -> usize {
        let version = Version {
            head,
            status: Status::Running,
            resume_points: 0..0,
            ..self.glr.versions[index]
        };
        self.glr.versions.push(version);
        self.glr.versions.len() - 1
    }

    /// Where the extras at the end of some nodes start.
    #[inline]
    pub(super) fn trailing_extras(&self, nodes: &std::ops::Range<u32>) -> u32 {
        let forest = &self.glr.graph.forest;
        let last_real = nodes
            .clone()
            .rfind(|&at| !forest[forest.children[at as usize]].is_extra);
        last_real.map_or(nodes.start, |at| at + 1)
    }

    #[inline]
    pub(super) fn push_all(&mut self, index: usize, nodes: std::ops::Range<u32>, state: StateId) {
        for at in nodes {
            self.push(index, self.glr.graph.forest.children[at as usize], state);
        }
    }

    /// Makes a new version for each vertex that the reduction leads back to. Returns the first of
    /// those that did not merge with another.
    pub(super) fn reduce(
        &mut self,
        index: usize,
        reduction: Reduction,
        ends_extra: bool,
    ) -> Option<usize> {
        self.log
            .reduce(self.grammar, reduction.symbol, reduction.child_count.into());
        let first_new = self.glr.versions.len();
        let ended = self
            .glr
            .versions
            .iter()
            .filter(|version| version.status == Status::Ended)
            .count();
        let mut paths = std::mem::take(&mut self.glr.paths);
        let head = self.glr.versions[index].head;
        self.glr.graph.pop(
            self.grammar,
            self.stack,
            head,
            reduction.child_count.into(),
            &mut paths,
        );

        for rivals in paths.chunk_by(|a, b| a.base == b.base) {
            if self.glr.versions.len() > self.glr.graph.limits.versions_in_round + ended {
                self.glr.graph.has_dropped = true;
                self.touch(rivals[0].base);
                continue;
            }
            let new = self.reduce_onto(index, reduction, ends_extra, rivals);
            (0..new).any(|earlier| earlier != index && self.merge(earlier, new));
        }
        self.glr.paths = paths;
        (self.glr.versions.len() > first_new).then_some(first_new)
    }

    /// Reduces along the best of some paths that end at one vertex, and returns the new version.
    fn reduce_onto(
        &mut self,
        index: usize,
        reduction: Reduction,
        ends_extra: bool,
        rivals: &[Path],
    ) -> usize {
        let Reduction {
            symbol, production, ..
        } = reduction;
        let base = rivals[0].base;
        let Vertex {
            state: below,
            position,
            ..
        } = self.glr.graph[base];
        let (state, would_be_extra) = self.grammar.goto_at_end_of_extra(below, symbol);
        let second = rivals[0].second;
        let kept = if rivals.iter().all(|path| path.second == second) {
            let reduction = (symbol, reduction.child_count.into());
            (self.glr.graph).kept_by_reduction(self.grammar, reduction, state, (base, second))
        } else {
            base
        };
        self.touch(kept);

        let (mut best, mut extras) = (ForestId::NONE, 0..0);
        for path in rivals {
            let end = self.trailing_extras(&path.nodes);
            let children = path.nodes.start..end;
            let node = self.glr.graph.forest.branch(
                self.grammar,
                (symbol, production),
                children,
                position,
            );
            if best == ForestId::NONE || self.prefers(best, node, base) {
                (best, extras) = (node, end..path.nodes.end);
            }
        }
        let node = &mut self.glr.graph.forest[best];
        node.precedence = node.precedence.wrapping_add(reduction.precedence.into());
        node.is_extra = ends_extra && would_be_extra;

        let new = self.copy_version(index, base);
        self.push(new, best, state);
        let head = self.glr.versions[new].head;
        self.glr.graph[head].slot = self.glr.graph[kept].slot;
        self.push_all(new, extras, state);
        new
    }

    /// Notes that all above a vertex has been popped.
    #[inline]
    pub(super) fn touch(&mut self, vertex: VertexId) {
        self.glr.needed.slot = self.glr.needed.slot.min(self.glr.graph[vertex].slot + 1);
    }

    /// Whether `later` is the better of two derivations of the text above the vertex `base`.
    fn prefers(&mut self, earlier: ForestId, later: ForestId, base: VertexId) -> bool {
        let order = self.glr.graph.forest.rank(later, earlier);
        if order != Ordering::Equal {
            return order.is_lt();
        }
        self.touch(base);
        let Graph { ties, forest, .. } = &mut self.glr.graph;
        ties.later_wins((self.grammar, forest), earlier, later)
            .unwrap_or_else(|NeedsShape(start)| {
                self.glr.shape_needed = Some(
                    self.glr
                        .shape_needed
                        .map_or(start, |known| known.min(start)),
                );
                false
            })
    }

    /// Ends a version, whose every path is a derivation of the whole text.
    pub(super) fn accept(&mut self, index: usize, end: &Token) {
        self.log.say(LogType::Parse, || "accept".to_owned());
        self.finish_version(index, end, |engine, nodes| {
            let root = engine
                .trailing_extras(&nodes)
                .checked_sub(1)
                .filter(|at| nodes.contains(at))?;
            let forest = &engine.glr.graph.forest;
            let is_built = |at: u32| {
                matches!(
                    forest[forest.children[at as usize]].content,
                    Content::Branch { .. }
                )
            };
            // Nodes before the root that are no extras count among the positions of its production.
            let is_relabelled =
                is_built(root) && engine.trailing_extras(&(nodes.start..root)) > nodes.start;
            let root = engine.spliced_root(nodes.clone(), root);
            Some((
                root,
                if is_relabelled {
                    engine.glr.graph.forest.only(root)
                } else {
                    nodes
                },
            ))
        });
    }

    /// Ends a version with all that is on its stack in one ERROR.
    pub(super) fn accept_as_error(&mut self, index: usize, end: &Token) {
        self.finish_version(index, end, |engine, nodes| {
            let source = engine.lexer.input.reader.source();
            let forest = &mut engine.glr.graph.forest;
            let root = forest.error(
                (engine.grammar, engine.stack, source),
                ERROR,
                nodes,
                end.start,
            );
            let cost_without_end = forest[root].own_cost(source);
            forest[root].end = end.end;
            forest[root].cost += forest[root].own_cost(source) - cost_without_end;
            Some((root, forest.only(root)))
        });
    }

    fn finish_version(
        &mut self,
        index: usize,
        end: &Token,
        read: impl Fn(&mut Self, std::ops::Range<u32>) -> Option<(ForestId, std::ops::Range<u32>)>,
    ) {
        let mut paths = std::mem::take(&mut self.glr.paths);
        let course = |vertex: &Vertex, _| {
            if vertex.is_bottom() {
                Course::Arrive
            } else {
                Course::GoOn
            }
        };
        let head = self.glr.versions[index].head;
        self.glr
            .graph
            .search(self.grammar, self.stack, head, &mut paths, course);
        for path in &paths {
            let Some((root, nodes)) = read(self, path.nodes.clone()) else {
                continue;
            };
            self.glr.accepted += 1;
            let best = self.glr.best.as_ref().map(|best| best.root);
            if best.is_none_or(|best| self.prefers(best, root, path.base)) {
                self.glr.best = Some(Derivation {
                    nodes,
                    root,
                    end: *end,
                });
            }
        }
        self.glr.paths = paths;
        // Until the round ends, it keeps others from resuming in the start state at the end of the text.
        self.push(index, ForestId::NONE, START_STATE);
        let head = self.glr.versions[index].head;
        self.glr.graph[head].position = end.end;
        self.glr.versions[index].status = Status::Ended;
    }

    /// The start rule's node at `root`, with the extras around it as children too, and so without
    /// the precedence of its own production.
    fn spliced_root(&mut self, nodes: std::ops::Range<u32>, root: u32) -> ForestId {
        let forest = &mut self.glr.graph.forest;
        let node = forest[forest.children[root as usize]];
        let (inner, production) = match node.content {
            Content::Branch {
                first,
                last,
                production,
            } => (first..last, production),
            _ => (root..root + 1, ProductionId::PLAIN),
        };
        let first = forest.children.len() as u32;
        for part in [nodes.start..root, inner, root + 1..nodes.end] {
            forest
                .children
                .extend_from_within(part.start as usize..part.end as usize);
        }
        forest.branch(
            self.grammar,
            (node.symbol, production),
            first..forest.children.len() as u32,
            node.start,
        )
    }
}
