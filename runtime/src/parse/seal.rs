//! Turns a range of the log into a block, and leaves a link in its place.

use std::ops::Range;
use std::sync::Arc;

use super::arrange::Arranger;
use super::notes::Needs;
use super::pack::LINK_WEIGHT;
use super::splice::Splice;
use super::stack::{Held, Stack};
use crate::language::Grammar;
use crate::language::origins::Tag;
use crate::lex::{Lexer, Source, USUAL_LOOKAHEAD};
use crate::lines::LineTable;
use crate::position::{Extent, Position};
use crate::tree::block::{Block, Counts, Link};

/// Covers the width of the last character that a lexer looked at.
pub(super) const CHARACTER_MARGIN: u32 = 5;

/// What to seal.
pub(super) struct Portion {
    pub records: Range<usize>,
    pub bytes: Range<u32>,
    /// How a reparse could take it over, with the slot at which it was built.
    pub splice: Option<(Splice, usize)>,
    /// The slot of the list whose elements it holds.
    pub list: Option<usize>,
    /// Whether the parser has only just finished it, so that all recent notes concern it.
    pub is_latest: bool,
}

/// Buffers that sealing uses again and again.
#[derive(Default)]
pub(super) struct Scratch {
    arranger: Arranger,
    lines: LineTable,
}

impl Stack {
    /// Seals a portion of the top frame, or of the gap above it.
    pub(super) fn seal(&mut self, lexer: &mut Lexer<'_>, portion: Portion) {
        let Portion {
            records,
            bytes,
            splice,
            list,
            is_latest,
        } = portion;
        // A long replay seals many blocks far behind the parser, where taking notes would be quadratic. A
        // block that no reparse can take over has no use for them, and leaves them to one around it.
        let mut needs = if splice.is_none() && lexer.notes.are_many_from(bytes.end) {
            Needs::NOTHING
        } else {
            lexer.notes.take(bytes.start, bytes.end, is_latest)
        };
        let start = Position {
            byte: bytes.start,
            point: lexer.reader.source().point(bytes.start),
        };
        let mut block = self.build(lexer, records.clone(), start, bytes.end, &mut needs);

        let last_token = splice.as_ref().map_or(0, |(splice, _)| splice.overhang());
        needs.reach = needs
            .reach
            .max(bytes.end.saturating_add(last_token + USUAL_LOOKAHEAD));
        block.reach = needs.reach.saturating_add(CHARACTER_MARGIN) - bytes.start;
        block.splice = splice
            .filter(|_| !bytes.is_empty())
            .and_then(|(splice, slot)| splice.subject_to(needs, self, slot, bytes.start, lexer));
        let list = list.filter(|_| block.splice.is_some());
        let link = self.hold(
            Held {
                block: Arc::new(block),
                needs,
                list,
            },
            bytes.start,
        );

        self.log[records.start] = link;
        self.log.drain(records.start + 1..records.end);
        let top = self.top_mut();
        if records.end <= top.last as usize {
            top.last -= records.len() as u32 - 1;
        }
    }

    /// The block for a range of the log. Adds its links' needs.
    pub(super) fn build(
        &mut self,
        lexer: &Lexer<'_>,
        records: Range<usize>,
        start: Position,
        end: u32,
        needs: &mut Needs,
    ) -> Block {
        let drafts = &self.log[records];
        let mut block = Block::default();
        block.length = end.saturating_sub(start.byte);
        let Scratch { arranger, lines } = &mut self.scratch;
        if block.length > u16::MAX.into() {
            block.high_offsets = arranger.high_offsets(drafts, start.byte);
        }
        let specials;
        (block.records, specials) = arranger.arrange(drafts, start.byte);

        let mut lines = BlockLines::new(lexer.reader.source(), start, lines);
        let mut surplus = 0_u32;
        let links = specials.iter().rev().enumerate().map(|(number, special)| {
            let (index, draft) = (
                usize::from(special.record),
                drafts[usize::from(special.draft)],
            );
            let held = draft
                .facts
                .link_number()
                .and_then(|n| self.held[n as usize - 1].take());
            surplus = surplus.wrapping_sub(1);
            if let Some(held) = &held {
                self.link_weight -= LINK_WEIGHT;
                needs.add(held.needs);
                surplus = surplus.wrapping_add(held.block.node_count());
                block.height = block.height.max(held.block.height + 1);
                lines.leave_out(draft.start..draft.end);
            }
            let facts = &mut block.records[index].facts;
            (facts.kind, facts.detail) = (0, number as u16);
            Link {
                block: held.map(|held| held.block),
                record: index as u16,
                surplus,
            }
        });
        block.links = links.collect();
        let lines = lines.finish(end);
        (block.line_starts, block.anchors) = (lines.starts[..].into(), lines.anchors[..].into());
        block.extent = block.point(block.length);
        summarise(&mut block, lexer.grammar);
        block
    }
}

/// Works out what a block says of its top-level nodes.
fn summarise(block: &mut Block, grammar: &Grammar) {
    let bit = |field: u16| 1_u64 << (field % 64);
    let (mut fields, mut level, mut has_error, mut counts) = (0, 0, false, Counts::default());
    for index in block.siblings(0, block.records.len()) {
        let facts = block.facts(index);
        has_error |= facts.has_error();
        counts += block.count_one(grammar, index);
        fields |= bit(facts.own_field());
        if facts.own_field() != 0 {
            for tag in grammar.origins.tags(facts.origin) {
                fields |= if let Tag::OuterField(field) = *tag {
                    bit(field)
                } else {
                    0
                };
            }
        }
        if let Some(inner) = block.linked(facts) {
            fields |= inner.fields;
            level = level.max(inner.level.saturating_add(1));
        }
    }
    block.counts = counts;
    (block.fields, block.level, block.has_error) = (fields, level, has_error);
}

/// Copies out the lines of a block's own text.
struct BlockLines<'a, 'b> {
    source: &'a Source<'b>,
    origin: Position,
    table: &'a mut LineTable,
    done: u32,
}

impl<'a, 'b> BlockLines<'a, 'b> {
    fn new(source: &'a Source<'b>, origin: Position, table: &'a mut LineTable) -> Self {
        table.clear();
        // The root block starts at the point (0, 0), even if an included range gives byte 0 another.
        if origin.byte == 0 && source.point(0) != origin.point {
            let point = source.point(0);
            table.anchor(Position { byte: 0, point });
        }
        Self {
            source,
            origin,
            table,
            done: origin.byte,
        }
    }

    fn copy_to(&mut self, end: u32) {
        let origin = self.origin;
        let relative = |point: Extent| point.minus(origin.point);
        let lines = self.source.survey.table.lines();
        self.table
            .copy(lines, (self.done, end), |byte| byte - origin.byte, relative);
    }

    /// Skips the text of a linked block.
    fn leave_out(&mut self, bytes: Range<u32>) {
        self.copy_to(bytes.start);
        self.done = bytes.end.max(self.done);
        let point = self.source.point(self.done).minus(self.origin.point);
        self.table.anchor(Position {
            byte: self.done - self.origin.byte,
            point,
        });
    }

    fn finish(mut self, end: u32) -> &'a LineTable {
        self.copy_to(end);
        self.table
    }
}
