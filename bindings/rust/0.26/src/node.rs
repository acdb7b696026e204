//! Nodes and cursors.

use std::fmt;
use std::num::NonZeroU16;
use std::str::Utf8Error;

use treewright::raw;

use crate::{InputEdit, LanguageRef, Point, Range};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node<'tree>(pub(crate) treewright::Node<'tree>);

#[derive(Clone)]
pub struct TreeCursor<'tree>(pub(crate) treewright::TreeCursor<'tree>);

#[inline]
fn found(node: Option<treewright::Node<'_>>) -> Option<Node<'_>> {
    node.map(Node)
}

impl<'tree> Node<'tree> {
    forward! {
        fn id(&self) -> usize;
        fn kind_id(&self) -> u16;
        fn grammar_id(&self) -> u16;
        fn language(&self) -> LanguageRef<'tree> => LanguageRef;
        fn is_named(&self) -> bool;
        fn is_extra(&self) -> bool;
        fn has_changes(&self) -> bool;
        fn has_error(&self) -> bool;
        fn is_error(&self) -> bool;
        fn is_missing(&self) -> bool;
        fn parse_state(&self) -> u16;
        fn next_parse_state(&self) -> u16;
        fn start_byte(&self) -> usize;
        fn end_byte(&self) -> usize;
        fn byte_range(&self) -> std::ops::Range<usize>;
        fn range(&self) -> Range;
        fn start_position(&self) -> Point;
        fn end_position(&self) -> Point;
        fn child(&self, index: u32) -> Option<Self> => found;
        fn child_count(&self) -> usize => |count| count as usize;
        fn named_child(&self, index: u32) -> Option<Self> => found;
        fn named_child_count(&self) -> usize;
        fn child_by_field_name(&self, name: impl AsRef<[u8]>) -> Option<Self> => found;
        fn child_by_field_id(&self, field: u16) -> Option<Self> => found;
        fn parent(&self) -> Option<Self> => found;
        fn next_sibling(&self) -> Option<Self> => found;
        fn prev_sibling(&self) -> Option<Self> => found;
        fn next_named_sibling(&self) -> Option<Self> => found;
        fn prev_named_sibling(&self) -> Option<Self> => found;
        fn first_child_for_byte(&self, byte: usize) -> Option<Self> => found;
        fn first_named_child_for_byte(&self, byte: usize) -> Option<Self> => found;
        fn descendant_count(&self) -> usize;
        fn descendant_for_byte_range(&self, start: usize, end: usize) -> Option<Self> => found;
        fn named_descendant_for_byte_range(&self, start: usize, end: usize) -> Option<Self> => found;
        fn descendant_for_point_range(&self, start: Point, end: Point) -> Option<Self> => found;
        fn named_descendant_for_point_range(&self, start: Point, end: Point) -> Option<Self> => found;
        fn to_sexp(&self) -> String;
        fn walk(&self) -> TreeCursor<'tree> => TreeCursor;
    }

    forward! {
        fn edit(&mut self, edit: &InputEdit);
    }

    #[inline]
    pub fn kind(&self) -> &'static str {
        self.language()
            .node_kind_for_id(raw::kind_symbol(&self.0))
            .unwrap_or_default()
    }

    pub fn grammar_name(&self) -> &'static str {
        self.language()
            .node_kind_for_id(self.grammar_id())
            .unwrap_or_default()
    }

    pub fn field_name_for_child(&self, index: u32) -> Option<&'static str> {
        self.language()
            .field_name_for_id(raw::field_of_child(&self.0, index, false))
    }

    pub fn field_name_for_named_child(&self, index: u32) -> Option<&'static str> {
        self.language()
            .field_name_for_id(raw::field_of_child(&self.0, index, true))
    }

    pub fn children<'cursor>(
        &self,
        cursor: &'cursor mut TreeCursor<'tree>,
    ) -> impl ExactSizeIterator<Item = Node<'tree>> + use<'cursor, 'tree> {
        self.0.children(&mut cursor.0).map(Node)
    }

    pub fn named_children<'cursor>(
        &self,
        cursor: &'cursor mut TreeCursor<'tree>,
    ) -> impl ExactSizeIterator<Item = Node<'tree>> + use<'cursor, 'tree> {
        self.0.named_children(&mut cursor.0).map(Node)
    }

    pub fn children_by_field_name<'cursor>(
        &self,
        name: &str,
        cursor: &'cursor mut TreeCursor<'tree>,
    ) -> impl Iterator<Item = Node<'tree>> + use<'cursor, 'tree> {
        self.0.children_by_field_name(name, &mut cursor.0).map(Node)
    }

    pub fn children_by_field_id<'cursor>(
        &self,
        field: NonZeroU16,
        cursor: &'cursor mut TreeCursor<'tree>,
    ) -> impl Iterator<Item = Node<'tree>> + use<'cursor, 'tree> {
        self.0.children_by_field_id(field, &mut cursor.0).map(Node)
    }

    pub fn child_with_descendant(&self, descendant: Self) -> Option<Self> {
        found(self.0.child_with_descendant(descendant.0))
    }

    pub fn utf8_text<'a>(&self, source: &'a [u8]) -> Result<&'a str, Utf8Error> {
        self.0.utf8_text(source)
    }

    pub fn utf16_text<'a>(&self, source: &'a [u16]) -> &'a [u16] {
        self.0.utf16_text(source)
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}

impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl<'tree> TreeCursor<'tree> {
    forward! {
        fn node(&self) -> Node<'tree> => Node;
        fn field_id(&self) -> Option<NonZeroU16>;
        fn depth(&self) -> u32;
        fn descendant_index(&self) -> usize;
    }

    forward! {
        fn goto_first_child(&mut self) -> bool;
        fn goto_last_child(&mut self) -> bool;
        fn goto_parent(&mut self) -> bool;
        fn goto_next_sibling(&mut self) -> bool;
        fn goto_previous_sibling(&mut self) -> bool;
        fn goto_descendant(&mut self, index: usize);
        fn goto_first_child_for_byte(&mut self, byte: usize) -> Option<usize>;
        fn goto_first_child_for_point(&mut self, point: Point) -> Option<usize>;
    }

    pub fn field_name(&self) -> Option<&'static str> {
        self.node()
            .language()
            .field_name_for_id(self.field_id()?.get())
    }

    pub fn reset(&mut self, node: Node<'tree>) {
        self.0.reset(node.0);
    }

    pub fn reset_to(&mut self, cursor: &Self) {
        self.0.reset_to(&cursor.0);
    }
}
