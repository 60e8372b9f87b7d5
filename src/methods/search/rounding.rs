//! Rounding to the nearest whole number with one addition, where `round` would call the C library.
//!
//! Floats near 1.5 × 2^p, with p the bits of their fraction, are exactly 1 apart. So adding that
//! number rounds, and leaves the whole number in the low bits of the sum.

const SHIFT_F32: f32 = 1.5 * (1 << 23) as f32;
const SHIFT_F64: f64 = 1.5 * (1u64 << 52) as f64;

#[inline(always)]
pub(super) fn nearest(x: f64) -> i64 {
    (x + SHIFT_F64).to_bits().wrapping_sub(SHIFT_F64.to_bits()) as i64
}

#[inline(always)]
pub(super) fn nearest_f32(x: f32) -> f32 {
    (x + SHIFT_F32) - SHIFT_F32
}

/// A word whose low 22 bits are those of the nearest whole number. The others mean nothing.
#[inline(always)]
pub(super) fn nearest_in_low_bits(x: f32) -> u32 {
    (x + SHIFT_F32).to_bits()
}
