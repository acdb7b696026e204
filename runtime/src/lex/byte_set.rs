//! Skips a run of bytes from a set, sixteen at a time.
//!
//! Identifiers, blanks, strings and comments are all runs in one DFA state. Byte by byte, the end of
//! each costs a mispredicted branch. Here it is one count of trailing zeros. Over nine languages, a
//! parse with the safe version at the end of this file took 5% more instructions and 4% more time.

/// A set of ASCII bytes. Entry `n` has bit `m` set if the set holds `16 * m + n`.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct ByteSet([u8; 16]);

impl ByteSet {
    pub fn new(members: u128) -> Self {
        let column = |low: usize| {
            (0..8)
                .map(|high| ((members >> (16 * high + low)) as u8 & 1) << high)
                .sum()
        };
        Self(std::array::from_fn(column))
    }

    /// Where the run of members that starts at `at` ends. It may answer with less, as it does near
    /// the end of the text.
    #[inline(always)]
    pub fn skip(&self, text: &[u8], mut at: usize, vectors: Vectors) -> usize {
        while let Some(bytes) = text.get(at..).and_then(<[u8]>::first_chunk) {
            let members = vectors.leading_members(self, bytes);
            at += members;
            if members < 16 {
                break;
            }
        }
        at
    }
}

/// Proof that this processor has the instructions used below.
#[derive(Clone, Copy)]
pub(super) struct Vectors(());

#[cfg(target_arch = "x86_64")]
impl Vectors {
    pub fn detect() -> Option<Self> {
        is_x86_feature_detected!("ssse3").then_some(Self(()))
    }

    /// Each byte's low half picks an entry of the set, and its high half a bit of that entry.
    #[inline(always)]
    pub fn leading_members(self, set: &ByteSet, bytes: &[u8; 16]) -> usize {
        use std::arch::x86_64::{
            __m128i, _mm_and_si128, _mm_cmpeq_epi8, _mm_loadu_si128, _mm_movemask_epi8,
            _mm_set_epi64x, _mm_set1_epi8, _mm_setzero_si128, _mm_srli_epi16,
        };
        // SAFETY: both loads are of 16 bytes that are there. SSE2 is part of x86-64, and `self`
        // vouches for `pshufb`. That one is in assembly so that it can be inlined into a caller
        // which is not compiled for SSSE3.
        let outside = unsafe {
            let pick = |mut table: __m128i, indexes: __m128i| {
                std::arch::asm!(
                    "pshufb {0}, {1}",
                    inout(xmm_reg) table,
                    in(xmm_reg) indexes,
                    options(pure, nomem, nostack, preserves_flags),
                );
                table
            };
            let bytes = _mm_loadu_si128(bytes.as_ptr().cast());
            let entries = pick(_mm_loadu_si128(set.0.as_ptr().cast()), bytes);
            let high_halves = _mm_and_si128(_mm_srli_epi16(bytes, 4), _mm_set1_epi8(0x0F));
            let bits = pick(
                _mm_set_epi64x(0, 0x8040_2010_0804_0201_u64.cast_signed()),
                high_halves,
            );
            _mm_movemask_epi8(_mm_cmpeq_epi8(
                _mm_and_si128(entries, bits),
                _mm_setzero_si128(),
            ))
        };
        (outside | 1 << 16).trailing_zeros() as usize
    }
}

#[cfg(not(target_arch = "x86_64"))]
impl Vectors {
    pub fn detect() -> Option<Self> {
        Some(Self(()))
    }

    #[inline(always)]
    pub fn leading_members(self, set: &ByteSet, bytes: &[u8; 16]) -> usize {
        let is_member = |byte: u8| u32::from(set.0[usize::from(byte % 16)]) >> (byte / 16) & 1 != 0;
        bytes.iter().take_while(|&&byte| is_member(byte)).count()
    }
}

/// A bit for each byte that is a line feed.
#[inline(always)]
pub(super) fn line_feeds(bytes: &[u8; 16]) -> u16 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the load is of 16 bytes that are there, and SSE2 is part of x86-64. This takes a third
    // of the instructions of the best safe version found.
    unsafe {
        use std::arch::x86_64::{
            _mm_cmpeq_epi8, _mm_loadu_si128, _mm_movemask_epi8, _mm_set1_epi8,
        };
        let bytes = _mm_loadu_si128(bytes.as_ptr().cast());
        _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(b'\n'.cast_signed()))) as u16
    }
    #[cfg(not(target_arch = "x86_64"))]
    {
        // The multiplication gathers the low bits of eight bytes into the top one.
        let are_feeds = u128::from_le_bytes(bytes.map(|byte| u8::from(byte == b'\n')));
        let gather = |half: u64| (half.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u16;
        gather((are_feeds >> 64) as u64) << 8 | gather(are_feeds as u64)
    }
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
}
