//! The graph-structured stack.
//!
//! A vertex is a parse state at a position. Each of its edges carries a node and leads back to the
//! vertex below. The graph grows out of the flat stack without copying it: a frame becomes a vertex
//! only when some version pops as far as that.

use std::collections::HashSet;
use std::ops::Range;

use treewright_tables::{StateId, SymbolId};

use super::super::stack::{Stack, has_error};
use super::Limits;
use super::raw::{Raw, RawId, Raws, Shape};
use crate::language::{ERROR, Grammar, HIDDEN_ERROR};
use crate::lex::{ScanState, ScanStates};

pub(super) type VertexId = u32;

/// No vertex, or no node. An edge without a node marks the entry into the error state.
pub(super) const NONE: u32 = u32::MAX;

/// The part of the flat stack that a vertex's edge will carry, once it is needed.
#[derive(Clone, Copy, PartialEq)]
enum Unlifted {
    Nothing,
    Frame,
    /// The gap above the vertex's slot, up to this index of the log.
    Gap(u32),
}

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub state: StateId,
    pub position: u32,
    /// Sums over the stack below it.
    pub cost: i64,
    pub precedence: i32,
    pub nodes: i32,
    pub depth: u32,
    /// The scanner's state here, if that is known.
    scanner: Option<ScanState>,
    /// The highest frame of the flat stack that it stands on.
    pub slot: u32,
    /// Whether it is the very top of that frame, so that the flat stack can take over from it.
    pub is_flat: bool,
    unlifted: Unlifted,
    /// For a vertex from the flat stack, the one above it there.
    above: VertexId,
    /// Its first edge.
    pub below: VertexId,
    pub raw: RawId,
    /// An entry whose `below` and `raw` are its next edge, and so on.
    pub next_edge: VertexId,
}

/// One way back from a vertex.
#[derive(Clone)]
pub(super) struct Path {
    /// Where it ends, and the vertex just before that.
    pub base: VertexId,
    pub second: VertexId,
    /// Its nodes from left to right, in [`Raws::children`].
    pub nodes: Range<u32>,
}

/// What a search does at a vertex.
pub(super) enum Course {
    GoOn,
    Stop,
    /// Stop, and keep the path.
    Arrive,
}

#[derive(Clone, Copy)]
struct Walker {
    at: VertexId,
    previous: VertexId,
    depth: u32,
    /// The last node passed, in [`Graph::trail`].
    trail: u32,
}

#[derive(Default)]
pub(super) struct Graph {
    vertices: Vec<Vertex>,
    pub raws: Raws,
    pub limits: Limits,
    /// Whether a limit has cost some reading its life.
    pub has_dropped: bool,
    walkers: Vec<Walker>,
    /// Nodes passed by walkers, each with the index of the one passed before it.
    trail: Vec<(RawId, u32)>,
    joins: Vec<(VertexId, VertexId, RawId)>,
}

impl std::ops::Index<VertexId> for Graph {
    type Output = Vertex;

    #[inline]
    fn index(&self, id: VertexId) -> &Vertex {
        &self.vertices[id as usize]
    }
}

impl std::ops::IndexMut<VertexId> for Graph {
    #[inline]
    fn index_mut(&mut self, id: VertexId) -> &mut Vertex {
        &mut self.vertices[id as usize]
    }
}

impl Graph {
    pub fn clear(&mut self) {
        self.vertices.clear();
        self.raws.clear();
    }

    #[inline]
    fn add(&mut self, vertex: Vertex) -> VertexId {
        self.vertices.push(vertex);
        self.vertices.len() as VertexId - 1
    }

    /// The vertex at the top of the flat stack, whose last extra or token ends at `position`.
    pub fn lift_top(&mut self, stack: &Stack, position: u32) -> VertexId {
        let floor = stack.floors.last().map(|floor| self[floor.vertex]);
        let sums = Vertex {
            state: 0,
            position,
            cost: floor.map_or(0, |floor| floor.cost),
            precedence: floor.map_or(0, |floor| floor.precedence),
            nodes: floor.map_or(0, |floor| floor.nodes),
            depth: 0,
            scanner: None,
            slot: 0,
            is_flat: false,
            unlifted: Unlifted::Nothing,
            above: NONE,
            below: NONE,
            raw: NONE,
            next_edge: NONE,
        };
        self.lift(
            stack,
            sums,
            stack.top_slot(),
            (stack.log.len() as u32, position),
        )
    }

