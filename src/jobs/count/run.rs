//! One run of a count or of a list.

use std::ops::ControlFlow;

use super::parts::Parts;
use super::prediction::{MAX_PREDICTION, Resources};
use crate::Error;
use crate::engine::{Pool, Stop, Streams};
use crate::jobs::driver::SetUp;
use crate::jobs::session::{Ending, Session};
use crate::methods::search::Counter;
use crate::methods::{self, CountName, PartCounter, Proof};
use crate::results::count::contradiction;
use crate::results::{Counted, SavedCount, Shard};
use crate::stats::Work;
use crate::store::Request;

fn resources(session: &Session<'_>) -> Resources {
    let job = &session.job;
    let may_take_years = job.stops.seconds.is_some() || job.request.shards() > Some(1);
    Resources { threads: session.threads, may_take_years }
}

pub(super) fn count(session: &mut Session<'_>) -> Result<Counted, Error> {
    let (problem, resources) = (session.problem().clone(), resources(session));
    let of = session.job.request.shards().expect("it is a count");
    let shards = Vec::from_iter(session.job.seeds.iter().map(|&number| Shard { number, of }));
    let saved = count_to_continue(session, of);
    let share_left = match &saved {
        Some(saved) => {
            let parts_left: u64 = shards.iter().map(|&shard| saved.parts_left(shard)).sum();
            parts_left as f64 / saved.parts as f64
        }
        None => shards.len() as f64 / of as f64,
    };
    let set_up = session.set_up(|machine, interrupt| {
        Ok(methods::counter(&problem, machine.simd.resolve()?, interrupt)?.map(|counter| {
            let cpu_seconds = share_left * counter.predicted_seconds(MAX_PREDICTION);
            if resources.suffice_for(cpu_seconds) {
                // Cutting the tree can take seconds too.
                counter.parts();
            }
            (counter, cpu_seconds)
        }))
    });
    match set_up? {
        SetUp::Ready((counter, cpu_seconds)) => {
            resources.check(cpu_seconds, &mut session.driver.observer)?;
            let count = saved.unwrap_or_else(|| SavedCount::new(&problem, &*counter, of));
            if share_left > 0.0 {
                count.check_parts(&*counter, session.stored_run(), session.store().path())?;
            }
            add_parts(session, count, &*counter, cpu_seconds)
        }
        SetUp::Proven(proof) => {
            // The proof is of the whole, whichever shards were asked for.
            session.job.request = Request::Count { shards: 1, parts: None };
            session.job.seeds = vec![0];
            session.begin(&CountName { digest: None, shards: 1 }.stored(&problem))?;
            session.set_result(&proof);
            let Ending { directory, failures, .. } = session.end(Ok(Stop::Proof))?;
            Ok(Counted { directory, failures, ..Counted::new(problem, Ok(proof)) })
        }
        SetUp::Stopped(stop) => Ok(Counted::new(problem, Err(stop))),
    }
}

/// The saved count in so many shards that has come furthest, if any part of it is finished.
fn count_to_continue(session: &mut Session<'_>, shards: u64) -> Option<SavedCount> {
    let mut saved = SavedCount::all(session.stored_run());
    if saved.last().is_some_and(|count| !count.can_go_on()) {
        let note = "This release cuts the saved count into other parts, so it starts afresh.";
        session.driver.observer.note(note);
    }
    saved
        .retain(|count| count.can_go_on() && count.id.shards == shards && count.share_done() > 0.0);
    SavedCount::furthest(saved)
}

/// Adds the parts that the shards lack.
fn add_parts(
    session: &mut Session<'_>,
    count: SavedCount,
    counter: &dyn PartCounter,
    cpu_seconds: f64,
) -> Result<Counted, Error> {
    let problem = session.problem().clone();
    session.leave_out_busy_seeds(|task| task.workload == count.name)?;
    // If the threads cannot start, nothing has been written yet.
    let pool = Pool::new(session.threads)?;
    let ledger = &session.stored_run().ledger;
    let shards = session.job.seeds.iter().map(|&number| Shard { number, of: count.id.shards });
    let mut streams = Streams::new(shards.map(|shard| count.stream(shard, ledger)));
    let others = count.work_besides(&session.job.seeds, ledger);
    session.job.request = Request::Count { shards: count.id.shards, parts: Some(count.parts) };
    session.begin(&count.name)?;
    session.set_backend(counter.backend());
    session.expect_seconds(cpu_seconds / session.threads as f64);
    let mut estimate =
        |own: &Work| count.estimate_from(&[own, &others].into_iter().sum(), &problem);
    let parts = Parts { counter, shards: count.id.shards };
    let ended = session.run(&pool, &parts, &mut streams, &mut estimate, session.job.stops_left());
    let Ending { stop, directory, mut failures, .. } = session.end(ended)?;

    // Other processes may have finished further shards meanwhile.
    let count = count.read_from(session.stored_run());
    let proof = count.proof(&problem)?;
    let wrong = proof.as_ref().and_then(|proof| contradiction(&problem, proof));
    failures.extend(wrong.map(|wrong| Error::failure(wrong).worded(session.options.vocabulary)));
    Ok(Counted {
        directory,
        progress: Some(count.progress()),
        estimate: proof.is_none().then(|| count.estimate(&problem)),
        failures,
        ..Counted::new(problem, proof.ok_or(stop))
    })
}

pub(super) fn list(
    session: &mut Session<'_>,
    take: &mut dyn FnMut(&[i64]) -> ControlFlow<()>,
) -> Result<Counted, Error> {
    if session.options.shard.is_some() {
        return Err(Error::input("a list cannot be cut into shards: leave the shard out"));
    }
    let (problem, resources) = (session.problem().clone(), resources(session));
    let set_up = session.set_up(|machine, interrupt| {
        Ok(Counter::for_listing(&problem, machine.simd.resolve()?, interrupt)?.map(|counter| {
            let cpu_seconds = counter.predicted_seconds(true, MAX_PREDICTION);
            if resources.suffice_for(cpu_seconds) {
                counter.subtrees();
            }
            (counter, cpu_seconds)
        }))
    });
    let (counter, cpu_seconds) = match set_up? {
        SetUp::Ready(ready) => ready,
        SetUp::Proven(proof) => return Ok(Counted::new(problem, Ok(proof))),
        SetUp::Stopped(stop) => return Ok(Counted::new(problem, Err(stop))),
    };
    resources.check(cpu_seconds, &mut session.driver.observer)?;
    let mut listed = 0u64;
    let mut broken_off = None;
    let stop = Pool::new(resources.threads)?.for_each(
        0..counter.subtrees(),
        session.driver.deadline,
        session.driver.cancel,
        |interrupt| counter.lister(interrupt),
        |solution: Vec<i64>| {
            listed += 1;
            take(&solution).map_break(|()| broken_off = Some(Stop::Cancelled))
        },
    )?;
    let result = match stop.or(broken_off) {
        Some(stop) => Err(stop),
        None => Ok(Proof::by_search(counter.multiplicity() * listed, &problem)?),
    };
    Ok(Counted::new(problem, result))
}
