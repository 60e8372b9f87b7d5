//! One run of a mean, from its settings and its directory to its result.

use std::collections::BTreeMap;
use std::time::Instant;

use super::block::{Condition, WeightedTrials};
use super::check::trials_to_check;
use super::collector::{Elsewhere, Evaluation, MeanCollector};
use crate::Error;
use crate::engine::{Pool, Stop, Stops, Stream, Streams, allowed_threads};
use crate::jobs::driver::{Driver, SetUp};
use crate::jobs::session::{Ending, Session};
use crate::jobs::trial_collector;
use crate::methods::sampler::SolutionSampler;
use crate::methods::{Machine, Spec};
use crate::results::mean::{Kind, Source, Subject, functions_of_shares};
use crate::results::{Means, SavedMean};
use crate::stats::{Fingerprint, Work};
use crate::store::Record;
use crate::text::short_hash;
use crate::text::words::quoted;

/// The most seeds times functions that have sums of their own. A save of them takes 150 MB.
const MAX_SUMS: usize = 400_000;

/// A function is known by its values on the trials of one seed, until it has seen this many solutions or
/// this many blocks have run.
const CHECKED_SOLUTIONS: u64 = 1000;
const MAX_CHECKED_BLOCKS: u64 = 64;

struct MeanRun<'a, 'e> {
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

pub(super) fn answer(
    session: &mut Session<'_>,
    question: Question<'_, '_>,
) -> Result<Means, Error> {
    let (spec, subject) = (session.job.spec.clone(), question.subject.clone());
    let unstarted = |session: &Session<'_>, stop| {
        let means = Means::new(&spec, &subject, &Work::default(), 0, session.options.vocabulary);
        let seeds = session.options.sorted_seeds()?;
        Ok(with_ending(Means { name: None, seeds, ..means }, session.ending(stop, None)))
    };
    let sampler =
        match session.set_up(|machine, interrupt| spec.solution_sampler(machine, interrupt))? {
            SetUp::Ready(sampler) => sampler,
            SetUp::Proven(proof) => return Err(proof.refusal(&spec.problem)),
            SetUp::Stopped(stop) => return unstarted(session, stop),
        };
    let mut run = MeanRun::new(&spec, &*sampler, session.threads, question)?;
    let may_be_saved = session.store().is_on_disk() || session.driver.folder_if_long.is_some();
    let is_checked = may_be_saved && subject.kind != Kind::Shares;
    if is_checked {
        // A check takes none of the job's time, so that the same function always gets to go on.
        let began = Instant::now();
        session.driver.activity = Some("checking the function".into());
        if !(run.identify(session)? && run.check_saved_trials(session)?) {
            session.driver.observer.warn("it was stopped while it was still checking the function");
            return unstarted(session, Stop::Cancelled);
        }
        session.driver.activity = None;
        session.driver.postpone(began.elapsed());
    }
    run.run(session)
}

fn with_ending(mut means: Means, Ending { stop, directory, warnings, failures }: Ending) -> Means {
    means.warnings.splice(..0, warnings);
    Means { directory, stop: Some(stop), failures, ..means }
}

