//! The line method's row in the table of methods.

use super::{LineSampler, Populations, Target, gpu_sampler};
use crate::Error;
use crate::figure::{Class, Problem};
use crate::methods::entry::{Entry, OracleCheck};
use crate::methods::sampler::Device;
use crate::methods::{Machine, Method, Prepared, Spec};

pub(crate) const ENTRY: Entry = Entry {
    name: "lines",
    about: "A whole line at a time: magic and semi-magic squares up to order 30",
    method: Method::Lines,
    can_be_compared: true,
    version: |_, device| if device == Device::Gpu { 1 } else { 2 },
    // A trial averages hundreds of particles and is nearly normal.
    min_hits: 200,
    sampler: |spec, machine, _| Ok(Prepared::Ready(Box::new(sampler(spec, machine)?))),
    gpu_sampler: Some(|spec, machine, cancel| {
        gpu_sampler(spec.name().to_string(), &spec.problem, machine, cancel).map(Prepared::Ready)
    }),
    solution_sampler: Some(|spec, machine, _| {
        Ok(Prepared::Ready(Box::new(sampler(spec, machine)?)))
    }),
    oracle_checks: || vec![oracle_check()],
    exact_checks: || specs(3..=6).map(with_trials).collect(),
    benchmarks: &[(Class::Magic, &[6, 7, 8, 10, 12, 16, 20, 30])],
};

fn sampler(spec: &Spec, machine: &Machine) -> Result<LineSampler, Error> {
    let target = Target::of(&spec.problem)?;
    Ok(LineSampler::new(
        spec.name().to_string(),
        target,
        Populations::Large,
        machine.simd.resolve()?,
    ))
}

fn specs(orders: impl IntoIterator<Item = usize>) -> impl Iterator<Item = Spec> {
    let classes =
        |order| [Class::Magic, Class::SemiMagic].map(|class| Problem::squares(order, class));
    let spec = |problem| Spec::new(problem, Method::Lines, Device::Cpu);
    orders.into_iter().flat_map(classes).map(spec)
}

fn oracle_check() -> OracleCheck {
    let trials = specs([3, 4, 5, 6, 7, 8, 9, 11, 12]).map(|spec| (spec, 4));
    OracleCheck::of_every_level("lines-v2", trials.collect())
}

/// Enough for a standard error near 0.1%, so that a bias of 1% stands out.
fn with_trials(spec: Spec) -> (Spec, u64) {
    let trials = match spec.problem.as_squares() {
        Some((4 | 5, Class::Magic)) => 50_000,
        Some((6, _)) => 8000,
        _ => 20_000,
    };
    (spec, trials)
}
