//! What a C program cannot see. `test/c-library` compares every function with Tree-sitter's.

use std::collections::HashSet;

use crate::cursor::*;
use crate::guard;
use crate::language::LanguagePointer;
use crate::node::*;
use crate::parser::*;
use crate::position::{TSInputEdit, TSPoint};
use crate::query::TSQuery;
use crate::query_cursor::*;
use crate::tree::*;

const LINE: &str = "  [1, 22, {\"a\": null}],\n";
const LINES: u32 = 2000;

fn parse(parser: &mut TSParser, text: &str) -> Box<TSTree> {
    assert!(ts_parser_set_language(parser, LanguagePointer::json()));
    // SAFETY: a string with its length.
    unsafe { ts_parser_parse_string(parser, None, text.as_ptr(), text.len() as u32) }.unwrap()
}

fn long_tree() -> Box<TSTree> {
    let text = format!("[\n{}0]", LINE.repeat(LINES as usize));
    parse(&mut ts_parser_new().unwrap(), &text)
}

/// Inserts a byte into the `22` on a row, as long as those before it are untouched.
fn insertion(row: u32) -> TSInputEdit {
    let byte = 2 + (row - 1) * LINE.len() as u32 + 7;
    let point = |column| TSPoint { row, column };
    TSInputEdit {
        start_byte: byte,
        old_end_byte: byte,
        new_end_byte: byte + 1,
        start_point: point(7),
        old_end_point: point(7),
        new_end_point: point(8),
    }
}

fn all_nodes(tree: &TSTree) -> Vec<TSNode> {
    let mut cursor = ts_tree_cursor_new(ts_tree_root_node(tree));
    let count = tree.held.get().root_node().descendant_count() as u32;
    let node = |index| {
        ts_tree_cursor_goto_descendant(&mut cursor, index);
        ts_tree_cursor_current_node(&cursor)
    };
    (0..count).map(node).collect()
}

fn place(node: TSNode) -> [u32; 4] {
    let TSPoint { row, column } = ts_node_start_point(node);
    [
        ts_node_start_byte(node),
        ts_node_end_byte(node),
        row,
        column,
    ]
}

fn id(node: &TSNode) -> usize {
    // SAFETY: this is how C sees a node; the third word is its id.
    unsafe { std::mem::transmute::<TSNode, [usize; 4]>(*node)[2] }
}

#[test]
fn ids_are_unique_and_not_null() {
    let tree = long_tree();
    let nodes = all_nodes(&tree);
    let ids: HashSet<_> = nodes.iter().map(id).collect();
    assert_eq!(ids.len(), nodes.len());
    assert!(!ids.contains(&0));
}

#[test]
fn nodes_from_any_version_follow_their_tree_through_edits() {
    let mut tree = long_tree();
    let mut generations = Vec::new();
    for row in [LINES, LINES / 2, LINES / 2, 1] {
        generations.push(all_nodes(&tree));
        let edit = insertion(row);
        ts_tree_edit(&mut tree, &edit);
        for node in generations.iter_mut().flatten() {
            ts_node_edit(node, &edit);
        }
    }
    let fresh = all_nodes(&tree);
    for (&kept, &fresh) in generations
        .iter()
        .flat_map(|nodes| nodes.iter().zip(&fresh))
    {
        assert!(ts_node_eq(kept, fresh));
        assert_eq!(place(kept), place(fresh));
        assert_eq!(ts_node_has_changes(kept), ts_node_has_changes(fresh));
        assert!(ts_node_eq(ts_node_parent(kept), ts_node_parent(fresh)));
    }
}

#[test]
fn a_cursor_outlasts_the_version_that_it_was_made_on() {
    let mut tree = long_tree();
    ts_tree_edit(&mut tree, &insertion(2));
    let mut cursor = ts_tree_cursor_new(ts_tree_root_node(&*tree));
    ts_tree_edit(&mut tree, &insertion(1));
    ts_tree_cursor_goto_descendant(&mut cursor, 5);
    let node = ts_tree_cursor_current_node(&cursor);
    assert!(ts_node_eq(node, all_nodes(&tree)[5]));
}

#[test]
fn editing_a_copy_leaves_the_tree_alone() {
    let tree = long_tree();
    let before = Vec::from_iter(all_nodes(&tree).into_iter().map(place));
    ts_tree_edit(&mut ts_tree_copy(&tree), &insertion(1));
    assert!(all_nodes(&tree).into_iter().map(place).eq(before));
}

#[test]
fn repair_stays_on_when_the_language_is_taken_away() {
    let mut parser = ts_parser_new().unwrap();
    tw_parser_set_repair(&mut parser, true);
    assert!(ts_parser_set_language(
        &mut parser,
        LanguagePointer::default()
    ));
    let tree = parse(&mut parser, r#"{"a": [1, 2"#);
    assert_eq!(
        tree.held.get().root_node().child(0).unwrap().kind(),
        "object"
    );
}

#[test]
fn what_16_bits_cannot_count_is_not_lost_in_silence() {
    assert!(TSQuery::for_json(&"_ ".repeat(1 << 16)).is_ok());
    assert_eq!(TSQuery::for_json(&"_ ".repeat(70_000)).err(), Some(2 << 16));

    let query = TSQuery::for_json("(document (null)+ @all)").unwrap();
    let is_flagged = |count| {
        let tree = parse(&mut ts_parser_new().unwrap(), &"null ".repeat(count));
        let mut cursor = ts_query_cursor_new();
        ts_query_cursor_exec(&mut cursor, Some(&query), ts_tree_root_node(&*tree));
        assert!(ts_query_cursor_next_match(&mut cursor, None));
        ts_query_cursor_did_exceed_match_limit(&cursor)
    };
    assert_eq!([65_535, 65_536].map(is_flagged), [false, true]);
}

#[test]
fn a_panic_gives_the_null_node() {
    let node = guard::<TSNode>(|| panic!("a fault in the runtime"));
    assert_eq!(id(&node), 0);
    assert_eq!(place(node), [0; 4]);
}
