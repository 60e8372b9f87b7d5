//! The turns in which the entrants of a comparison are measured.

use std::ops::RangeInclusive;

use super::planning::{seconds_left, times};
use crate::Error;
use crate::engine::{MAX_SEEDS, Pool, Stop, Stops};
use crate::jobs::driver::SetUp;
use crate::jobs::session::Session;
use crate::jobs::trial_collector::{self, TrialCollector};
use crate::methods::Spec;
use crate::results::comparison::{ComparisonPlan, MIN_TIMED_TRIALS, Measurement};
use crate::store::Ledger;

/// The entrants take turns, so that a drift in the machine's speed or an early stop treats them
/// alike. The turns double in length, between these bounds.
const TURN_SECONDS: RangeInclusive<f64> = 0.25..=30.0;

/// Trials that were saved before are timed again for at least this many CPU seconds.
const MIN_TIMED_SECONDS: f64 = 0.2;

/// Measures the plan's entrants in turns, until the time is up or all have their trials.
pub(super) fn measure(
    session: &mut Session<'_>,
    pool: &Pool,
    plan: &mut ComparisonPlan,
) -> Result<Stop, Error> {
    let mut unfinished = Vec::from_iter(0..plan.rows.len());
    unfinished.retain(|&planned| plan.rows[planned].measurement.is_some());
    let mut turn = *TURN_SECONDS.start();
    while !unfinished.is_empty() {
        let round = std::mem::take(&mut unfinished);
        let is_last = seconds_left(session) < 2.0 * turn * round.len() as f64;
        for (place, &planned) in round.iter().enumerate() {
            let fair_share = seconds_left(session) / (round.len() - place) as f64;
            let seconds = if is_last { fair_share } else { turn };
            if let Some(stop) = session.driver.stop_due() {
                return Ok(stop);
            }
            let measurement = plan.rows[planned].measurement.as_mut().expect("it is measured");
            if !advance(session, pool, measurement, seconds)? {
                unfinished.push(planned);
            }
            session.set_result(&plan);
        }
        let measurements = plan.rows.iter().flat_map(|planned| &planned.measurement);
        let trials = session.job.stops.trials.unwrap_or(0);
        let cpu_seconds: f64 = measurements.filter_map(|each| each.cpu_seconds_for(trials)).sum();
        session.expect_seconds(cpu_seconds / pool.threads() as f64);
        if is_last && !unfinished.is_empty() {
            break;
        }
        turn = TURN_SECONDS.end().min(2.0 * turn);
    }
    Ok(match (session.driver.cancel.is_cancelled(), unfinished.is_empty()) {
        (true, _) => Stop::Cancelled,
        (false, true) => Stop::Trials,
        (false, false) => Stop::Time,
    })
}

/// Gives an entrant one turn, and says whether it needs no other.
fn advance(
    session: &mut Session<'_>,
    pool: &Pool,
    measurement: &mut Measurement,
    seconds: f64,
) -> Result<bool, Error> {
    let spec = measurement.spec().ok_or_else(|| {
        Error::input("the comparison has an entrant of a newer release: install a newer magicount")
    })?;
    if take_turn(session, pool, &spec, measurement, seconds, Purpose::Trials)? != Stop::Trials {
        return Ok(false);
    }
    // If most of its trials were saved before, some are run again for their time alone.
    let saved = session.stored_run().ledger.heads(&measurement.sampler);
    let saved: u64 = saved.map(|(_, head)| head.trials()).sum();
    let is_timed = |own: &Measurement| {
        own.trials >= saved
            || own.trials >= MIN_TIMED_TRIALS && own.cpu_seconds >= MIN_TIMED_SECONDS
    };
    Ok(is_timed(measurement)
        || take_turn(session, pool, &spec, measurement, seconds, Purpose::Timing)? == Stop::Trials
        || is_timed(measurement))
}

enum Purpose {
    /// The trials are added to those that are saved.
    Trials,
    /// They start afresh, and only their time is kept.
    Timing,
}

/// Runs a sampler for some seconds, and adds to its timing.
fn take_turn(
    session: &mut Session<'_>,
    pool: &Pool,
    spec: &Spec,
    measurement: &mut Measurement,
    seconds: f64,
    purpose: Purpose,
) -> Result<Stop, Error> {
    let stops = session.job.stops;
    // A turn that is shorter than one trial would never get any further.
    let seconds = match spec.method.schedule().filter(|_| stops.seconds.is_none()) {
        Some(schedule) => seconds.max(20.0 * times(session).seconds_per_trial(schedule)),
        None => seconds.max(0.0),
    };
    let stops =
        Stops { seconds: Some(session.driver.began.elapsed().as_secs_f64() + seconds), ..stops };
    let sampler = match session.set_up(|machine, interrupt| spec.prepare(machine, interrupt))? {
        SetUp::Ready(sampler) => sampler,
        SetUp::Proven(proof) => return Err(proof.refusal(&spec.problem)),
        SetUp::Stopped(stop) => return Ok(stop),
    };
    let name = spec.name();
    let seeds = Vec::from_iter(measurement.seeds.iter().cloned().flatten().take(MAX_SEEDS));
    let ledger = match purpose {
        Purpose::Trials => {
            session.turn_to(&name, &seeds)?;
            session.set_backend(sampler.backend());
            &session.stored_run().ledger
        }
        Purpose::Timing => &Ledger::default(),
    };
    let mut streams = trial_collector::streams(ledger, &name, &seeds, stops.trials);
    let before = streams.total.clone();
    let mut collector = TrialCollector::new(spec, &*sampler, None);
    let trials = collector.workload();
    session.driver.activity = Some(format!("measuring {}", spec.method.label()));
    let ended = match purpose {
        Purpose::Trials => session.run(pool, &trials, &mut streams, &mut collector, stops),
        Purpose::Timing => {
            session.driver.run(pool, &trials, &mut streams, &mut collector, stops, None)
        }
    };
    measurement.backend = Some(sampler.backend());
    measurement.trials += streams.total.tally.trials - before.tally.trials;
    measurement.cpu_seconds += streams.total.cpu_seconds - before.cpu_seconds;
    ended
}
