//! Modular lifting: a square is built one bit plane at a time, from the lowest up. Croy, Hansen and
//! McQuillan (2016) proposed it for order 6.
//!
//! After plane k every line has the magic sum modulo 2^(k+1). The planes that keep this true solve
//! linear equations over GF(2), so all the lines are met at once. For each plane, a trial
//!
//! 1. solves those equations for every square that it holds (`solve`),
//! 2. narrows the solutions to a random subspace, if they are too many (`sampling`),
//! 3. keeps those that give each residue to the right number of cells (`sift`), and
//! 4. thins them out, with chances that favour lines near the magic sum (`sampling`).
//!
//! What survives a random step has its weight divided by its chance, so the total weight of the
//! finished squares is unbiased. `oracle` is the whole trial in plain code, and the place to start.

mod cells;
mod effort;
mod engine;
pub(super) mod entry;
mod equations;
mod kernel;
mod oracle;
mod plan;
mod sampler;
mod sampling;
mod sift;
mod solve;
#[cfg(test)]
mod tests;

use super::{Machine, Method, Prepared, Proof, SolutionList, Spec};
use crate::figure::{Class, Problem};
use crate::methods::sampler::{Sampler, SolutionSampler};
use crate::text::message;
use crate::{Cancel, Error};
use plan::LiftingPlan;
use sampler::LiftingSampler;

/// The order and the class, if lifting serves the problem.
pub(crate) fn served(problem: &Problem) -> Option<(usize, Class)> {
    problem.as_squares().filter(|&(order, class)| match class {
        Class::Pandiagonal => (3..=9).contains(&order),
        Class::Associative | Class::Ultramagic => (3..=11).contains(&order),
        Class::Magic | Class::SemiMagic => false,
    })
}

/// Trials that sample, or every square of an order that has only a few.
enum Source {
    Trials(LiftingSampler),
    All(Vec<Vec<i64>>),
}

fn source(spec: &Spec, machine: &Machine) -> Result<Prepared<Source>, Error> {
    let problem = &spec.problem;
    if let Some(proof) = Proof::by_parity(problem) {
        return Ok(Prepared::Proven(proof));
    }
    let (order, class) = served(problem).ok_or_else(|| {
        Error::input(message!(
            "lifting takes pandiagonal squares of orders 3 to 9, and associative and ultramagic \
             ones of orders 3 to 11: estimate {problem} with ",
            Method::default_for(problem).remedy()
        ))
    })?;
    let tuned = effort::tuned(order, class);
    let efforts = tuned.iter().flatten().copied().chain(std::iter::repeat(effort::COMPLETE));
    let Some(plan) = LiftingPlan::new(order, class, efforts) else {
        return Ok(Prepared::Proven(Proof::of_none("the equations contradict each other")));
    };
    let sampler = LiftingSampler::new(spec, plan, machine.simd.resolve()?);
    if tuned.is_some() {
        return Ok(Prepared::Ready(Source::Trials(sampler)));
    }
    let all = sampler.squares_of_a_trial();
    Ok(if all.is_empty() {
        Prepared::Proven(Proof::by_search(0u8.into(), problem)?)
    } else {
        Prepared::Ready(Source::All(all))
    })
}

fn sampler(
    spec: &Spec,
    machine: &Machine,
    _: &Cancel,
) -> Result<Prepared<Box<dyn Sampler>>, Error> {
    Ok(match source(spec, machine)? {
        Prepared::Ready(Source::Trials(sampler)) => Prepared::Ready(Box::new(sampler)),
        Prepared::Ready(Source::All(all)) => {
            Prepared::Proven(Proof::by_search(all.len().into(), &spec.problem)?)
        }
        Prepared::Proven(proof) => Prepared::Proven(proof),
    })
}

fn solution_sampler(
    spec: &Spec,
    machine: &Machine,
    _: &Cancel,
) -> Result<Prepared<Box<dyn SolutionSampler>>, Error> {
    Ok(source(spec, machine)?.map(|source| match source {
        Source::Trials(sampler) => Box::new(sampler) as _,
        Source::All(all) => Box::new(SolutionList::new(all, &spec.problem)) as _,
    }))
}
