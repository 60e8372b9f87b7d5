//! Predicts the time and the variance of any schedule, even one whose trial would take millennia.
//!
//! A node at *depth* d has its first d free cells filled, and the cells that those force. Say
//! there are N(d) such nodes, a node has C squares below it, and Q(d) is the sum of their C².
//!
//! **Time** follows from N, which Knuth's random probes estimate, and the timing of one schedule for
//! each kind of work.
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

use super::fast::{self, FastFiller, Passes};
use super::order::{Case, FREE_CELLS, Prefix};
use super::plain::PlainFiller;
use super::ranks::Streams;
use super::worker::CellWorker;
use super::{CellSchedule, Filler};
use crate::Cancel;
use crate::engine::FineClock;
use crate::methods::sampler::rng::{Generator, block_generator};
use crate::methods::sampler::{Simd, Worker};
use crate::stats::Accumulator;

/// A number for each case and depth.
type ByDepth = [[f64; FREE_CELLS + 1]; 2];

/// The depth of a partial square that is a node. One whose next cell is forced is none.
fn depth_of(square: &Prefix) -> Option<usize> {
    let steps = square.case.steps();
    let is_node = steps.get(square.filled).is_none_or(|next| next.forced_by.is_none());
    is_node.then(|| steps[square.filled - 1].free_number)
}

/// Searches from chosen nodes.
struct Prober {
    seeds: Generator,
    fast: Box<dyn FastFiller>,
    never: Cancel,
}

impl Prober {
    fn new(seeds: Generator) -> Self {
        let level = Simd::available()[0].level_or_baseline();
        Self { seeds, fast: fast::filler(level), never: Cancel::new() }
    }

    /// Makes plain passes. `visit` sees each node with its depth, and says whether to go deeper.
    fn walk(
        &mut self,
        root: Prefix,
        schedule: CellSchedule,
        passes: u32,
        mut visit: impl FnMut(&mut Self, &Prefix, usize) -> bool,
    ) {
        let never = self.never.clone();
        let mut filler = PlainFiller::new(root, schedule, Streams::new(&mut self.seeds), &never);
        for _ in 0..passes {
            filler.search(&mut |square: &Prefix| {
                depth_of(square).is_none_or(|depth| visit(self, square, depth))
            });
        }
    }

    /// The mean number of squares that some passes find below a node.
    fn mean_below(&mut self, root: Prefix, schedule: CellSchedule, count: usize) -> f64 {
        let (mut found, seeds, cancel) = (0, &mut self.seeds, &self.never);
        self.fast.count(Passes { root, schedule, count, seeds, cancel }, &mut |_, squares| {
            found += squares
        });
        found as f64 / count as f64
    }
}

/// The kinds of work in a trial, each of which has a price.
#[derive(Clone, Copy)]
enum Work {
    SingleDraw,
    /// One value of a cell that tries several.
    Branch,
    /// One value of a cell after number 17.
    LateValue,
    /// Counting by sets below a node of depth 16, or of depth 15.
    SetsWithI12,
    Sets,
}

/// For each kind of work, a schedule that spends much of its time on it and none on the later kinds.
/// The first has next to no work of the third kind.
const TIMED: [&str; 5] = ["2..23", "2..5,6..9x2,10..11,12..13x3,14..23", "2..17", "2..16", "2..15"];

/// The size of the tree, and this processor's speed in it.
pub(crate) struct Times {
    filler: Filler,
    nodes: ByDepth,
    /// The seconds for one piece of each kind of [`Work`].
    prices: [f64; TIMED.len()],
}

