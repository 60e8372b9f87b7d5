//! From a task's record back to the job that does what it had left.

use std::path::Path;

use super::mean::SavedMean;
use super::request::Request;
use super::settings::Settings;
use super::{Compare, Count, Job, Mean, stored};
use crate::Error;
use crate::methods::{Machine, Origin};
use crate::store::{Store, Task};
use crate::text::words::quoted;
use crate::text::{Remedy, Vocabulary, message};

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
#[non_exhaustive]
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
        Self::read_with(directory, id, Vocabulary::default())
    }

    /// The same, with these words for the remedies in errors and warnings.
    pub fn read_with(
        directory: impl AsRef<Path>,
        id: &str,
        vocabulary: Vocabulary,
    ) -> Result<Self, Error> {
        Self::find(directory.as_ref(), id, vocabulary).map_err(|error| error.worded(vocabulary))
    }

    /// The shares of a directory that has no estimate or count to go on with.
    pub(crate) fn only_shares_in(directory: &Path) -> Option<Mean> {
        let store = Store::open(directory, &[0]).ok()?;
        let run =
            store.stored_runs().next().filter(|run| run.ledger.workloads().all(stored::is_mean))?;
        let shares = SavedMean::all(&stored::problem(run).ok()?, run)
            .into_iter()
            .find(SavedMean::is_shares)?;
        Some(Mean::resuming(shares, Settings::default()).directory(directory))
    }

    fn find(directory: &Path, id: &str, vocabulary: Vocabulary) -> Result<Self, Error> {
        let store = Store::open_existing(directory, &[])?;
        let found = store
            .stored_runs()
            .find_map(|run| Some((run, run.latest_attempts().find(|task| task.first_id() == id)?)));
        let Some((run, task)) = found else {
            let directory = directory.display();
            let id = quoted(id);
            return Err(Error::input(message!(
                "{directory} has no task {id}, or a later task has taken over its work: ",
                Remedy::Status,
                " lists those that are left"
            )));
        };
        let problem = stored::problem(run).map_err(Error::input)?;
        let request =
            Request::of(task, &problem, &run.ledger).ok_or_else(|| of_newer_release(task))?;
        let mut settings = Settings {
            stops: task.stops,
            machine: Machine { filler: request.filler(), ..Machine::default() },
            directory: Some(directory.into()),
            vocabulary,
            resumes: Some(Box::new(task.clone())),
            ..Settings::default()
        };
        settings.set_seeds(task.seeds.iter().cloned().flatten());
        Ok(match request {
            Request::Estimate { .. } => match Origin::of(&task.workload, &problem) {
                Origin::Current(spec) | Origin::Retired(spec) => {
                    Self::Estimate(Job::resuming(spec, settings))
                }
                Origin::Newer => return Err(of_newer_release(task)),
            },
            Request::Mean => match SavedMean::read(&problem, run, &task.workload) {
                Some(saved) if saved.is_shares() => Self::Shares(Mean::resuming(saved, settings)),
                Some(saved) => return Err(Error::input(saved.advice())),
                None => return Err(of_newer_release(task)),
            },
            Request::Count { shards } => Self::Count(Count::resuming(problem, shards, settings)?),
            Request::Compare { entrants, optimize, .. } => Self::Compare(Compare::resuming(
                entrants.iter().map(|each| each.0),
                optimize,
                settings,
            )),
        })
    }
}

fn of_newer_release(task: &Task) -> Error {
    Error::input(format!(
        "this release does not know what that task was asked to do: resume it with magicount {}",
        task.computer.release.escape_debug()
    ))
}
