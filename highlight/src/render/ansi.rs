//! Text with ANSI colours.

use std::io::Write;

use anstyle::Style;

use super::{Theme, line_parts, printable};
use crate::{Error, HighlightEvent};

/// Writes highlighted UTF-8 text for a terminal, or without colours if there is no `theme`. `out`
/// gets many small writes, so it should be buffered.
///
/// A style adds to those around it, and is reset at the end of each line, so that any line can be
/// shown alone. The text is made [`printable`], CRLF becomes LF, and bytes that are not UTF-8
/// become U+FFFD.
pub fn write_ansi(
    out: &mut impl Write,
    events: impl Iterator<Item = Result<HighlightEvent, Error>>,
    source: &[u8],
    theme: Option<&Theme>,
) -> Result<(), Error> {
    let mut around = Vec::new();
    let (mut wanted, mut set) = (Style::new(), Style::new());
    for event in events {
        match event? {
            HighlightEvent::HighlightStart(highlight) => {
                around.push(wanted);
                wanted = theme.map_or(wanted, |theme| theme.style(highlight, wanted));
            }
            HighlightEvent::HighlightEnd => wanted = around.pop().unwrap_or_default(),
            HighlightEvent::Source { start, end } => {
                for (text, ends_line) in line_parts(source, start, end) {
                    if !text.is_empty() {
                        change_style(out, &mut set, wanted)?;
                        out.write_all(printable(&text).as_bytes())?;
                    }
                    if ends_line {
                        change_style(out, &mut set, Style::new())?;
                        out.write_all(b"\n")?;
                    }
                }
            }
        }
    }
    Ok(change_style(out, &mut set, Style::new())?)
}

fn change_style(out: &mut impl Write, set: &mut Style, wanted: Style) -> std::io::Result<()> {
    if *set != wanted {
        set.write_reset_to(out)?;
        wanted.write_to(out)?;
        *set = wanted;
    }
    Ok(())
}