impl Times {
    /// Measured once in a process, in a few tenths of a second.
    pub fn of(filler: Filler) -> &'static Self {
        static TIMES: [OnceLock<Times>; 2] = [const { OnceLock::new() }; 2];
        TIMES[filler as usize].get_or_init(|| Self::measure(filler))
    }

    fn measure(filler: Filler) -> Self {
        let mut times = Self { filler, nodes: Case::BOTH.map(count_nodes), prices: [0.0; _] };
        for (kind, schedule) in TIMED.into_iter().enumerate() {
            let schedule = schedule.parse().expect("a schedule");
            let amount = times.work(schedule)[kind];
            if amount > 0.0 {
                let seconds = time_of_trial(filler, schedule);
                // A disturbed timing must not leave a kind of work free.
                let own = (seconds - times.seconds_per_trial(schedule)).max(0.1 * seconds);
                times.prices[kind] = own / amount;
            }
        }
        times
    }

    /// The amount of each kind of work in a trial.
    fn work(&self, schedule: CellSchedule) -> [f64; TIMED.len()] {
        let (end, sets) = match (self.filler, schedule.last) {
            (Filler::Fast, ..=15) => (15, Some(Work::Sets)),
            (Filler::Fast, 16) => (16, Some(Work::SetsWithI12)),
            _ => (FREE_CELLS, None),
        };
        let mut work = [0.0; _];
        for case in Case::BOTH {
            let visited = |depth| self.nodes[case as usize][depth] / schedule.choices(case, depth);
            for depth in 1..end {
                let kind = match schedule.draws(depth + 1) {
                    _ if depth >= 17 => Work::LateValue,
                    Some(1) => Work::SingleDraw,
                    _ => Work::Branch,
                };
                work[kind as usize] += visited(depth) * schedule.tried(case, depth + 1).0;
            }
            if let Some(kind) = sets {
                work[kind as usize] += visited(end);
            }
        }
        work
    }

    pub fn seconds_per_trial(&self, schedule: CellSchedule) -> f64 {
        self.work(schedule).iter().zip(self.prices).map(|(amount, price)| amount * price).sum()
    }
}

/// N at each depth.
fn count_nodes(case: Case) -> [f64; FREE_CELLS + 1] {
    const PROBES: u32 = 200_000;
    // Probes seldom get past depth 17, so the nodes that they reach there are searched in full.
    let (schedule, mut visits) = (CellSchedule::range(2, 17), [0.0; FREE_CELLS + 1]);
    let mut prober = Prober::new(block_generator("cells-times", 0, 0));
    prober.walk(Prefix::root(case), schedule, PROBES, |_, _, depth| {
        visits[depth] += 1.0;
        true
    });
    std::array::from_fn(|depth| visits[depth] * schedule.choices(case, depth) / f64::from(PROBES))
}

/// The mean time of a trial, from some milliseconds of them.
fn time_of_trial(filler: Filler, schedule: CellSchedule) -> f64 {
    const SECONDS: f64 = 0.02;
    let mut worker = CellWorker::new("cells-times", schedule, filler, Simd::available()[0]);
    let share = if filler == Filler::Fast { 2 } else { 64 };
    let trials = schedule.block_size().div_ceil(share);
    let (clock, mut seeds) = (FineClock::now(), 0);
    while clock.elapsed().as_secs_f64() < SECONDS {
        let _ = worker.run(seeds, 0..trials, &Cancel::new(), &mut Accumulator::default());
        seeds += 1;
    }
    clock.elapsed().as_secs_f64() / (seeds * trials) as f64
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
        let mut prober = Prober::new(block_generator("cells-probes", seed, batch));
        let mut sums: ByDepth = [[0.0; _]; 2];
        for (case, sums) in Case::BOTH.into_iter().zip(&mut sums) {
            let (schedule, mut reached) = (CellSchedule::range(2, DEPTH), Vec::new());
            prober.walk(Prefix::root(case), schedule, PROBES, |_, node, depth| {
                reached.extend((depth == DEPTH).then_some(*node));
                depth < DEPTH
            });
            let weight = schedule.choices(case, DEPTH) / f64::from(PROBES);
            for node in reached {
                let squares = prober.mean_below(node, CellSchedule::NONE, 1);
                if squares == 0.0 {
                    continue;
                }
                for (depth, sum) in sums.iter_mut().enumerate().take(DEPTH).skip(1) {
                    // A continuation from a shallow node usually dies early, so it gets more tries.
                    let tries = match depth {
                        ..=9 => 4096,
                        10..=12 => 512,
                        _ => 64,
                    };
                    let rest = CellSchedule::range(depth + 1, DEPTH);
                    let found = prober.mean_below(node.at_depth(depth), rest, tries);
                    *sum += weight * squares * found * rest.choices(case, DEPTH);
                }
                prober.walk(node, CellSchedule::NONE, 1, |prober, node, depth| {
                    let below = prober.mean_below(*node, CellSchedule::NONE, 1);
                    sums[depth] += weight * below * below;
                    below > 0.0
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
