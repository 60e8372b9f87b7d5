//! Sets of cells, and the sums of the equations over them.

use std::ops::BitXorAssign;

use fearless_simd::i8x32;
use fearless_simd::prelude::*;
use num_traits::{AsPrimitive, PrimInt};

use super::equations::{Equation, MAX_LINES};

/// A set of cells, with a bit for each. 64 bits are faster, and serve all but pandiagonal 9.
pub(super) trait Cells: PrimInt + Default + BitXorAssign + AsPrimitive<u128> {
    /// The most cells that it is used for.
    const MOST: usize;

    fn of(bits: u128) -> Self;

    #[inline(always)]
    fn without_first(self) -> Self {
        self & (self - Self::one())
    }

    /// The bits from this cell on.
    #[inline(always)]
    fn bits_from(self, cell: usize) -> u32 {
        (self >> cell).as_() as u32
    }

    #[inline(always)]
    fn each(mut self, mut visit: impl FnMut(usize)) {
        while !self.is_zero() {
            visit(self.trailing_zeros() as usize);
            self = self.without_first();
        }
    }
}

impl Cells for u64 {
    const MOST: usize = 64;

    #[inline(always)]
    fn of(bits: u128) -> Self {
        bits as Self
    }
}

impl Cells for u128 {
    const MOST: usize = 88;

    #[inline(always)]
    fn of(bits: u128) -> Self {
        bits
    }
}

/// For each byte of a set, the sums of its cells' coefficients in every equation, modulo 256.
pub(super) struct Sums<S: Simd>(Vec<[i8x32<S>; 256]>);

impl<S: Simd> Sums<S> {
    pub fn new<C: Cells>(simd: S, equations: &[Equation]) -> Self {
        let table = |byte: usize| {
            let mut sums = [i8x32::splat(simd, 0); 256];
            for bits in 1..256_usize {
                let cell = 8 * byte + bits.trailing_zeros() as usize;
                let column: [_; MAX_LINES] = std::array::from_fn(|row| {
                    let coefficient = equations.get(row).and_then(|row| row.coefficients.get(cell));
                    coefficient.map_or(0, |&coefficient| coefficient as i8)
                });
                sums[bits] = sums[bits & (bits - 1)] + i8x32::from_slice(simd, &column);
            }
            sums
        };
        Self((0..C::MOST / 8).map(table).collect())
    }

    #[inline(always)]
    pub fn over<C: Cells>(&self, cells: C) -> i8x32<S> {
        let tables = &self.0[..C::MOST / 8];
        let mut sums = tables[0][cells.bits_from(0) as usize % 256];
        for (byte, table) in tables.iter().enumerate().skip(1) {
            sums += table[cells.bits_from(8 * byte) as usize % 256];
        }
        sums
    }
}
