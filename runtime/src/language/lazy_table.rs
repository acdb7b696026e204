//! A lock-free cache for a function of two 16-bit keys, a row and a column.
//!
//! A dense parse table answers in one read, but takes megabytes, of which a parse touches a few
//! thousand cells. This is that table wrapped around a small array and filled on demand. A cell holds
//! its key beside its value. Loading a language therefore reads no table, and threads share the cache
//! without locks, because any cell that has the right key is right.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use bytemuck::{zeroed_box, zeroed_slice_box};

/// The low bits of a cell, which hold its row.
pub(crate) const KEY_BITS: u32 = 16;
/// An empty cell is 0, except where that would pass for a value of row 0. There it is this.
const VACANT: u64 = 0xFFFF;

/// With 65,536 cells, the columns of one row never share a cell. So the row is key enough, and a value
/// has 48 bits. With fewer cells, the top 16 bits hold the column, and a value has 32 bits.
pub(crate) struct LazyTable<const CELLS: usize> {
    /// The first key that comes to a cell keeps it, and tends to be the most frequent one.
    first: Box<[AtomicU64; CELLS]>,
    /// For keys whose cell in `first` was taken. Here the last key to come keeps the cell.
    second: Box<[AtomicU64]>,
    stride: u16,
}

impl<const CELLS: usize> LazyTable<CELLS> {
    const KEY_MASK: u64 = if CELLS == 1 << 16 {
        0xFFFF
    } else {
        0xFFFF_0000_0000_FFFF
    };

    /// A cache for rows below 65535, whose usual columns lie below `columns`.
    pub fn new(columns: u16) -> Self {
        let spare = if CELLS == 1 << 16 {
            // The two error symbols wrap round to the end of a row.
            (usize::from(columns) + 2).max(4096)
        } else {
            CELLS / 2
        };
        let table = Self {
            // Zeroed by the allocator, untouched pages cost nothing.
            first: zeroed_box(),
            second: zeroed_slice_box(spare.next_power_of_two()),
            stride: columns | 1,
        };
        for column in 0..=columns {
            table.first_choice(0, column).store(VACANT, Relaxed);
            table.second_choice(0, column).store(VACANT, Relaxed);
        }
        table
    }

    /// The cell for a key: the value from `compute`, shifted left by [`KEY_BITS`].
    #[inline(always)]
    pub fn get(&self, row: u16, column: u16, compute: impl FnOnce(u16, u16) -> u64) -> u64 {
        let cell = self.first_choice(row, column).load(Acquire);
        if cell & Self::KEY_MASK == Self::key(row, column) {
            cell
        } else {
            self.miss(row, column, compute)
        }
    }

    #[inline(always)]
    fn key(row: u16, column: u16) -> u64 {
        (u64::from(column) << 48 | u64::from(row)) & Self::KEY_MASK
    }

    #[inline(always)]
    fn first_choice(&self, row: u16, column: u16) -> &AtomicU64 {
        &self.first[usize::from(row.wrapping_mul(self.stride).wrapping_add(column)) % CELLS]
    }

    fn second_choice(&self, row: u16, column: u16) -> &AtomicU64 {
        let scattered = usize::from(row) * 0x6A09 + usize::from(column);
        &self.second[scattered & (self.second.len() - 1)]
    }

    #[cold]
    #[inline(never)]
    fn miss(&self, row: u16, column: u16, compute: impl FnOnce(u16, u16) -> u64) -> u64 {
        let mut home = self.first_choice(row, column);
        if !matches!(home.load(Relaxed), 0 | VACANT) {
            home = self.second_choice(row, column);
        }
        let mut cell = home.load(Acquire);
        if cell & Self::KEY_MASK != Self::key(row, column) {
            cell = compute(row, column) << KEY_BITS | Self::key(row, column);
            // A value may be an index into something that `compute` has just filled in.
            home.store(cell, Release);
        }
        cell
    }
}
