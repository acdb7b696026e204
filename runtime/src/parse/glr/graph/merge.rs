//! Makes one vertex of two that have the same state and position.

use std::collections::HashSet;

use super::{Graph, Vertex, VertexId};
use crate::language::Grammar;
use crate::lex::ScanStates;
use crate::parse::glr::forest::ForestId;
use crate::parse::stack::Stack;

impl Graph {
    /// Gives `survivor` the edges of `other`, which has the same state and position.
    pub fn merge(
        &mut self,
        (grammar, stack, states): (&Grammar, &Stack, &ScanStates),
        survivor: VertexId,
        other: VertexId,
    ) {
        self.queue_joins(grammar, stack, survivor, other);
        while let Some((into, below, node)) = self.joins.pop() {
            if !self.stands_on(below, into) {
                self.join((grammar, stack, states), into, below, node);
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
                .map(|edge| (into, self[edge].below, self[edge].node)),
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
        node: ForestId,
    ) {
        let (precedence, nodes) = self.sums_through(below, node);
        let mut compared = 0;
        let twin = self.edges(into).find(|&edge| {
            compared += 1;
            let (a, b, known) = (&self[self[edge].below], &self[below], self[edge].node);
            let same_scanner = a
                .scanner
                .zip(b.scanner)
                .is_none_or(|(a, b)| states.are_equal(a, b));
            (known == node
                || (known != ForestId::NONE
                    && node != ForestId::NONE
                    && self.forest.are_alike(known, node, states)))
                && (a.state, a.position, a.cost) == (b.state, b.position, b.cost)
                && same_scanner
        });
        self.work += compared;
        match twin {
            Some(edge) if self[edge].below == below => {
                if node != ForestId::NONE
                    && self.forest[node].precedence > self.forest[self[edge].node].precedence
                {
                    self.leave_flat_stack(stack, into);
                    (self[edge].node, self[into].precedence) = (node, precedence);
                }
                return;
            }
            Some(edge) => self.queue_joins(grammar, stack, self[edge].below, below),
            None => {
                let (count, last) = self
                    .edges(into)
                    .fold((0, VertexId::NONE), |(count, _), edge| (count + 1, edge));
                if count >= self.limits.edges || last == VertexId::NONE {
                    self.has_dropped = true;
                    return;
                }
                self.leave_flat_stack(stack, into);
                self[last].next_edge = self.add(Vertex {
                    below,
                    node,
                    next_edge: VertexId::NONE,
                    ..self[into]
                });
                self[into].nodes = self[into].nodes.max(nodes);
            }
        }
        self[into].precedence = self[into].precedence.max(precedence);
    }

    /// Notes that a vertex from the flat stack, and so each above it, no longer matches its frame.
    fn leave_flat_stack(&mut self, stack: &Stack, mut id: VertexId) {
        // A boundary stands for its vertex, whatever edges that has.
        let boundary = stack
            .boundaries()
            .binary_search_by_key(&(self[id].slot as usize), |boundary| boundary.slot);
        if boundary.is_ok_and(|boundary| stack.boundaries()[boundary].vertex == id) {
            return;
        }
        while id != VertexId::NONE {
            self[id].is_flat = false;
            id = std::mem::replace(&mut self[id].above, VertexId::NONE);
        }
    }
}
