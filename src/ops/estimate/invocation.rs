//! One invocation of a job: its seeds, its saves, its progress and its outcome.

use std::path::Path;
use std::sync::Mutex;
use std::time::Instant;

use rayon::ThreadPool;

use super::outcome::Outcome;
use crate::figure::Problem;
use crate::methods::{Method, Origin};
use crate::ops::event::Observer;
use crate::ops::hit_file::HitFile;
use crate::ops::results::JustRun;
use crate::ops::warning::Warning;
use crate::ops::{Findings, stored};
use crate::run::{
    Ending, MAX_TRIALS, Pace, RuleSource, Runner, Schedule, Stop, StoppingRule, Stops, Stream,
    WorkloadName,
};
use crate::sampler::Sampler;
use crate::sampler::rng::fresh_seed;
use crate::stats::{Calibration, Summary, Work, pool};
use crate::store::{Ledger, Record, Store, TaskKind};
use crate::{Cancel, RawError};

pub(super) struct Invocation<'a, 'o> {
    problem: &'a Problem,
    key: String,
    name: WorkloadName,
    /// Sorted, and each once.
    seeds: Vec<u64>,
    rule: StoppingRule,
    began: Instant,
    /// The stops and the start of the comparison that this is one turn of.
    pub comparison: Option<(Stops, Instant)>,
    store: &'a mut Store,
    observer: Observer<'o>,
}

/// The work in the directory that this invocation does not add to. It counts towards the precision.
struct Background {
    other_seeds: Work,
    other_samplers: Vec<Summary>,
}

impl Background {
    fn with(&self, calibration: Calibration, own: &Work) -> Summary {
        let work = [own, &self.other_seeds].into_iter().sum();
        let own = Summary::new(&work, calibration);
        pool(
            &[self.other_samplers.as_slice(), &[own]].concat(),
            calibration.approximation.is_some(),
        )
        .summary
    }
}

impl<'a, 'o> Invocation<'a, 'o> {
    pub fn new(
        problem: &'a Problem,
        name: WorkloadName,
        seeds: &[u64],
        rule: StoppingRule,
        store: &'a mut Store,
        began: Instant,
        observer: Observer<'o>,
    ) -> Self {
        let mut seeds = seeds.to_vec();
        if seeds.is_empty() {
            seeds = seeds_to_continue(store.ledger(&problem.key()), &name, problem);
        }
        if seeds.is_empty() {
            seeds.push(fresh_seed());
        }
        seeds.sort_unstable();
        seeds.dedup();
        Self {
            problem,
            key: problem.key(),
            name,
            seeds,
            rule,
            began,
            comparison: None,
            store,
            observer,
        }
    }

    /// Opens the file of hits, and keeps the rows of the trials that are saved.
    pub fn open_hit_file(&mut self, path: &Path) -> Result<HitFile, RawError> {
        let path = &self.store.fixed(path);
        let cases =
            Origin::of(&self.name, self.problem).method().map(Method::cases).unwrap_or_default();
        let has_hits = self.ledger().heads(&self.name).any(|head| head.1.work.tally.hits > 0);
        if has_hits && HitFile::exists(path) {
            return HitFile::resume(path, &cases, (self.ledger(), &self.name, &self.seeds));
        }
        if has_hits {
            self.observer.warn(Warning::EarlierHits { path });
        }
        HitFile::create(path, &cases, false)
    }

