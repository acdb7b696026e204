//! Text to be parsed: a file's own bytes, which are never normalised, and their encoding.

use std::borrow::Cow;
use std::ops::{ControlFlow, Range};
use std::sync::OnceLock;

use treewright::{Diagnostic, InputEdit, ParseOptions, ParseState, Parser, Point, Tree};

/// What a file may start with to announce its encoding.
pub const BYTE_ORDER_MARK: &str = "\u{feff}";

/// How a text's characters are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// UTF-8.
    Utf8,
    /// UTF-16, with the low byte first.
    Utf16Le,
    /// UTF-16, with the high byte first.
    Utf16Be,
}

impl Encoding {
    /// Every encoding.
    pub const ALL: [Self; 3] = [Self::Utf8, Self::Utf16Le, Self::Utf16Be];

    /// What a command line calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "utf8",
            Self::Utf16Le => "utf16-le",
            Self::Utf16Be => "utf16-be",
        }
    }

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

    /// The same encoding, as the parser is told of it.
    pub fn for_runtime(self) -> treewright::Encoding<'static> {
        match self {
            Self::Utf8 => treewright::Encoding::Utf8,
            Self::Utf16Le => treewright::Encoding::Utf16Le,
            Self::Utf16Be => treewright::Encoding::Utf16Be,
        }
    }

    /// The bytes of a text in this encoding.
    pub fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            Self::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }

    /// The text of some bytes, with U+FFFD for what cannot be decoded.
    pub fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        self.codec().decode_without_bom_handling(bytes).0
    }

    /// Bytes as queries need them: UTF-16 becomes UTF-8, and any others stay as they are.
    #[inline]
    pub fn to_utf8(self, bytes: &[u8]) -> Cow<'_, [u8]> {
        match self {
            Self::Utf8 => bytes.into(),
            _ => self.decode(bytes).into_owned().into_bytes().into(),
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
    /// The bytes that go.
    pub deleted: Range<usize>,
    /// The bytes that take their place.
    pub inserted: Vec<u8>,
}

impl Edit {
    /// The edit that takes this one back. `text` is what this one is about to change.
    pub fn inverse(&self, text: &[u8]) -> Option<Self> {
        Some(Self {
            deleted: self.deleted.start..self.deleted.start + self.inserted.len(),
            inserted: text.get(self.deleted.clone())?.to_vec(),
        })
    }
}

/// Hears the offset that a parse has reached, and may stop it.
pub type Watcher<'a> = &'a mut dyn FnMut(usize) -> ControlFlow<()>;

/// A text that can be parsed and edited.
#[derive(Clone, Debug)]
pub struct Source {
    bytes: Vec<u8>,
    encoding: Encoding,
    /// Found when a point is first asked for, which most texts never are.
    line_starts: OnceLock<Vec<usize>>,
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        (&self.bytes, self.encoding) == (&other.bytes, other.encoding)
    }
}

impl Eq for Source {}

impl Source {
    /// Without an `encoding`, a byte order mark decides.
    pub fn new(bytes: Vec<u8>, encoding: Option<Encoding>) -> Self {
        let encoding = encoding.unwrap_or_else(|| Encoding::of(&bytes));
        Self {
            bytes,
            encoding,
            line_starts: OnceLock::new(),
        }
    }

    /// The text as it is stored.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// How the text is stored.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// The text of a range of bytes, with U+FFFD for what cannot be decoded.
    pub fn text(&self, range: Range<usize>) -> Cow<'_, str> {
        self.encoding
            .decode(self.bytes.get(range).unwrap_or_default())
    }

    /// A range as [queries need it](Encoding::to_utf8).
    pub fn utf8(&self, range: Range<usize>) -> Cow<'_, [u8]> {
        self.encoding
            .to_utf8(self.bytes.get(range).unwrap_or_default())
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
        self.line_starts.take();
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
            .get(point.row)?
            .checked_add(point.column)?;
        (offset <= self.bytes.len() && self.point_at(offset) == point).then_some(offset)
    }

    /// The point of an offset.
    pub fn point_at(&self, offset: usize) -> Point {
        let starts = self.line_starts();
        let row = starts.partition_point(|&start| start <= offset) - 1;
        Point::new(row, offset - starts[row])
    }

    /// A range of bytes with its points.
    pub fn range(&self, bytes: Range<usize>) -> treewright::Range {
        treewright::Range {
            start_byte: bytes.start,
            end_byte: bytes.end,
            start_point: self.point_at(bytes.start),
            end_point: self.point_at(bytes.end),
        }
    }

    /// The first offset from this one at which a character starts or the text ends.
    pub fn character_start(&self, offset: usize) -> usize {
        let (unit, end) = (self.encoding.unit(), self.bytes.len());
        let continues = |at: usize| match (self.encoding, &self.bytes[at..]) {
            (Encoding::Utf8, [byte, ..]) => byte & 0xC0 == 0x80,
            (Encoding::Utf16Le, [_, high, ..]) | (Encoding::Utf16Be, [high, _, ..]) => {
                high & 0xFC == 0xDC
            }
            _ => false,
        };
        let mut offsets = (offset - offset % unit..end).step_by(unit);
        offsets.find(|&at| !continues(at)).unwrap_or(end)
    }

    fn line_starts(&self) -> &[usize] {
        let find = || {
            [0].into_iter()
                .chain(self.line_ends(0..self.bytes.len()))
                .collect()
        };
        self.line_starts.get_or_init(find)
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