    /// The vertex above the frame in `slot` and the extras after it, up to a record and an offset.
    fn lift(
        &mut self,
        stack: &Stack,
        sums: Vertex,
        slot: usize,
        (last, position): (u32, u32),
    ) -> VertexId {
        let frame = &stack.frames[slot];
        let is_flat = (last, position) == (frame.last, frame.end);
        if is_flat && let Ok(floor) = stack.floors.binary_search_by_key(&slot, |floor| floor.slot) {
            return stack.floors[floor].vertex;
        }
        let unlifted = match (is_flat, slot) {
            (false, _) => Unlifted::Gap(last),
            (true, 0) => Unlifted::Nothing,
            (true, _) => Unlifted::Frame,
        };
        let (state, slot) = (frame.state, slot as u32);
        self.add(Vertex {
            state,
            position,
            slot,
            depth: slot,
            is_flat,
            unlifted,
            ..sums
        })
    }

    /// Makes sure that a vertex has its edges.
    #[inline]
    pub fn expand(&mut self, grammar: &Grammar, stack: &Stack, id: VertexId) {
        if self[id].unlifted != Unlifted::Nothing {
            self.lift_edge(grammar, stack, id);
        }
    }

    fn lift_edge(&mut self, grammar: &Grammar, stack: &Stack, id: VertexId) {
        let vertex = self[id];
        let slot = vertex.slot as usize;
        let frame = stack.frames[slot];
        let (mut raw, records, slot_below) = match vertex.unlifted {
            Unlifted::Gap(last) => {
                let raw = lift_extra(grammar, stack, slot, last, vertex.position);
                let Shape::Records { first, last } = raw.shape else {
                    return;
                };
                (raw, first..last, slot)
            }
            _ => {
                let shape = Shape::Frame(vertex.slot);
                let raw = Raw::plain(shape, frame.symbol, frame.lead, frame.start..frame.end);
                (raw, frame.first..frame.last, slot - 1)
            }
        };
        let log = &stack.log[records.start as usize..records.end as usize];
        raw.has_error = slot <= stack.watch && has_error(log);
        let sums = Vertex {
            above: id,
            ..vertex
        };
        let below = self.lift(stack, sums, slot_below, (records.start, raw.lead));
        let raw = self.raws.add(raw);
        let vertex = &mut self[id];
        (vertex.below, vertex.raw, vertex.unlifted) = (below, raw, Unlifted::Nothing);
    }

    /// A new vertex with one edge, which carries `raw` or nothing.
    #[inline]
    pub fn push(
        &mut self,
        below: VertexId,
        raw: RawId,
        state: StateId,
        scanner: ScanState,
    ) -> VertexId {
        let mut vertex = Vertex {
            state,
            scanner: Some(scanner),
            is_flat: false,
            unlifted: Unlifted::Nothing,
            above: NONE,
            below,
            raw,
            next_edge: NONE,
            ..self[below]
        };
        if raw != NONE {
            let node = &self.raws[raw];
            vertex.position = node.end;
            vertex.cost += node.cost;
            vertex.depth += u32::from(!node.is_extra);
            (vertex.precedence, vertex.nodes) = self.sums_through(below, raw);
        }
        self.add(vertex)
    }

    /// The highest vertex that a reduction to `state` leaves as it was: its base or, if it adds to a
    /// list, the one after that list.
    #[inline]
    pub fn kept_by_reduction(
        &self,
        grammar: &Grammar,
        (symbol, child_count): (SymbolId, usize),
        state: StateId,
        (base, second): (VertexId, VertexId),
    ) -> VertexId {
        let extends_list =
            child_count == 2 && self[second].state == state && grammar.is_list(symbol);
        if extends_list { second } else { base }
    }

    /// The precedence and the node count of the stack that has `raw` on top of `below`.
    #[inline]
    fn sums_through(&self, below: VertexId, raw: RawId) -> (i32, i32) {
        let Vertex {
            precedence, nodes, ..
        } = self[below];
        if raw == NONE {
            return (precedence, nodes);
        }
        let node = &self.raws[raw];
        // Skipping a token counts as progress, although it makes no visible node.
        let count = node
            .nodes
            .wrapping_add((node.symbol == HIDDEN_ERROR).into());
        (
            precedence.wrapping_add(node.precedence),
            nodes.wrapping_add(count),
        )
    }

    /// The entries that hold the edges of an expanded vertex, oldest first.
    pub fn edges(&self, id: VertexId) -> impl Iterator<Item = VertexId> {
        let first = (self[id].below != NONE).then_some(id);
        std::iter::successors(first, |&edge| {
            Some(self[edge].next_edge).filter(|&next| next != NONE)
        })
    }

