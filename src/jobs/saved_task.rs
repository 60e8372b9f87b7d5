//! Which kind of job goes on with what a run directory holds.

use std::path::Path;

use super::options::Options;
use super::resolve::{self, find_task, tasks_to_resume};
use super::{Compare, Count, Job, Mean};
use crate::Error;
use crate::results::SavedMean;
use crate::store::{StoredRun, Task, TaskKind};

/// A job that does exactly what a task in a run directory had left: the same problem, sampler,
/// seeds, entrants, filler and stops, for the rest of its time. [`Status`](crate::Status) gives the
/// ids.
///
/// Settings of the machine, such as the threads, may still be made. A file of hits must be named
/// again, since the directory holds no paths.
///
/// ```
/// use magicount::{Class, Job, SavedTask, Status};
///
/// let directory = tempfile::tempdir().expect("a scratch directory");
/// Job::new(5, Class::Magic).trials(300).directory(directory.path()).run()?;
/// let id = &Status::read([directory.path()])?.runs[0].tasks[0].id;
/// if let SavedTask::Estimate(job) = SavedTask::read(directory.path(), id)? {
///     assert_eq!(job.threads(1).run()?.summary().trials, 300);
/// }
/// # Ok::<(), magicount::Error>(())
/// ```
#[derive(Clone, Debug)]
pub enum SavedTask {
    /// The task was an estimate.
    Estimate(Job),
    /// It was an exact count. If it used up its time, it gets the same time again.
    Count(Count),
    /// It was a comparison.
    Compare(Compare),
    /// It was a run of [`Mean::shares`]. Any other mean goes on by the call that began it.
    Shares(Mean),
}

impl SavedTask {
    /// Finds a task in a run directory. Nothing is written.
    pub fn read(directory: impl AsRef<Path>, id: &str) -> Result<Self, Error> {
        let (directory, task) = (directory.as_ref().into(), Some(id.into()));
        Self::of(Options { task, ..Options::resuming(directory) })
    }

    /// The first job that [`resume`](crate::resume) runs with these options. Nothing is written.
    pub fn of(options: Options) -> Result<Self, Error> {
        let vocabulary = options.vocabulary;
        Self::find(Options { resumes: true, ..options }).map_err(|error| error.worded(vocabulary))
    }

    fn find(options: Options) -> Result<Self, Error> {
        if let Some(id) = &options.task {
            let store = options.read_store(&[])?;
            let (run, task) = find_task(id, &store)?;
            return Self::of_task(task, run, options);
        }
        // Where the work is named, any one seed will do, which spares a large directory from being read whole.
        let store = options.read_store(if options.name_work() { &[0] } else { &[] })?;
        let Some(run) = store.stored_run(&resolve::problem(&options, &store)?) else {
            return Ok(Self::Estimate(options.into()));
        };
        if !options.name_work()
            && let Some(group) = tasks_to_resume(run, |task| store.may_be_running(task)).first()
        {
            return Self::of_task(group[0].task, run, options);
        }
        let suits_a_count = options.saved_sampler.is_none()
            && options.seeds.is_empty()
            && options.trials.is_none()
            && options.precision.is_none();
        let shares = SavedMean::all(run).into_iter().find(SavedMean::is_shares);
        Ok(match (run.past_workloads().next(), shares) {
            (Some(last), _) if suits_a_count && run.is_count(last) => Self::Count(options.into()),
            (None, Some(saved)) => Self::shares(saved, options),
            _ => Self::Estimate(options.into()),
        })
    }

    fn of_task(task: &Task, run: &StoredRun, options: Options) -> Result<Self, Error> {
        let options = Options { problem: Some(run.problem.clone()), ..options };
        Ok(match (task.kind, SavedMean::read(run, &task.workload)) {
            (TaskKind::Estimate, _) => Self::Estimate(options.into()),
            (TaskKind::Count, _) => Self::Count(options.into()),
            (TaskKind::Compare, _) => Self::Compare(options.into()),
            (TaskKind::Mean, None) => Self::Shares(options.into()),
            (TaskKind::Mean, Some(saved)) if saved.is_shares() => Self::shares(saved, options),
            (TaskKind::Mean, Some(saved)) => return Err(Error::input(saved.advice())),
        })
    }

    fn shares(saved: SavedMean, options: Options) -> Self {
        Self::Shares(Options { name: Some(saved.subject.name), ..options }.into())
    }
}
