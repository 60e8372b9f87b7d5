//! One run of a mean: what is done with each block that counts, and when the means are precise.

use std::ops::ControlFlow::{self, Break, Continue};

use super::batch::Batch;
use super::block::{Evaluated, Functions, WeightedTrials};
use super::means::Means;
use super::sums::Sums;
use crate::RawError;
use crate::methods::Spec;
use crate::ops::driver::{Collector, Driver, Outlook};
use crate::ops::event::Observer;
use crate::ops::warning::Warning;
use crate::run::{Block, MAX_TRIALS, Pool, Stop, Stream, Streams};
use crate::sampler::SolutionSampler;
use crate::stats::{Doubt, Summary, Work};

/// A run whose only stop is a precision gives up when a function has not varied in this many hits.
const MAX_EQUAL_HITS: u64 = 100_000;

/// Where the functions are evaluated.
pub(super) enum Evaluation<'a> {
    OnEachThread(Functions<'a>),
    InBatches(&'a mut dyn FnMut(Batch) -> ControlFlow<(), Vec<f64>>),
    /// Nowhere, since symmetry gives the means of any problem that has solutions.
    Needless,
}

pub(super) struct MeanRun<'a, 'e> {
    spec: &'a Spec,
    name: String,
    seeds: Vec<u64>,
    evaluation: Evaluation<'e>,
    block_size: u64,
    sums: Sums,
    total: Work,
}

impl<'a, 'e> MeanRun<'a, 'e> {
    pub fn new(
        spec: &'a Spec,
        seeds: Vec<u64>,
        functions: usize,
        evaluation: Evaluation<'e>,
    ) -> Self {
        Self {
            spec,
            name: format!("mean-{}", spec.name()),
            seeds,
            evaluation,
            block_size: 1,
            sums: Sums::new(functions, spec.calibration()),
            total: Work::default(),
        }
    }

    pub fn run(
        &mut self,
        sampler: &dyn SolutionSampler,
        threads: usize,
        driver: &mut Driver<'_>,
    ) -> Result<Stop, RawError> {
        let functions = match self.evaluation {
            Evaluation::OnEachThread(evaluate) => Some((evaluate, self.sums.functions())),
            Evaluation::InBatches(_) => None,
            Evaluation::Needless => return Ok(Stop::Proof),
        };
        self.sums.note_what_is_proven(sampler);
        self.block_size = sampler.block_size();
        let mut streams = if sampler.is_exhaustive() {
            driver.stops.precision = None;
            Streams::new([Stream::new(self.seeds[0], vec![1])])
        } else {
            let trials = driver.stops.trials.unwrap_or(MAX_TRIALS);
            Streams::new(self.seeds.iter().map(|&seed| Stream::new(seed, vec![trials])))
        };
        let area = self.spec.problem.cell_names().len();
        let trials = WeightedTrials { sampler, name: &self.name.clone(), area, functions };
        let stop = driver.run(&Pool::new(threads)?, &trials, &mut streams, self, None)?;
        self.total = streams.total;
        Ok(if sampler.is_exhaustive() && stop == Stop::Trials { Stop::Proof } else { stop })
    }

    pub fn finish(self, stop: Stop, mut observer: Observer<'_>) -> Means {
        let count = self.sums.count(&self.total);
        let estimates = self.sums.estimates(&count);
        let doubts = Vec::from_iter(estimates.iter().filter_map(|each| each.doubt));
        if let Some(&doubt) = doubts.first() {
            let warning =
                Warning::DoubtedMeans { doubt, doubted: doubts.len(), all: estimates.len() };
            observer.warnings.push(warning.message().worded(observer.vocabulary));
        }
        Means {
            problem: self.spec.problem.clone(),
            method: self.spec.method,
            sampler: self.name,
            seeds: self.seeds,
            count,
            solutions: self.sums.solutions,
            estimates,
            stop,
            warnings: observer.warnings,
        }
    }
}

impl Collector for MeanRun<'_, '_> {
    type Detail = std::thread::Result<Evaluated>;

    fn summary(&self, total: &Work) -> Summary {
        self.sums.count(total)
    }

    fn take(&mut self, _: &Block, block: Self::Detail) -> Result<ControlFlow<()>, RawError> {
        let mut block = block.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        if let Evaluation::InBatches(evaluate) = &mut self.evaluation {
            let cells = std::mem::take(&mut block.batch.cells);
            let Continue(values) = evaluate(Batch { cells, trials: block.batch.trials.clone() })
            else {
                return Ok(Break(()));
            };
            block.add_means_of(&values, self.sums.functions())?;
        }
        self.sums.add(&block).map(Continue)
    }

    /// The least precise of the means decides.
    fn outlook(&self, total: &Work, precision: f64) -> Outlook {
        let count = self.sums.count(total);
        let estimates = self.sums.estimates(&count);
        let worst_error =
            estimates.iter().try_fold(0.0, |worst, each| Some(each.relative_error()?.max(worst)));
        let is_reliable = count.is_reliable() && estimates.iter().all(|each| each.is_reliable());
        let is_constant = estimates.iter().any(|each| each.doubt == Some(Doubt::ConstantFunction));
        if is_reliable && worst_error.is_some_and(|error| error <= precision) {
            Outlook::Met
        } else if count.is_stalled(self.block_size) || is_constant && count.hits >= MAX_EQUAL_HITS {
            Outlook::Hopeless
        } else {
            let trials_for = |error: f64| count.trials as f64 * ((error / precision).powi(2) - 1.0);
            Outlook::Needs(worst_error.map(trials_for))
        }
    }
}
