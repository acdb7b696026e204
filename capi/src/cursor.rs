//! Tree cursors.

use std::ffi::c_char;

use treewright::{OwnedCursor, TreeCursor};

use crate::guard;
use crate::node::{Source, TSNode};
use crate::position::TSPoint;
use crate::tree::TSTree;

/// The caller owns these bytes and may move them, so the state is on the heap. A cursor that is all
/// zeros, deleted, or made on the null node has none: it is on no node until it is reset.
#[repr(C)]
#[derive(Clone, Default)]
pub struct TSTreeCursor {
    tree: *const TSTree,
    state: Option<Box<State>>,
    unused: [u32; 2],
}

// A program that was compiled for Tree-sitter 0.21 or older has room for no more. Later headers have 32 bytes.
const _: () = assert!(size_of::<TSTreeCursor>() == 24);

#[derive(Clone)]
struct State {
    cursor: OwnedCursor,
    source: Source,
}

impl TSTreeCursor {
    #[inline(always)]
    fn ask<T: Default>(&self, question: impl FnOnce(&State) -> T) -> T {
        guard(|| self.state.as_deref().map(question).unwrap_or_default())
    }

    #[inline(always)]
    fn go<T: Default>(&mut self, step: impl FnOnce(&mut TreeCursor<'_>) -> T) -> T {
        let cursor = self.state.as_deref_mut().map(|state| &mut state.cursor);
        guard(|| cursor.map(|it| it.with_mut(step)).unwrap_or_default())
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn ts_tree_cursor_new(node: TSNode) -> TSTreeCursor {
    let mut cursor = TSTreeCursor::default();
    ts_tree_cursor_reset(&mut cursor, node);
    cursor
}

#[unsafe(no_mangle)]
extern "C" fn ts_tree_cursor_copy(cursor: &TSTreeCursor) -> TSTreeCursor {
    guard(|| cursor.clone())
}

#[unsafe(no_mangle)]
extern "C" fn ts_tree_cursor_delete(cursor: &mut TSTreeCursor) {
    guard(|| cursor.state = None);
}

#[unsafe(no_mangle)]
extern "C" fn ts_tree_cursor_reset(cursor: &mut TSTreeCursor, node: TSNode) {
    let old = cursor.state.take();
    cursor.state = guard(|| {
        let (node, source) = node.with_source()?;
        cursor.tree = source.tree;
        let Some(mut state) = old else {
            let cursor = OwnedCursor::new(node);
            return Some(Box::new(State { cursor, source }));
        };
        state.cursor.reset(node);
        state.source = source;
        Some(state)
    });
}

/// The pointers stay raw, since they may be the same.
#[unsafe(no_mangle)]
unsafe extern "C" fn ts_tree_cursor_reset_to(
    cursor: *mut TSTreeCursor,
    model: *const TSTreeCursor,
) {
    if std::ptr::eq(cursor, model) {
        return;
    }
    // SAFETY: the caller passes two cursors, and they are distinct.
    let (cursor, model) = unsafe { (&mut *cursor, &*model) };
    cursor.tree = model.tree;
    guard(|| match (&mut cursor.state, &model.state) {
        (Some(state), Some(model)) => {
            state.cursor.reset_to(&model.cursor);
            state.source = model.source.clone();
        }
        (state, model) => state.clone_from(model),
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn ts_tree_cursor_current_node(cursor: &TSTreeCursor) -> TSNode {
    let node = cursor.ask(|state| state.source.export(state.cursor.get().node()));
    node.in_halves()
}

#[unsafe(no_mangle)]
extern "C" fn ts_tree_cursor_current_field_id(cursor: &TSTreeCursor) -> u16 {
    cursor.ask(|state| state.cursor.get().field_id().map_or(0, u16::from))
}

#[unsafe(no_mangle)]
extern "C" fn ts_tree_cursor_current_field_name(cursor: &TSTreeCursor) -> *const c_char {
    let language = cursor.ask(|state| state.source.version.language);
    language.ask(|language| language.field_name(ts_tree_cursor_current_field_id(cursor)))
}

#[unsafe(no_mangle)]
extern "C" fn ts_tree_cursor_current_descendant_index(cursor: &TSTreeCursor) -> u32 {
    cursor.ask(|state| state.cursor.get().descendant_index() as u32)
}

#[unsafe(no_mangle)]
extern "C" fn ts_tree_cursor_current_depth(cursor: &TSTreeCursor) -> u32 {
    cursor.ask(|state| state.cursor.get().depth())
}

#[unsafe(no_mangle)]
extern "C" fn ts_tree_cursor_goto_parent(cursor: &mut TSTreeCursor) -> bool {
    cursor.go(|cursor| cursor.goto_parent())
}

#[unsafe(no_mangle)]
extern "C" fn ts_tree_cursor_goto_next_sibling(cursor: &mut TSTreeCursor) -> bool {
    cursor.go(|cursor| cursor.goto_next_sibling())
}

#[unsafe(no_mangle)]
extern "C" fn ts_tree_cursor_goto_previous_sibling(cursor: &mut TSTreeCursor) -> bool {
    cursor.go(|cursor| cursor.goto_previous_sibling())
}

#[unsafe(no_mangle)]
extern "C" fn ts_tree_cursor_goto_first_child(cursor: &mut TSTreeCursor) -> bool {
    cursor.go(|cursor| cursor.goto_first_child())
}

#[unsafe(no_mangle)]
extern "C" fn ts_tree_cursor_goto_last_child(cursor: &mut TSTreeCursor) -> bool {
    cursor.go(|cursor| cursor.goto_last_child())
}

#[unsafe(no_mangle)]
pub extern "C" fn ts_tree_cursor_goto_descendant(cursor: &mut TSTreeCursor, index: u32) {
    cursor.go(|cursor| cursor.goto_descendant(index as usize));
}

#[unsafe(no_mangle)]
extern "C" fn ts_tree_cursor_goto_first_child_for_byte(
    cursor: &mut TSTreeCursor,
    byte: u32,
) -> i64 {
    let index = cursor.go(|cursor| cursor.goto_first_child_for_byte(byte as usize));
    index.map_or(-1, |index| index as i64)
}

#[unsafe(no_mangle)]
extern "C" fn ts_tree_cursor_goto_first_child_for_point(
    cursor: &mut TSTreeCursor,
    point: TSPoint,
) -> i64 {
    let index = cursor.go(|cursor| cursor.goto_first_child_for_point(point.into()));
    index.map_or(-1, |index| index as i64)
}
