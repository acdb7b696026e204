//! Positions in a text, and changes to it.

use std::ops;

use fastrand::Rng;
use treewright::{InputEdit, Point, Range};
use treewright_tools::fuzz::random_edit;
use treewright_tools::source::Encoding;

/// The point of a byte offset.
pub fn point_at(text: &[u8], offset: usize) -> Point {
    point_after(Point::default(), &text[..offset])
}

/// The point that is reached by going over `text` from `start`.
pub fn point_after(start: Point, text: &[u8]) -> Point {
    let rows = text.iter().filter(|&&byte| byte == b'\n').count();
    match text.iter().rposition(|&byte| byte == b'\n') {
        Some(last) => Point::new(start.row + rows, text.len() - last - 1),
        None => Point::new(start.row, start.column + text.len()),
    }
}

/// A text callback that gives `size` bytes at a time, and asserts that each point is its offset's.
pub fn in_pieces<'a>(text: &'a [u8], size: usize) -> impl FnMut(usize, Point) -> &'a [u8] {
    let feeds = text.iter().zip(1..).filter(|&(&byte, _)| byte == b'\n');
    let line_starts = Vec::from_iter([0].into_iter().chain(feeds.map(|(_, start)| start)));
    move |offset, point| {
        let row = line_starts.partition_point(|&start| start <= offset) - 1;
        let right = Point::new(row, offset - line_starts[row]);
        assert_eq!(point, right, "the point of byte {offset}");
        &text[offset.min(text.len())..text.len().min(offset + size)]
    }
}

/// A range of bytes with its points.
pub fn range_of(text: &[u8], bytes: ops::Range<usize>) -> Range {
    Range {
        start_byte: bytes.start,
        end_byte: bytes.end,
        start_point: point_at(text, bytes.start),
        end_point: point_at(text, bytes.end),
    }
}

/// Replaces some bytes, and gives the edit that tells a tree so.
pub fn replace(text: &mut Vec<u8>, bytes: ops::Range<usize>, new: &[u8]) -> InputEdit {
    let start = point_at(text, bytes.start);
    let edit = InputEdit {
        start_byte: bytes.start,
        old_end_byte: bytes.end,
        new_end_byte: bytes.start + new.len(),
        start_position: start,
        old_end_position: point_after(start, &text[bytes.clone()]),
        new_end_position: point_after(start, new),
    };
    text.splice(bytes, new.iter().copied());
    edit
}

/// Makes a random edit, and gives the edit that tells a tree so.
pub fn mutate(random: &mut Rng, text: &mut Vec<u8>) -> InputEdit {
    let edit = random_edit(random, text, Encoding::Utf8, None);
    replace(text, edit.deleted, &edit.inserted)
}
