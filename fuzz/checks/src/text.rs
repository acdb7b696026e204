//! A text in UTF-8 or UTF-16, and the true point of each of its offsets.

use std::ops;

use treewright::{Encoding, InputEdit, Point, Range};

pub struct Text {
    pub bytes: Vec<u8>,
    pub encoding: Encoding<'static>,
    line_starts: Vec<usize>,
}

impl Text {
    pub fn new(utf8: &[u8], encoding: Encoding<'static>) -> Self {
        let mut text = Self {
            bytes: Vec::new(),
            encoding,
            line_starts: vec![0],
        };
        text.replace(0..0, &text.encode(utf8));
        text
    }

    pub fn encode(&self, utf8: &[u8]) -> Vec<u8> {
        let to_bytes = match self.encoding {
            Encoding::Utf16Le => u16::to_le_bytes,
            Encoding::Utf16Be => u16::to_be_bytes,
            _ => return utf8.to_vec(),
        };
        let text = String::from_utf8_lossy(utf8);
        text.encode_utf16().flat_map(to_bytes).collect()
    }

    pub fn replace(&mut self, old: ops::Range<usize>, new: &[u8]) -> InputEdit {
        let before = self.range(old.clone());
        self.bytes.splice(old.clone(), new.iter().copied());
        let line_feed = self.encode(b"\n");
        let units = self.bytes.chunks(line_feed.len()).zip(1..);
        let ends = units.filter_map(|(unit, n)| (unit == line_feed).then_some(n * unit.len()));
        self.line_starts = [0].into_iter().chain(ends).collect();
        InputEdit {
            start_byte: old.start,
            old_end_byte: old.end,
            new_end_byte: old.start + new.len(),
            start_position: before.start_point,
            old_end_position: before.end_point,
            new_end_position: self.point(old.start + new.len()),
        }
    }

    pub fn point(&self, offset: usize) -> Point {
        let row = self.line_starts.partition_point(|&start| start <= offset) - 1;
        Point::new(row, offset - self.line_starts[row])
    }

    pub fn range(&self, bytes: ops::Range<usize>) -> Range {
        Range {
            start_byte: bytes.start,
            end_byte: bytes.end,
            start_point: self.point(bytes.start),
            end_point: self.point(bytes.end),
        }
    }

    /// The last offset up to this one at which a code unit starts or the text ends.
    pub fn unit_start(&self, offset: usize) -> usize {
        let offset = offset.min(self.bytes.len());
        match self.encoding {
            Encoding::Utf8 => offset,
            _ => offset - offset % 2,
        }
    }

    /// The first offset from this one at which a character starts or the text ends.
    pub fn character_start(&self, offset: usize) -> usize {
        let continues = |at: usize| match (self.encoding, &self.bytes[at..]) {
            (Encoding::Utf8, [byte, ..]) => byte & 0xC0 == 0x80,
            (Encoding::Utf16Le, [_, high, ..]) | (Encoding::Utf16Be, [high, _, ..]) => {
                high & 0xFC == 0xDC
            }
            _ => false,
        };
        let mut offsets = self.unit_start(offset)..;
        let start = offsets.find(|&at| at == self.unit_start(at) && !continues(at));
        start.expect("the text's end is one")
    }
}
