//! The search's row in the table of methods.

use crate::figure::{Class, Problem};
use crate::methods::entry::{Entry, OracleCheck};
use crate::methods::sampler::{Device, Simd};
use crate::methods::{Machine, Method, Spec};

pub(crate) const ENTRY: Entry = Entry {
    name: "search",
    about: "Guided backtracking: any class up to order 16, and any figure",
    method: Method::Search,
    can_be_compared: true,
    version: |problem, _| if problem.as_figure().is_some() { 2 } else { 1 },
    // Where few trials hit, the weights of their solutions differ widely.
    min_hits: 400,
    sampler: |spec, machine, cancel| {
        Ok(super::prepare(spec, machine, cancel)?.map(|sampler| Box::new(sampler) as _))
    },
    gpu_sampler: None,
    solution_sampler: Some(super::solution_sampler),
    oracle_checks: || {
        vec![OracleCheck {
            trials: vec![(spec(6, Class::Magic), 8), (spec(9, Class::Associative), 8)],
            plain: Machine::with(Simd::Scalar),
            fast: vec![("the search on bit sets equals the plain one".into(), Machine::default())],
        }]
    },
    exact_checks: || vec![(spec(7, Class::Associative), 5000)],
    benchmarks: &[
        (Class::Magic, &[6]),
        (Class::Associative, &[7, 8, 9, 11]),
        (Class::Ultramagic, &[7, 8]),
    ],
};

fn spec(order: usize, class: Class) -> Spec {
    Spec::new(Problem::squares(order, class), Method::Search, Device::Cpu)
}
