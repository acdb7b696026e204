//! Where the scan is: the nodes and blocks above it, and what patterns ask about them.

use super::bounds::{Bounds, Standing};
use super::siblings::Siblings;
use crate::ids::{FieldId, SymbolId};
use crate::language::provenance::Tag;
use crate::language::{ERROR, Grammar};
use crate::query::plan::Plan;
use crate::query::syntax::Test;
use crate::tree::Node;
use crate::tree::block::Block;
use crate::tree::place::{Place, SiblingRun};
use crate::tree::record::NodeData;

/// A node that the scan is in.
#[derive(Clone, Copy)]
pub(super) struct Level {
    /// An index into [`Ancestors::blocks`].
    pub block: u32,
    /// How many nodes the scan had seen before it.
    pub order: u32,
    pub index: u16,
    /// The index at which its run of siblings ends.
    pub run_end: u16,
    /// Public.
    pub kind: SymbolId,
    pub field: FieldId,
    pub standing: Standing,
    /// Whether a partial match has business among its children.
    pub is_watched: bool,
}

/// A block that the scan is in.
#[derive(Clone, Copy)]
pub(super) struct Entered<'t> {
    pub first: Place<'t>,
    /// The depth of its top-level nodes.
    pub depth: usize,
    /// The field that the links above pass down to them.
    pub field: FieldId,
    /// The index of the link to it, and where that link's run ends.
    pub link: u16,
    pub link_run_end: u16,
}

pub(super) struct Ancestors<'t> {
    root: Node<'t>,
    pub blocks: Vec<Entered<'t>>,
    /// By depth. The node that the run is on has depth 1, under a level that stands for no node.
    pub levels: Vec<Level>,
    /// The next record of the last block, and where its run ends.
    pub index: usize,
    pub end: usize,
    pub order: u32,
}

impl<'t> Ancestors<'t> {
    pub fn new(root: Node<'t>) -> Self {
        let (mut blocks, mut levels) = (Vec::with_capacity(8), Vec::with_capacity(32));
        blocks.push(Entered {
            first: root.place,
            depth: 1,
            field: FieldId::NONE,
            link: 0,
            link_run_end: 0,
        });
        levels.push(Level {
            block: 0,
            order: 0,
            index: 0,
            run_end: 0,
            kind: SymbolId::NONE,
            field: FieldId::NONE,
            standing: Standing {
                is_inside: false,
                ..Standing::FREE
            },
            is_watched: false,
        });
        Self {
            root,
            blocks,
            levels,
            index: root.place.index(),
            end: root.place.block.after(root.place.index()),
            order: 0,
        }
    }