impl<'a, 'e: 'a> MeanRun<'a, 'e> {
    fn new(
        spec: &'a Spec,
        sampler: &'a dyn SolutionSampler,
        threads: usize,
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
        Ok(Self { trials, collector, pool: Pool::new(threads)? })
    }

    /// Brings streams that are not saved to their goals, and says whether it was left to do so.
    fn drive(&mut self, streams: &mut Streams, driver: &mut Driver<'_>) -> Result<bool, Error> {
        let stop = driver.run(
            &self.pool,
            &self.trials,
            streams,
            &mut self.collector,
            Stops::default(),
            None,
        )?;
        Ok(stop == Stop::Trials)
    }

    /// Runs the trials that tell the caller's functions from most others, unless it is cancelled.
    fn identify(&mut self, session: &mut Session<'_>) -> Result<bool, Error> {
        let is_listed = self.collector.subject.source == Source::Listed;
        let most = if is_listed { 1 } else { MAX_CHECKED_BLOCKS * self.collector.block_size };
        let mut checked = Work::default();
        while checked.tally.trials < most && checked.tally.solutions() < CHECKED_SOLUTIONS {
            let goals = vec![(8 * checked.tally.trials).max(8).min(most)];
            let mut streams = Streams::new([Stream { seed: u64::MAX, work: checked, goals }]);
            if !self.drive(&mut streams, &mut session.driver)? {
                return Ok(false);
            }
            checked = streams.total;
        }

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
        Ok(true)
    }

    /// Refuses functions that do not give some saved trials again, unless it is cancelled.
    fn check_saved_trials(&mut self, session: &mut Session<'_>) -> Result<bool, Error> {
        let own = SavedMean::new(self.collector.spec, self.collector.subject.clone());
        let expected = BTreeMap::from_iter(trials_to_check(&own, session.stored_run()));
        let streams = expected.iter().map(|(&seed, first)| Stream::new(seed, vec![first.trials]));
        let mut streams = Streams::new(streams);
        if !self.drive(&mut streams, &mut session.driver)? {
            return Ok(false);
        }
        for (seed, Work { tally, .. }) in streams.take_updates() {
            let found = Fingerprint::of(tally.trials, tally.means.as_deref());
            if found.trials == expected[&seed].trials && !found.agrees_with(expected[&seed]) {
                return Err(own.refusal(&own, session.store()));
            }
        }
        Ok(true)
    }

    /// Adds trials to those that the directory has.
    fn run(mut self, session: &mut Session<'_>) -> Result<Means, Error> {
        let own = SavedMean::new(self.collector.spec, self.collector.subject.clone());
        let namesakes = Vec::from_iter(SavedMean::called(&own.subject.name, session.stored_run()));
        if let Some(other) = namesakes.first().filter(|_| !namesakes.contains(&own)) {
            return Err(own.refusal(other, session.store()));
        }
        let is_listed = own.subject.source == Source::Listed;
        if is_listed {
            // One trial has every solution.
            session.job.seeds.truncate(1);
            session.job.stops = Stops { trials: Some(1), precision: None, ..session.job.stops };
        }
        session.leave_out_busy_seeds(|task| task.workload == own.workload)?;
        let mut streams = self.streams(&own, session)?;
        if !self.collector.keeps_seeds_apart && session.driver.folder_if_long.take().is_some() {
            session.driver.observer.warn("with so many seeds and values this job cannot save itself, however long it takes: use fewer seeds");
        }
        let simd = session.machine.simd.resolve()?;
        session.begin(&own.workload)?;
        session.set_subject(&own.subject);
        session.set_backend(simd.to_string());
        let ended = if let Evaluation::Needless = self.collector.evaluation {
            session.record(&mut streams);
            Ok(Stop::Proof)
        } else {
            let stops = session.job.stops_left();
            session.run(&self.pool, &self.trials, &mut streams, &mut self.collector, stops)
        };
        let is_proven = is_listed && ended == Ok(Stop::Trials);
        let ending = session.end(if is_proven { Ok(Stop::Proof) } else { ended })?;

        let run = session.stored_run();
        let mut total = own.total(run);
        if !self.collector.keeps_seeds_apart {
            total.tally.means = streams.total.tally.means;
        }
        let mut means = own.means(run, &total, session.options.vocabulary);
        means.name.take_if(|_| !session.store().is_on_disk());
        Ok(with_ending(means, ending))
    }

    fn streams(&mut self, own: &SavedMean, session: &Session<'_>) -> Result<Streams, Error> {
        let (ledger, seeds) = (&session.stored_run().ledger, &session.job.seeds);
        let collector = &mut self.collector;
        let saved_sums =
            |(_, head): (_, &Record)| Some(head.work.tally.means.as_ref()?.functions());
        collector.values = collector.values.or(ledger.heads(&own.workload).find_map(saved_sums));
        collector.keeps_seeds_apart = seeds.len() * own.subject.functions <= MAX_SUMS;
        if session.store().is_on_disk() && !collector.keeps_seeds_apart {
            let (name, most) = (quoted(&own.subject.name), MAX_SUMS / own.subject.functions);
            return Err(Error::input(format!(
                "{name} has so many values that a saved run takes at most {most} seeds: use fewer"
            )));
        }
        let (workload, work) = (own.workload.clone(), Work::default());
        collector.directory = Some(Elsewhere { workload, work, cuts: 0 });
        Ok(trial_collector::streams(ledger, &own.workload, seeds, session.job.stops.trials))
    }
}

/// Runs streams of some saved shares, and saves nothing.
pub(in crate::jobs) fn shares_again(
    SavedMean { spec, subject, .. }: &SavedMean,
    machine: &Machine,
    streams: &mut Streams,
    driver: &mut Driver<'_>,
) -> Result<(), Error> {
    let (order, class) = spec.problem.as_squares().expect("shares are of squares");
    let sampler = driver.set_up(|interrupt| spec.solution_sampler(machine, interrupt))?;
    let SetUp::Ready(sampler) = sampler else { return Ok(()) };
    let (functions, evaluate) = functions_of_shares(order, class);
    let evaluation = Evaluation::of_shares(functions, &evaluate);
    let question =
        Question { subject: subject.clone(), condition: None, evaluation, values: Some(functions) };
    let mut run = MeanRun::new(spec, &*sampler, allowed_threads(machine.threads)?, question)?;
    run.drive(streams, driver).map(drop)
}
