//! What a node's record remembers of the hidden nodes that have no record.
//!
//! A node's *origin* is its symbol before aliasing, plus a tag for each observable thing that a
//! hidden ancestor adds. Few combinations occur, so each gets a 16-bit id on first use. An untagged
//! symbol is its own id.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use treewright_tables::{FieldId, SymbolId};

use super::HIDDEN_ERROR;
use super::memo::Memo;

pub(crate) type OriginId = u16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Tag {
    /// The node stands directly under this supertype.
    Supertype(SymbolId),
    /// The node has a field of its own, and is the first child of a hidden node with this one.
    OuterField(FieldId),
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
    with_supertype: Memo,
    with_field: Memo,
}

impl Origins {
    pub fn new(symbol_count: u16, field_count: usize) -> Self {
        Self {
            symbol_count,
            pages: (0..256).map(|_| OnceLock::new()).collect(),
            ids: Mutex::default(),
            with_supertype: Memo::new(1024, symbol_count.into()),
            with_field: Memo::new(256, field_count + 1),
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
        let (memo, column) = match tag {
            Tag::Supertype(symbol) => (&self.with_supertype, symbol),
            Tag::OuterField(field) => (&self.with_field, field),
        };
        (memo.get(id, column, || self.intern(id, tag).into()) >> Memo::KEY_BITS) as OriginId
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
        if index >= HIDDEN_ERROR.saturating_sub(self.symbol_count) {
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
