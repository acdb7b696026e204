//! Getting from a node to its children, siblings and parent.

use std::num::NonZeroU16;

use super::place::{Choice, Place, SiblingRun};
use super::record::NodeData;
use super::{Node, TreeCursor};

use crate::ids::FieldId;
use crate::language::provenance::Tag;
use crate::position::narrow;

/// Which nodes a search counts.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Among {
    All,
    /// A search for these looks into an anonymous node's children too, one level down.
    Named,
}

impl<'tree> Node<'tree> {
    #[inline(always)]
    fn child_run(&self) -> SiblingRun<'tree> {
        self.place.children()
    }

    /// How many children it has.
    #[must_use]
    #[inline]
    pub fn child_count(&self) -> u32 {
        self.child_run().places().map(Place::width).sum()
    }

    /// How many named children it has.
    #[must_use]
    #[inline]
    pub fn named_child_count(&self) -> usize {
        let named = |place: Place<'_>| match place.linked() {
            Some(block) => block.counts.named,
            None => self.is_among(place, Among::Named).into(),
        };
        self.child_run().places().map(named).sum::<u32>() as usize
    }

    /// Its child at an index from 0. To visit them all, [`Self::children`] is faster.
    #[must_use]
    #[inline]
    pub fn child(&self, i: u32) -> Option<Self> {
        self.nth_child(i, Among::All)
            .map(|(place, _)| self.at(place))
    }

    /// Its named child at an index from 0.
    #[must_use]
    #[inline]
    pub fn named_child(&self, i: u32) -> Option<Self> {
        self.nth_child(i, Among::Named)
            .map(|(place, _)| self.at(place))
    }

    /// The field of the child at this index.
    #[must_use]
    #[inline]
    pub fn field_name_for_child(&self, child_index: u32) -> Option<&'tree str> {
        self.grammar()
            .field_name(self.nth_child(child_index, Among::All)?.1)
    }

    /// The field of the named child at this index.
    #[must_use]
    pub fn field_name_for_named_child(&self, named_child_index: u32) -> Option<&'tree str> {
        self.grammar()
            .field_name(self.nth_child(named_child_index, Among::Named)?.1)
    }

    #[inline(always)]
    pub(crate) fn nth_child(
        &self,
        mut index: u32,
        among: Among,
    ) -> Option<(Place<'tree>, FieldId)> {
        self.child_run().find(&mut |place| {
            let count = self.count(place, among);
            if index >= count {
                index -= count;
                Choice::Skip
            } else if self.is_among(place, among) {
                Choice::Take
            } else {
                Choice::Enter
            }
        })
    }

    #[inline(always)]
    pub(super) fn is_among(&self, place: Place<'_>, among: Among) -> bool {
        let data = place.data();
        !data.is_special() && (among == Among::All || self.grammar().kind(data.kind).named)
    }

    /// Takes a record that counts, and enters one that holds any that do.
    #[inline(always)]
    fn choose(&self, place: Place<'_>, among: Among) -> Choice {
        if self.is_among(place, among) {
            Choice::Take
        } else if self.count(place, among) > 0 {
            Choice::Enter
        } else {
            Choice::Skip
        }
    }

    /// How many nodes that count a record is or holds.
    #[inline(always)]
    fn count(&self, place: Place<'_>, among: Among) -> u32 {
        match among {
            Among::All => place.width(),
            Among::Named if !place.data().is_special() && !place.data().is_branch() => {
                self.is_among(place, among).into()
            }
            Among::Named => {
                place
                    .block
                    .count_one(self.grammar(), place.index())
                    .named_within
            }
        }
    }

    /// Its first child with this field.
    #[must_use]
    pub fn child_by_field_name(&self, field_name: impl AsRef<[u8]>) -> Option<Self> {
        self.child_by_field_id(
            self.inner
                .grammar
                .field_for_name(field_name.as_ref())?
                .get(),
        )
    }

    /// Its first child with this field.
    #[must_use]
    #[inline]
    pub fn child_by_field_id(&self, field_id: u16) -> Option<Self> {
        let field_id = FieldId(field_id);
        if field_id == FieldId::NONE || field_id >= NodeData::NO_FIELD {
            return None;
        }
        let mut is_inside_field = false;
        let (place, _) = self.child_run().find(&mut |place| {
            let data = place.data();
            let has_other_field = data.own_field() != FieldId::NONE && !data.is_closed_to_labels();
            is_inside_field |= data.own_field() == field_id
                || (has_other_field
                    && self
                        .grammar()
                        .provenances
                        .tags(data.provenance)
                        .contains(&Tag::OuterField(field_id)));
            match place.linked() {
                _ if is_inside_field => {
                    let choice = self.choose(place, Among::All);
                    is_inside_field = !matches!(choice, Choice::Skip);
                    choice
                }
                Some(block) if block.fields & field_id.bit() != 0 => Choice::Enter,
                _ => Choice::Skip,
            }
        })?;
        Some(self.at(place))
    }

    /// Its children, in order. `cursor` is reset to this node and then moved along them.
    pub fn children<'cursor>(
        &self,
        cursor: &'cursor mut TreeCursor<'tree>,
    ) -> impl ExactSizeIterator<Item = Node<'tree>> + use<'cursor, 'tree> {
        let mut children = each_child(*self, cursor).map(|(node, _)| node);
        let this = *self;
        (0..self.child_count()).map(move |_| children.next().unwrap_or(this))
    }

    /// Its named children, in order.
    pub fn named_children<'cursor>(
        &self,
        cursor: &'cursor mut TreeCursor<'tree>,
    ) -> impl ExactSizeIterator<Item = Node<'tree>> + use<'cursor, 'tree> {
        let mut children = each_child(*self, cursor)
            .map(|(node, _)| node)
            .filter(Node::is_named);
        let this = *self;
        (0..self.named_child_count()).map(move |_| children.next().unwrap_or(this))
    }

    /// Its children with this field, in order.
    pub fn children_by_field_name<'cursor>(
        &self,
        field_name: &str,
        cursor: &'cursor mut TreeCursor<'tree>,
    ) -> impl Iterator<Item = Node<'tree>> + use<'cursor, 'tree> {
        let wanted = self.inner.grammar.field_for_name(field_name.as_ref());
        each_child(*self, cursor)
            .filter(move |(_, field)| field.is_some() && *field == wanted)
            .map(|(node, _)| node)
    }

    /// Its children with this field, in order.
    pub fn children_by_field_id<'cursor>(
        &self,
        field_id: NonZeroU16,
        cursor: &'cursor mut TreeCursor<'tree>,
    ) -> impl Iterator<Item = Node<'tree>> + use<'cursor, 'tree> {
        each_child(*self, cursor)
            .filter(move |(_, field)| *field == Some(field_id))
            .map(|(node, _)| node)
    }

    /// The node that it is a child of.
    #[must_use]
    pub fn parent(&self) -> Option<Self> {
        let mut place = self.inner.container(self.place)?;
        while place.data().is_special() {
            place = self.inner.container(place)?;
        }
        Some(self.at(place))
    }

    /// Its child that is, or holds, `descendant`.
    #[must_use]
    pub fn child_with_descendant(&self, descendant: Self) -> Option<Self> {
        if std::ptr::eq(self.place.block, descendant.place.block) {
            let (index, run) = (descendant.place.index(), self.child_run());
            let holds = |child: &Place<'_>| {
                (child.index()..child.block.after(child.index())).contains(&index)
            };
            return run.places().find(holds).map(|child| self.at(child));
        }
        let range = descendant.byte_range();
        if !range.is_empty()
            && let Some(child) = self.first_child_for_byte(range.start)
            && child.start_byte() <= range.start
            && child.end_byte() >= range.end
            && child.byte_range() != range
        {
            return Some(child);
        }
        // Positions do not settle it: several nodes may share this range, or touch it.
        let mut child = descendant;
        while child.start_byte() >= self.start_byte() && child.end_byte() <= self.end_byte() {
            let parent = child.parent()?;
            if parent == *self {
                return Some(child);
            }
            child = parent;
        }
        None
    }

    /// The sibling after it. Zero-width siblings at its very end are passed over.
    #[must_use]
    pub fn next_sibling(&self) -> Option<Self> {
        self.following(Among::All)
    }

    /// The first named sibling after it. Zero-width siblings at its very end are passed over.
    #[must_use]
    pub fn next_named_sibling(&self) -> Option<Self> {
        self.following(Among::Named)
    }

    /// The sibling before it.
    #[must_use]
    pub fn prev_sibling(&self) -> Option<Self> {
        self.preceding(Among::All)
    }

    /// The last named sibling before it.
    #[must_use]
    pub fn prev_named_sibling(&self) -> Option<Self> {
        self.preceding(Among::Named)
    }

    fn following(&self, among: Among) -> Option<Self> {
        self.search_siblings(|run, place, end| {
            let rest = SiblingRun {
                first: place.at(place.block.after(place.index())),
                ..run
            };
            let choose = &mut |next: Place<'tree>| match next.end_byte() > end {
                true => self.choose(next, among),
                false => Choice::Skip,
            };
            rest.find(choose).map(|(found, _)| found)
        })
    }

    fn preceding(&self, among: Among) -> Option<Self> {
        self.search_siblings(|run, place, _| {
            SiblingRun {
                end: place.index(),
                ..run
            }
            .find_last(&mut |previous| self.choose(previous, among))
        })
    }

    /// Calls `search` with the run that holds this node, then with the run that holds the link to
    /// that one, and so on up to the parent, each time with the record that the node is under, and the
    /// node's end. A node that `edit` has moved gets back to the tree's own positions at the first link.
    fn search_siblings(
        &self,
        search: impl Fn(SiblingRun<'tree>, Place<'tree>, u32) -> Option<Place<'tree>>,
    ) -> Option<Self> {
        let (mut place, mut end) = (self.place, self.place.end_byte());
        loop {
            if let Some(parent) = place.block.parent(place.index()) {
                return search(place.at(parent).inside(FieldId::NONE), place, end)
                    .map(|found| self.at(found));
            }
            let run = SiblingRun {
                first: place.at(0),
                end: place.block.records.len(),
                field: FieldId::NONE,
            };
            if let Some(found) = search(run, place, end) {
                return Some(self.at(found));
            }
            let link = self.inner.container(place.at(0))?;
            end = end.wrapping_sub(place.byte).wrapping_add(link.start_byte());
            place = link;
        }
    }

    /// Its first child that ends after `byte`.
    #[must_use]
    pub fn first_child_for_byte(&self, byte: usize) -> Option<Self> {
        self.first_child_after(narrow(byte), Among::All)
    }

    /// Its first named child that ends after `byte`.
    #[must_use]
    pub fn first_named_child_for_byte(&self, byte: usize) -> Option<Self> {
        self.first_child_after(narrow(byte), Among::Named)
    }

    fn first_child_after(&self, byte: u32, among: Among) -> Option<Self> {
        let choose = &mut |place| self.choose(place, among);
        let (place, _) = self.child_run().find_past(byte.checked_add(1)?, choose)?;
        Some(self.at(place))
    }
}

/// The children of `node` with their fields. The cursor is always one child ahead, or on the last.
fn each_child<'cursor, 'tree>(
    node: Node<'tree>,
    cursor: &'cursor mut TreeCursor<'tree>,
) -> impl Iterator<Item = (Node<'tree>, Option<NonZeroU16>)> + use<'cursor, 'tree> {
    cursor.reset(node);
    let mut has_more = cursor.goto_first_child();
    std::iter::from_fn(move || {
        let child = has_more.then(|| (cursor.node(), cursor.field_id()))?;
        has_more = cursor.goto_next_sibling();
        Some(child)
    })
}
