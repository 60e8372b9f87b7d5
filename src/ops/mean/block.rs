//! What one thread does: a block of trials, with their solutions or the functions' means over them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::batch::{Batch, WeightedTrial};
use crate::run::{Block, Workload};
use crate::sampler::SolutionSampler;
use crate::sampler::rng::block_generator;
use crate::stats::Tally;
use crate::{Cancel, RawError};

/// Sets the value of each function for one solution.
pub(super) type Functions<'a> = &'a (dyn Fn(&[i64], &mut [f64]) + Sync);

#[derive(Default)]
pub(super) struct Evaluated {
    /// It has no cells once the functions have been evaluated.
    pub batch: Batch,
    /// For each hit in turn, each function's mean over its solutions.
    pub means: Vec<f64>,
}

impl Evaluated {
    /// Adds the means of a hit that has so many `solutions`. `evaluate` is given the number of
    /// each, and a zero for each function.
    fn add_means(
        &mut self,
        solutions: usize,
        functions: usize,
        mut evaluate: impl FnMut(usize, &mut [f64]),
    ) {
        let (mut sums, mut values) = (vec![0.0; functions], vec![0.0; functions]);
        for solution in 0..solutions {
            evaluate(solution, &mut values);
            sums.iter_mut().zip(&mut values).for_each(|(sum, value)| *sum += std::mem::take(value));
        }
        self.means.extend(sums.iter().map(|sum| sum / solutions as f64));
    }

    /// Adds the means of every hit, given each function's value for each solution in turn.
    pub fn add_means_of(&mut self, mut values: &[f64], functions: usize) -> Result<(), RawError> {
        let (given, solutions) = (values.len(), self.batch.solutions());
        if given != solutions * functions {
            return Err(RawError::input(format!(
                "{given} values were given for {solutions} solutions: give {functions} for each"
            )));
        }
        let sizes = Vec::from_iter(self.batch.trials.iter().map(|trial| trial.solutions));
        for solutions in sizes.into_iter().filter(|&solutions| solutions > 0) {
            self.add_means(solutions, functions, |_, own| {
                own.copy_from_slice(values.split_off(..functions).expect("the length is checked"));
            });
        }
        Ok(())
    }
}

/// Trials with their solutions, as a workload.
pub(super) struct WeightedTrials<'a> {
    pub sampler: &'a dyn SolutionSampler,
    /// It keys the draws, so the trials are independent of those of an estimate.
    pub name: &'a str,
    /// The values in a solution.
    pub area: usize,
    /// The functions and their number, unless the calling thread evaluates them.
    pub functions: Option<(Functions<'a>, usize)>,
}

impl WeightedTrials<'_> {
    /// Evaluates the functions on the solutions of one hit, and drops those.
    fn evaluate(&self, block: &mut Evaluated) -> std::thread::Result<()> {
        let Some((evaluate, functions)) = self.functions else { return Ok(()) };
        let mut cells = std::mem::take(&mut block.batch.cells);
        let of_solution = |solution: usize, values: &mut [f64]| {
            evaluate(&cells[solution * self.area..][..self.area], values);
        };
        let add_means = || block.add_means(cells.len() / self.area, functions, of_solution);
        let evaluated = catch_unwind(AssertUnwindSafe(add_means));
        cells.clear();
        block.batch.cells = cells;
        evaluated
    }
}

impl Workload for WeightedTrials<'_> {
    /// It is the panic, if a function had one.
    type Detail = std::thread::Result<Evaluated>;

    /// The caller's function may be slow, and should not be called after a stop.
    const FINISHES_BLOCKS: bool = false;

    /// A batch of solutions takes up to 8 MB.
    fn blocks_ahead(&self) -> usize {
        3
    }

    fn block_size(&self) -> u64 {
        self.sampler.block_size()
    }

    fn worker(
        &self,
        interrupt: Cancel,
    ) -> impl FnMut(&Block) -> Result<(Tally, Self::Detail), RawError> {
        let mut worker = self.sampler.solution_worker();
        let scale = self.sampler.scale();
        // The cells of the last batch. The next one will have about as many.
        let mut last_length = 0;
        move |&Block { seed, ref trials, .. }| {
            let mut draws = block_generator(self.name, seed, trials.start / self.block_size());
            let mut block = Evaluated::default();
            block.batch.cells.reserve(last_length);
            for number in trials.clone() {
                let value = worker.trial(&mut draws, &interrupt) * scale;
                if interrupt.is_cancelled() {
                    break;
                }
                let start = block.batch.cells.len();
                if !value.is_zero() {
                    worker.add_solutions(&mut draws, &mut block.batch.cells);
                }
                let solutions = (block.batch.cells.len() - start) / self.area;
                block.batch.trials.push(WeightedTrial { seed, number, value, solutions });
                if solutions > 0
                    && let Err(panic) = self.evaluate(&mut block)
                {
                    return Ok((Tally::default(), Err(panic)));
                }
            }
            last_length = block.batch.cells.len();
            Ok((block.batch.trials.iter().map(|trial| trial.value).collect(), Ok(block)))
        }
    }
}
