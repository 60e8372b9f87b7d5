//! One run of a mean, from its settings and its directory to its result.

use super::block::{Condition, WeightedTrials};
use super::collector::{Elsewhere, Evaluation, MeanCollector};
use super::means::Means;
use super::saved::SavedMean;
use super::shares::with_functions;
use super::subject::{Source, Subject};
use crate::Error;
use crate::methods::Spec;
use crate::ops::driver::{Driver, Saving, SetUp};
use crate::ops::request::Request;
use crate::ops::settings::Settings;
use crate::ops::{sampling, stored};
use crate::run::{Pool, Stop, Stops, Stream, Streams, allowed_threads};
use crate::sampler::SolutionSampler;
use crate::sampler::rng::fresh_seed;
use crate::stats::Work;
use crate::store::{Opaque, Record, Store};
use crate::text::short_hash;
use crate::text::words::quoted;

/// The most seeds times functions that have sums of their own. A save of them takes 150 MB.
const MAX_SUMS: usize = 400_000;

/// A saved function is checked on the trials of one seed, until it has seen this many solutions or
/// this many blocks have run.
const CHECKED_SOLUTIONS: u64 = 1000;
const MAX_CHECKED_BLOCKS: u64 = 64;

pub(super) struct MeanRun<'a, 'e> {
    settings: &'a Settings,
    trials: WeightedTrials<'a>,
    collector: MeanCollector<'a, 'e>,
    pool: Pool,
}

/// What the caller wants measured.
pub(super) struct Question<'a, 'e> {
    pub subject: Subject,
    pub condition: Option<&'a Condition>,
    pub evaluation: Evaluation<'e>,
    pub values: Option<usize>,
}

