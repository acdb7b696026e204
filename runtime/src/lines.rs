//! Turns byte offsets into points.
//!
//! Nothing counts rows or columns while lexing. Instead the start of each line is noted once, and a
//! point is looked up when someone asks for it. Where a stretch of text is not looked at (between
//! included ranges, under a nested block) an *anchor* states the point at which counting resumes.

use crate::position::{Extent, Position};

/// So few lines are counted, several at once, since each step of a search waits for the one before.
/// That made a walk from C 7% faster.
const MOST_COUNTED: usize = 96;

/// A position from which points are counted afresh.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Anchor {
    pub position: Position,
    /// How many line starts lie at or before it.
    pub lines_before: u32,
}

/// Line starts and anchors, both in rising order. Offset 0 is the point (0, 0).
#[derive(Clone, Copy)]
pub(crate) struct Lines<'a> {
    pub starts: &'a [u32],
    pub anchors: &'a [Anchor],
}

impl Lines<'_> {
    #[inline(always)]
    pub fn point(self, byte: u32) -> Extent {
        let line = if self.starts.len() <= MOST_COUNTED {
            let are_before = self.starts.iter().map(|&start| u32::from(start <= byte));
            are_before.sum::<u32>() as usize
        } else {
            self.starts.partition_point(|&start| start <= byte)
        };
        if !self.anchors.is_empty() {
            return self.point_from_anchor(byte, line);
        }
        let line_start = self
            .starts
            .get(line.wrapping_sub(1))
            .map_or(0, |&start| start);
        Extent {
            row: line as u32,
            column: byte - line_start,
        }
    }

    fn point_from_anchor(self, byte: u32, line: usize) -> Extent {
        let anchor = match self
            .anchors
            .partition_point(|anchor| anchor.position.byte <= byte)
        {
            0 => Anchor::default(),
            after => self.anchors[after - 1],
        };
        let rows = line as u32 - anchor.lines_before;
        let from = if rows == 0 {
            anchor.position.byte
        } else {
            self.starts[line - 1]
        };
        anchor.position.point.plus(Extent {
            row: rows,
            column: byte - from,
        })
    }
}

/// [`Lines`] under construction, from left to right.
#[derive(Debug, Default)]
pub(crate) struct LineTable {
    pub starts: Vec<u32>,
    pub anchors: Vec<Anchor>,
}

impl LineTable {
    #[inline]
    pub fn lines(&self) -> Lines<'_> {
        Lines {
            starts: &self.starts,
            anchors: &self.anchors,
        }
    }

    pub fn clear(&mut self) {
        self.starts.clear();
        self.anchors.clear();
    }

    /// States the point at a byte that nothing in the table lies beyond.
    pub fn anchor(&mut self, position: Position) {
        self.anchors.push(Anchor {
            position,
            lines_before: self.starts.len() as u32,
        });
    }

    /// Appends what `from` knows about the bytes after `start`, up to and including `end`, with
    /// `move_byte` and `move_point` applied.
    pub fn copy(
        &mut self,
        from: Lines<'_>,
        (start, end): (u32, u32),
        move_byte: impl Fn(u32) -> u32,
        move_point: impl Fn(Extent) -> Extent,
    ) {
        let starts = &from.starts[from.starts.partition_point(|&byte| byte <= start)..];
        let mut starts = starts
            .iter()
            .copied()
            .take_while(|&byte| byte <= end)
            .peekable();
        let first = from
            .anchors
            .partition_point(|anchor| anchor.position.byte <= start);
        for anchor in from.anchors[first..]
            .iter()
            .take_while(|anchor| anchor.position.byte <= end)
        {
            let Position { byte, point } = anchor.position;
            while let Some(line) = starts.next_if(|&line| line <= byte) {
                self.starts.push(move_byte(line));
            }
            self.anchor(Position {
                byte: move_byte(byte),
                point: move_point(point),
            });
        }
        self.starts.extend(starts.map(move_byte));
    }
}
