//! The text being parsed, as bytes that can be asked for at any offset.
//!
//! The starts of lines are *indexed* a little ahead of the lexer, in steps that double, so a fresh
//! parse indexes in bulk and a reparse only around what it reads. Text that comes in pieces is gathered
//! into one buffer at the same time, which lets the same lexer run over both kinds.
//!
//! Text in another encoding than UTF-8 also gets a *narrow copy* as it is indexed, with one byte for each code
//! unit. That byte is the character if it is ASCII, and otherwise says that it must be decoded.

use std::cell::Cell;

use super::byte_set::line_feeds;
use super::encoding::Encoding;
use super::vector::narrow_some;
use crate::lines::LineTable;
use crate::position::{Extent, Point, Position, Span};

/// Every text that can be parsed is shorter. It leaves room above every offset for lookahead.
pub(crate) const MAX_LENGTH: u32 = u32::MAX - (1 << 20);

/// Few bytes are indexed after a jump, since another jump is likely to follow at once.
const FIRST_STEP: u32 = 64;
/// Wherever the lexer is, this much is indexed ahead of it at a time.
pub(super) const LEAST_WINDOW: u32 = 256;
/// Small enough that the lexer still finds the bytes in the cache.
const LAST_STEP: u32 = 1 << 15;

/// In the narrow copy, any unit that is not a whole ASCII character.
const BEYOND_ASCII: u8 = 0x80;

/// Given an offset and its point, passes on some of the text from there; none at its end.
pub(crate) type ReadPiece<'a> = &'a mut dyn FnMut(usize, Point, &mut dyn FnMut(&[u8]));

pub(crate) enum Text<'a> {
    Whole(&'a [u8]),
    Pieces(ReadPiece<'a>),
}

impl Text<'_> {
    pub fn reborrow(&mut self) -> Text<'_> {
        match self {
            Self::Whole(bytes) => Text::Whole(bytes),
            Self::Pieces(read) => Text::Pieces(*read),
        }
    }
}

/// The lines that are known so far, and the pieces of text that have been read. It outlasts a cancelled
/// call.
#[derive(Default)]
pub(crate) struct LineIndex {
    pub table: LineTable,
    /// The table has every line start up to here.
    done: u32,
    /// How far to go next.
    step: u32,
    /// The pieces read since the last jump, and the offset of the first.
    buffer: Vec<u8>,
    base: u32,
    /// The narrow copy of what has been indexed since the last jump, and the offset at which it starts.
    narrow: Vec<u8>,
    narrow_base: u32,
}

impl LineIndex {
    /// Roughly how much memory it holds.
    pub fn bytes(&self) -> usize {
        self.buffer.capacity()
            + self.narrow.capacity()
            + self.table.starts.capacity() * size_of::<u32>()
    }

    pub fn clear(&mut self, will_skip: bool) {
        self.step = if will_skip { FIRST_STEP } else { LAST_STEP };
        self.table.clear();
        self.done = 0;
        self.buffer.clear();
        self.base = 0;
        self.narrow.clear();
    }
}

pub(crate) struct Source<'a> {
    text: Text<'a>,
    pub encoding: Encoding<'a>,
    pub ranges: &'a [Span],
    pub line_index: &'a mut LineIndex,
    /// No text lies at or past this offset.
    end: u32,
    /// The part of a line that is being read again. It may lie in text that was never indexed.
    pub revisited: (Position, u32),
    /// The lines of the last few points that were asked for. Recovery asks for neighbours again and again.
    recent_lines: [Cell<usize>; 4],
}

impl<'a> Source<'a> {
    pub fn new(
        text: Text<'a>,
        encoding: Encoding<'a>,
        ranges: &'a [Span],
        line_index: &'a mut LineIndex,
    ) -> Self {
        let end = match text {
            Text::Whole(bytes) => bytes.len().min(MAX_LENGTH as usize) as u32,
            Text::Pieces(_) => MAX_LENGTH,
        };
        line_index.buffer.clear();
        line_index.narrow.clear();
        Self {
            text,
            encoding,
            ranges,
            line_index,
            end,
            revisited: Default::default(),
            recent_lines: Default::default(),
        }
    }

