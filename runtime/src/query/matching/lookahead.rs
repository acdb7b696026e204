//! Looks ahead in the tree to see whether a partial match will be completed.
//!
//! The grammar only says which partial matches are likely to be, and a capture that has been shown
//! cannot be taken back. So this runs the rest of the pattern, without captures, on the nodes that the
//! scan has yet to reach.

use smallvec::SmallVec;

use super::ancestors::Ancestors;
use super::bounds::Bounds;
use super::siblings::Siblings;
use crate::query::Query;
use crate::query::automaton::{COMPLETE, Edge, Gap};
use crate::query::syntax::ElementId;

/// How many nodes a run may look ahead at: so many, and so many more for each node scanned. Past that,
/// captures wait until their match is complete.
const MOST_SEEN: usize = 1 << 22;
const SEEN_PER_NODE: usize = 16;

type Edges<'q> = SmallVec<[&'q Edge; 4]>;
type Awaited = SmallVec<[(ElementId, Gap); 4]>;

pub(super) struct Lookahead<'a, 'q, 't> {
    pub query: &'q Query,
    pub bounds: &'a Bounds,
    pub ancestors: &'a Ancestors<'t>,
    /// How many nodes the run has looked ahead at.
    pub seen: &'a mut usize,
}

/// All its methods give `None` where the captures must wait: once too many nodes have been seen, and if
/// the partial match may become several matches that should each show them.
impl<'q, 't> Lookahead<'_, 'q, 't> {
    /// Whether a partial match is completed that waits for `element`, without an anchor, at `depth`.
    pub fn completes(&mut self, element: ElementId, depth: usize) -> Option<bool> {
        let mut level = self.query.element(element).depth;
        let top = depth - usize::from(level);
        let awaited = Awaited::from_slice(&[(element, Gap::Any)]);
        let mut exits = self.search(awaited, self.ancestors.siblings_ahead(depth), level)?;
        loop {
            let is_complete = |edge: &&Edge| edge.to == COMPLETE && edge.last_at == 0;
            if exits.is_empty() || level == 0 || exits.iter().any(is_complete) {
                return Some(!exits.is_empty());
            }
            level -= 1;
            let siblings = self.ancestors.siblings_ahead(top + usize::from(level));
            exits = self.resume(exits, siblings, level)?;
        }
    }

    /// Follows edges into `siblings`, which are at `level` of the pattern. Gives the edges that lead on
    /// to an outer level or to the end.
    fn resume(&mut self, edges: Edges<'q>, siblings: Siblings<'t>, level: u8) -> Option<Edges<'q>> {
        let (mut awaited, mut exits) = (Awaited::new(), Edges::new());
        self.sort(edges, &siblings, level, &mut awaited, &mut exits);
        exits.extend(self.search(awaited, siblings, level)?);
        Some(exits)
    }

    /// Gives the edges out of `level` that `siblings` lead to.
    fn search(
        &mut self,
        mut awaited: Awaited,
        mut siblings: Siblings<'t>,
        level: u8,
    ) -> Option<Edges<'q>> {
        let most_seen = MOST_SEEN + SEEN_PER_NODE * self.ancestors.order as usize;
        let mut exits = Edges::new();
        let mut fitted = SmallVec::<[ElementId; 4]>::new();
        while !awaited.is_empty()
            && let Some((node, field)) = siblings.next()
        {
            if *self.seen >= most_seen {
                return None;
            }
            *self.seen += 1;
            if self.bounds.is_restricted && !self.bounds.containing.contains(node.place) {
                continue;
            }
            let mut taken = Edges::new();
            for &(element, _) in &awaited {
                if siblings.fits(&self.query.element(element).test, node, field) {
                    if !fitted.contains(&element) {
                        fitted.push(element);
                    } else if !self.query.shares_early_captures(element) {
                        return None;
                    } else if !exits.is_empty() {
                        return Some(exits);
                    }
                    let edges = Edges::from_iter(self.query.automaton.follow(element));
                    taken.extend(match self.query.element(element).end > element + 1 {
                        true => self.enter(edges, Siblings::inside(node), level + 1)?,
                        false => edges,
                    });
                }
            }
            awaited.retain(|&mut (element, gap)| {
                (gap == Gap::Any || (gap == Gap::Anonymous && !node.is_named()))
                    && (self.query.tries_every_fit[element as usize] || !fitted.contains(&element))
            });
            self.sort(taken, &siblings, level, &mut awaited, &mut exits);
        }
        Some(exits)
    }

    /// Like [`Self::resume`] for all of a node's children, of which none has been matched.
    fn enter(&mut self, edges: Edges<'q>, children: Siblings<'t>, level: u8) -> Option<Edges<'q>> {
        let (inward, mut exits): (Edges<'q>, Edges<'q>) =
            (edges.into_iter()).partition(|edge| self.leads_to(edge, level));
        let awaited = inward.iter().map(|edge| (edge.to, edge.gap)).collect();
        exits.extend(self.search(awaited, children, level)?);
        Some(exits)
    }

    /// Parts the edges from the node before `later` into those that stay at `level` and those that do not.
    fn sort(
        &self,
        edges: Edges<'q>,
        later: &Siblings<'t>,
        level: u8,
        awaited: &mut Awaited,
        exits: &mut Edges<'q>,
    ) {
        for edge in edges {
            if edge.last_at >> level & 1 != 0 && later.has_named() {
                continue;
            }
            if !self.leads_to(edge, level) {
                exits.push(edge);
            } else if !awaited.contains(&(edge.to, edge.gap)) {
                awaited.push((edge.to, edge.gap));
            }
        }
    }

    fn leads_to(&self, edge: &Edge, level: u8) -> bool {
        edge.to != COMPLETE && self.query.element(edge.to).depth == level
    }
}
