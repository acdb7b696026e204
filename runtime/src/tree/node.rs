//! A handle on one node, and what it says about that node alone. See `navigation` for the rest.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::Utf8Error;

use super::place::Place;
use super::record::NodeData;
use super::{TreeCursor, TreeInner, sexp};
use crate::ids::{StateId, SymbolId};
use crate::language::{ERROR, Grammar, LanguageRef};
use crate::position::{InputEdit, Point, Range};

/// One node of a [`Tree`](crate::Tree).
///
/// ```
/// # use treewright::Parser;
/// let mut parser = Parser::new();
/// parser.set_language(&tree_sitter_json::LANGUAGE.into())?;
/// let text = r#"{"answer": 42}"#;
/// let tree = parser.parse(text, None).unwrap();
///
/// let pair = tree.root_node().child(0).unwrap().named_child(0).unwrap();
/// let value = pair.child_by_field_name("value").unwrap();
/// assert_eq!((value.kind(), &text[value.byte_range()]), ("number", "42"));
/// assert_eq!(value.parent(), Some(pair));
/// # Ok::<(), treewright::LanguageError>(())
/// ```
#[derive(Clone, Copy)]
pub struct Node<'tree> {
    pub(crate) inner: &'tree TreeInner,
    pub(crate) place: Place<'tree>,
}

