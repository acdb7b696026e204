//! The few operations on sixteen bytes that `byte_set` is written in, for each kind of processor.

pub(super) use self::target::Bytes;

/// Proof that this processor can [pick](Self::pick).
#[derive(Clone, Copy)]
pub(super) struct Vectors(());

impl Vectors {
    /// `None` where a loop over single bytes is faster.
    pub fn detect() -> Option<Self> {
        target::can_pick().then_some(Self(()))
    }

    /// For each index below 128, the entry of `table` at its low half. Other indexes give any value.
    #[inline(always)]
    pub fn pick(self, table: Bytes, indexes: Bytes) -> Bytes {
        target::pick(self, table, indexes)
    }
}

#[cfg(target_arch = "x86_64")]
mod target {
    use std::arch::x86_64::{
        __m128i, _mm_and_si128, _mm_cmpeq_epi8, _mm_movemask_epi8, _mm_set1_epi8, _mm_srli_epi16,
    };

    #[derive(Clone, Copy)]
    pub struct Bytes(__m128i);

    pub fn can_pick() -> bool {
        is_x86_feature_detected!("ssse3")
    }

    /// It is in assembly so that it can be inlined into a caller which is not compiled for SSSE3.
    #[inline(always)]
    pub fn pick(_: super::Vectors, Bytes(mut table): Bytes, indexes: Bytes) -> Bytes {
        // SAFETY: `Vectors` vouches for the instruction, which only touches these two registers.
        unsafe {
            std::arch::asm!(
                "pshufb {0}, {1}",
                inout(xmm_reg) table,
                in(xmm_reg) indexes.0,
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        Bytes(table)
    }

    impl Bytes {
        #[inline(always)]
        pub fn new(bytes: &[u8; 16]) -> Self {
            Self(bytemuck::cast(*bytes))
        }

        #[inline(always)]
        pub fn and(self, other: Self) -> Self {
            // SAFETY: SSE2 is part of x86-64.
            Self(unsafe { _mm_and_si128(self.0, other.0) })
        }

        #[inline(always)]
        pub fn high_halves(self) -> Self {
            // SAFETY: as above.
            Self(unsafe { _mm_srli_epi16(self.0, 4) }).and(Self::new(&[0x0F; 16]))
        }

        #[inline(always)]
        pub fn positions_of(self, byte: u8) -> u16 {
            // SAFETY: as above.
            unsafe {
                _mm_movemask_epi8(_mm_cmpeq_epi8(self.0, _mm_set1_epi8(byte.cast_signed()))) as u16
            }
        }
    }
}

#[cfg(all(
    target_arch = "aarch64",
    target_feature = "neon",
    target_endian = "little"
))]
mod target {
    use std::arch::aarch64::{
        uint8x16_t, vaddv_u8, vandq_u8, vceqq_u8, vget_high_u8, vget_low_u8, vld1q_u8, vqtbl1q_u8,
        vshrq_n_u8,
    };

    #[derive(Clone, Copy)]
    pub struct Bytes(uint8x16_t);

    pub fn can_pick() -> bool {
        true
    }

    #[inline(always)]
    pub fn pick(_: super::Vectors, table: Bytes, indexes: Bytes) -> Bytes {
        // SAFETY: the target has NEON.
        Bytes(unsafe { vqtbl1q_u8(table.0, indexes.and(Bytes::new(&[0x0F; 16])).0) })
    }

    impl Bytes {
        #[inline(always)]
        pub fn new(bytes: &[u8; 16]) -> Self {
            // SAFETY: the target has NEON, and the load is of 16 bytes that are there.
            Self(unsafe { vld1q_u8(bytes.as_ptr()) })
        }

        #[inline(always)]
        pub fn and(self, other: Self) -> Self {
            // SAFETY: the target has NEON.
            Self(unsafe { vandq_u8(self.0, other.0) })
        }

        #[inline(always)]
        pub fn high_halves(self) -> Self {
            // SAFETY: as above.
            Self(unsafe { vshrq_n_u8::<4>(self.0) })
        }

