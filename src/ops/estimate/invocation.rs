//! One invocation of a job: its seeds, its saves, its progress and its outcome.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::outcome::Outcome;
use crate::Error;
use crate::figure::Problem;
use crate::methods::{Origin, count_name};
use crate::ops::results::JustRun;
use crate::ops::{Event, Findings, stored};
use crate::run::{
    Ending, MAX_TRIALS, Pace, RuleSource, Runner, Schedule, Stop, StoppingRule, Stops, Stream,
};
use crate::sampler::rng::fresh_seed;
use crate::sampler::{Cancel, Sampler, SamplerName};
use crate::stats::{Calibration, Summary, Work, pool};
use crate::store::{Ledger, Record, Store};
use crate::text::words::counted;

/// A crash loses this much, and the blocks that were running.
const SAVE_EVERY: Duration = Duration::from_secs(4);

/// A run this long is worth a warning if it is not kept.
const LONG_RUN: Duration = Duration::from_secs(600);

/// By this time the pace is known well enough to call a run long.
const PACE_SETTLES: Duration = Duration::from_millis(400);

pub(crate) struct Invocation<'a> {
    problem: &'a Problem,
    key: String,
    name: SamplerName,
    /// Sorted, and each once.
    seeds: Vec<u64>,
    rule: StoppingRule,
    began: Instant,
    store: &'a mut Store,
    observe: &'a mut dyn FnMut(Event<'_>),
    warnings: Vec<String>,
}

/// The work in the directory that this invocation does not add to.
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

