//! A figure whose trials are no cheaper than its exact count. It is counted, and its solutions are
//! then drawn by their numbers.

use std::ops::ControlFlow;

use super::Counter;
use crate::engine::{Emit, Pool};
use crate::figure::Problem;
use crate::figure::symmetry::Permutation;
use crate::methods::sampler::rng::{Draws, Generator};
use crate::methods::sampler::{Simd, SolutionSampler, SolutionWorker, TrialBound};
use crate::methods::{Prepared, Proof};
use crate::stats::Wide;
use crate::{Cancel, Error};

/// The largest tree that is counted unasked, which takes some seconds. Trials that fail their pilot
/// need more nodes than this for a reliable error bar.
const MAX_NODES: f64 = 1e8;

pub(super) struct CountedFigure {
    counter: Counter,
    /// For each subtree, the solutions in it and in those before it.
    totals: Vec<u64>,
}

impl CountedFigure {
    /// Counts a figure, unless its tree is too large.
    pub fn of(
        problem: &Problem,
        simd: Simd,
        threads: usize,
        cancel: &Cancel,
    ) -> Result<Option<Self>, Error> {
        let Prepared::Ready(counter) = Counter::new(problem, simd, cancel)? else {
            return Ok(None);
        };
        if counter.shape(MAX_NODES).0 > MAX_NODES {
            return Ok(None);
        }
        let worker = |interrupt: &Cancel| {
            let mut count = counter.subtree_counter(interrupt);
            move |subtree: u64, emit: Emit<'_, u64>| {
                let _ = count(subtree).map(emit);
            }
        };
        let mut totals = Vec::new();
        Pool::new(threads)?.for_each(0..counter.subtrees(), None, cancel, worker, |found| {
            totals.push(totals.last().unwrap_or(&0) + found);
            ControlFlow::Continue(())
        })?;
        cancel.check()?;
        Ok(Some(Self { counter, totals }))
    }

    fn total(&self) -> u64 {
        *self.totals.last().expect("there is always a subtree")
    }

    pub fn proof(&self, problem: &Problem) -> Result<Proof, Error> {
        Proof::by_search(self.counter.multiplicity() * self.total(), problem)
    }

    pub fn into_sampler(
        self,
        problem: &Problem,
    ) -> Result<Prepared<Box<dyn SolutionSampler>>, Error> {
        if self.total() == 0 {
            return self.proof(problem).map(Prepared::Proven);
        }
        let transversals = self.counter.plan.symmetry.group.transversals();
        let arrangements = self.counter.multiplicity() * self.total();
        let count =
            Wide::from_integer(&arrangements, 0) / Wide::from_integer(&problem.divisor(), 0);
        Ok(Prepared::Ready(Box::new(NumberedSolutions { figure: self, transversals, count })))
    }

    /// The solution with this number, among those that the count kept and their complements.
    fn solution(&self, number: u64) -> Vec<i64> {
        let plan = &self.counter.plan;
        let subtree = self.totals.partition_point(|&total| total <= number);
        let number = number - self.totals[..subtree].last().unwrap_or(&0);
        let complements = plan.complements(&self.counter.paths()[subtree]);
        let (mut numbers, mut chosen) = (0.., Vec::new());
        self.counter.lister(&Cancel::new())(subtree as u64, &mut |solution| {
            chosen = solution;
            if numbers.next() == Some(number / complements) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        if number % complements == 1 {
            plan.complement(&mut chosen);
        }
        chosen
    }
}

/// Draws a uniform one of the solutions that the count kept, and then a uniform one of its images.
struct NumberedSolutions {
    figure: CountedFigure,
    transversals: Vec<Vec<Permutation>>,
    count: Wide,
}

impl SolutionSampler for NumberedSolutions {
    fn block_size(&self) -> u64 {
        16
    }

    fn trial_bound(&self) -> TrialBound {
        TrialBound::Constant
    }

    fn scale(&self) -> Wide {
        self.count
    }

    fn solution_worker(&self) -> Box<dyn SolutionWorker + '_> {
        Box::new(self)
    }
}

impl SolutionWorker for &NumberedSolutions {
    fn trial(&mut self, _: &mut Generator, _: &Cancel) -> Wide {
        Wide::new(1.0)
    }

    fn solution(&mut self, draws: &mut Generator) -> Vec<i64> {
        let kept = self.figure.solution(draws.below(self.figure.total() as usize) as u64);
        self.transversals.iter().fold(kept, |solution, symmetries| {
            let images = &symmetries[draws.below(symmetries.len())];
            images[..solution.len()].iter().map(|&image| solution[image]).collect()
        })
    }
}