    /// The point at an offset that has been indexed.
    pub fn point(&self, byte: u32) -> Extent {
        let line = &self.recent_lines[(byte >> 10) as usize % self.recent_lines.len()];
        self.line_index.table.point_near(line, byte)
    }

    /// Leaves the lines before `position` out of the index, unless they are in it already.
    pub fn skip_to(&mut self, position: Position) {
        if position.byte > self.line_index.done {
            self.line_index.table.anchor(position);
            self.line_index.done = position.byte;
            self.line_index.step = FIRST_STEP;
        }
    }

    /// Indexes the text up to `byte`, or to its end.
    pub fn index_to(&mut self, byte: u32) {
        while self.line_index.done < byte && self.index_more() {}
    }

    /// Makes the character at `at`, in a range that ends at `range_end`, readable.
    pub fn prepare(&mut self, at: u32, range_end: u32) {
        self.index_to(at.saturating_add(LEAST_WINDOW).min(range_end));
        // Reading on after a whole character could ask for a place outside the range, whose point is unknown.
        while self.encoding.may_be_cut(self.held(at)) && self.read_piece(at) {}
    }

    /// The indexed text that is at hand, with a byte for each code unit, and the offset at which it starts.
    pub fn window(&self) -> (u32, &[u8]) {
        let index = &*self.line_index;
        let (base, bytes) = match (self.encoding, &self.text) {
            (Encoding::Utf8, Text::Whole(bytes)) => (0, *bytes),
            (Encoding::Utf8, Text::Pieces(_)) => (index.base, &*index.buffer),
            _ => return (index.narrow_base, &index.narrow),
        };
        let indexed = index.done.min(self.end).saturating_sub(base) as usize;
        (base, &bytes[..bytes.len().min(indexed)])
    }

    /// The bytes at hand from `at` on.
    #[inline]
    pub fn held(&self, at: u32) -> &[u8] {
        held(
            &self.text,
            &self.line_index.buffer,
            self.line_index.base,
            at,
        )
    }

    /// Adds one piece to the bytes held from `at` on, unless the text ends there.
    fn read_piece(&mut self, at: u32) -> bool {
        let Text::Pieces(read) = &mut self.text else {
            return false;
        };
        let LineIndex {
            table,
            buffer,
            base,
            step,
            ..
        } = &mut *self.line_index;
        if at < *base || (at - *base) as usize > buffer.len() {
            buffer.clear();
            *base = at;
        }
        let from = *base + buffer.len() as u32;
        if from >= self.end {
            return false;
        }
        // Growing with the buffer keeps a callback that copies all the rest each time near linear.
        let most = (*step as usize).max(buffer.len());
        let before = buffer.len();
        let point = match self.revisited {
            (line, end) if (line.byte..end).contains(&from) => Extent {
                column: from - line.byte,
                ..line.point
            },
            _ => table.point_near(&Cell::new(table.starts.len()), from),
        };
        read(from as usize, point.into(), &mut |piece| {
            // The next piece is asked for at the cut, and a callback that slices a `str` could not
            // start inside a character.
            let rest = piece.get(most..).unwrap_or_default();
            let cut =
                (most + self.encoding.rest_of_character(rest)).min((self.end - from) as usize);
            buffer.extend_from_slice(&piece[..piece.len().min(cut)]);
        });
        if buffer.len() == before {
            self.end = from;
        }
        buffer.len() > before
    }

    /// Indexes at least one more byte or range boundary, if there is one.
    fn index_more(&mut self) -> bool {
        let next = self
            .ranges
            .partition_point(|range| range.end.byte <= self.line_index.done);
        let Some(range) = self.ranges.get(next) else {
            return false;
        };
        if self.line_index.done <= range.start.byte {
            self.settle(range.start);
        }
        let from = self.line_index.done;
        let mut is_last_piece = false;
        while self.line_index.done == from && from < range.end.byte {
            self.find_lines(from, range.end.byte - from, is_last_piece);
            if self.line_index.done == from {
                if is_last_piece {
                    return false;
                }
                is_last_piece = !self.read_piece(from);
            }
        }
        if self.line_index.done >= range.end.byte {
            self.line_index.done = range.end.byte;
            self.settle(range.end);
        }
        self.line_index.step = (self.line_index.step * 2).min(LAST_STEP);
        true
    }

