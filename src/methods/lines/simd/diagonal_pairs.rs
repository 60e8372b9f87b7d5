//! Order 6: counts all 5,400 pairs of diagonals of each semi-magic square, bit-sliced.
//!
//! A diagonal is one of the 720 permutations that give each row a column. Two can be the diagonals
//! of one square when they differ by swapping the rows in three pairs. That is an odd permutation,
//! so every pair joins one of the 360 even permutations to one of its 15 odd partners. With a bit
//! for each particle that says "this permutation has the magic sum", one AND tests hundreds.

use std::collections::HashMap;
use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::{u8x64, u16x32};

use super::lanes::{Pack, Vector, Word, splat};
use crate::methods::lines::plan::combinatorics::{is_even, pairings, splits};

const ORDERS_OF_THREE: [[usize; 3]; 6] =
    [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];

/// The particles whose bits are held at once.
pub(crate) const BATCH: usize = 512;

/// The bytes that have a bit for each particle of a batch.
const BYTES: usize = BATCH / 8;

/// The bits of each permutation in turn. The array extends past every 16-bit offset, so that a read
/// needs no bounds check.
#[repr(align(64))]
struct Bits([u8; (1 << 16) + BYTES]);

impl Bits {
    #[inline(always)]
    fn at(&self, offset: u16) -> &[u8; BYTES] {
        self.0[offset.into()..].first_chunk().expect("room past any offset")
    }
}

struct Graph {
    /// Split `s`, top order `t` and bottom order `b` make permutation number `36 s + 6 t + b`.
    splits: Vec<[[usize; 3]; 2]>,
    /// Each even permutation with its partners, by the offsets of their bits.
    partners: Vec<(u16, [u16; 15])>,
}

static GRAPH: LazyLock<Graph> = LazyLock::new(|| {
    let splits: Vec<_> = splits().collect();
    let permutations: Vec<[usize; 6]> = (0..720)
        .map(|number| {
            let orders = [number / 6 % 6, number % 6].map(|order| ORDERS_OF_THREE[order]);
            std::array::from_fn(|row| splits[number / 36][row / 3][orders[row / 3][row % 3]])
        })
        .collect();
    let offsets: HashMap<_, _> = permutations.iter().copied().zip((0..).step_by(BYTES)).collect();
    let pairings = pairings(&[0, 1, 2, 3, 4, 5]);
    let partners = permutations.iter().filter(|&each| is_even(each)).map(|even| {
        let partner = |pairing: usize| {
            let mut odd = *even;
            pairings[pairing].iter().for_each(|&[i, j]| odd.swap(i, j));
            offsets[&odd]
        };
        (offsets[even], std::array::from_fn(partner))
    });
    Graph { partners: partners.collect(), splits }
});

pub(crate) struct DiagonalPairs {
    /// For each permutation, the particles in which it has the magic sum.
    magic_in: Box<Bits>,
}

impl DiagonalPairs {
    pub fn new() -> Self {
        Self { magic_in: Box::new(Bits([0; _])) }
    }

    /// The pairs of magic diagonals in the squares of these cohorts, which are `BATCH` in all.
    #[inline(always)]
    pub fn count<S: Simd, W: Word, const VECTORS: usize>(
        &mut self,
        simd: S,
        cohorts: &[Pack<S, W, VECTORS>],
        stride: usize,
        slots: &[u16],
        magic_sum: usize,
    ) -> u32 {
        let magic = splat::<S, W>(simd, magic_sum);
        let cohorts = &cohorts[..BATCH / Pack::<S, W, VECTORS>::LANES * stride];
        let magic_in = self.magic_in.0.as_chunks_mut::<BYTES>().0.as_chunks_mut::<36>().0;
        for (split, magic_in) in GRAPH.splits.iter().zip(magic_in) {
            // For each row, the slots of the three columns that its half of the square has.
            let slots: [usize; 18] =
                std::array::from_fn(|i| slots[i / 3 * 6 + split[i / 9][i % 3]].into());
            for number in 0..BATCH / Pack::<S, W, VECTORS>::LANES {
                let cohort = &cohorts[number * stride..];
                let mut cells = [&cohort[0]; 18];
                cells.iter_mut().zip(slots).for_each(|(cell, slot)| *cell = &cohort[slot]);
                for k in 0..VECTORS {
                    mark(&cells, k, magic, number * VECTORS + k, magic_in);
                }
            }
        }
        self.count_marked(simd)
    }

