//! Nodes. Asking the null node anything gives null, false or 0.

use std::ffi::c_char;

use treewright::Node;
use treewright::raw::{NodeHandle, field_of_child, kind_symbol};

use crate::allocator::hand_over_text;
use crate::language::LanguagePointer;
use crate::position::{TSInputEdit, TSPoint};
use crate::tree::TSTree;
use crate::{borrow, guard};

/// The null node, or a node of a tree that is alive for as long as the node is used.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct TSNode {
    handle: NodeHandle,
    tree: *const TSTree,
}

const _: () = assert!(size_of::<TSNode>() == 32);

impl TSNode {
    #[inline]
    pub fn new(handle: NodeHandle, tree: *const TSTree) -> Self {
        Self { handle, tree }
    }

    /// The same node, which the compiler will store in two halves. C copies it so for each call,
    /// and a processor stalls on reading at once what was just written in smaller pieces. This took
    /// a cursor's walk from 2.0 to 2.4 times Tree-sitter's speed.
    #[inline(always)]
    pub fn in_halves(self) -> Self {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a node has no padding, and the empty assembly leaves its bits as they are.
        unsafe {
            let [mut low, mut high]: [std::arch::x86_64::__m128i; 2] = std::mem::transmute(self);
            std::arch::asm!(
                "/* {0} {1} */",
                inout(xmm_reg) low,
                inout(xmm_reg) high,
                options(pure, nomem, nostack, preserves_flags),
            );
            std::mem::transmute([low, high])
        }
        #[cfg(not(target_arch = "x86_64"))]
        self
    }

    #[inline]
    fn tree(&self) -> Option<&TSTree> {
        // SAFETY: this type's promise.
        (self.handle.id() != 0).then(|| unsafe { &*self.tree })
    }

