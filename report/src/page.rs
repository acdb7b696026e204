//! The lines of a report.

use std::fmt::{Display, Write};
use std::ops::Range;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use crate::{GUTTER, PLAIN, printable};

/// How many characters [`clip`] keeps on each side of a marked part.
const SIDE_CHARS: usize = 80;

/// Something that can be explained to a person.
pub trait Report {
    /// Adds the explanation's lines.
    fn write(&self, page: &mut Page);

    /// The explanation without colours.
    fn plain(&self) -> String {
        let mut page = Page::plain();
        self.write(&mut page);
        page.finish()
    }

    /// The explanation with ANSI colours.
    fn colored(&self) -> String {
        let mut page = Page::colored();
        self.write(&mut page);
        page.finish()
    }
}

/// A part of a line, and what is shown under it.
#[derive(Clone, Debug)]
pub struct Mark<'a> {
    /// The part.
    pub bytes: Range<usize>,
    /// What stands under each of its columns.
    pub symbol: &'a str,
    /// The colour of the symbols and the label.
    pub style: Style,
    /// A remark, which may be empty.
    pub label: &'a str,
}

impl<'a> Mark<'a> {
    /// A mark of carets.
    pub fn new(bytes: Range<usize>, style: Style, label: &'a str) -> Self {
        Self {
            bytes,
            symbol: "^",
            style,
            label,
        }
    }
}

/// A report that is being written. `margin` is always the width of the line numbers.
#[derive(Debug)]
pub struct Page {
    text: String,
    is_colored: bool,
}

impl Page {
    /// A page that ignores styles.
    pub fn plain() -> Self {
        Self {
            text: String::new(),
            is_colored: false,
        }
    }

    /// A page that turns styles into ANSI escape sequences.
    pub fn colored() -> Self {
        Self {
            text: String::new(),
            is_colored: true,
        }
    }

    /// The text, without a final line break.
    pub fn finish(mut self) -> String {
        self.text.pop();
        self.text
    }

    /// Starts a line, or goes on with one.
    pub fn part(&mut self, style: Style, text: impl Display) -> &mut Self {
        let style = if self.is_colored { style } else { PLAIN };
        let _ = write!(
            self.text,
            "{style}{}{style:#}",
            printable(&text.to_string())
        );
        self
    }

    /// Adds the last part of a line.
    pub fn line(&mut self, style: Style, text: impl Display) -> &mut Self {
        let text = text.to_string();
        match text.trim_end() {
            "" => self.text.truncate(self.text.trim_end_matches(' ').len()),
            text => _ = self.part(style, text),
        }
        self.text.push('\n');
        self
    }

    /// Starts a line with the margin, a sign such as `|`, and a space.
    pub fn gutter(&mut self, margin: usize, number: Option<usize>, sign: &str) -> &mut Self {
        let number = number.map(|number| number.to_string()).unwrap_or_default();
        self.part(GUTTER, format_args!("{number:>margin$}{sign}"))
            .part(PLAIN, ' ')
    }

    /// Adds the line that names a place. The line and the column count from 1.
    pub fn place(&mut self, margin: usize, name: &str, line: usize, column: usize) -> &mut Self {
        let name = one_line(name);
        self.gutter(margin, None, "-->")
            .line(PLAIN, format_args!("{name}:{line}:{column}"))
    }

    /// Adds a line of source, and a line under it for each mark.
    pub fn excerpt(
        &mut self,
        margin: usize,
        number: Option<usize>,
        text: &str,
        marks: &[Mark],
    ) -> &mut Self {
        self.gutter(margin, number, " |")
            .line(PLAIN, one_line(text));
        for Mark {
            bytes,
            symbol,
            style,
            label,
        } in marks
        {
            let width = |bytes| one_line(text.get(bytes).unwrap_or_default()).width();
            let indent = " ".repeat(width(0..bytes.start));
            let symbols = symbol.repeat(width(bytes.clone()).max(1));
            self.gutter(margin, None, " |")
                .line(*style, format_args!("{indent}{symbols} {label}"));
        }
        self
    }
}

/// The text as it is shown, so that its width is known.
fn one_line(text: &str) -> String {
    printable(text).replace('\t', "    ").replace('\n', "␊")
}

/// Joins the parts of a line that may be very long, and gives the bytes of the marked part.
pub fn clip(before: &str, marked: &str, after: &str) -> (String, Range<usize>) {
    let first = before
        .char_indices()
        .nth_back(SIDE_CHARS)
        .map_or(0, |(at, _)| at);
    let last = after
        .char_indices()
        .nth(SIDE_CHARS)
        .map_or(after.len(), |(at, _)| at);
    let start = before.len() - first;
    (
        [&before[first..], marked, &after[..last]].concat(),
        start..start + marked.len(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ERROR;

    #[test]
    fn marks_stand_under_tabs_wide_characters_and_controls() {
        let (text, bytes) = clip("\t日\x1b", "本", ";");
        let mut page = Page::plain();
        page.excerpt(1, Some(7), &text, &[Mark::new(bytes, ERROR, "")]);
        assert_eq!(page.finish(), "7 |     日␛本;\n  |        ^^");
    }

    #[test]
    fn a_colour_comes_from_the_writer_and_not_from_the_text() {
        let mut page = Page::colored();
        page.line(PLAIN, "  Fix 1: \x1b[31m").line(ERROR, "a ");
        assert_eq!(page.finish(), format!("  Fix 1: ␛[31m\n{ERROR}a{ERROR:#}"));
    }
}
