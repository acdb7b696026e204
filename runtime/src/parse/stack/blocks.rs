//! Turns a range of the node buffer into a block, and leaves a link in its place.

use std::ops::Range;
use std::sync::Arc;

use super::arrange::Arranger;
use super::reuse::RecordingStart;
use super::{LinkedBlock, NodeBuffer, Stack};
use crate::ids::{FieldId, SymbolId};
use crate::language::Grammar;
use crate::language::provenance::Tag;
use crate::lex::Dependencies;
use crate::lex::{Input, Source, USUAL_LOOKAHEAD};
use crate::lines::LineTable;
use crate::position::{Extent, Position};
use crate::tree::block::{Block, Counts, Link};
use crate::tree::reuse_info::ReuseInfo;

/// Covers the width of the last character that a lexer looked at.
pub(super) const CHARACTER_MARGIN: u32 = 5;

/// What to make a block of.
pub(super) struct Portion {
    pub records: Range<usize>,
    pub bytes: Range<u32>,
    /// What a reparse needs in order to reuse the block, and where the block was built.
    pub reuse_info: Option<(ReuseInfo, RecordingStart)>,
    /// The slot of the list whose elements it holds.
    pub list: Option<usize>,
    /// Whether the parser has only just finished these nodes, so that all recent dependencies are
    /// theirs.
    pub is_latest: bool,
}

/// Makes blocks, and keeps its buffers from one to the next.
#[derive(Default)]
pub(super) struct BlockBuilder {
    arranger: Arranger,
    lines: LineTable,
}

impl Stack {
    /// Makes a block of a portion of the top frame, or of the gap above that frame.
    pub(super) fn finish_block(&mut self, input: &mut Input<'_>, portion: Portion) {
        let Portion {
            records,
            bytes,
            reuse_info,
            list,
            is_latest,
        } = portion;
        // A long replay makes many blocks far behind the parser, and finding their dependencies would
        // take quadratic time. A block that cannot be reused has no need of them, and leaves them to a
        // block around it.
        let mut needed = if reuse_info.is_none() && input.dependencies.are_many_from(bytes.end) {
            Dependencies::NOTHING
        } else {
            input.dependencies.take(bytes.start, bytes.end, is_latest)
        };
        let start = Position {
            byte: bytes.start,
            point: input.reader.source().point(bytes.start),
        };
        let mut block = self.builder.build(
            &mut self.nodes,
            input,
            records.clone(),
            start,
            bytes.end,
            &mut needed,
        );

        let last_token = reuse_info
            .as_ref()
            .map_or(0, |(reuse_info, _)| reuse_info.overhang());
        needed.lookahead_end = needed
            .lookahead_end
            .max(bytes.end.saturating_add(last_token + USUAL_LOOKAHEAD));
        block.lookahead_length =
            needed.lookahead_end.saturating_add(CHARACTER_MARGIN) - bytes.start;
        block.reuse_info =
            reuse_info
                .filter(|_| !bytes.is_empty())
                .and_then(|(reuse_info, recording_start)| {
                    self.restrict(reuse_info, needed, recording_start, bytes.start, input)
                });
        let list = list.filter(|_| block.reuse_info.is_some());
        let linked = LinkedBlock {
            block: Arc::new(block),
            needed,
            list,
        };
        self.nodes.link(records.clone(), linked, bytes.start);
        let top = self.top_mut();
        if records.end <= top.last as usize {
            top.last -= records.len() as u32 - 1;
        }
    }
}

