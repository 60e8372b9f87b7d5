//! Predicts the time and the variance of any schedule, even one whose trial would take millennia.
//!
//! A node at *depth* d has its first d free cells filled, and the cells that those force. Say
//! there are N(d) such nodes, a node has C squares below it, and Q(d) is the sum of their C².
//!
//! **Time** follows from N, which Knuth's random probes estimate, and a few timings.
//!
//! **Variance.** Q(d − 1) − Q(d) ordered pairs of squares first differ at free cell d. A trial
//! reaches their common node with chance 1 / W(d − 1), where W is the product of m / k so far. It
//! then draws both their values with chance k (k − 1) / (m (m − 1)). So the weighted number X of
//! the squares that it finds has
//!
//! ```text
//! E[X²] = Σ over d of (Q(d − 1) − Q(d)) · W(d − 1) · m (k − 1) / (k (m − 1))  +  Q(23) · W(23)
//! ```
//!
//! and a variance that is Q(1) less. Q(d) is also the sum, over all squares, of the C of the square's
//! own node at depth d: so find squares by probes, and run continuations from their prefixes.

use std::sync::OnceLock;

use super::order::{Case, FREE_CELLS};
use super::plain::{self, Board};
use super::{CellSampler, CellSchedule, Context, Filler, fast};
use crate::Cancel;
use crate::run::FineClock;
use crate::sampler::Sampler;
use crate::sampler::rng::block_generator;
use crate::stats::Accumulator;

/// A number for each case and depth.
type ByDepth = [[f64; FREE_CELLS + 1]; 2];

fn depth_of(case: Case, filled: usize) -> Option<usize> {
    let steps = case.steps();
    steps
        .get(filled)
        .is_none_or(|next| next.forced_by.is_none())
        .then(|| steps[filled - 1].free_number)
}

impl Context<'_> {
    fn with(&mut self, first: usize, last: usize) -> &mut Self {
        self.schedule = CellSchedule::range(first, last);
        self
    }

    fn exhaustive(&mut self) -> &mut Self {
        self.schedule = CellSchedule::NONE;
        self
    }

    /// The nodes at `depth` that random probes reach. `passed` is called with the depth of every
    /// node on the way.
    fn probe(
        &mut self,
        case: Case,
        depth: usize,
        probes: u32,
        mut passed: impl FnMut(usize),
    ) -> Vec<Board> {
        let (mut board, mut reached) = (Board::new(case), Vec::new());
        for _ in 0..probes {
            plain::count(case, &mut board, 1, self.with(2, depth), |filled, board| {
                let here = depth_of(case, filled).inspect(|&here| passed(here));
                reached.extend((here == Some(depth)).then(|| board.clone()));
                here != Some(depth)
            });
        }
        reached
    }

    pub(super) fn count_below(
        &mut self,
        filler: Filler,
        case: Case,
        board: &Board,
        depth: usize,
    ) -> u64 {
        let filled = case.filled_at(depth);
        match filler {
            Filler::Fast => fast::count_from(case, &board.cells, filled, self),
            Filler::Plain => plain::count(case, &mut board.clone(), filled, self, |_, _| true),
        }
    }
}

/// The best of a few timings, since a short one is easily disturbed.
fn least_seconds<T>(mut work: impl FnMut() -> T) -> f64 {
    let timings = (0..4).map(|_| {
        let clock = FineClock::now();
        std::hint::black_box(work());
        clock.elapsed().as_secs_f64()
    });
    timings.fold(f64::INFINITY, f64::min)
}

/// The size of the tree, and this processor's speed in it.
pub(crate) struct Times {
    nodes: ByDepth,
    /// The time to search everything below one node.
    seconds_below: ByDepth,
    seconds_per_step: f64,
}

