//! Where a reduction ends up, in one read.
//!
//! About a third of all reductions only rename the top frame, as when a call becomes a primary
//! expression and then an expression. Such a chain depends on three things: the state below, the
//! symbol that it starts from, and the lookahead. This cache has the whole chain's outcome under that
//! key, together with the step that follows.
//!
//! An entry is two words, and is written once: a thread claims it, writes the second word, and then
//! publishes the first. So threads share the cache without locks.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use treewright_tables::{StateId, SymbolId};

use super::Grammar;
use super::origins::{OriginId, Tag};
use super::steps::Step;

const ENTRIES: usize = 1 << 14;
/// No key is 0 or this, since symbol 0 is a token.
const CLAIMED: u64 = 1;
/// Ends a chain that goes in a circle.
const LONGEST_CHAIN: usize = 64;

/// ```text
/// 63     48 47   32 31    16 15    0     63        16 15     0
/// | origin | state | symbol | below |    | next step | symbol |
/// ```
/// The low half of the first word is the key. Given that, an entry's place tells its lookahead.
#[derive(Clone, Copy)]
pub(crate) struct Landing(u64, u64);

impl Landing {
    fn new(origin: OriginId, makes_node: bool, symbol: SymbolId, state: StateId) -> Self {
        let tags = u64::from(origin != 0 && !makes_node) * Step::TAGS;
        Self(
            u64::from(origin) << 48 | u64::from(state) << 32,
            tags | u64::from(symbol),
        )
    }
    /// The top frame's state at the end of the chain.
    #[inline]
    pub fn state(self) -> StateId {
        (self.0 >> 32) as StateId
    }

    /// And its symbol.
    #[inline]
    pub fn symbol(self) -> SymbolId {
        self.1 as SymbolId
    }

    /// The origin of the node that the reduction makes. If it makes none, this only has the tags
    /// for the nodes that stand in its place, and is 0 without any.
    #[inline]
    pub fn origin(self) -> OriginId {
        (self.0 >> 48) as OriginId
    }

    /// Whether it makes no node, and has tags.
    #[inline]
    pub fn has_tags(self) -> bool {
        self.1 & Step::TAGS != 0
    }

    /// What that state does on the lookahead.
    #[inline]
    pub fn next(self) -> Step {
        Step::from_bits(self.1)
    }
}

type Entry = (AtomicU64, AtomicU64);

pub(crate) struct Landings {
    /// A key has one place in each. Whoever comes first keeps it.
    tables: Box<[[Entry; ENTRIES]; 2]>,
}

impl Default for Landings {
    fn default() -> Self {
        // Zeroed by the allocator, untouched pages cost nothing.
        let tables = bytemuck::zeroed_box();
        Self { tables }
    }
}

impl Landings {
    #[inline(always)]
    fn entry(&self, choice: usize, key: u32, token: SymbolId) -> &Entry {
        let scattered = key.wrapping_mul([0x9E37_79B1, 0x85EB_CA6B][choice]) >> 18;
        &self.tables[choice][(scattered as usize + usize::from(token)) % ENTRIES]
    }
}

impl Grammar {
    /// What follows a reduction to `symbol` above the state `below`, with `token` as the lookahead.
    #[inline(always)]
    pub fn landing(&self, below: StateId, symbol: SymbolId, token: SymbolId) -> Landing {
        let key = u32::from(symbol) << 16 | u32::from(below);
        let entry = self.landings.entry(0, key, token);
        let first = entry.0.load(Acquire);
        if first as u32 == key {
            Landing(first, entry.1.load(Relaxed))
        } else {
            self.find_landing(key, token)
        }
    }

    /// The landing of a reduction by `step` to `state`. If renamings follow, `then` is theirs. It has no
    /// next step.
    pub fn landing_of(&self, step: Step, state: StateId, then: Option<Landing>) -> Landing {
        let mut origin =
            self.with_own_tag(step.target(), step.target() * u16::from(step.is_visible()));
        let (mut symbol, mut state) = (step.target(), state);
        if let Some(then) = then {
            origin = self.origins.with_tags_of(origin, then.origin());
            (symbol, state) = (then.symbol(), then.state());
        }
        Landing::new(origin, step.is_visible(), symbol, state)
    }

    /// `origin`, with the tag of `symbol` if that is a supertype.
    fn with_own_tag(&self, symbol: SymbolId, origin: OriginId) -> OriginId {
        let kind = self.kind(symbol);
        if kind.supertype && !kind.visible {
            self.origins.with(origin, Tag::Supertype(symbol))
        } else {
            origin
        }
    }

    #[cold]
    #[inline(never)]
    fn find_landing(&self, key: u32, token: SymbolId) -> Landing {
        let entries = [0, 1].map(|choice| self.landings.entry(choice, key, token));
        if entries[0].0.load(Relaxed) != 0 {
            let first = entries[1].0.load(Acquire);
            if first as u32 == key {
                return Landing(first, entries[1].1.load(Relaxed));
            }
        }
        let landing = self.follow_chain(key, token);
        let claim = |entry: &&Entry| {
            entry.0.load(Relaxed) == 0
                && (entry.0.compare_exchange(0, CLAIMED, Relaxed, Relaxed)).is_ok()
        };
        if usize::from(self.vocabulary.token_count) <= ENTRIES
            && let Some(entry) = entries.into_iter().find(claim)
        {
            entry.1.store(landing.1, Relaxed);
            entry.0.store(landing.0, Release);
        }
        landing
    }

    fn follow_chain(&self, key: u32, token: SymbolId) -> Landing {
        let (below, mut symbol) = (key as StateId, (key >> 16) as SymbolId);
        let makes_node = self.kind(symbol).visible;
        let (mut origin, mut length) = (symbol * u16::from(makes_node), 0);
        loop {
            origin = self.with_own_tag(symbol, origin);
            let state = self.goto(below, symbol);
            let step = self.step(state, token);
            if !step.is_renaming() || length == LONGEST_CHAIN {
                let Landing(first, second) = Landing::new(origin, makes_node, symbol, state);
                return Landing(first | u64::from(key), second | step.to_bits());
            }
            (symbol, length) = (step.target(), length + 1);
        }
    }
}
