//! Finds the planes of a space that have the right numbers of ones. It tests 512 at once: each cell
//! has a word with its bit in all of them, and bit-sliced counters add those words up.

use fearless_simd::prelude::*;
use fearless_simd::{mask16x32, u16x32, u64x8};

use super::cells::Cells;
use super::sampling::{INNER, Space};

/// So many of these cells must be 1, or 0 where they are `flipped`.
#[derive(Clone, Copy)]
pub(super) struct Quota<C> {
    pub cells: C,
    pub flipped: C,
    pub ones: i32,
}

/// For each cell, which of the inner vectors have it, and in bit `INNER` whether the base does.
type Coordinates = [u16; 128];

pub(super) struct Sieve<S: Simd> {
    simd: S,
    /// The word of a cell with these coordinates. Its bit t is that of the base plus the inner
    /// vectors that the bits of t pick.
    words: Box<[u64x8<S>; 2 << INNER]>,
}

impl<S: Simd> Sieve<S> {
    pub fn new(simd: S) -> Self {
        let bit =
            |c: usize, t: usize| u64::from((c & (t | 1 << INNER)).count_ones() % 2) << (t % 64);
        let word = |c| u64x8::from_fn(simd, |lane| (0..64).map(|t| bit(c, 64 * lane + t)).sum());
        Self { simd, words: Box::new(std::array::from_fn(word)) }
    }

    /// Flips one coordinate of some cells.
    #[inline(always)]
    fn flip<C: Cells>(&self, coordinates: &mut Coordinates, cells: C, place: usize) {
        for (part, own) in coordinates.chunks_exact_mut(32).take(C::MOST.div_ceil(32)).enumerate() {
            let has = mask16x32::from_bitmask(self.simd, cells.bits_from(32 * part).into());
            let old = u16x32::from_slice(self.simd, own);
            has.select(old ^ 1 << place, old).store_slice(own);
        }
    }

    /// Replaces `found` by the planes that meet every quota.
    #[inline(always)]
    pub fn sift<C: Cells>(
        &self,
        space: &Space<C>,
        quotas: impl Iterator<Item = Quota<C>> + Clone,
        found: &mut Vec<C>,
    ) {
        found.clear();
        let mut inner = [C::zero(); INNER];
        let mut all = u64x8::splat(self.simd, !0);
        let mut coordinates = [0; _];
        for (place, (own, &vector)) in inner.iter_mut().zip(&space.basis).enumerate() {
            *own = vector;
            self.flip(&mut coordinates, vector, place);
        }
        for missing in space.basis.len()..INNER {
            all &= !self.words[1 << missing];
        }
        // The plane of bit t is the base plus an entry of each of these, for three bits of t.
        let span = |[a, b, c]: [C; 3]| [C::zero(), a, b, a ^ b, c, a ^ c, b ^ c, a ^ b ^ c];
        let [a, b, c, d, e, f, g, h, i] = inner;
        let spans = [span([a, b, c]), span([d, e, f]), span([g, h, i])];
        let mut base = space.base;
        self.flip(&mut coordinates, base, INNER);
        for step in 1_u32.. {
            let mut alive = all;
            for quota in quotas.clone() {
                // The counter needs only enough bits for the most by which it can miss.
                alive &= match quota.ones.max(quota.cells.count_ones() as i32 - quota.ones) {
                    ..4 => self.meets::<C, 2>(quota, &coordinates),
                    4..8 => self.meets::<C, 3>(quota, &coordinates),
                    _ => self.meets::<C, 6>(quota, &coordinates),
                };
                if alive.simd_eq(0).all_true() {
                    break;
                }
            }
            (!alive.simd_eq(0)).to_bitmask().each(
                #[inline(always)]
                |lane| {
                    let high = base ^ spans[2][lane % 8];
                    alive[lane % 8].each(
                        #[inline(always)]
                        |t| found.push(high ^ spans[1][t / 8 % 8] ^ spans[0][t % 8]),
                    );
                },
            );
            let Some(&vector) = space.basis.get(INNER + step.trailing_zeros() as usize) else {
                break;
            };
            base ^= vector;
            self.flip(&mut coordinates, vector, INNER);
        }
    }

    /// The planes that meet a quota, by a count of `BITS` bits. Its lowest needs no test, since the
    /// equations have seen to the parity.
    #[inline(always)]
    fn meets<C: Cells, const BITS: usize>(
        &self,
        quota: Quota<C>,
        coordinates: &Coordinates,
    ) -> u64x8<S> {
        let spread = |bit: i32| self.words[(bit as usize % 2) << INNER];
        let mut count = [spread(0); BITS];
        for (cells, flip) in
            [(quota.cells & !quota.flipped, 0), (quota.cells & quota.flipped, 1 << INNER)]
        {
            cells.each(
                #[inline(always)]
                |cell| {
                    let mut carry =
                        self.words[usize::from(coordinates[cell % 128] ^ flip) % (2 << INNER)];
                    for bit in &mut count {
                        (*bit, carry) = (*bit ^ carry, *bit & carry);
                    }
                },
            );
        }
        let mut meets = spread(1);
        for (place, &bit) in count.iter().enumerate().skip(1) {
            meets &= bit ^ spread(!quota.ones >> place);
        }
        meets
    }
}
