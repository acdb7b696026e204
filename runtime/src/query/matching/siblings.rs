//! The children of a node from some place on, for a look past where the scan is.

use smallvec::SmallVec;
use treewright_tables::FieldId;

use super::trail::is_under;
use crate::query::syntax::Test;
use crate::tree::Node;
use crate::tree::place::Run;
use crate::tree::record::Facts;

/// It gives each node with its field.
#[derive(Clone)]
pub(super) struct Siblings<'t> {
    /// Any node of the tree.
    pub tree: Node<'t>,
    pub run: Run<'t>,
    /// The links that lead to `run`, from the outermost, each with the run that follows it.
    pub links: SmallVec<[(Facts, Run<'t>); 2]>,
}

impl<'t> Siblings<'t> {
    pub fn inside(parent: Node<'t>) -> Self {
        Self {
            tree: parent,
            run: parent.place.inside(0),
            links: SmallVec::new(),
        }
    }

    pub fn has_named(&self) -> bool {
        self.clone().any(|(node, _)| node.is_named())
    }

    /// Whether the node that it gave last passes a test.
    pub fn fits(&self, test: &Test, node: Node<'t>, field: FieldId) -> bool {
        let (grammar, facts) = (node.grammar(), node.place.facts());
        let links = self.links.iter().rev().map(|&(link, _)| link);
        test.kinds.admit(grammar.kind(facts.kind))
            && (test.field == 0 || test.field == field)
            && (test.supertype == 0 || is_under(grammar, test.supertype, facts, links))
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
            let facts = place.facts();
            if !facts.is_special() {
                return Some((self.tree.at(place), facts.field(self.run.field)));
            }
            if place.linked().is_some() {
                self.links.push((facts, self.run));
                self.run = place.inside(self.run.field);
            }
        }
    }
}
