//! Numbering of distinct values in order of first appearance, so that equality is one comparison.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::ops::Index;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::{Id, IndexSet};

#[derive(Clone)]
pub(crate) struct Interner<I, T> {
    values: IndexSet<T>,
    id: PhantomData<I>,
}

impl<I, T> Default for Interner<I, T> {
    fn default() -> Self {
        Self {
            values: IndexSet::default(),
            id: PhantomData,
        }
    }
}

impl<I: Id, T: Hash + Eq> Interner<I, T> {
    /// An interner in which `first` has id 0.
    pub fn starting_with(first: T) -> Self {
        let mut interner = Self::default();
        interner.intern(first);
        interner
    }

    pub fn intern(&mut self, value: T) -> I {
        I::new(self.values.insert_full(value).0)
    }

    /// Copies the value only if it is new.
    pub fn intern_ref<Q>(&mut self, value: &Q) -> I
    where
        T: Borrow<Q>,
        Q: ToOwned<Owned = T> + Hash + Eq + ?Sized,
    {
        self.find(value)
            .unwrap_or_else(|| self.intern(value.to_owned()))
    }

    pub fn find<Q>(&self, value: &Q) -> Option<I>
    where
        T: Borrow<Q>,
        Q: Hash + Eq + ?Sized,
    {
        self.values.get_index_of(value).map(I::new)
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn iter(&self) -> indexmap::set::Iter<'_, T> {
        self.values.iter()
    }

    pub fn into_vec(self) -> Vec<T> {
        self.values.into_iter().collect()
    }
}

impl<I: Id, T> Index<I> for Interner<I, T> {
    type Output = T;

    fn index(&self, id: I) -> &T {
        &self.values[id.index()]
    }
}

/// An [`Interner`] of slices that stores them end to end, without an allocation for each.
pub(crate) struct SliceInterner<I, T> {
    elements: Vec<T>,
    /// Slice `n` lies between bounds `n` and `n + 1`.
    bounds: Vec<u32>,
    /// Each id with its slice's hash, so that growing reads no slice.
    table: HashTable<(I, u32)>,
}

impl<I, T> Default for SliceInterner<I, T> {
    fn default() -> Self {
        Self {
            elements: Vec::new(),
            bounds: vec![0],
            table: HashTable::new(),
        }
    }
}

impl<I: Id, T: Copy + Hash + Eq> SliceInterner<I, T> {
    /// The slice's id, and whether it is new.
    pub fn intern(&mut self, slice: &[T]) -> (I, bool) {
        let hash = FxBuildHasher.hash_one(slice) as u32;
        // The table reads both ends of a 64-bit hash.
        let widen = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let same = |&(id, other): &(I, u32)| other == hash && self[id] == *slice;
        if let Some(&(id, _)) = self.table.find(widen(hash), same) {
            return (id, false);
        }
        let id = I::new(self.len());
        self.elements.extend_from_slice(slice);
        self.bounds.push(self.elements.len() as u32);
        let rehash = |&(_, hash): &(I, u32)| widen(hash);
        self.table.insert_unique(widen(hash), (id, hash), rehash);
        (id, true)
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// The total length of all slices.
    pub fn element_count(&self) -> usize {
        self.elements.len()
    }
}

impl<I: Id, T> Index<I> for SliceInterner<I, T> {
    type Output = [T];

    fn index(&self, id: I) -> &[T] {
        &self.elements[self.bounds[id.index()] as usize..self.bounds[id.index() + 1] as usize]
    }
}
