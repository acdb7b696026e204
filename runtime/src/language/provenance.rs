//! What a node's record remembers of the hidden nodes that have no record.
//!
//! A node's *provenance* is its symbol before aliasing, plus a tag for each observable thing that a
//! hidden ancestor adds. Few combinations occur, so each gets a 16-bit id on first use. An untagged
//! symbol is its own id.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::HIDDEN_ERROR;
use super::lazy_table::{KEY_BITS, LazyTable};
use crate::ids::{FieldId, ProvenanceId, SymbolId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Tag {
    /// The node stands directly under this supertype.
    Supertype(SymbolId),
    /// The node has a field of its own, and is the first child of a hidden node with this one.
    OuterField(FieldId),
    /// The node is zero-width, and comes last in a hidden node that has a width. A search by position
    /// does not enter a hidden node at its very end, and so never finds this node.
    Trailing,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Provenance {
    symbol: SymbolId,
    tags: Vec<Tag>,
}

type Page = [OnceLock<Provenance>; 256];

pub(crate) struct Provenances {
    symbol_count: u16,
    /// Append-only, so that readers need no lock.
    pages: Box<[OnceLock<Box<Page>>]>,
    ids: Mutex<HashMap<Provenance, ProvenanceId>>,
    with_supertype: LazyTable<1024>,
    with_tags: LazyTable<2048>,
    with_field: LazyTable<256>,
}

impl Provenances {
    pub fn new(symbol_count: u16, field_count: usize) -> Self {
        Self {
            symbol_count,
            pages: (0..256).map(|_| OnceLock::new()).collect(),
            ids: Mutex::default(),
            with_supertype: LazyTable::new(symbol_count),
            with_tags: LazyTable::new(symbol_count),
            with_field: LazyTable::new(field_count as u16),
        }
    }

    fn tagged(&self, id: ProvenanceId) -> Option<&Provenance> {
        let [page, slot] = id.0.checked_sub(self.symbol_count)?.to_be_bytes();
        self.pages[usize::from(page)].get()?[usize::from(slot)].get()
    }

    pub fn symbol(&self, id: ProvenanceId) -> SymbolId {
        self.tagged(id)
            .map_or(SymbolId(id.0), |provenance| provenance.symbol)
    }

    #[inline]
    pub fn tags(&self, id: ProvenanceId) -> &[Tag] {
        self.tagged(id).map_or(&[], |provenance| &provenance.tags)
    }

    /// The provenance `id` with one more tag. `id` is not that of an error node.
    #[inline]
    pub fn with(&self, id: ProvenanceId, tag: Tag) -> ProvenanceId {
        let intern = |_, _| self.intern(id, tag).into();
        let cell = match tag {
            Tag::Supertype(symbol) => self.with_supertype.get(id.0, symbol.0, intern),
            Tag::OuterField(field) => (self.with_field).get(id.0, field.0, intern),
            Tag::Trailing => (self.with_field).get(id.0, 0, intern),
        };
        ProvenanceId((cell >> KEY_BITS) as u16)
    }

    /// The provenance `id` with the tags of `other` too.
    #[inline]
    pub fn with_tags_of(&self, id: ProvenanceId, other: ProvenanceId) -> ProvenanceId {
        let cell = self.with_tags.get(id.0, other.0, |id, other| {
            let (id, other) = (ProvenanceId(id), ProvenanceId(other));
            let tags = self.tags(other).iter();
            tags.fold(id, |id, &tag| self.with(id, tag)).into()
        });
        ProvenanceId((cell >> KEY_BITS) as u16)
    }

    fn intern(&self, id: ProvenanceId, tag: Tag) -> ProvenanceId {
        let mut provenance = Provenance {
            symbol: self.symbol(id),
            tags: self.tags(id).to_vec(),
        };
        match provenance.tags.binary_search(&tag) {
            Ok(_) => return id,
            Err(index) => provenance.tags.insert(index, tag),
        }
        let mut ids = self.ids.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&known) = ids.get(&provenance) {
            return known;
        }
        let index = ids.len() as u16;
        let room = HIDDEN_ERROR.0.saturating_sub(self.symbol_count);
        // A text decides how fields nest, so those must not use up the ids that supertypes need.
        let is_field = |tag: &Tag| matches!(tag, Tag::OuterField(_));
        if index >= room / 2 && provenance.tags.iter().any(is_field) {
            provenance.tags.retain(|tag| !is_field(tag));
            drop(ids);
            let tags = provenance.tags.iter();
            return tags.fold(provenance.symbol.into(), |id, &tag| self.intern(id, tag));
        }
        if index >= room {
            return id;
        }
        let [page, slot] = index.to_be_bytes();
        let page = self.pages[usize::from(page)]
            .get_or_init(|| Box::new(std::array::from_fn(|_| OnceLock::new())));
        page[usize::from(slot)].get_or_init(|| provenance.clone());
        *ids.entry(provenance)
            .or_insert(ProvenanceId(self.symbol_count + index))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_fields_leave_room_for_supertypes() {
        let provenances = Provenances::new(10, 17);
        for fields in 0..1_u32 << 17 {
            let fields = (1..=17).filter(|field| fields >> (field - 1) & 1 == 1);
            fields.fold(ProvenanceId(1), |id, field| {
                provenances.with(id, Tag::OuterField(FieldId(field)))
            });
        }
        for id in [
            ProvenanceId(2),
            provenances.with(ProvenanceId(1), Tag::OuterField(FieldId(1))),
        ] {
            let tagged = provenances.with(id, Tag::Supertype(SymbolId(3)));
            assert_eq!(provenances.symbol(tagged), provenances.symbol(id));
            assert!(
                provenances
                    .tags(tagged)
                    .contains(&Tag::Supertype(SymbolId(3)))
            );
        }
    }
}