    /// Runs the sampler, or only records the job if a stop cut its set-up short.
    pub fn run(
        mut self,
        sampler: Result<&dyn Sampler, Stop>,
        hit_file: Option<&HitFile>,
        pool: &ThreadPool,
        cancel: &Cancel,
    ) -> Result<Outcome, RawError> {
        self.store.create()?;
        self.announce(sampler.ok());
        let (stop, failure) = match (self.begin(sampler.ok()), sampler) {
            (Ok(schedule), Ok(sampler)) => {
                let mut ending = self.execute(sampler, schedule, hit_file, pool, cancel);
                let flushed = hit_file.map_or(Ok(()), HitFile::flush);
                let records = self.records(ending.schedule.take_updates());
                if self.comparison.is_none() {
                    self.store.end_task(ending.stop.is_planned());
                }
                let finished =
                    stored::finish(self.store, self.problem, records, &mut self.observer);
                (ending.stop, ending.failure.or(finished.err()).or(flushed.err()))
            }
            (Ok(_), Err(stop)) => {
                self.observer.warn(Warning::SetUpUnfinished);
                self.store.end_task(false);
                (stop, self.save(Vec::new()).err())
            }
            (Err(failure), _) => (Stop::Failure, Some(failure)),
        };
        let stop = if failure.is_some() { Stop::Failure } else { stop };
        let (faults, vocabulary) = (self.store.faults(), self.observer.vocabulary);
        let has_precision = self.rule.stops.precision.is_some();
        let just_run = JustRun { sampler: &self.name, has_precision };
        let stored_run = self.store.stored_run(&self.key).expect("begun");
        Ok(Outcome {
            findings: Findings::of(self.problem, stored_run, Some(just_run), vocabulary),
            rule: self.rule,
            failures: faults.chain(failure).map(|error| error.worded(vocabulary)).collect(),
            sampler: self.name,
            backend: sampler.map_or("none".into(), Sampler::backend),
            adapter: sampler.ok().and_then(Sampler::adapter),
            threads: pool.current_num_threads(),
            stop,
            early_warnings: self.observer.warnings,
        })
    }

    fn calibration(&self) -> Calibration {
        Origin::of(&self.name, self.problem).calibration()
    }

    fn ledger(&self) -> &Ledger {
        self.store.ledger(&self.key)
    }

    fn announce(&mut self, sampler: Option<&dyn Sampler>) {
        let Self { store, observer, name, rule, .. } = self;
        stored::warn_of_files(store, observer);
        let others: Vec<_> = stored::samplers(store.ledger(&self.key), self.problem)
            .map(WorkloadName::as_str)
            .collect();
        if !others.is_empty() && !others.contains(&name.as_str()) {
            let method = |name| Origin::of(name, self.problem).method();
            let jobs = store.stored_run(&self.key).into_iter().flat_map(|run| run.jobs.last());
            let earlier = jobs
                .filter_map(|job| method(&job.workload))
                .find(|&last| Some(last) != method(name));
            observer.warn(Warning::AddedSampler {
                sampler: name,
                others: &others,
                directory: store.path(),
                earlier,
            });
        }
        if let Some(warning) = sampler.and_then(|sampler| sampler.warning(rule.stops.seconds)) {
            observer.warn(warning);
        }
        if rule.source != RuleSource::Given && store.is_on_disk() {
            observer.note(format!("Stopping at {rule}."));
        }
        if let Stops { trials: None, seconds: Some(seconds), precision: None } = rule.stops {
            stored::warn_if_long_and_unsaved(store, seconds, observer);
        }
    }

    /// Records the job and its seeds, so that even a run killed at once can be resumed.
    fn begin(&mut self, sampler: Option<&dyn Sampler>) -> Result<Schedule, RawError> {
        let end = self.rule.stops.trials.unwrap_or(MAX_TRIALS);
        let streams = self.seeds.iter().map(|&seed| {
            let head = self.ledger().head(&self.name, seed);
            let work = head.map(|record| record.work.clone()).unwrap_or_default();
            Stream { seed, work, goals: vec![end] }
        });
        let streams: Vec<Stream> = streams.collect();
        self.store.begin(
            &stored::stored_form(self.problem),
            &self.name,
            &self.seeds,
            self.rule.stops,
        );
        let task = match self.comparison {
            Some((stops, began)) => (TaskKind::Compare, stops, began),
            None => (TaskKind::Estimate, self.rule.stops, self.began),
        };
        let backend = sampler.map(|sampler| sampler.adapter().unwrap_or_else(|| sampler.backend()));
        self.store.begin_task(task, backend.unwrap_or_default());
        let new = streams.iter().filter(|stream| stream.work.tally.trials == 0);
        self.save(new.map(|stream| (stream.seed, stream.work.clone())).collect())?;
        Ok(Schedule::new(streams))
    }

