//! The scopes of a text, and the names that each defines.
//!
//! Matches do not come in the order of the text, so a scope that has ended may still be asked about.
//! All are therefore kept, each with a link to the one around it.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

pub(super) struct Scopes<'a> {
    /// The first is the whole text.
    all: Vec<Scope>,
    /// The latest scope that starts at each offset.
    by_start: BTreeMap<usize, usize>,
    definitions: HashSet<(usize, &'a [u8])>,
}

struct Scope {
    bytes: Range<usize>,
    outer: usize,
    inherits: bool,
}

impl<'a> Scopes<'a> {
    pub fn new() -> Self {
        Self {
            all: vec![Scope {
                bytes: 0..usize::MAX,
                outer: 0,
                inherits: false,
            }],
            by_start: BTreeMap::new(),
            definitions: HashSet::new(),
        }
    }

    pub fn open(&mut self, bytes: Range<usize>, inherits: bool) {
        let outer = self.innermost(&bytes);
        self.by_start.insert(bytes.start, self.all.len());
        self.all.push(Scope {
            bytes,
            outer,
            inherits,
        });
    }

    pub fn define(&mut self, name: &'a [u8], at: &Range<usize>) {
        self.definitions.insert((self.innermost(at), name));
    }

    pub fn is_defined(&self, name: &'a [u8], at: &Range<usize>) -> bool {
        let outer = |&index: &usize| self.all[index].inherits.then_some(self.all[index].outer);
        std::iter::successors(Some(self.innermost(at)), outer)
            .any(|scope| self.definitions.contains(&(scope, name)))
    }

    fn innermost(&self, bytes: &Range<usize>) -> usize {
        let nearest = self.by_start.range(..=bytes.start).next_back();
        let mut index = nearest.map_or(0, |(_, &index)| index);
        while self.all[index].bytes.end < bytes.end {
            index = self.all[index].outer;
        }
        index
    }
}
