//! The cells of the parse table, which are nearly all of a large grammar's bytes.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use crate::SymbolId;

/// One cell of a row, laid out as in the binary form on a little-endian machine.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    /// The token or non-terminal.
    pub symbol: SymbolId,
    /// For a token, an index into [`action_lists`](crate::ParseTable::action_lists); for a
    /// non-terminal, the next state.
    pub value: u16,
}

/// A list of entries. It may lie in memory that something else owns, such as a mapped file, and is
/// then copied before it is changed.
#[derive(Clone, Default)]
pub struct Entries {
    own: Vec<Entry>,
    shared: Option<Arc<dyn Shared>>,
}

/// Memory that holds entries, always the same ones.
trait Shared: AsRef<[Entry]> + Send + Sync {}

impl<T: AsRef<[Entry]> + Send + Sync> Shared for T {}

impl Entries {
    /// The entries that `owner` holds, which it must never change.
    pub fn shared(owner: impl AsRef<[Entry]> + Send + Sync + 'static) -> Self {
        Self {
            own: Vec::new(),
            shared: Some(Arc::new(owner)),
        }
    }
}

impl From<Vec<Entry>> for Entries {
    fn from(own: Vec<Entry>) -> Self {
        Self { own, shared: None }
    }
}

impl Deref for Entries {
    type Target = [Entry];

    #[inline]
    fn deref(&self) -> &[Entry] {
        self.shared.as_deref().map_or(&self.own, AsRef::as_ref)
    }
}

impl DerefMut for Entries {
    fn deref_mut(&mut self) -> &mut [Entry] {
        if self.shared.is_some() {
            *self = self.to_vec().into();
        }
        &mut self.own
    }
}

impl PartialEq for Entries {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Entries {}

impl fmt::Debug for Entries {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
