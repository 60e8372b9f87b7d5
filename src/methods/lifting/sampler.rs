//! Lifting as a sampler, for estimates and for drawing squares.

use std::ops::Range;

use super::engine::{Engine, Found};
use super::kernel::kernel;
use super::oracle::Oracle;
use super::plan::LiftingPlan;
use crate::methods::Spec;
use crate::methods::sampler::rng::{Draws, Generator, block_generator};
use crate::methods::sampler::{Sampler, Simd, SolutionSampler, SolutionWorker, TrialBound, Worker};
use crate::stats::{Accumulator, Wide};
use crate::{Cancel, Error};

const BLOCK_SIZE: u64 = 4;

/// The most squares of one trial that a mean is given.
const MAX_SOLUTIONS: usize = 128;

pub(super) struct LiftingSampler {
    name: String,
    plan: LiftingPlan,
    symmetries: f64,
    simd: Simd,
}

impl LiftingSampler {
    pub fn new(spec: &Spec, plan: LiftingPlan, simd: Simd) -> Self {
        let symmetries = spec.problem.symmetries() as f64;
        Self { name: spec.name().to_string(), plan, symmetries, simd }
    }

    /// They are all that there are, if every plane has the complete effort.
    pub fn squares_of_a_trial(&self) -> Vec<Vec<i64>> {
        let mut trials = self.trials();
        trials.trial(&mut block_generator(&self.name, 0, 0), &Cancel::new());
        trials.found.iter().map(|found| self.plan.square(&found.planes).collect()).collect()
    }

    fn trials(&self) -> Trials<'_> {
        let kernel = self.simd.level().and_then(|level| kernel(&self.plan, level));
        let engine = kernel.unwrap_or_else(|| Box::new(Oracle(&self.plan)));
        Trials { sampler: self, engine, found: Vec::new() }
    }
}

impl Sampler for LiftingSampler {
    fn backend(&self) -> String {
        self.simd.to_string()
    }

    fn block_size(&self) -> u64 {
        BLOCK_SIZE
    }

    fn worker(&self) -> Box<dyn Worker + '_> {
        Box::new(self.trials())
    }
}

impl SolutionSampler for LiftingSampler {
    fn block_size(&self) -> u64 {
        BLOCK_SIZE
    }

    fn trial_bound(&self) -> TrialBound {
        TrialBound::Unknown
    }

    fn scale(&self) -> Wide {
        Wide::new(1.0)
    }

    fn solution_worker(&self) -> Box<dyn SolutionWorker + '_> {
        Box::new(self.trials())
    }
}

struct Trials<'a> {
    sampler: &'a LiftingSampler,
    engine: Box<dyn Engine + 'a>,
    /// The squares of the last trial.
    found: Vec<Found>,
}

impl Trials<'_> {
    fn total_weight(&self) -> f64 {
        self.found.iter().map(|found| found.weight).sum()
    }

    /// Adds so many squares to `cells`, at equal steps along the running sum of their weights.
    fn choose(&self, count: usize, draws: &mut Generator, cells: &mut Vec<i64>) {
        let step = self.total_weight() / count as f64;
        let (mut place, mut ahead) = (0, step * draws.fraction());
        for _ in 0..count {
            while ahead >= self.found[place].weight && place + 1 < self.found.len() {
                ahead -= self.found[place].weight;
                place += 1;
            }
            cells.extend(self.sampler.plan.square(&self.found[place].planes));
            ahead += step;
        }
    }
}

impl SolutionWorker for Trials<'_> {
    fn trial(&mut self, draws: &mut Generator, cancel: &Cancel) -> Wide {
        self.found.clear();
        self.engine.trial(draws, cancel, &mut self.found);
        Wide::new(self.total_weight() / self.sampler.symmetries)
    }

    fn solution(&mut self, draws: &mut Generator) -> Vec<i64> {
        let mut cells = Vec::new();
        self.choose(1, draws, &mut cells);
        cells
    }

    fn add_solutions(&mut self, draws: &mut Generator, cells: &mut Vec<i64>) {
        self.choose(self.found.len().min(MAX_SOLUTIONS), draws, cells);
    }
}

impl Worker for Trials<'_> {
    fn run(
        &mut self,
        seed: u64,
        trials: Range<u64>,
        cancel: &Cancel,
        accumulator: &mut Accumulator,
    ) -> Result<(), Error> {
        for trial in trials {
            // A trial is long enough to have a generator of its own, so none is ever run twice.
            let value = self.trial(&mut block_generator(&self.sampler.name, seed, trial), cancel);
            if cancel.is_cancelled() {
                break;
            }
            accumulator.add(value);
        }
        Ok(())
    }
}
