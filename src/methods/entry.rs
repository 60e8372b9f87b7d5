//! One row of the table of methods. Each method's folder fills in its own.

use super::{Machine, Method, Prepared, Spec};
use crate::figure::{Class, Problem};
use crate::methods::sampler::{Device, Sampler, Simd, SolutionSampler};
use crate::{Cancel, Error};

/// Makes a sampler, or says why the method cannot take the problem.
pub(super) type Constructor<T> = fn(&Spec, &Machine, &Cancel) -> Result<Prepared<Box<T>>, Error>;

pub(crate) struct Entry {
    /// What users call it, and the first word of its samplers' names.
    pub name: &'static str,
    /// A line of help, with the problems that it serves.
    pub about: &'static str,
    /// With its default settings.
    pub method: Method,
    /// Whether it has an unbiased estimate of order 6, whose cost means the same as the others'.
    pub(super) can_be_compared: bool,
    /// Any change to what a seed draws needs a new version, which retires the old one. The
    /// self-test's digests catch an accidental change.
    pub(super) version: fn(&Problem, Device) -> u32,
    /// The hits that a reliable error bar needs.
    pub(super) min_hits: u64,
    pub(super) sampler: Constructor<dyn Sampler>,
    pub(super) gpu_sampler: Option<Constructor<dyn Sampler>>,
    pub(super) solution_sampler: Option<Constructor<dyn SolutionSampler>>,
    /// What the self-test compares with an oracle.
    pub oracle_checks: fn() -> Vec<OracleCheck>,
    /// The samplers that it compares with exact counts, each with its trials.
    pub exact_checks: fn() -> Vec<(Spec, u64)>,
    /// The classes and orders whose cost the benchmark measures.
    pub(super) benchmarks: &'static [(Class, &'static [usize])],
}

/// Some trials that must have the same digits by the fast code and by the plain.
pub(crate) struct OracleCheck {
    pub trials: Vec<(Spec, u64)>,
    pub plain: Machine,
    /// Each with the name of its check.
    pub fast: Vec<(String, Machine)>,
}

impl OracleCheck {
    /// For a family of samplers whose oracle is the scalar level.
    pub(super) fn of_every_level(family: &str, trials: Vec<(Spec, u64)>) -> Self {
        let levels = Simd::available().into_iter().filter(|&simd| simd != Simd::Scalar);
        let fast =
            |simd| (format!("{simd} equals the scalar oracle in {family}"), Machine::with(simd));
        Self { trials, plain: Machine::with(Simd::Scalar), fast: levels.map(fast).collect() }
    }
}