impl<'a, 'e: 'a> MeanRun<'a, 'e> {
    pub fn new(
        spec: &'a Spec,
        sampler: &'a dyn SolutionSampler,
        settings: &'a Settings,
        Question { mut subject, condition, evaluation, values }: Question<'a, 'e>,
    ) -> Result<Self, Error> {
        subject.source = Source::of(sampler, subject.condition.is_some());
        let trials = WeightedTrials {
            sampler,
            name: Means::sampler_of(spec),
            area: spec.problem.cell_names().len(),
            kind: subject.kind.clone(),
            condition,
            functions: match evaluation {
                Evaluation::OnEachThread(evaluate) => values.map(|values| (evaluate, values)),
                Evaluation::InBatches { .. } | Evaluation::Needless => None,
            },
        };
        let collector = MeanCollector {
            spec,
            subject,
            evaluation,
            values,
            block_size: sampler.block_size(),
            keeps_seeds_apart: true,
            directory: None,
        };
        let pool = Pool::new(allowed_threads(settings.machine.threads)?)?;
        Ok(Self { settings, trials, collector, pool })
    }

    /// Adds blocks to streams that are not saved.
    pub fn drive(&mut self, streams: &mut Streams, driver: &mut Driver<'_>) -> Result<Stop, Error> {
        driver.run(&self.pool, &self.trials, streams, &mut self.collector, None)
    }

    /// Runs the trials that tell the caller's functions from others, and gives the stop if one comes
    /// first.
    pub fn identify(&mut self, driver: &mut Driver<'_>) -> Result<Option<Stop>, Error> {
        let stops = driver.stops;
        driver.stops.precision = None;
        let is_listed = self.collector.subject.source == Source::Listed;
        let most = if is_listed { 1 } else { MAX_CHECKED_BLOCKS * self.collector.block_size };
        let mut checked = Work::default();
        while checked.tally.trials < most && checked.tally.solutions() < CHECKED_SOLUTIONS {
            let goals = vec![(8 * checked.tally.trials).max(8).min(most)];
            let mut streams = Streams::new([Stream { seed: u64::MAX, work: checked, goals }]);
            match self.drive(&mut streams, driver)? {
                Stop::Trials => checked = streams.total,
                stop => return Ok(Some(stop)),
            }
        }
        driver.stops = stops;

        let subject = &mut self.collector.subject;
        let count = subject.count(&checked, self.collector.spec.calibration());
        let means = subject.estimates(&checked, &count);
        // The last bits are dropped, since another machine's library may round a function otherwise.
        let rounded = |mean: f64| (mean.to_bits() + (1 << 23)) >> 24;
        let means = Vec::from_iter(means.iter().map(|each| each.mean.map(rounded)));
        let digest = |of: serde_json::Value| short_hash(of.to_string());
        subject.functions = means.len();
        subject.values = digest(serde_json::json!(means));
        if let Some(condition) = &mut subject.condition {
            *condition = digest(serde_json::json!(checked.tally.sums));
        }
        Ok(None)
    }

    /// Adds trials to those that the store has. `namesakes` are its means of the same name.
    pub fn run(
        mut self,
        mut store: Store,
        namesakes: &[SavedMean],
        driver: &mut Driver<'_>,
    ) -> Result<Means, Error> {
        let (spec, subject) = (self.collector.spec, self.collector.subject.clone());
        let own = SavedMean::new(spec, subject);
        if let Some(other) = namesakes.first().filter(|_| !namesakes.contains(&own)) {
            return Err(own.refusal(other, &store));
        }
        let mut streams = self.streams(&own, &store, driver)?;
        let seeds = streams.seeds();
        store.create()?;

        let stops = self.settings.stops.if_any().unwrap_or(driver.stops);
        let mut saving = Saving::new(&mut store, &spec.problem, own.workload.clone(), &seeds);
        saving.subject = Some(Opaque::of(&own.subject));
        saving.add_job(stops, self.settings);
        saving.begin_task(&Request::Mean, stops, self.settings, driver.began);
        saving.store.set_backend(self.settings.machine.simd.resolve()?.to_string());
        let is_needless = matches!(self.collector.evaluation, Evaluation::Needless);
        let is_listed = own.subject.source == Source::Listed;
        let ended = if is_needless {
            saving.finish(&mut streams, Ok(Stop::Proof), &mut driver.observer)
        } else {
            driver.run(&self.pool, &self.trials, &mut streams, &mut self.collector, Some(saving))
        };
        let (stop, failure) = match ended {
            Ok(Stop::Trials) if is_listed => (Stop::Proof, None),
            Ok(stop) => (stop, None),
            Err(failure @ Error::Failure(_)) if store.is_on_disk() => {
                (Stop::Failure, Some(failure))
            }
            Err(error) => return Err(error),
        };

        let run = store.stored_run(&spec.problem.key()).expect("it has begun");
        let mut total = own.total(run);
        if !self.collector.keeps_seeds_apart {
            total.tally.means = streams.total.tally.means;
        }
        let mut means = own.means(run, &total, driver.observer.vocabulary);
        means.name = means.name.filter(|_| store.is_on_disk());
        means.stop = Some(stop);
        means.warnings.splice(..0, driver.observer.warnings.clone());
        let failures = store.faults().chain(failure);
        means.failures = failures.map(|error| error.worded(driver.observer.vocabulary)).collect();
        Ok(means)
    }

    /// The streams of the seeds that were given, or else of those that are saved, or of a fresh one.
    fn streams(
        &mut self,
        own: &SavedMean,
        store: &Store,
        driver: &mut Driver<'_>,
    ) -> Result<Streams, Error> {
        let ledger = store.ledger(&own.spec.problem.key());
        let mut seeds = self.settings.seeds.clone();
        if seeds.is_empty() {
            seeds.extend(ledger.heads(&own.workload).map(|(seed, _)| seed));
        }
        if seeds.is_empty() {
            seeds.push(fresh_seed());
        }
        if own.subject.source == Source::Listed {
            seeds.truncate(1);
            driver.stops = Stops { trials: Some(1), precision: None, ..driver.stops };
        }

        let collector = &mut self.collector;
        let saved_sums =
            |(_, head): (_, &Record)| Some(head.work.tally.means.as_ref()?.functions());
        collector.values = collector.values.or(ledger.heads(&own.workload).find_map(saved_sums));
        collector.keeps_seeds_apart = seeds.len() * own.subject.functions <= MAX_SUMS;
        if store.is_on_disk() && !collector.keeps_seeds_apart {
            let (name, most) = (quoted(&own.subject.name), MAX_SUMS / own.subject.functions);
            return Err(Error::input(format!(
                "{name} has so many values that a saved run takes at most {most} seeds: use fewer"
            )));
        }
        let streams = sampling::streams(ledger, &own.workload, &seeds, driver.stops.trials);
        stored::warn_of_files(store, &mut driver.observer);
        let (workload, work) = (own.workload.clone(), Work::default());
        collector.directory = Some(Elsewhere { workload, own_seeds: seeds, work, cuts: 0 });
        Ok(streams)
    }
}

/// Runs streams of some saved shares, and saves nothing.
pub(in crate::ops) fn shares_again(
    SavedMean { spec, subject, .. }: &SavedMean,
    settings: &Settings,
    streams: &mut Streams,
    driver: &mut Driver<'_>,
) -> Result<(), Error> {
    let (order, class) = spec.problem.as_squares().expect("shares are of squares");
    let sampler = driver.set_up(|interrupt| spec.solution_sampler(&settings.machine, interrupt))?;
    let SetUp::Ready(sampler) = sampler else { return Ok(()) };
    with_functions(order, class, |functions, evaluation| {
        let question = Question {
            subject: subject.clone(),
            condition: None,
            evaluation,
            values: Some(functions),
        };
        MeanRun::new(spec, &*sampler, settings, question)?.drive(streams, driver).map(drop)
    })
}
