//! A cell's stream of ranks, in vectors. `ranks.rs` defines it, and has the plain code.

use fearless_simd::prelude::*;
use fearless_simd::{i8x64, u16x32, u64x8};

use super::vectors::multiply_high;
use crate::methods::cells::ranks::StreamSeed;

/// The four words of the state of xoshiro256++, with a generator in each lane.
pub(super) struct Stream<S: Simd>([u64x8<S>; 4]);

impl<S: Simd> Stream<S> {
    pub fn new(simd: S, seed: &StreamSeed) -> Self {
        Self([0, 1, 2, 3].map(|word| u64x8::from_fn(simd, |generator| seed[generator][word])))
    }

    #[inline(always)]
    fn next_pieces(&mut self) -> u16x32<S> {
        let [a, b, c, d] = self.0;
        let (sum, c, d) = (a + d, c ^ a, d ^ b);
        self.0 = [a ^ d, b ^ c, c ^ (b << 17), (d << 45) | (d >> 19)];
        (((sum << 23) | (sum >> 41)) + a).bitcast()
    }

    /// A uniform draw from `0..bound` in each lane.
    #[inline(always)]
    pub fn next_row(&mut self, simd: S, bound: usize) -> i8x64<S> {
        let bound = bound as u16;
        loop {
            let (even, odd) = (self.next_pieces(), self.next_pieces());
            let remainders = (even * bound).min(odd * bound);
            // The first test saves the division nearly every time.
            if remainders.simd_ge(bound).all_true()
                || remainders.simd_ge(bound.wrapping_neg() % bound).all_true()
            {
                return (scaled(simd, even, bound) | (scaled(simd, odd, bound) << 8)).bitcast();
            }
        }
    }
}

#[inline(always)]
fn scaled<S: Simd>(simd: S, pieces: u16x32<S>, bound: u16) -> u16x32<S> {
    let (low, high) = pieces.split();
    multiply_high(simd, low, bound).combine(multiply_high(simd, high, bound))
}
