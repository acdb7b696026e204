//! What a node's record remembers of the hidden nodes that have no record.
//!
//! A node's *origin* is its symbol before aliasing, plus a tag for each observable thing that a
//! hidden ancestor adds. Few combinations occur, so each gets a 16-bit id on first use. An untagged
//! symbol is its own id.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use treewright_tables::{FieldId, SymbolId};

use super::HIDDEN_ERROR;
use super::memo::{KEY_BITS, Memo};

pub(crate) type OriginId = u16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Tag {
    /// The node stands directly under this supertype.
    Supertype(SymbolId),
    /// The node has a field of its own, and is the first child of a hidden node with this one.
    OuterField(FieldId),
    /// The node is zero-width, and ends a hidden node that is not. A search by position does not enter that
    /// one at its very end, and so never finds it.
    Trailing,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Origin {
    symbol: SymbolId,
    tags: Vec<Tag>,
}

type Page = [OnceLock<Origin>; 256];

pub(crate) struct Origins {
    symbol_count: u16,
    /// Append-only, so that readers need no lock.
    pages: Box<[OnceLock<Box<Page>>]>,
    ids: Mutex<HashMap<Origin, OriginId>>,
    with_supertype: Memo<1024>,
    with_tags: Memo<2048>,
    with_field: Memo<256>,
}

impl Origins {
    pub fn new(symbol_count: u16, field_count: usize) -> Self {
        Self {
            symbol_count,
            pages: (0..256).map(|_| OnceLock::new()).collect(),
            ids: Mutex::default(),
            with_supertype: Memo::new(symbol_count),
            with_tags: Memo::new(symbol_count),
            with_field: Memo::new(field_count as u16),
        }
    }

    fn tagged(&self, id: OriginId) -> Option<&Origin> {
        let [page, slot] = id.checked_sub(self.symbol_count)?.to_be_bytes();
        self.pages[usize::from(page)].get()?[usize::from(slot)].get()
    }

    pub fn symbol(&self, id: OriginId) -> SymbolId {
        self.tagged(id).map_or(id, |origin| origin.symbol)
    }

    #[inline]
    pub fn tags(&self, id: OriginId) -> &[Tag] {
        self.tagged(id).map_or(&[], |origin| &origin.tags)
    }

    /// The origin `id` with one more tag. `id` is not that of an error node.
    #[inline]
    pub fn with(&self, id: OriginId, tag: Tag) -> OriginId {
        let cell = match tag {
            Tag::Supertype(symbol) => self.with_supertype.get(id, symbol, |id, symbol| {
                self.intern(id, Tag::Supertype(symbol)).into()
            }),
            Tag::OuterField(field) => {
                (self.with_field).get(id, field, |id, _| self.intern(id, tag).into())
            }
            Tag::Trailing => (self.with_field).get(id, 0, |id, _| self.intern(id, tag).into()),
        };
        (cell >> KEY_BITS) as OriginId
    }

    /// The origin `id` with the tags of `other` too.
    #[inline]
    pub fn with_tags_of(&self, id: OriginId, other: OriginId) -> OriginId {
        let cell = self.with_tags.get(id, other, |id, other| {
            let tags = self.tags(other).iter();
            tags.fold(id, |id, &tag| self.with(id, tag)).into()
        });
        (cell >> KEY_BITS) as OriginId
    }

    fn intern(&self, id: OriginId, tag: Tag) -> OriginId {
        let mut origin = Origin {
            symbol: self.symbol(id),
            tags: self.tags(id).to_vec(),
        };
        match origin.tags.binary_search(&tag) {
            Ok(_) => return id,
            Err(index) => origin.tags.insert(index, tag),
        }
        let mut ids = self.ids.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&known) = ids.get(&origin) {
            return known;
        }
        let index = ids.len() as u16;
        let room = HIDDEN_ERROR.saturating_sub(self.symbol_count);
        // A text decides how fields nest, so those must not use up the ids that supertypes need.
        let is_field = |tag: &Tag| matches!(tag, Tag::OuterField(_));
        if index >= room / 2 && origin.tags.iter().any(is_field) {
            origin.tags.retain(|tag| !is_field(tag));
            drop(ids);
            let tags = origin.tags.iter();
            return tags.fold(origin.symbol, |id, &tag| self.intern(id, tag));
        }
        if index >= room {
            return id;
        }
        let [page, slot] = index.to_be_bytes();
        let page = self.pages[usize::from(page)]
            .get_or_init(|| Box::new(std::array::from_fn(|_| OnceLock::new())));
        page[usize::from(slot)].get_or_init(|| origin.clone());
        ids.insert(origin, self.symbol_count + index);
        self.symbol_count + index
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_fields_leave_room_for_supertypes() {
        let origins = Origins::new(10, 17);
        for fields in 0..1_u32 << 17 {
            let fields = (1..=17).filter(|field| fields >> (field - 1) & 1 == 1);
            fields.fold(1, |id, field| origins.with(id, Tag::OuterField(field)));
        }
        for id in [2, origins.with(1, Tag::OuterField(1))] {
            let tagged = origins.with(id, Tag::Supertype(3));
            assert_eq!(origins.symbol(tagged), origins.symbol(id));
            assert!(origins.tags(tagged).contains(&Tag::Supertype(3)));
        }
    }
}