#[cfg(target_pointer_width = "64")]
const _: () = assert!(size_of::<Option<Node<'_>>>() == 32);

/// The parse state of a node that does not remember one.
const NO_STATE: u16 = u16::MAX;

impl<'tree> Node<'tree> {
    #[inline]
    pub(crate) fn grammar(&self) -> &'tree Grammar {
        &self.inner.grammar
    }

    #[inline]
    pub(crate) fn data(&self) -> NodeData {
        self.place.data()
    }

    /// Another node of the same tree.
    #[inline]
    pub(crate) fn at(&self, place: Place<'tree>) -> Self {
        Self {
            inner: self.inner,
            place,
        }
    }

    /// A number that no other node of its tree has. A node that a reparse took over keeps it.
    #[must_use]
    #[inline]
    pub fn id(&self) -> usize {
        self.place.id()
    }

    /// The id of its [`kind`](Self::kind).
    #[must_use]
    #[inline]
    pub fn kind_id(&self) -> u16 {
        self.grammar().kind(self.data().kind).public.0
    }

    /// The id of its [`grammar_name`](Self::grammar_name).
    #[must_use]
    pub fn grammar_id(&self) -> u16 {
        let data = self.data();
        if data.kind == ERROR {
            ERROR.0
        } else {
            self.grammar().provenances.symbol(data.provenance).0
        }
    }

    /// Its kind: the name of its rule or alias, or the text of an anonymous token.
    #[must_use]
    #[inline]
    pub fn kind(&self) -> &'tree str {
        self.grammar().name(self.data().kind).unwrap_or_default()
    }

    /// Its kind before its parent renamed it with an alias.
    #[must_use]
    pub fn grammar_name(&self) -> &'tree str {
        self.grammar()
            .name(SymbolId(self.grammar_id()))
            .unwrap_or_default()
    }

    /// The language of its tree.
    #[must_use]
    pub fn language(&self) -> LanguageRef<'tree> {
        LanguageRef::new(&self.inner.grammar)
    }

    /// Whether it stands for a rule, rather than for a string in the grammar.
    #[must_use]
    #[inline]
    pub fn is_named(&self) -> bool {
        self.grammar().kind(self.data().kind).named
    }

    /// Whether it is something that may appear anywhere, such as a comment.
    #[must_use]
    #[inline]
    pub fn is_extra(&self) -> bool {
        self.data().is_extra()
    }

    /// Whether an edit has touched it, the padding before it or the byte after it.
    #[must_use]
    pub fn has_changes(&self) -> bool {
        self.place
            .block
            .changed
            .get(self.place.index())
            .is_some_and(|&changed| changed)
    }

    /// Whether it is, or holds, an ERROR or a MISSING node.
    #[must_use]
    #[inline]
    pub fn has_error(&self) -> bool {
        self.data().has_error()
    }

    /// Whether it is an ERROR node: text that did not fit the grammar.
    #[must_use]
    #[inline]
    pub fn is_error(&self) -> bool {
        self.data().kind == ERROR
    }

    /// Whether it is a token that the text lacks, which the parser made up in order to go on.
    #[must_use]
    #[inline]
    pub fn is_missing(&self) -> bool {
        self.data().is_missing()
    }

    /// The parse state in which a token was read. Other nodes give 65535.
    #[must_use]
    pub fn parse_state(&self) -> u16 {
        let data = self.data();
        if data.is_branch() || self.is_error() {
            NO_STATE
        } else {
            data.detail
        }
    }

    /// The parse state after a token. Other nodes give 65535.
    #[must_use]
    pub fn next_parse_state(&self) -> u16 {
        match self.parse_state() {
            NO_STATE => NO_STATE,
            state => {
                self.inner
                    .grammar
                    .automaton
                    .next_state(StateId(state), SymbolId(self.grammar_id()))
                    .0
            }
        }
    }

    /// The offset of its first byte.
    #[must_use]
    #[inline]
    pub fn start_byte(&self) -> usize {
        self.place.start_byte() as usize
    }

    /// The offset just past its last byte.
    #[must_use]
    #[inline]
    pub fn end_byte(&self) -> usize {
        self.place.end_byte() as usize
    }

    /// The bytes that it covers.
    #[must_use]
    #[inline]
    pub fn byte_range(&self) -> std::ops::Range<usize> {
        self.start_byte()..self.end_byte()
    }

    /// The bytes that it covers, with their points.
    #[must_use]
    pub fn range(&self) -> Range {
        Range {
            start_byte: self.start_byte(),
            end_byte: self.end_byte(),
            start_point: self.start_position(),
            end_point: self.end_position(),
        }
    }

    /// The point at which it starts.
    #[must_use]
    #[inline]
    pub fn start_position(&self) -> Point {
        self.place.start_point().into()
    }

    /// The point at which it ends.
    #[must_use]
    #[inline]
    pub fn end_position(&self) -> Point {
        self.place.end_point().into()
    }

    /// How many nodes its subtree has, itself included.
    #[must_use]
    pub fn descendant_count(&self) -> usize {
        self.place.node_count() as usize
    }

    /// Its named descendants and their fields, as an S-expression on one line.
    #[must_use]
    pub fn to_sexp(&self) -> String {
        sexp::write(*self)
    }

    /// Its text in `source`, the UTF-8 text that was parsed.
    ///
    /// # Errors
    /// If that part of `source` is not valid UTF-8.
    ///
    /// # Panics
    /// If `source` is too short to hold the node.
    pub fn utf8_text<'a>(&self, source: &'a [u8]) -> Result<&'a str, Utf8Error> {
        str::from_utf8(&source[self.byte_range()])
    }

    /// Its text in `source`, the UTF-16 text that was parsed.
    ///
    /// # Panics
    /// If `source` is too short to hold the node.
    #[must_use]
    pub fn utf16_text<'a>(&self, source: &'a [u16]) -> &'a [u16] {
        &source[self.start_byte() / 2..self.end_byte() / 2]
    }

    /// A cursor that starts on this node and cannot leave it.
    #[must_use]
    pub fn walk(&self) -> TreeCursor<'tree> {
        TreeCursor::new(*self)
    }

    /// Moves this handle to where the node starts after an edit. Its length stays the same. Nodes
    /// taken from a tree after [`Tree::edit`](crate::Tree::edit) do not need this.
    pub fn edit(&mut self, edit: &InputEdit) {
        self.place = self.place.edited(edit);
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Node<'_> {}

impl Hash for Node<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{{Node {} {} - {}}}",
            self.kind(),
            self.start_position(),
            self.end_position()
        )
    }
}

/// The S-expression; with `{:#}`, indented.
impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sexp = self.to_sexp();
        if f.alternate() {
            f.write_str(&sexp::format_sexp(&sexp, f.width().unwrap_or(0)))
        } else {
            f.write_str(&sexp)
        }
    }
}
