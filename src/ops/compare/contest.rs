//! How a comparison spends its time: on probes, and on measuring the entrants in turns.

use std::ops::{ControlFlow, RangeInclusive};
use std::time::{Duration, Instant};

use super::row::ComparisonRow;
use crate::methods::cells::optimise::cheapest_schedules;
use crate::methods::cells::predict::{Probes, Times};
use crate::methods::{CellSchedule, Method};
use crate::ops::event::Observer;
use crate::ops::{Event, Job, Outcome};
use crate::run::{Emit, Pool, Stop, cores};
use crate::sampler::rng::fresh_seed;
use crate::store::Store;
use crate::{Cancel, Error, RawError};

/// A schedule is measured if it can be expected to finish this many trials. Otherwise it is
/// predicted.
const MIN_TRIALS: f64 = 50.0;

/// A survey spends `SURVEY_SHARE` of its time on probes. It then measures the `FINALISTS` best
/// ranges that are quick enough for `FINALIST_TRIALS` trials.
const SURVEY_SHARE: f64 = 0.25;
const FINALISTS: usize = 8;
const FINALIST_TRIALS: f64 = 150.0;

/// The entrants take turns, so that a drift in the machine's speed or an early stop treats them
/// alike. The turns double in length, between these bounds.
const TURN_SECONDS: RangeInclusive<f64> = 0.25..=30.0;

/// The fewest and the most batches of probes. The most give the variance to about 1%.
const BATCHES: RangeInclusive<u64> = 4..=2000;

/// The batches where the clock must have no say, and those that stand in for a measurement that has
/// failed. They give the variance to about 5% and 10%.
const FIXED_BATCHES: u64 = 128;
const SPARE_BATCHES: u64 = 16;

/// Without a limit on the time, an entrant is measured if its trials take at most this long.
const MAX_SECONDS_FOR_TRIALS: f64 = 3600.0;

pub(super) struct Contest<'a, 'o> {
    /// The settings that all the measurements share.
    pub job: Job,
    /// The seed of the probes, if one was given.
    pub seed: Option<u64>,
    pub began: Instant,
    /// At least one of these two is set.
    pub time: Option<Duration>,
    pub trials: Option<u64>,
    pub threads: usize,
    pub times: &'a Times,
    pub cancel: &'a Cancel,
    pub observer: Observer<'o>,
}

pub(super) struct Measured {
    /// The entrants that ran, each with what it ran on.
    pub backends: Vec<(Method, String)>,
    pub failures: Vec<Error>,
    pub stop: Stop,
}

impl Contest<'_, '_> {
    fn show(&mut self, task: &str) {
        let elapsed = self.began.elapsed();
        self.observer.activity(task, elapsed, self.time.map(|time| time.saturating_sub(elapsed)));
    }

    fn seconds_left(&self) -> f64 {
        self.time.map_or(f64::INFINITY, |time| time.as_secs_f64())
            - self.began.elapsed().as_secs_f64()
    }

    /// Whether a schedule can finish `trials` in `seconds`, or else the trials that were asked for.
    /// Each thread must finish ten as well, or too large a share of the work would be cut off.
    fn can_finish(&self, schedule: CellSchedule, trials: f64, seconds: f64) -> bool {
        let (trials, seconds) = match (self.time, self.trials) {
            (None, Some(trials)) => (trials as f64, MAX_SECONDS_FOR_TRIALS),
            _ => (trials, seconds),
        };
        self.times.seconds_per_trial(schedule) * (trials / self.threads as f64).max(10.0) <= seconds
    }

    /// A survey's finalists, and the probes that chose them.
    pub fn shortlist(&mut self) -> Result<(Vec<Method>, Vec<Probes>), RawError> {
        let probes = self.probe_for(self.seconds_left() * SURVEY_SHARE)?;
        let share = self.seconds_left() / FINALISTS as f64;
        let quick =
            CellSchedule::ranges().filter(|&range| self.can_finish(range, FINALIST_TRIALS, share));
        let mut rows: Vec<ComparisonRow> =
            quick.map(|range| ComparisonRow::predicted(range, self.times, &probes)).collect();
        rows.sort_by(ComparisonRow::best_first);
        Ok((rows.iter().take(FINALISTS).map(|row| row.method).collect(), probes))
    }

    /// The schedules that are predicted to be cheapest, and the probes that chose them.
    pub fn optimise(&mut self) -> Result<(Vec<Method>, Vec<Probes>), RawError> {
        let probes = self.probe_for(self.seconds_left() * SURVEY_SHARE)?;
        let schedules = cheapest_schedules(self.times, &probes);
        Ok((schedules.into_iter().map(Method::Cells).collect(), probes))
    }

