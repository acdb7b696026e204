//! Text with a `span` for each highlight.

use std::io;

use super::{line_parts, printable};
use crate::{Error, Highlight, HighlightEvent};

/// Turns events into HTML. No `span` crosses the end of a line, so each line can stand alone.
///
/// The text is escaped and made [`printable`], CRLF becomes LF, and bytes that are not UTF-8 become
/// U+FFFD.
#[derive(Debug, Default)]
pub struct HtmlRenderer {
    /// The HTML, which ends with a line feed.
    pub html: Vec<u8>,
    carriage_return: Option<Highlight>,
    is_like_tree_sitter: bool,
}

impl HtmlRenderer {
    /// A renderer that holds nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// One that writes just what Tree-sitter's does: empty spans too, control characters as they are, and no
    /// carriage return.
    pub fn like_tree_sitter() -> Self {
        Self {
            is_like_tree_sitter: true,
            ..Self::default()
        }
    }

    /// Shows a carriage return that does not end a line as an empty `span` with this highlight,
    /// instead of as `␍`.
    pub const fn set_carriage_return_highlight(&mut self, highlight: Option<Highlight>) {
        self.carriage_return = highlight;
    }

    /// Forgets what has been rendered.
    pub fn reset(&mut self) {
        self.html.clear();
    }

    /// Appends a highlighted UTF-8 text. `attribute_callback` appends the attributes of a
    /// highlight's `span`, such as [`Theme::class_attribute`](crate::Theme::class_attribute).
    pub fn render<F: Fn(Highlight, &mut Vec<u8>)>(
        &mut self,
        events: impl Iterator<Item = Result<HighlightEvent, Error>>,
        source: &[u8],
        attribute_callback: &F,
    ) -> Result<(), Error> {
        self.append(events, source, attribute_callback, |_| Ok(()))
    }

    /// As [`Self::render`], but gives each line to `take_line`, without its line feed, and keeps
    /// nothing. Highlights that are open are repeated on every line, so the whole can be very large.
    pub fn render_lines<F: Fn(Highlight, &mut Vec<u8>)>(
        &mut self,
        events: impl Iterator<Item = Result<HighlightEvent, Error>>,
        source: &[u8],
        attribute_callback: &F,
        mut take_line: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> Result<(), Error> {
        self.reset();
        self.append(events, source, attribute_callback, |html| {
            take_line(&html[..html.len() - 1])?;
            html.clear();
            Ok(())
        })
    }

    /// Calls `after_line` after each line feed that it appends.
    fn append<F: Fn(Highlight, &mut Vec<u8>)>(
        &mut self,
        events: impl Iterator<Item = Result<HighlightEvent, Error>>,
        source: &[u8],
        attribute_callback: &F,
        mut after_line: impl FnMut(&mut Vec<u8>) -> io::Result<()>,
    ) -> Result<(), Error> {
        let html = &mut self.html;
        let mut has_ended_line = !html.is_empty();
        let is_eager = self.is_like_tree_sitter;
        let write_start = |highlight, html: &mut Vec<u8>| {
            html.extend(b"<span ");
            attribute_callback(highlight, html);
            html.push(b'>');
        };
        let write_text = |text: &str, html: &mut Vec<u8>| match self.is_like_tree_sitter {
            true => text.split('\r').for_each(|part| push_escaped(html, part)),
            false => push_escaped(html, &printable(text)),
        };
        // Of the open highlights, only the first `written` have their tags on this line. Unless it is eager, the
        // others wait for some text, so that the end of a line leaves no empty spans on the next.
        let (mut open, mut written) = (Vec::new(), 0);
        let open_all = |open: &[Highlight], written: &mut usize, html: &mut Vec<u8>| {
            open[*written..]
                .iter()
                .for_each(|&it| write_start(it, html));
            *written = open.len();
        };
        let close_down_to = |count: usize, written: &mut usize, html: &mut Vec<u8>| {
            (count..*written).for_each(|_| html.extend(b"</span>"));
            *written = count.min(*written);
        };
        for event in events {
            if is_eager && written < open.len() {
                open_all(&open, &mut written, html);
                has_ended_line = false;
            }
            let (start, end) = match event? {
                HighlightEvent::Source { start, end } => (start, end),
                HighlightEvent::HighlightStart(highlight) => {
                    open.push(highlight);
                    continue;
                }
                HighlightEvent::HighlightEnd => {
                    open.pop();
                    close_down_to(open.len(), &mut written, html);
                    continue;
                }
            };
            for (text, ends_line) in line_parts(source, start, end) {
                if is_eager || !text.is_empty() {
                    open_all(&open, &mut written, html);
                    has_ended_line = false;
                }
                let mut rest = &*text;
                while let Some(highlight) = self.carriage_return
                    && let Some((before, after)) = rest.split_once('\r')
                {
                    write_text(before, html);
                    write_start(highlight, html);
                    html.extend(b"</span>");
                    rest = after;
                }
                write_text(rest, html);
                if ends_line {
                    close_down_to(0, &mut written, html);
                    html.push(b'\n');
                    after_line(html)?;
                    has_ended_line = true;
                }
            }
        }
        close_down_to(0, &mut written, html);
        if !has_ended_line {
            html.push(b'\n');
            after_line(html)?;
        }
        Ok(())
    }

    /// The lines of the HTML, each with its line feed.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        let lines = self.html.split_inclusive(|&byte| byte == b'\n');
        lines.map(|line| str::from_utf8(line).unwrap_or_default())
    }

    /// Where each of those lines starts.
    pub fn line_offsets(&self) -> impl Iterator<Item = u32> {
        let ends = (1..self.html.len() as u32)
            .zip(&self.html)
            .filter(|(_, byte)| **byte == b'\n');
        std::iter::once(0).chain(ends.map(|(offset, _)| offset))
    }
}

/// Text that stays text in an element or a quoted attribute, and is [`printable`].
pub fn escape_html(text: &str) -> String {
    let mut html = Vec::new();
    push_escaped(&mut html, &printable(text));
    String::from_utf8_lossy(&html).into_owned()
}

fn push_escaped(html: &mut Vec<u8>, text: &str) {
    for byte in text.bytes() {
        match byte {
            b'&' => html.extend(b"&amp;"),
            b'<' => html.extend(b"&lt;"),
            b'>' => html.extend(b"&gt;"),
            b'"' => html.extend(b"&quot;"),
            b'\'' => html.extend(b"&#39;"),
            _ => html.push(byte),
        }
    }
}
