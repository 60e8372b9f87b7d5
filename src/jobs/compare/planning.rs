//! Which entrants a comparison measures, and the probes that predict the others.

use std::ops::{ControlFlow, RangeInclusive};
use std::time::Instant;

use itertools::Itertools;

use crate::engine::{Emit, Pool, cores};
use crate::figure::Problem;
use crate::jobs::resolve::saved_seeds;
use crate::jobs::session::Session;
use crate::methods::cells::optimise::cheapest_schedules;
use crate::methods::cells::predict::{Probes, Times};
use crate::methods::sampler::Device;
use crate::methods::sampler::rng::fresh_seed;
use crate::methods::{CellSchedule, Method, Spec};
use crate::results::comparison::{ComparisonPlan, Measurement, PlannedRow, Prediction};
use crate::store::seed_list;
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

pub(super) fn seconds_left(session: &Session<'_>) -> f64 {
    session.job.stops_left().seconds.unwrap_or(f64::INFINITY)
        - session.driver.began.elapsed().as_secs_f64()
}

pub(super) fn times(session: &Session<'_>) -> &'static Times {
    Times::of(session.machine.filler.unwrap_or_default())
}

/// The plan for the job's entrants, or with none for a survey of all ranges.
pub(super) fn plan(session: &mut Session<'_>) -> Result<ComparisonPlan, Error> {
    let (mut entrants, optimises) = session.job.request.entrants();
    let is_survey = entrants.is_empty() && !optimises;
    let mut probes = Vec::new();
    if is_survey || optimises {
        probes = probe_for(session, seconds_left(session) * SURVEY_SHARE)?;
    }
    if is_survey {
        entrants.extend(CellSchedule::ranges().map(Method::Cells));
    } else if optimises {
        let cheapest = cheapest_schedules(times(session), &probes);
        entrants.extend(cheapest.into_iter().chain([CellSchedule::default()]).map(Method::Cells));
    }
    let mut plan = ComparisonPlan {
        is_survey,
        rows: entrants.into_iter().unique().map(PlannedRow::new).collect(),
    };
    predict(session, &mut plan, &probes);
    let measured = if is_survey { finalists(session, &plan) } else { measurable(session, &plan) };
    if measured.len() < plan.rows.len() && probes.is_empty() {
        let probes = probe_for(session, seconds_left(session) / (measured.len() + 1) as f64)?;
        predict(session, &mut plan, &probes);
    }

    // Entrants that have no seeds yet share theirs.
    let fresh = fresh_seed();
    for planned in plan.rows.iter_mut().filter(|planned| measured.contains(&planned.method())) {
        let spec = Spec::new(Problem::MAGIC_6, planned.method(), Device::Cpu);
        let seeds = match &session.job.seeds[..] {
            [] => seed_list::runs_of(&saved_seeds(&spec, session.stored_run(), fresh)),
            given => seed_list::runs_of(given),
        };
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
fn predict(session: &Session<'_>, plan: &mut ComparisonPlan, probes: &[Probes]) {
    for planned in plan.rows.iter_mut().filter(|planned| planned.prediction.is_none()) {
        let schedule = planned.method().schedule().filter(|_| !probes.is_empty());
        planned.prediction =
            schedule.map(|schedule| Prediction::new(schedule, times(session), probes));
    }
}

/// Predicts the schedules that could not be measured after all.
pub(super) fn predict_the_rest(
    session: &mut Session<'_>,
    plan: &mut ComparisonPlan,
) -> Result<(), Error> {
    let probes = probe(session, SPARE_BATCHES, f64::INFINITY)?;
    predict(session, plan, &probes);
    Ok(())
}

fn finalists(session: &Session<'_>, plan: &ComparisonPlan) -> Vec<Method> {
    let share = seconds_left(session) / FINALISTS as f64;
    let is_quick = |range| can_finish(session, range, FINALIST_TRIALS, share);
    let mut quick = Vec::from_iter(
        plan.rows.iter().filter(|planned| planned.method().schedule().is_some_and(is_quick)),
    );
    let cost = |planned: &PlannedRow| {
        planned.prediction.and_then(Prediction::cost).unwrap_or(f64::INFINITY)
    };
    quick.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
    quick.into_iter().take(FINALISTS).map(PlannedRow::method).collect()
}

fn measurable(session: &Session<'_>, plan: &ComparisonPlan) -> Vec<Method> {
    let share = seconds_left(session) / plan.rows.len() as f64;
    let is_quick = |schedule| can_finish(session, schedule, MIN_TRIALS, share);
    let methods = plan.rows.iter().map(PlannedRow::method);
    methods.filter(|method| method.schedule().is_none_or(is_quick)).collect()
}

/// Whether a schedule can finish `trials` in `seconds`, or else the trials that were asked for.
/// Each thread must finish ten as well, or too large a share of the work would be cut off.
fn can_finish(session: &Session<'_>, schedule: CellSchedule, trials: f64, seconds: f64) -> bool {
    let (trials, seconds) = match (session.job.stops.seconds, session.job.stops.trials) {
        (None, Some(trials)) => (trials as f64, MAX_SECONDS_FOR_TRIALS),
        _ => (trials, seconds),
    };
    times(session).seconds_per_trial(schedule) * (trials / session.threads as f64).max(10.0)
        <= seconds
}

/// Probes for some seconds, or a fixed number of them if the comparison has no limit on its
/// time.
fn probe_for(session: &mut Session<'_>, seconds: f64) -> Result<Vec<Probes>, Error> {
    let has_time = session.job.stops.seconds.is_some();
    probe(session, if has_time { *BATCHES.end() } else { FIXED_BATCHES }, seconds)
}

/// Runs batches of probes on every thread, until either limit is reached.
fn probe(session: &mut Session<'_>, max_batches: u64, seconds: f64) -> Result<Vec<Probes>, Error> {
    let seed = session.job.seeds.first().copied().unwrap_or_else(fresh_seed);
    let began = Instant::now();
    let cancel = session.driver.cancel;
    let is_over = || cancel.is_cancelled() || began.elapsed().as_secs_f64() > seconds;
    let batches = (0..max_batches).take_while(|batch| batch < BATCHES.start() || !is_over());
    let worker = |_: &Cancel| {
        |batch: u64, emit: Emit<'_, Probes>| {
            let _ = emit(Probes::run(seed, batch));
        }
    };
    let mut probes = Vec::new();
    // A batch cannot be cut short, so more threads than cores would overrun the time.
    let pool = Pool::new(session.threads.min(cores()))?;
    pool.for_each(batches, None, &Cancel::new(), worker, |batch| {
        probes.push(batch);
        session.driver.show("probing");
        ControlFlow::Continue(())
    })?;
    Ok(probes)
}
