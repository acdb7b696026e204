//! Grows the graph out of the flat stack without copying it: a frame becomes a vertex only when some
//! version pops as far as that.

use super::{Graph, Pending, Vertex, VertexId};
use crate::ids::SymbolId;
use crate::language::{ERROR, ERROR_STATE, Grammar};
use crate::parse::glr::forest::{Content, ForestId, ForestNode};
use crate::parse::stack::Stack;

impl Graph {
    /// The vertex at the top of the flat stack, whose last extra or token ends at `position`.
    pub fn materialise_top(&mut self, stack: &Stack, position: u32) -> VertexId {
        let boundary = stack
            .boundaries()
            .last()
            .map(|boundary| self[boundary.vertex]);
        let sums = Vertex {
            state: ERROR_STATE,
            position,
            cost: boundary.map_or(0, |boundary| boundary.cost),
            precedence: boundary.map_or(0, |boundary| boundary.precedence),
            nodes: boundary.map_or(0, |boundary| boundary.nodes),
            depth: 0,
            scanner: None,
            slot: 0,
            is_flat: false,
            pending: Pending::Nothing,
            above: VertexId::NONE,
            below: VertexId::NONE,
            node: ForestId::NONE,
            next_edge: VertexId::NONE,
        };
        self.materialise(
            stack,
            sums,
            stack.top_slot(),
            (stack.nodes().len() as u32, position),
        )
    }

    /// The vertex above the frame in `slot` and the extras after it, up to a record and an offset.
    fn materialise(
        &mut self,
        stack: &Stack,
        sums: Vertex,
        slot: usize,
        (last, position): (u32, u32),
    ) -> VertexId {
        let frame = &stack.frames()[slot];
        let is_flat = (last, position) == (frame.last, frame.end);
        if is_flat
            && let Ok(boundary) = stack
                .boundaries()
                .binary_search_by_key(&slot, |boundary| boundary.slot)
        {
            return stack.boundaries()[boundary].vertex;
        }
        let pending = match (is_flat, slot) {
            (false, _) => Pending::Gap(last),
            (true, 0) => Pending::Nothing,
            (true, _) => Pending::Frame,
        };
        let (state, slot) = (frame.state, slot as u32);
        self.add(Vertex {
            state,
            position,
            slot,
            depth: slot,
            is_flat,
            pending,
            ..sums
        })
    }

    /// Makes sure that a vertex has its edges.
    #[inline]
    pub fn expand(&mut self, grammar: &Grammar, stack: &Stack, id: VertexId) {
        if self[id].pending != Pending::Nothing {
            self.materialise_edge(grammar, stack, id);
        }
    }

    fn materialise_edge(&mut self, grammar: &Grammar, stack: &Stack, id: VertexId) {
        let vertex = self[id];
        let slot = vertex.slot as usize;
        let frame = stack.frames()[slot];
        let (mut node, records, slot_below) = match vertex.pending {
            Pending::Gap(last) => {
                let node = materialise_extra(grammar, stack, slot, last, vertex.position);
                let Content::Records { first, last } = node.content else {
                    return;
                };
                (node, first..last, slot)
            }
            _ => {
                let shape = Content::Frame(vertex.slot);
                let node = ForestNode::costless(
                    shape,
                    frame.symbol,
                    frame.padding_start,
                    frame.start..frame.end,
                );
                (node, frame.first..frame.last, slot - 1)
            }
        };
        node.has_error = stack.has_error_in(slot, records.clone());
        let sums = Vertex {
            above: id,
            ..vertex
        };
        let below = self.materialise(stack, sums, slot_below, (records.start, node.padding_start));
        let node = self.forest.add(node);
        let vertex = &mut self[id];
        (vertex.below, vertex.node, vertex.pending) = (below, node, Pending::Nothing);
    }
}

/// The node for the last extra above the frame in `slot`, before the record `last` and the offset
/// `end`. Hidden extras, which have no records, go with the visible ones around them.
fn materialise_extra(
    grammar: &Grammar,
    stack: &Stack,
    slot: usize,
    last: u32,
    end: u32,
) -> ForestNode {
    let frame = &stack.frames()[slot];
    let gap = &stack.nodes()[frame.last as usize..last as usize];
    let extra = gap
        .last()
        .filter(|extra| extra.data.kind != ERROR || extra.end == end);
    let first = last - extra.map_or(0, |extra| extra.data.size() as u32 + 1);
    let padding_start = if first == frame.last {
        frame.end
    } else {
        stack.nodes()[first as usize - 1].end
    };
    let symbol = extra.map_or(SymbolId::NONE, |extra| {
        grammar.provenances.symbol(extra.data.provenance)
    });
    let start = match extra {
        Some(error) if symbol == ERROR => error.start,
        _ if (slot, first) == (0, 0) => stack.leading_extra().unwrap_or(padding_start),
        _ => extra.map_or(padding_start, |extra| extra.start),
    };
    ForestNode {
        is_extra: true,
        ..ForestNode::costless(
            Content::Records { first, last },
            symbol,
            padding_start,
            start..end,
        )
    }
}
