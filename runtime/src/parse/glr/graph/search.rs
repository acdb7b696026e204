//! Finds the ways back from a vertex.

use std::ops::Range;

use super::{Graph, Vertex, VertexId};
use crate::language::Grammar;
use crate::parse::glr::forest::ForestId;
use crate::parse::stack::Stack;

/// One way back from a vertex.
#[derive(Clone)]
pub(crate) struct Path {
    /// Where it ends, and the vertex just before that.
    pub base: VertexId,
    pub second: VertexId,
    /// Its nodes from left to right, in [`Forest::children`].
    pub nodes: Range<u32>,
}

/// What a search does at a vertex.
pub(crate) enum Course {
    GoOn,
    Stop,
    /// Stop, and keep the path.
    Arrive,
}

#[derive(Clone, Copy)]
pub(super) struct Walker {
    at: VertexId,
    previous: VertexId,
    depth: u32,
    /// The last node passed, in [`Graph::trail`].
    trail: u32,
}

impl Graph {
    /// Puts into `paths` each way back from `head` over `count` nodes and the extras above them.
    /// Those that end at one vertex are adjacent.
    #[inline]
    pub fn pop(
        &mut self,
        grammar: &Grammar,
        stack: &Stack,
        head: VertexId,
        count: u32,
        paths: &mut Vec<Path>,
    ) {
        let first = self.forest.children.len();
        let (mut at, mut previous, mut depth) = (head, head, 0);
        while depth < count {
            self.expand(grammar, stack, at);
            let Vertex {
                below,
                node,
                next_edge,
                ..
            } = self[at];
            if next_edge != VertexId::NONE || below == VertexId::NONE || node == ForestId::NONE {
                self.forest.children.truncate(first);
                let course = |_: &Vertex, depth| {
                    if depth == count {
                        Course::Arrive
                    } else {
                        Course::GoOn
                    }
                };
                return self.search(grammar, stack, head, paths, course);
            }
            self.forest.children.push(node);
            depth += u32::from(!self.forest[node].is_extra);
            (previous, at) = (at, below);
        }
        self.forest.children[first..].reverse();
        paths.clear();
        paths.push(Path {
            base: at,
            second: previous,
            nodes: first as u32..self.forest.children.len() as u32,
        });
    }

    /// Follows all ways back from `head` abreast, as far as `course` says, which is given each
    /// vertex and how many nodes other than extras lie above it.
    pub fn search(
        &mut self,
        grammar: &Grammar,
        stack: &Stack,
        head: VertexId,
        paths: &mut Vec<Path>,
        mut course: impl FnMut(&Vertex, u32) -> Course,
    ) {
        paths.clear();
        self.trail.clear();
        let mut walkers = std::mem::take(&mut self.walkers);
        walkers.push(Walker {
            at: head,
            previous: head,
            depth: 0,
            trail: u32::MAX,
        });
        while !walkers.is_empty() {
            // Those that branch off in this round wait for the next.
            let mut index = 0;
            for _ in 0..walkers.len() {
                let walker = walkers[index];
                let course = course(&self[walker.at], walker.depth);
                match course {
                    Course::GoOn => self.expand(grammar, stack, walker.at),
                    Course::Arrive => self.keep_path(walker, paths),
                    Course::Stop => {}
                }
                if !matches!(course, Course::GoOn) || self[walker.at].below == VertexId::NONE {
                    walkers.remove(index);
                    continue;
                }
                walkers[index] = self.follow(walker, walker.at);
                index += 1;
                let mut edge = self[walker.at].next_edge;
                while edge != VertexId::NONE {
                    self.work += 1;
                    if walkers.len() < self.limits.paths {
                        walkers.push(self.follow(walker, edge));
                    } else {
                        self.has_dropped = true;
                    }
                    edge = self[edge].next_edge;
                }
            }
        }
        self.walkers = walkers;
    }

    fn follow(&mut self, walker: Walker, edge: VertexId) -> Walker {
        let Vertex { below, node, .. } = self[edge];
        let mut next = Walker {
            at: below,
            previous: walker.at,
            depth: walker.depth + 1,
            ..walker
        };
        if node != ForestId::NONE {
            next.depth -= u32::from(self.forest[node].is_extra);
            next.trail = self.trail.len() as u32;
            self.trail.push((node, walker.trail));
        }
        next
    }

    fn keep_path(&mut self, walker: Walker, paths: &mut Vec<Path>) {
        let first = self.forest.children.len() as u32;
        let mut step = walker.trail;
        while let Some(&(node, before)) = self.trail.get(step as usize) {
            self.forest.children.push(node);
            step = before;
        }
        let nodes = first..self.forest.children.len() as u32;
        let place = paths
            .iter()
            .rposition(|path| path.base == walker.at)
            .map_or(paths.len(), |i| i + 1);
        paths.insert(
            place,
            Path {
                base: walker.at,
                second: walker.previous,
                nodes,
            },
        );
    }
}
