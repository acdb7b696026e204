//! Gives a reduction's children their aliases, fields and tags.

use treewright_tables::{FieldId, ProductionId, SymbolId};

use super::stack::{Frame, Stack, change_top_level, has_error, top_level};
use crate::language::origins::Tag;
use crate::language::{ERROR, Grammar, Label};
use crate::tree::record::{Draft, Facts};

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
        if label.alias != 0 {
            match self.log[child.first as usize..child.last as usize].last_mut() {
                Some(node) if grammar.kind(child.symbol).visible => node.facts.kind = label.alias,
                _ => self.reveal(grammar, slot, label.alias),
            }
        }
        if label.field != 0 {
            self.give_field(grammar, slot, label.field);
        }
    }

    /// Gives a field to a child, or to the nodes that stand in its place.
    fn give_field(&mut self, grammar: &Grammar, slot: usize, field: FieldId) {
        let child = self.frames[slot];
        let records = &mut self.log[child.first as usize..child.last as usize];
        let mut first_field = field;
        change_top_level(records, |facts| {
            facts.offer_field(field);
            first_field = if facts.is_detached() {
                field
            } else {
                facts.own_field()
            };
        });
        // Asked for this field, the parent answers with the first node, whatever its own.
        if first_field != field
            && let Some(first) = top_level(records).last()
        {
            let facts = &mut records[first].facts;
            facts.origin = grammar.origins.with(facts.origin, Tag::OuterField(field));
        }
    }

    /// Tags the zero-width nodes at the end of the frames from `base` up, which make a hidden node.
    #[cold]
    pub(super) fn tag_trailing(&mut self, grammar: &Grammar, base: usize) {
        let (Frame { first, start, .. }, Frame { mut last, end, .. }) =
            (self.frames[base], *self.top());
        while start < end && last > first && self.log[last as usize - 1].start == end {
            let facts = &mut self.log[last as usize - 1].facts;
            if facts.kind != ERROR {
                facts.origin = grammar.origins.with(facts.origin, Tag::Trailing);
            }
            last -= facts.size() as u32 + 1;
        }
    }

    /// Makes a record for a hidden child, which an alias turns into a node.
    fn reveal(&mut self, grammar: &Grammar, slot: usize, alias: SymbolId) {
        let child = self.frames[slot];
        let records = &mut self.log[child.first as usize..child.last as usize];
        let error = slot <= self.watch && has_error(records);
        let mut facts = if child.symbol < grammar.vocabulary.token_count {
            Facts::token(child.symbol, self.frames[slot - 1].state)
        } else {
            Facts::branch(child.symbol, child.last - child.first)
        };
        facts.kind = alias;
        let draft = Draft {
            start: child.start,
            end: child.end,
            facts: facts.with_error(error),
        };
        if let ([ghost], false) = (records, facts.is_branch()) {
            *ghost = draft;
            return;
        }
        self.log.insert(child.last as usize, draft);
        self.frames[slot].last += 1;
        for later in &mut self.frames[slot + 1..] {
            later.first += 1;
            later.last += 1;
        }
    }
}
