//! Tests of queries, written as comments in a sample of the language.
//!
//! ```text
//! def area(r) = r * r
//! # <- keyword
//! #   ^^^^ function
//! #        ^ !function
//! ```
//!
//! `<-` points at the column where its comment starts, and `^` at its own. The line is the nearest
//! one above that reaches that column and has no assertion. Columns count grapheme clusters.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use treewright::{Node, Tree};
use unicode_segmentation::UnicodeSegmentation;

use crate::{Error, Highlight, HighlightEvent};

/// A claim that some text has a name, or with `!` that it has another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assertion {
    /// The bytes that it points at, of which there is at least one.
    pub target: Range<usize>,
    /// The name of a highlight, tag or capture.
    pub name: String,
    /// Whether it has a `!`.
    pub is_negated: bool,
}

/// An assertion with no line above it that reaches its column.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no line above this assertion reaches its column")]
pub struct NoTarget {
    /// The bytes of its arrow.
    pub arrow: Range<usize>,
}

/// An assertion as it is written.
struct Comment<'a> {
    start: usize,
    arrow: Range<usize>,
    name: &'a str,
    is_negated: bool,
}

impl Assertion {
    /// The assertions of a text, in order. They are in the nodes whose kind has `comment` in it, but
    /// for those that start on the first line.
    pub fn find_all(tree: &Tree, source: &str) -> Vec<Result<Self, NoTarget>> {
        let comments = comments(tree, source);
        let line_starts = source.match_indices('\n').map(|(offset, _)| offset + 1);
        let line_starts = Vec::from_iter([0].into_iter().chain(line_starts));
        let row_of = |offset| line_starts.partition_point(|&start| start <= offset) - 1;
        let taken_rows: HashSet<usize> = comments
            .iter()
            .flat_map(|it| [row_of(it.start), row_of(it.arrow.start)])
            .collect();
        let free_rows = (0..line_starts.len()).filter(|row| !taken_rows.contains(row));
        let free_rows = Vec::from_iter(free_rows);

        let aim = |comment: &Comment| {
            let Range { start, end } = comment.arrow;
            let is_caret = source[start..].starts_with('^');
            let (offset, width) = if is_caret {
                (start, end - start)
            } else {
                (comment.start, 1)
            };
            let row = row_of(offset);
            let column = source[line_starts[row]..offset].graphemes(true).count();
            let above = &free_rows[..free_rows.partition_point(|&free| free < row)];
            above.iter().rev().find_map(|&row| {
                let (line_start, line_end) = (line_starts[row], line_starts[row + 1]);
                let graphemes = source[line_start..line_end].grapheme_indices(true);
                let mut marked = graphemes.skip(column).map(|(index, _)| line_start + index);
                Some(marked.next()?..marked.nth(width - 1).unwrap_or(line_end))
            })
        };
        let resolve = |comment: &Comment| {
            Ok(Self {
                target: aim(comment).ok_or_else(|| NoTarget {
                    arrow: comment.arrow.clone(),
                })?,
                name: comment.name.to_owned(),
                is_negated: comment.is_negated,
            })
        };
        comments.iter().map(resolve).collect()
    }

    /// Whether some of these bytes are in the target.
    pub fn touches(&self, bytes: &Range<usize>) -> bool {
        bytes.start < self.target.end && self.target.start < bytes.end
    }

    /// Whether it holds, given the names of the highlights or tags that it touches. A negated one
    /// wants some other name, so it fails where there is none.
    pub fn holds_for(&self, names: &[&str]) -> bool {
        names
            .iter()
            .any(|&name| (name == self.name) != self.is_negated)
    }
}

/// Each stretch of highlighted text with its innermost highlight, which is all that assertions see.
pub fn innermost_highlights(
    events: impl Iterator<Item = Result<HighlightEvent, Error>>,
) -> Result<Vec<(Range<usize>, Highlight)>, Error> {
    let (mut open, mut stretches) = (Vec::new(), Vec::new());
    for event in events {
        match event? {
            HighlightEvent::HighlightStart(highlight) => open.push(highlight),
            HighlightEvent::HighlightEnd => drop(open.pop()),
            HighlightEvent::Source { start, end } => {
                stretches.extend(open.last().map(|&highlight| (start..end, highlight)));
            }
        }
    }
    Ok(stretches)
}

fn comments<'a>(tree: &Tree, source: &'a str) -> Vec<Comment<'a>> {
    // A comment may have a child that is a comment too. The outer one, which comes first, counts.
    let mut by_arrow = BTreeMap::new();
    let mut cursor = tree.walk();
    loop {
        if let Some(comment) = Comment::read(cursor.node(), source) {
            by_arrow.entry(comment.arrow.start).or_insert(comment);
        }
        if cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return by_arrow.into_values().collect();
            }
        }
    }
}

impl<'a> Comment<'a> {
    fn read(node: Node, source: &'a str) -> Option<Self> {
        if !node.kind().to_lowercase().contains("comment") || node.start_position().row == 0 {
            return None;
        }
        let text = source.get(node.byte_range())?;
        let from_arrow = &text[text.find('^').into_iter().chain(text.find("<-")).min()?..];
        let after_arrow = from_arrow
            .strip_prefix("<-")
            .unwrap_or(from_arrow.trim_start_matches('^'));
        let is_in_name = |it: char| it.is_alphanumeric() || matches!(it, '_' | '-' | '.');
        Some(Self {
            start: node.start_byte(),
            arrow: node.end_byte() - from_arrow.len()..node.end_byte() - after_arrow.len(),
            name: after_arrow
                .split(|it| !is_in_name(it))
                .find(|word| !word.is_empty())?,
            is_negated: after_arrow.trim_start().starts_with('!'),
        })
    }
}
