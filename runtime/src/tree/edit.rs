//! Applies an edit to a tree, by copying the blocks that it touches.
//!
//! A block is touched if the edit meets its text, the padding before it, or the text after it that the
//! parser looked at. The copies cannot be reused in a reparse; all other blocks still can.

use std::sync::Arc;

use super::block::Block;
use super::place::Place;
use crate::lines::LineTable;
use crate::position::{Edit, Extent, Position};

/// A copy whose links are being visited.
struct Copied {
    block: Block,
    /// The links that lead to touched blocks: their index, that block's start, and the end of the token
    /// before it.
    touched: Vec<(usize, Position, u32)>,
}

pub(super) fn apply(root: &Arc<Block>, edit: &Edit) -> Arc<Block> {
    let base = Position::default();
    let mut path = vec![copy(root, (base, base), 0, edit)];
    let mut finished = None;
    while let Some(copied) = path.last_mut() {
        if let Some(child) = finished.take()
            && let Some((link, ..)) = copied.touched.pop()
        {
            copied.block.links[link].block = Some(child);
        }
        let next = copied
            .touched
            .last()
            .and_then(|&(link, start, padding_start)| {
                let block = copied.block.links[link].block.as_ref()?;
                Some(copy(
                    block,
                    (start, edit.move_position(start)),
                    padding_start,
                    edit,
                ))
            });
        match next {
            Some(child) => path.push(child),
            None => finished = path.pop().map(|copied| Arc::new(copied.block)),
        }
    }
    finished.unwrap_or_else(|| root.clone())
}

/// Copies a block that moves from `old` to `new`. `padding_start` is the end of the token before it.
fn copy(
    block: &Block,
    (old, new): (Position, Position),
    mut padding_start: u32,
    edit: &Edit,
) -> Copied {
    let absolute = |offset: u32| old.byte.saturating_add(offset);
    let moved = |offset: u32| edit.move_byte(absolute(offset)).saturating_sub(new.byte);
    let length = moved(block.length);
    let mut records = block.records.clone();
    let is_long = length > u16::MAX.into();
    let mut high_offsets = vec![[0; 2]; if is_long { records.len() } else { 0 }];
    let mut changed = vec![false; records.len()];
    let mut touched = Vec::new();

    for (index, record) in records.iter_mut().enumerate() {
        let (start, end) = (block.start(index), block.end(index));
        let is_reached = |lookahead_end: u32| absolute(lookahead_end) >= edit.start.byte;
        let is_after_padding_start = padding_start < edit.old_end.byte || padding_start == 0;
        changed[index] = is_after_padding_start && is_reached(end)
            || block.changed.get(index).is_some_and(|&changed| changed);
        if let Some(inner) = block.linked(record.data)
            && (is_after_padding_start || absolute(start) <= edit.old_end.byte)
            && is_reached(start.saturating_add(inner.lookahead_length))
        {
            let start = Place::new(block, old).at(index).start();
            touched.push((record.data.detail.into(), start, padding_start));
        }
        if record.data.size() == 0 {
            padding_start = absolute(end);
        }
        let (start, end) = (moved(start), moved(end));
        (record.start, record.end) = (start as u16, end as u16);
        if let Some(high) = high_offsets.get_mut(index) {
            *high = [(start >> 16) as u16, (end >> 16) as u16];
        }
    }

    let lines = move_lines(block, (old, new), edit);
    let extent = lines.lines().point(length);
    let block = Block {
        extent,
        records,
        high_offsets: high_offsets.into(),
        links: block.links.clone(),
        line_starts: lines.starts.into(),
        anchors: lines.anchors.into(),
        changed: changed.into(),
        length,
        lookahead_length: moved(block.lookahead_length),
        reuse_info: None,
        ..*block
    };
    Copied { block, touched }
}

fn move_lines(block: &Block, (old, new): (Position, Position), edit: &Edit) -> LineTable {
    let mut table = LineTable::default();
    let offset = |position: Position| position.byte.saturating_sub(old.byte);
    let relative = |point: Extent| point.minus(new.point);
    if old.byte == 0 && new.byte == 0 {
        table.anchor(Position {
            byte: 0,
            point: block.point(0),
        });
    }
    table.copy(
        block.lines(),
        (0, offset(edit.start)),
        |byte| byte,
        |point| point,
    );
    if let Some(byte) = edit.new_end.byte.checked_sub(new.byte) {
        table.anchor(Position {
            byte,
            point: relative(edit.new_end.point),
        });
    }
    table.copy(
        block.lines(),
        (offset(edit.old_end), u32::MAX),
        |byte| {
            edit.move_byte(old.byte.saturating_add(byte))
                .saturating_sub(new.byte)
        },
        |point| {
            relative(
                edit.new_end
                    .point
                    .plus(old.point.plus(point).minus(edit.old_end.point)),
            )
        },
    );
    table
}
