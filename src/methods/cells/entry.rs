//! The row of Trump's method in the table of methods.

use super::{CellSampler, CellSchedule, Filler};
use crate::figure::{Class, Problem};
use crate::methods::entry::{Entry, OracleCheck};
use crate::methods::sampler::{Device, Simd};
use crate::methods::{Machine, Method, Prepared, Spec};

pub(crate) const ENTRY: Entry = Entry {
    name: "cells",
    about: "Walter Trump's backtracking with random cells: magic squares of order 6",
    method: Method::Cells(CellSchedule::DEFAULT),
    can_be_compared: true,
    version: |_, _| 2,
    // A trial follows a single path, and even its hits are skewed.
    min_hits: 400,
    sampler: |spec, machine, _| {
        super::check(&spec.problem)?;
        Ok(Prepared::Ready(Box::new(CellSampler {
            name: spec.name().to_string(),
            schedule: spec.method.schedule().expect("it is this method"),
            filler: machine.filler.unwrap_or_default(),
            simd: machine.simd.resolve()?,
        })))
    },
    gpu_sampler: None,
    solution_sampler: None,
    oracle_checks: || vec![oracle_check()],
    exact_checks: || vec![(spec(CellSchedule::default()), 40_000_000)],
    benchmarks: &[(Class::Magic, &[6])],
};

fn spec(schedule: CellSchedule) -> Spec {
    Spec::new(Problem::MAGIC_6, Method::Cells(schedule), Device::Cpu)
}

fn oracle_check() -> OracleCheck {
    let ranges =
        [15, 16, 17, 18].map(|last| (spec(CellSchedule::range(2, last)), 1 << (2 * last - 18)));
    let fast =
        |simd| (format!("the fast filler at {simd} equals the plain one"), Machine::with(simd));
    OracleCheck {
        trials: ranges.into_iter().chain([(spec(CellSchedule::TUNED), 1)]).collect(),
        plain: Machine { filler: Some(Filler::Plain), ..Machine::default() },
        fast: Simd::available().into_iter().map(fast).collect(),
    }
}
