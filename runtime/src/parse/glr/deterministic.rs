//! Deterministic reductions, which make no new version. Even among several versions, most reductions
//! are such.
//!
//! In general a reduction adds a version for each way back, merges it with any other in the same state
//! at the same offset, and then takes the old one's place. With one action, one way back and no other
//! version to merge with, that comes to moving the version's head.

use super::Engine;
use super::forest::ForestId;
use super::graph::{Vertex, VertexId};
use crate::fast_path::FastPath;
use crate::ids::SymbolId;
use crate::language::packed_action::PackedAction;

impl Engine<'_, '_, '_> {
    /// Makes a version's reductions on `token` for as long as they are deterministic.
    #[inline(never)]
    pub(super) fn reduce_deterministically(&mut self, index: usize, token: SymbolId) {
        if !FastPath::DeterministicReduce.is_on()
            || self.glr.versions.len() > self.glr.graph.limits.versions_in_round
        {
            return;
        }
        loop {
            let action = self.grammar.action(self.head(index).state, token);
            if !action.is_reduce() || action.has_precedence() {
                return;
            }
            let mark = self.glr.graph.forest.children.len();
            if self.reduce_in_place(index, action).is_none() {
                return self.glr.graph.forest.children.truncate(mark);
            }
        }
    }

    #[inline(always)]
    fn reduce_in_place(&mut self, index: usize, action: PackedAction) -> Option<()> {
        let (grammar, symbol) = (self.grammar, action.symbol());
        let (graph, versions) = (&mut self.glr.graph, &mut self.glr.versions);
        let head = versions[index].head;
        let first = graph.forest.children.len();
        let (mut base, mut second) = (head, head);
        for _ in 0..action.child_count() {
            graph.expand(grammar, self.stack, base);
            let Vertex {
                below,
                node,
                next_edge,
                ..
            } = graph[base];
            if next_edge != VertexId::NONE || node == ForestId::NONE || graph.forest[node].is_extra
            {
                return None;
            }
            graph.forest.children.push(node);
            (second, base) = (base, below);
        }
        let (state, position) = (
            grammar.goto(graph[base].state, symbol),
            graph[head].position,
        );
        let mut heads = versions.iter().map(|version| &graph[version.head]);
        if heads.any(|other| (other.state, other.position) == (state, position)) {
            return None;
        }

        self.log.reduce(grammar, symbol, action.child_count());
        graph.forest.children[first..].reverse();
        let children = first as u32..graph.forest.children.len() as u32;
        let node =
            (graph.forest).branch(grammar, (symbol, action.production()), children, position);
        let kept = graph.kept_by_reduction(
            grammar,
            (symbol, action.child_count()),
            state,
            (base, second),
        );
        let head = graph.push(base, node, state, versions[index].scanner);
        graph[head].slot = graph[kept].slot;
        versions[index].head = head;
        self.touch(kept);
        Some(())
    }
}
