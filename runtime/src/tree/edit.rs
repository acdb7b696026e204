//! Applies an edit to a tree, by changing the blocks that it touches.
//!
//! A block is touched if the edit meets its text, the padding before it, or the text after it that the
//! parser looked at. It cannot then be reused in a reparse; all other blocks still can. A block that another
//! tree shares is copied first, so of many edits in a row only the first in each block pays for a copy.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::block::{Block, Link};
use super::place::Place;
use crate::lines::Anchor;
use crate::position::{Edit, Extent, Position};

/// An edit, as it concerns one block.
#[derive(Clone, Copy)]
struct Change<'e> {
    edit: &'e Edit,
    /// Where the block started, and where it starts now.
    old: Position,
    new: Position,
    /// The end of the token before the block.
    padding_start: u32,
}

pub(super) fn apply(root: &mut Arc<Block>, edit: &Edit) {
    let whole = Change {
        edit,
        old: Position::default(),
        new: Position::default(),
        padding_start: 0,
    };
    let mut pending: SmallVec<[_; 4]> = smallvec![(root, whole)];
    while let Some((block, change)) = pending.pop() {
        let block = Block::edited(block);
        let touched = change.touched_links(block);
        change.apply(block);
        let (mut links, mut passed) = (block.links.iter_mut(), 0);
        for (number, inner) in touched {
            let link = links.nth(number - std::mem::replace(&mut passed, number + 1));
            pending.extend(link.and_then(|link| Some((link.block.as_mut()?, inner))));
        }
    }
}

