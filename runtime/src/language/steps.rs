//! The parse table as the deterministic loop reads it: all that one action needs, in one word.

use treewright_tables::{Action, ProductionId, StateId, SymbolId};

use super::memo::KEY_BITS;
use super::{END_OF_INPUT, Grammar, START_STATE};
use crate::lex::Way;

/// ```text
/// 63        48 47      32 31    24 23    16 15   0
/// | production | target  | count  | flags  | key  |
/// ```
/// The target is the next state of a shift or a goto, or the symbol of a reduction. A shift, which
/// has no production or count, says there how to lex the token after it.
#[derive(Clone, Copy)]
pub(crate) struct Step(u64);

impl Step {
    const SHIFT: u64 = 1 << 16;
    const REDUCE: u64 = 1 << 17;
    const SHIFT_EXTRA: u64 = 1 << 18;
    /// Several actions, or one that only the general engine knows.
    const GENERAL: u64 = 1 << 19;
    const VISIBLE: u64 = 1 << 20;
    const LABELS: u64 = 1 << 21;
    const SUPERTYPE: u64 = 1 << 22;
    const PRECEDENCE: u64 = 1 << 23;
    /// A landing has no use for that bit of its step, and keeps a flag of its own there.
    pub(super) const TAGS: u64 = Self::PRECEDENCE;

    /// The low 16 bits are ignored.
    #[inline]
    pub(super) fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// Those bits are 0, and so is [`Self::TAGS`].
    pub(super) fn to_bits(self) -> u64 {
        self.0 & !(0xFFFF | Self::TAGS)
    }

    #[inline]
    pub fn is_shift(self) -> bool {
        self.0 & Self::SHIFT != 0
    }

    /// Whether it is a reduction. One from the table has at least one child.
    #[inline]
    pub fn is_reduce(self) -> bool {
        self.0 & Self::REDUCE != 0
    }

    #[inline]
    pub fn is_shift_extra(self) -> bool {
        self.0 & Self::SHIFT_EXTRA != 0
    }

    /// Whether the state has no action at all for the token.
    #[inline]
    pub fn is_error(self) -> bool {
        self.0 & (Self::SHIFT | Self::REDUCE | Self::SHIFT_EXTRA | Self::GENERAL) == 0
    }

    /// Whether the token shifted, or the symbol reduced, makes a node.
    #[inline]
    pub fn is_visible(self) -> bool {
        self.0 & Self::VISIBLE != 0
    }

    /// Whether the production gives some child an alias or a field.
    #[inline]
    pub fn has_labels(self) -> bool {
        self.0 & Self::LABELS != 0
    }

    #[inline]
    pub fn is_supertype(self) -> bool {
        self.0 & Self::SUPERTYPE != 0
    }

    /// Whether it reduces to a hidden rule with one child, and labels nothing.
    #[inline]
    pub fn is_renaming(self) -> bool {
        const ALL: u64 = Step::REDUCE | Step::VISIBLE | Step::LABELS | 0xFF << 24;
        self.0 & ALL == Self::REDUCE | 1 << 24
    }

    /// For a shift, how to lex in the state that it leads to.
    #[inline]
    pub fn way(self) -> Way {
        Way {
            lex_state: self.production(),
            external_set: (self.0 >> 24) as u8,
        }
    }

    /// This reduction, once its children have their labels.
    #[inline]
    pub fn without_labels(self) -> Self {
        Self(self.0 & !Self::LABELS)
    }

    /// This reduction, of so many children.
    #[inline]
    pub fn with_child_count(self, count: u8) -> Self {
        Self(self.0 | u64::from(count) << 24)
    }

    /// Whether the production has a dynamic precedence.
    #[inline]
    pub fn has_precedence(self) -> bool {
        self.0 & Self::PRECEDENCE != 0
    }

    #[inline]
    pub fn child_count(self) -> usize {
        usize::from((self.0 >> 24) as u8)
    }

    #[inline]
    pub fn target(self) -> u16 {
        (self.0 >> 32) as u16
    }

    #[inline]
    pub fn production(self) -> ProductionId {
        (self.0 >> 48) as u16
    }
}

impl Grammar {
    /// What `state` does on a token.
    #[inline(always)]
    pub fn step(&self, state: StateId, token: SymbolId) -> Step {
        Step(self.steps.get(state, token, |state, token| {
            self.work_out(state, token).0 >> KEY_BITS
        }))
    }

    /// The state after a non-terminal.
    #[inline(always)]
    pub fn goto(&self, state: StateId, symbol: SymbolId) -> StateId {
        self.step(state, symbol).target()
    }

    /// The state that `state` can shift a token to, whatever else it can do with it, or 0.
    #[inline]
    pub fn shift_target(&self, state: StateId, token: SymbolId) -> StateId {
        match self.step(state, token) {
            step if step.is_shift() || step.is_shift_extra() => step.target(),
            step if step.is_reduce() => 0,
            _ => (self.automaton.actions(state, token)).shift_target(state),
        }
    }

    /// The step that makes `symbol` out of children, whose number it leaves open.
    pub fn reduction(&self, symbol: SymbolId, production: ProductionId) -> Step {
        let kind = self.kind(symbol);
        Step(
            Step::REDUCE
                | (u64::from(kind.visible) * Step::VISIBLE)
                | (u64::from(kind.supertype && !kind.visible) * Step::SUPERTYPE)
                | (u64::from(!self.labels(production).is_empty()) * Step::LABELS)
                | (u64::from(symbol) << 32)
                | (u64::from(production) << 48),
        )
    }

    /// Whether a production gives aliases or fields to the root's children. Which children get them is
    /// known only once the text is accepted, so the general engine makes such a reduction.
    fn labels_the_root(&self, symbol: SymbolId, production: ProductionId) -> bool {
        let after = self.automaton.next_state(START_STATE, symbol);
        !self.labels(production).is_empty()
            && (self.automaton.actions(after, END_OF_INPUT)).any(|it| it == Action::Accept)
    }

    fn work_out(&self, state: StateId, symbol: SymbolId) -> Step {
        let cell = self.automaton.lookup(state, symbol);
        if symbol >= self.vocabulary.token_count {
            return Step(u64::from(cell) << 32);
        }
        let visible = u64::from(self.kind(symbol).visible) * Step::VISIBLE;
        let is_at_end = symbol == END_OF_INPUT;
        let leading_to = |state: StateId| {
            let Way {
                lex_state,
                external_set,
            } = Way::of(self, state);
            u64::from(lex_state) << 48 | u64::from(state) << 32 | u64::from(external_set) << 24
        };
        let mut actions = (self.automaton.list(cell)).filter(|action| {
            !matches!(
                action,
                Action::Shift {
                    repetition: true,
                    ..
                }
            )
        });
        Step(match (actions.next(), actions.next()) {
            (None, _) => 0,
            (Some(Action::Shift { state, .. }), _) => Step::SHIFT | visible | leading_to(state),
            (Some(Action::ShiftExtra), _) => Step::SHIFT_EXTRA | visible | leading_to(state),
            (
                Some(Action::Reduce {
                    symbol,
                    child_count: count @ 1..,
                    production,
                    dynamic_precedence,
                }),
                None,
            ) if !(is_at_end && self.labels_the_root(symbol, production)) => {
                self.reduction(symbol, production).0
                    | (u64::from(dynamic_precedence != 0) * Step::PRECEDENCE)
                    | u64::from(count) << 24
            }
            _ => Step::GENERAL | visible,
        })
    }
}
