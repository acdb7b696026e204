//! A line of a file with carets under a part of it.

use std::ops::Range;

use treewright_report::{ERROR, Mark, Page, clip};

/// Three lines: the place, counted from 1; the line on which `marked` starts; and the carets.
pub fn excerpt(name: &str, text: &str, marked: Range<usize>) -> String {
    let (above, rest) = text.split_at(text.floor_char_boundary(marked.start));
    let before = above.rsplit('\n').next().unwrap_or_default();
    let rest = rest.lines().next().unwrap_or_default();
    let (marked, after) = rest.split_at(rest.ceil_char_boundary(marked.len()));
    let (line, column) = (above.matches('\n').count() + 1, before.len() + 1);

    let (text, bytes) = clip(before, marked, after);
    let (mut page, margin) = (Page::plain(), line.to_string().len());
    page.place(margin, name, line, column);
    page.excerpt(margin, Some(line), &text, &[Mark::new(bytes, ERROR, "")]);
    page.finish()
}
