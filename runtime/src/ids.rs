//! A type for each kind of number in a grammar's tables, so that one cannot pass for another.
//!
//! The public API and the `tables` crate use plain `u16`s, as Tree-sitter does.

macro_rules! define_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub(crate) struct $name(pub u16);

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }

        impl From<$name> for usize {
            #[inline(always)]
            fn from(id: $name) -> Self {
                id.0.into()
            }
        }

        impl From<$name> for u32 {
            #[inline(always)]
            fn from(id: $name) -> Self {
                id.0.into()
            }
        }

        impl From<$name> for u64 {
            #[inline(always)]
            fn from(id: $name) -> Self {
                id.0.into()
            }
        }
    };
}

define_id! {
    /// A state of the LR automaton.
    StateId
}
define_id! {
    /// A token, a non-terminal or an alias.
    SymbolId
}
define_id! {
    /// A field, counted from 1.
    FieldId
}
define_id! {
    /// The aliases and fields that a rule gives to its children.
    ProductionId
}
define_id! {
    /// A state of a lexer's DFA.
    LexStateId
}
define_id! {
    /// A node's symbol before aliasing, with what hidden nodes add. See `language/provenance.rs`.
    ProvenanceId
}

impl FieldId {
    pub const NONE: Self = Self(0);

    /// Its bit in a set of fields, which it shares with every 64th other.
    #[inline]
    pub fn bit(self) -> u64 {
        1 << (self.0 % 64)
    }
}

impl ProductionId {
    /// That of a rule without aliases or fields.
    pub const PLAIN: Self = Self(0);
}

impl SymbolId {
    /// Its bit in a set that tells symbols apart only modulo 64.
    #[inline]
    pub fn bit(self) -> u64 {
        1 << (self.0 % 64)
    }

    /// In place of an alias or a supertype. As a token, the same number is the end of the input.
    pub const NONE: Self = Self(0);

    /// Its index in a table that has the two error symbols first, and then the grammar's own.
    #[inline]
    pub fn index_with_errors(self) -> usize {
        self.0.wrapping_add(2).into()
    }
}

impl ProvenanceId {
    /// No symbol and no tags.
    pub const NONE: Self = Self(0);
}

/// A symbol without tags.
impl From<SymbolId> for ProvenanceId {
    #[inline]
    fn from(symbol: SymbolId) -> Self {
        Self(symbol.0)
    }
}

/// An action of the LR automaton: [`treewright_tables::Action`], with these types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Shift {
        state: StateId,
        repetition: bool,
    },
    ShiftExtra,
    Reduce {
        symbol: SymbolId,
        child_count: u8,
        dynamic_precedence: i16,
        production: ProductionId,
    },
    Accept,
    Recover,
}

impl From<treewright_tables::Action> for Action {
    #[inline]
    fn from(action: treewright_tables::Action) -> Self {
        use treewright_tables::Action as Plain;
        match action {
            Plain::Shift { state, repetition } => Self::Shift {
                state: StateId(state),
                repetition,
            },
            Plain::ShiftExtra => Self::ShiftExtra,
            Plain::Reduce {
                symbol,
                child_count,
                dynamic_precedence,
                production,
            } => Self::Reduce {
                symbol: SymbolId(symbol),
                child_count,
                dynamic_precedence,
                production: ProductionId(production),
            },
            Plain::Accept => Self::Accept,
            Plain::Recover => Self::Recover,
        }
    }
}
