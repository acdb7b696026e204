//! The reductions that make no new version: most of those in a stretch with several.
//!
//! In general a reduction adds a version for each way back, merges it with any other that it meets,
//! and then takes the old one's place. With one action, one way back and no other version to meet,
//! that comes to moving the version's head.

use treewright_tables::SymbolId;

use super::Engine;
use super::graph::{NONE, Vertex};
use crate::language::steps::Step;

impl Engine<'_, '_, '_> {
    /// Makes a version's reductions on `token` for as long as they are plain.
    #[inline(never)]
    pub(super) fn reduce_plainly(&mut self, index: usize, token: SymbolId) {
        if self.glr.versions.len() > self.glr.graph.limits.versions_in_round {
            return;
        }
        loop {
            let step = self.grammar.step(self.head(index).state, token);
            if !step.is_reduce() || step.has_precedence() {
                return;
            }
            let mark = self.glr.graph.raws.children.len();
            if self.reduce_in_place(index, step).is_none() {
                return self.glr.graph.raws.children.truncate(mark);
            }
        }
    }

    #[inline(always)]
    fn reduce_in_place(&mut self, index: usize, step: Step) -> Option<()> {
        let (grammar, symbol) = (self.grammar, step.target());
        let (graph, versions) = (&mut self.glr.graph, &mut self.glr.versions);
        let head = versions[index].head;
        let first = graph.raws.children.len();
        let (mut base, mut second) = (head, head);
        for _ in 0..step.child_count() {
            graph.expand(grammar, self.run.stack, base);
            let Vertex {
                below,
                raw,
                next_edge,
                ..
            } = graph[base];
            if next_edge != NONE || raw == NONE || graph.raws[raw].is_extra {
                return None;
            }
            graph.raws.children.push(raw);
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

        self.run.log.reduce(grammar, symbol, step.child_count());
        graph.raws.children[first..].reverse();
        let children = first as u32..graph.raws.children.len() as u32;
        let raw = (graph.raws).branch(grammar, (symbol, step.production()), children, position);
        let kept =
            graph.kept_by_reduction(grammar, (symbol, step.child_count()), state, (base, second));
        let head = graph.push(base, raw, state, versions[index].scanner);
        graph[head].slot = graph[kept].slot;
        versions[index].head = head;
        self.touch(kept);
        Some(())
    }
}
