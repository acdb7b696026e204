//! Highlighted text for a browser or a terminal.

mod ansi;
mod html;
mod theme;

use std::borrow::Cow;

pub use self::ansi::write_ansi;
pub use self::html::{HtmlRenderer, escape_html};
pub use self::theme::{Theme, ThemeError};

const FIRST_CONTROL_PICTURE: u32 = 0x2400;

/// Text that a terminal will show and not obey. Tabs and line feeds stay. Any other control
/// character becomes its picture, such as `␛`, or `\u{9b}` where Unicode has none.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |character: char| character.is_control() && !matches!(character, '\t' | '\n');
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            _ if !is_unsafe(character) => shown.push(character),
            ..' ' => shown.extend(char::from_u32(FIRST_CONTROL_PICTURE + u32::from(character))),
            '\x7f' => shown.push('␡'),
            _ => shown.extend(character.escape_unicode()),
        }
    }
    shown.into()
}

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
