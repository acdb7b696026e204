//! Edits a text together with its tree.

use std::convert::Infallible;

use tree_sitter::{InputEdit, Point, Tree};

use crate::fuzz::edits::Edit;

/// It cannot fail, but the tests unwrap it.
pub fn perform_edit(
    tree: &mut Tree,
    text: &mut Vec<u8>,
    edit: &Edit,
) -> Result<InputEdit, Infallible> {
    let removed = edit.position..edit.position + edit.deleted_length;
    let edited = [
        &text[..removed.start],
        &edit.inserted_text,
        &text[removed.end..],
    ]
    .concat();
    let new_end_byte = removed.start + edit.inserted_text.len();
    let change = InputEdit {
        start_byte: removed.start,
        old_end_byte: removed.end,
        new_end_byte,
        start_position: end_of(&text[..removed.start]),
        old_end_position: end_of(&text[..removed.end]),
        new_end_position: end_of(&edited[..new_end_byte]),
    };
    *text = edited;
    tree.edit(&change);
    Ok(change)
}

fn end_of(text: &[u8]) -> Point {
    let lines = text.split(|&byte| byte == b'\n');
    let (row, line) = lines.enumerate().last().expect("a text has a line");
    Point::new(row, line.len())
}