    /// The entrants that can be measured. If there are others, it sees to it that there are probes.
    pub fn sort_out(
        &mut self,
        entrants: &[Method],
        probes: &mut Vec<Probes>,
    ) -> Result<Vec<Method>, RawError> {
        let share = self.seconds_left() / entrants.len() as f64;
        let is_measurable = |method: &Method| {
            method.schedule().is_none_or(|schedule| self.can_finish(schedule, MIN_TRIALS, share))
        };
        let measured: Vec<Method> = entrants.iter().copied().filter(is_measurable).collect();
        if measured.len() < entrants.len() && probes.is_empty() {
            *probes = self.probe_for(self.seconds_left() / (measured.len() + 1) as f64)?;
        }
        Ok(measured)
    }

    /// A few probes, for the rows that could not be measured after all.
    pub fn spare_probes(&mut self) -> Result<Vec<Probes>, RawError> {
        self.probe(SPARE_BATCHES, f64::INFINITY)
    }

    /// Probes for some seconds, or a fixed number of them if the comparison has no limit on its
    /// time.
    fn probe_for(&mut self, seconds: f64) -> Result<Vec<Probes>, RawError> {
        self.probe(if self.time.is_some() { *BATCHES.end() } else { FIXED_BATCHES }, seconds)
    }

    /// Runs batches of probes on every thread, until either limit is reached.
    fn probe(&mut self, max_batches: u64, seconds: f64) -> Result<Vec<Probes>, RawError> {
        let seed = self.seed.unwrap_or_else(fresh_seed);
        let began = Instant::now();
        let cancel = self.cancel;
        let is_over = || cancel.is_cancelled() || began.elapsed().as_secs_f64() > seconds;
        let batches = (0..max_batches).take_while(|batch| batch < BATCHES.start() || !is_over());
        let worker = |_: &Cancel| {
            |batch: u64, emit: Emit<'_, Probes>| {
                let _ = emit(Probes::run(seed, batch));
            }
        };
        let mut probes = Vec::new();
        // A batch cannot be cut short, so more threads than cores would overrun the time.
        let pool = Pool::new(self.threads.min(cores()))?;
        pool.for_each(batches, None, &Cancel::new(), worker, |batch| {
            probes.push(batch);
            self.show("probing");
            ControlFlow::Continue(())
        })?;
        Ok(probes)
    }

    /// Measures these entrants in turns, until the time is up or all have their trials.
    pub fn measure(
        &mut self,
        entrants: &[Method],
        store: &mut Store,
    ) -> Result<Measured, RawError> {
        let failures = store.faults().map(|f| f.worded(self.observer.vocabulary)).collect();
        let mut measured = Measured { backends: Vec::new(), failures, stop: Stop::Time };
        let (mut turn, mut unfinished, mut is_last) =
            (*TURN_SECONDS.start(), entrants.to_vec(), false);
        'turns: while !is_last && !unfinished.is_empty() {
            let entrants = std::mem::take(&mut unfinished);
            is_last = self.seconds_left() < 2.0 * turn * entrants.len() as f64;
            for (index, &method) in entrants.iter().enumerate() {
                let fair_share = self.seconds_left() / (entrants.len() - index) as f64;
                let seconds = if is_last { fair_share } else { turn };
                if self.cancel.is_cancelled() || seconds <= 0.0 {
                    break 'turns;
                }
                let outcome = self.take_turn(method, seconds, store)?;
                measured.backends.retain(|earlier| earlier.0 != method);
                measured.backends.push((method, outcome.backend));
                measured.failures = outcome.failures;
                match outcome.stop {
                    Stop::Failure => return Ok(Measured { stop: Stop::Failure, ..measured }),
                    Stop::Trials => {}
                    _ => unfinished.push(method),
                }
            }
            if unfinished.is_empty() {
                measured.stop = Stop::Trials;
            }
            turn = TURN_SECONDS.end().min(2.0 * turn);
        }
        let stop = if self.cancel.is_cancelled() { Stop::Cancelled } else { measured.stop };
        Ok(Measured { stop, ..measured })
    }

    fn take_turn(
        &mut self,
        method: Method,
        seconds: f64,
        store: &mut Store,
    ) -> Result<Outcome, RawError> {
        // A turn that is shorter than one trial would never get any further.
        let seconds = match method.schedule().filter(|_| self.time.is_none()) {
            Some(schedule) => seconds.max(20.0 * self.times.seconds_per_trial(schedule)),
            None => seconds,
        };
        let mut job =
            self.job.clone().method(method).time(Duration::from_secs_f64(seconds.max(1e-9)));
        if let Some(trials) = self.trials {
            job = job.trials(trials);
        }
        let task = format!("measuring {}", method.label());
        job.run_in(store, Instant::now(), self.cancel, &mut |event| {
            if let Event::Progress { .. } = event {
                self.show(&task);
            }
        })
    }
}
