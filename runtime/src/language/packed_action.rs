//! The parse table as the LR loop reads it: all that one action needs, in one word.

use super::lazy_table::KEY_BITS;
use super::{END_OF_INPUT, ERROR_STATE, Grammar, START_STATE};
use crate::ids::{Action, LexStateId, ProductionId, StateId, SymbolId};

/// ```text
/// 63        48 47      32 31    24 23    16 15   0
/// | production | target  | count  | flags  | key  |
/// ```
/// The target is the next state of a shift or a goto, or the symbol of a reduction. A shift has no
/// production or count, and keeps its [`PackedLexMode`] in those bits.
#[derive(Clone, Copy)]
pub(crate) struct PackedAction(u64);

impl PackedAction {
    const SHIFT: u64 = 1 << 16;
    const REDUCE: u64 = 1 << 17;
    const SHIFT_EXTRA: u64 = 1 << 18;
    /// Several actions, or one that only the GLR engine knows.
    const NEEDS_GLR: u64 = 1 << 19;
    const VISIBLE: u64 = 1 << 20;
    const LABELS: u64 = 1 << 21;
    const SUPERTYPE: u64 = 1 << 22;
    const PRECEDENCE: u64 = 1 << 23;
    /// A [unit chain](super::unit_chains) does not need the precedence of its next action, and keeps a
    /// flag of its own in that bit.
    pub(super) const TAGS: u64 = Self::PRECEDENCE;

    /// The low 16 bits are ignored.
    #[inline]
    pub(super) fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// The action without its key, and without the bit of [`Self::TAGS`].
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
        self.0 & (Self::SHIFT | Self::REDUCE | Self::SHIFT_EXTRA | Self::NEEDS_GLR) == 0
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
    pub fn is_unit_reduction(self) -> bool {
        const ALL: u64 =
            PackedAction::REDUCE | PackedAction::VISIBLE | PackedAction::LABELS | 0xFF << 24;
        self.0 & ALL == Self::REDUCE | 1 << 24
    }

    /// For a shift, how to lex in the state that it leads to.
    #[inline]
    pub fn mode(self) -> PackedLexMode {
        PackedLexMode {
            lex_state: LexStateId((self.0 >> 48) as u16),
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

    /// The state that a shift or a goto leads to.
    #[inline]
    pub fn state(self) -> StateId {
        StateId((self.0 >> 32) as u16)
    }

    /// The symbol that a reduction makes.
    #[inline]
    pub fn symbol(self) -> SymbolId {
        SymbolId((self.0 >> 32) as u16)
    }

    #[inline]
    pub fn production(self) -> ProductionId {
        ProductionId((self.0 >> 48) as u16)
    }
}

/// How to lex in some parse state, in few enough bits to be kept with the shift that leads there.
#[derive(Clone, Copy)]
pub(crate) struct PackedLexMode {
    pub lex_state: LexStateId,
    pub external_set: u8,
}

impl PackedLexMode {
    /// In place of an external set: the state's mode must be looked up.
    pub const SLOW: u8 = u8::MAX - 1;
    const ENDS_EXTRA: u8 = u8::MAX;

    #[inline]
    pub fn of(grammar: &Grammar, state: StateId) -> Self {
        let mode = grammar.automaton.mode(state);
        let external_set = if mode.ends_extra() {
            Self::ENDS_EXTRA
        } else {
            mode.external_set.min(Self::SLOW.into()) as u8
        };
        Self {
            lex_state: mode.lex_state,
            external_set,
        }
    }

    #[inline]
    pub fn ends_extra(self) -> bool {
        self.external_set == Self::ENDS_EXTRA
    }
}

impl Grammar {
    /// What `state` does on a token.
    #[inline(always)]
    pub fn action(&self, state: StateId, token: SymbolId) -> PackedAction {
        PackedAction(self.packed_actions.get(state.0, token.0, |state, token| {
            self.work_out(StateId(state), SymbolId(token)).0 >> KEY_BITS
        }))
    }

    /// The state after a non-terminal.
    #[inline(always)]
    pub fn goto(&self, state: StateId, symbol: SymbolId) -> StateId {
        self.action(state, symbol).state()
    }

    /// The state after a reduction that was made without a lookahead, and whether its node is an extra.
    /// Only the outermost rule of a non-terminal extra leads back to the state that it began in.
    #[inline]
    pub fn goto_at_end_of_extra(&self, below: StateId, symbol: SymbolId) -> (StateId, bool) {
        let state = self.goto(below, symbol);
        (state, state == below)
    }

    /// The state that `state` can shift a token to, whatever else it can do with it, or 0.
    #[inline]
    pub fn shift_target(&self, state: StateId, token: SymbolId) -> StateId {
        match self.action(state, token) {
            action if action.is_shift() || action.is_shift_extra() => action.state(),
            action if action.is_reduce() => ERROR_STATE,
            _ => (self.automaton.actions(state, token)).shift_target(state),
        }
    }

    /// The action that reduces to `symbol`. Its number of children is still 0.
    pub fn reduction(&self, symbol: SymbolId, production: ProductionId) -> PackedAction {
        let kind = self.kind(symbol);
        PackedAction(
            PackedAction::REDUCE
                | (u64::from(kind.visible) * PackedAction::VISIBLE)
                | (u64::from(kind.supertype && !kind.visible) * PackedAction::SUPERTYPE)
                | (u64::from(!self.labels(production).is_empty()) * PackedAction::LABELS)
                | (u64::from(symbol) << 32)
                | (u64::from(production) << 48),
        )
    }

    /// Whether a production gives aliases or fields to the root's children. Which children get them is
    /// known only once the text is accepted, so the GLR engine makes such a reduction.
    fn labels_the_root(&self, symbol: SymbolId, production: ProductionId) -> bool {
        let after = self.automaton.next_state(START_STATE, symbol);
        !self.labels(production).is_empty()
            && (self.automaton.actions(after, END_OF_INPUT)).any(|it| it == Action::Accept)
    }

    fn work_out(&self, state: StateId, symbol: SymbolId) -> PackedAction {
        if !self.is_token(symbol) {
            return PackedAction(u64::from(self.automaton.lookup(state, symbol)) << 32);
        }
        let visible = u64::from(self.kind(symbol).visible) * PackedAction::VISIBLE;
        let is_at_end = symbol == END_OF_INPUT;
        let leading_to = |state: StateId| {
            let PackedLexMode {
                lex_state,
                external_set,
            } = PackedLexMode::of(self, state);
            u64::from(lex_state) << 48 | u64::from(state) << 32 | u64::from(external_set) << 24
        };
        let mut actions = (self.automaton.actions(state, symbol)).filter(|action| {
            !matches!(
                action,
                Action::Shift {
                    repetition: true,
                    ..
                }
            )
        });
        PackedAction(match (actions.next(), actions.next()) {
            (None, _) => 0,
            (Some(Action::Shift { state, .. }), _) => {
                PackedAction::SHIFT | visible | leading_to(state)
            }
            (Some(Action::ShiftExtra), _) => {
                PackedAction::SHIFT_EXTRA | visible | leading_to(state)
            }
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
                    | (u64::from(dynamic_precedence != 0) * PackedAction::PRECEDENCE)
                    | u64::from(count) << 24
            }
            _ => PackedAction::NEEDS_GLR | visible,
        })
    }
}
