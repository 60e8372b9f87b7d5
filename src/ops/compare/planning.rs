//! Which entrants a comparison measures, and the probes that predict the others.

use std::ops::{ControlFlow, RangeInclusive};
use std::time::Instant;

use super::contest::Contest;
use super::distinct;
use super::plan::{Measurement, Plan, PlannedRow, Prediction};
use crate::figure::Problem;
use crate::methods::cells::optimise::cheapest_schedules;
use crate::methods::cells::predict::Probes;
use crate::methods::{CellSchedule, Method, Spec};
use crate::ops::sampling;
use crate::run::{Emit, Pool, cores};
use crate::sampler::Device;
use crate::sampler::rng::fresh_seed;
use crate::store::{Store, seed_list};
use crate::{Cancel, Error};

/// A schedule is measured if it can be expected to finish this many trials. Otherwise it is
/// predicted.
const MIN_TRIALS: f64 = 50.0;

/// A survey spends `SURVEY_SHARE` of its time on probes. It then measures the `FINALISTS` best
/// ranges that are quick enough for `FINALIST_TRIALS` trials.
const SURVEY_SHARE: f64 = 0.25;
const FINALISTS: usize = 8;
const FINALIST_TRIALS: f64 = 150.0;

/// The fewest and the most batches of probes. The most give the variance to about 1%.
const BATCHES: RangeInclusive<u64> = 4..=2000;

/// The batches where the clock must have no say, and those that stand in for a measurement that has
/// failed. They give the variance to about 5% and 10%.
const FIXED_BATCHES: u64 = 128;
const SPARE_BATCHES: u64 = 16;

/// Without a limit on the time, an entrant is measured if its trials take at most this long.
const MAX_SECONDS_FOR_TRIALS: f64 = 3600.0;

impl Contest<'_> {
    /// The plan for these entrants, or with none for a survey of all ranges.
    pub fn plan(
        &mut self,
        entrants: &[Method],
        optimises: bool,
        store: &Store,
    ) -> Result<Plan, Error> {
        let is_survey = entrants.is_empty() && !optimises;
        let mut entrants = entrants.to_vec();
        let mut probes = Vec::new();
        if is_survey || optimises {
            probes = self.probe_for(self.seconds_left() * SURVEY_SHARE)?;
        }
        if is_survey {
            entrants.extend(CellSchedule::ranges().map(Method::Cells));
        } else if optimises {
            let cheapest = cheapest_schedules(self.times(), &probes);
            entrants
                .extend(cheapest.into_iter().chain([CellSchedule::default()]).map(Method::Cells));
        }
        let mut plan =
            Plan { is_survey, rows: distinct(entrants).into_iter().map(PlannedRow::new).collect() };
        self.predict(&mut plan, &probes);
        let measured = if is_survey { self.finalists(&plan) } else { self.measurable(&plan) };
        if measured.len() < plan.rows.len() && probes.is_empty() {
            let probes = self.probe_for(self.seconds_left() / (measured.len() + 1) as f64)?;
            self.predict(&mut plan, &probes);
        }

        // Entrants that have no seeds yet share theirs.
        let ledger = store.ledger(&Problem::MAGIC_6.key());
        let fresh = fresh_seed();
        for planned in plan.rows.iter_mut().filter(|planned| measured.contains(&planned.method())) {
            let spec = Spec::new(Problem::MAGIC_6, planned.method(), Device::Cpu);
            let seeds =
                seed_list::runs_of(&sampling::seeds(&self.settings.seeds, &spec, ledger, fresh));
            planned.measurement = Some(Measurement {
                sampler: spec.name(),
                seeds,
                backend: None,
                trials: 0,
                cpu_seconds: 0.0,
            });
        }
        Ok(plan)
    }

    /// Gives each schedule that lacks one a prediction, if there are probes.
    fn predict(&self, plan: &mut Plan, probes: &[Probes]) {
        for planned in plan.rows.iter_mut().filter(|planned| planned.prediction.is_none()) {
            let schedule = planned.method().schedule().filter(|_| !probes.is_empty());
            planned.prediction =
                schedule.map(|schedule| Prediction::new(schedule, self.times(), probes));
        }
    }

    /// Predicts the schedules that could not be measured after all.
    pub fn predict_the_rest(&mut self, plan: &mut Plan) -> Result<(), Error> {
        let probes = self.probe(SPARE_BATCHES, f64::INFINITY)?;
        self.predict(plan, &probes);
        Ok(())
    }

    fn finalists(&self, plan: &Plan) -> Vec<Method> {
        let share = self.seconds_left() / FINALISTS as f64;
        let is_quick = |range| self.can_finish(range, FINALIST_TRIALS, share);
        let mut quick = Vec::from_iter(
            plan.rows.iter().filter(|planned| planned.method().schedule().is_some_and(is_quick)),
        );
        let cost = |planned: &PlannedRow| {
            planned.prediction.and_then(Prediction::cost).unwrap_or(f64::INFINITY)
        };
        quick.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
        quick.into_iter().take(FINALISTS).map(PlannedRow::method).collect()
    }

    fn measurable(&self, plan: &Plan) -> Vec<Method> {
        let share = self.seconds_left() / plan.rows.len() as f64;
        let is_quick = |schedule| self.can_finish(schedule, MIN_TRIALS, share);
        let methods = plan.rows.iter().map(PlannedRow::method);
        methods.filter(|method| method.schedule().is_none_or(is_quick)).collect()
    }

    /// Whether a schedule can finish `trials` in `seconds`, or else the trials that were asked for.
    /// Each thread must finish ten as well, or too large a share of the work would be cut off.
    fn can_finish(&self, schedule: CellSchedule, trials: f64, seconds: f64) -> bool {
        let (trials, seconds) = match (self.driver.stops.seconds, self.driver.stops.trials) {
            (None, Some(trials)) => (trials as f64, MAX_SECONDS_FOR_TRIALS),
            _ => (trials, seconds),
        };
        self.times().seconds_per_trial(schedule) * (trials / self.pool.threads() as f64).max(10.0)
            <= seconds
    }

    /// Probes for some seconds, or a fixed number of them if the comparison has no limit on its
    /// time.
    fn probe_for(&mut self, seconds: f64) -> Result<Vec<Probes>, Error> {
        let has_time = self.driver.stops.seconds.is_some();
        self.probe(if has_time { *BATCHES.end() } else { FIXED_BATCHES }, seconds)
    }

    /// Runs batches of probes on every thread, until either limit is reached.
    fn probe(&mut self, max_batches: u64, seconds: f64) -> Result<Vec<Probes>, Error> {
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
        let pool = Pool::new(self.pool.threads().min(cores()))?;
        pool.for_each(batches, None, &Cancel::new(), worker, |batch| {
            probes.push(batch);
            self.show("probing");
            ControlFlow::Continue(())
        })?;
        Ok(probes)
    }
}
