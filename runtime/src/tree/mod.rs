//! Syntax trees: immutable, shared, and compact. `block` describes the layout.

pub(crate) mod block;
mod changes;
mod covering;
mod cursor;
mod edit;
pub(crate) mod navigation;
mod node;
mod offsets;
pub(crate) mod place;
pub(crate) mod record;
pub(crate) mod reuse_info;
mod sexp;
mod walk;

use std::fmt;
use std::sync::{Arc, Weak};

use self::block::Block;
pub use self::cursor::TreeCursor;
pub use self::node::Node;
use self::offsets::Offsets;
use self::place::{Place, Uplinks};
pub use self::sexp::format_sexp;
use crate::language::{Grammar, LanguageRef};
use crate::position::{Edit, InputEdit, Point, Position, Range, Span};

/// The syntax tree of one text.
///
/// Cloning takes constant time, and a clone can be read on another thread while this one is edited.
///
/// ```
/// # use treewright::{InputEdit, Parser, Point};
/// let mut parser = Parser::new();
/// parser.set_language(&tree_sitter_json::LANGUAGE.into())?;
/// let mut old = parser.parse("[1, 2]", None).unwrap();
///
/// // Replace `2` by `null`.
/// let (start_byte, old_end_byte, new_end_byte) = (4, 5, 8);
/// let [start_position, old_end_position, new_end_position] = [4, 5, 8].map(|at| Point::new(0, at));
/// let edit = InputEdit {
///     start_byte, start_position, old_end_byte, old_end_position, new_end_byte, new_end_position,
/// };
/// old.edit(&edit);
/// let new = parser.parse("[1, null]", Some(&old)).unwrap();
///
/// assert_eq!(new.root_node().to_sexp(), "(document (array (number) (null)))");
/// let changed: Vec<_> = old.changed_ranges(&new).map(|r| r.start_byte..r.end_byte).collect();
/// assert_eq!(changed, [4..8]);
/// # Ok::<(), treewright::LanguageError>(())
/// ```
#[derive(Clone)]
pub struct Tree(pub(crate) Arc<TreeInner>);

/// What a tree has besides its blocks.
pub(crate) struct TreeInner {
    /// Starts at offset 0. Its first record is the root node.
    pub root: Arc<Block>,
    pub grammar: Arc<Grammar>,
    pub ranges: Arc<[Span]>,
    /// Whether it was parsed with repair on.
    pub is_repaired: bool,
    uplinks: Uplinks,
    offsets: Offsets,
    this: Weak<Self>,
}

impl TreeInner {
    pub fn to_tree(&self) -> Tree {
        Tree(
            self.this
                .upgrade()
                .expect("a tree that is borrowed has an owner"),
        )
    }

    /// The record that directly holds `place`: a node, or the link to its block.
    pub fn container<'t>(&'t self, place: Place<'t>) -> Option<Place<'t>> {
        match place.block.parent(place.index()) {
            Some(parent) => Some(place.at(parent)),
            None => {
                let link = self.uplinks.find(&self.root, place)?;
                Some(self.offsets.carry(place, link))
            }
        }
    }
}

impl Tree {
    pub(crate) fn new(
        root: Arc<Block>,
        grammar: Arc<Grammar>,
        ranges: Arc<[Span]>,
        is_repaired: bool,
    ) -> Self {
        Self(Arc::new_cyclic(|this| TreeInner {
            root,
            grammar,
            ranges,
            is_repaired,
            uplinks: Uplinks::default(),
            offsets: Offsets::default(),
            this: this.clone(),
        }))
    }

    /// The node that holds all others.
    #[must_use]
    pub fn root_node(&self) -> Node<'_> {
        self.root_node_with_offset(0, Point::default())
    }

    /// The root node, as if the text began at the given offset and point. All nodes that are reached
    /// from it are moved alike.
    #[must_use]
    pub fn root_node_with_offset(&self, offset_bytes: usize, offset_extent: Point) -> Node<'_> {
        let offset = Position::new(offset_bytes, offset_extent);
        self.0.offsets.add(offset);
        let place = Place::new(&self.0.root, offset);
        Node {
            inner: &self.0,
            place,
        }
    }

    /// The language that it was parsed with.
    #[must_use]
    pub fn language(&self) -> LanguageRef<'_> {
        LanguageRef::new(&self.0.grammar)
    }

    /// Moves its nodes to where they are after an edit to the text, and marks those that the edit
    /// touches. Call it once for each edit, in order, before parsing again with this tree.
    pub fn edit(&mut self, edit: &InputEdit) {
        let edit = Edit::from(edit);
        let ranges = match *self.0.ranges {
            [Span::EVERYTHING] => self.0.ranges.clone(),
            _ => self
                .0
                .ranges
                .iter()
                .map(|&range| edit.move_span(range))
                .collect(),
        };
        let (mut root, grammar) = (self.0.root.clone(), self.0.grammar.clone());
        let is_repaired = self.0.is_repaired;
        // The tree lets go of its blocks first, so that those which nothing else shares need no copy.
        *self = Self::new(Arc::default(), grammar.clone(), ranges.clone(), is_repaired);
        edit::apply(&mut root, &edit);
        *self = Self::new(root, grammar, ranges, is_repaired);
    }

    /// A cursor on the root node.
    #[must_use]
    pub fn walk(&self) -> TreeCursor<'_> {
        self.root_node().walk()
    }

    /// The ranges whose syntax differs between this tree, which has been edited, and the one parsed
    /// from it. Text that changed inside a token which kept its kind is not among them.
    pub fn changed_ranges(&self, other: &Self) -> impl ExactSizeIterator<Item = Range> + use<> {
        changes::between(&self.0, &other.0)
            .into_iter()
            .map(Range::from)
    }

    /// The ranges of the text that were parsed.
    #[must_use]
    pub fn included_ranges(&self) -> Vec<Range> {
        self.0.ranges.iter().map(|&range| range.into()).collect()
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{Tree {:?}}}", self.root_node())
    }
}
