//! How a comparison spends its time: on probes, and on measuring the entrants in turns.

use std::ops::{ControlFlow, RangeInclusive};
use std::time::Instant;

use super::row::ComparisonRow;
use crate::figure::Problem;
use crate::methods::cells::optimise::cheapest_schedules;
use crate::methods::cells::predict::{Probes, Times};
use crate::methods::{CellSchedule, Method};
use crate::ops::driver::{Driver, Saving, SetUp};
use crate::ops::estimate::stored_spec;
use crate::ops::sampling::{self, Sampling};
use crate::ops::settings::Settings;
use crate::ops::{Event, stored};
use crate::run::{Emit, Pool, Stop, Stops, cores};
use crate::sampler::Device;
use crate::sampler::rng::fresh_seed;
use crate::store::{Store, TaskKind, TaskStart};
use crate::{Cancel, RawError};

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

pub(super) struct Contest<'a> {
    pub settings: &'a Settings,
    pub threads: usize,
    pub times: &'a Times,
    /// Its stops are those of the whole comparison: a time, or trials, or both.
    pub driver: Driver<'a>,
}

pub(super) struct Measured {
    /// The entrants that ran, each with what it ran on.
    pub backends: Vec<(Method, String)>,
    pub ended: Result<Stop, RawError>,
}

impl Contest<'_> {
    fn show(&mut self, task: &str) {
        let left = self.driver.deadline().map(|end| end.saturating_duration_since(Instant::now()));
        self.driver.observer.activity(task, self.driver.began.elapsed(), left);
    }

    fn seconds_left(&self) -> f64 {
        self.driver.stops.seconds.unwrap_or(f64::INFINITY)
            - self.driver.began.elapsed().as_secs_f64()
    }

    /// Whether a schedule can finish `trials` in `seconds`, or else the trials that were asked for.
    /// Each thread must finish ten as well, or too large a share of the work would be cut off.
    fn can_finish(&self, schedule: CellSchedule, trials: f64, seconds: f64) -> bool {
        let (trials, seconds) = match (self.driver.stops.seconds, self.driver.stops.trials) {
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
        let has_time = self.driver.stops.seconds.is_some();
        self.probe(if has_time { *BATCHES.end() } else { FIXED_BATCHES }, seconds)
    }

    /// Runs batches of probes on every thread, until either limit is reached.
    fn probe(&mut self, max_batches: u64, seconds: f64) -> Result<Vec<Probes>, RawError> {
        let seed = self.settings.seeds.first().copied().unwrap_or_else(fresh_seed);
        let began = Instant::now();
        let cancel = self.driver.cancel;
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
        let mut measured = Measured { backends: Vec::new(), ended: Ok(Stop::Time) };
        let mut turn = *TURN_SECONDS.start();
        let mut unfinished = entrants.to_vec();
        let mut is_last = false;
        'turns: while !is_last && !unfinished.is_empty() {
            let entrants = std::mem::take(&mut unfinished);
            is_last = self.seconds_left() < 2.0 * turn * entrants.len() as f64;
            for (index, &method) in entrants.iter().enumerate() {
                let fair_share = self.seconds_left() / (entrants.len() - index) as f64;
                let seconds = if is_last { fair_share } else { turn };
                if self.driver.cancel.is_cancelled() || seconds <= 0.0 {
                    break 'turns;
                }
                self.take_turn(method, seconds, store, &mut measured)?;
                match measured.ended {
                    Err(_) => return Ok(measured),
                    Ok(Stop::Trials) => {}
                    Ok(_) => unfinished.push(method),
                }
            }
            if unfinished.is_empty() {
                return Ok(measured);
            }
            turn = TURN_SECONDS.end().min(2.0 * turn);
        }
        let stop = if self.driver.cancel.is_cancelled() { Stop::Cancelled } else { Stop::Time };
        Ok(Measured { ended: Ok(stop), ..measured })
    }

    /// Runs one entrant for some seconds, and notes on what it ran and how that ended.
    fn take_turn(
        &mut self,
        method: Method,
        seconds: f64,
        store: &mut Store,
        measured: &mut Measured,
    ) -> Result<(), RawError> {
        let Driver { stops, began, cancel, .. } = self.driver;
        // A turn that is shorter than one trial would never get any further.
        let seconds = match method.schedule().filter(|_| stops.seconds.is_none()) {
            Some(schedule) => seconds.max(20.0 * self.times.seconds_per_trial(schedule)),
            None => seconds,
        };
        let settings = self.settings;
        let pool = Pool::new(self.threads)?;
        let activity = format!("measuring {}", method.label());
        let mut show = |event: Event<'_>| {
            if let Event::Progress { .. } = event {
                self.show(&activity);
            }
        };
        let mut turn = Driver::new(settings, cancel, &mut show);
        turn.stops = Stops { seconds: Some(seconds), ..stops };

        let problem = &Problem::MAGIC_6;
        let spec = stored_spec(store, problem.clone(), method, Device::Cpu);
        let sampler = match turn.set_up(|interrupt| spec.prepare(&settings.machine, interrupt))? {
            SetUp::Ready(sampler) => sampler,
            SetUp::Proven(proof) => return Err(proof.refusal(problem)),
            SetUp::Stopped(stop) => {
                measured.ended = Ok(stop);
                return Ok(());
            }
        };
        let name = spec.name();
        let ledger = store.ledger(&problem.key());
        let seeds = sampling::seeds(&settings.seeds, &spec, ledger);
        let mut streams = sampling::streams(ledger, &name, &seeds, stops.trials);
        let kind = TaskKind::Compare;
        store.begin(&stored::stored_form(problem), &name, &seeds, turn.stops);
        store.begin_task(TaskStart { kind, stops, began }, sampler.backend());
        let saving = Saving { store, problem, workload: &name, kind };
        let sampling = Sampling::new(&spec, &*sampler, None);
        measured.ended = sampling.run(&mut turn, &pool, &mut streams, Some(saving));
        measured.backends.retain(|(earlier, _)| *earlier != method);
        measured.backends.push((method, sampler.backend()));
        Ok(())
    }
}
