//! Runs that began with a version of their sampler which this release no longer has.
//!
//! They go on with today's version. The trials of the retired one stay as they are, and count
//! toward the trials that a seed is asked for.

use super::stored;
use crate::figure::Problem;
use crate::methods::{Origin, Spec};
use crate::run::WorkloadName;
use crate::store::Ledger;

/// The workload that goes on with this one's work: itself, unless it is a retired sampler.
pub(super) fn successor(name: &WorkloadName, problem: &Problem) -> WorkloadName {
    match Origin::of(name, problem) {
        Origin::Retired(spec) => spec.latest().name(),
        Origin::Current(_) | Origin::Newer => name.clone(),
    }
}

/// The retired samplers in a ledger whose work one workload goes on with.
pub(super) struct Predecessors<'a> {
    ledger: &'a Ledger,
    samplers: Vec<(&'a WorkloadName, Spec)>,
}

impl<'a> Predecessors<'a> {
    pub fn of(name: &WorkloadName, problem: &Problem, ledger: &'a Ledger) -> Self {
        let samplers = stored::samplers(ledger, problem).filter_map(|other| {
            let Origin::Retired(spec) = Origin::of(other, problem) else { return None };
            (spec.latest().name() == *name).then_some((other, spec))
        });
        Self { ledger, samplers: samplers.collect() }
    }

    pub fn names(&self) -> impl Iterator<Item = &'a WorkloadName> {
        self.samplers.iter().map(|(name, _)| *name)
    }

    /// Their trials of a seed, without any that are kept out of the estimate as biased.
    pub fn trials(&self, seed: u64) -> u64 {
        let sound = self.samplers.iter().filter(|(_, spec)| !spec.can_starve());
        let heads = sound.filter_map(|(name, _)| self.ledger.head(name, seed));
        heads.fold(0, |trials, head| trials.saturating_add(head.trials()))
    }
}
