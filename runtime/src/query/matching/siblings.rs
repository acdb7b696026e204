//! The children of a node from some place on, for a look past where the scan is.

use smallvec::SmallVec;

use super::ancestors::is_under;
use crate::ids::{FieldId, SymbolId};
use crate::query::syntax::Test;
use crate::tree::Node;
use crate::tree::place::SiblingRun;
use crate::tree::record::NodeData;

/// It gives each node with its field.
#[derive(Clone)]
pub(super) struct Siblings<'t> {
    /// Any node of the tree.
    pub tree: Node<'t>,
    pub run: SiblingRun<'t>,
    /// The links that lead to `run`, from the outermost, each with the run that follows it.
    pub links: SmallVec<[(NodeData, SiblingRun<'t>); 2]>,
}

impl<'t> Siblings<'t> {
    pub fn inside(parent: Node<'t>) -> Self {
        Self {
            tree: parent,
            run: parent.place.inside(FieldId::NONE),
            links: SmallVec::new(),
        }
    }

    pub fn has_named(&self) -> bool {
        self.clone().any(|(node, _)| node.is_named())
    }

    /// Whether the node that it gave last passes a test.
    pub fn fits(&self, test: &Test, node: Node<'t>, field: FieldId) -> bool {
        let (grammar, data) = (node.grammar(), node.place.data());
        let links = self.links.iter().rev().map(|&(link, _)| link);
        test.kinds.admit(grammar.kind(data.kind))
            && (test.field == FieldId::NONE || test.field == field)
            && (test.supertype == SymbolId::NONE || is_under(grammar, test.supertype, data, links))
            && test.admits_inside(node)
            && !(test.is_last && self.has_named())
    }
}

impl<'t> Iterator for Siblings<'t> {
    type Item = (Node<'t>, FieldId);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let Some(place) = self.run.places().next() else {
                self.run = self.links.pop()?.1;
                continue;
            };
            self.run.first = place.at(place.block.after(place.index()));
            let data = place.data();
            if !data.is_special() {
                return Some((self.tree.at(place), data.field(self.run.field)));
            }
            if place.linked().is_some() {
                self.links.push((data, self.run));
                self.run = place.inside(self.run.field);
            }
        }
    }
}
