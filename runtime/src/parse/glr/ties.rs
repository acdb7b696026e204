//! Decides between two derivations that rank the same, by their shapes, as Tree-sitter does.
//!
//! The first difference in pre-order decides. In nested ambiguity that lies ever deeper, below nodes
//! that were compared a level ago. So long comparisons are remembered, which keeps the whole linear.

use std::cmp::Ordering;
use std::collections::HashMap;

use super::forest::{Content, Forest, ForestId, NeedsShape};
use crate::language::{ERROR, Grammar};

/// Only pairs whose first node has more visible nodes than this are remembered.
const SMALL_NODE: i32 = if cfg!(feature = "tiny-blocks") { 1 } else { 24 };
/// With this many, all are forgotten.
const MOST_REMEMBERED: usize = 1 << 18;

#[derive(Default)]
pub(super) struct Ties {
    known: HashMap<(ForestId, ForestId), Ordering>,
    /// The pairs around the one being compared, each with how many of its children have been.
    open: Vec<((ForestId, ForestId), usize)>,
}

impl Ties {
    /// Forgets all, since the nodes' ids have become void.
    #[inline]
    pub fn clear(&mut self) {
        if !self.known.is_empty() {
            self.known = HashMap::new();
        }
    }

    /// Whether `later` beats `earlier`.
    pub fn later_wins(
        &mut self,
        (grammar, forest): (&Grammar, &Forest),
        earlier: ForestId,
        later: ForestId,
    ) -> Result<bool, NeedsShape> {
        if forest[earlier].has_error {
            return Ok(true);
        }
        if self.known.len() > MOST_REMEMBERED {
            self.known.clear();
        }
        self.open.clear();
        let mut order = self.enter((grammar, forest), (earlier, later))?;
        while let Some((pair, done)) = self.open.last_mut() {
            let (left, right) = (forest.children_of(pair.0), forest.children_of(pair.1));
            if order.is_eq() && *done < left.len() {
                let children = (left[*done], right[*done]);
                *done += 1;
                order = self.enter((grammar, forest), children)?;
                continue;
            }
            if forest[pair.0].nodes > SMALL_NODE {
                self.known.insert(*pair, order);
            }
            self.open.pop();
        }
        Ok(order.is_gt())
    }

    /// Compares two nodes but for their children. If those are to decide, the pair is left open.
    fn enter(
        &mut self,
        (grammar, forest): (&Grammar, &Forest),
        (a, b): (ForestId, ForestId),
    ) -> Result<Ordering, NeedsShape> {
        let (x, y) = (&forest[a], &forest[b]);
        let is_token = grammar.is_token(x.symbol) || x.symbol == ERROR;
        let order = match (x.content, y.content) {
            _ if a == b || x.symbol != y.symbol => return Ok(x.symbol.cmp(&y.symbol)),
            (Content::Branch { .. }, Content::Branch { .. }) => forest
                .children_of(a)
                .len()
                .cmp(&forest.children_of(b).len()),
            _ if is_token => return Ok(Ordering::Equal),
            _ => return Err(NeedsShape(x.start.min(y.start))),
        };
        if order.is_eq() {
            if x.nodes > SMALL_NODE
                && let Some(&known) = self.known.get(&(a, b))
            {
                return Ok(known);
            }
            self.open.push(((a, b), 0));
        }
        Ok(order)
    }
}
