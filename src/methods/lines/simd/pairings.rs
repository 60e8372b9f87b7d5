//! Counts the magic sums among all the pairings of some indices, for the other diagonal.
//!
//! The sum of each pair is made first. A pairing then costs one subtraction and one comparison.

use fearless_simd::prelude::*;

use super::cohort::Cohort;
use super::lanes::{Pack, Word};
use crate::methods::lines::plan::group::Position;
use crate::methods::lines::plan::pairings::Pairings;

/// The packs that counting needs. With one for each value of a byte, no index needs a check.
pub(super) const SCRATCH: usize = 256;

impl<S: Simd, W: Word, const VECTORS: usize, const MAX_PACKS: usize>
    Cohort<'_, S, W, VECTORS, MAX_PACKS>
{
    /// Each particle's matches, when the line also holds the `fixed` positions.
    #[inline(always)]
    pub fn count_pairings(
        &self,
        pairings: &Pairings,
        fixed: &[Position],
        scratch: &mut [Pack<S, W, VECTORS>],
    ) -> Pack<S, W, VECTORS> {
        let sums = scratch.first_chunk_mut::<SCRATCH>().expect("room for the pairs");
        for (sum, &[first, second]) in sums.iter_mut().zip(&pairings.pairs) {
            *sum = if first == second { self.at(first) } else { self.at(first) + self.at(second) };
        }
        let deficit = Pack::splat(self.simd, self.magic_sum) - self.sum(fixed);
        let mut total = Pack::splat(self.simd, 0);
        // One loop for each number of shared pairs, so that the compiler unrolls the subtractions.
        macro_rules! with_shared {
            ($($shared:literal),*) => {
                match pairings.shared {
                    $($shared => for triple in &pairings.triples {
                        let mut deficit = deficit;
                        for &pair in &triple.shared[..$shared] {
                            deficit = deficit - sums[usize::from(pair)];
                        }
                        for &[first, second] in &triple.last_two {
                            let rest = deficit - sums[usize::from(first)];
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
