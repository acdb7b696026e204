//! Sorting. The standard library compiles a sort of about 5 KB for each use, which was an eighth of the
//! Wasm module. So there, all uses share one that sorts indexes.

use std::cmp::Ordering;
use std::collections::BTreeSet;

/// Keeps equal items in their order.
#[inline]
pub(crate) fn stable<T: Clone>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    if !cfg!(target_family = "wasm") {
        items.sort_by(compare);
    } else if !items.is_sorted_by(|a, b| compare(a, b).is_le()) {
        let old = items.to_vec();
        let order = order(old.len(), &|a, b| compare(&old[a], &old[b]));
        for (item, index) in items.iter_mut().zip(order) {
            item.clone_from(&old[index]);
        }
    }
}

#[inline]
pub(crate) fn stable_by_key<T: Clone, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    stable(items, |a, b| key(a).cmp(&key(b)));
}

#[inline]
pub(crate) fn unstable_by_key<T: Clone, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    match cfg!(target_family = "wasm") {
        true => stable_by_key(items, key),
        false => items.sort_unstable_by_key(key),
    }
}

#[inline]
pub(crate) fn unstable<T: Copy + Ord>(items: &mut [T]) {
    unstable_by_key(items, |&item| item);
}

/// Collecting a set would sort its items first.
pub(crate) fn set<T: Ord>(items: impl IntoIterator<Item = T>) -> BTreeSet<T> {
    let mut set = BTreeSet::new();
    set.extend(items);
    set
}

#[inline(never)]
fn order(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order = Vec::from_iter(0..count);
    order.sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
    order
}