    fn grammar(&self) -> &'t Grammar {
        self.root.grammar()
    }

    #[inline]
    pub fn node(&self, place: Place<'t>) -> Node<'t> {
        self.root.at(place)
    }

    #[inline]
    pub fn place(&self, level: &Level) -> Place<'t> {
        self.blocks[level.block as usize]
            .first
            .at(level.index.into())
    }

    /// The depth of the innermost node.
    #[inline]
    pub fn depth(&self) -> usize {
        self.levels.len() - 1
    }

    /// The offset that the scan has come to.
    pub fn position(&self) -> u32 {
        let first = self.blocks[self.blocks.len() - 1].first;
        match self.index < first.block.records.len() {
            true => first.at(self.index).start_byte(),
            false => first.at(self.index - 1).start_byte(),
        }
    }

    /// Goes into the block that the record at `link` leads to, if it is not a hidden leaf.
    pub fn enter(&mut self, link: Place<'t>, inherited: FieldId) {
        if link.linked().is_some() {
            let run = link.inside(inherited);
            self.blocks.push(Entered {
                first: run.first,
                depth: self.levels.len(),
                field: run.field,
                link: link.index,
                link_run_end: self.end as u16,
            });
            (self.index, self.end) = (0, run.end);
        }
    }

    /// Goes back to the record after the link to the last block. False if there is no such link.
    pub fn leave_block(&mut self) -> bool {
        let left = if self.blocks.len() > 1 {
            self.blocks.pop()
        } else {
            None
        };
        left.map(|left| {
            (self.index, self.end) = (usize::from(left.link) + 1, left.link_run_end.into())
        })
        .is_some()
    }

    pub fn reassess(&mut self, bounds: &Bounds, plan: &Plan) {
        for depth in 1..self.levels.len() {
            let (parent, place) = (
                self.levels[depth - 1].standing,
                self.place(&self.levels[depth]),
            );
            self.levels[depth].standing =
                bounds.assess(parent, place, plan.of(place.data().kind), depth);
        }
    }

    /// Whether the node of `level`, which is at `depth`, passes a test.
    #[inline]
    pub fn fits(&self, test: &Test, level: &Level, depth: usize) -> bool {
        test.kinds.admit(self.grammar().kind(level.kind))
            && (test.field == FieldId::NONE || test.field == level.field)
            && (test.is_plain() || self.fits_details(test, level, depth))
    }

    fn fits_details(&self, test: &Test, level: &Level, depth: usize) -> bool {
        let node = self.node(self.place(level));
        (test.supertype == SymbolId::NONE || self.is_under(test.supertype, level, depth))
            && !(test.is_last && self.has_later_named(level, depth))
            && test.admits_inside(node)
    }

    pub fn is_named(&self, level: &Level) -> bool {
        self.grammar().kind(level.kind).named
    }

    /// The blocks that hold a node among their top-level ones, from the innermost, each with the
    /// place of the link to it.
    fn links_above(
        &self,
        level: &Level,
        depth: usize,
    ) -> impl Iterator<Item = (&Entered<'t>, Place<'t>)> {
        (self.blocks[..=level.block as usize].windows(2).rev())
            .take_while(move |pair| pair[1].depth == depth)
            .map(|pair| (&pair[1], pair[0].first.at(pair[1].link.into())))
    }

    fn is_under(&self, supertype: SymbolId, level: &Level, depth: usize) -> bool {
        let links = self.links_above(level, depth).map(|(_, link)| link.data());
        depth > 1 && is_under(self.grammar(), supertype, self.place(level).data(), links)
    }

    /// The nodes at `depth` that the scan has yet to reach under their parent, which is one of the
    /// ancestors.
    pub fn siblings_ahead(&self, depth: usize) -> Siblings<'t> {
        let run = |number: usize, index: usize, end: usize| {
            let entered = &self.blocks[number];
            SiblingRun {
                first: entered.first.at(index),
                end,
                field: if entered.depth == depth {
                    entered.field
                } else {
                    FieldId::NONE
                },
            }
        };
        let (mut number, index, end) = match self.levels.get(depth) {
            Some(level) => {
                let after = self.place(level).block.after(level.index.into());
                (level.block as usize, after, level.run_end.into())
            }
            None => (self.blocks.len() - 1, self.index, self.end),
        };
        let mut siblings = Siblings {
            tree: self.root,
            run: run(number, index, end),
            links: Default::default(),
        };
        while number > 0 && self.blocks[number].depth == depth {
            let entered = &self.blocks[number];
            number -= 1;
            let link = usize::from(entered.link);
            let data = self.blocks[number].first.block.data(link);
            (siblings.links).push((data, run(number, link + 1, entered.link_run_end.into())));
        }
        siblings.links.reverse();
        siblings
    }

    /// Whether some later record among a node's siblings is wanted. `is_wanted` also gets the field
    /// that links pass down to the record.
    #[inline]
    fn has_later(
        &self,
        level: &Level,
        depth: usize,
        is_wanted: impl Fn(&Block, usize, FieldId) -> bool,
    ) -> bool {
        let (mut number, mut index, mut end) = (level.block as usize, level.index, level.run_end);
        loop {
            let entered = &self.blocks[number];
            let (block, is_top_level) = (entered.first.block, entered.depth == depth);
            let inherited = if is_top_level {
                entered.field
            } else {
                FieldId::NONE
            };
            let mut later = block.siblings(block.after(index.into()), end.into());
            if later.any(|sibling| is_wanted(block, sibling, inherited)) {
                return true;
            }
            if !is_top_level || number == 0 {
                return false;
            }
            (number, index, end) = (number - 1, entered.link, entered.link_run_end);
        }
    }

    pub fn has_later_sibling(&self, level: &Level, depth: usize) -> bool {
        self.has_later(level, depth, |block, index, _| {
            let data = block.data(index);
            !data.is_special()
                || block
                    .linked(data)
                    .is_some_and(|inner| inner.counts.children > 0)
        })
    }

    pub fn has_later_named(&self, level: &Level, depth: usize) -> bool {
        self.has_later(level, depth, |block, index, _| {
            block.count_one(self.grammar(), index).named > 0
        })
    }

    /// Whether a later sibling may have the same field. It errs towards yes.
    pub fn has_later_in_field(&self, level: &Level, depth: usize) -> bool {
        self.has_later(level, depth, |block, index, inherited| {
            let data = block.data(index);
            data.field(inherited) == level.field
                || block
                    .linked(data)
                    .is_some_and(|inner| inner.fields & level.field.bit() != 0)
        })
    }
}

/// Whether a node stands under a supertype. `links` are those between it and its parent, from the innermost.
pub(super) fn is_under(
    grammar: &Grammar,
    supertype: SymbolId,
    node: NodeData,
    links: impl Iterator<Item = NodeData>,
) -> bool {
    if node.kind == ERROR {
        return false;
    }
    for data in std::iter::once(node).chain(links) {
        if (grammar.provenances.tags(data.provenance)).contains(&Tag::Supertype(supertype)) {
            return true;
        }
        if data.is_closed_to_labels() {
            break;
        }
    }
    false
}
