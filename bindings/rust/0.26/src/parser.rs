//! Parsers and trees. What concerns neither languages nor nodes is reached by dereferencing.

use std::fmt;
use std::ops::{Deref, DerefMut};

use bytemuck::TransparentWrapper;

use crate::{
    Decode, InputEdit, Language, LanguageError, LanguageRef, Node, ParseOptions, Point, Range,
    TreeCursor,
};

#[derive(Default)]
#[repr(transparent)]
pub struct Parser(treewright::Parser);

// SAFETY: it is transparent, and any parser will do.
unsafe impl TransparentWrapper<treewright::Parser> for Parser {}

#[derive(Clone)]
pub struct Tree(treewright::Tree);

impl Parser {
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    forward! {
        fn language(&self) -> Option<LanguageRef<'_>> => |it: Option<_>| it.map(LanguageRef);
    }

    forward! {
        fn set_language(&mut self, language: &Language) -> Result<(), LanguageError>;
    }

    pub fn parse(&mut self, text: impl AsRef<[u8]>, old_tree: Option<&Tree>) -> Option<Tree> {
        self.0.parse(text, old_tree.map(Deref::deref)).map(Tree)
    }

    pub fn parse_utf16_le(
        &mut self,
        text: impl AsRef<[u16]>,
        old_tree: Option<&Tree>,
    ) -> Option<Tree> {
        self.0
            .parse_utf16_le(text, old_tree.map(Deref::deref))
            .map(Tree)
    }

    pub fn parse_utf16_be(
        &mut self,
        text: impl AsRef<[u16]>,
        old_tree: Option<&Tree>,
    ) -> Option<Tree> {
        self.0
            .parse_utf16_be(text, old_tree.map(Deref::deref))
            .map(Tree)
    }

    pub fn parse_with_options<T: AsRef<[u8]>, F: FnMut(usize, Point) -> T>(
        &mut self,
        callback: &mut F,
        old_tree: Option<&Tree>,
        options: Option<ParseOptions<'_>>,
    ) -> Option<Tree> {
        self.0
            .parse_with_options(callback, old_tree.map(Deref::deref), options)
            .map(Tree)
    }

    pub fn parse_utf16_le_with_options<T: AsRef<[u16]>, F: FnMut(usize, Point) -> T>(
        &mut self,
        callback: &mut F,
        old_tree: Option<&Tree>,
        options: Option<ParseOptions<'_>>,
    ) -> Option<Tree> {
        self.0
            .parse_utf16_le_with_options(callback, old_tree.map(Deref::deref), options)
            .map(Tree)
    }

    pub fn parse_utf16_be_with_options<T: AsRef<[u16]>, F: FnMut(usize, Point) -> T>(
        &mut self,
        callback: &mut F,
        old_tree: Option<&Tree>,
        options: Option<ParseOptions<'_>>,
    ) -> Option<Tree> {
        self.0
            .parse_utf16_be_with_options(callback, old_tree.map(Deref::deref), options)
            .map(Tree)
    }

    pub fn parse_custom_encoding<D: Decode, T: AsRef<[u8]>, F: FnMut(usize, Point) -> T>(
        &mut self,
        callback: &mut F,
        old_tree: Option<&Tree>,
        options: Option<ParseOptions<'_>>,
    ) -> Option<Tree> {
        self.0
            .parse_custom_encoding::<D, T, F>(callback, old_tree.map(Deref::deref), options)
            .map(Tree)
    }
}

dereference!(Parser => treewright::Parser);

impl DerefMut for Parser {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl Tree {
    forward! {
        fn root_node(&self) -> Node<'_> => Node;
        fn root_node_with_offset(&self, bytes: usize, extent: Point) -> Node<'_> => Node;
        fn language(&self) -> LanguageRef<'_> => LanguageRef;
        fn walk(&self) -> TreeCursor<'_> => TreeCursor;
        fn changed_ranges(&self, other: &Self) -> impl ExactSizeIterator<Item = Range> + use<>;
    }

    forward! {
        fn edit(&mut self, edit: &InputEdit);
    }
}

dereference!(Tree => treewright::Tree);

impl fmt::Debug for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
