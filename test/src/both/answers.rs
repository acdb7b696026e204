//! Calls every method of `Node` and `TreeCursor`.

use std::collections::HashMap;
use std::num::NonZeroU16;
use std::ops::Range;

use super::api::{Node, Tree, TreeCursor};
use super::{each_node, export_point, export_range, import_edit};
use crate::api::{Answer, SEARCH};

/// Asks about the nodes of one tree, which it knows by their place in document order.
pub struct Examiner<'tree> {
    tree: &'tree Tree,
    text: &'tree [u8],
    cursors: Vec<TreeCursor<'tree>>,
    /// By node id.
    numbers: HashMap<usize, usize>,
}

type Answers = Vec<(&'static str, Answer)>;

impl<'tree> Examiner<'tree> {
    /// `text` is the tree's text, with any edits made.
    pub fn new(tree: &'tree Tree, text: &'tree [u8]) -> Self {
        let mut cursors = Vec::new();
        each_node(tree.walk(), |cursor| cursors.push(cursor.clone()));
        let numbers = cursors.iter().map(|at| at.node().id()).zip(0..).collect();
        Self {
            tree,
            text,
            cursors,
            numbers,
        }
    }

    /// Each method's answer for one node. Equal trees get the same questions in the same order.
    pub fn answers(&self, number: usize) -> Answers {
        let node = self.cursors[number].node();
        let mut answers = self.facts(node);
        answers.extend(self.relatives(node));
        answers.extend(self.fields(node));
        answers.extend(self.searches(node));
        answers.extend(self.moves(&self.cursors[number]));
        // A cursor that starts at a node cannot leave it.
        answers.extend(self.moves(&node.walk()));
        answers
    }

    /// The field that a walk from the root finds on a node.
    pub fn field_of(&self, number: usize) -> Option<NonZeroU16> {
        self.cursors.get(number)?.field_id()
    }

    /// The first sibling that a cursor finds to end after a node.
    pub fn sibling_after(&self, number: usize, is_named: bool) -> Option<usize> {
        let end = self.bytes_of(number).end;
        let mut later = self.siblings(number).skip_while(|&it| it <= number);
        later.find(|&it| self.bytes_of(it).end > end && self.fits(it, is_named))
    }

    /// The last sibling that a cursor finds before a node.
    pub fn sibling_before(&self, number: usize, is_named: bool) -> Option<usize> {
        let earlier = self.siblings(number).take_while(|&it| it < number);
        earlier.filter(|&it| self.fits(it, is_named)).last()
    }

    /// The child that a [`SEARCH`] for one byte must find.
    pub fn child_ending_after(&self, search: &[usize], is_named: bool) -> Option<usize> {
        let mut children = self.children(search[0]);
        children.find(|&it| self.bytes_of(it).end > search[1] && self.fits(it, is_named))
    }

    /// A node's bytes, or none for a number that is no node's.
    pub fn bytes_of(&self, number: usize) -> Range<usize> {
        (self.cursors.get(number)).map_or(0..0, |at| at.node().byte_range())
    }

    fn fits(&self, number: usize, is_named: bool) -> bool {
        !is_named || self.cursors[number].node().is_named()
    }

    fn siblings(&self, number: usize) -> impl Iterator<Item = usize> {
        let mut parent = self.cursors[number].clone();
        parent.goto_parent();
        self.children(self.number(parent.node()))
    }

    fn children(&self, number: usize) -> impl Iterator<Item = usize> {
        let mut cursor = self.cursors[number].clone();
        let first = cursor.goto_first_child().then(|| cursor.node());
        std::iter::successors(first, move |_| {
            cursor.goto_next_sibling().then(|| cursor.node())
        })
        .map(|child| self.number(child))
    }

    fn facts(&self, node: Node<'tree>) -> Answers {
        let number = |value: usize| Answer::Numbers(vec![value]);
        let text = |value: &str| Answer::Text(Some(value.to_owned()));
        let mut edited = node;
        edited.edit(&import_edit(&treewright::InputEdit {
            start_byte: 0,
            old_end_byte: 0,
            new_end_byte: 5,
            start_position: treewright::Point::new(0, 0),
            old_end_position: treewright::Point::new(0, 0),
            new_end_position: treewright::Point::new(1, 2),
        }));
        let bytes = node.byte_range();
        let mut answers = vec![
            ("id", number(self.numbers[&node.id()])),
            ("kind_id", number(node.kind_id().into())),
            ("grammar_id", number(node.grammar_id().into())),
            ("kind", text(node.kind())),
            ("grammar_name", text(node.grammar_name())),
            ("language", number(node.language().node_kind_count())),
            ("is_named", Answer::Flag(node.is_named())),
            ("is_extra", Answer::Flag(node.is_extra())),
            ("is_error", Answer::Flag(node.is_error())),
            ("is_missing", Answer::Flag(node.is_missing())),
            ("has_error", Answer::Flag(node.has_error())),
            ("has_changes", Answer::Flag(node.has_changes())),
            ("parse_state", number(node.parse_state().into())),
            ("next_parse_state", number(node.next_parse_state().into())),
            ("start_byte", number(node.start_byte())),
            ("end_byte", number(node.end_byte())),
            ("byte_range", Answer::Numbers(vec![bytes.start, bytes.end])),
            (
                "start_position",
                Answer::Point(export_point(node.start_position())),
            ),
            (
                "end_position",
                Answer::Point(export_point(node.end_position())),
            ),
            ("range", Answer::Range(export_range(node.range()))),
            ("edit", Answer::Range(export_range(edited.range()))),
            ("child_count", number(node.child_count() as usize)),
            ("named_child_count", number(node.named_child_count())),
            ("descendant_count", number(node.descendant_count())),
            ("to_sexp", text(&node.to_sexp())),
            ("Debug", text(&format!("{node:?}"))),
            ("Display", text(&format!("{node}"))),
        ];
        if bytes.end <= self.text.len() {
            let content = node.utf8_text(self.text).ok().map(str::to_owned);
            answers.push(("utf8_text", Answer::Text(content)));
        }
        answers
    }

    fn relatives(&self, node: Node<'tree>) -> Answers {
        let root = self.tree.root_node();
        let cursor = &mut node.walk();
        let mut answers = vec![
            ("parent", self.nodes(node.parent())),
            ("next_sibling", self.nodes(node.next_sibling())),
            ("prev_sibling", self.nodes(node.prev_sibling())),
            ("next_named_sibling", self.nodes(node.next_named_sibling())),
            ("prev_named_sibling", self.nodes(node.prev_named_sibling())),
            ("children", self.nodes(node.children(cursor))),
            ("named_children", self.nodes(node.named_children(cursor))),
        ];
        if node != root {
            answers.push((
                "child_with_descendant",
                self.nodes(root.child_with_descendant(node)),
            ));
        }
        let name = |name: Option<&str>| Answer::Text(name.map(str::to_owned));
        for index in 0..=node.child_count() {
            answers.extend([
                ("child", self.nodes(node.child(index))),
                ("named_child", self.nodes(node.named_child(index))),
                (
                    "field_name_for_child",
                    name(node.field_name_for_child(index)),
                ),
                (
                    "field_name_for_named_child",
                    name(node.field_name_for_named_child(index)),
                ),
            ]);
        }
        answers
    }

    fn fields(&self, node: Node<'tree>) -> Answers {
        let language = node.language();
        let cursor = &mut node.walk();
        let mut answers = Vec::new();
        for id in (1..=language.field_count() as u16).filter_map(NonZeroU16::new) {
            let name = language
                .field_name_for_id(id.get())
                .expect("it is in range");
            answers.extend([
                (
                    "children_by_field_id",
                    self.nodes(node.children_by_field_id(id, cursor)),
                ),
                (
                    "children_by_field_name",
                    self.nodes(node.children_by_field_name(name, cursor)),
                ),
                (
                    "child_by_field_id",
                    self.nodes(node.child_by_field_id(id.get())),
                ),
                (
                    "child_by_field_name",
                    self.nodes(node.child_by_field_name(name)),
                ),
            ]);
        }
        answers
    }

    /// Looks for the node's own bounds, from the root, from its parent and from itself.
    fn searches(&self, node: Node<'tree>) -> Answers {
        let start = (node.start_byte(), node.start_position());
        let end = (node.end_byte(), node.end_position());
        let mut parent = self.cursors[self.numbers[&node.id()]].clone();
        parent.goto_parent();
        let mut answers = Vec::new();
        for from in [self.tree.root_node(), parent.node(), node] {
            for ((a, p), (b, q)) in [(start, end), (start, start), (end, end), (end, start)] {
                answers.extend([
                    (SEARCH, Answer::Numbers(vec![self.number(from), a, b])),
                    (
                        "descendant_for_byte_range",
                        self.nodes(from.descendant_for_byte_range(a, b)),
                    ),
                    (
                        "named_descendant_for_byte_range",
                        self.nodes(from.named_descendant_for_byte_range(a, b)),
                    ),
                    (
                        "descendant_for_point_range",
                        self.nodes(from.descendant_for_point_range(p, q)),
                    ),
                    (
                        "named_descendant_for_point_range",
                        self.nodes(from.named_descendant_for_point_range(p, q)),
                    ),
                ]);
            }
            for (byte, point) in [start, end] {
                let (mut by_byte, mut by_point) = (from.walk(), from.walk());
                let indexes = [
                    by_byte.goto_first_child_for_byte(byte),
                    by_point.goto_first_child_for_point(point),
                ];
                answers.extend([
                    (SEARCH, Answer::Numbers(vec![self.number(from), byte])),
                    (
                        "first_child_for_byte",
                        self.nodes(from.first_child_for_byte(byte)),
                    ),
                    (
                        "first_named_child_for_byte",
                        self.nodes(from.first_named_child_for_byte(byte)),
                    ),
                    (
                        "goto_first_child_for_byte",
                        self.place(indexes[0], &by_byte),
                    ),
                    (
                        "goto_first_child_for_point",
                        self.place(indexes[1], &by_point),
                    ),
                ]);
            }
        }
        answers
    }

    fn moves(&self, cursor: &TreeCursor<'tree>) -> Answers {
        let after = |step: &dyn Fn(&mut TreeCursor<'tree>) -> bool| {
            let mut moved = cursor.clone();
            let has_moved = step(&mut moved);
            self.place(Some(has_moved.into()), &moved)
        };
        let jump = |index| {
            after(&|cursor| {
                cursor.goto_descendant(index);
                true
            })
        };
        let (index, size) = (cursor.descendant_index(), cursor.node().descendant_count());
        let (mut copy, mut restarted) = (self.tree.walk(), self.tree.walk());
        copy.reset_to(cursor);
        restarted.reset(cursor.node());
        vec![
            (
                "node, depth, descendant_index, field_id",
                self.place(None, cursor),
            ),
            (
                "field_name",
                Answer::Text(cursor.field_name().map(str::to_owned)),
            ),
            ("goto_first_child", after(&TreeCursor::goto_first_child)),
            ("goto_last_child", after(&TreeCursor::goto_last_child)),
            ("goto_parent", after(&TreeCursor::goto_parent)),
            ("goto_next_sibling", after(&TreeCursor::goto_next_sibling)),
            (
                "goto_previous_sibling",
                after(&TreeCursor::goto_previous_sibling),
            ),
            ("goto_descendant", jump(index / 2)),
            ("goto_descendant", jump(index + size - 1)),
            ("reset_to", self.place(None, &copy)),
            ("reset", self.place(None, &restarted)),
        ]
    }

    fn nodes(&self, nodes: impl IntoIterator<Item = Node<'tree>>) -> Answer {
        Answer::Numbers(nodes.into_iter().map(|node| self.number(node)).collect())
    }

    fn place(&self, result: Option<usize>, cursor: &TreeCursor<'tree>) -> Answer {
        Answer::Cursor {
            result,
            node: self.number(cursor.node()),
            depth: cursor.depth(),
            index: cursor.descendant_index(),
            field: cursor.field_id(),
        }
    }

    /// However a node was reached, it must be the one that the walk found, in the same place.
    fn number(&self, node: Node<'tree>) -> usize {
        let facts = |node: Node<'_>| (node.range(), node.kind_id());
        let is_same = |number: &usize| facts(self.cursors[*number].node()) == facts(node);
        self.numbers
            .get(&node.id())
            .copied()
            .filter(is_same)
            .unwrap_or(usize::MAX)
    }
}
