//! A text that is being worked on, and whether the caller still wants the result.

use std::borrow::Cow;
use std::iter;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use treewright::{
    Encoding, Language, Node, ParseOptions, ParseState, Parser, QueryCursor, Range, Tree,
};

use crate::Error;

#[derive(Clone, Copy)]
pub(crate) struct Document<'a> {
    pub bytes: &'a [u8],
    pub encoding: Encoding<'a>,
    pub cancellation_flag: Option<&'a AtomicUsize>,
}

impl<'a> Document<'a> {
    /// Parses `ranges`, which are in order and do not overlap. With none, parses the whole text.
    pub fn parse(
        &self,
        parser: &mut Parser,
        language: &Language,
        ranges: &[Range],
    ) -> Result<Tree, Error> {
        self.check_cancellation()?;
        parser.set_language(language)?;
        (parser.set_included_ranges(ranges)).map_err(|_| Error::WrongTree)?;
        let mut watch = |_: &ParseState| self.flow();
        let options =
            (self.cancellation_flag).map(|_| ParseOptions::new().progress_callback(&mut watch));
        let tree = parser.parse_slice(self.bytes, self.encoding, None, options);
        tree.ok_or_else(|| {
            // Otherwise the next parse would resume this one.
            parser.reset();
            self.check_cancellation().err().unwrap_or(Error::TooLong)
        })
    }

    pub fn flow(&self) -> ControlFlow<()> {
        match is_set(self.cancellation_flag) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }

    pub fn check_cancellation(&self) -> Result<(), Error> {
        self.flow().continue_value().ok_or(Error::Cancelled)
    }

    /// A node's bytes as they stand in the text.
    pub fn raw(&self, node: Node) -> &'a [u8] {
        self.bytes.get(node.byte_range()).unwrap_or_default()
    }

    /// A node's text in UTF-8, which is what queries are written in.
    pub fn utf8(&self, node: Node) -> Cow<'a, [u8]> {
        let mut bytes = self.raw(node);
        let from_utf16 = |unit: fn([u8; 2]) -> u16| {
            let units = bytes.as_chunks().0.iter().copied().map(unit);
            String::from_utf16_lossy(&Vec::from_iter(units))
        };
        let text = match self.encoding {
            Encoding::Utf8 => return bytes.into(),
            Encoding::Utf16Le => from_utf16(u16::from_le_bytes),
            Encoding::Utf16Be => from_utf16(u16::from_be_bytes),
            Encoding::Custom(decode) => String::from_iter(iter::from_fn(|| {
                let (code, width) = (!bytes.is_empty()).then(|| decode(bytes))?;
                bytes = bytes.get(width.max(1) as usize..).unwrap_or_default();
                Some(char::from_u32(code.cast_unsigned()).unwrap_or(char::REPLACEMENT_CHARACTER))
            })),
        };
        text.into_bytes().into()
    }

    /// What a [`QueryCursor`] reads the text through.
    pub fn provider(self) -> impl FnMut(Node) -> iter::Once<Cow<'a, [u8]>> {
        move |node| iter::once(self.utf8(node))
    }
}

pub(crate) fn is_set(cancellation_flag: Option<&AtomicUsize>) -> bool {
    cancellation_flag.is_some_and(|flag| flag.load(Ordering::Relaxed) != 0)
}

/// A cursor over some bytes, of which there is at least one.
pub(crate) fn cursor_over(bytes: &std::ops::Range<usize>) -> QueryCursor {
    let mut cursor = QueryCursor::new();
    if *bytes != (0..usize::MAX) {
        cursor.set_byte_range(bytes.start..bytes.end.min(u32::MAX as usize));
    }
    cursor
}

/// Several query texts as one. Each ends a line, so that a comment cannot swallow a pattern.
/// Also gives where each ends.
pub(crate) fn join_queries<const N: usize>(texts: [&str; N]) -> (String, [usize; N]) {
    let mut joined = String::new();
    let ends = texts.map(|text| {
        joined += text;
        if !text.is_empty() && !text.ends_with('\n') {
            joined.push('\n');
        }
        joined.len()
    });
    (joined, ends)
}
