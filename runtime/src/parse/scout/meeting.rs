//! What the scout does when two versions are in the same state at the same offset.
//!
//! It merges them as the general engine does (`glr/graph/merge.rs`): the earlier one's top vertex gets the
//! other's edges. Of two edges with nodes that are alike, the one that was there first stays, unless the other
//! has more dynamic precedence and leads to the same vertex.

use super::Version;
use super::foray::Foray;
use super::graph::Edge;
use crate::parse::glr::limits::Limits;

/// How many nodes below the top a merge may reach. Versions that are equal for longer are rare.
const DEEPEST_MERGE: u32 = 3;

impl Foray<'_, '_> {
    /// Merges a version that a reduction has just made into one on the list, other than `parent`.
    #[inline]
    pub fn merges_with_another(&mut self, new: &Version, parent: usize) -> Option<bool> {
        for index in 0..self.scout.versions.len() {
            if meet(&self.scout.versions[index], new)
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
        self.scout.versions.retain(|version| version.is_running);
        let mut index = 1;
        'versions: while let Some(&Version { top, .. }) = self.scout.versions.get(index) {
            let precedence = self.scout.graph.precedence(top);
            for earlier in 0..index {
                let (rival, later) = (self.scout.versions[earlier], self.scout.versions[index]);
                if meet(&rival, &later) && self.merge(earlier, later)? {
                    self.scout.versions.remove(index);
                    continue 'versions;
                } else if precedence > self.scout.graph.precedence(rival.top) {
                    self.scout.versions.swap(earlier, index);
                }
            }
            index += 1;
        }
        (1..=Limits::USUAL.versions)
            .contains(&self.scout.versions.len())
            .then_some(())
    }

    /// Merges `new` into a version that it meets, unless their scanners are in different states.
    #[inline(never)]
    fn merge(&mut self, index: usize, new: Version) -> Option<bool> {
        let old = self.scout.versions[index];
        if !self.lexer.states.are_equal(old.scanner, new.scanner) {
            return Some(false);
        }
        (old.extras.length == new.extras.length).then_some(())?;
        self.merge_vertices(old.top, new.top, 0).map(|()| true)
    }

    fn merge_vertices(&mut self, into: u32, from: u32, depth: u32) -> Option<()> {
        self.scout
            .graph
            .get(into)
            .filter(|_| depth <= DEEPEST_MERGE)?;
        let mut next = Some(from);
        while let Some(edge) = next {
            self.join(into, *self.scout.graph.get(edge)?, depth)?;
            next = self.scout.graph.next_edge(edge);
        }
        Some(())
    }

    /// Adds one edge to a vertex, unless it has one that is as good as the same.
    fn join(&mut self, into: u32, new: Edge, depth: u32) -> Option<()> {
        let own = |foray: &Self, edge: Edge| foray.scout.graph.nodes[edge.node as usize].precedence;
        let precedence = self.scout.graph.precedence(new.below) + own(self, new);
        let mut edge = into;
        for count in 1.. {
            let old = *self.scout.graph.get(edge)?;
            if self.are_twins(old, new)? {
                if old.below != new.below {
                    self.merge_vertices(old.below, new.below, depth + 1)?;
                    break;
                }
                if own(self, new) > own(self, old) {
                    self.scout.graph.edge_mut(edge).node = new.node;
                    self.scout.graph.edge_mut(into).precedence = precedence;
                }
                return Some(());
            }
            match self.scout.graph.next_edge(edge) {
                Some(next) => edge = next,
                None if count >= Limits::USUAL.edges => return None,
                None => {
                    self.scout.graph.add_edge(edge, new);
                    break;
                }
            }
        }
        let vertex = self.scout.graph.edge_mut(into);
        vertex.precedence = vertex.precedence.max(precedence);
        Some(())
    }

    /// Whether two edges of one vertex carry nodes that are alike, to one state at one offset.
    fn are_twins(&mut self, old: Edge, new: Edge) -> Option<bool> {
        let [a, b] = [old, new].map(|edge| self.scout.graph.nodes[edge.node as usize]);
        if !a.step.is_reduce() && !b.step.is_reduce() {
            let [x, y] = [a, b].map(|node| self.scout.tokens[node.token as usize]);
            let are_twins = (x.symbol, x.lead, x.start) == (y.symbol, y.lead, y.start)
                && self.state_at(old.below) == self.state_at(new.below);
            // What one version has taken for an extra, the other has not.
            let is_clear = a.children.length == b.children.length
                && self.lexer.states.are_equal(x.before, y.before);
            return (is_clear || !are_twins).then_some(are_twins);
        }
        if a.step.is_reduce() != b.step.is_reduce() || a.step.target() != b.step.target() {
            return Some(false);
        }
        let counts = [a, b].map(|node| node.step.child_count());
        if old.below == new.below && counts == [1; 2] {
            return Some(true);
        }
        self.require_plain_above(old.below.min(new.below))?;
        let (fork, states) = (self.scout.tokens[0], &*self.lexer.states);
        // Each frame has some text, so only the top one can end where a vertex of the graph lies.
        let place = |vertex: u32| match self.scout.graph.get(vertex) {
            Some(edge) => Ok((edge.state, edge.position, states.get(edge.scanner))),
            None if vertex + 1 < self.scout.graph.flat => Err(vertex),
            None => Ok((self.state_at(vertex), fork.lead, states.get(fork.before))),
        };
        Some(counts[0] == counts[1] && place(old.below) == place(new.below))
    }
}

#[inline]
fn meet(a: &Version, b: &Version) -> bool {
    (a.state, a.position) == (b.state, b.position) && a.is_running
}