    #[inline]
    fn node(&self) -> Option<Node<'_>> {
        // SAFETY: the handle was made by this tree.
        Some(unsafe { self.tree()?.held.node(self.handle) })
    }

    /// The node, and what a cursor needs in order to hand out the nodes that it reaches from there.
    pub fn with_source(&self) -> Option<(Node<'_>, Source)> {
        let source = Source {
            tree: self.tree,
            version: self.tree()?.clone(),
        };
        Some((self.node()?, source))
    }

    #[inline(always)]
    fn ask<T: Default>(&self, question: impl FnOnce(Node<'_>) -> T) -> T {
        // Written out twice, since code that both arms share is inlined into neither.
        match self.tree() {
            Some(tree) if !tree.held.is_edited() => guard(|| match self.node() {
                Some(node) => question(node),
                None => T::default(),
            }),
            _ => out_of_line(|| guard(|| self.node().map(question).unwrap_or_default())),
        }
    }

    #[inline(always)]
    fn find<'t>(&'t self, search: impl FnOnce(Node<'t>) -> Option<Node<'t>>) -> Self {
        let found = || {
            let handle = self.tree()?.held.handle(search(self.node()?)?);
            Some(Self::new(handle, self.tree))
        };
        guard(|| found().unwrap_or_default()).in_halves()
    }

    #[inline]
    fn language(&self) -> LanguagePointer {
        self.tree().map(|tree| tree.language).unwrap_or_default()
    }

    #[inline(always)]
    fn symbol_name(&self, symbol: impl FnOnce(&Node<'_>) -> u16) -> *const c_char {
        (self.language()).ask(|language| language.symbol_name(self.ask(|node| symbol(&node))))
    }

    #[inline(always)]
    fn field_name(&self, index: u32, is_named: bool) -> *const c_char {
        let field = self.ask(|node| field_of_child(&node, index, is_named));
        self.language().ask(|language| language.field_name(field))
    }
}

/// Keeps the code for edited trees apart, so that the usual case has its node in registers.
#[cold]
#[inline(never)]
fn out_of_line<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// Where a cursor's nodes come from. It keeps them alive even if the tree is edited meanwhile.
#[derive(Clone)]
pub struct Source {
    pub tree: *const TSTree,
    pub version: TSTree,
}

impl Source {
    #[inline]
    pub fn export(&self, node: Node<'_>) -> TSNode {
        TSNode::new(self.version.held.handle(node), self.tree)
    }
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_is_null(node: TSNode) -> bool {
    node.handle.id() == 0
}

#[unsafe(no_mangle)]
pub extern "C" fn ts_node_eq(node: TSNode, other: TSNode) -> bool {
    node.tree == other.tree && node.handle.id() == other.handle.id()
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_language(node: TSNode) -> LanguagePointer {
    node.language()
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_type(node: TSNode) -> *const c_char {
    node.symbol_name(kind_symbol)
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_grammar_type(node: TSNode) -> *const c_char {
    node.symbol_name(|node| node.grammar_id())
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_symbol(node: TSNode) -> u16 {
    node.ask(|node| node.kind_id())
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_grammar_symbol(node: TSNode) -> u16 {
    node.ask(|node| node.grammar_id())
}

#[unsafe(no_mangle)]
pub extern "C" fn ts_node_start_byte(node: TSNode) -> u32 {
    node.handle.start_byte()
}

#[unsafe(no_mangle)]
pub extern "C" fn ts_node_end_byte(node: TSNode) -> u32 {
    node.ask(|node| node.end_byte() as u32)
}

#[unsafe(no_mangle)]
pub extern "C" fn ts_node_start_point(node: TSNode) -> TSPoint {
    node.ask(|node| node.start_position().into())
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_end_point(node: TSNode) -> TSPoint {
    node.ask(|node| node.end_position().into())
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_is_named(node: TSNode) -> bool {
    node.ask(|node| node.is_named())
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_is_missing(node: TSNode) -> bool {
    node.ask(|node| node.is_missing())
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_is_extra(node: TSNode) -> bool {
    node.ask(|node| node.is_extra())
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_is_error(node: TSNode) -> bool {
    node.ask(|node| node.is_error())
}

#[unsafe(no_mangle)]
pub extern "C" fn ts_node_has_changes(node: TSNode) -> bool {
    node.ask(|node| node.has_changes())
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_has_error(node: TSNode) -> bool {
    node.ask(|node| node.has_error())
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_parse_state(node: TSNode) -> u16 {
    node.ask(|node| node.parse_state())
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_next_parse_state(node: TSNode) -> u16 {
    node.ask(|node| node.next_parse_state())
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_child_count(node: TSNode) -> u32 {
    node.ask(|node| node.child_count())
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_named_child_count(node: TSNode) -> u32 {
    node.ask(|node| node.named_child_count() as u32)
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_descendant_count(node: TSNode) -> u32 {
    node.ask(|node| node.descendant_count() as u32)
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_string(node: TSNode) -> *mut c_char {
    node.ask(|node| hand_over_text(node.to_sexp()))
}

#[unsafe(no_mangle)]
pub extern "C" fn ts_node_parent(node: TSNode) -> TSNode {
    node.find(|node| node.parent())
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_next_sibling(node: TSNode) -> TSNode {
    node.find(|node| node.next_sibling())
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_prev_sibling(node: TSNode) -> TSNode {
    node.find(|node| node.prev_sibling())
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_next_named_sibling(node: TSNode) -> TSNode {
    node.find(|node| node.next_named_sibling())
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_prev_named_sibling(node: TSNode) -> TSNode {
    node.find(|node| node.prev_named_sibling())
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_child(node: TSNode, index: u32) -> TSNode {
    node.find(|node| node.child(index))
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_field_name_for_child(node: TSNode, index: u32) -> *const c_char {
    node.field_name(index, false)
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_named_child(node: TSNode, index: u32) -> TSNode {
    node.find(|node| node.named_child(index))
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_field_name_for_named_child(node: TSNode, index: u32) -> *const c_char {
    node.field_name(index, true)
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_child_with_descendant(node: TSNode, descendant: TSNode) -> TSNode {
    node.find(|node| node.child_with_descendant(descendant.node()?))
}

/// As in Tree-sitter 0.24, it finds nothing if the descendant is a child.
#[unsafe(no_mangle)]
extern "C" fn ts_node_child_containing_descendant(node: TSNode, descendant: TSNode) -> TSNode {
    let child = ts_node_child_with_descendant(node, descendant);
    if ts_node_eq(child, descendant) {
        TSNode::default()
    } else {
        child
    }
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_child_by_field_id(node: TSNode, field: u16) -> TSNode {
    node.find(|node| node.child_by_field_id(field))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ts_node_child_by_field_name(
    node: TSNode,
    name: *const u8,
    length: u32,
) -> TSNode {
    // SAFETY: the caller passes a string with its length.
    let name = unsafe { borrow(name, length) };
    node.find(|node| node.child_by_field_name(name))
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_first_child_for_byte(node: TSNode, byte: u32) -> TSNode {
    node.find(|node| node.first_child_for_byte(byte as usize))
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_first_named_child_for_byte(node: TSNode, byte: u32) -> TSNode {
    node.find(|node| node.first_named_child_for_byte(byte as usize))
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_descendant_for_byte_range(node: TSNode, start: u32, end: u32) -> TSNode {
    node.find(|node| node.descendant_for_byte_range(start as usize, end as usize))
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_descendant_for_point_range(
    node: TSNode,
    start: TSPoint,
    end: TSPoint,
) -> TSNode {
    node.find(|node| node.descendant_for_point_range(start.into(), end.into()))
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_named_descendant_for_byte_range(
    node: TSNode,
    start: u32,
    end: u32,
) -> TSNode {
    node.find(|node| node.named_descendant_for_byte_range(start as usize, end as usize))
}

#[unsafe(no_mangle)]
extern "C" fn ts_node_named_descendant_for_point_range(
    node: TSNode,
    start: TSPoint,
    end: TSPoint,
) -> TSNode {
    node.find(|node| node.named_descendant_for_point_range(start.into(), end.into()))
}

#[unsafe(no_mangle)]
pub extern "C" fn ts_node_edit(node: &mut TSNode, edit: &TSInputEdit) {
    if node.handle.id() != 0 {
        // SAFETY: it is no null node, so its tree is alive, even if the caller has left the pointer out.
        guard(|| unsafe { node.handle.edit(&edit.into()) });
    }
}
