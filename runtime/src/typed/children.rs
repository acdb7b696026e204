//! Finding the children in a *slot*: those with one field, or those that `node-types.json` lists as
//! `children`.

use std::marker::PhantomData;

use super::{SyntaxError, Token, TypedNode};
use crate::ids::FieldId;
use crate::language::provenance::Tag;
use crate::tree::place::Choice;
use crate::tree::{Node, TreeCursor};

/// The slot of named children without a field. Any other is a field's id.
pub(super) const UNLABELLED: u16 = 0;

/// Gives a node the type of its slot.
#[inline]
pub(super) fn narrow<'tree, T: TypedNode<'tree>>(node: Node<'tree>) -> Result<T, SyntaxError> {
    if node.has_error()
        && let Some(error) = SyntaxError::of(node)
    {
        return Err(error);
    }
    T::from_kind(node).ok_or_else(|| SyntaxError::wrong_kind(node, T::NAME))
}

/// Whether a child without a field is one of its parent's `children`. An anonymous one is if it
/// stands for a supertype.
#[inline]
fn is_listed(node: Node<'_>) -> bool {
    let data = node.data();
    let is_subtype = || {
        let mut tags = node.grammar().provenances.tags(data.provenance).iter();
        tags.any(|tag| matches!(tag, Tag::Supertype(_)))
    };
    !data.is_closed_to_labels() && (node.is_named() || is_subtype())
}

/// The slot of the child that a cursor is on. Extras and punctuation have none.
#[inline]
pub(super) fn slot_at(cursor: &TreeCursor<'_>) -> Option<u16> {
    match cursor.field_id() {
        Some(field) => Some(field.get()),
        None => is_listed(cursor.node()).then_some(UNLABELLED),
    }
}

/// The first child in a slot. If there is none, an ERROR may have swallowed it, and stands in.
#[inline]
pub(super) fn first(parent: Node<'_>, slot: u16) -> Option<Node<'_>> {
    let child = match slot {
        UNLABELLED => first_without_field(parent, |child| is_listed(child) && !child.is_error()),
        field => parent.child_by_field_id(field),
    };
    child.or_else(|| {
        let error = || first_without_field(parent, |child| child.is_error());
        parent.has_error().then(error)?
    })
}

/// Unlike a cursor, this does not allocate.
fn first_without_field<'tree>(
    parent: Node<'tree>,
    is_wanted: impl Fn(Node<'tree>) -> bool,
) -> Option<Node<'tree>> {
    let (place, _) = parent.place.inside(FieldId::NONE).find(&mut |place| {
        let (data, is_link) = (place.data(), place.linked().is_some());
        let has_field = data.own_field() != FieldId::NONE && !data.is_closed_to_labels();
        if is_link && (data.own_field() == FieldId::NONE || data.has_error()) {
            Choice::Enter
        } else if !data.is_special() && !has_field && is_wanted(parent.at(place)) {
            Choice::Take
        } else {
            Choice::Skip
        }
    })?;
    Some(parent.at(place))
}

/// Each child of a node in turn, as a cursor that is on it.
#[derive(Clone)]
struct Siblings<'tree> {
    cursor: TreeCursor<'tree>,
}

impl<'tree> Siblings<'tree> {
    #[inline]
    fn find<T>(&mut self, mut take: impl FnMut(&TreeCursor<'tree>) -> Option<T>) -> Option<T> {
        loop {
            let has_moved = match self.cursor.depth() {
                0 => self.cursor.goto_first_child(),
                _ => self.cursor.goto_next_sibling(),
            };
            if !has_moved {
                return None;
            }
            if let Some(found) = take(&self.cursor) {
                return Some(found);
            }
        }
    }
}

pub(super) fn tokens(parent: Node<'_>) -> impl Iterator<Item = Token<'_>> {
    let mut siblings = Siblings {
        cursor: parent.walk(),
    };
    std::iter::from_fn(move || {
        siblings.find(|cursor| {
            let is_token = slot_at(cursor).is_none() && !cursor.node().data().is_closed_to_labels();
            Token::from_kind(cursor.node()).filter(|_| is_token)
        })
    })
}

/// The children that have one field, or the named ones that have none. Extras are left out. Each
/// ERROR among the parent's children is an `Err` in its place.
#[derive(Clone)]
pub struct Children<'tree, T> {
    siblings: Siblings<'tree>,
    slot: u16,
    item: PhantomData<fn() -> T>,
}

impl<'tree, T> Children<'tree, T> {
    #[inline]
    pub(super) fn new(parent: Node<'tree>, slot: u16) -> Self {
        let cursor = parent.walk();
        Self {
            siblings: Siblings { cursor },
            slot,
            item: PhantomData,
        }
    }
}

impl<'tree, T: TypedNode<'tree>> Iterator for Children<'tree, T> {
    type Item = Result<T, SyntaxError>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.siblings.find(|cursor| {
            let node = cursor.node();
            (node.is_error() || slot_at(cursor) == Some(self.slot)).then(|| narrow(node))
        })
    }
}

impl<'tree, T: TypedNode<'tree>> std::iter::FusedIterator for Children<'tree, T> {}
