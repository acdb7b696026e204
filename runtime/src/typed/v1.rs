//! What generated code calls. Users commit that code, so every later release keeps this module as
//! it is. Code that needs something else gets a `v2`.

use std::sync::OnceLock;

use tree_sitter_language::LanguageFn;

use super::children::{first, narrow};
pub use super::fold::{Machine, run};
use super::{Children, Fault, Site, SyntaxError, TypedNode};
use crate::language::Language;
use crate::parse::Parser;
use crate::position::{Point, Range};
pub use crate::tree::{Node, Tree};

/// The language that some generated code is for.
pub struct Identity {
    name: &'static str,
    kind_count: usize,
    field_count: usize,
    language: OnceLock<Language>,
}

impl Identity {
    pub const fn new(name: &'static str, kind_count: usize, field_count: usize) -> Self {
        Self {
            name,
            kind_count,
            field_count,
            language: OnceLock::new(),
        }
    }

    /// Gives a type to a node that may be of any tree.
    pub fn cast<'tree, T: TypedNode<'tree>>(&self, node: Node<'tree>) -> Result<T, SyntaxError> {
        let language = node.language();
        let counts = (language.node_kind_count(), language.field_count());
        // A parser for ABI 14 has no name.
        if counts != (self.kind_count, self.field_count)
            || language.name().is_some_and(|name| name != self.name)
        {
            let fault = Fault::WrongLanguage(self.name);
            return Err(SyntaxError::new(node.range(), fault));
        }
        narrow(node)
    }

    /// The tree of a text, or else its syntax errors.
    pub fn parse(&self, language: LanguageFn, text: &str) -> Result<Tree, SyntaxError> {
        let language = self.language.get_or_init(|| language.into());
        let mut parser = Parser::new();
        let tree = (parser.set_language(language).ok()).and_then(|()| parser.parse(text, None));
        let start = Range {
            start_byte: 0,
            end_byte: 0,
            start_point: Point::default(),
            end_point: Point::default(),
        };
        let tree = tree.ok_or_else(|| SyntaxError::new(start, Fault::WrongText))?;
        SyntaxError::first_of_text(&mut parser, text, &tree).map_or(Ok(tree), Err)
    }
}

#[inline]
pub fn one<'tree, T: TypedNode<'tree>>(
    parent: Node<'tree>,
    slot: u16,
    name: &'static str,
) -> Result<T, SyntaxError> {
    narrow(first(parent, slot).ok_or_else(|| SyntaxError::absent(parent, name))?)
}

#[inline]
pub fn optional<'tree, T: TypedNode<'tree>>(
    parent: Node<'tree>,
    slot: u16,
) -> Result<Option<T>, SyntaxError> {
    first(parent, slot).map(narrow).transpose()
}

#[inline]
pub fn many<T>(parent: Node<'_>, slot: u16) -> Children<'_, T> {
    Children::new(parent, slot)
}

/// Keeps the value of a child that should be the only one in its slot.
#[inline]
pub fn put<T>(slot: &mut Option<T>, value: T, at: Site<'_, '_>) -> Result<(), SyntaxError> {
    match slot.replace(value) {
        None => Ok(()),
        Some(_) => Err(misplaced(at, "no further child")),
    }
}

#[inline]
pub fn required<T>(
    slot: Option<T>,
    parent: Site<'_, '_>,
    name: &'static str,
) -> Result<T, SyntaxError> {
    slot.ok_or_else(|| SyntaxError::absent(parent.node, name))
}

pub fn misplaced(at: Site<'_, '_>, expected: &'static str) -> SyntaxError {
    SyntaxError::wrong_kind(at.node, expected)
}
