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

mod counted;
pub(super) mod entry;
mod exact;
mod geometry;
mod guide;
mod images;
mod model;
mod order;
mod parts;
mod plan;
mod reduced;
mod rounding;
mod tail;
#[cfg(test)]
mod tests;
mod trial;
mod walker;

use std::sync::Arc;

use super::{Machine, Prepared, Proof, SolutionList, Spec};
use crate::engine::allowed_threads;
use crate::figure::{Figure, MAX_CELLS, Problem};
use crate::methods::sampler::{Simd, SolutionSampler};
use crate::stats::Wide;
use crate::text::message;
use crate::{Cancel, Error};
use counted::CountedFigure;
pub(crate) use exact::Counter;
use images::Images;
pub(crate) use parts::SearchParts;
use plan::SearchPlan;
use reduced::ReducedFigure;
pub(crate) use trial::SearchSampler;
use walker::Walker;

/// The nodes of the exact search that is tried before any estimate. It takes some 20 ms.
const QUICK_SEARCH: u64 = 100_000;

fn figure_of(problem: &Problem) -> Result<Arc<Figure>, Error> {
    problem.figure().ok_or_else(|| {
        let max_order = MAX_CELLS.isqrt();
        Error::input(message!(
            "a search takes up to {MAX_CELLS} cells, and so orders up to {max_order}: estimate \
             {problem} by their default method, ",
            super::Method::default_for(problem).remedy()
        ))
    })
}

/// The plan of a search, unless the equations alone settle the count.
fn plan(problem: &Problem, images: Images, cancel: &Cancel) -> Result<Prepared<SearchPlan>, Error> {
    if let Some(proof) = Proof::by_parity(problem) {
        return Ok(Prepared::Proven(proof));
    }
    Ok(match ReducedFigure::of(&*figure_of(problem)?, cancel)? {
        Ok(reduced) => Prepared::Ready(SearchPlan::new(reduced, images, cancel)?),
        Err(reason) => Prepared::Proven(Proof::of_none(reason)),
    })
}

/// Every solution, if a quick search can find them all.
fn all_solutions(plan: &SearchPlan, cancel: &Cancel) -> Option<Vec<Vec<f64>>> {
    let (mut walker, mut paths) = (Walker::new(plan, Simd::Scalar, cancel), Vec::new());
    walker.node_budget = QUICK_SEARCH;
    walker.walk(walker.root(), plan.levels.len(), None, &mut |walker, _| {
        paths.push(walker.path.clone());
        walker.node_budget -= 1;
    });
    (walker.node_budget > 0).then_some(paths)
}

/// The exact count of a figure file whose trials would be no cheaper.
fn counted_instead(
    sampler: &SearchSampler,
    spec: &Spec,
    machine: &Machine,
    cancel: &Cancel,
) -> Result<Option<CountedFigure>, Error> {
    if spec.problem.as_figure().is_none() || sampler.passes_pilot(cancel) {
        return Ok(None);
    }
    let threads = allowed_threads(machine.threads)?;
    CountedFigure::of(&spec.problem, machine.simd.resolve()?, threads, cancel)
}

/// The sampler, or else the exact count: where there is no solution, where every trial would find
/// them all, or where the count is as cheap.
pub(super) fn prepare(
    spec: &Spec,
    machine: &Machine,
    cancel: &Cancel,
) -> Result<Prepared<SearchSampler>, Error> {
    let problem = &spec.problem;
    let plan = match plan(problem, Images::All, cancel)? {
        Prepared::Ready(plan) => plan,
        Prepared::Proven(proof) => return Ok(Prepared::Proven(proof)),
    };
    let count = all_solutions(&plan, cancel).map(|paths| paths.len());
    if count == Some(0) {
        return Ok(Prepared::Proven(Proof::by_search(0u8.into(), problem)?));
    }
    let (name, symmetries) = (spec.name().to_string(), Wide::from_integer(&problem.divisor(), 0));
    let sampler = SearchSampler::new(
        name,
        plan,
        problem.as_figure().is_some(),
        symmetries,
        machine.simd.resolve()?,
        cancel,
    );
    if let Some(count) = count.filter(|&count| sampler.always_finds(count, cancel)) {
        return Ok(Prepared::Proven(Proof::by_search(count.into(), problem)?));
    }
    Ok(match counted_instead(&sampler, spec, machine, cancel)? {
        Some(counted) => Prepared::Proven(counted.proof(problem)?),
        None => Prepared::Ready(sampler),
    })
}

/// The sampler of uniform solutions. It uses the list of all solutions if that is short, their
/// numbers if the figure is counted, and else the trials.
pub(super) fn solution_sampler(
    spec: &Spec,
    machine: &Machine,
    cancel: &Cancel,
) -> Result<Prepared<Box<dyn SolutionSampler>>, Error> {
    let problem = &spec.problem;
    let plan = match plan(problem, Images::All, cancel)? {
        Prepared::Ready(plan) => plan,
        Prepared::Proven(proof) => return Ok(Prepared::Proven(proof)),
    };
    let symmetries = Wide::from_integer(&problem.divisor(), 0);
    if let Some(paths) = all_solutions(&plan, cancel) {
        let solutions = paths.iter().map(|path| plan.solution(path)).collect();
        let list = SolutionList::new(solutions, problem);
        return Ok(if paths.is_empty() {
            Prepared::Proven(Proof::by_search(0u8.into(), problem)?)
        } else {
            Prepared::Ready(Box::new(list))
        });
    }
    let simd = machine.simd.resolve()?;
    let sampler = SearchSampler::new(
        String::new(),
        plan,
        problem.as_figure().is_some(),
        symmetries,
        simd,
        cancel,
    );
    match counted_instead(&sampler, spec, machine, cancel)? {
        Some(counted) => counted.into_sampler(problem),
        None => Ok(Prepared::Ready(Box::new(sampler))),
    }
}
