//! Tables whose rows stay in the cache's file.
//!
//! The rows of C# take 2.8 MB. Reading and copying them took 4 of the 9 ms of a whole `parse` command.

use std::ops::Range;

use memmap2::Mmap;
use treewright_tables::{Entries, Entry, Tables};

use crate::cache::Contents;

/// The tables that a cache entry holds.
pub(crate) fn tables(file: Contents<Mmap>) -> Option<Tables> {
    if cfg!(target_endian = "big") {
        return Tables::from_bytes(file.bytes()).ok();
    }
    let (mut tables, entries) = Tables::split_bytes(file.bytes()).ok()?;
    let start = entries.as_ptr().addr() - file.bytes().as_ptr().addr();
    let place = start..start + size_of_val(entries);
    tables.parser.entries = Entries::shared(Rows { file, place });
    Some(tables)
}

struct Rows {
    file: Contents<Mmap>,
    place: Range<usize>,
}

impl AsRef<[Entry]> for Rows {
    fn as_ref(&self) -> &[Entry] {
        // SAFETY: an entry is two `u16`, which any bytes are. These start at a multiple of 4 from the
        // start of a page, so none is left over.
        unsafe { self.file.bytes()[self.place.clone()].align_to().1 }
    }
}
