//! A run of one sampler with some seeds: an estimate, a turn of a comparison, or a replay.

use std::ops::ControlFlow;

use super::driver::{Collector, Outlook};
use super::hit_file::HitFile;
use crate::Error;
use crate::engine::{Finished, MAX_TRIALS, Stream, Streams, WorkloadName};
use crate::methods::Spec;
use crate::methods::sampler::{Sampler, Trials};
use crate::results::{Predecessors, cuts};
use crate::stats::{Calibration, Hit, Summary, Work, pool};
use crate::store::{Ledger, StoredRun};

pub(super) struct TrialCollector<'a> {
    name: WorkloadName,
    calibration: Calibration,
    sampler: &'a dyn Sampler,
    hit_file: Option<&'a mut HitFile>,
    /// The work in the directory that this run does not add to. It counts towards the precision.
    other_seeds: Work,
    other_samplers: Vec<Summary>,
    cuts: u64,
}

impl<'a> TrialCollector<'a> {
    pub fn new(spec: &Spec, sampler: &'a dyn Sampler, hit_file: Option<&'a mut HitFile>) -> Self {
        Self {
            name: spec.name(),
            calibration: spec.calibration(),
            sampler,
            hit_file,
            other_seeds: Work::default(),
            other_samplers: Vec::new(),
            cuts: 0,
        }
    }

    pub fn workload(&self) -> Trials<'a> {
        Trials { sampler: self.sampler, lists_hits: self.hit_file.is_some() }
    }
}

impl Collector for TrialCollector<'_> {
    type Detail = Vec<Hit>;

    fn summary(&self, total: &Work) -> Summary {
        let own = Summary::new(&[total, &self.other_seeds].into_iter().sum(), self.calibration);
        let all = [self.other_samplers.as_slice(), &[own.with_cuts(self.cuts)]].concat();
        pool(&all, self.calibration.approximation.is_some()).summary
    }

    fn take(
        &mut self,
        Finished { block, tally, detail: hits, cpu_seconds }: Finished<Vec<Hit>>,
        streams: &mut Streams,
    ) -> Result<ControlFlow<()>, Error> {
        if let Some(file) = &mut self.hit_file {
            file.add(&self.name, &block, &hits)?;
        }
        streams.count(&block, tally, cpu_seconds);
        Ok(ControlFlow::Continue(()))
    }

    fn outlook(&self, total: &Work, precision: f64) -> Outlook {
        let whole = self.summary(total);
        if whole.meets(precision) {
            Outlook::Met
        } else if whole.is_stalled(self.sampler.block_size()) {
            Outlook::Hopeless
        } else {
            Outlook::Needs(trials_for(precision, &whole, total))
        }
    }

    fn has_room(&self) -> bool {
        self.hit_file.as_ref().is_none_or(|file| file.has_room())
    }

    fn refresh(&mut self, run: &StoredRun, own_seeds: &[u64]) {
        let ledger = &run.ledger;
        self.cuts = cuts(run, &self.name);
        let other_seeds =
            ledger.heads(&self.name).filter(|(seed, _)| own_seeds.binary_search(seed).is_err());
        self.other_seeds = other_seeds.map(|(_, head)| &head.work).sum();
        let summary = |name| {
            let work = ledger.heads(name).map(|(_, head)| &head.work).sum();
            Summary::new(&work, run.spec(name).map_or(Calibration::UNKNOWN, Spec::calibration))
                .with_cuts(cuts(run, name))
        };
        let others = run.samplers().filter(|&name| *name != self.name);
        self.other_samplers = others.map(summary).collect();
    }
}

/// The further trials like those of `own` that bring `whole` to a precision. Each adds the inverse
/// of its relative variance to the inverse square of the error.
fn trials_for(precision: f64, whole: &Summary, own: &Work) -> Option<f64> {
    let wanted = whole.sampling_error_for(precision.max(1e-15))?;
    let missing = wanted.powi(-2) - whole.sampling_error?.powi(-2);
    let moments = own.tally.moments()?;
    Some(missing * moments.variance?.ratio(moments.mean.squared()))
}

/// The streams of these seeds as far as they have come, each to end at so many trials.
pub(super) fn streams(
    ledger: &Ledger,
    name: &WorkloadName,
    seeds: &[u64],
    trials: Option<u64>,
) -> Streams {
    Streams::new(seeds.iter().map(|&seed| stream(ledger, name, seed, trials.unwrap_or(MAX_TRIALS))))
}

/// The same for an estimate, in which a seed's retired trials count. A seed that has enough of those
/// begins no stream.
pub(super) fn streams_after_retired(
    run: &StoredRun,
    spec: &Spec,
    seeds: &[u64],
    trials: Option<u64>,
) -> Streams {
    let (name, trials) = (spec.name(), trials.unwrap_or(MAX_TRIALS));
    let retired = Predecessors::of(&name, run);
    let goals = seeds.iter().map(|&seed| (seed, trials.saturating_sub(retired.trials(seed))));
    let unmet = goals.filter(|&(_, goal)| goal > 0);
    Streams::new(unmet.map(|(seed, goal)| stream(&run.ledger, &name, seed, goal)))
}

fn stream(ledger: &Ledger, name: &WorkloadName, seed: u64, goal: u64) -> Stream {
    let work = ledger.head(name, seed).map(|head| head.work.clone()).unwrap_or_default();
    Stream { seed, work, goals: vec![goal] }
}
