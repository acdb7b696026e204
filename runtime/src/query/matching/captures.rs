//! The captures of partial matches, as linked lists that share their beginnings.
//!
//! A partial match forks at almost every node that it takes, so a list is never copied or changed:
//! a fork is one more cell. Each cell also has a *jump* further back, laid out as in Myers's
//! random-access stacks, so that testing whether one list includes another skips what the longer
//! one has in between in logarithmic time.

use std::cmp::Ordering;

use crate::query::QueryCapture;
use crate::query::syntax::ElementId;
use crate::tree::Node;

/// The last cell of a list, counted from 1.
pub(super) type ListId = u32;
pub(super) const EMPTY: ListId = 0;

#[derive(Clone, Copy, Default)]
struct Cell {
    /// The node's place in the scan, which never falls along a list.
    order: u32,
    node: u32,
    element: ElementId,
    capture: u32,
    /// How many captures of the same node come before it.
    rank: u32,
    length: u32,
    previous: ListId,
    jump: ListId,
}

#[derive(Default)]
pub(super) struct Lists<'t> {
    cells: Vec<Cell>,
    nodes: Vec<Node<'t>>,
}

impl<'t> Lists<'t> {
    pub fn clear(&mut self) {
        self.cells.clear();
        self.nodes.clear();
    }

    #[inline]
    fn cell(&self, list: ListId) -> Cell {
        self.cells
            .get((list as usize).wrapping_sub(1))
            .copied()
            .unwrap_or_default()
    }

    pub fn push(
        &mut self,
        list: ListId,
        node: Node<'t>,
        order: u32,
        element: ElementId,
        capture: u32,
    ) -> ListId {
        if self.nodes.last() != Some(&node) {
            self.nodes.push(node);
        }
        let last = self.cell(list);
        let near = self.cell(last.jump);
        let is_balanced = last.length - near.length == near.length - self.cell(near.jump).length;
        self.cells.push(Cell {
            order,
            node: self.nodes.len() as u32 - 1,
            element,
            capture,
            rank: if list != EMPTY && last.order == order {
                last.rank + 1
            } else {
                0
            },
            length: last.length + 1,
            previous: list,
            jump: if is_balanced { near.jump } else { list },
        });
        self.cells.len() as ListId
    }

    /// Writes a list to `captures`, which is empty.
    pub fn read(&self, mut list: ListId, captures: &mut Vec<QueryCapture<'t>>) {
        captures.reserve_exact(self.cell(list).length as usize);
        while list != EMPTY {
            let cell = self.cell(list);
            captures.push(QueryCapture {
                node: self.nodes[cell.node as usize],
                index: cell.capture,
            });
            list = cell.previous;
        }
        captures.reverse();
    }

    /// Whether every capture of `part` is in `whole`. Adds the number of cells compared to `work`.
    pub fn includes(&self, mut whole: ListId, mut part: ListId, work: &mut usize) -> bool {
        while part != EMPTY && part != whole {
            *work += 1;
            let wanted = self.cell(part);
            whole = self.up_to(whole, wanted.order);
            if whole == part {
                break;
            }
            if self.cell(whole).length < wanted.length || !self.ends_with(whole, wanted) {
                return false;
            }
            part = wanted.previous;
        }
        true
    }

    /// Orders two lists by where they part: the earlier branch of the pattern first, then the earlier node.
    pub fn compare(&self, mut left: ListId, mut right: ListId) -> Ordering {
        let mut ordering = Ordering::Equal;
        while left != right {
            let (a, b) = (self.cell(left), self.cell(right));
            if a.length == b.length {
                ordering = (a.element, a.order)
                    .cmp(&(b.element, b.order))
                    .then(ordering);
            }
            left = if a.length >= b.length {
                a.previous
            } else {
                left
            };
            right = if b.length >= a.length {
                b.previous
            } else {
                right
            };
        }
        ordering
    }

    /// The beginning of a list, without the nodes after `order`.
    fn up_to(&self, mut list: ListId, order: u32) -> ListId {
        while self.cell(list).order > order {
            let cell = self.cell(list);
            list = if self.cell(cell.jump).order > order {
                cell.jump
            } else {
                cell.previous
            };
        }
        list
    }

    /// Whether `wanted` is among the captures of a list's last node, and in the same place.
    fn ends_with(&self, mut list: ListId, wanted: Cell) -> bool {
        while list != EMPTY && self.cell(list).order == wanted.order {
            if (self.cell(list).capture, self.cell(list).rank) == (wanted.capture, wanted.rank) {
                return true;
            }
            list = self.cell(list).previous;
        }
        false
    }
}
