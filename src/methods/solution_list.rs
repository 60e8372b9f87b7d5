//! All the solutions of a small problem, as a sampler.

use crate::Cancel;
use crate::figure::Problem;
use crate::methods::sampler::rng::{Draws, Generator};
use crate::methods::sampler::{SolutionSampler, SolutionWorker, TrialBound};
use crate::stats::Wide;

pub(super) struct SolutionList {
    solutions: Vec<Vec<i64>>,
    symmetries: Wide,
}

impl SolutionList {
    pub fn new(solutions: Vec<Vec<i64>>, problem: &Problem) -> Self {
        Self { solutions, symmetries: Wide::from_integer(&problem.divisor(), 0) }
    }
}

impl SolutionSampler for SolutionList {
    fn block_size(&self) -> u64 {
        1024
    }

    fn trial_bound(&self) -> TrialBound {
        TrialBound::Constant
    }

    fn scale(&self) -> Wide {
        Wide::new(self.solutions.len() as f64) / self.symmetries
    }

    fn is_exhaustive(&self) -> bool {
        true
    }

    fn solution_worker(&self) -> Box<dyn SolutionWorker + '_> {
        Box::new(self)
    }
}

impl SolutionWorker for &SolutionList {
    fn trial(&mut self, _: &mut Generator, _: &Cancel) -> Wide {
        Wide::new(1.0)
    }

    fn solution(&mut self, draws: &mut Generator) -> Vec<i64> {
        self.solutions[draws.below(self.solutions.len())].clone()
    }

    fn add_solutions(&mut self, _: &mut Generator, cells: &mut Vec<i64>) {
        cells.extend(self.solutions.iter().flatten());
    }
}