    fn execute(
        &mut self,
        sampler: &dyn Sampler,
        schedule: Schedule,
        hit_file: Option<&HitFile>,
        pool: &ThreadPool,
        cancel: &Cancel,
    ) -> Ending {
        let (calibration, stops) = (self.calibration(), self.rule.stops);
        let background = Mutex::new(self.background());
        let whole =
            |own: &Work| background.lock().expect("no panic holds it").with(calibration, own);
        let stop_for = |own: &Work| {
            let (target, summary) = (stops.precision?, whole(own));
            let has_other_stop = stops.trials.is_some() || stops.seconds.is_some();
            let is_stalled = !has_other_stop && summary.is_stalled(sampler.batch_size());
            summary.meets(target).then_some(Stop::Precision).or(is_stalled.then_some(Stop::Stalled))
        };
        let deadline = stops.deadline(self.began);

        let (earlier_trials, wanted_trials) = (schedule.total.tally.trials, schedule.trials_left());
        let (mut saved, mut refreshed) = (Instant::now(), Instant::now());
        let name = self.name.clone();
        let sink = hit_file.map(|file| file.sink(&name));
        let runner = Runner::new(sampler, schedule, pool.current_num_threads(), &stop_for)
            .with_hit_sink(sink.as_deref());
        runner.run_in(pool, deadline, cancel, |runner| {
            let own = runner.total();
            let (summary, elapsed) = (whole(&own), self.began.elapsed());
            let done = own.tally.trials - earlier_trials;
            let pace = Pace {
                seconds_per_trial: elapsed.as_secs_f64() / done as f64,
                trials_left: wanted_trials - done as f64,
                own: own.tally.moments(),
            };
            let remaining = stops.time_left(elapsed, &pace, &summary);
            self.observer.progress(&summary, elapsed, remaining);
            if elapsed >= stored::PACE_SETTLES {
                let seconds = (elapsed + remaining.unwrap_or_default()).as_secs_f64();
                stored::warn_if_long_and_unsaved(self.store, seconds, &mut self.observer);
            }
            if saved.elapsed() >= stored::SAVE_EVERY {
                saved = Instant::now();
                // The file must never lack a hit that is saved.
                let updates = runner.take_updates();
                hit_file.map_or(Ok(()), HitFile::flush)?;
                self.save(updates)?;
            }
            if stops.precision.is_some() && refreshed.elapsed() >= self.store.pause_between_scans()
            {
                self.store.refresh(&self.seeds)?;
                let latest = self.background();
                *background.lock().expect("no panic holds it") = latest;
                refreshed = Instant::now();
            }
            Ok(())
        })
    }

    fn background(&self) -> Background {
        let ledger = self.ledger();
        let is_other = |seed: &u64| self.seeds.binary_search(seed).is_err();
        let other_seeds = ledger.heads(&self.name).filter(|head| is_other(&head.0));
        let other_samplers =
            stored::samplers(ledger, self.problem).filter(|&name| *name != self.name).map(|name| {
                Summary::new(
                    &ledger.heads(name).map(|head| &head.1.work).sum(),
                    Origin::of(name, self.problem).calibration(),
                )
            });
        Background {
            other_seeds: other_seeds.map(|head| &head.1.work).sum(),
            other_samplers: other_samplers.collect(),
        }
    }

    fn records(&self, updates: Vec<(u64, Work)>) -> Vec<Record> {
        updates.into_iter().map(|(seed, work)| Record::new(&self.name, seed, work)).collect()
    }

    fn save(&mut self, updates: Vec<(u64, Work)>) -> Result<(), RawError> {
        self.store.save(self.records(updates))
    }
}

/// The seeds to continue when none are given: the sampler's own, or if it has none, those of the
/// other samplers.
fn seeds_to_continue(ledger: &Ledger, sampler: &WorkloadName, problem: &Problem) -> Vec<u64> {
    let has_own = ledger.heads(sampler).next().is_some();
    let samplers = stored::samplers(ledger, problem).filter(|&name| name == sampler || !has_own);
    samplers.flat_map(|name| ledger.heads(name)).map(|head| head.0).collect()
}
