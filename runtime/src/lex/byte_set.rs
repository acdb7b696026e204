//! Skips a run of bytes from a set, sixteen at a time.
//!
//! Identifiers, blanks, strings and comments are all runs in one DFA state. Byte by byte, the end of
//! each costs a mispredicted branch. Here it is one count of trailing zeros. `docs/parser.md` has the
//! gain.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::vector::{Bytes, Vectors};

/// A set of ASCII bytes, which can grow while other threads read it. Of its sixteen entries, entry `n` has
/// bit `m` set if the set holds `16 * m + n`.
#[derive(Default)]
pub(super) struct ByteSet([AtomicU64; 2]);

impl ByteSet {
    pub fn new(mut members: u128) -> Self {
        let mut halves = [0; 2];
        while members != 0 {
            let (half, bit) = Self::place_of(members.trailing_zeros() as u8);
            halves[half] |= bit;
            members &= members - 1;
        }
        Self(halves.map(AtomicU64::new))
    }

    pub fn insert(&self, byte: u8) {
        let (half, bit) = Self::place_of(byte);
        self.0[half].fetch_or(bit, Relaxed);
    }

    fn place_of(byte: u8) -> (usize, u64) {
        (usize::from(byte % 16 / 8), 1 << (byte % 8 * 8 + byte / 16))
    }

    #[inline(always)]
    pub fn entries(&self) -> Bytes {
        let halves = self.0.each_ref().map(|half| half.load(Relaxed).to_le());
        Bytes::new(&bytemuck::cast(halves))
    }

    /// Where the run of members that starts at `at` ends. It may answer with less, as it does near
    /// the end of the text.
    #[inline(always)]
    pub fn skip(&self, text: &[u8], mut at: usize, vectors: Vectors) -> usize {
        let entries = self.entries();
        while let Some(bytes) = text.get(at..).and_then(<[u8]>::first_chunk) {
            let members = vectors.leading_members(entries, bytes);
            at += members;
            if members < 16 {
                break;
            }
        }
        at
    }
}

impl Vectors {
    /// How many of the bytes, from the first on, are in the set. Each byte's low half picks an entry of
    /// the set, and its high half a bit of that entry.
    #[inline(always)]
    pub fn leading_members(self, set: Bytes, bytes: &[u8; 16]) -> usize {
        const BITS: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];
        let bytes = Bytes::new(bytes);
        let entries = self.pick(set, bytes);
        let bits = self.pick(Bytes::new(&BITS), bytes.high_halves());
        (u32::from(entries.and(bits).positions_of(0)) | 1 << 16).trailing_zeros() as usize
    }
}

/// A bit for each byte that is a line feed.
#[inline(always)]
pub(super) fn line_feeds(bytes: &[u8; 16]) -> u16 {
    Bytes::new(bytes).positions_of(b'\n')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_ends_at_the_first_byte_outside_the_set() {
        let Some(vectors) = Vectors::detect() else {
            return;
        };
        for members in [
            0,
            u128::MAX,
            0x07FF_FFFE_87FF_FFFE_03FF_0000_0000_0000,
            1 << 32 | 1,
        ] {
            let is_member = |byte: &u8| byte.is_ascii() && members >> byte & 1 != 0;
            let filler = (0..128).find(is_member).unwrap_or(0);
            for (byte, at) in (0..=255).zip((0..40).cycle()) {
                let mut text = [filler; 64];
                (text[at], text[47]) = (byte, 0xFF);
                let expected = text.iter().take_while(|byte| is_member(byte)).count();
                assert_eq!(ByteSet::new(members).skip(&text, 0, vectors), expected);
            }
        }
    }

    #[test]
    fn each_line_feed_has_its_bit() {
        for bits in [0, 1, 0x8000, 0x0180, 0xA5C3, u16::MAX] {
            let bytes = std::array::from_fn(|at| [0x8A, b'\n'][usize::from(bits >> at & 1)]);
            assert_eq!(line_feeds(&bytes), bits);
        }
    }
}
