//! The fixed-size record of one node. `bindings/web/src/records.ts` knows its layout too.

use crate::ids::{FieldId, ProvenanceId, StateId, SymbolId};
use crate::language::{ERROR, MAX_FIELDS};

const _: () = assert!(MAX_FIELDS < NodeData::NO_FIELD.0 as usize);

/// Everything about a node but where it is.
///
/// Besides nodes there are two *special* records, which no cursor stops on. A *link* stands for the
/// siblings in another block. A *hidden leaf* is a hidden token that can still be observed: a MISSING
/// one, or a zero-width one that is an extra or touches the next token.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub(crate) struct NodeData {
    /// The symbol, after aliasing.
    pub kind: SymbolId,
    pub provenance: ProvenanceId,
    /// The four flags below, and the field in the remaining bits.
    bits: u16,
    /// For a branch, how many records lie below it. For a token, its parse state. For a special
    /// record in a block, its index among the block's links.
    pub detail: u16,
}

impl NodeData {
    const EXTRA: u16 = 1 << 14;
    const BRANCH: u16 = 1 << 15;
    const SPECIAL: u16 = 1 << 13;
    /// It is, or holds, an ERROR or a MISSING token.
    const ERROR: u16 = 1 << 12;
    const FIELD: u16 = Self::ERROR - 1;
    /// The field of a child of a hidden extra, which keeps it from inheriting one.
    pub const NO_FIELD: FieldId = FieldId(Self::FIELD);

    #[inline]
    pub fn token(symbol: SymbolId, state: StateId) -> Self {
        Self {
            kind: symbol,
            provenance: symbol.into(),
            bits: 0,
            detail: state.0,
        }
    }

    #[inline]
    pub fn branch(symbol: SymbolId, size: u32) -> Self {
        Self {
            kind: symbol,
            provenance: symbol.into(),
            bits: Self::BRANCH,
            detail: size as u16,
        }
    }

    /// Unrecognised text has no use for a provenance or a state, so they hold its first bad character.
    pub fn unrecognised(character: i32) -> Self {
        let (provenance, detail) = ((character >> 16) as u16, character as u16);
        Self {
            kind: ERROR,
            provenance: ProvenanceId(provenance),
            bits: Self::ERROR,
            detail,
        }
    }

    pub fn unrecognised_character(self) -> Option<i32> {
        (self.kind == ERROR && self.bits & (Self::BRANCH | Self::SPECIAL) == 0)
            .then(|| i32::from(self.provenance.0) << 16 | i32::from(self.detail))
    }

    pub fn hidden_leaf(symbol: SymbolId) -> Self {
        Self {
            kind: SymbolId::NONE,
            provenance: symbol.into(),
            bits: Self::SPECIAL,
            detail: 0,
        }
    }

    /// A link to the block with this number, counted from 1, among those that the parser holds.
    pub fn link(number: u32) -> Self {
        Self {
            kind: SymbolId((number >> 16) as u16),
            provenance: ProvenanceId::NONE,
            bits: Self::SPECIAL,
            detail: number as u16,
        }
    }

    /// The number given to [`Self::link`], while the record is not yet in a block.
    #[inline]
    pub fn link_number(self) -> Option<u32> {
        let number = u32::from(self.kind) << 16 | u32::from(self.detail);
        (self.is_special() && number != 0).then_some(number)
    }

    /// How many records lie below this one in its block.
    #[inline]
    pub fn size(self) -> usize {
        std::hint::select_unpredictable(self.is_branch(), self.detail.into(), 0)
    }

    #[inline]
    pub fn is_branch(self) -> bool {
        self.bits & Self::BRANCH != 0
    }

    #[inline]
    pub fn is_special(self) -> bool {
        self.bits & Self::SPECIAL != 0
    }

    #[inline]
    pub fn is_extra(self) -> bool {
        self.bits & Self::EXTRA != 0
    }

    #[inline]
    pub fn has_error(self) -> bool {
        self.bits & Self::ERROR != 0
    }

    /// Only meaningful for a record that is not a link.
    #[inline]
    pub fn is_missing(self) -> bool {
        self.has_error() && !self.is_branch() && self.kind != ERROR
    }

    #[inline]
    pub fn with_extra(self, extra: bool) -> Self {
        Self {
            bits: self.bits | (u16::from(extra) * Self::EXTRA),
            ..self
        }
    }

    #[inline]
    pub fn with_error(self, error: bool) -> Self {
        Self {
            bits: self.bits | (u16::from(error) * Self::ERROR),
            ..self
        }
    }

    /// The field as stored: 0 if it is still open.
    #[inline]
    pub fn own_field(self) -> FieldId {
        FieldId(self.bits & Self::FIELD)
    }

    /// Whether a field or a supertype from above can no longer reach it.
    #[inline]
    pub fn is_closed_to_labels(self) -> bool {
        self.is_extra() || self.own_field() == Self::NO_FIELD
    }

    /// Whether it is no extra and has no field.
    #[inline]
    pub fn is_open(self) -> bool {
        self.bits & (Self::FIELD | Self::EXTRA) == 0
    }

    /// Gives a field to a record that [is open](Self::is_open).
    #[inline]
    pub fn set_open_field(&mut self, field: FieldId) {
        self.bits |= field.0;
    }

    /// Gives it `field`, unless it has one or is an extra.
    #[inline]
    pub fn offer_field(&mut self, field: FieldId) {
        self.set_open_field(if self.is_open() { field } else { FieldId::NONE });
    }

    /// Its field, given the one that the links above it pass down. 0 is none.
    #[inline]
    pub fn field(mut self, inherited: FieldId) -> FieldId {
        self.offer_field(inherited);
        self.own_field()
    }
}

/// A node in a block. Its offsets are the low halves of those from the block's start.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(crate) struct Record {
    pub start: u16,
    pub end: u16,
    pub data: NodeData,
}

const _: () = assert!(size_of::<Record>() == 12);

/// A node that is not in a block yet. Its offsets are from the start of the text.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PendingNode {
    pub start: u32,
    pub end: u32,
    pub data: NodeData,
}
