//! Walter Trump's method for order 6: backtracking cell by cell, with some cells random.
//!
//! A *looped* cell tries each of the m values that are left. A *random* cell tries k of them, drawn
//! uniformly, so the squares found below it count m / k times. In Trump's own method k is 1. With N
//! the squares that one pass finds in each of his two cases, a trial's value is
//!
//! ```text
//! Z = 24 · Σ over the cases A and B of N · Π over the random cells of m / k
//! ```
//!
//! and its expectation is the count. `docs/cells.md` has the details and the source.

pub(super) mod entry;
mod fast;
pub(crate) mod optimise;
pub(crate) mod order;
mod plain;
pub(crate) mod predict;
mod schedule;
#[cfg(test)]
mod tests;

use std::ops::Range;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::figure::Problem;
use crate::sampler::rng::{Draws, Generator, block_start};
use crate::sampler::{Sampler, Worker};
use crate::stats::{Accumulator, Wide};
use crate::text::words::rough_duration;
use crate::text::{Message, message};
use crate::{Cancel, RawError};
use order::Case;
pub use schedule::{CellRange, CellSchedule};

/// Which code fills the cells. Both give the same digits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Filler {
    /// Bit sets and early pruning
    #[default]
    Fast,
    /// Trump's byte table
    Plain,
}

/// Refuses every problem but Trump's.
pub(super) fn check(problem: &Problem) -> Result<(), RawError> {
    if *problem == Problem::MAGIC_6 {
        return Ok(());
    }
    Err(RawError::input(message!(
        "Trump's cell method counts only magic squares of order 6: use ",
        super::Method::default_for(problem).remedy(),
        " for {problem}"
    )))
}

/// What a filler needs apart from the board: which cells are random, the draws, and the flag to
/// stop.
pub(crate) struct Context<'a> {
    schedule: CellSchedule,
    generator: Generator,
    cancel: &'a Cancel,
    /// In a test that goes through all possible draws, what takes the place of the generator.
    #[cfg(test)]
    all_draws: Option<tests::AllDraws>,
}

impl<'a> Context<'a> {
    fn new(schedule: CellSchedule, generator: Generator, cancel: &'a Cancel) -> Self {
        Self {
            schedule,
            generator,
            cancel,
            #[cfg(test)]
            all_draws: None,
        }
    }

    /// A uniform draw among the free values, by rejection.
    #[inline(always)]
    fn draw(&mut self, mut is_free: impl FnMut(i32) -> bool) -> i32 {
        #[cfg(test)]
        if let Some(all_draws) = &mut self.all_draws {
            return all_draws.choose((0..35).filter(|&value| is_free(value)).collect());
        }
        loop {
            let value = self.generator.below(35) as i32;
            if is_free(value) {
                return value;
            }
        }
    }

    /// A uniform set of `draws` of the values in the bit set `free`, or all if there are no more.
    #[inline(always)]
    fn draw_several(&mut self, draws: usize, free: u64, values_left: usize) -> u64 {
        let mut rest = free;
        for _ in 0..draws.min(values_left) {
            rest ^= 1 << self.draw(|value| rest >> value & 1 == 1);
        }
        free ^ rest
    }

    /// After a cancellation the counts are incomplete, and the caller must drop them.
    #[inline(always)]
    fn is_cancelled(&self) -> bool {
        self.cancel.is_cancelled()
    }
}

#[derive(Clone)]
pub(crate) struct CellSampler {
    pub name: String,
    pub schedule: CellSchedule,
    pub filler: Filler,
}

impl Sampler for CellSampler {
    fn backend(&self) -> String {
        "scalar".into()
    }

    fn block_size(&self) -> u64 {
        self.schedule.block_size()
    }

    fn worker(&self) -> Box<dyn Worker + '_> {
        Box::new(self)
    }

    fn warning(&self, seconds: Option<f64>) -> Option<Message> {
        const DAY: f64 = 86_400.0;
        if self.block_size() > 1 {
            return None;
        }
        let needed = predict::Times::of(self.filler).seconds_per_trial(self.schedule);
        (needed > seconds.unwrap_or(DAY)).then(|| {
            format!(
                "one trial of {} is predicted to take {}, so no trial will finish {}: a schedule \
                 such as {} would",
                self.schedule,
                rough_duration(needed),
                if seconds.is_some() { "in the time allowed" } else { "soon" },
                CellSchedule::default()
            )
            .into()
        })
    }
}

impl Worker for &CellSampler {
    fn run(
        &mut self,
        seed: u64,
        trials: Range<u64>,
        cancel: &Cancel,
        accumulator: &mut Accumulator,
    ) -> Result<(), RawError> {
        let schedule = self.schedule;
        let (generator, replayed) = block_start(&self.name, self.block_size(), seed, &trials);
        let mut context = Context::new(schedule, generator, cancel);
        let weights = Case::BOTH.map(|case| Wide::new(schedule.weight(case)));
        let mut cells = [0; 36];
        let mut boards = Case::BOTH.map(plain::Board::new);
        for trial in replayed {
            let mut count = |case: Case| match self.filler {
                Filler::Fast => fast::count(case, &mut cells, &mut context),
                Filler::Plain => {
                    plain::count(case, &mut boards[case as usize], 1, &mut context, |_, _| true)
                }
            };
            let found = [count(Case::A), count(Case::B)];
            if cancel.is_cancelled() {
                break;
            }
            if trial < trials.start {
                continue;
            }
            if found == [0, 0] {
                accumulator.add(Wide::ZERO);
            } else {
                let value = |case: Case| weights[case as usize] * found[case as usize] as f64;
                accumulator.add_cases(&Case::BOTH.map(|case| (case.name(), value(case))));
            }
        }
        Ok(())
    }
}
