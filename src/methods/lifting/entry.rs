//! Lifting's row in the table of methods.

use crate::figure::Class::{self, Associative, Pandiagonal, Ultramagic};
use crate::figure::Problem;
use crate::methods::entry::{Entry, OracleCheck};
use crate::methods::sampler::Device;
use crate::methods::{Method, Spec};

pub(crate) const ENTRY: Entry = Entry {
    name: "lifting",
    about: "A bit plane at a time: pandiagonal squares up to order 9, and associative and \
            ultramagic ones up to 11",
    method: Method::Lifting,
    can_be_compared: false,
    version: |_, _| 1,
    min_hits: 400,
    sampler: super::sampler,
    gpu_sampler: None,
    solution_sampler: Some(super::solution_sampler),
    oracle_checks: || {
        let trials = [(7, Pandiagonal), (8, Ultramagic), (9, Associative)];
        let trials = trials.map(|(order, class)| (spec(order, class), 1));
        vec![OracleCheck::of_every_level("lifting-v1", trials.into())]
    },
    exact_checks: || vec![(spec(7, Associative), 250), (spec(7, Ultramagic), 500)],
    benchmarks: &[
        (Pandiagonal, &[7, 8, 9]),
        (Ultramagic, &[7, 8, 9, 11]),
        (Associative, &[7, 8, 9, 11]),
    ],
};

fn spec(order: usize, class: Class) -> Spec {
    Spec::new(Problem::squares(order, class), Method::Lifting, Device::Cpu)
}