impl BlockBuilder {
    /// The block for a range of the buffer. The dependencies of the blocks that it links to are added
    /// to `needed`.
    pub fn build(
        &mut self,
        nodes: &mut NodeBuffer,
        input: &Input<'_>,
        records: Range<usize>,
        start: Position,
        end: u32,
        needed: &mut Dependencies,
    ) -> Block {
        let pending_nodes = &nodes[records.clone()];
        let mut block = Block::default();
        block.length = end.saturating_sub(start.byte);
        let Self { arranger, lines } = self;
        if block.length > u16::MAX.into() {
            block.high_offsets = arranger.high_offsets(pending_nodes, start.byte);
        }
        let specials;
        (block.records, specials) = arranger.arrange(pending_nodes, start.byte);

        let mut lines = BlockLines::new(input.reader.source(), start, lines);
        let mut surplus = 0_u32;
        let links = specials.iter().rev().enumerate().map(|(number, special)| {
            let (index, at) = (
                usize::from(special.record),
                records.start + usize::from(special.pending),
            );
            let (pending, linked) = (nodes[at], nodes.take_linked(at));
            surplus = surplus.wrapping_sub(1);
            let mut point = Extent::default();
            if let Some(linked) = &linked {
                needed.add(linked.needed);
                surplus = surplus.wrapping_add(linked.block.node_count());
                block.height = block.height.max(linked.block.height + 1);
                point = lines.leave_out(pending.start..pending.end);
            }
            let data = &mut block.records[index].data;
            (data.kind, data.detail) = (SymbolId::NONE, number as u16);
            Link {
                block: linked.map(|linked| linked.block),
                record: index as u16,
                surplus,
                point,
            }
        });
        block.links = links.collect();
        let lines = lines.finish(end);
        (block.line_starts, block.anchors) = (lines.starts[..].into(), lines.anchors[..].into());
        block.extent = block.point(block.length);
        summarise(&mut block, input.grammar);
        block
    }
}

/// Works out what a block says of its top-level nodes.
fn summarise(block: &mut Block, grammar: &Grammar) {
    let (mut fields, mut level, mut has_error, mut counts) = (0, 0, false, Counts::default());
    let mut kinds = 0;
    for index in block.siblings(0, block.records.len()) {
        let data = block.data(index);
        has_error |= data.has_error();
        kinds |= data.kind.bit();
        counts += block.count_one(grammar, index);
        fields |= data.own_field().bit();
        if data.own_field() != FieldId::NONE {
            for tag in grammar.provenances.tags(data.provenance) {
                fields |= if let Tag::OuterField(field) = *tag {
                    field.bit()
                } else {
                    0
                };
            }
        }
        if let Some(inner) = block.linked(data) {
            fields |= inner.fields;
            kinds |= inner.kinds;
            level = level.max(inner.level.saturating_add(1));
        }
    }
    (block.counts, block.kinds) = (counts, kinds);
    (block.fields, block.level, block.has_error) = (fields, level, has_error);
}

/// Copies out the lines of a block's own text.
struct BlockLines<'a, 'b> {
    source: &'a Source<'b>,
    base: Position,
    table: &'a mut LineTable,
    done: u32,
}

impl<'a, 'b> BlockLines<'a, 'b> {
    fn new(source: &'a Source<'b>, base: Position, table: &'a mut LineTable) -> Self {
        table.clear();
        // The root block starts at the point (0, 0), even if an included range gives byte 0 another.
        if base.byte == 0 && source.point(0) != base.point {
            let point = source.point(0);
            table.anchor(Position { byte: 0, point });
        }
        Self {
            source,
            base,
            table,
            done: base.byte,
        }
    }

    fn copy_to(&mut self, end: u32) {
        let lines = self.source.line_index.table.lines();
        self.table.copy(lines, (self.done, end), self.base);
    }

    /// Skips the text of a linked block, and returns the point at which that starts.
    fn leave_out(&mut self, bytes: Range<u32>) -> Extent {
        self.copy_to(bytes.start);
        let start = self.source.point(bytes.start).minus(self.base.point);
        self.done = bytes.end.max(self.done);
        let point = self.source.point(self.done).minus(self.base.point);
        self.table.anchor(Position {
            byte: self.done - self.base.byte,
            point,
        });
        start
    }

    fn finish(mut self, end: u32) -> &'a LineTable {
        self.copy_to(end);
        self.table
    }
}
