//! A line of a file with carets under a part of it.

use std::ops::Range;

use treewright_highlight::printable;
use unicode_width::UnicodeWidthStr;

/// How many characters of a long line are shown on each side of the carets.
const SIDE_CHARS: usize = 80;

/// Three lines: the place, counted from 1; the line on which `marked` starts; and the carets.
pub fn excerpt(name: &str, text: &str, marked: Range<usize>) -> String {
    let (above, rest) = text.split_at(text.floor_char_boundary(marked.start));
    let before = above.rsplit('\n').next().unwrap_or_default();
    let rest = rest.lines().next().unwrap_or_default();
    let (marked, after) = rest.split_at(rest.ceil_char_boundary(marked.len()));
    let (line, column) = (above.matches('\n').count() + 1, before.len() + 1);

    let shown = MarkedLine::new(before, marked, after);
    let margin = " ".repeat(line.to_string().len());
    format!(
        "{margin}--> {}:{line}:{column}\n{line} | {}\n{margin} | {}",
        printable(name),
        shown.text,
        shown.marks("^"),
    )
}

/// A line that is fit for a terminal, and the columns of a part of it.
pub struct MarkedLine {
    pub text: String,
    start: usize,
    width: usize,
}

impl MarkedLine {
    pub fn new(before: &str, marked: &str, after: &str) -> Self {
        let first = before
            .char_indices()
            .nth_back(SIDE_CHARS)
            .map_or(0, |it| it.0);
        let last = after
            .char_indices()
            .nth(SIDE_CHARS)
            .map_or(after.len(), |it| it.0);
        let [before, marked, after] = [&before[first..], marked, &after[..last]]
            .map(|part| printable(part).replace('\t', "    "));
        Self {
            text: format!("{before}{marked}{after}"),
            start: before.width(),
            width: marked.width().max(1),
        }
    }

    /// The line to show under it, with `mark` under each column of the part.
    pub fn marks(&self, mark: &str) -> String {
        " ".repeat(self.start) + &mark.repeat(self.width)
    }
}
