//! Trees.

use std::ffi::c_int;

use treewright::raw::HeldTree;
use treewright::{Range, Tree};

use crate::allocator::hand_over;
use crate::language::LanguagePointer;
use crate::node::TSNode;
use crate::position::{TSInputEdit, TSPoint, TSRange};
use crate::{Out, delete, file_of, give, guard};

#[derive(Clone)]
pub struct TSTree {
    pub held: HeldTree,
    pub language: LanguagePointer,
}

impl TSTree {
    pub fn new(tree: Tree, language: LanguagePointer) -> Box<Self> {
        let held = HeldTree::new(tree);
        Box::new(Self { held, language })
    }
}

fn hand_over_ranges(count: Out<'_, u32>, ranges: impl FnOnce() -> Vec<Range>) -> *mut TSRange {
    let ranges = guard(|| Vec::from_iter(ranges().into_iter().map(TSRange::from)));
    give(count, ranges.len() as u32);
    hand_over(&ranges)
}

#[unsafe(no_mangle)]
pub extern "C" fn ts_tree_copy(tree: &TSTree) -> Box<TSTree> {
    Box::new(tree.clone())
}

#[unsafe(no_mangle)]
extern "C" fn ts_tree_delete(tree: Option<Box<TSTree>>) {
    delete(tree);
}

#[unsafe(no_mangle)]
pub extern "C" fn ts_tree_root_node(tree: *const TSTree) -> TSNode {
    ts_tree_root_node_with_offset(tree, 0, TSPoint::default())
}

/// The pointer stays raw, since the node outlives this call and any edit that follows.
#[unsafe(no_mangle)]
extern "C" fn ts_tree_root_node_with_offset(
    tree: *const TSTree,
    bytes: u32,
    extent: TSPoint,
) -> TSNode {
    // SAFETY: the caller passes a live tree, or null.
    let Some(TSTree { held, .. }) = (unsafe { tree.as_ref() }) else {
        return TSNode::default();
    };
    guard(|| {
        let root = held
            .get()
            .root_node_with_offset(bytes as usize, extent.into());
        TSNode::new(held.handle(root), tree)
    })
}

#[unsafe(no_mangle)]
extern "C" fn ts_tree_language(tree: &TSTree) -> LanguagePointer {
    tree.language
}

#[unsafe(no_mangle)]
extern "C" fn ts_tree_included_ranges(tree: &TSTree, count: Out<'_, u32>) -> *mut TSRange {
    hand_over_ranges(count, || tree.held.get().included_ranges())
}

#[unsafe(no_mangle)]
pub extern "C" fn ts_tree_edit(tree: &mut TSTree, edit: &TSInputEdit) {
    guard(|| tree.held.edit(&edit.into()));
}

#[unsafe(no_mangle)]
extern "C" fn ts_tree_get_changed_ranges(
    old: &TSTree,
    new: &TSTree,
    count: Out<'_, u32>,
) -> *mut TSRange {
    hand_over_ranges(count, || {
        old.held.get().changed_ranges(new.held.get()).collect()
    })
}

#[unsafe(no_mangle)]
extern "C" fn ts_tree_print_dot_graph(tree: &TSTree, descriptor: c_int) {
    guard(|| file_of(descriptor).map(|file| tree.held.get().print_dot_graph(&file)));
}
