//! Frees the parts of the graph that no version stands on any more.
//!
//! Vertices and nodes are only appended, and usually all go when the engine exits. But on a binary
//! file, or a long ambiguous one, it may never do so, and most of what it makes is for versions that
//! soon die. So whenever the graph has tripled, what is still reachable is moved down.

use super::{Graph, Vertex, VertexId};
use crate::parse::glr::forest::{ForestId, ForestNode, Renumbering};

/// A smaller graph is left alone.
const LEAST_SIZE: usize = if cfg!(feature = "tiny-blocks") {
    8
} else {
    1 << 15
};

impl Graph {
    fn size(&self) -> usize {
        self.vertices.len() + self.forest.children.len() / 4
    }

    /// Roughly how much memory it holds. There is about one node to a vertex.
    pub fn bytes(&self) -> usize {
        self.vertices.capacity() * (size_of::<Vertex>() + size_of::<ForestNode>())
    }

    #[inline]
    pub fn is_due_for_collection(&self) -> bool {
        self.size() > 3 * self.collected_size + LEAST_SIZE
    }

    /// Keeps only what `roots` lead to, and updates them. All other ids become void.
    #[cold]
    pub fn collect(&mut self, mut roots: Vec<&mut VertexId>) {
        let mut is_live = vec![false; self.vertices.len()];
        let mut pending: Vec<VertexId> = roots.iter().map(|root| **root).collect();
        while let Some(id) = pending.pop() {
            if id != VertexId::NONE && !std::mem::replace(&mut is_live[id.0 as usize], true) {
                let vertex = &self[id];
                let neighbours = [vertex.above, vertex.next_edge, vertex.below];
                pending.extend(neighbours.into_iter().filter(|&id| id != VertexId::NONE));
            }
        }
        let vertices = Renumbering::retain(&mut self.vertices, &is_live);
        let carried = self.vertices.iter().map(|vertex| vertex.node);
        let forest = self
            .forest
            .retain(carried.filter(|&node| node != ForestId::NONE));
        for vertex in &mut self.vertices {
            for id in [&mut vertex.above, &mut vertex.next_edge, &mut vertex.below] {
                vertices.update(&mut id.0);
            }
            forest.update(&mut vertex.node.0);
        }
        roots
            .iter_mut()
            .for_each(|root| vertices.update(&mut root.0));
        self.ties.clear();
        self.collected_size = self.size();
    }
}
