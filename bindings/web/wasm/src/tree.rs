//! Trees.

use treewright::raw::HeldTree;

use crate::{exchange, node};

#[unsafe(no_mangle)]
extern "C" fn tree_copy(tree: &HeldTree) -> Box<HeldTree> {
    Box::new(tree.clone())
}

#[unsafe(no_mangle)]
extern "C" fn tree_delete(_: Box<HeldTree>) {}

#[unsafe(no_mangle)]
extern "C" fn tree_root(tree: &HeldTree, byte: usize, row: u32, column: u32) -> bool {
    node::give(
        tree,
        Some(
            tree.get()
                .root_node_with_offset(byte, exchange::point(row, column)),
        ),
    )
}

#[unsafe(no_mangle)]
extern "C" fn tree_edit(tree: &mut HeldTree) {
    tree.edit(&exchange::edit());
}

#[unsafe(no_mangle)]
extern "C" fn tree_changed_ranges(tree: &HeldTree, other: &HeldTree) -> *const u32 {
    exchange::ranges(tree.get().changed_ranges(other.get()))
}

#[unsafe(no_mangle)]
extern "C" fn tree_ranges(tree: &HeldTree) -> *const u32 {
    exchange::ranges(tree.get().included_ranges())
}
