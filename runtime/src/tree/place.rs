//! A record together with where its block lies, and the ways to get from one to another.

use std::collections::HashMap;
use std::sync::Arc;

use smallvec::SmallVec;

use super::block::Block;
use super::record::NodeData;
use crate::ids::FieldId;
use crate::position::{Edit, Extent, InputEdit, Position};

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

/// A byte or a point, as offsets. Of the offsets at which records start or end, those from `at` on lie at or
/// past it, and those from `past` on lie past it. Comparing with these is quicker than working out points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Threshold {
    pub at: u32,
    pub past: u32,
}

impl Threshold {
    const BEFORE_ALL: Self = Self { at: 0, past: 0 };

    pub const fn of_byte(at: u32) -> Self {
        let past = at.saturating_add(1);
        Self { at, past }
    }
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

    /// [`Self::start`] for a link, which is quicker.
    #[inline]
    pub fn start_of_link(self) -> Position {
        Position {
            byte: self.start_byte(),
            point: self.absolute(self.block.links[usize::from(self.data().detail)].point),
        }
    }

    #[inline(always)]
    fn point_at(self, offset: u32) -> Extent {
        self.absolute(self.block.point(offset))
    }

    /// The point in the text of one that counts from the block's start.
    #[inline(always)]
    fn absolute(self, mut point: Extent) -> Extent {
        if self.pivot != Self::NO_PIVOT {
            point = point.minus(self.origin());
        }
        self.point.plus(point)
    }

    /// The same record, starting where an edit has moved its start to.
    pub fn edited(self, edit: &InputEdit) -> Self {
        let start = Edit::from(edit).move_position(self.start());
        let byte = start.byte.wrapping_sub(self.block.start(self.index()));
        Self {
            byte,
            point: start.point,
            pivot: self.index,
            ..self
        }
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
                first: Self::new(block, self.start_of_link()),
                end: block.records.len(),
                field: self.data().field(field),
            },
            None => self.children(),
        }
    }

    /// The children of a record that is no link.
    #[inline(always)]
    pub fn children(self) -> SiblingRun<'t> {
        SiblingRun {
            first: self.at(self.index() + 1),
            end: self.block.after(self.index()),
            field: FieldId::NONE,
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

    /// Searches down from this record's block for the link to a wanted block, which has some `height` and
    /// lies around `byte`. It gives up at once in a very high tree, where an index is cheaper.
    pub fn link_to(
        self,
        byte: u32,
        height: u32,
        is_wanted: &impl Fn(&Block) -> bool,
    ) -> Option<Self> {
        const GREATEST_HEIGHT: u32 = 24;
        if !(height + 1..=GREATEST_HEIGHT).contains(&self.block.height) {
            return None;
        }
        let links = &self.block.links;
        let first = links.partition_point(|link| self.at(link.record.into()).end_byte() < byte);
        let around = links[first..]
            .iter()
            .map(|link| self.at(link.record.into()));
        around
            .take_while(|link| link.start_byte() <= byte)
            // A deletion leaves any number of empty links at one offset.
            .filter(|link| link.start_byte() < link.end_byte())
            .find_map(|link| match is_wanted(link.linked()?) {
                true => Some(link),
                false => link
                    .inside(FieldId::NONE)
                    .first
                    .link_to(byte, height, is_wanted),
            })
    }

    /// The offset in its block from which on the bounds of records lie past `point`.
    pub fn offset_past(self, point: Extent) -> u32 {
        if point < self.point {
            return 0;
        }
        let next = point
            .minus(self.point)
            .saturating_plus(Extent { row: 0, column: 1 });
        self.block
            .lines()
            .offset_at(self.origin().saturating_plus(next))
    }

    /// The point in its block that [`Self::point`] stands for.
    #[inline(always)]
    fn origin(self) -> Extent {
        match self.pivot {
            Self::NO_PIVOT => Extent::default(),
            pivot => self.block.point(self.block.start(pivot.into())),
        }
    }

    /// Where `point` lies among the bounds of this record and of those under it.
    pub fn threshold_at(self, point: Extent) -> Threshold {
        let (mut place, mut start) = (self, self.start_point());
        if point < start {
            return Threshold::BEFORE_ALL;
        }
        let mut origin = self.block.point(self.block.start(self.index()));
        loop {
            let (block, relative) = (place.block, origin.saturating_plus(point.minus(start)));
            let offset = block.lines().offset_at(relative);
            // A block has no lines for the text of its links.
            let next = block
                .links
                .partition_point(|link| block.end(link.record.into()) < offset);
            let link = block
                .links
                .get(next)
                .map(|link| place.at(link.record.into()));
            match link.filter(|link| link.linked().is_some() && block.start(link.index()) < offset)
            {
                Some(link) if link.start_of_link().point <= point => {
                    place = link.inside(FieldId::NONE).first;
                    (start, origin) = (place.point, Extent::default());
                }
                _ => {
                    let (offset, is_beyond) = (offset.min(block.length), offset > block.length);
                    let at = place
                        .byte
                        .wrapping_add(offset)
                        .saturating_add(is_beyond.into());
                    let is_exact = !is_beyond && block.point(offset) == relative;
                    return Threshold {
                        at,
                        past: at.saturating_add(is_exact.into()),
                    };
                }
            }
        }
    }

    /// How many nodes this record stands for, with all their descendants.
    #[inline]
    pub fn node_count(self) -> u32 {
        let before = |index| self.block.nodes_before(index);
        before(self.block.after(self.index())).wrapping_sub(before(self.index()))
    }
}

