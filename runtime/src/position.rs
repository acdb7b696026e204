//! Places in a text, and edits to it.

use std::fmt;

/// A row and a column, both counted from 0. Columns count bytes, and only `\n` starts a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Point {
    /// The number of line feeds before this point.
    pub row: usize,
    /// The number of bytes since the last line feed.
    pub column: usize,
}

impl Point {
    /// The point at `row` and `column`.
    #[must_use]
    pub const fn new(row: usize, column: usize) -> Self {
        Self { row, column }
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.row, self.column)
    }
}

/// A stretch of text, both in bytes and in points. The end is exclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    /// The offset of its first byte.
    pub start_byte: usize,
    /// The offset just past its last byte.
    pub end_byte: usize,
    /// The point at `start_byte`.
    pub start_point: Point,
    /// The point at `end_byte`.
    pub end_point: Point,
}

/// The replacement of one stretch of text by another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InputEdit {
    /// Where both the old and the new stretch start.
    pub start_byte: usize,
    /// Where the replaced stretch ended.
    pub old_end_byte: usize,
    /// Where its replacement ends.
    pub new_end_byte: usize,
    /// The point at `start_byte`.
    pub start_position: Point,
    /// The point at `old_end_byte`, in the old text.
    pub old_end_position: Point,
    /// The point at `new_end_byte`, in the new text.
    pub new_end_position: Point,
}

impl InputEdit {
    /// Moves a place in the old text to where it is in the new one. A place inside the replaced
    /// stretch goes to the end of the replacement.
    pub fn edit_point(&self, point: &mut Point, byte: &mut usize) {
        let moved = Edit::from(self).move_position(Position::new(*byte, *point));
        (*byte, *point) = (moved.byte as usize, moved.point.into());
    }

    /// Moves a range in the old text to where it is in the new one. A bound inside the replaced
    /// stretch goes to the start of the edit.
    pub fn edit_range(&self, range: &mut Range) {
        *range = Edit::from(self).move_span(Span::from(&*range)).into();
    }
}

/// Offsets are kept in 32 bits. One that does not fit stands for "beyond the text".
pub(crate) fn narrow(value: usize) -> u32 {
    u32::try_from(value).unwrap_or(u32::MAX)
}

/// A compact [`Point`], absolute or relative to another. Arithmetic wraps, because callers supply
/// points that need not agree with their text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Extent {
    pub row: u32,
    pub column: u32,
}

impl Extent {
    /// Where `relative`, measured from here, lies.
    #[inline]
    pub fn plus(self, relative: Self) -> Self {
        let indent = if relative.row == 0 { self.column } else { 0 };
        Self {
            row: self.row.wrapping_add(relative.row),
            column: indent.wrapping_add(relative.column),
        }
    }

    /// Like [`Self::plus`], for a point that may stand for "beyond the text".
    pub fn saturating_plus(self, relative: Self) -> Self {
        let indent = if relative.row == 0 { self.column } else { 0 };
        Self {
            row: self.row.saturating_add(relative.row),
            column: indent.saturating_add(relative.column),
        }
    }

    /// This point as measured from `base`.
    pub fn minus(self, base: Self) -> Self {
        let indent = if self.row == base.row { base.column } else { 0 };
        Self {
            row: self.row.wrapping_sub(base.row),
            column: self.column.wrapping_sub(indent),
        }
    }
}

impl From<Point> for Extent {
    fn from(point: Point) -> Self {
        Self {
            row: narrow(point.row),
            column: narrow(point.column),
        }
    }
}

impl From<Extent> for Point {
    #[inline]
    fn from(extent: Extent) -> Self {
        Self::new(extent.row as usize, extent.column as usize)
    }
}

/// A byte offset with its point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Position {
    pub byte: u32,
    pub point: Extent,
}

impl Position {
    pub fn new(byte: usize, point: Point) -> Self {
        Self {
            byte: narrow(byte),
            point: point.into(),
        }
    }
}

/// A compact [`Range`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: Position,
    pub end: Position,
}

impl Span {
    /// The included range of a parser that was given none.
    pub const EVERYTHING: Self = Self {
        start: Position {
            byte: 0,
            point: Extent { row: 0, column: 0 },
        },
        end: Position {
            byte: u32::MAX,
            point: Extent {
                row: u32::MAX,
                column: u32::MAX,
            },
        },
    };
}

impl From<&Range> for Span {
    fn from(range: &Range) -> Self {
        Self {
            start: Position::new(range.start_byte, range.start_point),
            end: Position::new(range.end_byte, range.end_point),
        }
    }
}

impl From<Span> for Range {
    fn from(span: Span) -> Self {
        Self {
            start_byte: span.start.byte as usize,
            end_byte: span.end.byte as usize,
            start_point: span.start.point.into(),
            end_point: span.end.point.into(),
        }
    }
}

/// An [`InputEdit`] whose ends are known not to precede its start.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edit {
    pub start: Position,
    pub old_end: Position,
    pub new_end: Position,
}

impl From<&InputEdit> for Edit {
    fn from(edit: &InputEdit) -> Self {
        let start = Position::new(edit.start_byte, edit.start_position);
        let end = |byte, point| match Position::new(byte, point) {
            end if end.byte < start.byte => start,
            end => end,
        };
        Self {
            start,
            old_end: end(edit.old_end_byte, edit.old_end_position),
            new_end: end(edit.new_end_byte, edit.new_end_position),
        }
    }
}

impl Edit {
    /// Where a node's bound at `byte` now lies. An insertion there goes before it, so it extends
    /// the node that ends there and shifts the one that starts there.
    pub fn move_byte(&self, byte: u32) -> u32 {
        if byte < self.old_end.byte && byte <= self.start.byte {
            byte
        } else {
            self.shift(byte)
        }
    }

    fn shift(&self, byte: u32) -> u32 {
        self.new_end
            .byte
            .saturating_add(byte.saturating_sub(self.old_end.byte))
    }

    /// [`Self::move_byte`] with the point.
    pub fn move_position(&self, position: Position) -> Position {
        if position.byte >= self.old_end.byte {
            Position {
                byte: self.shift(position.byte),
                point: self
                    .new_end
                    .point
                    .plus(position.point.minus(self.old_end.point)),
            }
        } else if position.byte > self.start.byte {
            self.new_end
        } else {
            position
        }
    }

    /// Where an included range now lies.
    pub fn move_span(&self, span: Span) -> Span {
        let bound = |position: Position| match position.byte {
            u32::MAX => position,
            byte if byte >= self.old_end.byte => self.move_position(position),
            byte if byte > self.start.byte => self.start,
            _ => position,
        };
        Span {
            start: bound(span.start),
            end: bound(span.end),
        }
    }
}
