//! Merges two simulated versions that are in the same state at the same offset.
//!
//! This must be done just as the GLR engine does it (`glr/graph/merge.rs`): the earlier one's top
//! vertex gets the other's edges. Of two edges with nodes that are alike, the one that was there first
//! stays, unless the other has more dynamic precedence and leads to the same vertex.

use super::Version;
use super::graph::Edge;
use super::simulation::Simulation;
use crate::parse::glr::limits::Limits;

/// How many nodes below the top a merge may reach. Versions that are equal for longer are rare.
const DEEPEST_MERGE: u32 = 3;

impl Simulation<'_, '_> {
    /// Merges a version that a reduction has just made into one on the list, other than `parent`.
    #[inline]
    pub fn merges_with_another(&mut self, new: &Version, parent: usize) -> Option<bool> {
        for index in 0..self.predictor.versions.len() {
            if can_meet(&self.predictor.versions[index], new)
                && index != parent
                && self.merge(index, *new)?
            {
                return Some(true);
            }
        }
        Some(false)
    }

    /// Drops the versions that are stuck or merge, and puts those with more precedence first.
    pub fn prune(&mut self) -> Option<()> {
        self.predictor.versions.retain(|version| version.is_running);
        let mut index = 1;
        'versions: while let Some(&Version { top, .. }) = self.predictor.versions.get(index) {
            let precedence = self.predictor.graph.precedence(top);
            for earlier in 0..index {
                let (rival, later) = (
                    self.predictor.versions[earlier],
                    self.predictor.versions[index],
                );
                if can_meet(&rival, &later) && self.merge(earlier, later)? {
                    self.predictor.versions.remove(index);
                    continue 'versions;
                } else if precedence > self.predictor.graph.precedence(rival.top) {
                    self.predictor.versions.swap(earlier, index);
                }
            }
            index += 1;
        }
        (1..=Limits::USUAL.versions)
            .contains(&self.predictor.versions.len())
            .then_some(())
    }

    /// Merges `new` into a version in the same state at the same offset, unless their scanners are in
    /// different states.
    #[inline(never)]
    fn merge(&mut self, index: usize, new: Version) -> Option<bool> {
        let old = self.predictor.versions[index];
        if !self.lexer.input.states.are_equal(old.scanner, new.scanner) {
            return Some(false);
        }
        (old.extras.length == new.extras.length).then_some(())?;
        self.merge_vertices(old.top, new.top, 0).map(|()| true)
    }

    fn merge_vertices(&mut self, into: u32, from: u32, depth: u32) -> Option<()> {
        self.predictor
            .graph
            .get(into)
            .filter(|_| depth <= DEEPEST_MERGE)?;
        let mut next = Some(from);
        while let Some(edge) = next {
            self.join(into, *self.predictor.graph.get(edge)?, depth)?;
            next = self.predictor.graph.next_edge(edge);
        }
        Some(())
    }

    /// Adds one edge to a vertex, unless it has one that is as good as the same.
    fn join(&mut self, into: u32, new: Edge, depth: u32) -> Option<()> {
        let own = |simulation: &Self, edge: Edge| {
            simulation.predictor.graph.nodes[edge.node as usize].precedence
        };
        let precedence = self.predictor.graph.precedence(new.below) + own(self, new);
        let mut edge = into;
        for count in 1.. {
            let old = *self.predictor.graph.get(edge)?;
            if self.are_twins(old, new)? {
                if old.below != new.below {
                    self.merge_vertices(old.below, new.below, depth + 1)?;
                    break;
                }
                if own(self, new) > own(self, old) {
                    self.predictor.graph.edge_mut(edge).node = new.node;
                    self.predictor.graph.edge_mut(into).precedence = precedence;
                }
                return Some(());
            }
            match self.predictor.graph.next_edge(edge) {
                Some(next) => edge = next,
                None if count >= Limits::USUAL.edges => return None,
                None => {
                    self.predictor.graph.add_edge(edge, new);
                    break;
                }
            }
        }
        let vertex = self.predictor.graph.edge_mut(into);
        vertex.precedence = vertex.precedence.max(precedence);
        Some(())
    }

    /// Whether two edges of one vertex carry nodes that are alike, to one state at one offset.
    fn are_twins(&mut self, old: Edge, new: Edge) -> Option<bool> {
        let [a, b] = [old, new].map(|edge| self.predictor.graph.nodes[edge.node as usize]);
        if !a.action.is_reduce() && !b.action.is_reduce() {
            let [x, y] = [a, b].map(|node| self.predictor.tokens[node.token as usize]);
            let are_twins = (x.symbol, x.padding_start, x.start)
                == (y.symbol, y.padding_start, y.start)
                && self.state_at(old.below) == self.state_at(new.below);
            // What one version has taken for an extra, the other has not.
            let is_clear = a.children.length == b.children.length
                && self.lexer.input.states.are_equal(x.before, y.before);
            return (is_clear || !are_twins).then_some(are_twins);
        }
        if a.action.is_reduce() != b.action.is_reduce() || a.action.symbol() != b.action.symbol() {
            return Some(false);
        }
        let counts = [a, b].map(|node| node.action.child_count());
        if old.below == new.below && counts == [1; 2] {
            return Some(true);
        }
        self.require_contiguous_above(old.below.min(new.below))?;
        let (fork, states) = (self.predictor.tokens[0], &*self.lexer.input.states);
        // Each frame has some text, so only the top one can end where a vertex of the graph lies.
        let place = |vertex: u32| match self.predictor.graph.get(vertex) {
            Some(edge) => Ok((edge.state, edge.position, states.get(edge.scanner))),
            None if vertex + 1 < self.predictor.graph.flat => Err(vertex),
            None => Ok((
                self.state_at(vertex),
                fork.padding_start,
                states.get(fork.before),
            )),
        };
        Some(counts[0] == counts[1] && place(old.below) == place(new.below))
    }
}

#[inline]
fn can_meet(a: &Version, b: &Version) -> bool {
    (a.state, a.position) == (b.state, b.position) && a.is_running
}
