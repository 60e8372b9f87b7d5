//! Guided backtracking: the generalisation of Trump's method to any figure.
//!
//! The fill order is computed. A branch of weight w, below which a model predicts h solutions, is
//! followed with the chance p, and its weight becomes w / p:
//!
//! ```text
//! p = min(1, w · g(h) / τ)
//! Z = Σ over the solutions found of their weights
//! ```
//!
//! The trial's value Z is unbiased for any h, as long as every p is above zero. With p = 1
//! throughout it is the exact count. `docs/search.md` has the details.

mod exact;
mod geometry;
mod guide;
mod images;
mod model;
mod order;
mod plan;
mod reduced;
mod rounding;
mod tail;
#[cfg(test)]
mod tests;
mod trial;
mod walker;

use std::sync::Arc;

use super::{Prepared, Proof};
use crate::figure::{Figure, MAX_CELLS, Problem};
use crate::sampler::rng::{Draws, Generator};
use crate::sampler::{Simd, SolutionSampler, SolutionWorker, TrialBound};
use crate::stats::Wide;
use crate::text::message;
use crate::{Cancel, RawError};
pub(crate) use exact::Counter;
pub(super) use guide::FIRST_VERSION_WITH_FLOOR;
use images::Images;
use plan::Plan;
use reduced::ReducedFigure;
pub(crate) use trial::SearchSampler;
use walker::Walker;

/// The nodes of the exact search that is tried before any estimate. It takes some 20 ms.
const QUICK_SEARCH: u64 = 100_000;

fn figure_of(problem: &Problem) -> Result<Arc<Figure>, RawError> {
    problem.figure().ok_or_else(|| {
        let max_order = MAX_CELLS.isqrt();
        RawError::input(message!(
            "a search takes up to {MAX_CELLS} cells, and so orders up to {max_order}: estimate \
             {problem} by their default method, ",
            super::Method::default_for(problem).remedy()
        ))
    })
}

/// The plan of a search, unless the equations alone settle the count.
fn plan(problem: &Problem, images: Images, cancel: &Cancel) -> Result<Prepared<Plan>, RawError> {
    if let Some(proof) = Proof::by_parity(problem) {
        return Ok(Prepared::Proven(proof));
    }
    Ok(match ReducedFigure::of(&*figure_of(problem)?, cancel)? {
        Ok(reduced) => Prepared::Ready(Plan::new(reduced, images, cancel)?),
        Err(reason) => Prepared::Proven(Proof::of_none(reason)),
    })
}

/// Every solution, if a quick search can find them all.
fn all_solutions(plan: &Plan, cancel: &Cancel) -> Option<Vec<Vec<f64>>> {
    let (mut walker, mut paths) = (Walker::new(plan, Simd::Scalar, cancel), Vec::new());
    walker.node_budget = QUICK_SEARCH;
    walker.walk(walker.root(), plan.levels.len(), None, &mut |walker, _| {
        paths.push(walker.path.clone());
        walker.node_budget -= 1;
    });
    (walker.node_budget > 0).then_some(paths)
}

/// The sampler, or else the exact count where there is no solution or where every trial would find
/// them all.
pub(super) fn prepare(
    name: String,
    problem: &Problem,
    version: u32,
    simd: Simd,
    cancel: &Cancel,
) -> Result<Prepared<SearchSampler>, RawError> {
    let plan = match plan(problem, Images::All, cancel)? {
        Prepared::Ready(plan) => plan,
        Prepared::Proven(proof) => return Ok(Prepared::Proven(proof)),
    };
    let count = all_solutions(&plan, cancel).map(|paths| paths.len());
    if count == Some(0) {
        return Ok(Prepared::Proven(Proof::by_search(0u8.into(), problem)?));
    }
    let sampler = SearchSampler::new(
        name,
        plan,
        version,
        Wide::from_integer(&problem.divisor(), 0),
        simd,
        cancel,
    );
    Ok(match count {
        Some(count) if sampler.always_finds(count, cancel) => {
            Prepared::Proven(Proof::by_search(count.into(), problem)?)
        }
        _ => Prepared::Ready(sampler),
    })
}

/// The sampler of uniform solutions. It uses the list of all solutions if that is short, and else
/// the trials.
pub(super) fn solution_sampler(
    problem: &Problem,
    version: u32,
    simd: Simd,
    cancel: &Cancel,
) -> Result<Prepared<Box<dyn SolutionSampler>>, RawError> {
    let plan = match plan(problem, Images::All, cancel)? {
        Prepared::Ready(plan) => plan,
        Prepared::Proven(proof) => return Ok(Prepared::Proven(proof)),
    };
    Ok(match all_solutions(&plan, cancel) {
        Some(paths) if paths.is_empty() => Prepared::Proven(Proof::by_search(0u8.into(), problem)?),
        Some(paths) => Prepared::Ready(Box::new(SolutionList(
            paths.iter().map(|path| plan.solution(path)).collect(),
        ))),
        None => Prepared::Ready(Box::new(SearchSampler::new(
            String::new(),
            plan,
            version,
            Wide::new(1.0),
            simd,
            cancel,
        ))),
    })
}

/// All the solutions of a small figure.
struct SolutionList(Vec<Vec<i64>>);

impl SolutionSampler for SolutionList {
    fn block_size(&self) -> u64 {
        1024
    }

    fn trial_bound(&self) -> TrialBound {
        TrialBound::Constant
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
        self.0[draws.below(self.0.len())].clone()
    }
}
