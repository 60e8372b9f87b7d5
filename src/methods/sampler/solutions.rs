//! Trials that can also hand over solutions, for drawing uniform ones and for means.

use super::rng::Generator;
use crate::Cancel;
use crate::stats::Wide;

/// How far a trial can exceed the mean, as far as that is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TrialBound {
    /// Every trial is worth 1.
    Constant,
    /// Hardly any trial is worth more than this many times the mean.
    Within(f64),
    Unknown,
}

pub(crate) trait SolutionSampler: Send + Sync {
    /// Some milliseconds' worth of trials.
    fn block_size(&self) -> u64;

    fn trial_bound(&self) -> TrialBound;

    /// The factor that turns a trial's value into an estimate of the count.
    fn scale(&self) -> Wide;

    /// Whether a trial hands over every solution once, so that a mean is exact.
    fn is_exhaustive(&self) -> bool {
        false
    }

    /// One thread's working state.
    fn solution_worker(&self) -> Box<dyn SolutionWorker + '_>;
}

pub(crate) trait SolutionWorker {
    /// Runs a trial. Its value means nothing if it was cancelled.
    fn trial(&mut self, draws: &mut Generator, cancel: &Cancel) -> Wide;

    /// One of the solutions of the last trial, which must have had some, chosen by weight.
    fn solution(&mut self, draws: &mut Generator) -> Vec<i64>;

    /// Adds some solutions of that trial to `cells`. Each of them is chosen by weight, but they
    /// need not be independent.
    fn add_solutions(&mut self, draws: &mut Generator, cells: &mut Vec<i64>) {
        cells.extend(self.solution(draws));
    }
}