impl Change<'_> {
    fn absolute(&self, offset: u32) -> u32 {
        self.old.byte.saturating_add(offset)
    }

    fn moved(&self, offset: u32) -> u32 {
        self.edit
            .move_byte(self.absolute(offset))
            .saturating_sub(self.new.byte)
    }

    /// Whether the text up to an offset reaches the edit.
    fn is_reached(&self, offset: u32) -> bool {
        self.absolute(offset) >= self.edit.start.byte
    }

    /// Whether the edit ends after the token before a record. At the start of the text there is no such token,
    /// so an insertion there counts too.
    fn ends_in_padding_or_later(&self, block: &Block, index: usize) -> bool {
        let padding_start = self.padding_start(block, index);
        padding_start < self.edit.old_end.byte || padding_start == 0
    }

    fn padding_start(&self, block: &Block, index: usize) -> u32 {
        let leaf = (0..index).rfind(|&before| block.data(before).size() == 0);
        leaf.map_or(self.padding_start, |leaf| self.absolute(block.end(leaf)))
    }

    /// Whether a record, and so each after it, only has to be shifted.
    fn is_past(&self, block: &Block, index: usize) -> bool {
        self.absolute(block.start(index)) > self.edit.old_end.byte
            && !self.ends_in_padding_or_later(block, index)
    }

    /// The links to touched blocks, by number.
    fn touched_links(&self, block: &Block) -> SmallVec<[(usize, Self); 2]> {
        let mut touched = SmallVec::new();
        let end = block
            .links
            .partition_point(|link| !self.is_past(block, link.record.into()));
        for (number, link) in block.links[..end].iter().enumerate() {
            let index = link.record.into();
            let reach =
                |inner: &Arc<Block>| block.start(index).saturating_add(inner.lookahead_length);
            if link
                .block
                .as_ref()
                .is_some_and(|inner| self.is_reached(reach(inner)))
            {
                let old = Place::new(block, self.old).at(index).start_of_link();
                let inner = Self {
                    old,
                    new: self.edit.move_position(old),
                    padding_start: self.padding_start(block, index),
                    ..*self
                };
                touched.push((number, inner));
            }
        }
        touched
    }

    fn apply(&self, block: &mut Block) {
        let (count, length) = (block.records.len(), self.moved(block.length));
        if length > u16::MAX.into() && block.high_offsets.is_empty() {
            block.high_offsets = vec![[0; 2]; count].into();
        }
        if block.changed.is_empty() {
            block.changed = vec![false; count].into();
        }

        // The records around the edit are marked first, since that takes the old offsets of those before.
        let (mut around, mut index) = (SmallVec::<[u16; 32]>::new(), 0);
        let reach = self.edit.start.byte.saturating_sub(self.old.byte);
        loop {
            while index < count && block.end(index) < reach {
                index = block.after(index);
            }
            if index == count || self.is_past(block, index) {
                break;
            }
            block.changed[index] |= self.ends_in_padding_or_later(block, index);
            around.push(index as u16);
            index += 1;
        }
        self.move_links(block);
        let mut first_moved = self.moves(block.length).then_some(block.length);
        let mut note = |bound: u32| {
            if self.moves(bound) {
                first_moved = Some(first_moved.map_or(bound, |first| first.min(bound)));
            }
        };
        for index in around.into_iter().map(usize::from) {
            let bounds = [block.start(index), block.end(index)];
            bounds.into_iter().for_each(&mut note);
            block.set_bounds(index, bounds.map(|it| self.moved(it)));
        }
        (index..count)
            .take(1)
            .for_each(|index| note(block.start(index)));
        self.shift_records(block, index);

        if let Some(bound) = first_moved {
            self.move_lines(block, bound);
        }
        (block.length, block.lookahead_length) = (length, self.moved(block.lookahead_length));
    }

    fn moves(&self, offset: u32) -> bool {
        let byte = self.absolute(offset);
        byte > self.edit.start.byte || byte >= self.edit.old_end.byte
    }

    /// How far, with wrapping, all that lies after the edit moves in a block of this length. `None` if some of it
    /// is cut off at the greatest offset.
    fn distance(&self, length: u32) -> Option<u32> {
        let end = self.edit.move_byte(self.absolute(length));
        (end.max(self.absolute(length)) < u32::MAX).then(|| self.moved(length).wrapping_sub(length))
    }

    /// Moves the records from `first` on, which all lie after the edit.
    fn shift_records(&self, block: &mut Block, first: usize) {
        match self.distance(block.length) {
            Some(0) => {}
            Some(by) => block.shift_from(first, by),
            None => (first..block.records.len()).for_each(|index| {
                block.set_bounds(
                    index,
                    [block.start(index), block.end(index)].map(|it| self.moved(it)),
                );
            }),
        }
    }

    fn moved_position(&self, Position { byte, point }: Position) -> Position {
        let moved = self.edit.move_position(Position {
            byte: self.absolute(byte),
            point: self.old.point.plus(point),
        });
        Position {
            byte: moved.byte.saturating_sub(self.new.byte),
            point: moved.point.minus(self.new.point),
        }
    }

    /// Whether a point after the edit stays as it is. If so, every later point stays too.
    fn keeps(&self, point: Extent) -> bool {
        let Edit {
            old_end, new_end, ..
        } = self.edit;
        (old_end.point.row, self.old.point.row) == (new_end.point.row, self.new.point.row)
            && point.row > old_end.point.row.saturating_sub(self.old.point.row)
    }

    /// Moves the points of the links, while their records still have the old offsets.
    fn move_links(&self, block: &mut Block) {
        let start_of = |block: &Block, link: &Link| block.start(link.record.into());
        let stay = block
            .links
            .partition_point(|link| !self.moves(start_of(block, link)));
        for number in stay..block.links.len() {
            let link = &block.links[number];
            let (byte, point) = (start_of(block, link), link.point);
            if link.block.is_none() {
                continue;
            } else if self.keeps(point) {
                break;
            }
            block.links[number].point = self.moved_position(Position { byte, point }).point;
        }
    }

    /// Keeps the points of all bounds of records right. `bound` is the old offset of the first that moves.
    ///
    /// An edit does not say where the lines of its new text start. So if it adds any, an anchor gives the
    /// point of that bound. However many edits there are, a block has no more anchors than bounds.
    fn move_lines(&self, block: &mut Block, bound: u32) {
        let (byte, point) = (bound, block.point(bound));
        let position = self.moved_position(Position { byte, point });
        let Edit { start, old_end, .. } = self.edit;

        let [first, kept] = [start, old_end].map(|end| {
            block
                .line_starts
                .partition_point(|&line| self.absolute(line) <= end.byte)
        });
        let later_lines = block.line_starts[kept..].iter_mut();
        match self.distance(block.length) {
            Some(by) => later_lines.for_each(|line| *line = line.wrapping_add(by)),
            None => later_lines.for_each(|line| *line = self.moved(*line)),
        }
        if first < kept {
            block.line_starts = [&block.line_starts[..first], &block.line_starts[kept..]]
                .concat()
                .into();
        }

        let stays = block
            .anchors
            .partition_point(|it| !self.moves(it.position.byte));
        let goes = block.anchors[stays..]
            .partition_point(|it| self.absolute(it.position.byte) < old_end.byte);
        let distance = self.distance(block.length).filter(|_| first == kept);
        let later = &mut block.anchors[stays + goes..];
        let moving =
            later.partition_point(|it| distance.is_none() || !self.keeps(it.position.point));
        for anchor in &mut later[..moving] {
            anchor.position = self.moved_position(anchor.position);
            anchor.lines_before =
                (anchor.lines_before).saturating_sub(kept.saturating_sub(first) as u32);
        }
        for Anchor { position, .. } in &mut later[moving..] {
            position.byte = position.byte.wrapping_add(distance.unwrap_or(0));
        }
        if goes > 0 {
            block.anchors = [&block.anchors[..stays], &block.anchors[stays + goes..]]
                .concat()
                .into();
        }

        if block.point(position.byte) != position.point {
            let mut anchors = block.anchors.to_vec();
            anchors.retain(|anchor| anchor.position.byte != position.byte);
            let lines_before = block
                .line_starts
                .partition_point(|&line| line <= position.byte)
                as u32;
            let place = anchors.partition_point(|anchor| anchor.position.byte < position.byte);
            anchors.insert(
                place,
                Anchor {
                    position,
                    lines_before,
                },
            );
            block.anchors = anchors.into();
        }
    }
}
