//! What is kept of the trials that count, and the estimates that follow from it.

use super::block::Evaluated;
use crate::RawError;
use crate::sampler::{SolutionSampler, TrialBound};
use crate::stats::{Calibration, MeanEstimate, MeanSums, Summary, Wide, Work};

/// Larger values could overflow when those of a trial are added up.
const MAX_VALUE: f64 = 1e300;

pub(super) struct Sums {
    calibration: Calibration,
    /// The count, where every trial gives exactly that.
    known_count: Option<Wide>,
    /// Whether one trial has every solution.
    is_exhaustive: bool,
    /// The first hit. The weights are taken relative to it, so that they fit a double.
    unit: Option<Wide>,
    functions: Vec<MeanSums>,
    pub solutions: u64,
}

impl Sums {
    pub fn new(functions: usize, calibration: Calibration) -> Self {
        Self {
            calibration,
            known_count: None,
            is_exhaustive: false,
            unit: None,
            functions: vec![MeanSums::default(); functions],
            solutions: 0,
        }
    }

    pub fn note_what_is_proven(&mut self, sampler: &dyn SolutionSampler) {
        self.known_count = (sampler.trial_bound() == TrialBound::Constant).then(|| sampler.scale());
        self.is_exhaustive = sampler.is_exhaustive();
    }

    pub fn functions(&self) -> usize {
        self.functions.len()
    }

    pub fn add(&mut self, block: &Evaluated) -> Result<(), RawError> {
        if let Some(bad) = block.means.iter().find(|mean| mean.is_nan() || mean.abs() > MAX_VALUE) {
            let value = if bad.is_nan() { "NaN" } else { "a value that is too large" };
            return Err(RawError::input(format!(
                "the function gave {value}: make it give a number within ±{MAX_VALUE:e} for every solution"
            )));
        }
        let mut means = block.means.iter();
        for trial in &block.batch.trials {
            if trial.solutions > 0 {
                let weight = trial.value.ratio(*self.unit.get_or_insert(trial.value));
                self.functions
                    .iter_mut()
                    .zip(&mut means)
                    .for_each(|(sums, &mean)| sums.add(weight, mean));
            }
        }
        self.solutions += block.batch.solutions() as u64;
        Ok(())
    }

    pub fn count(&self, total: &Work) -> Summary {
        let trials = total.tally.trials;
        match self.known_count {
            Some(count) => Summary {
                trials,
                hits: trials,
                cpu_seconds: total.cpu_seconds,
                ..Summary::exact(count)
            },
            None => Summary::new(total, self.calibration),
        }
    }

    pub fn estimates(&self, count: &Summary) -> Vec<MeanEstimate> {
        let estimate = |sums: &MeanSums| match sums.mean() {
            Some(mean) if self.is_exhaustive => MeanEstimate::exact(mean, count),
            _ => sums.estimate(count),
        };
        self.functions.iter().map(estimate).collect()
    }
}
