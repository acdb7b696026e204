//! Tests on the kind of a node, of its parent or of its ancestors.

use std::collections::HashMap;

use crate::tree::Node;

#[derive(Clone, Debug)]
pub(crate) struct KindTest {
    pub relative: Relative,
    pub kinds: Box<[u16]>,
    /// Unique in its query.
    pub id: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Relative {
    Itself,
    Parent,
    Ancestor,
}

/// By test and node: whether the node or one above it has a wanted kind. It lasts for one run, and keeps
/// a deep tree from being climbed again for each node.
#[derive(Default)]
pub(crate) struct Ancestry {
    known: Option<HashMap<(u32, usize), bool>>,
    climbed: Vec<usize>,
}

impl KindTest {
    pub fn matches(&self, node: Node<'_>, ancestry: &mut Ancestry) -> bool {
        let fits = |node: Node<'_>| self.kinds.contains(&node.kind_id());
        match self.relative {
            Relative::Itself => fits(node),
            Relative::Parent => node.parent().is_some_and(fits),
            Relative::Ancestor => {
                let known = ancestry.known.get_or_insert_default();
                let mut ancestors = std::iter::successors(node.parent(), Node::parent);
                let answer = ancestors.find_map(|ancestor| {
                    let answer = fits(ancestor).then_some(true);
                    let answer = answer.or_else(|| known.get(&(self.id, ancestor.id())).copied());
                    ancestry
                        .climbed
                        .extend(answer.is_none().then(|| ancestor.id()));
                    answer
                });
                let answer = answer.unwrap_or(false);
                known.extend(ancestry.climbed.drain(..).map(|id| ((self.id, id), answer)));
                answer
            }
        }
    }
}
