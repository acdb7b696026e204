//! The predictor's graph-structured stack, which grows on top of the flat one.
//!
//! A vertex's number is a slot of the flat stack or, above those, the place of its first edge. A node
//! is no more than the action that made it, with the nodes of this graph that it was made of.

use super::Version;
use crate::ids::StateId;
use crate::language::packed_action::PackedAction;
use crate::lex::ScanState;

const NO_EDGE: u32 = u32::MAX;

/// A range of [`StateGraph::children`].
#[derive(Clone, Copy, Default)]
pub(super) struct Children {
    pub first: u32,
    pub length: u32,
}

/// A shift or a reduction.
#[derive(Clone, Copy)]
pub(super) struct Item {
    /// The cell's action. That of a cell with several actions stands for its shift.
    pub action: PackedAction,
    /// The state that it led to.
    pub state: StateId,
    /// For a shift, the index of its token.
    pub token: u32,
    /// A reduction's children that are not frames, or the extras before a token, from right to left.
    pub children: Children,
    pub precedence: i32,
}

/// An edge. The first one of a vertex also describes the vertex.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub state: StateId,
    pub position: u32,
    pub scanner: ScanState,
    /// The highest sum of dynamic precedence on any stack below the vertex. Frames count as 0.
    pub precedence: i32,
    pub node: u32,
    pub below: u32,
    next: u32,
}

/// One way back from a vertex.
#[derive(Clone, Copy)]
pub(super) struct Path {
    /// Where it ends, and the vertex just before that.
    pub base: u32,
    pub second: u32,
    pub nodes: Children,
    pub precedence: i32,
}

#[derive(Default)]
pub(super) struct StateGraph {
    /// How many frames the flat stack has.
    pub flat: u32,
    edges: Vec<Edge>,
    pub nodes: Vec<Item>,
    children: Vec<u32>,
    /// The nodes that [`Self::actions_backwards`] has yet to visit.
    pending: Vec<u32>,
}

impl StateGraph {
    pub fn reset(&mut self, flat: usize) {
        self.flat = flat as u32;
        self.edges.clear();
        self.nodes.clear();
        self.children.clear();
    }

    /// A measure of the work that it took.
    #[inline]
    pub fn size(&self) -> usize {
        self.nodes.len() + self.children.len()
    }

    /// A vertex's first edge, unless it is a frame.
    #[inline]
    pub fn get(&self, vertex: u32) -> Option<&Edge> {
        self.edges.get(vertex.wrapping_sub(self.flat) as usize)
    }

    #[inline]
    pub fn edge_mut(&mut self, edge: u32) -> &mut Edge {
        &mut self.edges[(edge - self.flat) as usize]
    }

    /// The edge of the same vertex that was added after this one.
    #[inline]
    pub fn next_edge(&self, edge: u32) -> Option<u32> {
        Some(self.get(edge)?.next).filter(|&next| next != NO_EDGE)
    }

    #[inline]
    pub fn precedence(&self, vertex: u32) -> i32 {
        self.get(vertex).map_or(0, |edge| edge.precedence)
    }

    /// A new vertex where `version` is, whose one edge carries `node`.
    #[inline]
    pub fn push(&mut self, below: u32, node: Item, version: &Version) -> u32 {
        self.edges.push(Edge {
            state: node.state,
            position: version.position,
            scanner: version.scanner,
            precedence: self.precedence(below) + node.precedence,
            node: self.nodes.len() as u32,
            below,
            next: NO_EDGE,
        });
        self.nodes.push(node);
        self.flat + self.edges.len() as u32 - 1
    }

    /// Adds a copy of `edge` after `last`, which is the last edge of some vertex.
    pub fn add_edge(&mut self, last: u32, edge: Edge) {
        self.edge_mut(last).next = self.flat + self.edges.len() as u32;
        self.edges.push(Edge {
            next: NO_EDGE,
            ..edge
        });
    }

    /// Some extras, and one more after them.
    pub fn with_extra(&mut self, extras: Children, extra: Item) -> Children {
        let first = self.children.len() as u32;
        self.children.push(self.nodes.len() as u32);
        self.nodes.push(extra);
        self.children.extend_from_within(extras.range());
        Children {
            first,
            length: extras.length + 1,
        }
    }

    /// The path of no length from a vertex.
    #[inline]
    pub fn path_at(&self, vertex: u32) -> Path {
        let first = self.children.len() as u32;
        Path {
            base: vertex,
            second: vertex,
            nodes: Children { first, length: 0 },
            precedence: 0,
        }
    }

    /// Takes a path along one edge of the vertex that it ends at, or past the frame there.
    #[inline(always)]
    pub fn extend(&mut self, path: &mut Path, edge: u32) {
        path.second = path.base;
        let Some(&Edge { node, below, .. }) = self.get(edge) else {
            return path.base -= 1;
        };
        if path.nodes.range().end != self.children.len() {
            std::hint::cold_path();
            let old = path.nodes.range();
            path.nodes.first = self.children.len() as u32;
            self.children.extend_from_within(old);
        }
        self.children.push(node);
        (path.base, path.nodes.length) = (below, path.nodes.length + 1);
        path.precedence += self.nodes[node as usize].precedence;
    }

    /// The edges from a vertex down to the flat stack, by way of each vertex's first.
    fn first_path(&self, vertex: u32) -> impl Iterator<Item = &Edge> {
        std::iter::successors(self.get(vertex), |edge| self.get(edge.below))
    }

    pub fn has_one_stack(&self, vertex: u32) -> bool {
        self.first_path(vertex).all(|edge| edge.next == NO_EDGE)
    }

    /// The actions that build the one stack of a version, from the last to the first.
    pub fn actions_backwards(&mut self, version: &Version) -> impl Iterator<Item = &Item> {
        let mut pending = std::mem::take(&mut self.pending);
        pending.clear();
        pending.extend(&self.children[version.extras.range()]);
        pending.extend(self.first_path(version.top).map(|edge| edge.node));
        pending.reverse();
        self.pending = pending;
        let (pending, nodes, children) = (&mut self.pending, &self.nodes, &self.children);
        // A node's last child comes straight after it, so that one need not wait.
        let mut next = None;
        std::iter::from_fn(move || {
            let node = &nodes[next.or_else(|| pending.pop())? as usize];
            let children = &children[node.children.range()];
            next = children.first().copied();
            for &earlier in children.iter().skip(1).rev() {
                pending.push(earlier);
            }
            Some(node)
        })
    }
}

impl Children {
    #[inline]
    fn range(self) -> std::ops::Range<usize> {
        self.first as usize..(self.first + self.length) as usize
    }
}
