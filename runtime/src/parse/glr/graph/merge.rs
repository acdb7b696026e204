//! Makes one vertex of two that have the same state and position.

use std::collections::HashSet;

use super::{Graph, NONE, Vertex, VertexId};
use crate::language::Grammar;
use crate::lex::ScanStates;
use crate::parse::glr::raw::RawId;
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
        let mut compared = 0;
        let twin = self.edges(into).find(|&edge| {
            compared += 1;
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
        self.work += compared;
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
}