    /// The pairs in each particle that was last counted.
    pub fn of_each_particle(&self) -> [u32; BATCH] {
        let words = |offset: u16| self.magic_in.at(offset).as_chunks::<8>().0;
        let mut counts = [0; BATCH];
        for (even, partners) in &GRAPH.partners {
            for (place, first) in words(*even).iter().enumerate().filter(|word| *word.1 != [0; 8]) {
                for &odd in partners {
                    let mut both =
                        u64::from_le_bytes(*first) & u64::from_le_bytes(words(odd)[place]);
                    while both != 0 {
                        counts[64 * place + both.trailing_zeros() as usize] += 1;
                        both &= both - 1;
                    }
                }
            }
        }
        counts
    }

    /// Counts the pairs. Few particles have any given pair, so the bits of many pairs are merged
    /// with OR and counted once. If their sum differs from their OR, two of them had the same bit,
    /// and then each pair is counted by itself.
    #[inline(always)]
    fn count_marked<S: Simd>(&self, simd: S) -> u32 {
        const MERGED: usize = 40;
        const AT_ONCE: usize = 3;
        let zero = u8x64::splat(simd, 0);
        macro_rules! bits {
            ($offset:expr) => {
                u8x64::load_array_ref(simd, self.magic_in.at($offset))
            };
        }
        let mut total = 0;
        for evens in GRAPH.partners.chunks(MERGED) {
            // A word gains at most 16 from each of 15 × MERGED pairs.
            let mut words = u16x32::splat(simd, 0);
            for first_pairing in (0..15).step_by(AT_ONCE) {
                let (mut sums, mut unions) = ([zero; AT_ONCE], [zero; AT_ONCE]);
                for (even, partners) in evens {
                    let first = bits!(*even);
                    for (i, &odd) in partners[first_pairing..][..AT_ONCE].iter().enumerate() {
                        let both = first & bits!(odd);
                        (sums[i], unions[i]) = (sums[i].saturating_add(both), unions[i] | both);
                    }
                }
                for (i, (sum, union)) in sums.into_iter().zip(unions).enumerate() {
                    if (sum.simd_eq(union) & sum.simd_ne(u8::MAX)).all_true() {
                        words += union.count_ones().pairwise_widening_add();
                        continue;
                    }
                    for (even, partners) in evens {
                        let both = bits!(*even) & bits!(partners[first_pairing + i]);
                        words += both.count_ones().pairwise_widening_add();
                    }
                }
            }
            total += words.as_slice().iter().map(|&word| u32::from(word)).sum::<u32>();
        }
        total
    }
}

/// Sets the bits of one split's 36 permutations, for vector `k` of these cells, which is number
/// `vector` of the batch.
#[inline(always)]
fn mark<S: Simd, W: Word, const VECTORS: usize>(
    cells: &[&Pack<S, W, VECTORS>; 18],
    k: usize,
    magic: Vector<S, W>,
    vector: usize,
    magic_in: &mut [[u8; BYTES]; 36],
) {
    let (bytes, mut sums) = (Vector::<S, W>::LEN / 8, [[magic; 6]; 2]);
    for (sums, half) in sums.iter_mut().zip(cells.as_chunks::<9>().0) {
        for (sum, [a, b, c]) in sums.iter_mut().zip(ORDERS_OF_THREE) {
            *sum = half[a].0[k] + half[3 + b].0[k] + half[6 + c].0[k];
        }
    }
    for (&top, magic_in) in sums[0].iter().zip(magic_in.as_chunks_mut::<6>().0) {
        for (bottom, bits) in sums[1].iter().zip(magic_in) {
            let found = bottom.simd_eq(magic - top).to_bitmask().to_le_bytes();
            bits[vector * bytes..][..bytes].copy_from_slice(&found[..bytes]);
        }
    }
}