impl<'t> SiblingRun<'t> {
    #[inline(always)]
    pub fn places(self) -> impl Iterator<Item = Place<'t>> {
        self.first
            .block
            .siblings(self.first.index(), self.end)
            .map(move |index| self.first.at(index))
    }

    /// The first record that `choose` takes, with its field.
    #[inline(always)]
    pub fn find(
        self,
        choose: &mut impl FnMut(Place<'t>) -> Choice,
    ) -> Option<(Place<'t>, FieldId)> {
        self.find_past(0, choose)
    }

    /// The same, among those that end at or past `byte`. Passing over the others is a tight loop.
    #[inline(always)]
    pub fn find_past(
        mut self,
        byte: u32,
        choose: &mut impl FnMut(Place<'t>) -> Choice,
    ) -> Option<(Place<'t>, FieldId)> {
        // Most searches enter nothing, and this loop needs no stack.
        for place in self.places().filter(|place| place.end_byte() >= byte) {
            match choose(place) {
                Choice::Skip => {}
                Choice::Take => return Some((place, place.data().field(self.field))),
                Choice::Enter => {
                    self.first = place.at(place.block.after(place.index()));
                    return self.find_after_entering(place, byte, choose);
                }
            }
        }
        None
    }

    #[inline(never)]
    fn find_after_entering(
        self,
        entered: Place<'t>,
        byte: u32,
        choose: &mut impl FnMut(Place<'t>) -> Choice,
    ) -> Option<(Place<'t>, FieldId)> {
        let take_first = |run: &mut Self| {
            let place = run.places().find(|place| place.end_byte() >= byte)?;
            run.first = place.at(place.block.after(place.index()));
            Some(place)
        };
        let inside = entered.inside(self.field).search(take_first, choose);
        inside.or_else(|| self.search(take_first, choose))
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
    /// The link to the block of `place`, unless that is `root`.
    pub fn find<'t>(&'t self, root: &'t Arc<Block>, place: Place<'t>) -> Option<Place<'t>> {
        if std::ptr::eq(&**root, place.block) {
            return None;
        }
        // A node that was moved by an offset or an edit is not where its tree has it.
        let is_wanted = |block: &Block| std::ptr::eq(block, place.block);
        if let Some(link) = Place::new(root, Position::default()).link_to(
            place.byte,
            place.block.height,
            &is_wanted,
        ) {
            return Some(link);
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