        /// NEON cannot gather one bit from each byte, so each byte gets its bit as a weight, and they are summed.
        #[inline(always)]
        pub fn positions_of(self, byte: u8) -> u16 {
            let weights = Self::new(&std::array::from_fn(|at| 1 << (at % 8)));
            // SAFETY: as above.
            unsafe {
                let bits = Self(vceqq_u8(self.0, Self::new(&[byte; 16]).0))
                    .and(weights)
                    .0;
                u16::from_le_bytes([vaddv_u8(vget_low_u8(bits)), vaddv_u8(vget_high_u8(bits))])
            }
        }
    }
}

/// Appends a byte for each little-endian unit, which is the unit but at most `most`. It gives back the units that it
/// leaves. Compilers make vectors of the plain loop, but not when they build for size, as for Wasm.
#[inline]
pub(super) fn narrow_some<'a>(units: &'a [[u8; 2]], most: u8, out: &mut Vec<u8>) -> &'a [[u8; 2]] {
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    {
        use std::arch::wasm32::{
            u8x16_narrow_i16x8, u16x8_min, u16x8_splat, u64x2, u64x2_extract_lane,
        };
        let ((whole, rest), start) = (units.as_chunks::<16>(), out.len());
        out.resize(start + 16 * whole.len(), 0);
        for (bytes, units) in out[start..].as_chunks_mut::<16>().0.iter_mut().zip(whole) {
            let word = |index: usize| u64::from_le_bytes(units.as_flattened().as_chunks().0[index]);
            let half = |first| {
                u16x8_min(
                    u64x2(word(first), word(first + 1)),
                    u16x8_splat(most.into()),
                )
            };
            let narrow = u8x16_narrow_i16x8(half(0), half(2));
            bytes[..8].copy_from_slice(&u64x2_extract_lane::<0>(narrow).to_le_bytes());
            bytes[8..].copy_from_slice(&u64x2_extract_lane::<1>(narrow).to_le_bytes());
        }
        rest
    }
    #[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
    {
        let _ = (most, out);
        units
    }
}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod target {
    use std::arch::wasm32::{
        u8x16_bitmask, u8x16_eq, u8x16_shr, u8x16_splat, u8x16_swizzle, v128, v128_and,
    };

    #[derive(Clone, Copy)]
    pub struct Bytes(v128);

    pub fn can_pick() -> bool {
        true
    }

    #[inline(always)]
    pub fn pick(_: super::Vectors, table: Bytes, indexes: Bytes) -> Bytes {
        Bytes(u8x16_swizzle(
            table.0,
            v128_and(indexes.0, u8x16_splat(0x0F)),
        ))
    }

    impl Bytes {
        #[inline(always)]
        pub fn new(bytes: &[u8; 16]) -> Self {
            // SAFETY: any 16 bytes are a vector.
            Self(unsafe { std::mem::transmute::<[u8; 16], v128>(*bytes) })
        }

        #[inline(always)]
        pub fn and(self, other: Self) -> Self {
            Self(v128_and(self.0, other.0))
        }

        #[inline(always)]
        pub fn high_halves(self) -> Self {
            Self(u8x16_shr(self.0, 4))
        }

        #[inline(always)]
        pub fn positions_of(self, byte: u8) -> u16 {
            u8x16_bitmask(u8x16_eq(self.0, u8x16_splat(byte)))
        }
    }
}

#[cfg(not(any(
    target_arch = "x86_64",
    all(
        target_arch = "aarch64",
        target_feature = "neon",
        target_endian = "little"
    ),
    all(target_arch = "wasm32", target_feature = "simd128"),
)))]
mod target {
    use std::array::from_fn;

    #[derive(Clone, Copy)]
    pub struct Bytes([u8; 16]);

    pub fn can_pick() -> bool {
        false
    }

    pub fn pick(_: super::Vectors, table: Bytes, indexes: Bytes) -> Bytes {
        Bytes(indexes.0.map(|index| table.0[usize::from(index % 16)]))
    }

    impl Bytes {
        pub fn new(bytes: &[u8; 16]) -> Self {
            Self(*bytes)
        }

        pub fn and(self, other: Self) -> Self {
            Self(from_fn(|at| self.0[at] & other.0[at]))
        }

        pub fn high_halves(self) -> Self {
            Self(self.0.map(|byte| byte >> 4))
        }

        pub fn positions_of(self, byte: u8) -> u16 {
            (self.0.iter().rev()).fold(0, |bits, &own| bits << 1 | u16::from(own == byte))
        }
    }
}