    /// Gives `survivor` the edges of `other`, which has the same state and position.
    pub fn merge(
        &mut self,
        (grammar, stack, states): (&Grammar, &Stack, &ScanStates),
        survivor: VertexId,
        other: VertexId,
    ) {
        self.queue_joins(grammar, stack, survivor, other);
        while let Some((into, below, raw)) = self.joins.pop() {
            if !self.stands_on(below, into) {
                self.join((grammar, stack, states), into, below, raw);
            }
        }
    }

    /// Whether `upper` is `lower` or lies above it with only zero-width nodes between. An edge from
    /// `lower` to it would close a circle, round which reductions could go for ever.
    fn stands_on(&self, upper: VertexId, lower: VertexId) -> bool {
        let position = self[lower].position;
        if self[upper].position != position {
            return false;
        }
        let (mut pending, mut seen) = (vec![upper], HashSet::new());
        while let Some(id) = pending.pop() {
            if id == lower {
                return true;
            }
            let below = self.edges(id).map(|edge| self[edge].below);
            pending.extend(below.filter(|&id| self[id].position == position && seen.insert(id)));
        }
        false
    }

    fn queue_joins(&mut self, grammar: &Grammar, stack: &Stack, into: VertexId, from: VertexId) {
        self.expand(grammar, stack, into);
        self.expand(grammar, stack, from);
        let mut joins = std::mem::take(&mut self.joins);
        let first = joins.len();
        joins.extend(
            self.edges(from)
                .map(|edge| (into, self[edge].below, self[edge].raw)),
        );
        joins[first..].reverse();
        self.joins = joins;
    }

    /// Adds one edge to a vertex, unless it has one that is as good as the same.
    fn join(
        &mut self,
        (grammar, stack, states): (&Grammar, &Stack, &ScanStates),
        into: VertexId,
        below: VertexId,
        raw: RawId,
    ) {
        let (precedence, nodes) = self.sums_through(below, raw);
        let twin = self.edges(into).find(|&edge| {
            let (a, b, known) = (&self[self[edge].below], &self[below], self[edge].raw);
            let same_scanner = a
                .scanner
                .zip(b.scanner)
                .is_none_or(|(a, b)| states.are_equal(a, b));
            (known == raw
                || (known != NONE && raw != NONE && self.raws.are_alike(known, raw, states)))
                && (a.state, a.position, a.cost) == (b.state, b.position, b.cost)
                && same_scanner
        });
        match twin {
            Some(edge) if self[edge].below == below => {
                if raw != NONE && self.raws[raw].precedence > self.raws[self[edge].raw].precedence {
                    self.leave_flat_stack(stack, into);
                    (self[edge].raw, self[into].precedence) = (raw, precedence);
                }
                return;
            }
            Some(edge) => self.queue_joins(grammar, stack, self[edge].below, below),
            None => {
                let (count, last) = self
                    .edges(into)
                    .fold((0, NONE), |(count, _), edge| (count + 1, edge));
                if count >= self.limits.edges || last == NONE {
                    self.has_dropped = true;
                    return;
                }
                self.leave_flat_stack(stack, into);
                self[last].next_edge = self.add(Vertex {
                    below,
                    raw,
                    next_edge: NONE,
                    ..self[into]
                });
                self[into].nodes = self[into].nodes.max(nodes);
            }
        }
        self[into].precedence = self[into].precedence.max(precedence);
    }

    /// Notes that a vertex from the flat stack, and so each above it, no longer matches its frame.
    fn leave_flat_stack(&mut self, stack: &Stack, mut id: VertexId) {
        // A floor stands for its vertex, whatever edges that has.
        let floor = stack
            .floors
            .binary_search_by_key(&(self[id].slot as usize), |floor| floor.slot);
        if floor.is_ok_and(|floor| stack.floors[floor].vertex == id) {
            return;
        }
        while id != NONE {
            self[id].is_flat = false;
            id = std::mem::replace(&mut self[id].above, NONE);
        }
    }

