//! The graph-structured stack.
//!
//! A vertex is a parse state at a position. Each of its edges carries a node and leads back to the
//! vertex below.

mod collect;
mod lift;
mod merge;
mod search;

use treewright_tables::{StateId, SymbolId};

use self::search::Walker;
pub(super) use self::search::{Course, Path};
use super::limits::Limits;
use super::raw::{RawId, Raws};
use super::ties::Ties;
use crate::language::{Grammar, HIDDEN_ERROR};
use crate::lex::ScanState;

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

#[derive(Default)]
pub(super) struct Graph {
    vertices: Vec<Vertex>,
    pub raws: Raws,
    pub ties: Ties,
    /// Its [size](Self::size) when its dead parts were last collected.
    collected_size: usize,
    pub limits: Limits,
    /// Whether a limit has cost some reading its life.
    pub has_dropped: bool,
    /// How many forks searches have taken, and how many edges merges have compared, in this try.
    pub work: u64,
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
        self.ties.clear();
        self.collected_size = 0;
    }

    #[inline]
    fn add(&mut self, vertex: Vertex) -> VertexId {
        self.vertices.push(vertex);
        self.vertices.len() as VertexId - 1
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
}

impl Vertex {
    pub fn is_bottom(&self) -> bool {
        self.below == NONE && self.unlifted == Unlifted::Nothing
    }
}
