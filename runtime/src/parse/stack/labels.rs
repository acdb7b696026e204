//! Gives a reduction's children their aliases, fields and tags.

use super::{Frame, Stack, change_top_level, has_error, top_level};
use crate::ids::{FieldId, ProductionId, SymbolId};
use crate::language::provenance::Tag;
use crate::language::{ERROR, Grammar, Label};
use crate::tree::record::{NodeData, PendingNode};

impl Stack {
    /// Labels the frames from `base` up as the children of `production`.
    #[inline]
    pub(super) fn label_children(
        &mut self,
        grammar: &Grammar,
        production: ProductionId,
        base: usize,
    ) {
        for label in grammar.labels(production) {
            let slot = base + usize::from(label.position);
            if slot < self.frames.len() {
                self.label_child(grammar, slot, *label);
            }
        }
    }

    #[inline(never)]
    pub(super) fn label_child(&mut self, grammar: &Grammar, slot: usize, label: Label) {
        let child = self.frames[slot];
        if label.alias != SymbolId::NONE {
            match self.nodes[child.first as usize..child.last as usize].last_mut() {
                Some(node) if grammar.kind(child.symbol).visible => node.data.kind = label.alias,
                _ => self.reveal(grammar, slot, label.alias),
            }
        }
        if label.field != FieldId::NONE {
            self.give_field(grammar, slot, label.field);
        }
    }

    /// Gives a field to a child, or to the nodes that stand in its place.
    fn give_field(&mut self, grammar: &Grammar, slot: usize, field: FieldId) {
        let child = self.frames[slot];
        let records = &mut self.nodes[child.first as usize..child.last as usize];
        let mut first_field = field;
        change_top_level(records, |data| {
            data.offer_field(field);
            first_field = if data.is_closed_to_labels() {
                field
            } else {
                data.own_field()
            };
        });
        // The first node already has another field. The tag lets a look-up by this field find it too.
        if first_field != field
            && let Some(first) = top_level(records).last()
        {
            let data = &mut records[first].data;
            data.provenance = grammar
                .provenances
                .with(data.provenance, Tag::OuterField(field));
        }
    }

    /// Tags the zero-width nodes at the end of the frames from `base` up, which make a hidden node.
    #[cold]
    pub fn tag_trailing(&mut self, grammar: &Grammar, base: usize) {
        let (Frame { first, start, .. }, Frame { mut last, end, .. }) =
            (self.frames[base], *self.top());
        while start < end && last > first && self.nodes[last as usize - 1].start == end {
            let data = &mut self.nodes[last as usize - 1].data;
            if data.kind != ERROR {
                data.provenance = grammar.provenances.with(data.provenance, Tag::Trailing);
            }
            last -= data.size() as u32 + 1;
        }
    }

    /// Makes a node for a hidden child, which an alias turns into a node.
    fn reveal(&mut self, grammar: &Grammar, slot: usize, alias: SymbolId) {
        let child = self.frames[slot];
        let records = &mut self.nodes[child.first as usize..child.last as usize];
        let error = slot <= self.barrier && has_error(records);
        let mut data = if grammar.is_token(child.symbol) {
            let state = match child.flags & Frame::REPLAYED {
                0 => self.frames[slot - 1].state,
                _ => child.state,
            };
            NodeData::token(child.symbol, state)
        } else {
            NodeData::branch(child.symbol, child.last - child.first)
        };
        data.kind = alias;
        let pending = PendingNode {
            start: child.start,
            end: child.end,
            data: data.with_error(error),
        };
        if let ([hidden_leaf], false) = (records, data.is_branch()) {
            *hidden_leaf = pending;
            return;
        }
        self.nodes.as_vec().insert(child.last as usize, pending);
        self.frames[slot].last += 1;
        for later in &mut self.frames[slot + 1..] {
            later.first += 1;
            later.last += 1;
        }
    }
}
