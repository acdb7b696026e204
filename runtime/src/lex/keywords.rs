//! Rules out most words as keywords without running the keyword lexer.

use std::collections::BTreeMap;

use treewright_tables::{Dfa, LexState};

use super::table::ascii_members;

/// For each byte, the lengths of the keywords that start with it and of those that end with it.
pub(crate) struct KeywordFilter {
    by_first: [u32; 128],
    by_last: [u32; 128],
}

impl KeywordFilter {
    pub fn new(dfa: &Dfa) -> Self {
        let mut filter = Self {
            by_first: [0; 128],
            by_last: [0; 128],
        };
        if dfa.states.is_empty() {
            return filter;
        }
        let classes = ascii_members(dfa);
        let note = |lengths: &mut [u32; 128], mut bytes: u128, mask: u32| {
            while bytes != 0 {
                lengths[bytes.trailing_zeros() as usize] |= mask;
                bytes &= bytes - 1;
            }
        };
        // The states that `length - 1` characters lead to, with the first bytes that lead there.
        let mut layer = BTreeMap::from([(0, 0)]);
        for length in 1..u32::BITS {
            for (state, first) in std::mem::take(&mut layer) {
                for edge in dfa.edges_of(state) {
                    let range = usize::from(edge.first_class)..=usize::from(edge.last_class);
                    let bytes = classes[range].iter().fold(0, |all, class| all | class);
                    let first = if length == 1 { bytes } else { first };
                    if edge.skip {
                        // Such a word starts with padding, and so may be any keyword.
                        note(&mut filter.by_first, first, 1);
                        continue;
                    }
                    *layer.entry(edge.target).or_default() |= first;
                    if dfa.states[usize::from(edge.target)].token != LexState::NO_TOKEN {
                        note(&mut filter.by_first, first, 1 << length);
                        note(&mut filter.by_last, bytes, 1 << length);
                    }
                }
            }
        }
        // Lengths count characters, so they say nothing about a keyword that is not ASCII.
        let is_beyond_ascii = |edge: &treewright_tables::LexEdge| {
            !edge.skip
                && dfa
                    .range_classes
                    .iter()
                    .any(|c| (edge.first_class..=edge.last_class).contains(c))
        };
        if dfa.edges.iter().any(is_beyond_ascii) {
            filter.by_first = [1; 128];
        }
        filter
    }

    #[inline]
    pub fn may_be_keyword(&self, word: &[u8]) -> bool {
        let (Some(&first), Some(&last)) = (word.first(), word.last()) else {
            return true;
        };
        // A byte beyond ASCII is taken for another, which at worst lets the word through.
        let by_first = self.by_first[usize::from(first & 0x7F)];
        let lengths = by_first & self.by_last[usize::from(last & 0x7F)];
        word.len() >= u32::BITS as usize || (lengths >> word.len() | by_first) & 1 != 0
    }
}
