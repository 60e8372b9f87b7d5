//! Two operations that AVX2 has an instruction for, and fearless_simd has no name for.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{__m256i, _mm256_mulhi_epu16, _mm256_permutevar8x32_epi32};

use fearless_simd::prelude::*;
use fearless_simd::{i32x8, u16x16};

#[repr(align(32))]
struct Aligned([[i32; 8]; 256]);

/// For each set of eight lanes, their numbers in ascending order.
static LANES_IN: Aligned = {
    let (mut table, mut set) = ([[0; 8]; 256], 0);
    while set < table.len() {
        let (mut rest, mut place) = (set, 0);
        while rest != 0 {
            table[set][place] = rest.trailing_zeros() as i32;
            (rest, place) = (rest & (rest - 1), place + 1);
        }
        set += 1;
    }
    Aligned(table)
};

/// Moves the lanes that have a bit in `kept` to the front.
#[inline(always)]
pub(super) fn compress<S: Simd>(simd: S, words: i32x8<S>, kept: u8) -> i32x8<S> {
    let lanes = i32x8::load_array_ref(simd, &LANES_IN.0[usize::from(kept)]);
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        fearless_simd::kernel!(
            #[inline(always)]
            fn permute(avx2: Avx2, words: __m256i, lanes: __m256i) -> __m256i {
                _mm256_permutevar8x32_epi32(words, lanes)
            }
        );
        return permute(avx2, words.into(), lanes.into()).simd_into(simd);
    }
    words.to_bytes().swizzle_dyn((lanes * 0x0404_0404 + 0x0302_0100).to_bytes()).bitcast()
}

/// The high 16 bits of each product with a factor below 256.
#[inline(always)]
pub(super) fn multiply_high<S: Simd>(simd: S, pieces: u16x16<S>, factor: u16) -> u16x16<S> {
    let factor = u16x16::splat(simd, factor);
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        fearless_simd::kernel!(
            #[inline(always)]
            fn multiply(avx2: Avx2, pieces: __m256i, factor: __m256i) -> __m256i {
                _mm256_mulhi_epu16(pieces, factor)
            }
        );
        return multiply(avx2, pieces.into(), factor.into()).simd_into(simd);
    }
    ((pieces >> 8) * factor + (((pieces & 0xff) * factor) >> 8)) >> 8
}
