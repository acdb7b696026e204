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
pub(in super::super) struct Lists<'t> {
    cells: Vec<Cell>,
    nodes: Vec<Node<'t>>,
}

impl<'t> Lists<'t> {
    pub fn clear(&mut self) {
        self.cells.clear();
        self.nodes.clear();
    }

    /// How many captures are stored, those of dead lists included.
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// Drops all but these lists, and gives them their new ids.
    pub fn keep_only(&mut self, mut lists: Vec<&mut ListId>) {
        // By old id: first whether the cell is live, and then its new id. Cells only refer to earlier ones.
        let mut ids = vec![EMPTY; self.cells.len() + 1];
        lists.iter().for_each(|list| ids[**list as usize] = 1);
        for (index, cell) in self.cells.iter().enumerate().rev() {
            ids[cell.previous as usize] |= ids[index + 1];
        }
        ids[EMPTY as usize] = EMPTY;
        let old = std::mem::take(self);
        for (index, mut cell) in old.cells.into_iter().enumerate() {
            if ids[index + 1] != EMPTY {
                cell.node = self.number(old.nodes[cell.node as usize]);
                (cell.previous, cell.jump) = (ids[cell.previous as usize], ids[cell.jump as usize]);
                self.cells.push(cell);
                ids[index + 1] = self.cells.len() as ListId;
            }
        }
        lists
            .iter_mut()
            .for_each(|list| **list = ids[**list as usize]);
    }

    /// An index into `nodes`.
    #[inline]
    fn number(&mut self, node: Node<'t>) -> u32 {
        if self.nodes.last() != Some(&node) {
            self.nodes.push(node);
        }
        self.nodes.len() as u32 - 1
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
        let node = self.number(node);
        let last = self.cell(list);
        let near = self.cell(last.jump);
        let is_balanced = last.length - near.length == near.length - self.cell(near.jump).length;
        self.cells.push(Cell {
            order,
            node,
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
            let found = self.at_rank(whole, wanted);
            if found.length < wanted.length
                || (found.order, found.rank, found.capture)
                    != (wanted.order, wanted.rank, wanted.capture)
            {
                return false;
            }
            (whole, part) = (found.previous, wanted.previous);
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

    /// The last cell of a list that does not come after `wanted` among the captures of its node.
    fn at_rank(&self, list: ListId, wanted: Cell) -> Cell {
        let mut cell = self.cell(list);
        while cell.order == wanted.order && cell.rank > wanted.rank {
            cell = self.cell(cell.previous);
        }
        cell
    }
}
