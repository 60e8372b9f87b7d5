//! What the SIMD kernel and the oracle have in common.

use crate::sampler::rng::Generator;

/// The values 0 to n² − 1, row by row.
pub(crate) type Square = Vec<u16>;

/// A way to run a plan's trials.
pub(crate) trait Engine {
    /// Runs a trial and leaves the matches of each step in `found`.
    fn trial(&mut self, draws: &mut Generator, found: &mut Vec<u32>);

    /// The particle that has match number `last_match` of the last step. The last trial must have
    /// reached that step.
    fn particle_with(&self, last_match: u32) -> Square;
}

/// The number of the particle that has match number `last_match`, given each particle's matches.
pub(super) fn particle_of_match(counts: impl IntoIterator<Item = u32>, last_match: u32) -> usize {
    let running = counts.into_iter().scan(0, |sum, count| {
        *sum += count;
        Some(*sum)
    });
    running.take_while(|&sum| sum <= last_match).count()
}
