//! What one thread does: a block of trials, with their solutions or the functions' means over them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::batch::{Batch, WeightedTrial};
use crate::engine::{Block, Stop, Workload};
use crate::methods::sampler::SolutionSampler;
use crate::methods::sampler::rng::block_start;
use crate::results::mean::Kind;
use crate::stats::{Tally, TrialMeans};
use crate::{Cancel, Error};

/// Sets the value of each function for one solution.
pub(super) type Functions<'a> = &'a (dyn Fn(&[i64], &mut [f64]) + Sync);

pub(super) type Condition = dyn Fn(&[i64]) -> bool + Send + Sync;

#[derive(Default)]
pub(super) struct Evaluated {
    /// It has no cells once the functions have been evaluated.
    pub batch: Batch,
    /// Those of each hit in turn.
    pub means: Vec<TrialMeans>,
}

/// Trials with their solutions, as a workload.
pub(super) struct WeightedTrials<'a> {
    pub sampler: &'a dyn SolutionSampler,
    /// It keys the draws, so the trials are independent of those of an estimate.
    pub name: String,
    /// The values in a solution.
    pub area: usize,
    pub kind: Kind,
    pub condition: Option<&'a Condition>,
    /// The functions and their number, unless the calling thread evaluates them.
    pub functions: Option<(Functions<'a>, usize)>,
}

impl WeightedTrials<'_> {
    /// Applies the condition and the functions to the solutions of the last trial.
    fn evaluate(&self, Evaluated { batch, means }: &mut Evaluated) -> Result<(), Error> {
        if let Some(meets) = self.condition {
            batch.retain(batch.trials.len() - 1, self.area, meets);
        }
        let Some((evaluate, functions)) = self.functions.filter(|_| !batch.cells.is_empty()) else {
            return Ok(());
        };
        let of_solution = |solution: usize, values: &mut [f64]| {
            evaluate(&batch.cells[solution * self.area..][..self.area], values);
        };
        means.push(self.kind.means(batch.cells.len() / self.area, functions, of_solution)?);
        batch.cells.clear();
        Ok(())
    }
}

impl Workload for WeightedTrials<'_> {
    /// It is the panic, if a function had one.
    type Detail = std::thread::Result<Evaluated>;

    /// A caller who evaluates batches and has cancelled wants no further one.
    fn finishes_blocks(&self, stop: Stop) -> bool {
        self.functions.is_some() || stop != Stop::Cancelled
    }

    /// A batch of solutions takes up to 8 MB.
    fn blocks_ahead(&self) -> usize {
        3
    }

    fn block_size(&self) -> u64 {
        self.sampler.block_size()
    }

    /// The tally is left to the collector, since a condition there may still change the values.
    fn worker(
        &self,
        interrupt: Cancel,
    ) -> impl FnMut(&Block) -> Result<(Tally, Self::Detail), Error> {
        let mut worker = self.sampler.solution_worker();
        let scale = self.sampler.scale();
        // The cells of the last batch. The next one will have about as many.
        let mut last_length = 0;
        move |&Block { seed, ref trials, .. }| {
            let (mut draws, replayed) = block_start(&self.name, self.block_size(), seed, trials);
            let mut block = Evaluated::default();
            block.batch.cells.reserve(last_length);
            for number in replayed {
                let value = worker.trial(&mut draws, &interrupt) * scale;
                if interrupt.is_cancelled() {
                    break;
                }
                let start = block.batch.cells.len();
                if !value.is_zero() {
                    worker.add_solutions(&mut draws, &mut block.batch.cells);
                }
                if number < trials.start {
                    block.batch.cells.clear();
                    continue;
                }
                let solutions = (block.batch.cells.len() - start) / self.area;
                block.batch.trials.push(WeightedTrial { seed, number, value, solutions });
                match catch_unwind(AssertUnwindSafe(|| self.evaluate(&mut block))) {
                    Ok(evaluated) => evaluated?,
                    Err(panic) => return Ok((Tally::default(), Err(panic))),
                }
            }
            last_length = block.batch.cells.len();
            Ok((Tally::default(), Ok(block)))
        }
    }
}
