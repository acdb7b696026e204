//! Turns each pattern into an automaton over nodes.
//!
//! Its states are the pattern's elements, as in Glushkov's construction for regular expressions: a
//! partial match waits for a node that fits one element, and then moves along each of that element's
//! edges. Quantifiers, groups and alternations leave nothing behind but edges, and an anchor is a
//! property of the edges that cross it.

use std::ops::Range;

use super::syntax::{Element, ElementId, Item, Kinds, Shape, Syntax};

/// The most edges that a query may have. A run of n optional items has about n²/2, and a repeated
/// alternation of n branches has n².
pub(super) const MAX_EDGES: usize = 1 << 21;

/// Where an edge leads once the pattern is complete.
pub(super) const COMPLETE: ElementId = ElementId::MAX;

/// Which siblings may come before the node that is waited for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gap {
    Any,
    Anonymous,
    None,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub to: ElementId,
    pub gap: Gap,
    /// Whether it begins another repetition.
    pub repeats: bool,
    /// A bit for each depth of the pattern at which no named sibling may follow the node last matched.
    pub last_at: u128,
}

impl Edge {
    /// Only a repetition makes a new edge without a gap.
    fn new(to: ElementId, gap: Gap) -> Self {
        Self {
            to,
            gap,
            repeats: gap == Gap::None,
            last_at: 0,
        }
    }
}

type Edges = Range<u32>;
const TO_COMPLETE: Edges = 0..1;

#[derive(Clone, Debug, Default)]
pub(super) struct Automaton {
    edges: Vec<Edge>,
    /// For each element, the edges that a node which fits it opens.
    follow: Vec<Edges>,
    /// For each pattern, the edges into it.
    entries: Vec<Edges>,
}

impl Automaton {
    /// The error is the index of the pattern that passes [`MAX_EDGES`].
    pub fn new(syntax: &mut Syntax) -> Result<Self, usize> {
        let mut edges = Vec::with_capacity(syntax.elements.len() + 1);
        edges.push(Edge::new(COMPLETE, Gap::Any));
        let mut builder = Builder {
            edges,
            linked: 0,
            follow: vec![0..0; syntax.elements.len()],
            elements: &mut syntax.elements,
        };
        let mut entries = Vec::with_capacity(syntax.roots.len());
        for (pattern, root) in syntax.roots.iter().enumerate() {
            let into = builder.sequence(std::slice::from_ref(root), 0, TO_COMPLETE);
            entries.push(into.ok_or(pattern)?);
        }
        Ok(Self {
            edges: builder.edges,
            follow: builder.follow,
            entries,
        })
    }

    /// [`COMPLETE`] is followed by itself.
    #[inline]
    pub fn follow(&self, element: ElementId) -> &[Edge] {
        self.slice(self.follow.get(element as usize).unwrap_or(&TO_COMPLETE))
    }

    pub fn entries(&self, pattern: usize) -> &[Edge] {
        self.slice(&self.entries[pattern])
    }

    #[inline]
    fn slice(&self, edges: &Edges) -> &[Edge] {
        &self.edges[edges.start as usize..edges.end as usize]
    }
}

/// Works from the end of a pattern to its start, so that what follows an item is always known.
/// Its methods give `None` past [`MAX_EDGES`].
struct Builder<'a> {
    elements: &'a mut [Element],
    edges: Vec<Edge>,
    follow: Vec<Edges>,
    /// The edges of all elements so far, counting those that they share for each.
    linked: usize,
}

impl Builder<'_> {
    /// Links the items of a sequence to each other and to `next`. Returns the edges into it.
    fn sequence(&mut self, items: &[Item], depth: u8, mut next: Edges) -> Option<Edges> {
        for item in items.iter().rev() {
            self.link(item, depth, next.clone())?;
            let start = self.edges.len();
            self.push_entries(
                item,
                if item.is_anchored {
                    Gap::Anonymous
                } else {
                    Gap::Any
                },
            );
            if item.can_be_empty {
                // An anchor on one side only of an item that matched nothing is void.
                self.push_copies(next, depth, |edge, is_sibling| {
                    if is_sibling && edge.gap == Gap::Anonymous && !item.is_anchored {
                        edge.gap = Gap::Any;
                    }
                });
            }
            next = self.since(start)?;
        }
        Some(next)
    }

    /// Makes `next` follow the elements that `item` can end with.
    fn link(&mut self, item: &Item, depth: u8, mut next: Edges) -> Option<()> {
        if item.repeats {
            let start = self.edges.len();
            self.push_copies(next, depth, |_, _| {});
            self.push_entries(item, Gap::None);
            next = self.since(start)?;
        }
        match item.shape {
            Shape::Group => self.sequence(&item.parts, depth, next).map(drop),
            Shape::Alternation => {
                (item.parts.iter()).try_for_each(|branch| self.link(branch, depth, next.clone()))
            }
            Shape::Node {
                element,
                ends_with_anchor,
            } => {
                let test = &self.elements[element as usize].test;
                self.follow[element as usize] = if !item.parts.is_empty() {
                    self.children(&item.parts, ends_with_anchor, depth + 1, next)?
                } else if test.kinds == Kinds::Any {
                    // The wildcard could have taken an anonymous node itself, so none may intervene.
                    self.changed(next, depth, |edge, _| {
                        if edge.gap == Gap::Anonymous {
                            edge.gap = Gap::None;
                        }
                    })?
                } else {
                    next
                };
                self.linked += self.follow[element as usize].len();
                (self.linked <= MAX_EDGES).then_some(())
            }
        }
    }

    fn children(
        &mut self,
        items: &[Item],
        ends_with_anchor: bool,
        depth: u8,
        mut next: Edges,
    ) -> Option<Edges> {
        let (first, last) = (items.first()?, items.last()?);
        if ends_with_anchor {
            // As in Tree-sitter, each repetition must be last. Between two anchors that could never match a run.
            if !(last.has_repetition() && last.is_anchored) {
                last.each_first(&mut |id| self.elements[id as usize].test.is_last = true);
            }
            if last.has_repetition() || last.can_be_empty {
                next = self.changed(next, depth, |edge, _| edge.last_at |= 1 << depth)?;
            }
        }
        let entries = self.sequence(items, depth, next)?;
        if !(first.is_anchored && first.can_be_empty) {
            return Some(entries);
        }
        // What takes the place of an anchored first child must be the very first.
        let mut own = 0;
        first.each_first(&mut |id| own = id);
        self.changed(entries, depth, |edge, is_sibling| {
            if is_sibling && edge.to > own {
                edge.gap = Gap::None;
            }
        })
    }

    fn push_entries(&mut self, item: &Item, gap: Gap) {
        item.each_first(&mut |id| self.edges.push(Edge::new(id, gap)));
    }

    /// `change` also learns whether the edge leads to an element at `depth`.
    fn push_copies(&mut self, edges: Edges, depth: u8, change: impl Fn(&mut Edge, bool)) {
        for index in edges {
            let mut edge = self.edges[index as usize];
            let target = self.elements.get(edge.to as usize);
            change(
                &mut edge,
                target.is_some_and(|target| target.depth == depth),
            );
            self.edges.push(edge);
        }
    }

    fn changed(
        &mut self,
        edges: Edges,
        depth: u8,
        change: impl Fn(&mut Edge, bool),
    ) -> Option<Edges> {
        let start = self.edges.len();
        self.push_copies(edges, depth, change);
        self.since(start)
    }

    fn since(&self, start: usize) -> Option<Edges> {
        (self.edges.len() <= MAX_EDGES).then_some(start as u32..self.edges.len() as u32)
    }
}
