//! Containers and graph walks that know nothing of grammars.

mod graph;
mod interner;
mod lines;

pub(crate) use fixedbitset::FixedBitSet as BitSet;
pub(crate) use graph::{dependency_order, propagate};
pub(crate) use interner::{Interner, SliceInterner};
pub(crate) use lines::LinedText;
pub(crate) use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

/// A map that keeps insertion order.
pub(crate) type IndexMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
/// A set that keeps insertion order.
pub(crate) type IndexSet<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;

/// A position in one kind of list. The limits keep every such list below 2³² entries.
pub(crate) trait Id: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

impl Id for u32 {
    fn new(index: usize) -> Self {
        index as u32
    }

    fn index(self) -> usize {
        self as usize
    }
}

/// Declares an [`Id`] type.
macro_rules! define_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(pub(crate) u32);

        impl $crate::support::Id for $name {
            fn new(index: usize) -> Self {
                Self(index as u32)
            }

            fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use define_id;

/// A set with room for indices below `width`.
pub(crate) fn bit_set<I: Id>(width: usize, members: impl IntoIterator<Item = I>) -> BitSet {
    let mut set = BitSet::with_capacity(width);
    for member in members {
        set.insert(member.index());
    }
    set
}

/// Roughly the memory of an interned set, in 32-bit words. It also measures the work of making one.
pub(crate) fn words_of(set: &BitSet) -> usize {
    16 + set.len() / 32
}

/// Adds `from` to `into`, and says whether that changed it.
pub(crate) fn absorb(into: &mut BitSet, from: &BitSet) -> bool {
    let grows = !from.is_subset(into);
    if grows {
        into.union_with(from);
    }
    grows
}

/// Whether something is in both `a` and `b` but not in `except`. All three have one width.
pub(crate) fn meet_outside(a: &BitSet, b: &BitSet, except: &BitSet) -> bool {
    let words = a.as_slice().iter().zip(b.as_slice()).zip(except.as_slice());
    words.fold(0, |met, ((a, b), except)| met | (a & b & !except)) != 0
}

/// The union of the `rows` that `selected` picks out of a square matrix.
pub(crate) fn union_of_rows(rows: &[BitSet], selected: &BitSet) -> BitSet {
    let mut union = BitSet::with_capacity(rows.len());
    let words = union.as_mut_slice();
    for row in selected.ones() {
        // Plain words, since `union_with` is a call that checks lengths each time.
        for (word, more) in words.iter_mut().zip(rows[row].as_slice()) {
            *word |= more;
        }
    }
    union
}
