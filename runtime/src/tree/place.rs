//! A record together with where its block lies, and the ways to get from one to another.

use std::collections::HashMap;
use std::sync::Arc;

use smallvec::SmallVec;

use super::block::Block;
use super::record::NodeData;
use crate::ids::FieldId;
use crate::position::{Extent, Position};

#[derive(Clone, Copy)]
pub(crate) struct Place<'t> {
    pub block: &'t Block,
    /// The offset of the block's start.
    pub byte: u32,
    /// The point of the block's start, or of the `pivot` record's start if there is one.
    pub point: Extent,
    pub index: u16,
    /// The record that `Node::edit` has moved, or [`Self::NO_PIVOT`].
    pub pivot: u16,
}

/// What a search does with a record.
pub(crate) enum Choice {
    Skip,
    /// Look among the nodes that a link stands for, or the children of a node.
    Enter,
    Take,
}

/// The siblings from `first` on, up to the record `end` of its block.
#[derive(Clone, Copy)]
pub(crate) struct SiblingRun<'t> {
    pub first: Place<'t>,
    pub end: usize,
    /// The field that the links above pass down.
    pub field: FieldId,
}

impl<'t> Place<'t> {
    pub const NO_PIVOT: u16 = u16::MAX;

    /// The first record of a block that starts at `start`.
    #[inline]
    pub fn new(block: &'t Block, start: Position) -> Self {
        Self {
            block,
            byte: start.byte,
            point: start.point,
            index: 0,
            pivot: Self::NO_PIVOT,
        }
    }

    #[inline]
    pub fn at(self, index: usize) -> Self {
        Self {
            index: index as u16,
            ..self
        }
    }

    #[inline]
    pub fn index(self) -> usize {
        self.index.into()
    }

    #[inline]
    pub fn data(self) -> NodeData {
        self.block.data(self.index())
    }

    /// The record's address, which no other record of a live tree has.
    #[inline]
    pub fn id(self) -> usize {
        self.block.records.as_ptr().wrapping_add(self.index()) as usize
    }

    #[inline]
    pub fn start_byte(self) -> u32 {
        self.byte.wrapping_add(self.block.start(self.index()))
    }

    #[inline]
    pub fn end_byte(self) -> u32 {
        self.byte.wrapping_add(self.block.end(self.index()))
    }

    #[inline]
    pub fn start_point(self) -> Extent {
        self.point_at(self.block.start(self.index()))
    }

    #[inline]
    pub fn end_point(self) -> Extent {
        self.point_at(self.block.end(self.index()))
    }

    pub fn start(self) -> Position {
        Position {
            byte: self.start_byte(),
            point: self.start_point(),
        }
    }

    pub fn end(self) -> Position {
        Position {
            byte: self.end_byte(),
            point: self.end_point(),
        }
    }

    #[inline(always)]
    fn point_at(self, offset: u32) -> Extent {
        let mut point = self.block.point(offset);
        if self.pivot != Self::NO_PIVOT {
            point = point.minus(self.block.point(self.block.start(self.pivot.into())));
        }
        self.point.plus(point)
    }

    /// The block that this record links to, if it is a link.
    #[inline]
    pub fn linked(self) -> Option<&'t Arc<Block>> {
        self.block.linked(self.data())
    }

    /// The children of a node, or the nodes that a link stands for. `field` is what the links above
    /// this record pass down.
    #[inline]
    pub fn inside(self, field: FieldId) -> SiblingRun<'t> {
        match self.linked() {
            Some(block) => SiblingRun {
                first: Self::new(block, self.start()),
                end: block.records.len(),
                field: self.data().field(field),
            },
            None => SiblingRun {
                first: self.at(self.index() + 1),
                end: self.block.after(self.index()),
                field: FieldId::NONE,
            },
        }
    }

    /// How many nodes this record stands for among its siblings.
    #[inline]
    pub fn width(self) -> u32 {
        if self.data().is_special() {
            self.linked().map_or(0, |block| block.counts.children)
        } else {
            1
        }
    }

    /// The last of the records under this one that stands for any node.
    pub fn last_inside(self) -> Option<Self> {
        self.inside(FieldId::NONE)
            .places()
            .filter(|it| it.width() > 0)
            .last()
    }

    /// How many nodes this record stands for, with all their descendants.
    pub fn node_count(self) -> u32 {
        let before = |index| self.block.nodes_before(index);
        before(self.block.after(self.index())).wrapping_sub(before(self.index()))
    }
}

