//! Files items under the kinds of node that they admit, keeping their order.

use std::ops::Range;

use super::syntax::Kinds;
use crate::language::{ERROR, Kind};
use crate::sort;

pub(super) struct ByKind<T> {
    items: Vec<(Kinds, T)>,
    /// By kind, counted from 1: its first item. `next` chains on the rest.
    first: Vec<u32>,
    next: Vec<u32>,
    wildcards: Vec<u32>,
    /// What anonymous and named kinds without items of their own share.
    shared: [Option<Range<u32>>; 2],
    pub filed: Vec<T>,
    chosen: Vec<u32>,
}

impl<T: Clone> ByKind<T> {
    /// `slots` is the number of symbols, with the two for errors.
    pub fn new(items: Vec<(Kinds, T)>, slots: usize) -> Self {
        let mut first = vec![0; if items.is_empty() { 0 } else { slots }];
        let (mut next, mut wildcards) = (vec![0; items.len()], Vec::new());
        for (index, (kinds, _)) in items.iter().enumerate().rev() {
            if let Kinds::One(kind) = *kinds {
                let slot = kind.index_with_errors();
                next[index] = std::mem::replace(&mut first[slot], index as u32 + 1);
            } else {
                wildcards.push(index as u32);
            }
        }
        Self {
            filed: Vec::with_capacity(items.len()),
            items,
            first,
            next,
            wildcards,
            shared: [None, None],
            chosen: Vec::new(),
        }
    }

    /// The range of `filed` that holds the items for `kind`.
    #[inline]
    pub fn file(&mut self, kind: Kind) -> Range<u32> {
        let own = self
            .first
            .get(kind.public.index_with_errors())
            .copied()
            .unwrap_or(0);
        if self.wildcards.is_empty() {
            return self.copy_own(own);
        }
        if own != 0 || kind.public == ERROR {
            return self.gather(kind, own);
        }
        let shared = self.shared[usize::from(kind.named)].clone();
        shared.unwrap_or_else(|| {
            let range = self.gather(kind, 0);
            self.shared[usize::from(kind.named)].insert(range).clone()
        })
    }

    #[inline]
    fn copy_own(&mut self, mut own: u32) -> Range<u32> {
        let start = self.filed.len() as u32;
        while let Some((_, item)) = self.items.get((own as usize).wrapping_sub(1)) {
            self.filed.push(item.clone());
            own = self.next[own as usize - 1];
        }
        start..self.filed.len() as u32
    }

    fn gather(&mut self, kind: Kind, mut own: u32) -> Range<u32> {
        self.chosen.clear();
        while own != 0 {
            self.chosen.push(own - 1);
            own = self.next[own as usize - 1];
        }
        let admits = |&&index: &&u32| self.items[index as usize].0.admit(kind);
        self.chosen.extend(self.wildcards.iter().filter(admits));
        sort::unstable(&mut self.chosen);
        let start = self.filed.len() as u32;
        (self.filed).extend(
            self.chosen
                .iter()
                .map(|&index| self.items[index as usize].1.clone()),
        );
        start..self.filed.len() as u32
    }
}
