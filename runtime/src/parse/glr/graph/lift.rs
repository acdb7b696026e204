//! Grows the graph out of the flat stack without copying it: a frame becomes a vertex only when some
//! version pops as far as that.

use super::{Graph, NONE, Unlifted, Vertex, VertexId};
use crate::language::{ERROR, Grammar};
use crate::parse::glr::raw::{Raw, Shape};
use crate::parse::stack::{Stack, has_error};

impl Graph {
    /// The vertex at the top of the flat stack, whose last extra or token ends at `position`.
    pub fn lift_top(&mut self, stack: &Stack, position: u32) -> VertexId {
        let floor = stack.floors.last().map(|floor| self[floor.vertex]);
        let sums = Vertex {
            state: 0,
            position,
            cost: floor.map_or(0, |floor| floor.cost),
            precedence: floor.map_or(0, |floor| floor.precedence),
            nodes: floor.map_or(0, |floor| floor.nodes),
            depth: 0,
            scanner: None,
            slot: 0,
            is_flat: false,
            unlifted: Unlifted::Nothing,
            above: NONE,
            below: NONE,
            raw: NONE,
            next_edge: NONE,
        };
        self.lift(
            stack,
            sums,
            stack.top_slot(),
            (stack.log.len() as u32, position),
        )
    }

    /// The vertex above the frame in `slot` and the extras after it, up to a record and an offset.
    fn lift(
        &mut self,
        stack: &Stack,
        sums: Vertex,
        slot: usize,
        (last, position): (u32, u32),
    ) -> VertexId {
        let frame = &stack.frames[slot];
        let is_flat = (last, position) == (frame.last, frame.end);
        if is_flat && let Ok(floor) = stack.floors.binary_search_by_key(&slot, |floor| floor.slot) {
            return stack.floors[floor].vertex;
        }
        let unlifted = match (is_flat, slot) {
            (false, _) => Unlifted::Gap(last),
            (true, 0) => Unlifted::Nothing,
            (true, _) => Unlifted::Frame,
        };
        let (state, slot) = (frame.state, slot as u32);
        self.add(Vertex {
            state,
            position,
            slot,
            depth: slot,
            is_flat,
            unlifted,
            ..sums
        })
    }

    /// Makes sure that a vertex has its edges.
    #[inline]
    pub fn expand(&mut self, grammar: &Grammar, stack: &Stack, id: VertexId) {
        if self[id].unlifted != Unlifted::Nothing {
            self.lift_edge(grammar, stack, id);
        }
    }

    fn lift_edge(&mut self, grammar: &Grammar, stack: &Stack, id: VertexId) {
        let vertex = self[id];
        let slot = vertex.slot as usize;
        let frame = stack.frames[slot];
        let (mut raw, records, slot_below) = match vertex.unlifted {
            Unlifted::Gap(last) => {
                let raw = lift_extra(grammar, stack, slot, last, vertex.position);
                let Shape::Records { first, last } = raw.shape else {
                    return;
                };
                (raw, first..last, slot)
            }
            _ => {
                let shape = Shape::Frame(vertex.slot);
                let raw = Raw::plain(shape, frame.symbol, frame.lead, frame.start..frame.end);
                (raw, frame.first..frame.last, slot - 1)
            }
        };
        let log = &stack.log[records.start as usize..records.end as usize];
        raw.has_error = slot <= stack.watch && has_error(log);
        let sums = Vertex {
            above: id,
            ..vertex
        };
        let below = self.lift(stack, sums, slot_below, (records.start, raw.lead));
        let raw = self.raws.add(raw);
        let vertex = &mut self[id];
        (vertex.below, vertex.raw, vertex.unlifted) = (below, raw, Unlifted::Nothing);
    }
}

/// The node for the last extra above the frame in `slot`, before the record `last` and the offset
/// `end`. Hidden extras, which have no records, go with the visible ones around them.
fn lift_extra(grammar: &Grammar, stack: &Stack, slot: usize, last: u32, end: u32) -> Raw {
    let frame = &stack.frames[slot];
    let gap = &stack.log[frame.last as usize..last as usize];
    let extra = gap
        .last()
        .filter(|extra| extra.facts.kind != ERROR || extra.end == end);
    let first = last - extra.map_or(0, |extra| extra.facts.size() as u32 + 1);
    let lead = if first == frame.last {
        frame.end
    } else {
        stack.log[first as usize - 1].end
    };
    let symbol = extra.map_or(0, |extra| grammar.origins.symbol(extra.facts.origin));
    let start = match extra {
        Some(error) if symbol == ERROR => error.start,
        _ if (slot, first) == (0, 0) => stack.leading_extra.unwrap_or(lead),
        _ => extra.map_or(lead, |extra| extra.start),
    };
    Raw {
        is_extra: true,
        ..Raw::plain(Shape::Records { first, last }, symbol, lead, start..end)
    }
}
