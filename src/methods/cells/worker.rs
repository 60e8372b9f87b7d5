//! Turns the squares that a filler finds into the values of trials.

use std::collections::BTreeMap;
use std::ops::Range;

use super::fast::{self, FastFiller, MAX_PASSES, Passes};
use super::order::{Case, Prefix};
use super::plain::PlainFiller;
use super::ranks::Streams;
use super::{CellSchedule, Filler};
use crate::methods::sampler::rng::{Generator, block_start};
use crate::methods::sampler::{Simd, Worker};
use crate::stats::{Accumulator, Wide};
use crate::{Cancel, Error};

/// A block is run in *batches*, each with a generator of its own. A run that goes on in the middle of
/// one repeats its first trials, which takes the plain filler a hundred times as long as the fast.
const BATCHES_IN_BLOCK: u64 = 8;

pub(super) struct CellWorker<'a> {
    name: &'a str,
    schedule: CellSchedule,
    /// Without it the plain filler runs.
    fast: Option<Box<dyn FastFiller>>,
}

/// For each trial that has found any, by its place in its batch, the squares of cases A and B.
type Found = BTreeMap<usize, [u64; 2]>;

impl<'a> CellWorker<'a> {
    pub fn new(name: &'a str, schedule: CellSchedule, filler: Filler, simd: Simd) -> Self {
        let fast = (filler == Filler::Fast).then(|| fast::filler(simd.level_or_baseline()));
        Self { name, schedule, fast }
    }

    /// Runs the first trials of a batch. It returns how many have finished, and what they found.
    fn run_batch(
        &mut self,
        count: usize,
        seeds: &mut Generator,
        cancel: &Cancel,
    ) -> (usize, Found) {
        let (schedule, mut found) = (self.schedule, Found::new());
        if let Some(fast) = &mut self.fast {
            for case in Case::BOTH {
                let passes = Passes { root: Prefix::root(case), schedule, count, seeds, cancel };
                fast.count(passes, &mut |trial, squares| {
                    found.entry(trial).or_default()[case as usize] += squares;
                });
            }
            return (if cancel.is_cancelled() { 0 } else { count }, found);
        }
        let mut fillers = Case::BOTH.map(|case| {
            PlainFiller::new(Prefix::root(case), schedule, Streams::new(seeds), cancel)
        });
        for trial in 0..count {
            let squares = fillers.each_mut().map(PlainFiller::count);
            if cancel.is_cancelled() {
                return (trial, found);
            }
            found.extend((squares != [0, 0]).then_some((trial, squares)));
        }
        (count, found)
    }
}

impl Worker for CellWorker<'_> {
    fn run(
        &mut self,
        seed: u64,
        mut trials: Range<u64>,
        cancel: &Cancel,
        accumulator: &mut Accumulator,
    ) -> Result<(), Error> {
        let Self { name, schedule, .. } = *self;
        let size = (schedule.block_size() / BATCHES_IN_BLOCK).clamp(1, MAX_PASSES);
        let weights = Case::BOTH.map(|case| Wide::new(schedule.weight(case)));
        while !trials.is_empty() && !cancel.is_cancelled() {
            let (mut seeds, batch) = block_start(name, size, seed, &trials);
            let count = size.min(batch.end - batch.start) as usize;
            let (finished, found) = self.run_batch(count, &mut seeds, cancel);
            let mut next = (trials.start - batch.start) as usize;
            for (&trial, squares) in found.range(next..finished.max(next)) {
                let value = |case: Case| weights[case as usize] * squares[case as usize] as f64;
                accumulator.add_misses((trial - next) as u64);
                accumulator.add_cases(&Case::BOTH.map(|case| (case.name(), value(case))));
                next = trial + 1;
            }
            accumulator.add_misses(finished.saturating_sub(next) as u64);
            trials.start = batch.start + size;
        }
        Ok(())
    }
}
