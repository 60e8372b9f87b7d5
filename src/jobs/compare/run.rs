//! One run of a comparison, from its plan to its rows.

use super::{planning, turns};
use crate::Error;
use crate::engine::{Pool, Stop, Stops};
use crate::figure::Problem;
use crate::jobs::busy;
use crate::jobs::session::{Ending, Session};
use crate::methods::Spec;
use crate::methods::sampler::Device;
use crate::results::comparison::{ComparisonPlan, Conditions, PlannedRow, saved_plan};
use crate::results::{Comparison, ComparisonRow, Predecessors, RowStatus};
use crate::text::{Remedy, message};

pub(super) fn compare(session: &mut Session<'_>) -> Result<Comparison, Error> {
    if session.options.saved {
        return show_saved(session);
    }
    let pool = Pool::new(session.threads)?;
    let conditions = Conditions::now(session.machine.filler.unwrap_or_default());
    let mut plan = begin(session, &conditions)?;
    // A plan that was cut short rests on too few probes to be kept.
    let keeps_plan = !session.driver.cancel.is_cancelled();
    if keeps_plan {
        session.set_result(&plan);
    }
    let ended = turns::measure(session, &pool, &mut plan);
    predict_the_unmeasured(session, &mut plan, &conditions)?;
    if keeps_plan {
        session.set_result(&plan);
    }
    let ending = session.end(ended)?;
    Ok(comparison(session, &plan, &conditions, ending))
}

fn show_saved(session: &mut Session<'_>) -> Result<Comparison, Error> {
    if !session.store().is_on_disk() {
        return Err(Error::input(message!(
            "a saved comparison is read from a run directory: add ",
            Remedy::Directory
        )));
    }
    let (entrants, _) = session.job.request.entrants();
    let (mut plan, conditions) =
        saved_plan(session.stored_run(), &entrants, session.options.filler)?;
    predict_the_unmeasured(session, &mut plan, &conditions)?;
    Ok(comparison(session, &plan, &conditions, session.ending(Stop::Trials, None)))
}

/// Records the task, and then makes its plan, unless an earlier attempt has made that.
fn begin(session: &mut Session<'_>, conditions: &Conditions) -> Result<ComparisonPlan, Error> {
    let request = session.job.request.clone();
    let sampler = |method| Spec::new(Problem::MAGIC_6, method, Device::Cpu).name();
    let samplers = Vec::from_iter(request.entrants().0.into_iter().map(sampler));
    session.leave_out_busy_seeds(|task| {
        task.request == request || samplers.iter().any(|name| busy::runs(task, name))
    })?;
    session.begin(&session.job.spec.name())?;
    let earlier = session.job.earlier.as_ref().and_then(|task| {
        Some(
            ComparisonPlan::of(task)?
                .under(&Conditions::of(task, session.stored_run()), conditions),
        )
    });
    // The plan of a retired sampler rests on times that no longer hold.
    let earlier = earlier.filter(|plan| !plan.specs().any(|spec| spec.is_retired()));
    if let Some(plan) = &earlier {
        session.set_result(plan);
    }
    if let Stops { trials: None, seconds: Some(seconds), .. } = session.job.stops {
        session.expect_seconds(seconds);
    }
    session.save()?;
    let plan = earlier.map_or_else(|| planning::plan(session), Ok)?;
    let retired = |name| Predecessors::of(name, session.stored_run()).names().last().cloned();
    if let Some(retired) = plan.samplers().find_map(retired) {
        session.driver.observer.note(format!(
            "{retired} is retired. A comparison measures today's samplers afresh, and keeps the \
             saved trials."
        ));
    }
    Ok(plan)
}

fn rows(
    session: &Session<'_>,
    plan: &ComparisonPlan,
    conditions: &Conditions,
) -> Vec<ComparisonRow> {
    let (run, vocabulary) = (session.stored_run(), session.options.vocabulary);
    let row = |planned| ComparisonRow::new(planned, plan.is_survey, run, conditions, vocabulary);
    plan.rows.iter().map(row).collect()
}

/// Gives a prediction to the schedules that found too few squares to be measured.
fn predict_the_unmeasured(
    session: &mut Session<'_>,
    plan: &mut ComparisonPlan,
    conditions: &Conditions,
) -> Result<(), Error> {
    let lacks_prediction = |(row, planned): (&ComparisonRow, &PlannedRow)| {
        row.status == RowStatus::TooFewHits
            && row.method.schedule().is_some()
            && planned.prediction.is_none()
    };
    if rows(session, plan, conditions).iter().zip(&plan.rows).any(lacks_prediction) {
        planning::predict_the_rest(session, plan)?;
    }
    Ok(())
}

fn comparison(
    session: &Session<'_>,
    plan: &ComparisonPlan,
    conditions: &Conditions,
    Ending { stop, directory, failures, .. }: Ending,
) -> Comparison {
    let mut rows = rows(session, plan, conditions);
    rows.sort_by(ComparisonRow::best_first);
    let best = rows.first().and_then(ComparisonRow::cost);
    for row in &mut rows {
        row.ratio_to_best = row.cost().zip(best).map(|(own, best)| own / best);
    }
    Comparison {
        directory,
        rows,
        is_survey: plan.is_survey,
        lists_all: false,
        threads: session.threads,
        stop,
        failures,
    }
}
