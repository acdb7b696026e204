//! A lock-free cache for a function of two 16-bit keys.
//!
//! A dense parse table answers in one read, but takes megabytes, of which a parse touches a few
//! thousand cells. This is that table folded onto itself and filled on demand: each row starts at a
//! scattered offset in one small array. A cell holds its row beside its value. The column need not
//! be stored, since no two columns of one row share a cell. Loading a language therefore costs
//! nothing, and threads share the cache without locks, because any cell that names the right row is
//! right.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub(crate) struct Memo {
    /// Whoever comes first keeps a cell. That tends to be the most frequent key.
    first: Box<[AtomicU64]>,
    /// For keys whose cell was taken. Here whoever comes last keeps it.
    second: Box<[AtomicU64]>,
}

impl Memo {
    /// The low bits of a cell, which hold its row, inverted so that an empty cell matches none.
    pub const KEY_BITS: u32 = 16;

    /// A cache of about `cells` cells, for rows below 65535 and columns below `columns`.
    pub fn new(cells: usize, columns: usize) -> Self {
        let zeroed = |cells: usize| {
            let cells = Box::new_zeroed_slice(cells.max(columns).next_power_of_two());
            // SAFETY: zero is a valid `AtomicU64`. Left to the allocator, untouched pages cost nothing.
            unsafe { cells.assume_init() }
        };
        Self {
            first: zeroed(cells),
            second: zeroed(cells / 4),
        }
    }

    /// The cell for a key: the value from `compute`, shifted left by [`Self::KEY_BITS`].
    #[inline(always)]
    pub fn get(&self, row: u16, column: u16, compute: impl FnOnce() -> u64) -> u64 {
        let cell = Self::cell(&self.first, row, column, 0x9E37).load(Relaxed);
        if cell as u16 == !row {
            cell
        } else {
            self.miss(row, column, compute)
        }
    }

    #[inline(always)]
    fn cell(cells: &[AtomicU64], row: u16, column: u16, stride: usize) -> &AtomicU64 {
        &cells[(usize::from(row) * stride + usize::from(column)) & (cells.len() - 1)]
    }

    #[cold]
    #[inline(never)]
    fn miss(&self, row: u16, column: u16, compute: impl FnOnce() -> u64) -> u64 {
        let first = Self::cell(&self.first, row, column, 0x9E37);
        let home = match first.load(Relaxed) {
            0 => first,
            _ => Self::cell(&self.second, row, column, 0x6A09),
        };
        let mut cell = home.load(Relaxed);
        if cell as u16 != !row {
            cell = compute() << Self::KEY_BITS | u64::from(!row);
            home.store(cell, Relaxed);
        }
        cell
    }
}
