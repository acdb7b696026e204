//! Code that is compiled once for each runtime, as `ours` and as `stock`, so that both are asked
//! the same questions in the same way. `api` is the runtime's crate. What goes in and comes out has
//! the same type on both sides, for which Treewright's `Point`, `Range` and `InputEdit` serve.

pub mod answers;
pub mod queries;
pub mod timing;

use super::api::{self, Language, Parser, Tree, TreeCursor};
use crate::outline::{Outline, Row};

/// A parser for a language that is known to load.
pub fn parser(language: &Language) -> Parser {
    let mut parser = Parser::new();
    parser.set_language(language).expect("a supported ABI");
    parser
}

/// Parses with a new parser.
pub fn parse(language: &Language, text: impl AsRef<[u8]>) -> Tree {
    reparse(&mut parser(language), text.as_ref(), None)
}

/// Parses where nothing can cancel the parse.
pub fn reparse(parser: &mut Parser, text: &[u8], old: Option<&Tree>) -> Tree {
    parser.parse(text, old).expect("any text has a tree")
}

/// Calls `visit` with the cursor on each node below and at its own, in document order.
#[inline]
pub fn each_node<'tree>(mut cursor: TreeCursor<'tree>, mut visit: impl FnMut(&TreeCursor<'tree>)) {
    loop {
        visit(&cursor);
        if cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}

/// All that makes two trees the same.
pub fn outline(tree: &Tree) -> Outline<'_> {
    let mut rows = Vec::new();
    // Stock's `depth` takes time in proportion to the depth, so it is counted here.
    let mut depth = 0;
    let mut cursor = tree.walk();
    loop {
        let node = cursor.node();
        rows.push(Row {
            depth,
            field: cursor.field_name(),
            kind: node.kind(),
            is_named: node.is_named(),
            is_extra: node.is_extra(),
            is_missing: node.is_missing(),
            is_error: node.is_error(),
            has_error: node.has_error(),
            range: export_range(node.range()),
        });
        if cursor.goto_first_child() {
            depth += 1;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return Outline(rows);
            }
            depth -= 1;
        }
    }
}

/// A point in this runtime's type.
pub fn import_point(point: treewright::Point) -> api::Point {
    api::Point::new(point.row, point.column)
}

/// A point in the common type.
pub fn export_point(point: api::Point) -> treewright::Point {
    treewright::Point::new(point.row, point.column)
}

/// Ranges in this runtime's type.
pub fn import_ranges(ranges: &[treewright::Range]) -> Vec<api::Range> {
    let import = |range: &treewright::Range| api::Range {
        start_byte: range.start_byte,
        end_byte: range.end_byte,
        start_point: import_point(range.start_point),
        end_point: import_point(range.end_point),
    };
    ranges.iter().map(import).collect()
}

/// A range in the common type.
pub fn export_range(range: api::Range) -> treewright::Range {
    treewright::Range {
        start_byte: range.start_byte,
        end_byte: range.end_byte,
        start_point: export_point(range.start_point),
        end_point: export_point(range.end_point),
    }
}

/// An edit in this runtime's type.
pub fn import_edit(edit: &treewright::InputEdit) -> api::InputEdit {
    api::InputEdit {
        start_byte: edit.start_byte,
        old_end_byte: edit.old_end_byte,
        new_end_byte: edit.new_end_byte,
        start_position: import_point(edit.start_position),
        old_end_position: import_point(edit.old_end_position),
        new_end_position: import_point(edit.new_end_position),
    }
}
