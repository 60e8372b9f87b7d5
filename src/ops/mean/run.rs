//! Runs the trials of a mean. Blocks go round the seeds and count in that order, so the digits do
//! not depend on the threads.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::{Duration, Instant};

use super::batch::Batch;
use super::block::{Block, BlockWorker, Functions};
use super::means::Means;
use super::sums::Sums;
use crate::methods::Spec;
use crate::ops::event::Observer;
use crate::ops::warning::Warning;
use crate::run::{Emit, GRACE, MAX_TRIALS, OrderedPool, Stop, Stops, TICK};
use crate::sampler::SolutionSampler;
use crate::sampler::rng::block_generator;
use crate::stats::{Doubt, Summary};
use crate::{Cancel, RawError};

/// The blocks that each thread may run ahead. A batch of solutions takes up to 8 MB.
const BLOCKS_AHEAD: usize = 3;

/// A run whose only stop is a precision gives up when a function has not varied in this many hits.
const MAX_EQUAL_HITS: u64 = 100_000;

/// Where the functions are evaluated.
pub(super) enum Evaluation<'a> {
    OnEachThread(Functions<'a>),
    InBatches(&'a mut dyn FnMut(Batch) -> ControlFlow<(), Vec<f64>>),
    /// Nowhere, since symmetry gives the means of any problem that has solutions.
    Needless,
}

pub(super) struct Run<'a> {
    spec: &'a Spec,
    /// It keys the draws, so the trials are independent of those of an estimate.
    name: String,
    seeds: Vec<u64>,
    stops: Stops,
    began: Instant,
    sums: Sums,
    /// The precision is tested at trial counts that are 1% apart.
    next_test: u64,
}

impl<'a> Run<'a> {
    pub fn new(
        spec: &'a Spec,
        seeds: Vec<u64>,
        stops: Stops,
        functions: usize,
        began: Instant,
    ) -> Self {
        let (name, sums) =
            (format!("mean-{}", spec.name()), Sums::new(functions, spec.calibration()));
        Self { spec, name, seeds, stops, began, sums, next_test: 0 }
    }

    pub fn run(
        &mut self,
        sampler: &dyn SolutionSampler,
        threads: usize,
        cancel: &Cancel,
        observer: &mut Observer<'_>,
        mut evaluation: Evaluation<'_>,
    ) -> Result<Stop, RawError> {
        self.sums.note_what_is_proven(sampler);
        let (name, seeds, size) = (&self.name.clone(), &self.seeds.clone(), sampler.block_size());
        let (trials, blocks, at_end) = if sampler.is_exhaustive() {
            self.stops.precision = None;
            (1, 1, Stop::Proof)
        } else {
            let trials = self.stops.trials.unwrap_or(MAX_TRIALS);
            (trials, trials.div_ceil(size).saturating_mul(seeds.len() as u64), Stop::Trials)
        };
        let area = self.spec.problem.cell_names().len();
        let functions = match evaluation {
            Evaluation::OnEachThread(evaluate) => Some((evaluate, self.sums.functions())),
            Evaluation::InBatches(_) | Evaluation::Needless => None,
        };
        let worker = |interrupt: &Cancel| {
            let mut worker = BlockWorker::new(sampler, area, functions, interrupt);
            move |task: u64, emit: Emit<'_, _>| {
                let (block, seed) =
                    (task / seeds.len() as u64, seeds[(task % seeds.len() as u64) as usize]);
                let trials = block * size..trials.min((block + 1) * size);
                let _ = worker.run(seed, trials, block_generator(name, seed, block)).map(emit);
            }
        };

        let (mut ending, mut counted, mut shown) = (Ok(at_end), Instant::now(), Instant::now());
        let pool = OrderedPool { threads, deadline: self.stops.deadline(self.began), cancel };
        let cut_short = pool.run_with_ticks(0..blocks, BLOCKS_AHEAD, worker, |block| {
            if let Some(block) = block {
                let block = block.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                let stop = self.count(block, &mut evaluation, size);
                counted = Instant::now();
                if let Some(stop) = stop.transpose() {
                    ending = stop;
                    return Break(());
                }
            }
            if shown.elapsed() >= TICK {
                let count = self.sums.count();
                observer.progress(&count, self.began.elapsed(), self.time_left(&count));
                shown = Instant::now();
            }
            Continue(())
        })?;
        if cut_short.is_some() && counted.elapsed() > GRACE {
            self.sums.abandoned_seconds = counted.elapsed().as_secs_f64() * threads as f64;
        }
        cut_short.map_or(ending, Ok)
    }

    /// Counts the next block, and gives the stop that is then due.
    fn count(
        &mut self,
        mut block: Block,
        evaluation: &mut Evaluation<'_>,
        block_size: u64,
    ) -> Result<Option<Stop>, RawError> {
        if let Evaluation::InBatches(evaluate) = evaluation {
            let (cells, trials) =
                (std::mem::take(&mut block.batch.cells), block.batch.trials.clone());
            let Continue(values) = evaluate(Batch { cells, trials }) else {
                return Ok(Some(Stop::Cancelled));
            };
            block.add_means_of(&values, self.sums.functions())?;
        }
        self.sums.add(&block)?;
        Ok(self.stop_by_precision(block_size))
    }

    /// The stop that is due if the precision has been met, or never will be.
    fn stop_by_precision(&mut self, block_size: u64) -> Option<Stop> {
        let precision = self.stops.precision.filter(|_| self.sums.trials >= self.next_test)?;
        self.next_test = self.sums.trials + self.sums.trials / 100;
        let count = self.sums.count();
        let estimates = self.sums.estimates(&count);
        let is_precise = |error: Option<f64>| error.is_some_and(|error| error <= precision);
        if count.is_reliable()
            && estimates.iter().all(|each| each.is_reliable() && is_precise(each.relative_error()))
        {
            return Some(Stop::Precision);
        }
        let is_constant = estimates.iter().any(|each| each.doubt == Some(Doubt::ConstantFunction));
        let is_stalled =
            count.is_stalled(block_size) || is_constant && count.hits >= MAX_EQUAL_HITS;
        let has_other_stop = self.stops.trials.is_some() || self.stops.seconds.is_some();
        (is_stalled && !has_other_stop).then_some(Stop::Stalled)
    }

    /// The expected time to the first stop.
    fn time_left(&self, count: &Summary) -> Option<Duration> {
        let (elapsed, Stops { trials, seconds, precision }) =
            (self.began.elapsed().as_secs_f64(), self.stops);
        let by_trials = trials
            .map(|each| elapsed * each as f64 * self.seeds.len() as f64 / count.trials as f64);
        let by_precision = precision.and_then(|precision| {
            let estimates = self.sums.estimates(count);
            let worst = estimates
                .iter()
                .try_fold(0.0, |worst, each| Some(each.relative_error()?.max(worst)))?;
            Some(elapsed * (worst / precision).powi(2))
        });
        let whole = [seconds, by_trials, by_precision].into_iter().flatten().reduce(f64::min)?;
        Duration::try_from_secs_f64((whole - elapsed).max(0.0)).ok()
    }

    pub fn finish(self, stop: Stop, mut observer: Observer<'_>) -> Means {
        let count = self.sums.count();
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