    /// Moves on to a range's bound, whose point is whatever the caller said it is.
    fn settle(&mut self, bound: Position) {
        if bound.byte > self.line_index.done || self.point(bound.byte) != bound.point {
            self.line_index.table.anchor(bound);
            self.line_index.done = bound.byte;
        }
    }

    fn find_lines(&mut self, from: u32, most: u32, is_last_piece: bool) {
        let LineIndex {
            table,
            done,
            buffer,
            base,
            step,
            narrow,
            narrow_base,
        } = &mut *self.line_index;
        let bytes = held(&self.text, buffer, *base, from);
        // All that has been read must be indexed, for the next read's point to be right.
        let step = if matches!(self.text, Text::Whole(_)) {
            *step
        } else {
            u32::MAX
        };
        let length = bytes
            .len()
            .min(most.min(step).min(self.end.saturating_sub(from)) as usize);
        if matches!(self.encoding, Encoding::Utf8) {
            push_line_starts(&bytes[..length], from, 0, &mut table.starts);
            *done = from + length as u32;
            return;
        }
        let shift = self.encoding.shift();
        if *narrow_base + ((narrow.len() as u32) << shift) != from {
            narrow.clear();
            *narrow_base = from;
        }
        if let (1, units @ [_, ..]) = (shift, bytes[..length].as_chunks().0) {
            let (first, to_byte) = (narrow.len(), |unit: u16| {
                unit.min(BEYOND_ASCII.into()) as u8
            });
            match self.encoding {
                Encoding::Utf16Le => {
                    let rest = narrow_some(units, BEYOND_ASCII, narrow);
                    narrow.extend(rest.iter().map(|&it| to_byte(u16::from_le_bytes(it))))
                }
                _ => narrow.extend(units.iter().map(|&it| to_byte(u16::from_be_bytes(it)))),
            }
            push_line_starts(&narrow[first..], from, shift, &mut table.starts);
            *done = from + 2 * units.len() as u32;
            return;
        }
        // This is a custom encoding, or half a unit of UTF-16.
        let mut at = 0;
        while at < length {
            if !is_last_piece && self.encoding.may_be_cut(&bytes[at..]) {
                break;
            }
            let (character, width) = self.encoding.decode(&bytes[at..]);
            at += width as usize;
            match (shift, character, width) {
                (0, 0..128, 1) => narrow.push(character as u8),
                (0, ..) => narrow.resize(narrow.len() + width as usize, BEYOND_ASCII),
                _ => {}
            }
            if character == i32::from(b'\n') && at <= most as usize {
                table.starts.push(from + at as u32);
            }
        }
        *done = from + at as u32;
    }
}

fn held<'b>(text: &'b Text<'_>, buffer: &'b [u8], base: u32, at: u32) -> &'b [u8] {
    let bytes = match text {
        Text::Whole(bytes) => bytes.get(at as usize..),
        Text::Pieces(_) => at
            .checked_sub(base)
            .and_then(|at| buffer.get(at as usize..)),
    };
    bytes.unwrap_or_default()
}

/// Notes the start of each line that begins after one of some code units, which lie at `offset`.
///
/// Lines are short, so `memchr` spends most of its time starting up. Here each 64 units become a
/// bit mask.
fn push_line_starts(units: &[u8], offset: u32, shift: u32, starts: &mut Vec<u32>) {
    let mut push = |index: usize| starts.push(offset + ((index as u32 + 1) << shift));
    let (chunks, rest) = units.as_chunks::<64>();
    for (index, chunk) in chunks.iter().enumerate() {
        let quarters = chunk.as_chunks().0.iter();
        let mut feeds =
            quarters.rfold(0, |feeds, bytes| feeds << 16 | u64::from(line_feeds(bytes)));
        while feeds != 0 {
            push(index * 64 + feeds.trailing_zeros() as usize);
            feeds &= feeds - 1;
        }
    }
    let feeds = (units.len() - rest.len()..)
        .zip(rest)
        .filter(|(_, unit)| **unit == b'\n');
    feeds.for_each(|(index, _)| push(index));
}