impl<'a> Invocation<'a> {
    pub fn new(
        problem: &'a Problem,
        name: SamplerName,
        seeds: &[u64],
        rule: StoppingRule,
        store: &'a mut Store,
        began: Instant,
        observe: &'a mut dyn FnMut(Event<'_>),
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
            store,
            observe,
            warnings: Vec::new(),
        }
    }

    pub fn run(mut self, sampler: &dyn Sampler, threads: usize, cancel: &Cancel) -> Outcome {
        self.announce(sampler);
        let (stop, failure) = match self.begin() {
            Ok(schedule) => {
                let mut ending = self.execute(sampler, schedule, threads, cancel);
                let finished = self.finish(ending.schedule.take_news());
                (ending.stop, ending.failure.or(finished.err()))
            }
            Err(failure) => (Stop::Failure, Some(failure)),
        };
        let stop = if failure.is_some() { Stop::Failure } else { stop };
        let damage = self.store.faults();
        let has_precision = self.rule.stops.precision.is_some();
        let just_run = JustRun { sampler: &self.name, has_precision };
        let holding = self.store.holding(&self.key).expect("begun");
        Outcome {
            findings: Findings::of(self.problem, holding, Some(just_run)),
            rule: self.rule,
            failures: damage.chain(failure).collect(),
            sampler: self.name,
            backend: sampler.backend(),
            adapter: sampler.adapter(),
            threads,
            stop,
            early_warnings: self.warnings,
        }
    }

    fn calibration(&self) -> Calibration {
        Origin::of(&self.name, self.problem).calibration()
    }

    fn ledger(&self) -> &Ledger {
        self.store.ledger(&self.key)
    }

    /// Saves the last news, and says how the directory differs from what the figures suggest.
    fn finish(&mut self, news: Vec<(u64, Work)>) -> Result<(), Error> {
        let gone = self.store.finish(self.records(news))?;
        let (path, key) = (self.store.path().display().to_string(), self.key.clone());
        if gone > 0 {
            self.warn(format!(
                "files were moved out of {path} during the run, so the figures leave out their {}; \
                 this run's own seeds are saved whole",
                counted(gone as usize, "trial")
            ));
        }
        let unread = self.store.unread_writers();
        if unread > 0 {
            self.warn(format!(
                "the figures leave out the work of {} in {path}, which has too many files for every \
                 task to read: `Report` reads them all",
                counted(unread, "other task")
            ));
        }
        let others = stored::describe(self.store.holdings().filter(|held| held.subject.key != key));
        if !others.is_empty() {
            self.warn(format!("{path} also holds a run on {others}: `Report` shows each apart"));
        }
        Ok(())
    }

    fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            (self.observe)(Event::Warning(&warning));
            self.warnings.push(warning);
        }
    }

    fn announce(&mut self, sampler: &dyn Sampler) {
        let damage = self.store.faults();
        let mut notices: Vec<String> = damage.map(|fault| fault.to_string()).collect();
        notices.extend(self.store.newer_files().map(|file| file.1.clone()));
        let kept: Vec<_> = self.ledger().samplers().map(SamplerName::to_string).collect();
        if !kept.is_empty() && !kept.contains(&self.name.to_string()) {
            notices.push(format!(
                "this run adds the sampler {} to a directory that already has {}",
                self.name,
                kept.join(", ")
            ));
        }
        notices.extend(sampler.warning(self.rule.stops.seconds));
        notices.into_iter().for_each(|notice| self.warn(notice));
        if self.rule.source != RuleSource::Given && self.store.is_on_disk() {
            (self.observe)(Event::Note(&format!("Stopping at {}.", self.rule)));
        }
        if let Stops { trials: None, seconds: Some(seconds), precision: None } = self.rule.stops {
            self.warn_if_long(seconds);
        }
    }

    fn warn_if_long(&mut self, seconds: f64) {
        if !self.store.is_on_disk() && seconds >= LONG_RUN.as_secs_f64() {
            self.warn(
                "nothing is being saved, and this is a long run: add `Job::directory` to be able to \
                 resume it"
                    .into(),
            );
        }
    }

    /// Records the job and its seeds, so that even a run killed at once can be resumed.
    fn begin(&mut self) -> Result<Schedule, Error> {
        let end = self.rule.stops.trials.unwrap_or(MAX_TRIALS);
        let streams = self.seeds.iter().map(|&seed| {
            let head = self.ledger().head(&self.name, seed);
            let work = head.map(|record| record.work.clone()).unwrap_or_default();
            Stream { seed, work, goals: vec![end] }
        });
        let streams: Vec<Stream> = streams.collect();
        self.store.begin(&stored::subject(self.problem), &self.name, &self.seeds, self.rule.stops);
        let new = streams.iter().filter(|stream| stream.work.tally.trials == 0);
        self.save(new.map(|stream| (stream.seed, stream.work.clone())).collect())?;
        Ok(Schedule::new(streams))
    }

    fn execute(
        &mut self,
        sampler: &dyn Sampler,
        schedule: Schedule,
        threads: usize,
        cancel: &Cancel,
    ) -> Ending {
        let (calibration, stops) = (self.calibration(), self.rule.stops);
        let background = Mutex::new(self.background());
        let whole =
            |own: &Work| background.lock().expect("no panic holds it").with(calibration, own);
        let is_enough = |own: &Work| stops.precision.is_some_and(|target| whole(own).meets(target));
        let time = stops.seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let deadline = time.and_then(|time| self.began.checked_add(time));

        let (earlier_trials, wanted_trials) = (schedule.total.tally.trials, schedule.trials_left());
        let (mut saved, mut refreshed) = (Instant::now(), Instant::now());
        Runner::new(sampler, schedule, threads, &is_enough).run(deadline, cancel, |runner| {
            let own = runner.total();
            let (summary, elapsed) = (whole(&own), self.began.elapsed());
            let done = own.tally.trials - earlier_trials;
            let pace = Pace {
                seconds_per_trial: elapsed.as_secs_f64() / done as f64,
                trials_left: wanted_trials - done as f64,
                own: own.tally.moments(),
            };
            let remaining = stops.time_left(elapsed, &pace, &summary);
            (self.observe)(Event::Progress { summary: &summary, elapsed, remaining });
            if elapsed >= PACE_SETTLES {
                self.warn_if_long((elapsed + remaining.unwrap_or_default()).as_secs_f64());
            }
            if saved.elapsed() >= SAVE_EVERY {
                saved = Instant::now();
                self.save(runner.take_news())?;
            }
            if stops.precision.is_some() && refreshed.elapsed() >= self.store.pause_between_looks()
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
        let other_samplers = ledger.samplers().filter(|&name| *name != self.name).map(|name| {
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

    fn records(&self, news: Vec<(u64, Work)>) -> Vec<Record> {
        news.into_iter().map(|(seed, work)| Record::new(&self.name, seed, work)).collect()
    }

    fn save(&mut self, news: Vec<(u64, Work)>) -> Result<(), Error> {
        self.store.save(self.records(news))
    }
}

/// The seeds that go on when none are given: the sampler's own, or else everyone's.
fn seeds_to_continue(ledger: &Ledger, sampler: &SamplerName, problem: &Problem) -> Vec<u64> {
    let has_own = ledger.heads(sampler).next().is_some();
    let samplers = ledger
        .samplers()
        .filter(|&name| name == sampler || !has_own && *name != count_name(problem));
    samplers.flat_map(|name| ledger.heads(name)).map(|head| head.0).collect()
}
