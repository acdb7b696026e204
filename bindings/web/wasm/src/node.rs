//! The calls on a node that JavaScript does not answer from its record. The node is in the first five slots,
//! as a `NodeHandle`, and one that is found goes there as a [`Row`].

use std::mem::transmute;

use treewright::raw::{self, HeldTree, NodeHandle};
use treewright::{Node, Point};

use crate::exchange::{self, Input, Output, point};

/// A handle, the address of its record, and its end. The address is odd if the record lacks the high
/// halves of its offsets.
pub type Row = [u32; 7];

#[inline]
pub fn row(tree: &HeldTree, node: Node<'_>) -> Row {
    row_of(tree.handle(node), node.end_byte())
}

#[inline]
fn row_of(handle: NodeHandle, end: usize) -> Row {
    // SAFETY: a handle has no padding, and its tree is alive.
    let ([a, b, c, d, e], (record, is_short)) =
        unsafe { (transmute::<NodeHandle, [u32; 5]>(handle), handle.record()) };
    [
        a,
        b,
        c,
        d,
        e,
        record as u32 | u32::from(!is_short),
        end as u32,
    ]
}

#[inline]
pub fn give(tree: &HeldTree, node: Option<Node<'_>>) -> bool {
    node.map(|node| exchange::set(row(tree, node))).is_some()
}

#[inline]
fn handle(words: [u32; 5]) -> NodeHandle {
    // SAFETY: any words make a handle.
    unsafe { transmute(words) }
}

#[inline]
pub fn given(tree: &HeldTree) -> Node<'_> {
    // SAFETY: JavaScript passes a node only with its own tree.
    unsafe { tree.node(handle(exchange::get())) }
}

macro_rules! searches {
    ($($name:ident($node:ident $(, $argument:ident: $kind:ty)*) $search:expr;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(tree: &HeldTree $(, $argument: $kind)*) -> bool {
            let $node = given(tree);
            give(tree, $search)
        }
    )*};
}

searches! {
    node_parent(node) node.parent();
    node_next_sibling(node, is_named: bool) if is_named { node.next_named_sibling() } else { node.next_sibling() };
    node_previous_sibling(node, is_named: bool) if is_named { node.prev_named_sibling() } else { node.prev_sibling() };
    node_child(node, is_named: bool, index: u32) if is_named { node.named_child(index) } else { node.child(index) };
    node_child_for_field(node, field: u32) node.child_by_field_id(field as u16);
    node_child_for_byte(node, is_named: bool, byte: usize) match is_named {
        true => node.first_named_child_for_byte(byte),
        false => node.first_child_for_byte(byte),
    };
    node_descendant_for_bytes(node, is_named: bool, start: usize, end: usize) match is_named {
        true => node.named_descendant_for_byte_range(start, end),
        false => node.descendant_for_byte_range(start, end),
    };
    node_descendant_for_points(node, is_named: bool, a: u32, b: u32, c: u32, d: u32) match is_named {
        true => node.named_descendant_for_point_range(point(a, b), point(c, d)),
        false => node.descendant_for_point_range(point(a, b), point(c, d)),
    };
}

/// The descendant is in the next five slots.
#[unsafe(no_mangle)]
extern "C" fn node_child_with_descendant(tree: &HeldTree) -> bool {
    let [_, _, _, _, _, descendant @ ..] = exchange::get::<10>();
    // SAFETY: JavaScript has checked that it is of the same tree, or of a copy.
    give(
        tree,
        given(tree).child_with_descendant(unsafe { tree.node(handle(descendant)) }),
    )
}

macro_rules! numbers {
    ($($name:ident($node:ident $(, $argument:ident: $kind:ty)*) $number:expr;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(tree: &HeldTree $(, $argument: $kind)*) -> usize {
            let $node = given(tree);
            usize::from($number)
        }
    )*};
}

numbers! {
    node_end(node) node.end_byte();
    node_grammar_id(node) node.grammar_id();
    node_has_changes(node) node.has_changes();
    node_parse_state(node) node.parse_state();
    node_next_parse_state(node) node.next_parse_state();
    node_descendant_count(node) node.descendant_count();
    node_child_count(node, is_named: bool) if is_named { node.named_child_count() } else { node.child_count() as usize };
    node_field_of_child(node, is_named: bool, index: u32) raw::field_of_child(&node, index, is_named);
}

#[unsafe(no_mangle)]
extern "C" fn node_point(tree: &HeldTree, is_end: bool) {
    give_point(given(tree), is_end);
}

#[inline]
pub fn give_point(node: Node<'_>, is_end: bool) {
    let Point { row, column } = if is_end {
        node.end_position()
    } else {
        node.start_position()
    };
    exchange::set([row as u32, column as u32]);
}

/// Those with this field, or all for 0.
#[unsafe(no_mangle)]
extern "C" fn node_children(tree: &HeldTree, field: u32) -> *const u32 {
    let mut output = Output::new();
    raw::for_each_child(given(tree), |child, own| {
        if field == 0 || own.is_some_and(|own| u32::from(own.get()) == field) {
            output.0.extend(row(tree, child));
        }
    });
    output.finish()
}

/// It and its descendants that overlap a range, if their kinds are among those of the input.
#[unsafe(no_mangle)]
extern "C" fn node_descendants_of_kinds(
    tree: &HeldTree,
    a: u32,
    b: u32,
    c: u32,
    d: u32,
) -> *const u32 {
    let (start, end) = (
        point(a, b),
        Some(point(c, d)).filter(|&end| end != Point::default()),
    );
    let (kinds, mut cursor, mut output) = (Input::take(), given(tree).walk(), Output::new());
    loop {
        let node = cursor.node();
        if end.is_some_and(|end| node.start_position() >= end) {
            return output.finish();
        }
        let is_before = if start == Point::default() {
            node.end_byte() == 0
        } else {
            node.end_position() <= start
        };
        if !is_before && kinds.rest().contains(&node.kind_id().into()) {
            output.0.extend(row(tree, node));
        }
        if is_before || !cursor.goto_first_child() {
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return output.finish();
                }
            }
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn node_edit(_tree: &HeldTree) {
    let mut handle = handle(exchange::get());
    // SAFETY: its tree is alive.
    unsafe { handle.edit(&exchange::edit()) };
    exchange::set(row_of(handle, 0));
}

#[unsafe(no_mangle)]
extern "C" fn node_to_string(tree: &HeldTree) -> *const u32 {
    Output::new().text(&given(tree).to_sexp()).finish()
}
