//! Walking a tree. Each move first tries the usual case, in which no link is crossed.

use std::cell::Cell;
use std::num::NonZeroU16;

use super::place::{Place, SiblingRun};
use super::record::NodeData;
use super::walk::{Stop, Walk};
use super::{Node, TreeInner};
use crate::ids::FieldId;
use crate::position::{Point, narrow};

/// The fastest way to visit many nodes. A cursor cannot leave the node that it was made on.
///
/// ```
/// # use treewright::Parser;
/// let mut parser = Parser::new();
/// parser.set_language(&tree_sitter_json::LANGUAGE.into())?;
/// let tree = parser.parse("[true, null]", None).unwrap();
///
/// let (mut cursor, mut kinds) = (tree.walk(), Vec::new());
/// 'walk: loop {
///     kinds.push(cursor.node().kind());
///     if !cursor.goto_first_child() {
///         while !cursor.goto_next_sibling() {
///             if !cursor.goto_parent() {
///                 break 'walk;
///             }
///         }
///     }
/// }
/// assert_eq!(kinds, ["document", "array", "[", "true", ",", "null", "]"]);
/// # Ok::<(), treewright::LanguageError>(())
/// ```
#[derive(Clone)]
pub struct TreeCursor<'tree> {
    inner: &'tree TreeInner,
    walk: Walk<'tree>,
    depth: u32,
}

impl<'tree> TreeCursor<'tree> {
    pub(crate) fn new(node: Node<'tree>) -> Self {
        Self {
            inner: node.inner,
            walk: Walk::new(node.place),
            depth: 0,
        }
    }

