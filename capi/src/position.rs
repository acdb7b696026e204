//! Points, ranges and edits.

use treewright::{InputEdit, Point, Range};

use crate::guard;

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct TSPoint {
    pub row: u32,
    pub column: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct TSRange {
    start_point: TSPoint,
    end_point: TSPoint,
    start_byte: u32,
    end_byte: u32,
}

#[repr(C)]
pub struct TSInputEdit {
    pub start_byte: u32,
    pub old_end_byte: u32,
    pub new_end_byte: u32,
    pub start_point: TSPoint,
    pub old_end_point: TSPoint,
    pub new_end_point: TSPoint,
}

impl From<Point> for TSPoint {
    fn from(point: Point) -> Self {
        Self {
            row: point.row as u32,
            column: point.column as u32,
        }
    }
}

impl From<TSPoint> for Point {
    fn from(point: TSPoint) -> Self {
        Self::new(point.row as usize, point.column as usize)
    }
}

impl From<Range> for TSRange {
    fn from(range: Range) -> Self {
        Self {
            start_point: range.start_point.into(),
            end_point: range.end_point.into(),
            start_byte: range.start_byte as u32,
            end_byte: range.end_byte as u32,
        }
    }
}

impl From<TSRange> for Range {
    fn from(range: TSRange) -> Self {
        Self {
            start_point: range.start_point.into(),
            end_point: range.end_point.into(),
            start_byte: range.start_byte as usize,
            end_byte: range.end_byte as usize,
        }
    }
}

impl From<&TSInputEdit> for InputEdit {
    fn from(edit: &TSInputEdit) -> Self {
        Self {
            start_byte: edit.start_byte as usize,
            old_end_byte: edit.old_end_byte as usize,
            new_end_byte: edit.new_end_byte as usize,
            start_position: edit.start_point.into(),
            old_end_position: edit.old_end_point.into(),
            new_end_position: edit.new_end_point.into(),
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn ts_point_edit(point: &mut TSPoint, byte: &mut u32, edit: &TSInputEdit) {
    guard(|| {
        let (mut new_point, mut new_byte) = ((*point).into(), *byte as usize);
        InputEdit::from(edit).edit_point(&mut new_point, &mut new_byte);
        (*point, *byte) = (new_point.into(), new_byte as u32);
    });
}

#[unsafe(no_mangle)]
extern "C" fn ts_range_edit(range: &mut TSRange, edit: &TSInputEdit) {
    guard(|| {
        let mut moved = (*range).into();
        InputEdit::from(edit).edit_range(&mut moved);
        *range = moved.into();
    });
}
