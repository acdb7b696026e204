//! Tree cursors.

use treewright::OwnedCursor;
use treewright::raw::HeldTree;

use crate::exchange::point;
use crate::node;

#[unsafe(no_mangle)]
extern "C" fn cursor_new(tree: &HeldTree) -> Box<OwnedCursor> {
    Box::new(OwnedCursor::new(node::given(tree)))
}

#[unsafe(no_mangle)]
extern "C" fn cursor_copy(cursor: &OwnedCursor) -> Box<OwnedCursor> {
    Box::new(cursor.clone())
}

#[unsafe(no_mangle)]
extern "C" fn cursor_delete(_: Box<OwnedCursor>) {}

#[unsafe(no_mangle)]
extern "C" fn cursor_reset(cursor: &mut OwnedCursor, tree: &HeldTree) {
    cursor.reset(node::given(tree));
}

/// The two must differ.
#[unsafe(no_mangle)]
extern "C" fn cursor_reset_to(cursor: &mut OwnedCursor, other: &OwnedCursor) {
    cursor.reset_to(other);
}

#[unsafe(no_mangle)]
extern "C" fn cursor_node(cursor: &OwnedCursor, tree: &HeldTree) -> bool {
    node::give(tree, Some(cursor.get().node()))
}

#[unsafe(no_mangle)]
extern "C" fn cursor_point(cursor: &OwnedCursor, is_end: bool) {
    node::give_point(cursor.get().node(), is_end);
}

macro_rules! calls {
    ($($name:ident($cursor:ident $(, $argument:ident: $kind:ty)*) $call:expr;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(cursor: &mut OwnedCursor $(, $argument: $kind)*) -> usize {
            cursor.with_mut(|$cursor| usize::from($call))
        }
    )*};
}

calls! {
    cursor_kind(cursor) treewright::raw::kind_symbol(&cursor.node());
    cursor_start(cursor) cursor.node().start_byte();
    cursor_end(cursor) cursor.node().end_byte();
    cursor_field(cursor) cursor.field_id().map_or(0, u16::from);
    cursor_depth(cursor) cursor.depth() as usize;
    cursor_index(cursor) cursor.descendant_index();
    cursor_goto_first_child(cursor) cursor.goto_first_child();
    cursor_goto_last_child(cursor) cursor.goto_last_child();
    cursor_goto_parent(cursor) cursor.goto_parent();
    cursor_goto_next_sibling(cursor) cursor.goto_next_sibling();
    cursor_goto_previous_sibling(cursor) cursor.goto_previous_sibling();
    cursor_goto_child_for_byte(cursor, byte: usize) cursor.goto_first_child_for_byte(byte).is_some();
    cursor_goto_child_for_point(cursor, row: u32, column: u32) cursor.goto_first_child_for_point(point(row, column)).is_some();
}

#[unsafe(no_mangle)]
extern "C" fn cursor_goto_descendant(cursor: &mut OwnedCursor, index: usize) {
    cursor.with_mut(|cursor| cursor.goto_descendant(index));
}
