//! Text to be parsed: a file's own bytes, which are never normalised, and their encoding.

use std::borrow::Cow;
use std::ops::{ControlFlow, Range};

use treewright::{Diagnostic, InputEdit, ParseOptions, ParseState, Parser, Point, Tree};

pub const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    /// The encoding that a byte order mark announces, or else UTF-8.
    pub fn of(bytes: &[u8]) -> Self {
        let announced = encoding_rs::Encoding::for_bom(bytes).map(|(codec, _)| codec);
        let mut wide = [Self::Utf16Le, Self::Utf16Be].into_iter();
        wide.find(|encoding| Some(encoding.codec()) == announced)
            .unwrap_or(Self::Utf8)
    }

    fn codec(self) -> &'static encoding_rs::Encoding {
        match self {
            Self::Utf8 => encoding_rs::UTF_8,
            Self::Utf16Le => encoding_rs::UTF_16LE,
            Self::Utf16Be => encoding_rs::UTF_16BE,
        }
    }

    fn for_runtime(self) -> treewright::Encoding<'static> {
        match self {
            Self::Utf8 => treewright::Encoding::Utf8,
            Self::Utf16Le => treewright::Encoding::Utf16Le,
            Self::Utf16Be => treewright::Encoding::Utf16Be,
        }
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            Self::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }

    /// The size of a code unit in bytes.
    pub fn unit(self) -> usize {
        if self == Self::Utf8 { 1 } else { 2 }
    }
}

/// The replacement of some bytes by others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub deleted: Range<usize>,
    pub inserted: Vec<u8>,
}

/// Hears the offset that a parse has reached, and may stop it.
pub type Watcher<'a> = &'a mut dyn FnMut(usize) -> ControlFlow<()>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    bytes: Vec<u8>,
    encoding: Encoding,
}

impl Source {
    /// Without an `encoding`, a byte order mark decides.
    pub fn new(bytes: Vec<u8>, encoding: Option<Encoding>) -> Self {
        let encoding = encoding.unwrap_or_else(|| Encoding::of(&bytes));
        Self { bytes, encoding }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// The text of a range of bytes, with U+FFFD for what cannot be decoded.
    pub fn text(&self, range: Range<usize>) -> Cow<'_, str> {
        let bytes = self.bytes.get(range).unwrap_or_default();
        self.encoding.codec().decode_without_bom_handling(bytes).0
    }

    /// A range as queries need it: UTF-16 becomes UTF-8, and any other bytes stay as they are.
    pub fn utf8(&self, range: Range<usize>) -> Cow<'_, [u8]> {
        match self.encoding {
            Encoding::Utf8 => self.bytes.get(range).unwrap_or_default().into(),
            _ => self.text(range).into_owned().into_bytes().into(),
        }
    }

    /// The parts of a range that lie on different lines, each with its line feed. None is empty.
    pub fn lines(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let mut start = range.start;
        let ends = self.line_ends(range.clone()).chain([range.end]);
        ends.map(move |end| std::mem::replace(&mut start, end)..end)
            .filter(|line| !line.is_empty())
    }

    /// How many bytes `text` takes in this source's encoding.
    pub fn encoded_len(&self, text: &str) -> usize {
        if self.encoding == Encoding::Utf8 {
            text.len()
        } else {
            2 * text.encode_utf16().count()
        }
    }

    /// Gives no tree if the watcher stops the parse.
    pub fn parse(
        &self,
        parser: &mut Parser,
        old_tree: Option<&Tree>,
        watcher: Option<Watcher>,
    ) -> Option<Tree> {
        let mut callback =
            watcher.map(|watcher| move |state: &ParseState| watcher(state.current_byte_offset()));
        let options = callback
            .as_mut()
            .map(|callback| ParseOptions::new().progress_callback(callback));
        let tree = parser.parse_slice(&self.bytes, self.encoding.for_runtime(), old_tree, options);
        if tree.is_none() {
            // Otherwise the next call would resume this parse on another text.
            parser.reset();
        }
        tree
    }

    /// The text without its last line break, unless only with it does the text parse. A file or a
    /// typed line ends in one, whether or not the rule that it is meant to match does.
    pub fn into_fragment(self, mut parses: impl FnMut(&Self) -> bool) -> Self {
        let mut line_breaks = ["\r\n", "\n"].into_iter();
        let Some(bytes) = line_breaks
            .find_map(|line_break| self.bytes.strip_suffix(&*self.encoding.encode(line_break)))
        else {
            return self;
        };
        let trimmed = Self::new(bytes.to_vec(), Some(self.encoding));
        if !parses(&trimmed) && parses(&self) {
            self
        } else {
            trimmed
        }
    }

    /// Describes up to `most` of the errors in this text's tree.
    pub fn diagnose(&self, parser: &mut Parser, tree: &Tree, most: usize) -> Vec<Diagnostic> {
        parser.diagnose_slice(&self.bytes, self.encoding.for_runtime(), tree, most)
    }

    /// Changes the text and describes the change for a tree, unless it lies outside the text.
    pub fn apply(&mut self, edit: &Edit) -> Option<InputEdit> {
        let Range { start, end } = edit.deleted;
        self.bytes.get(start..end)?;
        let (start_position, old_end_position) = (self.point_at(start), self.point_at(end));
        self.bytes.splice(start..end, edit.inserted.iter().copied());
        let new_end_byte = start + edit.inserted.len();
        Some(InputEdit {
            start_byte: start,
            old_end_byte: end,
            new_end_byte,
            start_position,
            old_end_position,
            new_end_position: self.point_at(new_end_byte),
        })
    }

    /// The offset of a point, if its row has that column.
    pub fn offset_at(&self, point: Point) -> Option<usize> {
        let offset = self
            .line_starts()
            .nth(point.row)?
            .checked_add(point.column)?;
        (offset <= self.bytes.len() && self.point_at(offset) == point).then_some(offset)
    }

    fn point_at(&self, offset: usize) -> Point {
        let starts = self.line_starts().take_while(|&start| start <= offset);
        let (row, start) = starts.enumerate().last().unwrap_or_default();
        Point::new(row, offset - start)
    }

    fn line_starts(&self) -> impl Iterator<Item = usize> {
        std::iter::once(0).chain(self.line_ends(0..self.bytes.len()))
    }

    /// The offset after each line feed in a range of whole code units.
    fn line_ends(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let (encoding, bytes) = (
            self.encoding,
            self.bytes.get(range.clone()).unwrap_or_default(),
        );
        memchr::memchr_iter(b'\n', bytes).filter_map(move |offset| {
            let start = offset - offset % encoding.unit();
            let is_line_feed = match encoding {
                Encoding::Utf8 => true,
                Encoding::Utf16Le => bytes[start..].starts_with(b"\n\0"),
                Encoding::Utf16Be => bytes[start..].starts_with(b"\0\n"),
            };
            is_line_feed.then_some(range.start + start + encoding.unit())
        })
    }
}
