//! A query's text as a tree of items, with every name looked up.

mod names;
mod parser;
mod quantifier;
mod reader;

use std::ops::Range;

use smallvec::SmallVec;

pub(super) use self::names::{KindIndex, Names};
pub(super) use self::parser::parse;
pub use self::quantifier::CaptureQuantifier;
pub(super) use self::quantifier::Quantifiers;
pub(super) use self::reader::name_length;
use super::predicates::QueryPredicateStep;
use crate::ids::{FieldId, SymbolId};
use crate::language::{ERROR, Kind};
use crate::tree::Node;

/// How deep brackets, parentheses and fields may nest. It bounds all recursion over items.
pub(super) const MAX_NESTING: usize = 128;

/// How many captures a query may put on elements. One on an alternation counts for each branch.
const MAX_CAPTURES: usize = 1 << 21;

/// An index into [`Syntax::elements`].
pub(super) type ElementId = u32;

/// The ids of the captures on one item, of which there are seldom several.
pub(super) type Captures = SmallVec<[u32; 2]>;

pub(super) struct Syntax {
    pub patterns: Vec<Pattern>,
    /// The item that each pattern consists of.
    pub roots: Vec<Item>,
    /// In the order of the text.
    pub elements: Vec<Element>,
    pub captures: Names,
    pub strings: Names,
}

impl Syntax {
    /// Growing these takes a noticeable share of the time for a small query.
    fn with_room_for(source: &str) -> Self {
        let guess = |bytes_each: usize| (source.len() / bytes_each).min(512);
        Self {
            patterns: Vec::with_capacity(guess(24)),
            roots: Vec::with_capacity(guess(24)),
            elements: Vec::with_capacity(guess(12)),
            captures: Names::default(),
            strings: Names::default(),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Pattern {
    pub bytes: Range<usize>,
    pub elements: Range<ElementId>,
    pub steps: Vec<QueryPredicateStep>,
}

/// The kinds of node that an element admits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kinds {
    /// All but ERROR.
    Any,
    /// All the named ones but ERROR.
    Named,
    One(SymbolId),
}

impl Kinds {
    #[inline]
    pub fn admit(self, kind: Kind) -> bool {
        match self {
            Self::One(wanted) => wanted == kind.public,
            Self::Named => kind.named && kind.public != ERROR,
            Self::Any => kind.public != ERROR,
        }
    }
}

/// What one node must be like.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Test {
    pub kinds: Kinds,
    /// 0 for any.
    pub supertype: SymbolId,
    /// 0 for any.
    pub field: FieldId,
    pub absent_fields: Vec<FieldId>,
    pub is_missing: bool,
    /// Whether no named sibling may follow.
    pub is_last: bool,
}

impl Test {
    pub fn of(kinds: Kinds) -> Self {
        Self {
            kinds,
            supertype: SymbolId::NONE,
            field: FieldId::NONE,
            absent_fields: Vec::new(),
            is_missing: false,
            is_last: false,
        }
    }

    /// A test that no node passes, since no ERROR is missing. The analysis allows it anywhere, with any children.
    pub fn never() -> Self {
        Self {
            is_missing: true,
            ..Self::of(Kinds::One(ERROR))
        }
    }

    pub fn is_never(&self) -> bool {
        self.is_missing && self.kinds == Kinds::One(ERROR)
    }

    /// Whether a node is missing if it must be, and lacks the fields that it must lack.
    pub fn admits_inside(&self, node: Node<'_>) -> bool {
        (!self.is_missing || node.is_missing())
            && (self.absent_fields.iter()).all(|&field| node.child_by_field_id(field.0).is_none())
    }

    /// Whether it asks for nothing but a kind and a field.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.supertype == SymbolId::NONE
            && self.absent_fields.is_empty()
            && !self.is_missing
            && !self.is_last
    }
}

/// The part of a pattern that stands for one node.
#[derive(Clone, Debug)]
pub(super) struct Element {
    pub test: Test,
    pub captures: Captures,
    pub parent: Option<ElementId>,
    /// How many elements it stands inside.
    pub depth: u8,
    /// The id just past those of the elements inside it.
    pub end: ElementId,
    /// Where its text starts, with its field.
    pub offset: usize,
}

pub(super) struct Item {
    pub shape: Shape,
    /// The children of a node, the members of a group, or the branches of an alternation.
    pub parts: Vec<Item>,
    pub captures: Captures,
    /// Whether it can match no node at all, by its quantifier or by its parts.
    pub can_be_empty: bool,
    pub is_optional: bool,
    pub repeats: bool,
    /// Whether an anchor stands before it.
    pub is_anchored: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Node {
        element: ElementId,
        ends_with_anchor: bool,
    },
    Group,
    Alternation,
}

impl Item {
    fn new(shape: Shape, parts: Vec<Self>) -> Self {
        let can_be_empty = match shape {
            Shape::Node { .. } => false,
            Shape::Group => parts.iter().all(|part| part.can_be_empty),
            Shape::Alternation => parts.iter().any(|part| part.can_be_empty),
        };
        Self {
            shape,
            parts,
            captures: Captures::new(),
            can_be_empty,
            is_optional: false,
            repeats: false,
            is_anchored: false,
        }
    }

    /// Whether it holds no element, like a predicate.
    pub fn is_blank(&self) -> bool {
        matches!(self.shape, Shape::Group) && self.parts.is_empty()
    }

    /// Visits each element that can match its first node.
    pub fn each_first(&self, visit: &mut impl FnMut(ElementId)) {
        if let Shape::Node { element, .. } = self.shape {
            return visit(element);
        }
        for part in &self.parts {
            part.each_first(visit);
            if matches!(self.shape, Shape::Group) && !part.can_be_empty {
                break;
            }
        }
    }

    /// Whether it repeats anything at its own depth.
    pub fn has_repetition(&self) -> bool {
        self.repeats
            || (!matches!(self.shape, Shape::Node { .. })
                && self.parts.iter().any(Self::has_repetition))
    }
}