    /// The node that it is on.
    #[must_use]
    #[inline]
    pub fn node(&self) -> Node<'tree> {
        Node {
            inner: self.inner,
            place: self.walk.at.place,
        }
    }

    /// The id of the current node's field. The node that the cursor was made on has none.
    #[must_use]
    #[inline]
    pub fn field_id(&self) -> Option<NonZeroU16> {
        let field = self.walk.at.place.data().field(self.walk.at.field);
        NonZeroU16::new(field.0).filter(|_| self.depth > 0 && field != NodeData::NO_FIELD)
    }

    /// The name of the current node's field.
    #[must_use]
    #[inline]
    pub fn field_name(&self) -> Option<&'tree str> {
        self.inner
            .grammar
            .field_name(FieldId(self.field_id()?.get()))
    }

    /// How far it is below the node that it was made on.
    #[must_use]
    #[inline]
    pub fn depth(&self) -> u32 {
        self.depth
    }

    /// The current node's index in pre-order. The node that the cursor was made on has 0.
    #[must_use]
    pub fn descendant_index(&self) -> usize {
        self.walk.node_index() as usize
    }

    /// Moves to the first child, if there is one.
    #[inline]
    pub fn goto_first_child(&mut self) -> bool {
        let Stop {
            place, node_offset, ..
        } = self.walk.at;
        let size = place.data().size();
        if size == 0 {
            return false;
        }
        let child = place.at(place.index() + 1);
        if child.data().is_special() {
            return self.enter_child(|_| true).is_some();
        }
        self.walk.above.push(self.walk.at);
        self.walk.at = Stop {
            place: child,
            end: child.index + size as u16,
            field: FieldId::NONE,
            node_offset,
        };
        self.depth += 1;
        true
    }

    /// Moves to the last child, if there is one.
    pub fn goto_last_child(&mut self) -> bool {
        let Some(last) = self.walk.at.place.last_inside() else {
            return false;
        };
        self.walk.down();
        self.walk.at.place = last;
        self.settle_on_last();
        self.depth += 1;
        true
    }

    /// Moves to the parent, unless the cursor is on the node that it was made on.
    #[inline]
    pub fn goto_parent(&mut self) -> bool {
        while self.walk.up() {
            if !self.walk.at.place.data().is_special() {
                self.depth -= 1;
                return true;
            }
        }
        false
    }

    /// Moves to the next sibling, if there is one.
    #[inline]
    pub fn goto_next_sibling(&mut self) -> bool {
        let Stop { place, end, .. } = self.walk.at;
        let next = place.block.after(place.index());
        if next < end.into() {
            if !place.block.data(next).is_special() {
                self.walk.at.place.index = next as u16;
                return true;
            }
        } else if next < place.block.records.len() {
            // Only a run that ends with its block can go on in another.
            return false;
        }
        self.goto_sibling(Self::settle_on_first, |_, Stop { place, end, .. }| {
            let mut rest = place.block.siblings(place.index(), end.into()).skip(1);
            rest.find(|&index| place.at(index).width() > 0)
        })
    }

    /// Moves to the previous sibling, if there is one.
    pub fn goto_previous_sibling(&mut self) -> bool {
        self.goto_sibling(Self::settle_on_last, |container, Stop { place, .. }| {
            let first = if container.data().is_special() {
                0
            } else {
                container.index() + 1
            };
            let before = place.block.siblings(first, place.index());
            before.filter(|&index| place.at(index).width() > 0).last()
        })
    }

    /// Asks `neighbour` for a record beside the current one, then beside each link above it.
    fn goto_sibling(
        &mut self,
        settle: fn(&mut Self),
        neighbour: impl Fn(Place<'tree>, Stop<'tree>) -> Option<usize>,
    ) -> bool {
        let mut step = self.walk.at;
        for height in (0..self.walk.above.len()).rev() {
            let container = self.walk.above[height];
            if let Some(index) = neighbour(container.place, step) {
                self.walk.above.truncate(height + 1);
                self.walk.at = Stop {
                    place: step.place.at(index),
                    ..step
                };
                settle(self);
                return true;
            }
            if !container.place.data().is_special() {
                break;
            }
            step = container;
        }
        false
    }

    /// From a link that holds some node, goes to the first one.
    fn settle_on_first(&mut self) {
        while self.walk.at.place.data().is_special() && self.walk.down() {
            while self.walk.at.place.width() == 0 && self.walk.forward() {}
        }
    }

    /// From a link that holds some node, goes to the last one.
    fn settle_on_last(&mut self) {
        while self.walk.at.place.data().is_special() {
            let last = self.walk.at.place.last_inside();
            let Some(last) = last.filter(|_| self.walk.down()) else {
                return;
            };
            self.walk.at.place = last;
        }
    }

    /// Moves to the first child that `wanted` accepts, along with every link above it. Returns its
    /// index among the children.
    #[inline]
    fn enter_child(&mut self, wanted: impl Fn(Stop<'tree>) -> bool) -> Option<usize> {
        let height = self.walk.above.len();
        if !self.walk.down() {
            return None;
        }
        let mut passed = 0;
        loop {
            let at = self.walk.at;
            let rest = SiblingRun {
                first: at.place,
                end: at.end.into(),
                field: at.field,
            };
            let found = rest.places().find(|&place| {
                let is_found = place.width() > 0 && wanted(Stop { place, ..at });
                passed += if is_found { 0 } else { place.width() as usize };
                is_found
            });
            if let Some(place) = found {
                self.walk.at.place.index = place.index;
                if !place.data().is_special() {
                    self.depth += 1;
                    return Some(passed);
                }
                self.walk.down();
                continue;
            }
            loop {
                self.walk.up();
                if self.walk.above.len() == height {
                    return None;
                }
                if self.walk.forward() {
                    break;
                }
            }
        }
    }

    /// Moves to the node with this [index](Self::descendant_index). If there is none, it moves to
    /// the node that it was made on.
    pub fn goto_descendant(&mut self, descendant_index: usize) {
        let target = narrow(descendant_index);
        let ends_after_target = |stop: Stop<'_>| {
            stop.node_index_at(stop.place.block.after(stop.place.index())) > target
        };
        // It goes up to a record that holds the target. On the way, the target may turn out to come next.
        let mut start = self.walk.node_index();
        while !(start <= target && ends_after_target(self.walk.at)) {
            let is_moved =
                (start < target && self.goto_next_sibling_at(target)) || self.goto_parent();
            if !is_moved {
                return;
            }
            start = self.walk.node_index();
        }
        while self.walk.node_index() != target && self.enter_child(ends_after_target).is_some() {}
    }

    fn goto_next_sibling_at(&mut self, index: u32) -> bool {
        let stop = self.walk.at;
        stop.node_index_at(stop.place.block.after(stop.place.index())) == index
            && self.goto_next_sibling()
    }

    /// Moves to the first child that ends after `index`, and returns its index among the children.
    pub fn goto_first_child_for_byte(&mut self, index: usize) -> Option<usize> {
        self.enter_child(|stop| stop.place.end_byte() > narrow(index))
    }

    /// Moves to the first child that ends after `point`, and returns its index among the children.
    pub fn goto_first_child_for_point(&mut self, point: Point) -> Option<usize> {
        // The point is turned into an offset once for each block on the way.
        let known = Cell::new((std::ptr::null(), 0));
        self.enter_child(|Stop { place, .. }| {
            if !std::ptr::eq(known.get().0, place.block) {
                known.set((place.block, place.offset_past(point.into())));
            }
            place.block.end(place.index()) >= known.get().1
        })
    }

    /// Starts over, as a cursor made on `node`.
    pub fn reset(&mut self, node: Node<'tree>) {
        self.inner = node.inner;
        self.walk.reset(node.place);
        self.depth = 0;
    }

    /// Becomes a copy of another cursor, keeping its own memory.
    pub fn reset_to(&mut self, cursor: &Self) {
        self.inner = cursor.inner;
        self.walk.at = cursor.walk.at;
        self.walk.above.clone_from(&cursor.walk.above);
        self.depth = cursor.depth;
    }
}
