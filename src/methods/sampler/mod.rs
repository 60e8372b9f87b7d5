//! What every sampler has in common: the traits, random numbers and the SIMD level.

pub(crate) mod rng;
mod simd;
mod solutions;
mod trials;

use std::ops::Range;

use clap::ValueEnum;

use crate::stats::Accumulator;
use crate::text::Message;
use crate::{Cancel, Error};
pub use simd::Simd;
pub(crate) use simd::{at_level, vectorized};
pub(crate) use solutions::{SolutionSampler, SolutionWorker, TrialBound};
pub(crate) use trials::{Trials, tally_of};

/// What runs the trials.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
pub enum Device {
    /// The processor's cores
    #[default]
    Cpu,
    /// A graphics card, for the line method
    Gpu,
}

/// Turns a seed and trial numbers into trial values. It knows nothing of files or terminals.
pub(crate) trait Sampler: Send + Sync {
    /// What does the work, such as `avx2`.
    fn backend(&self) -> String;

    /// The size of a block, which is a power of two. The trials that a worker is given at once all
    /// lie in one block.
    fn block_size(&self) -> u64;

    /// One thread's working state.
    fn worker(&self) -> Box<dyn Worker + '_>;

    /// Whether one trial is known to take minutes or more, so that a stop need not wait for it.
    fn is_slow(&self) -> bool {
        false
    }

    /// The threads to use when the user allows `allowed`.
    fn threads(&self, allowed: usize) -> usize {
        allowed
    }

    /// The GPU that does the work.
    fn adapter(&self) -> Option<String> {
        None
    }

    /// For an approximation, a bound on the relative error from cutting it off.
    fn cutoff_error(&self) -> Option<f64> {
        None
    }

    /// What the user should know before a run of at most `seconds`.
    fn warning(&self, _seconds: Option<f64>) -> Option<Message> {
        None
    }
}

pub(crate) trait Worker {
    /// Adds these trials of a seed to the accumulator. If it is cancelled, it adds those that were
    /// finished, which are the first ones.
    fn run(
        &mut self,
        seed: u64,
        trials: Range<u64>,
        cancel: &Cancel,
        accumulator: &mut Accumulator,
    ) -> Result<(), Error>;
}
