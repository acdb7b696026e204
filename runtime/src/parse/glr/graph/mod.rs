//! The graph-structured stack.
//!
//! A vertex is a parse state at a position. Each of its edges carries a node and leads back to the
//! vertex below.

mod collect;
mod materialise;
mod merge;
mod search;

use self::search::Walker;
pub(super) use self::search::{Course, Path};
use super::forest::{Forest, ForestId};
use super::limits::Limits;
use super::ties::Ties;
use crate::ids::{StateId, SymbolId};
use crate::language::{Grammar, HIDDEN_ERROR};
use crate::lex::ScanState;
pub(super) use crate::parse::stack::VertexId;

/// The part of the flat stack that a vertex's edge will carry, once it is needed.
#[derive(Clone, Copy, PartialEq)]
enum Pending {
    Nothing,
    Frame,
    /// The gap above the vertex's slot, up to this index of the node buffer.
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
    pending: Pending,
    /// For a vertex from the flat stack, the one above it there.
    above: VertexId,
    /// Its first edge.
    pub below: VertexId,
    pub node: ForestId,
    /// An entry whose `below` and `node` are its next edge, and so on.
    pub next_edge: VertexId,
}

#[derive(Default)]
pub(super) struct Graph {
    vertices: Vec<Vertex>,
    pub forest: Forest,
    pub ties: Ties,
    /// Its [size](Self::size) when its dead parts were last collected.
    collected_size: usize,
    pub limits: Limits,
    /// Whether a limit has dropped some derivation.
    pub has_dropped: bool,
    /// How many forks searches have taken, and how many edges merges have compared, in this try.
    pub work: u64,
    walkers: Vec<Walker>,
    /// Nodes passed by walkers, each with the index of the one passed before it.
    trail: Vec<(ForestId, u32)>,
    joins: Vec<(VertexId, VertexId, ForestId)>,
}

impl std::ops::Index<VertexId> for Graph {
    type Output = Vertex;

    #[inline]
    fn index(&self, id: VertexId) -> &Vertex {
        &self.vertices[id.0 as usize]
    }
}

impl std::ops::IndexMut<VertexId> for Graph {
    #[inline]
    fn index_mut(&mut self, id: VertexId) -> &mut Vertex {
        &mut self.vertices[id.0 as usize]
    }
}

impl Graph {
    pub fn clear(&mut self) {
        self.vertices.clear();
        self.forest.clear();
        self.ties.clear();
        self.collected_size = 0;
    }

    #[inline]
    fn add(&mut self, vertex: Vertex) -> VertexId {
        self.vertices.push(vertex);
        VertexId(self.vertices.len() as u32 - 1)
    }

    /// A new vertex with one edge, which carries `node` or nothing.
    #[inline]
    pub fn push(
        &mut self,
        below: VertexId,
        node: ForestId,
        state: StateId,
        scanner: ScanState,
    ) -> VertexId {
        let mut vertex = Vertex {
            state,
            scanner: Some(scanner),
            is_flat: false,
            pending: Pending::Nothing,
            above: VertexId::NONE,
            below,
            node,
            next_edge: VertexId::NONE,
            ..self[below]
        };
        if node != ForestId::NONE {
            let carried = &self.forest[node];
            vertex.position = carried.end;
            vertex.cost += carried.cost;
            vertex.depth += u32::from(!carried.is_extra);
            (vertex.precedence, vertex.nodes) = self.sums_through(below, node);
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

    /// The precedence and the node count of the stack that has `node` on top of `below`.
    #[inline]
    fn sums_through(&self, below: VertexId, node: ForestId) -> (i32, i32) {
        let Vertex {
            precedence, nodes, ..
        } = self[below];
        if node == ForestId::NONE {
            return (precedence, nodes);
        }
        let node = &self.forest[node];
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
        let first = (self[id].below != VertexId::NONE).then_some(id);
        std::iter::successors(first, |&edge| {
            Some(self[edge].next_edge).filter(|&next| next != VertexId::NONE)
        })
    }
}

impl Vertex {
    pub fn is_bottom(&self) -> bool {
        self.below == VertexId::NONE && self.pending == Pending::Nothing
    }
}
