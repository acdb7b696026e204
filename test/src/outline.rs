//! A tree as a list of nodes, in a form that both runtimes can give.

use std::fmt;

use treewright::Range;

/// Every visible node of a tree, in document order.
#[derive(PartialEq, Eq)]
pub struct Outline<'tree>(pub Vec<Row<'tree>>);

/// One node.
#[derive(Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is what the method of its name returns")]
pub struct Row<'tree> {
    pub depth: u32,
    pub field: Option<&'tree str>,
    pub kind: &'tree str,
    pub is_named: bool,
    pub is_extra: bool,
    pub is_missing: bool,
    pub is_error: bool,
    pub has_error: bool,
    pub range: Range,
}

impl Outline<'_> {
    /// Describes the first node at which this differs from `expected`.
    pub fn difference(&self, expected: &Outline<'_>) -> Option<String> {
        let length = self.0.len().max(expected.0.len());
        let index = (0..length).find(|&i| self.0.get(i) != expected.0.get(i))?;
        let show = |row: Option<&Row<'_>>| row.map_or("nothing".to_owned(), ToString::to_string);
        Some(format!(
            "node {index} is {}, not {}",
            show(self.0.get(index)),
            show(expected.0.get(index))
        ))
    }
}

impl fmt::Display for Outline<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .iter()
            .try_for_each(|row| writeln!(out, "{:1$}{row}", "", row.depth.min(40) as usize))
    }
}

impl fmt::Display for Row<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(field) = self.field {
            write!(out, "{field}: ")?;
        }
        if self.is_named {
            write!(out, "({})", self.kind)?;
        } else {
            write!(out, "{:?}", self.kind)?;
        }
        let (start, end) = (self.range.start_point, self.range.end_point);
        write!(
            out,
            " {}..{} {}:{}-{}:{} depth {}",
            self.range.start_byte,
            self.range.end_byte,
            start.row,
            start.column,
            end.row,
            end.column,
            self.depth
        )?;
        let flags = [
            (self.is_extra, " extra"),
            (self.is_missing, " missing"),
            (self.is_error, " error"),
            (self.has_error, " has-error"),
        ];
        flags
            .iter()
            .filter(|(is_set, _)| *is_set)
            .try_for_each(|(_, name)| out.write_str(name))
    }
}
