//! What generated typed trees and semantic actions have in common.
//!
//! `treewright generate --target rust --actions`, or a build script, adds the modules `nodes` and
//! `actions` to a parser. `docs/values.md` describes them.

mod children;
mod error;
mod fold;
#[doc(hidden)]
pub mod v1;

use std::ops::Deref;

pub use self::children::Children;
pub use self::error::{Failure, Fault, SyntaxError, SyntaxErrors};
pub use self::fold::{Child, fold};
use crate::position::Range;
use crate::tree::Node;

/// A [`Node`] that is known to be of some kind, or of one of several. It dereferences to the node.
pub trait TypedNode<'tree>: Copy + Deref<Target = Node<'tree>> {
    /// What messages call it.
    #[doc(hidden)]
    const NAME: &'static str;

    /// Looks only at the id of the node's kind. Users have `TryFrom`, which checks all.
    #[doc(hidden)]
    fn from_kind(node: Node<'tree>) -> Option<Self>;

    /// The plain node.
    #[inline]
    fn node(self) -> Node<'tree> {
        *self
    }

    /// Its text in `source`, which is what was parsed. It is empty if `source` has no such range.
    #[inline]
    fn text(self, source: &str) -> &str {
        source.get(self.byte_range()).unwrap_or_default()
    }

    /// Its anonymous children that have no field, such as punctuation and keywords.
    fn tokens(self) -> impl Iterator<Item = Token<'tree>> {
        children::tokens(*self)
    }

    /// Every ERROR and MISSING node in it, in the order of the text.
    fn errors(self) -> SyntaxErrors<'tree> {
        SyntaxErrors::new(*self)
    }
}

/// An anonymous node. Its [`kind`](Node::kind) is the string that the grammar has for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Token<'tree>(Node<'tree>);

impl<'tree> Deref for Token<'tree> {
    type Target = Node<'tree>;

    #[inline]
    fn deref(&self) -> &Node<'tree> {
        &self.0
    }
}

impl<'tree> TypedNode<'tree> for Token<'tree> {
    const NAME: &'static str = "token";

    #[inline]
    fn from_kind(node: Node<'tree>) -> Option<Self> {
        (!node.is_named()).then_some(Self(node))
    }
}

/// The node that an action is called for, and its text.
#[derive(Clone, Copy, Debug)]
pub struct Site<'input, 'tree> {
    node: Node<'tree>,
    source: &'input str,
}

impl<'input, 'tree> Site<'input, 'tree> {
    /// The node.
    #[must_use]
    pub fn node(self) -> Node<'tree> {
        self.node
    }

    /// The node's text.
    #[must_use]
    pub fn text(self) -> &'input str {
        self.source.get(self.node.byte_range()).unwrap_or_default()
    }

    /// The whole text.
    #[must_use]
    pub fn source(self) -> &'input str {
        self.source
    }

    /// Where the node is.
    #[must_use]
    pub fn span(self) -> Range {
        self.node.range()
    }

    /// The site of the first child with this field.
    #[must_use]
    pub fn field(self, name: &str) -> Option<Self> {
        self.node
            .child_by_field_name(name)
            .map(|node| self.of(node))
    }

    /// The kinds of the anonymous children that have no field. They tell apart the alternatives of
    /// a rule that has no fields.
    pub fn tokens(self) -> impl Iterator<Item = &'tree str> {
        children::tokens(self.node).map(|token| token.kind())
    }

    /// An error with this node's span.
    pub fn fail<E>(self, error: impl Into<E>) -> Failure<E> {
        Failure::Action {
            error: error.into(),
            span: self.span(),
        }
    }

    fn of(self, node: Node<'tree>) -> Self {
        Self { node, ..self }
    }
}
