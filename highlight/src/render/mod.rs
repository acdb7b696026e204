//! Highlighted text for a browser or a terminal.

mod ansi;
mod html;
mod theme;

use std::borrow::Cow;

pub use treewright_report::printable;

pub use self::ansi::write_ansi;
pub use self::html::{HtmlRenderer, escape_html};
pub use self::theme::{Theme, ThemeError};

/// The parts of `source[start..end]` that lie on different lines, each with whether it ends its
/// line. They hold no LF or CRLF, even if the range ends between the two.
fn line_parts(
    source: &[u8],
    start: usize,
    end: usize,
) -> impl Iterator<Item = (Cow<'_, str>, bool)> {
    let mut text = source.get(start..end).unwrap_or_default();
    if source.get(end) == Some(&b'\n') {
        text = text.strip_suffix(b"\r").unwrap_or(text);
    }
    text.split_inclusive(|&byte| byte == b'\n').map(|part| {
        let line = part.strip_suffix(b"\r\n").or(part.strip_suffix(b"\n"));
        (
            String::from_utf8_lossy(line.unwrap_or(part)),
            line.is_some(),
        )
    })
}
