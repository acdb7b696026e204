//! Keeps a text's control characters from reaching the terminal.

use std::borrow::Cow;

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
