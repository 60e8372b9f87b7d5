//! The trials of an estimate. Each is a guided walk down to the tail, which is then searched in
//! full.

use std::ops::Range;

use super::guide::Guide;
use super::plan::SearchPlan;
use super::tail::{Tail, tail};
use super::walker::Walker;
use crate::methods::sampler::rng::{Draws, Generator, block_generator, block_start};
use crate::methods::sampler::{Sampler, Simd, SolutionSampler, SolutionWorker, TrialBound, Worker};
use crate::stats::{Accumulator, Wide};
use crate::{Cancel, Error};

/// The model can be far out for unusual values. So a pilot with a fixed seed adjusts the width,
/// until a trial reaches `MIN_ROOTS` nodes of the tail and opens at most `MAX_NODES` on the way.
const PILOT_TRIALS: u64 = 8;
const MIN_ROOTS: u64 = 8;
const MAX_NODES: u64 = 50_000;

/// Rough times in nanoseconds, of a guided node, a node of the tail and a block of trials. The
/// block size decides the draws, so it comes from these and not from a clock.
const GUIDED_NODE: f64 = 250.0;
const TAIL_NODE: f64 = 10.0;
const BLOCK: f64 = 1e7;

pub(crate) struct SearchSampler {
    name: String,
    plan: SearchPlan,
    guide: Guide,
    symmetries: Wide,
    block_size: u64,
    simd: Simd,
}

impl SearchSampler {
    pub(super) fn new(
        name: String,
        plan: SearchPlan,
        has_floor: bool,
        symmetries: Wide,
        simd: Simd,
        cancel: &Cancel,
    ) -> Self {
        let (mut guide, mut walker) =
            (Guide::new(&plan, has_floor), Walker::new(&plan, simd, cancel));
        let (mut nodes, mut roots, mut has_narrowed) = (0, 0, false);
        for _ in 0..20 {
            let mut draws = block_generator("search-pilot", 0, 0);
            (walker.node_budget, roots) = (PILOT_TRIALS * MAX_NODES, 0);
            for _ in 0..PILOT_TRIALS {
                guide.start_sums(&mut draws, &mut walker.sums);
                walker.walk(walker.root(), guide.depth, Some(&guide), &mut |_, _| roots += 1);
            }
            nodes = PILOT_TRIALS * MAX_NODES - walker.node_budget;
            if walker.node_budget == 0 {
                guide.widen(-2.0);
                has_narrowed = true;
            } else if roots < PILOT_TRIALS * MIN_ROOTS && !has_narrowed {
                guide.widen(1.0);
            } else {
                break;
            }
        }
        let pilot =
            nodes as f64 * GUIDED_NODE + roots as f64 * plan.nodes_below(guide.depth) * TAIL_NODE;
        let block_size = 1 << ((BLOCK * PILOT_TRIALS as f64 / pilot) as u64).clamp(1, 1024).ilog2();
        Self { name, plan, guide, symmetries, block_size, simd }
    }

    /// Whether the figure is so small that its trials simply count all its arrangements.
    pub(super) fn always_finds(&self, arrangements: usize, cancel: &Cancel) -> bool {
        let (mut trials, mut draws) = (self.trials(), block_generator("search-pilot", 0, 0));
        (0..4 * PILOT_TRIALS)
            .all(|_| trials.trial(&mut draws, cancel) == Wide::new(arrangements as f64))
    }

    /// Whether trials lead to an error bar at a fair price. A pilot with a fixed seed must find
    /// some hits, not all trials being alike, within a budget of nodes. It searches the tail
    /// plainly, since bit sets do not count their nodes.
    pub(super) fn passes_pilot(&self, cancel: &Cancel) -> bool {
        const NODES: u64 = 2_000_000;
        const MIN_HITS: u32 = 8;
        const MAX_EQUAL_TRIALS: u32 = 256;
        let mut trials = Trials { tail: tail(&self.plan, self.guide.depth, None), ..self.trials() };
        let mut draws = block_generator("search-pilot", 0, 0);
        let (mut hits, mut varies, mut last) = (0, false, None);
        trials.walker.node_budget = NODES;
        while hits < if varies { MIN_HITS } else { MAX_EQUAL_TRIALS } {
            let value = trials.trial(&mut draws, cancel);
            if trials.walker.node_budget == 0 {
                return false;
            }
            hits += u32::from(!value.is_zero());
            // The same weights, added in another order, differ by their rounding.
            let differs = |last: Wide| (value - last).squared() > value.squared() * 1e-18;
            varies |= last.replace(value).is_some_and(differs);
        }
        varies
    }

