//! The scopes of a text, and the names that each defines.
//!
//! Matches do not come in the order of the text, so a scope that has ended may still be asked about.
//! All are therefore kept. No question climbs through the scopes around a place, since there can be
//! as many as the text is long: each name has the stretches of text in which it is defined.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

pub(super) struct Scopes<'a> {
    /// The first is the whole text.
    all: Vec<Scope>,
    /// The innermost scope from each offset on.
    from_offset: BTreeMap<usize, usize>,
    /// By horizon and name, the starts and ends of the outermost scopes that define it.
    defined_in: HashMap<(usize, &'a [u8]), BTreeMap<usize, usize>>,
}

struct Scope {
    bytes: Range<usize>,
    outer: usize,
    /// The outermost scope whose definitions it sees.
    horizon: usize,
}

impl<'a> Scopes<'a> {
    pub fn new() -> Self {
        Self {
            all: vec![Scope {
                bytes: 0..usize::MAX,
                outer: 0,
                horizon: 0,
            }],
            from_offset: BTreeMap::new(),
            defined_in: HashMap::new(),
        }
    }

    pub fn open(&mut self, bytes: Range<usize>, inherits: bool) {
        let (index, outer) = (self.all.len(), self.innermost(&bytes));
        let after = self.at(bytes.end);
        self.from_offset.insert(bytes.start, index);
        self.from_offset.insert(bytes.end, after);
        let horizon = if inherits {
            self.all[outer].horizon
        } else {
            index
        };
        self.all.push(Scope {
            bytes,
            outer,
            horizon,
        });
    }

    pub fn define(&mut self, name: &'a [u8], at: &Range<usize>) {
        let Scope { bytes, horizon, .. } = &self.all[self.innermost(at)];
        let stretches = self.defined_in.entry((*horizon, name)).or_default();
        if !covers(stretches, bytes) {
            while let Some((&inner, _)) = stretches.range(bytes.clone()).next() {
                stretches.remove(&inner);
            }
            stretches.insert(bytes.start, bytes.end);
        }
    }

    pub fn is_defined(&self, name: &'a [u8], at: &Range<usize>) -> bool {
        let horizon = self.all[self.innermost(at)].horizon;
        let stretches = self.defined_in.get(&(horizon, name));
        stretches.is_some_and(|stretches| covers(stretches, at))
    }

    fn at(&self, offset: usize) -> usize {
        let nearest = self.from_offset.range(..=offset).next_back();
        nearest.map_or(0, |(_, &index)| index)
    }

    /// This passes only the scopes that start where `bytes` do, and end before them.
    fn innermost(&self, bytes: &Range<usize>) -> usize {
        let mut index = self.at(bytes.start);
        while self.all[index].bytes.end < bytes.end {
            index = self.all[index].outer;
        }
        index
    }
}

fn covers(stretches: &BTreeMap<usize, usize>, bytes: &Range<usize>) -> bool {
    let nearest = stretches.range(..=bytes.start).next_back();
    nearest.is_some_and(|(_, &end)| bytes.end <= end)
}
