//! The predictor's reductions, which make versions in the GLR engine's order.

use smallvec::{SmallVec, smallvec};

use super::Version;
use super::cache::Question;
use super::graph::{Item, Path};
use super::simulation::Simulation;
use crate::ids::StateId;
use crate::language::packed_action::PackedAction;
use crate::parse::glr::limits::Limits;

type Paths = SmallVec<[Path; 4]>;

impl Simulation<'_, '_> {
    /// What a version becomes by a reduction that has only one way back, if this one has. It stops
    /// running if it merges with another.
    #[inline(always)]
    pub fn reduce_in_place(
        &mut self,
        index: usize,
        version: &Version,
        action: PackedAction,
    ) -> Option<Option<Version>> {
        let (path, 0) = self.only_path(version.top, action.child_count())? else {
            return Some(None);
        };
        let mut new = self.reduced(version, action, 0, path)?;
        new.is_running = !self.merges_with_another(&new, index)?;
        Some(Some(new))
    }

    /// Adds a version for each vertex that a reduction leads back to from `version`, which has the place
    /// `index`. Returns the first of those that did not merge with another, if there is one.
    #[inline(never)]
    pub fn reduce(
        &mut self,
        index: usize,
        version: &Version,
        action: PackedAction,
        precedence: i32,
    ) -> Option<Option<usize>> {
        let first_new = self.predictor.versions.len();
        let (path, left) = self.only_path(version.top, action.child_count())?;
        let mut paths = smallvec![path];
        if left > 0 {
            self.keep_best_paths(&mut paths, left)?;
        }
        for &path in &paths {
            let new = self.reduced(version, action, precedence, path)?;
            if !self.merges_with_another(&new, index)? {
                self.predictor.versions.push(new);
            }
        }
        Some((self.predictor.versions.len() > first_new).then_some(first_new))
    }

    /// Goes back from a vertex over `count` nodes, or until the way divides. Also returns how many are left.
    #[inline(always)]
    fn only_path(&mut self, vertex: u32, mut count: usize) -> Option<(Path, usize)> {
        let mut path = self.predictor.graph.path_at(vertex);
        while count > 0 && self.predictor.graph.next_edge(path.base).is_none() {
            let edge = path.base;
            self.extend(&mut path, edge)?;
            count -= 1;
        }
        Some((path, count))
    }

    #[inline(always)]
    fn extend(&mut self, path: &mut Path, edge: u32) -> Option<()> {
        if path.base <= self.boundary {
            self.is_regular = false;
            return None;
        }
        self.predictor.graph.extend(path, edge);
        Some(())
    }

    /// Follows all ways on from a path over `count` more nodes. Keeps the one with the most precedence to
    /// each vertex, in the order in which those are found.
    #[inline(never)]
    fn keep_best_paths(&mut self, paths: &mut Paths, count: usize) -> Option<()> {
        for _ in 0..count {
            for index in 0..paths.len() {
                let (from, mut edge) = (paths[index], paths[index].base);
                self.extend(&mut paths[index], edge)?;
                while let Some(next) = self.predictor.graph.next_edge(edge) {
                    let mut other = from;
                    self.extend(&mut other, next)?;
                    paths.push(other);
                    edge = next;
                }
            }
            if paths.len() >= Limits::USUAL.paths {
                return None;
            }
        }
        let mut best = Paths::new();
        for path in paths.iter() {
            if best.iter().any(|known| known.base == path.base) {
                continue;
            }
            let rivals = || paths.iter().filter(|rival| rival.base == path.base);
            let winner = rivals().max_by_key(|rival| rival.precedence)?;
            let mut equals = rivals().filter(|rival| rival.precedence == winner.precedence);
            if equals.nth(1).is_some() {
                return None;
            }
            best.push(*winner);
        }
        if best.len() > 1 {
            self.require_contiguous_above(best.iter().map(|path| path.base).min()?)?;
        }
        *paths = best;
        Some(())
    }

    /// The version that a reduction along `path` makes.
    #[inline(always)]
    fn reduced(
        &mut self,
        version: &Version,
        action: PackedAction,
        precedence: i32,
        path: Path,
    ) -> Option<Version> {
        // With more, the GLR engine would drop the next one.
        if self.predictor.versions.len() > Limits::USUAL.versions_in_round {
            return None;
        }
        let state = self.grammar.goto(self.state_at(path.base), action.symbol());
        if path.base < self.predictor.graph.flat {
            self.note_popped(action, state, path);
        }
        let node = Item {
            action,
            state,
            token: 0,
            children: path.nodes,
            precedence: path.precedence + precedence,
        };
        let top = self.predictor.graph.push(path.base, node, version);
        Some(Version {
            state,
            top,
            ..*version
        })
    }

    /// Notes what a reduction to `state` has learnt of the flat stack, and how far down it has changed that.
    #[inline]
    fn note_popped(&mut self, action: PackedAction, state: StateId, path: Path) {
        let (symbol, above) = (action.symbol(), path.base + 1);
        self.note_frame(
            path.base,
            |depth| Question::Goto { depth, symbol },
            state.into(),
        );
        if above < self.lowest_slot {
            // Adding to a list leaves the stack as it was, so the list does not count as popped.
            let mut extends_list = action.child_count() == 2
                && self.grammar.is_list(symbol)
                && above < self.predictor.graph.flat;
            if extends_list {
                let list = self.state_at(above);
                self.note_frame(above, |depth| Question::State { depth }, list.into());
                extends_list = list == state && self.state_at(path.second) == state;
            }
            self.lowest_slot = self.lowest_slot.min(above + u32::from(extends_list));
        }
    }

    #[inline]
    pub fn state_at(&self, vertex: u32) -> StateId {
        match self.predictor.graph.get(vertex) {
            Some(edge) => edge.state,
            None => self.frames[vertex as usize].state,
        }
    }
}