    /// Narrows the trials so that they skip branches even in a small figure.
    #[cfg(test)]
    pub(super) fn narrowed(self, has_floor: bool) -> Self {
        let mut guide = Guide::new(&self.plan, has_floor);
        guide.widen(-3.0);
        guide.depth = self.plan.levels.len().saturating_sub(1);
        Self { guide, ..self }
    }

    fn trials(&self) -> Trials<'_> {
        Trials {
            sampler: self,
            walker: Walker::new(&self.plan, self.simd, &Cancel::new()),
            tail: tail(&self.plan, self.guide.depth, self.simd.level()),
            first_sums: Vec::new(),
            weights: Vec::new(),
            counts: Vec::new(),
        }
    }
}

impl Sampler for SearchSampler {
    fn backend(&self) -> String {
        self.simd.to_string()
    }

    fn block_size(&self) -> u64 {
        self.block_size
    }

    fn worker(&self) -> Box<dyn Worker + '_> {
        Box::new(self.trials())
    }
}

impl SolutionSampler for SearchSampler {
    fn block_size(&self) -> u64 {
        self.block_size
    }

    fn trial_bound(&self) -> TrialBound {
        TrialBound::Unknown
    }

    fn scale(&self) -> Wide {
        Wide::new(1.0) / self.symmetries
    }

    fn solution_worker(&self) -> Box<dyn SolutionWorker + '_> {
        Box::new(self.trials())
    }
}

struct Trials<'a> {
    sampler: &'a SearchSampler,
    walker: Walker<'a>,
    tail: Box<dyn Tail>,
    /// The last trial's random draws, and the weight and the number of solutions of each root of
    /// its tail.
    first_sums: Vec<u32>,
    weights: Vec<Wide>,
    counts: Vec<u64>,
}

impl Trials<'_> {
    /// What each root adds to the last trial.
    fn shares(&self) -> impl Iterator<Item = (usize, Wide)> {
        let roots = self.weights.iter().zip(&self.counts).enumerate().filter(|root| *root.1.1 > 0);
        roots.map(|(root, (&weight, &count))| (root, weight * count as f64))
    }

    fn value(&self) -> Wide {
        self.shares().fold(Wide::ZERO, |sum, share| sum + share.1)
    }
}

impl SolutionWorker for Trials<'_> {
    fn trial(&mut self, draws: &mut Generator, cancel: &Cancel) -> Wide {
        let Self { sampler: SearchSampler { guide, .. }, walker, tail, weights, .. } = self;
        guide.start_sums(draws, &mut self.first_sums);
        walker.sums.clone_from(&self.first_sums);
        walker.cancel = cancel.clone();
        weights.clear();
        walker.walk(walker.root(), guide.depth, Some(guide), &mut |walker, node| {
            tail.add(walker, node);
            weights.push(node.weight);
        });
        tail.finish(cancel, &mut self.counts);
        self.value()
    }

    /// The tail keeps no solutions, so the walk is made again as far as the chosen one.
    fn solution(&mut self, draws: &mut Generator) -> Vec<i64> {
        let (mut left, mut chosen) = (self.value() * draws.fraction(), 0);
        for (root, share) in self.shares() {
            (chosen, left) = (root, left - share);
            if left < Wide::ZERO {
                break;
            }
        }
        let (SearchSampler { plan, guide, .. }, walker) = (self.sampler, &mut self.walker);
        let (mut roots, mut found) = (0.., Vec::new());
        (walker.sums, walker.cancel) = (self.first_sums.clone(), Cancel::new());
        walker.walk(walker.root(), guide.depth, Some(guide), &mut |walker, node| {
            if roots.next() == Some(chosen) {
                walker.walk(node, plan.levels.len(), None, &mut |walker, _| {
                    found.push(walker.path.clone())
                });
                walker.node_budget = 0;
            }
        });
        walker.node_budget = u64::MAX;
        plan.solution(&found[draws.below(found.len())])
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
        let SearchSampler { name, guide, block_size, symmetries, .. } = self.sampler;
        let (mut draws, replayed) = block_start(name, *block_size, seed, &trials);
        // A trial makes all its draws at its start, so earlier ones need not be run.
        (replayed.start..trials.start)
            .for_each(|_| guide.start_sums(&mut draws, &mut self.first_sums));
        // A trial that was cancelled has left no budget.
        self.walker.node_budget = u64::MAX;
        for _ in trials {
            let value = self.trial(&mut draws, cancel);
            if cancel.is_cancelled() {
                break;
            }
            accumulator.add(value / *symmetries);
        }
        Ok(())
    }
}
