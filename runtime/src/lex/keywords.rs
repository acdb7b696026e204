//! Two ways to tell whether a word is a keyword without running the keyword lexer.

use std::collections::BTreeMap;

use treewright_tables::{Dfa, LexEdge, LexState};

use super::table::ascii_members;
use crate::fast_path::FastPath;
use crate::ids::SymbolId;

/// For each byte, the lengths of the keywords that start with it and of those that end with it.
pub(crate) struct KeywordFilter {
    /// Bit 0 lets every word with that first byte through.
    by_first: [u32; 256],
    by_last: [u32; 128],
}

impl KeywordFilter {
    /// A filter that lets through all words that start with certain ASCII bytes.
    pub fn by_first_byte(may_start: impl Fn(u8) -> bool) -> Self {
        Self {
            // A character beyond ASCII may be padding that the keyword lexer skips.
            by_first: std::array::from_fn(|byte| (byte >= 128 || may_start(byte as u8)).into()),
            by_last: [0; 128],
        }
    }

    pub fn new(dfa: &Dfa) -> Self {
        let mut filter = Self::by_first_byte(|_| false);
        if dfa.states.is_empty() {
            return filter;
        }
        let classes = ascii_members(dfa);
        let note = |lengths: &mut [u32], mut bytes: u128, mask: u32| {
            while bytes != 0 {
                lengths[bytes.trailing_zeros() as usize] |= mask;
                bytes &= bytes - 1;
            }
        };
        // The states that `length - 1` characters lead to, with the first bytes that lead there.
        let mut layer = BTreeMap::new();
        layer.insert(0, 0);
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
        let is_beyond_ascii = |edge: &LexEdge| {
            !edge.skip
                && dfa
                    .range_classes
                    .iter()
                    .any(|c| (edge.first_class..=edge.last_class).contains(c))
        };
        if dfa.edges.iter().any(is_beyond_ascii) {
            filter.by_first = [1; 256];
        }
        filter
    }

    #[inline]
    pub fn may_be_keyword(&self, word: &[u8]) -> bool {
        let (Some(&first), Some(&last)) = (word.first(), word.last()) else {
            return true;
        };
        if !FastPath::KeywordFilter.is_on() {
            return true;
        }
        let by_first = self.by_first[usize::from(first)];
        // A last byte beyond ASCII is taken for another, which at worst lets the word through.
        let lengths = by_first & self.by_last[usize::from(last & 0x7F)];
        word.len() >= u32::BITS as usize || (lengths >> word.len() | by_first) & 1 != 0
    }
}

/// What the keyword lexer made of the short words that it was last asked about.
///
/// A keyword can be a pattern that goes on where the word token stops, and then the word is no keyword.
/// So unless the keyword lexer stopped inside the word, an answer holds only before the same character.
pub(crate) struct KeywordCache {
    entries: Box<[Entry; Self::ENTRIES]>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    /// A word's bytes, padded with zeros, then its length, then its keyword or 0.
    answer: u128,
    /// A bit for each [`WordKey::follower`] that the answer holds for.
    followers: [u64; 2],
}

/// A word as the cache looks it up.
#[derive(Clone, Copy)]
pub(super) struct WordKey {
    word: u128,
    /// The byte after it, or [`Self::OTHER`].
    follower: u8,
}

impl WordKey {
    const LONGEST: usize = 13;
    /// Stands for this byte and all above it.
    const OTHER: u8 = 127;

    /// The key for the word that takes up the first `length` bytes of `text`.
    #[inline]
    pub fn new(text: &[u8], length: usize) -> Option<Self> {
        let bytes: &[u8; 16] = text
            .first_chunk()
            .filter(|_| (1..=Self::LONGEST).contains(&length))?;
        let word = u128::from_le_bytes(*bytes) & ((1 << (8 * length)) - 1);
        Some(Self {
            word: word | (length as u128) << (8 * Self::LONGEST),
            follower: bytes[length].min(Self::OTHER),
        })
    }

    #[inline]
    pub fn is_ascii(&self) -> bool {
        self.word & u128::from_le_bytes([0x80; 16]) == 0
    }

    /// Where its follower is in [`Entry::followers`].
    #[inline]
    fn bit(self) -> (usize, u64) {
        (usize::from(self.follower / 64), 1 << (self.follower % 64))
    }

    #[inline]
    fn slot(self) -> usize {
        let mixed =
            (self.word as u64 ^ (self.word >> 64) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (mixed >> (u64::BITS - KeywordCache::ENTRIES.ilog2())) as usize
    }
}

impl Default for KeywordCache {
    fn default() -> Self {
        Self {
            entries: Box::new([Entry::default(); Self::ENTRIES]),
        }
    }
}

impl KeywordCache {
    const ENTRIES: usize = 512;
    const KEY_BITS: u32 = 112;

    pub fn clear(&mut self) {
        self.entries.fill(Entry::default());
    }

    /// `Some(None)` for a word that is known to be no keyword.
    #[inline]
    pub(super) fn get(&self, key: WordKey) -> Option<Option<SymbolId>> {
        let (Entry { answer, followers }, (half, bit)) = (&self.entries[key.slot()], key.bit());
        let keyword = SymbolId((answer >> Self::KEY_BITS) as u16);
        let is_same = (answer ^ key.word) << (u128::BITS - Self::KEY_BITS) == 0;
        (is_same && followers[half] & bit != 0)
            .then_some(Some(keyword).filter(|&it| it != SymbolId::NONE))
    }

    /// Notes an answer for which the keyword lexer looked at the word, and with `saw_follower` at one
    /// more character.
    pub(super) fn set(&mut self, key: WordKey, keyword: Option<SymbolId>, saw_follower: bool) {
        let answer = key.word | u128::from(keyword.unwrap_or_default().0) << Self::KEY_BITS;
        let (entry, (half, bit)) = (&mut self.entries[key.slot()], key.bit());
        if entry.answer != answer {
            *entry = Entry {
                answer,
                ..Entry::default()
            };
        }
        if !saw_follower {
            entry.followers = [u64::MAX; 2];
        } else if key.follower != WordKey::OTHER {
            entry.followers[half] |= bit;
        }
    }
}