    /// Puts into `paths` each way back from `head` over `count` nodes and the extras above them.
    /// Those that end at one vertex are adjacent.
    #[inline]
    pub fn pop(
        &mut self,
        grammar: &Grammar,
        stack: &Stack,
        head: VertexId,
        count: u32,
        paths: &mut Vec<Path>,
    ) {
        let first = self.raws.children.len();
        let (mut at, mut previous, mut depth) = (head, head, 0);
        while depth < count {
            self.expand(grammar, stack, at);
            let Vertex {
                below,
                raw,
                next_edge,
                ..
            } = self[at];
            if next_edge != NONE || below == NONE || raw == NONE {
                self.raws.children.truncate(first);
                let course = |_: &Vertex, depth| {
                    if depth == count {
                        Course::Arrive
                    } else {
                        Course::GoOn
                    }
                };
                return self.search(grammar, stack, head, paths, course);
            }
            self.raws.children.push(raw);
            depth += u32::from(!self.raws[raw].is_extra);
            (previous, at) = (at, below);
        }
        self.raws.children[first..].reverse();
        paths.clear();
        paths.push(Path {
            base: at,
            second: previous,
            nodes: first as u32..self.raws.children.len() as u32,
        });
    }

    /// Follows all ways back from `head` abreast, as far as `course` says, which is given each
    /// vertex and how many nodes other than extras lie above it.
    pub fn search(
        &mut self,
        grammar: &Grammar,
        stack: &Stack,
        head: VertexId,
        paths: &mut Vec<Path>,
        mut course: impl FnMut(&Vertex, u32) -> Course,
    ) {
        paths.clear();
        self.trail.clear();
        let mut walkers = std::mem::take(&mut self.walkers);
        walkers.push(Walker {
            at: head,
            previous: head,
            depth: 0,
            trail: NONE,
        });
        while !walkers.is_empty() {
            // Those that branch off in this round wait for the next.
            let mut index = 0;
            for _ in 0..walkers.len() {
                let walker = walkers[index];
                let course = course(&self[walker.at], walker.depth);
                match course {
                    Course::GoOn => self.expand(grammar, stack, walker.at),
                    Course::Arrive => self.keep_path(walker, paths),
                    Course::Stop => {}
                }
                if !matches!(course, Course::GoOn) || self[walker.at].below == NONE {
                    walkers.remove(index);
                    continue;
                }
                walkers[index] = self.follow(walker, walker.at);
                index += 1;
                let mut edge = self[walker.at].next_edge;
                while edge != NONE {
                    if walkers.len() < self.limits.paths {
                        walkers.push(self.follow(walker, edge));
                    } else {
                        self.has_dropped = true;
                    }
                    edge = self[edge].next_edge;
                }
            }
        }
        self.walkers = walkers;
    }

    fn follow(&mut self, walker: Walker, edge: VertexId) -> Walker {
        let Vertex { below, raw, .. } = self[edge];
        let mut next = Walker {
            at: below,
            previous: walker.at,
            depth: walker.depth + 1,
            ..walker
        };
        if raw != NONE {
            next.depth -= u32::from(self.raws[raw].is_extra);
            next.trail = self.trail.len() as u32;
            self.trail.push((raw, walker.trail));
        }
        next
    }

    fn keep_path(&mut self, walker: Walker, paths: &mut Vec<Path>) {
        let first = self.raws.children.len() as u32;
        let mut step = walker.trail;
        while let Some(&(raw, before)) = self.trail.get(step as usize) {
            self.raws.children.push(raw);
            step = before;
        }
        let nodes = first..self.raws.children.len() as u32;
        let place = paths
            .iter()
            .rposition(|path| path.base == walker.at)
            .map_or(paths.len(), |i| i + 1);
        paths.insert(
            place,
            Path {
                base: walker.at,
                second: walker.previous,
                nodes,
            },
        );
    }
}

impl Vertex {
    pub fn is_bottom(&self) -> bool {
        self.below == NONE && self.unlifted == Unlifted::Nothing
    }
}

/// The node for the last extra above the frame in `slot`, before the record `last` and the offset
/// `end`. Hidden extras, which have no records, go with the visible ones around them.
fn lift_extra(grammar: &Grammar, stack: &Stack, slot: usize, last: u32, end: u32) -> Raw {
    let frame = &stack.frames[slot];
    let gap = &stack.log[frame.last as usize..last as usize];
    let extra = gap
        .last()
        .filter(|extra| extra.facts.kind != ERROR || extra.end == end);
    let first = last - extra.map_or(0, |extra| extra.facts.size() as u32 + 1);
    let lead = if first == frame.last {
        frame.end
    } else {
        stack.log[first as usize - 1].end
    };
    let symbol = extra.map_or(0, |extra| grammar.origins.symbol(extra.facts.origin));
    let start = match extra {
        Some(error) if symbol == ERROR => error.start,
        _ if (slot, first) == (0, 0) => stack.leading_extra.unwrap_or(lead),
        _ => extra.map_or(lead, |extra| extra.start),
    };
    Raw {
        is_extra: true,
        ..Raw::plain(Shape::Records { first, last }, symbol, lead, start..end)
    }
}