impl Times {
    /// Measured once in a process, in about a tenth of a second.
    pub fn of(filler: Filler) -> &'static Self {
        static TIMES: [OnceLock<Times>; 2] = [const { OnceLock::new() }; 2];
        TIMES[filler as usize].get_or_init(|| Self::measure(filler))
    }

    fn measure(filler: Filler) -> Self {
        const PROBES: u32 = 300_000;
        const SEARCHED: usize = 30;
        const TIMED_TRIALS: u64 = 1 << 15;
        let (generator, cancel) = (block_generator("cells-times", 0, 0), &Cancel::new());
        let mut context = Context::new(CellSchedule::NONE, generator, cancel);
        let mut times =
            Self { nodes: [[0.0; _]; 2], seconds_below: [[0.0; _]; 2], seconds_per_step: 1.0 };
        for case in Case::BOTH {
            let nodes = &mut times.nodes[case as usize];
            let reached = context.probe(case, 17, PROBES, |depth| nodes[depth] += 1.0);
            for (depth, count) in nodes.iter_mut().enumerate() {
                *count *= CellSchedule::range(2, depth).choices(case, depth) / f64::from(PROBES);
            }
            // Probes seldom get past depth 17, so the nodes that they reached there are searched in
            // full.
            let stands_for = nodes[17] / reached.len() as f64;
            for board in &reached {
                let start = case.filled_at(17);
                plain::count(case, &mut board.clone(), start, context.exhaustive(), |filled, _| {
                    depth_of(case, filled).filter(|&d| d > 17).inspect(|&d| nodes[d] += stands_for);
                    true
                });
            }
            for depth in [16, 17] {
                let timed =
                    &reached[..if filler == Filler::Fast { reached.len() } else { SEARCHED }];
                let prefix =
                    |board: &Board| Board::with_prefix(case, &board.cells, case.filled_at(depth));
                let boards: Vec<Board> = timed.iter().map(prefix).collect();
                let seconds = least_seconds(|| {
                    boards
                        .iter()
                        .map(|board| context.exhaustive().count_below(filler, case, board, depth))
                        .sum::<u64>()
                });
                times.seconds_below[case as usize][depth] = seconds / boards.len() as f64;
            }
        }
        let schedule = CellSchedule::range(2, FREE_CELLS);
        let sampler = CellSampler { name: "cells-times".into(), schedule, filler };
        let seconds = least_seconds(|| {
            sampler.worker().run(0, 0..TIMED_TRIALS, cancel, &mut Accumulator::default())
        });
        let steps = Case::BOTH.map(|case| times.steps_above(case, schedule, FREE_CELLS));
        times.seconds_per_step = seconds / TIMED_TRIALS as f64 / steps.iter().sum::<f64>();
        times
    }

    /// The nodes at a depth that a trial visits.
    fn visited(&self, case: Case, schedule: CellSchedule, depth: usize) -> f64 {
        self.nodes[case as usize][depth] / schedule.choices(case, depth)
    }

    /// A trial's work above a depth. Each draw counts 1, and so does setting up a loop.
    fn steps_above(&self, case: Case, schedule: CellSchedule, end: usize) -> f64 {
        let draws = |depth: usize| schedule.draws(depth + 1).unwrap_or(1) as f64;
        (1..end).map(|depth| self.visited(case, schedule, depth) * draws(depth)).sum()
    }

    pub fn seconds_per_trial(&self, schedule: CellSchedule) -> f64 {
        // From this depth on, the time of the search below a node was measured. Above it, every
        // step is taken to cost the same.
        let timed_from =
            if schedule.last <= 17 { schedule.last.max(16).into() } else { FREE_CELLS };
        let seconds = Case::BOTH.map(|case| {
            self.steps_above(case, schedule, timed_from) * self.seconds_per_step
                + self.visited(case, schedule, timed_from)
                    * self.seconds_below[case as usize][timed_from]
        });
        seconds.iter().sum()
    }
}

/// The variance of a schedule that ends before this cell cannot be predicted. One continuation
/// would not finish, and the variance is a small difference of two large sums.
const FIRST_PREDICTABLE_END: usize = 10;

/// An unbiased estimate of Q from one batch of probes, which takes some 50 milliseconds.
#[derive(Clone)]
pub(crate) struct Probes(ByDepth);

