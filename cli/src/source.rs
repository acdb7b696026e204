//! Text to be parsed: a file's own bytes, which are never normalised, and their encoding.

use std::borrow::Cow;
use std::ops::{ControlFlow, Range};

use treewright::{Diagnostic, InputEdit, ParseOptions, ParseState, Parser, Point, Tree};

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

    pub fn codec(self) -> &'static encoding_rs::Encoding {
        match self {
            Self::Utf8 => encoding_rs::UTF_8,
            Self::Utf16Le => encoding_rs::UTF_16LE,
            Self::Utf16Be => encoding_rs::UTF_16BE,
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
        if self.encoding == Encoding::Utf8 && watcher.is_none() {
            return parser.parse(&self.bytes, old_tree);
        }
        let mut callback =
            watcher.map(|watcher| move |state: &ParseState| watcher(state.current_byte_offset()));
        let options = callback
            .as_mut()
            .map(|callback| ParseOptions::new().progress_callback(callback));
        // The parser takes code units as they lie in memory, whatever the machine's byte order.
        let units = || {
            self.bytes
                .as_chunks()
                .0
                .iter()
                .copied()
                .map(u16::from_ne_bytes)
                .collect::<Vec<_>>()
        };
        let tree = match self.encoding {
            Encoding::Utf8 => {
                parser.parse_with_options(&mut rest_of(&self.bytes), old_tree, options)
            }
            Encoding::Utf16Le => {
                parser.parse_utf16_le_with_options(&mut rest_of(&units()), old_tree, options)
            }
            Encoding::Utf16Be => {
                parser.parse_utf16_be_with_options(&mut rest_of(&units()), old_tree, options)
            }
        };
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
        let encoding = match self.encoding {
            Encoding::Utf8 => treewright::Encoding::Utf8,
            Encoding::Utf16Le => treewright::Encoding::Utf16Le,
            Encoding::Utf16Be => treewright::Encoding::Utf16Be,
        };
        parser.diagnose_slice(&self.bytes, encoding, tree, most)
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
        let line_feed = self.encoding.encode("\n");
        let unit = line_feed.len();
        let after_line_feeds = memchr::memchr_iter(b'\n', &self.bytes).filter_map(move |offset| {
            let start = offset - offset % unit;
            self.bytes[start..]
                .starts_with(&line_feed)
                .then_some(start + unit)
        });
        std::iter::once(0).chain(after_line_feeds)
    }
}

fn rest_of<'a, Unit>(units: &'a [Unit]) -> impl FnMut(usize, Point) -> &'a [Unit] {
    move |offset, _| units.get(offset..).unwrap_or_default()
}
