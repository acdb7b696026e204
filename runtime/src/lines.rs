//! Turns byte offsets into points.
//!
//! Nothing counts rows or columns while lexing. Instead the start of each line is noted once, and a
//! point is looked up when someone asks for it. Where a stretch of text is not looked at (between
//! included ranges, under a nested block) an *anchor* states the point at which counting resumes.

use std::cell::Cell;

use crate::position::{Extent, Position};

/// So few lines are counted, several at once, since each step of a search waits for the one before.
/// That made a walk from C 7% faster. Wasm is built for size, and would count one at a time.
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
        let line = if !cfg!(target_family = "wasm") && self.starts.len() <= MOST_COUNTED {
            let are_before = self.starts.iter().map(|&start| u32::from(start <= byte));
            are_before.sum::<u32>() as usize
        } else {
            self.starts.partition_point(|&start| start <= byte)
        };
        self.point_on(line, byte)
    }

    /// The point at `byte`, which has `line` line starts at or before it.
    #[inline(always)]
    fn point_on(self, line: usize, byte: u32) -> Extent {
        if !self.anchors.is_empty() {
            return self.point_from_anchor(byte, line);
        }
        let line_start = self
            .starts
            .get(line.wrapping_sub(1))
            .map_or(0, |&start| start);
        Extent {
            row: line as u32,
            column: byte.wrapping_sub(line_start),
        }
    }

    /// The first offset whose point is at least `point`.
    pub fn offset_at(self, point: Extent) -> u32 {
        let (before, after) = self
            .anchors
            .split_at(self.anchors.partition_point(|it| it.position.point < point));
        let Anchor {
            position,
            lines_before,
        } = before.last().copied().unwrap_or_default();
        let Extent { row, column } = point.max(position.point).minus(position.point);
        let start_of = |line: usize| self.starts.get(line).copied().unwrap_or(u32::MAX);
        let line = (lines_before as usize).saturating_add(row as usize);
        let line_start = if row == 0 {
            position.byte
        } else {
            start_of(line - 1)
        };
        let next_anchor = after.first().map_or(u32::MAX, |it| it.position.byte);
        line_start
            .saturating_add(column)
            .min(start_of(line))
            .min(next_anchor)
    }

    fn point_from_anchor(self, byte: u32, line: usize) -> Extent {
        let is_before = |anchor: &Anchor| anchor.position.byte <= byte;
        let anchor = match self.anchors.last() {
            Some(last) if is_before(last) => *last,
            _ => match self.anchors.partition_point(is_before) {
                0 => Anchor::default(),
                after => self.anchors[after - 1],
            },
        };
        // An edit that makes no sense can leave lines and anchors out of order.
        let rows = (line as u32).saturating_sub(anchor.lines_before);
        let from = if rows == 0 {
            anchor.position.byte
        } else {
            self.starts[line - 1]
        };
        anchor.position.point.plus(Extent {
            row: rows,
            column: byte.wrapping_sub(from),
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

    /// The point at a byte that is likely to be on `line` or the next. Its own line is left there.
    #[inline]
    pub fn point_near(&self, line: &Cell<usize>, byte: u32) -> Extent {
        let is_before = |line: usize| self.starts.get(line).is_some_and(|&start| start <= byte);
        let guess = line.get() + usize::from(is_before(line.get()));
        let is_right = (guess == 0 || is_before(guess - 1)) && !is_before(guess);
        line.set(if is_right {
            guess
        } else {
            self.starts.partition_point(|&start| start <= byte)
        });
        self.lines().point_on(line.get(), byte)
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

    /// Appends what `from` knows about the bytes after `start`, up to and including `end`, as seen from `base`.
    pub fn copy(&mut self, from: Lines<'_>, (start, end): (u32, u32), base: Position) {
        let move_byte = |byte: u32| byte - base.byte;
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
                point: point.minus(base.point),
            });
        }
        self.starts.extend(starts.map(move_byte));
    }
}
