//! What the SIMD kernel and the oracle have in common.

use super::plan::diagonal_pairs::MagicPair;
use crate::methods::sampler::rng::Generator;

/// The values 0 to n² − 1, row by row.
pub(crate) type Square = Vec<u16>;

/// A way to run a plan's trials. What it says of the last trial holds only if that was a hit.
pub(crate) trait Engine {
    /// Runs a trial and leaves the matches of each step in `found`.
    fn trial(&mut self, draws: &mut Generator, found: &mut Vec<u32>);

    /// The matches of each particle in the last trial's last step.
    fn matches_of_each(&self) -> Vec<u32>;

    /// Those matches themselves, where the plan ends with pairs of diagonals. They are in order of
    /// their particles, and then of their pairs.
    fn magic_pairs(&self) -> Vec<MagicPair>;

    /// Copies one of that step's particles into `square`.
    fn copy_particle(&self, particle: usize, square: &mut [u16]);
}
