//! Finds precedences under which each winner outranks its loser.
//!
//! A production reads best with one precedence throughout, so that is tried first. Positions that
//! outrank each other in a circle must share a level, where associativity decides: a reduction that
//! beats its equals is left-associative, and one that loses to them right-associative. If that
//! cannot be, the circle's productions get a precedence for each position.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::automaton::ProductionId;
use super::compare::{Orders, Point, Position};
use super::original::Cell;
use crate::IndexSet;
use crate::grammar::{Level, Side};

#[derive(Default)]
pub(super) struct Levels {
    /// The productions whose positions are ranked one by one.
    detailed: BTreeSet<ProductionId>,
    levels: FxHashMap<Position, Level>,
}

impl Levels {
    pub fn at(&self, position: Position) -> Option<Level> {
        self.levels.get(&self.node(position)).copied()
    }

    /// The position that stands for all that share its precedence.
    fn node(&self, position: Position) -> Position {
        match position.point == Point::DeadEnd || self.detailed.contains(&position.production) {
            true => position,
            false => Position {
                point: Point::End(0),
                ..position
            },
        }
    }
}

/// The levels, or else the cells whose orders contradict each other.
pub(super) fn solve(orders: &Orders, declared: &[Option<usize>]) -> Result<Levels, Vec<Cell>> {
    let mut levels = Levels::default();
    loop {
        let mut nodes = IndexSet::default();
        let mut number = |position| nodes.insert_full(levels.node(position)).0;
        let edges = Vec::from_iter(orders.keys().map(|&(w, l)| (number(w), number(l))));
        let circle_of = circles(nodes.len(), &edges);

        let mut sides = vec![None; nodes.len()];
        let mut broken = BTreeSet::new();
        let tied = (orders.iter().zip(&edges)).filter(|(_, (w, l))| circle_of[*w] == circle_of[*l]);
        for ((&(winner, loser), _), &(high, low)) in tied.clone() {
            let (reduction, side) = match winner.is_shift() {
                true => (low, Side::Right),
                false => (high, Side::Left),
            };
            let are_reductions = !winner.is_shift() && !loser.is_shift();
            if are_reductions || *sides[reduction].get_or_insert(side) != side {
                broken.insert(circle_of[high]);
            }
        }
        if broken.is_empty() {
            let wanted = |node: usize| declared[nodes[node].production].unwrap_or(1);
            let numbers = rank(&circle_of, &edges, wanted);
            for (node, &position) in nodes.iter().enumerate() {
                let (number, side) = (numbers[circle_of[node]], sides[node]);
                levels.levels.insert(position, Level { number, side });
            }
            return Ok(levels);
        }
        let count = levels.detailed.len();
        let at_fault = (0..nodes.len()).filter(|&node| broken.contains(&circle_of[node]));
        (levels.detailed).extend(at_fault.map(|node| nodes[node].production));
        if levels.detailed.len() == count {
            let tied = tied.filter(|(_, (high, _))| broken.contains(&circle_of[*high]));
            return Err(culprits(tied.map(|(order, _)| order), orders));
        }
    }
}

/// The cells to give up on. Two positions that meet with both results need no help from the rest of
/// their circle, so if there are such, they alone are blamed.
fn culprits<'a>(
    tied: impl Iterator<Item = (&'a (Position, Position), &'a IndexSet<Cell>)> + Clone,
    orders: &Orders,
) -> Vec<Cell> {
    let mutual =
        (tied.clone()).filter(|((winner, loser), _)| orders.contains_key(&(*loser, *winner)));
    let cells = Vec::from_iter(mutual.flat_map(|(_, cells)| cells).copied());
    match cells.is_empty() {
        true => tied.flat_map(|(_, cells)| cells).copied().collect(),
        false => cells,
    }
}

/// Numbers the strongly connected components, so that no edge leads to a lower one (Kosaraju).
fn circles(count: usize, edges: &[(usize, usize)]) -> Vec<usize> {
    let (mut below, mut above) = (vec![Vec::new(); count], vec![Vec::new(); count]);
    for &(high, low) in edges {
        below[high].push(low);
        above[low].push(high);
    }
    let (mut finished, mut is_seen) = (Vec::new(), vec![false; count]);
    for root in 0..count {
        let mut path = Vec::from_iter((!is_seen[root]).then_some(root));
        while let Some(&node) = path.last() {
            is_seen[node] = true;
            match below[node].pop() {
                Some(next) if is_seen[next] => {}
                Some(next) => path.push(next),
                None => finished.extend(path.pop()),
            }
        }
    }
    let mut circle_of = vec![usize::MAX; count];
    for (number, &root) in finished.iter().rev().enumerate() {
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            if circle_of[node] == usize::MAX {
                circle_of[node] = number;
                pending.append(&mut above[node]);
            }
        }
    }
    circle_of
}

/// A number for each circle: the least that it wants, unless it must outrank one as high.
fn rank(
    circle_of: &[usize],
    edges: &[(usize, usize)],
    wanted: impl Fn(usize) -> usize,
) -> Vec<usize> {
    let mut numbers = vec![usize::MAX; circle_of.len()];
    for (node, &circle) in circle_of.iter().enumerate() {
        numbers[circle] = numbers[circle].min(wanted(node));
    }
    let between = edges.iter().map(|&(h, l)| (circle_of[h], circle_of[l]));
    for (high, low) in BTreeSet::from_iter(between).into_iter().rev() {
        if high != low {
            numbers[high] = numbers[high].max(numbers[low] + 1);
        }
    }
    numbers
}