impl<'t> SiblingRun<'t> {
    pub fn places(self) -> impl Iterator<Item = Place<'t>> {
        self.first
            .block
            .siblings(self.first.index(), self.end)
            .map(move |index| self.first.at(index))
    }

    /// The first record that `choose` takes, with its field.
    #[inline]
    pub fn find(
        self,
        choose: &mut impl FnMut(Place<'t>) -> Choice,
    ) -> Option<(Place<'t>, FieldId)> {
        let take_first = |run: &mut Self| {
            let place = run.places().next()?;
            run.first = place.at(place.block.after(place.index()));
            Some(place)
        };
        self.search(take_first, choose)
    }

    /// The last record that `choose` takes.
    pub fn find_last(self, choose: &mut impl FnMut(Place<'t>) -> Choice) -> Option<Place<'t>> {
        let take_last = |run: &mut Self| {
            let place = run.places().last()?;
            run.end = place.index();
            Some(place)
        };
        self.search(take_last, choose).map(|(place, _)| place)
    }

    /// It does not recurse, since a search among named nodes enters anonymous ones at any depth.
    #[inline(always)]
    fn search(
        mut self,
        take: impl Fn(&mut Self) -> Option<Place<'t>>,
        choose: &mut impl FnMut(Place<'t>) -> Choice,
    ) -> Option<(Place<'t>, FieldId)> {
        let mut outer = SmallVec::<[Self; 8]>::new();
        loop {
            let Some(place) = take(&mut self) else {
                self = outer.pop()?;
                continue;
            };
            match choose(place) {
                Choice::Skip => {}
                Choice::Enter => {
                    outer.push(self);
                    self = place.inside(self.field);
                }
                Choice::Take => return Some((place, place.data().field(self.field))),
            }
        }
    }
}

/// Finds the link that leads to a block. Blocks are shared between trees, so they cannot say.
#[derive(Default)]
pub(crate) struct Uplinks(std::sync::OnceLock<HashMap<usize, Uplink>>);

struct Uplink {
    parent: Arc<Block>,
    start: Position,
    record: u16,
}

impl Uplinks {
    /// In a tree that is no higher, searching down from the root is cheaper than an index.
    const SEARCH_HEIGHT: u32 = 24;

    /// The link to the block of `place`, unless that is `root`.
    pub fn find<'t>(&'t self, root: &'t Arc<Block>, place: Place<'t>) -> Option<Place<'t>> {
        if std::ptr::eq(&**root, place.block) {
            return None;
        }
        if root.height <= Self::SEARCH_HEIGHT {
            // A node that was moved by an offset or an edit is not where its tree has it.
            if let Some(link) = search(Place::new(root, Position::default()), place) {
                return Some(link);
            }
        }
        let uplink = self
            .0
            .get_or_init(|| index(root))
            .get(&address(place.block))?;
        Some(Place::new(&uplink.parent, uplink.start).at(uplink.record.into()))
    }
}

pub(crate) fn address(block: &Block) -> usize {
    std::ptr::from_ref(block).addr()
}

/// It recurses no deeper than [`Uplinks::SEARCH_HEIGHT`].
fn search<'t>(from: Place<'t>, target: Place<'t>) -> Option<Place<'t>> {
    let links = &from.block.links;
    let place = |record: u16| from.at(record.into());
    let first = links.partition_point(|link| place(link.record).end_byte() < target.byte);
    let around = links[first..].iter().map(|link| place(link.record));
    around
        .take_while(|link| link.start_byte() <= target.byte)
        .find_map(|link| {
            let block = link.linked()?;
            if std::ptr::eq(&**block, target.block) {
                return Some(link);
            }
            (block.height > target.block.height)
                .then(|| search(link.inside(FieldId::NONE).first, target))?
        })
}

fn index(root: &Arc<Block>) -> HashMap<usize, Uplink> {
    let mut uplinks = HashMap::new();
    let mut pending = vec![(root, Position::default())];
    while let Some((parent, start)) = pending.pop() {
        for link in &parent.links {
            let Some(block) = &link.block else { continue };
            let record = link.record;
            uplinks.insert(
                address(block),
                Uplink {
                    parent: parent.clone(),
                    start,
                    record,
                },
            );
            pending.push((block, Place::new(parent, start).at(record.into()).start()));
        }
    }
    uplinks
}
