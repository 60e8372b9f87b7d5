//! The weighted solutions of some trials.

use std::ops::ControlFlow;

use crate::stats::Wide;

/// Gives the values of the first solution of a batch, then those of the second, and so on. Or it
/// breaks off, which cancels the run.
pub type BatchFunction<'a, T> = &'a mut dyn FnMut(Batch) -> ControlFlow<(), Vec<T>>;

/// The solutions of some consecutive trials of one seed.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Batch {
    /// The solutions one after another, each with its values in the order of
    /// [`Problem::cell_names`](crate::Problem::cell_names).
    pub cells: Vec<i64>,
    /// The trials that they come from, in the same order. Those that found none are here too.
    pub trials: Vec<WeightedTrial>,
}

/// One trial of a [`Batch`]. Trials are independent, but the solutions of one trial are not.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WeightedTrial {
    /// Its seed.
    pub seed: u64,
    /// Its number among that seed's trials, from 0.
    pub number: u64,
    /// Its estimate of the count. Each of its solutions has an equal part of this as its weight.
    pub value: Wide,
    /// How many solutions it has in the batch.
    pub solutions: usize,
}

impl Batch {
    /// The number of solutions.
    pub fn solutions(&self) -> usize {
        self.trials.iter().map(|trial| trial.solutions).sum()
    }

    /// Keeps the solutions that meet a condition, in the trials from `first` on. A trial loses the
    /// part of its value that the others had.
    pub(super) fn retain(
        &mut self,
        first: usize,
        area: usize,
        mut meets: impl FnMut(&[i64]) -> bool,
    ) {
        let trials = &mut self.trials[first..];
        let solutions: usize = trials.iter().map(|trial| trial.solutions).sum();
        let mut end = self.cells.len() - solutions * area;
        let mut starts = (end..).step_by(area);
        for trial in trials.iter_mut().filter(|trial| trial.solutions > 0) {
            let all = std::mem::take(&mut trial.solutions);
            for start in starts.by_ref().take(all) {
                if meets(&self.cells[start..start + area]) {
                    self.cells.copy_within(start..start + area, end);
                    end += area;
                    trial.solutions += 1;
                }
            }
            trial.value = trial.value * trial.solutions as f64 / all as f64;
        }
        self.cells.truncate(end);
    }
}
