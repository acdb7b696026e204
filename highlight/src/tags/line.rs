//! What a tag says about the line that its name is on.

use std::ops::Range;

const MAX_LINE_BYTES: usize = 180;

/// Remembers the last line that it measured, because a minified file has all its tags on one.
#[derive(Default)]
pub(super) struct LineMeter {
    line_start: Option<usize>,
    excerpt: Range<usize>,
    offset: usize,
    /// The UTF-16 column of `offset`.
    column: usize,
}

impl LineMeter {
    /// The part of a name's line to show, and the name's UTF-16 columns.
    pub fn measure(
        &mut self,
        source: &[u8],
        line_start: usize,
        name: &Range<usize>,
    ) -> (Range<usize>, Range<usize>) {
        if self.line_start != Some(line_start) {
            let excerpt = excerpt(source, line_start);
            *self = Self {
                line_start: Some(line_start),
                excerpt,
                offset: line_start,
                column: 0,
            };
        }
        if name.start >= self.offset {
            self.column += utf16_length(&source[self.offset..name.start]);
        } else {
            self.column -= utf16_length(&source[name.start..self.offset]).min(self.column);
        }
        self.offset = name.start;
        let end = self.column + utf16_length(&source[name.clone()]);
        (self.excerpt.clone(), self.column..end)
    }
}

fn excerpt(source: &[u8], line_start: usize) -> Range<usize> {
    let rest = source[line_start..].trim_ascii_start();
    let start = source.len() - rest.len();
    let head = &rest[..rest.len().min(MAX_LINE_BYTES)];
    let line = match head.iter().position(|&byte| byte == b'\n') {
        Some(end) => &head[..end],
        None => head
            .utf8_chunks()
            .next()
            .map_or(head, |chunk| chunk.valid().as_bytes()),
    };
    start..start + line.trim_ascii_end().len()
}

fn utf16_length(bytes: &[u8]) -> usize {
    String::from_utf8_lossy(bytes).encode_utf16().count()
}
