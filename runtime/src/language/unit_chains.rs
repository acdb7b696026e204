//! A cache of gotos, each with the chain of unit reductions that follows it.
//!
//! About a third of all reductions are *unit reductions*, which only give the top frame another symbol,
//! as when a call becomes a primary expression and then an expression. Such a chain depends on three
//! things: the state below, the symbol that it starts from, and the lookahead. This cache has the whole
//! chain's outcome under that key, together with the action that follows.
//!
//! An entry is two words, and is written once: a thread claims it, writes the second word, and then
//! publishes the first. So threads share the cache without locks.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::Grammar;
use super::packed_action::PackedAction;
use super::provenance::Tag;
use crate::fast_path::FastPath;
use crate::ids::{ProvenanceId, StateId, SymbolId};

const ENTRIES: usize = 1 << 14;
/// No key is 0 or this, since symbol 0 is a token.
const CLAIMED: u64 = 1;
/// Ends a chain that goes in a circle.
const LONGEST_CHAIN: usize = 64;

/// ```text
/// 63         48 47   32 31    16 15    0     63          16 15     0
/// | provenance | state | symbol | below |    | next action | symbol |
/// ```
/// The key is the low half of the first word. The lookahead is not stored, since the key and the
/// entry's place in the table determine it.
#[derive(Clone, Copy)]
pub(crate) struct UnitChain(u64, u64);

impl UnitChain {
    fn new(provenance: ProvenanceId, makes_node: bool, symbol: SymbolId, state: StateId) -> Self {
        let tags = u64::from(provenance != ProvenanceId::NONE && !makes_node) * PackedAction::TAGS;
        Self(
            u64::from(provenance) << 48 | u64::from(state) << 32,
            tags | u64::from(symbol),
        )
    }
    /// The top frame's state at the end of the chain.
    #[inline]
    pub fn state(self) -> StateId {
        StateId((self.0 >> 32) as u16)
    }

    /// The top frame's symbol at the end of the chain.
    #[inline]
    pub fn symbol(self) -> SymbolId {
        SymbolId(self.1 as u16)
    }

    /// The provenance of the node that the first reduction makes. If that reduction is hidden, this
    /// only has the tags for the nodes that stand in its place.
    #[inline]
    pub fn provenance(self) -> ProvenanceId {
        ProvenanceId((self.0 >> 48) as u16)
    }

    /// Whether the first reduction is hidden, and the chain adds tags to its children.
    #[inline]
    pub fn has_tags(self) -> bool {
        self.1 & PackedAction::TAGS != 0
    }

    /// What the last state does on the lookahead.
    #[inline]
    pub fn next(self) -> PackedAction {
        PackedAction::from_bits(self.1)
    }
}

type Entry = (AtomicU64, AtomicU64);

pub(crate) struct UnitChainCache {
    /// A key has one place in each table. The first key that comes to a place keeps it.
    tables: Box<[[Entry; ENTRIES]; 2]>,
}

impl Default for UnitChainCache {
    fn default() -> Self {
        // Zeroed by the allocator, untouched pages cost nothing.
        let tables = bytemuck::zeroed_box();
        Self { tables }
    }
}

impl UnitChainCache {
    #[inline(always)]
    fn entry(&self, choice: usize, key: u32, token: SymbolId) -> &Entry {
        let scattered = key.wrapping_mul([0x9E37_79B1, 0x85EB_CA6B][choice]) >> 18;
        &self.tables[choice][(scattered as usize + usize::from(token)) % ENTRIES]
    }
}

impl Grammar {
    /// What follows a reduction to `symbol` above the state `below`, with `token` as the lookahead.
    #[inline(always)]
    pub fn unit_chain(&self, below: StateId, symbol: SymbolId, token: SymbolId) -> UnitChain {
        let key = u32::from(symbol) << 16 | u32::from(below);
        if !FastPath::UnitChains.is_on() {
            return self.follow_chain(key, token, 0);
        }
        let entry = self.unit_chains.entry(0, key, token);
        let first = entry.0.load(Acquire);
        if first as u32 == key {
            UnitChain(first, entry.1.load(Relaxed))
        } else {
            self.find_unit_chain(key, token)
        }
    }

    /// Makes a chain without the cache, for a reduction that is already known to lead to `state`.
    /// `then` is the chain of the unit reductions after it, if any follow. The result has no next
    /// action.
    pub fn unit_chain_of(
        &self,
        action: PackedAction,
        state: StateId,
        then: Option<UnitChain>,
    ) -> UnitChain {
        let mut provenance = self.with_own_tag(
            action.symbol(),
            own_provenance(action.symbol(), action.is_visible()),
        );
        let (mut symbol, mut state) = (action.symbol(), state);
        if let Some(then) = then {
            provenance = self.provenances.with_tags_of(provenance, then.provenance());
            (symbol, state) = (then.symbol(), then.state());
        }
        UnitChain::new(provenance, action.is_visible(), symbol, state)
    }

    /// `provenance`, with the tag of `symbol` if that is a supertype.
    fn with_own_tag(&self, symbol: SymbolId, provenance: ProvenanceId) -> ProvenanceId {
        let kind = self.kind(symbol);
        if kind.supertype && !kind.visible {
            self.provenances.with(provenance, Tag::Supertype(symbol))
        } else {
            provenance
        }
    }

    #[cold]
    #[inline(never)]
    fn find_unit_chain(&self, key: u32, token: SymbolId) -> UnitChain {
        let entries = [0, 1].map(|choice| self.unit_chains.entry(choice, key, token));
        if entries[0].0.load(Relaxed) != 0 {
            let first = entries[1].0.load(Acquire);
            if first as u32 == key {
                return UnitChain(first, entries[1].1.load(Relaxed));
            }
        }
        let unit_chain = self.follow_chain(key, token, LONGEST_CHAIN);
        let claim = |entry: &&Entry| {
            entry.0.load(Relaxed) == 0
                && (entry.0.compare_exchange(0, CLAIMED, Relaxed, Relaxed)).is_ok()
        };
        if usize::from(self.vocabulary.token_count) <= ENTRIES
            && let Some(entry) = entries.into_iter().find(claim)
        {
            entry.1.store(unit_chain.1, Relaxed);
            entry.0.store(unit_chain.0, Release);
        }
        unit_chain
    }

    #[inline(always)]
    fn follow_chain(&self, key: u32, token: SymbolId, longest: usize) -> UnitChain {
        let (below, mut symbol) = (StateId(key as u16), SymbolId((key >> 16) as u16));
        let makes_node = self.kind(symbol).visible;
        let (mut provenance, mut length) = (own_provenance(symbol, makes_node), 0);
        loop {
            provenance = self.with_own_tag(symbol, provenance);
            let state = self.goto(below, symbol);
            let action = self.action(state, token);
            if !action.is_unit_reduction() || length == longest {
                let UnitChain(first, second) =
                    UnitChain::new(provenance, makes_node, symbol, state);
                return UnitChain(first | u64::from(key), second | action.to_bits());
            }
            (symbol, length) = (action.symbol(), length + 1);
        }
    }
}

fn own_provenance(symbol: SymbolId, makes_node: bool) -> ProvenanceId {
    if makes_node {
        symbol.into()
    } else {
        ProvenanceId::NONE
    }
}
