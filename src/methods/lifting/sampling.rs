//! The two random steps of a trial. Each gives what it keeps the inverse of its chance as a weight.

use super::cells::Cells;
use crate::methods::sampler::rng::Draws;

/// A chance is a whole number from 1 to this, which stands for certainty.
const CERTAIN: u64 = 1 << 30;

/// No plane has less than the mean chance over this, however poor it looks.
const MAX_NEGLECT: f64 = 64.0;

/// The first so many vectors of a basis are combined in binary order, and the others in the order of
/// a Gray code.
pub(super) const INNER: usize = 9;

/// The planes `base` + span(`basis`), over GF(2).
#[derive(Default)]
pub(super) struct Space<C> {
    pub base: C,
    pub basis: Vec<C>,
}

impl<C: Cells> Space<C> {
    /// Shrinks it to a uniformly placed subspace of at most this dimension, and returns the weight.
    #[inline(always)]
    pub fn narrow(&mut self, dimension: usize, draws: &mut impl Draws) -> f64 {
        let mut weight = 1.0;
        while self.basis.len() > dimension {
            let dropped = self.basis.pop().expect("it is too long");
            // Adding it to the base is what makes the place uniform. Adding it to the other vectors
            // keeps the planes from having many cells in common.
            let coins = draws.word();
            let vectors = [&mut self.base].into_iter().chain(self.basis.iter_mut().take(dimension));
            for (place, vector) in vectors.enumerate() {
                *vector ^= dropped * C::of(u128::from(coins >> place & 1));
            }
            weight *= 2.0;
        }
        weight
    }
}

/// Keeps about `wanted` things, each with a chance in proportion to its merit. `keep` gets the place
/// and the weight of each. The sampling is systematic: a thing is kept whenever the running sum of
/// the chances, from a uniform start, passes a whole number.
#[inline(always)]
pub(super) fn thin(
    merits: &[f64],
    wanted: usize,
    draws: &mut impl Draws,
    mut keep: impl FnMut(usize, f64),
) {
    let certain = CERTAIN as f64;
    let mean = certain * wanted as f64 / merits.len() as f64;
    let is_needed = merits.len() > wanted;
    let least = if is_needed { (mean / MAX_NEGLECT).max(1.0) } else { certain };
    let scale = certain * wanted as f64 / merits.iter().sum::<f64>();
    let mut sum = if is_needed { draws.word() % CERTAIN } else { 0 };
    for (place, merit) in merits.iter().enumerate() {
        let chance = (merit * scale).clamp(least, certain) as i32 as u64;
        sum += chance;
        if sum >= CERTAIN {
            sum -= CERTAIN;
            keep(place, certain / chance as f64);
        }
    }
}
