//! Runs that began with a version of their sampler which this release no longer has.
//!
//! They go on with today's version. The trials of the retired one stay as they are, and count
//! toward the trials that a seed is asked for.

use crate::engine::WorkloadName;
use crate::methods::Spec;
use crate::store::StoredRun;

/// The workload that goes on with this one's work: itself, unless it is a retired sampler.
pub(crate) fn successor(name: &WorkloadName, run: &StoredRun) -> WorkloadName {
    run.spec(name).map_or_else(|| name.clone(), |spec| spec.latest().name())
}

/// The retired samplers of a run whose work one workload goes on with.
pub(crate) struct Predecessors<'a> {
    run: &'a StoredRun,
    samplers: Vec<(&'a WorkloadName, &'a Spec)>,
}

impl<'a> Predecessors<'a> {
    pub fn of(name: &WorkloadName, run: &'a StoredRun) -> Self {
        let known = run.samplers().filter_map(|other| Some((other, run.spec(other)?)));
        let samplers = known.filter(|(_, spec)| spec.is_retired() && spec.latest().name() == *name);
        Self { run, samplers: samplers.collect() }
    }

    pub fn names(&self) -> impl Iterator<Item = &'a WorkloadName> {
        self.samplers.iter().map(|(name, _)| *name)
    }

    /// Their trials of a seed, without any that are kept out of the estimate as biased.
    pub fn trials(&self, seed: u64) -> u64 {
        let sound = self.samplers.iter().filter(|(_, spec)| !spec.can_starve());
        let heads = sound.filter_map(|(name, _)| self.run.ledger.head(name, seed));
        heads.fold(0, |trials, head| trials.saturating_add(head.trials()))
    }
}