impl Probes {
    pub fn run(seed: u64, batch: u64) -> Self {
        const PROBES: u32 = 20_000;
        /// At this depth a full search is quick, and still finds squares often.
        const DEPTH: usize = 15;
        let (generator, cancel) = (block_generator("cells-probes", seed, batch), &Cancel::new());
        let mut context = Context::new(CellSchedule::NONE, generator.clone(), cancel);
        let mut counter = Context::new(CellSchedule::NONE, generator, cancel);
        let mut sums: ByDepth = [[0.0; _]; 2];
        for (case, sums) in Case::BOTH.into_iter().zip(&mut sums) {
            let weight = CellSchedule::range(2, DEPTH).choices(case, DEPTH) / f64::from(PROBES);
            for mut board in context.probe(case, DEPTH, PROBES, |_| {}) {
                let squares = counter.count_below(Filler::Fast, case, &board, DEPTH) as f64;
                if squares == 0.0 {
                    continue;
                }
                for (depth, sum) in sums.iter_mut().enumerate().take(DEPTH).skip(1) {
                    // A continuation from a shallow node usually dies early, so it gets more tries.
                    let tries = match depth {
                        ..=9 => 400,
                        10..=12 => 40,
                        _ => 4,
                    };
                    context.with(depth + 1, DEPTH);
                    let found =
                        (0..tries).map(|_| context.count_below(Filler::Fast, case, &board, depth));
                    let found = found.sum::<u64>() as f64;
                    *sum += weight * squares * found * context.schedule.choices(case, DEPTH)
                        / f64::from(tries);
                }
                let start = case.filled_at(DEPTH);
                plain::count(case, &mut board, start, context.exhaustive(), |filled, board| {
                    depth_of(case, filled).is_none_or(|depth| {
                        let below = counter.count_below(Filler::Fast, case, board, depth) as f64;
                        sums[depth] += weight * below * below;
                        below > 0.0
                    })
                });
            }
        }
        Self(sums)
    }

    /// The mean of some batches.
    pub(super) fn pooled(batches: &[Self]) -> Self {
        let mean = |case: usize, depth: usize| {
            batches.iter().map(|batch| batch.0[case][depth]).sum::<f64>() / batches.len() as f64
        };
        Self(std::array::from_fn(|case| std::array::from_fn(|depth| mean(case, depth))))
    }

    /// The count, which is Q at the last depth: there every C is 1.
    fn mean(&self) -> f64 {
        Case::BOTH
            .map(|case| CellSchedule::NONE.weight(case) * self.0[case as usize][FREE_CELLS])
            .iter()
            .sum()
    }

    pub(super) fn variance(&self, schedule: CellSchedule) -> f64 {
        let variances = Case::BOTH.map(|case| {
            let q = &self.0[case as usize];
            // The sum is taken by the coefficient of each Q(d), since its terms nearly cancel.
            let (mut variance, mut weight, mut previous) = (0.0, 1.0, 1.0);
            for cell in 2..=FREE_CELLS {
                let (k, m) = schedule.tried(case, cell);
                let factor = weight * (m * (k - 1.0) / (k * (m - 1.0)));
                variance += (factor - previous) * q[cell - 1];
                (previous, weight) = (factor, weight * (m / k));
            }
            CellSchedule::NONE.weight(case).powi(2)
                * (variance + (weight - previous) * q[FREE_CELLS])
        });
        variances.iter().sum()
    }
}

/// The predicted variance of one trial.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PredictedVariance {
    pub variance: f64,
    /// The variance over the squared mean, and the standard error of its logarithm.
    pub relative: f64,
    pub log_error: f64,
}

/// Pools independent batches. `None` where they cannot tell the variance from zero.
pub(crate) fn variance(batches: &[Probes], schedule: CellSchedule) -> Option<PredictedVariance> {
    let n = batches.len() as f64;
    let variance = batches.iter().map(|batch| batch.variance(schedule)).sum::<f64>() / n;
    let mean = batches.iter().map(Probes::mean).sum::<f64>() / n;
    let influence =
        |batch: &Probes| batch.variance(schedule) / variance - 2.0 * batch.mean() / mean + 1.0;
    let log_error =
        (batches.iter().map(|b| influence(b).powi(2)).sum::<f64>() / n / (n - 1.0)).sqrt();
    (usize::from(schedule.last) >= FIRST_PREDICTABLE_END && variance > 0.0 && log_error < 1.0)
        .then(|| PredictedVariance { variance, relative: variance / (mean * mean), log_error })
}
