//! A comparison as it runs: its clock, its task, and the turns in which the entrants are measured.

use std::ops::RangeInclusive;
use std::rc::Rc;
use std::time::Instant;

use super::plan::{Measurement, Plan};
use super::row::MIN_TIMED_TRIALS;
use crate::Error;
use crate::figure::Problem;
use crate::methods::Spec;
use crate::methods::cells::predict::Times;
use crate::ops::Event;
use crate::ops::driver::{Driver, Saving, SetUp};
use crate::ops::sampling::{self, Sampling};
use crate::ops::settings::{MAX_SEEDS, Settings};
use crate::run::{Pool, Stop, Stops};
use crate::store::Store;

/// The entrants take turns, so that a drift in the machine's speed or an early stop treats them
/// alike. The turns double in length, between these bounds.
const TURN_SECONDS: RangeInclusive<f64> = 0.25..=30.0;

/// Trials that were saved before are timed again for at least this many CPU seconds.
const MIN_TIMED_SECONDS: f64 = 0.2;

pub(super) struct Contest<'a> {
    pub settings: &'a Settings,
    pub pool: Rc<Pool>,
    /// Its stops are those of the whole comparison: a time, or trials, or both.
    pub driver: Driver<'a>,
}

impl Contest<'_> {
    pub fn show(&mut self, activity: &str) {
        let left = self.driver.deadline().map(|end| end.saturating_duration_since(Instant::now()));
        self.driver.observer.activity(activity, self.driver.began.elapsed(), left);
    }

    pub fn seconds_left(&self) -> f64 {
        self.driver.stops.seconds.unwrap_or(f64::INFINITY)
            - self.driver.began.elapsed().as_secs_f64()
    }

    pub fn times(&self) -> &'static Times {
        Times::of(self.settings.machine.filler.unwrap_or_default())
    }

    /// Measures the plan's entrants in turns, until the time is up or all have their trials.
    pub fn measure(&mut self, plan: &mut Plan, store: &mut Store) -> Result<Stop, Error> {
        let mut unfinished = Vec::from_iter(0..plan.rows.len());
        unfinished.retain(|&planned| plan.rows[planned].measurement.is_some());
        let mut turn = *TURN_SECONDS.start();
        while !unfinished.is_empty() {
            let round = std::mem::take(&mut unfinished);
            let is_last = self.seconds_left() < 2.0 * turn * round.len() as f64;
            for (place, &planned) in round.iter().enumerate() {
                let fair_share = self.seconds_left() / (round.len() - place) as f64;
                let seconds = if is_last { fair_share } else { turn };
                if let Some(stop) = Stop::due(self.driver.deadline(), self.driver.cancel) {
                    return Ok(stop);
                }
                let measurement = plan.rows[planned].measurement.as_mut().expect("it is measured");
                if !self.advance(measurement, seconds, store)? {
                    unfinished.push(planned);
                }
                store.set_result(&plan);
            }
            if is_last && !unfinished.is_empty() {
                break;
            }
            turn = TURN_SECONDS.end().min(2.0 * turn);
        }
        Ok(match (self.driver.cancel.is_cancelled(), unfinished.is_empty()) {
            (true, _) => Stop::Cancelled,
            (false, true) => Stop::Trials,
            (false, false) => Stop::Time,
        })
    }

    /// Gives an entrant one turn, and says whether it needs no other.
    fn advance(
        &mut self,
        measurement: &mut Measurement,
        seconds: f64,
        store: &mut Store,
    ) -> Result<bool, Error> {
        let spec = measurement.spec().ok_or_else(|| {
            Error::input(
                "the comparison has an entrant of a newer release: install a newer magicount",
            )
        })?;
        if self.take_turn(&spec, measurement, seconds, store)? != Stop::Trials {
            return Ok(false);
        }
        // If most of its trials were saved before, some are run again for their time alone.
        let saved = store.ledger(&spec.problem.key()).heads(&measurement.sampler);
        let saved: u64 = saved.map(|(_, head)| head.trials()).sum();
        let is_timed = |own: &Measurement| {
            own.trials >= saved
                || own.trials >= MIN_TIMED_TRIALS && own.cpu_seconds >= MIN_TIMED_SECONDS
        };
        Ok(is_timed(measurement)
            || self.take_turn(&spec, measurement, seconds, &mut Store::in_memory())?
                == Stop::Trials
            || is_timed(measurement))
    }

    /// Runs a sampler for some seconds, and adds to its timing.
    fn take_turn(
        &mut self,
        spec: &Spec,
        measurement: &mut Measurement,
        seconds: f64,
        store: &mut Store,
    ) -> Result<Stop, Error> {
        let Driver { stops, cancel, .. } = self.driver;
        // A turn that is shorter than one trial would never get any further.
        let seconds = match spec.method.schedule().filter(|_| stops.seconds.is_none()) {
            Some(schedule) => seconds.max(20.0 * self.times().seconds_per_trial(schedule)),
            None => seconds.max(0.0),
        };
        let settings = self.settings;
        let pool = self.pool.clone();
        let activity = format!("measuring {}", spec.method.label());
        let mut show = |event: Event<'_>| {
            if let Event::Progress { .. } = event {
                self.show(&activity);
            }
        };
        let mut turn = Driver::new(settings, cancel, &mut show);
        turn.stops = Stops { seconds: Some(seconds), ..stops };

        let problem = &Problem::MAGIC_6;
        let sampler = match turn.set_up(|interrupt| spec.prepare(&settings.machine, interrupt))? {
            SetUp::Ready(sampler) => sampler,
            SetUp::Proven(proof) => return Err(proof.refusal(problem)),
            SetUp::Stopped(stop) => return Ok(stop),
        };
        let seeds = Vec::from_iter(measurement.seeds.iter().cloned().flatten().take(MAX_SEEDS));
        let mut streams =
            sampling::streams(store.ledger(&problem.key()), &spec.name(), &seeds, stops.trials);
        let before = streams.total.clone();
        let saving = Saving::new(store, problem, spec.name(), &seeds);
        saving.store.set_backend(sampler.backend());
        let ended =
            Sampling::new(spec, &*sampler, None).run(&mut turn, &pool, &mut streams, Some(saving));
        measurement.backend = Some(sampler.backend());
        measurement.trials += streams.total.tally.trials - before.tally.trials;
        measurement.cpu_seconds += streams.total.cpu_seconds - before.cpu_seconds;
        ended
    }
}
