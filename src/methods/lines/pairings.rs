//! Counts the magic sums among all the pairings of some indices, for the other diagonal.
//!
//! A pair (i, j) adds cells (i, j) and (j, i), so those sums are made first. Pairings that differ
//! only in their last four indices share the rest of the sum, and each then costs one subtraction
//! and one comparison.

use fearless_simd::prelude::*;

use super::cohort::Cohort;
use super::group::{Position, pairings};
use super::lanes::{Pack, Word};

/// The packs that counting needs. With one for each value of a byte, no index needs a check.
pub(crate) const SCRATCH: usize = 256;

#[derive(Debug)]
pub(crate) struct Pairings {
    /// The cells of each pair. Of an odd number of indices, one is paired with itself.
    pairs: Vec<[Position; 2]>,
    /// The pairings, in lots that differ only in their last four indices.
    lots: Vec<Lot>,
    /// How many pairs a lot shares.
    shared: usize,
}

/// Pairs are named by their place in `Pairings::pairs`.
#[derive(Debug)]
struct Lot {
    /// The pairs that the lot's pairings share, as many as there are.
    shared: [u8; 3],
    last_two: [[u8; 2]; 3],
}

impl Pairings {
    /// The pairings of the first `indices` rows and columns, of which there are 3 to 10.
    pub fn new(order: usize, indices: usize) -> Self {
        // With an odd number, the pair of i and one further index stands for cell (i, i).
        let even = indices.next_multiple_of(2);
        assert!((4..=10).contains(&even));
        let cells = |i, j| {
            if j == indices { [i * order + i; 2] } else { [i * order + j, j * order + i] }
        };
        let pairs = (0..even).flat_map(|j| (0..j).map(move |i| cells(i, j))).collect();
        let place = |[i, j]: [usize; 2]| (j * (j - 1) / 2 + i) as u8;
        let all = pairings(&Vec::from_iter(0..even));
        let shared = even / 2 - 2;
        let lots = all.as_chunks::<3>().0.iter().map(|lot| Lot {
            shared: std::array::from_fn(|pair| place(lot[0][pair.min(shared)])),
            last_two: lot.each_ref().map(|pairs| [place(pairs[shared]), place(pairs[shared + 1])]),
        });
        Self { pairs, lots: lots.collect(), shared }
    }

    /// Each particle's matches, when the line also holds the `fixed` positions.
    #[inline(always)]
    pub fn count<S: Simd, W: Word, const K: usize, const A: usize>(
        &self,
        cohort: &Cohort<S, W, K, A>,
        fixed: &[Position],
        scratch: &mut [Pack<S, W, K>],
    ) -> Pack<S, W, K> {
        let sums = scratch.first_chunk_mut::<SCRATCH>().expect("room for the pairs");
        for (sum, &[first, second]) in sums.iter_mut().zip(&self.pairs) {
            *sum = if first == second {
                cohort.at(first)
            } else {
                cohort.at(first) + cohort.at(second)
            };
        }
        let lack = Pack::splat(cohort.simd, cohort.magic_sum) - cohort.sum(fixed);
        let mut total = Pack::splat(cohort.simd, 0);
        macro_rules! with_shared {
            ($($shared:literal),*) => {
                match self.shared {
                    $($shared => for lot in &self.lots {
                        let mut lack = lack;
                        for &pair in &lot.shared[..$shared] {
                            lack = lack - sums[usize::from(pair)];
                        }
                        for &[first, second] in &lot.last_two {
                            let rest = lack - sums[usize::from(first)];
                            total.count_where(rest.equals(sums[usize::from(second)]));
                        }
                    },)*
                    _ => unreachable!("at most ten indices"),
                }
            };
        }
        with_shared!(0, 1, 2, 3);
        total
    }
}
