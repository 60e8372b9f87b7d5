//! The series' row in the table of methods.

use crate::figure::Class;
use crate::methods::Method;
use crate::methods::entry::Entry;

pub(crate) const ENTRY: Entry = Entry {
    name: "series",
    about: "An approximation from exact moments: any class, from order 7 to 1000",
    method: Method::Series,
    can_be_compared: false,
    version: |_, _| 1,
    // After the control variates are subtracted, a trial has a long lower tail.
    min_hits: 2000,
    sampler: |spec, machine, _| {
        let prepared =
            super::prepare(spec.name().to_string(), &spec.problem, machine.simd.resolve()?)?;
        Ok(prepared.map(|sampler| Box::new(sampler) as _))
    },
    gpu_sampler: None,
    solution_sampler: None,
    oracle_checks: Vec::new,
    exact_checks: Vec::new,
    benchmarks: &[(Class::Magic, &[12, 30, 100, 1000])],
};
