//! What must hold of a tree.

use std::hint::black_box;
use std::num::NonZeroU16;

use treewright::{Node, Tree};
use treewright_tools::source::Source;

/// A node, as a cursor comes upon it.
#[derive(Clone, Copy)]
struct Visit<'tree> {
    node: Node<'tree>,
    depth: usize,
    field: Option<NonZeroU16>,
}

fn visits(tree: &Tree) -> Vec<Visit<'_>> {
    let (mut visits, mut cursor) = (Vec::new(), tree.walk());
    loop {
        visits.push(Visit {
            node: cursor.node(),
            depth: cursor.depth() as usize,
            field: cursor.field_id(),
        });
        if cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return visits;
            }
        }
    }
}

/// Nodes lie in the text and in order, at their true points.
pub fn check_positions(tree: &Tree, text: &Source) {
    // For each depth, the bytes that are left for the next node there.
    let mut rooms = Vec::from_iter(Some(0..text.bytes().len()));
    for Visit { node, depth, .. } in visits(tree) {
        let bytes = node.byte_range();
        rooms.truncate(depth + 1);
        let room = &mut rooms[depth];
        let fits = [room.start, bytes.start, bytes.end, room.end].is_sorted();
        assert!(fits, "{node:?} at {bytes:?} is not within {room:?}");
        assert_eq!(
            node.range(),
            text.range(bytes.clone()),
            "points of {node:?}"
        );
        room.start = bytes.end;
        rooms.push(bytes);
    }
}

/// Every other way to get about the tree agrees with a cursor's walk.
pub fn check_navigation(tree: &Tree) {
    let visits = visits(tree);
    assert_eq!(tree.root_node().descendant_count(), visits.len());
    let (mut jumper, language) = (tree.walk(), tree.language());
    // For each depth, the last node there and how many of its children have been seen.
    let mut path = Vec::<(Node, u32)>::new();
    for (index, &Visit { node, depth, field }) in visits.iter().enumerate() {
        let previous = path.get(depth).map(|&(sibling, _)| sibling);
        for (done, child_count) in path.drain(depth..) {
            assert_eq!(done.child_count(), child_count);
        }
        assert_eq!(node.parent(), path.last().map(|&(parent, _)| parent));
        assert_eq!(node.prev_sibling(), previous);
        // `next_sibling` passes over empty nodes at a node's very end.
        if let Some(previous) = previous.filter(|it| it.end_byte() < node.end_byte()) {
            assert_eq!(previous.next_sibling(), Some(node));
        }
        if let Some((parent, seen)) = path.last_mut() {
            assert_eq!(parent.child(*seen), Some(node));
            let name = field.and_then(|id| language.field_name_for_id(id.get()));
            assert_eq!(parent.field_name_for_child(*seen), name);
            assert!(field.is_none_or(|field| parent.child_by_field_id(field.get()).is_some()));
            *seen += 1;
        }
        jumper.goto_descendant(index);
        assert_eq!((jumper.node(), jumper.field_id()), (node, field));
        let has_previous = jumper.goto_previous_sibling();
        assert_eq!(has_previous.then(|| jumper.node()), previous);
        path.push((node, 0));
    }
}

/// Calls what a tree offers, of which no particular answer is due.
pub fn explore(tree: &Tree) {
    let root = tree.root_node();
    black_box(root.to_sexp());
    for Visit { node, .. } in visits(tree) {
        let range = node.range();
        black_box((node.kind(), node.has_changes(), node.next_parse_state()));
        black_box((node.parent(), node.next_named_sibling()));
        black_box(root.descendant_for_byte_range(range.start_byte, range.end_byte));
        black_box(root.named_descendant_for_point_range(range.start_point, range.end_point));
    }
}
