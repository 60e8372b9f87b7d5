//! Goes on with all that a run directory has left to do.

use std::fmt;

use serde::Serialize;

use super::event::Event;
use super::options::Options;
use super::resolve::{self, tasks_to_resume};
use super::saved_task::SavedTask;
use crate::engine::Stop;
use crate::results::{Comparison, Counted, Outcome, Shares};
use crate::{Cancel, Error};

/// The result of any kind of job that [`resume`] has gone on with.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Resumed {
    /// That of an estimate.
    Estimate(Box<Outcome>),
    /// That of an exact count.
    Count(Box<Counted>),
    /// That of a comparison.
    Compare(Comparison),
    /// That of a run of shares.
    Shares(Box<Shares>),
}

impl Resumed {
    fn stopped_by(&self) -> Stop {
        match self {
            Self::Estimate(result) => result.stopped_by(),
            Self::Count(result) => result.stopped_by(),
            Self::Compare(result) => result.stopped_by(),
            Self::Shares(result) => result.means().stopped_by(),
        }
    }
}

impl fmt::Display for Resumed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Estimate(result) => result.fmt(f),
            Self::Count(result) => result.fmt(f),
            Self::Compare(result) => result.fmt(f),
            Self::Shares(result) => result.fmt(f),
        }
    }
}

/// Goes on with the run in the options' directory.
///
/// Unless they name a task, a sampler, seeds or stops, it does what the unfinished tasks have left.
/// That may take several jobs. It then gives the last one's result, and the others' as notes. If no
/// task is unfinished it repeats the last estimate or count, or else the shares.
pub fn resume(
    options: &Options,
    cancel: &Cancel,
    mut observe: impl FnMut(Event<'_>),
) -> Result<Resumed, Error> {
    let options = Options { resumes: true, ..options.clone() };
    let count_jobs = || idle_jobs(&options).map_err(|error| error.worded(options.vocabulary));
    let mut jobs = count_jobs()?;
    loop {
        let resumed = match SavedTask::of(options.clone())? {
            SavedTask::Estimate(job) => {
                Resumed::Estimate(job.run_with(cancel, &mut observe)?.into())
            }
            SavedTask::Count(job) => Resumed::Count(job.run_with(cancel, &mut observe)?.into()),
            SavedTask::Compare(job) => Resumed::Compare(job.run_with(cancel, &mut observe)?),
            SavedTask::Shares(job) => {
                Resumed::Shares(job.shares_with(cancel, &mut observe)?.into())
            }
        };
        if jobs <= 1 || !resumed.stopped_by().is_planned() {
            return Ok(resumed);
        }
        // One job may have finished the work of others too.
        jobs = count_jobs()?.min(jobs - 1);
        if jobs == 0 {
            return Ok(resumed);
        }
        observe(Event::Note(&resumed.to_string()));
    }
}

/// The jobs that the unfinished tasks need, without those that are all running.
fn idle_jobs(options: &Options) -> Result<usize, Error> {
    if options.task.is_some() || options.name_work() {
        return Ok(0);
    }
    let store = options.read_store(&[])?;
    let Some(run) = store.stored_run(&resolve::problem(options, &store)?) else { return Ok(0) };
    let groups = tasks_to_resume(run, |task| store.may_be_running(task));
    Ok(groups
        .iter()
        .filter(|group| !group.iter().all(|left| store.may_be_running(left.task)))
        .count())
}
