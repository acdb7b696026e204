//! What must hold of a tree, and of two trees.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::hint::black_box;
use std::num::NonZeroU16;

use treewright::{Node, Range, Tree};

use crate::text::Text;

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

#[track_caller]
pub fn assert_same(tree: &Tree, expected: &Tree, claim: &str) {
    let facts = |&Visit { node, depth, field }: &Visit| {
        let flags = [node.is_extra(), node.is_missing(), node.has_error()];
        let kind = (node.kind_id(), node.grammar_id());
        (depth, field, kind, node.range(), flags)
    };
    let [found, wanted] = [tree, expected].map(|it| Vec::from_iter(visits(it).iter().map(facts)));
    if let Some(at) = (0..=found.len()).find(|&at| found.get(at) != wanted.get(at)) {
        let [tree, expected] = [tree, expected].map(Tree::root_node);
        let (found, wanted) = (found.get(at), wanted.get(at));
        panic!("{claim}, but node {at} is\n{found:?}, not\n{wanted:?}\n{tree}\n{expected}");
    }
}

/// Nodes lie in the text and in order, at their true points.
pub fn check_positions(tree: &Tree, text: &Text) {
    // For each depth, the bytes that are left for the next node there.
    let mut rooms = Vec::from_iter(Some(0..text.bytes.len()));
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

/// The changed ranges are in order, and hold each byte that lies in other kinds of node than it did.
pub fn check_changed_ranges(old: &Tree, new: &Tree, length: usize) {
    let changed: Vec<Range> = old.changed_ranges(new).collect();
    let bounds = changed.iter().flat_map(|it| [it.start_byte, it.end_byte]);
    assert!(bounds.is_sorted(), "out of order: {changed:?}");
    let [before, after] = [old, new].map(|tree| ancestry(tree, length));
    for byte in (0..length).filter(|&byte| before[byte] != after[byte]) {
        let holds = |range: &Range| (range.start_byte..range.end_byte).contains(&byte);
        assert!(changed.iter().any(holds), "{changed:?} miss byte {byte}");
    }
}

/// For each byte, a hash of the kinds of the nodes around it.
fn ancestry(tree: &Tree, length: usize) -> Vec<u64> {
    let (mut bytes, mut path) = (vec![0; length], vec![0]);
    for Visit { node, depth, .. } in visits(tree) {
        path.truncate(depth + 1);
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let hash = hasher.hash_one((path[depth], node.kind_id()));
        bytes[node.start_byte().min(length)..node.end_byte().min(length)].fill(hash);
        path.push(hash);
    }
    bytes
}
