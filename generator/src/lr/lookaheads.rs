//! Interned lookaheads with a memoised union. Few are distinct, so a state can hold only ids.

use std::ops::Index;

use super::Corners;
use crate::prepare::{Sym, Syntax};
use crate::support::{BitSet, HashMap, Id, Interner, define_id, words_of};

define_id!(LookaheadId);

/// What may follow an item.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Lookahead {
    pub tokens: BitSet,
    /// The set of reserved words that applies if the word token follows.
    pub reserved_set: u16,
}

pub(super) struct Lookaheads {
    all: Interner<LookaheadId, Lookahead>,
    unions: HashMap<(LookaheadId, LookaheadId), LookaheadId>,
    /// For each symbol, the lookahead of whatever comes just before it.
    before: Vec<LookaheadId>,
    word: Option<Sym>,
    pub steps: usize,
}

impl Lookaheads {
    pub const NONE: LookaheadId = LookaheadId(0);

    pub fn new(syntax: &Syntax, corners: &Corners) -> Self {
        let none = Lookahead {
            tokens: syntax.terminal_set([]),
            reserved_set: 0,
        };
        let mut all = Interner::starting_with(none);
        let starts = corners
            .first
            .iter()
            .cloned()
            .zip(corners.first_reserved.iter().copied());
        let before = starts.map(|(tokens, reserved_set)| {
            all.intern(Lookahead {
                tokens,
                reserved_set,
            })
        });
        let before = before.collect();
        Self {
            all,
            unions: HashMap::default(),
            before,
            word: syntax.word,
            steps: 0,
        }
    }

    /// Roughly its memory, in 32-bit words.
    pub fn word_count(&self) -> usize {
        self.all.len() * words_of(&self.all[Self::NONE].tokens) + self.unions.len() * 6
    }

    pub fn before(&self, symbol: Sym) -> LookaheadId {
        self.before[symbol.index()]
    }

    #[inline]
    pub fn union(&mut self, a: LookaheadId, b: LookaheadId) -> LookaheadId {
        let (low, high) = (a.min(b), a.max(b));
        self.steps += 1;
        if low == high || low == Self::NONE {
            return high;
        }
        self.steps += 2;
        *self.unions.entry((low, high)).or_insert_with(|| {
            let (a, b) = (&self.all[a], &self.all[b]);
            self.steps += words_of(&a.tokens);
            let union = Lookahead {
                tokens: &a.tokens | &b.tokens,
                reserved_set: a.reserved_set.max(b.reserved_set),
            };
            self.all.intern(union)
        })
    }

    pub fn has_word(&self, id: LookaheadId) -> bool {
        self.word
            .is_some_and(|word| self[id].tokens.contains(word.index()))
    }

    /// Forgets the reserved words unless the word token can follow, so they split no states.
    pub fn reserving_only_for_word(&mut self, id: LookaheadId) -> LookaheadId {
        if self[id].reserved_set == 0 || self.has_word(id) {
            return id;
        }
        let tokens = self[id].tokens.clone();
        self.all.intern(Lookahead {
            tokens,
            reserved_set: 0,
        })
    }
}

impl Index<LookaheadId> for Lookaheads {
    type Output = Lookahead;

    fn index(&self, id: LookaheadId) -> &Lookahead {
        &self.all[id]
    }
}
