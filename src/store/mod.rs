//! The run directory, which many processes on many hosts can write to without locks. Problems and
//! workloads are only names here, and the shards of a count are filed as seeds are.
//!
//! Files never change. A process saves by writing a new one. It deletes a file only when each of
//! its records is in a file that the process has synced since, or has been superseded by a longer
//! record. So every record is on the disk at every moment, and a reader that sees a file vanish
//! need only list the directory again.

mod checksum;
mod disk;
mod format;
mod ledger;
mod merge;
mod name;
mod process;
mod scan;
mod task;
#[cfg(test)]
mod tests;
mod writer;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::run::{Stops, WorkloadName};
use crate::text::{Remedy, message};
use ledger::Key;
pub(crate) use ledger::{Ledger, Record};
pub(crate) use merge::{Merge, Overlap, for_each_store};
use scan::Scan;
pub use task::Computer;
pub(crate) use task::{Opaque, Task, TaskKind, TaskStart, seed_list, timestamp};
use task::{OwnTask, Tasks, add_tasks};
use writer::Writer;

/// What a run counts.
#[derive(Clone, Debug)]
pub(crate) struct StoredProblem {
    pub key: String,
    /// The whole problem as text, where its key is only a hash.
    pub definition: Option<String>,
}

/// The last job of one workload, whose stopping rule a later job may reuse.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LastJob {
    /// Milliseconds since 1970. It is raised above that of every earlier job, in case the hosts'
    /// clocks differ.
    pub started: u64,
    #[serde(rename = "sampler")]
    pub workload: WorkloadName,
    pub stops: Stops,
}

/// All that is stored about one problem.
#[derive(Debug)]
pub(crate) struct StoredRun {
    pub problem: StoredProblem,
    pub ledger: Ledger,
    /// One for each workload, the latest last.
    pub jobs: Vec<LastJob>,
    /// The processes that have worked on it, by their ids. Releases before 0.3.0 recorded none.
    pub tasks: Tasks,
}

impl StoredRun {
    /// Each task once, as its latest attempt.
    pub fn latest_attempts(&self) -> impl Iterator<Item = &Task> {
        let mut latest = BTreeMap::<&str, &Task>::new();
        for task in self.tasks.values().map(Box::as_ref) {
            let known = latest.entry(task.first_id()).or_insert(task);
            if task.saves > known.saves {
                *known = task;
            }
        }
        latest.into_values()
    }

    /// The time for a job or a task that starts now.
    fn next_start(&self) -> u64 {
        let jobs = self.jobs.iter().map(|job| job.started);
        let last = jobs.chain(self.tasks.values().map(|task| task.started)).max();
        last.map_or(0, |last| last.saturating_add(1)).max(timestamp(SystemTime::now()))
    }
}

/// The stored runs, by their problems' keys.
type StoredRuns = BTreeMap<String, StoredRun>;

fn stored_run_for<'a>(
    stored_runs: &'a mut StoredRuns,
    problem: &StoredProblem,
) -> &'a mut StoredRun {
    let new = || StoredRun {
        problem: problem.clone(),
        ledger: Ledger::default(),
        jobs: Vec::new(),
        tasks: BTreeMap::new(),
    };
    stored_runs.entry(problem.key.clone()).or_insert_with(new)
}

/// Keeps the latest job of each workload.
fn add_jobs(jobs: &mut Vec<LastJob>, more: &[LastJob]) {
    for job in more {
        if !jobs.iter().any(|known| known.workload == job.workload && known.started >= job.started)
        {
            jobs.retain(|known| known.workload != job.workload);
            jobs.insert(jobs.partition_point(|known| known.started <= job.started), job.clone());
        }
    }
}

/// A file that has been read or written.
#[derive(Debug, Default)]
struct File {
    /// The key of its problem, if that is known.
    problem: Option<String>,
    keys: Vec<Key>,
    jobs: Vec<LastJob>,
    /// That of its writer comes first.
    tasks: Vec<Task>,
    state: FileState,
}

#[derive(Debug, Default, PartialEq)]
enum FileState {
    /// It is undamaged and ours, so a later file may replace it.
    Sound,
    /// It has a name that we did not give it, so it is never deleted.
    #[default]
    Foreign,
    /// It holds more than this release can read, so it must stay as it is.
    Newer(String),
    /// It cannot be used whole. The message says why.
    Faulty(String),
}

#[derive(Debug, Default)]
pub(crate) struct Store {
    /// Empty for a run that is not kept, whose store is only in memory.
    path: PathBuf,
    /// The working directory when it was opened. Paths are kept as the user wrote them, for
    /// messages, and are [fixed](Self::fixed) for each use.
    base: PathBuf,
    /// One, unless processes with different problems started together, or files were copied in.
    stored_runs: StoredRuns,
    files: BTreeMap<Arc<Path>, File>,
    scan: Scan,
    writer: Option<Writer>,
    task: Option<OwnTask>,
    abridges: Option<Abridges>,
}

/// Picks the workloads of which a reader needs only the latest record of each stream. A store that
/// is opened with this takes a fraction of the memory, and is never written to.
pub(crate) type Abridges = fn(&WorkloadName) -> bool;

impl Store {
    /// Reads a directory, which need not exist yet. Nothing is written.
    ///
    /// With no seeds it reads every file. With some seeds it reads every file that may hold them,
    /// and as many of the others as it can in a moment.
    pub fn open(path: &Path, seeds: &[u64]) -> Result<Self, Error> {
        Self::open_with(path, seeds, None)
    }

    fn open_with(path: &Path, seeds: &[u64], abridges: Option<Abridges>) -> Result<Self, Error> {
        if path.as_os_str().is_empty() {
            return Err(Error::input("the run directory's name is empty: give a path"));
        }
        let mut store = Self { path: path.into(), abridges, ..Self::in_memory() };
        store.refresh(seeds)?;
        Ok(store)
    }

    /// A store for a run that is not saved.
    pub fn in_memory() -> Self {
        Self { base: std::env::current_dir().unwrap_or_default(), ..Self::default() }
    }

    /// What a path meant when the store was opened, wherever the process has moved since.
    pub fn fixed(&self, path: &Path) -> PathBuf {
        self.base.join(path)
    }

    /// Reads a directory that must hold a run.
    pub fn open_existing(path: &Path, seeds: &[u64]) -> Result<Self, Error> {
        Some(Self::open(path, seeds)?).filter(|store| !store.is_empty()).ok_or_else(|| no_run(path))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_on_disk(&self) -> bool {
        !self.path.as_os_str().is_empty()
    }

    /// Whether there is no file of ours, not even a damaged one.
    pub fn is_empty(&self) -> bool {
        self.stored_runs.is_empty()
            && self.files.values().all(|file| file.state == FileState::Foreign)
    }

    pub fn stored_runs(&self) -> impl Iterator<Item = &StoredRun> {
        self.stored_runs.values()
    }

    pub fn stored_run(&self, key: &str) -> Option<&StoredRun> {
        self.stored_runs.get(key)
    }

    /// The records of one problem, which may be none.
    pub fn ledger(&self, key: &str) -> &Ledger {
        static EMPTY: std::sync::LazyLock<Ledger> = std::sync::LazyLock::new(Ledger::default);
        self.stored_run(key).map_or(&EMPTY, |stored_run| &stored_run.ledger)
    }

    /// When the file of a task's latest save was written, by the clock of the file system.
    pub fn file_time_of(&self, task: &Task) -> Option<SystemTime> {
        disk::modified(&self.fixed(task.source.as_ref()?))
    }

    /// When the reading began. A task may have saved again since, however long ago that is.
    pub fn read_at(&self) -> SystemTime {
        self.scan.began.unwrap_or_else(SystemTime::now)
    }

    /// Whether a path, however it is spelled, is one of the files that hold its work.
    pub fn has_file(&self, path: &Path) -> bool {
        let Ok(real) = fs::canonicalize(self.fixed(path)) else { return false };
        let own = self.path.join(real.file_name().unwrap_or_default());
        self.files.get(own.as_path()).is_some_and(|file| file.problem.is_some())
            && same_file::is_same_file(self.fixed(&own), real).unwrap_or(false)
    }

    /// When any of its files was last written.
    pub fn last_change(&self) -> Option<SystemTime> {
        let ours = self.files.iter().filter(|(_, file)| file.problem.is_some());
        ours.filter_map(|(path, _)| disk::modified(&self.fixed(path))).max()
    }

    fn damage(&self) -> impl Iterator<Item = &String> {
        self.files.values().filter_map(|file| match &file.state {
            FileState::Faulty(message) => Some(message),
            _ => None,
        })
    }

    /// The damaged files and the contradictions, each named.
    pub fn faults(&self) -> impl Iterator<Item = Error> {
        let disputes =
            self.stored_runs().flat_map(|stored_run| stored_run.ledger.disputes.values());
        self.damage().cloned().map(Error::failure).chain(disputes.cloned().map(Error::failure))
    }

    /// The files of a later release, each with a warning that names it.
    pub fn newer_files(&self) -> impl Iterator<Item = (&Path, &String)> {
        self.files.iter().filter_map(|(path, file)| match &file.state {
            FileState::Newer(message) => Some((&**path, message)),
            _ => None,
        })
    }

    /// Fails if records of this problem contradict each other. A save could then replace the file
    /// that holds one side of the evidence.
    pub fn check_undisputed(&self, key: &str) -> Result<(), Error> {
        let mut disputes = self.ledger(key).disputes.values();
        disputes.next().map_or(Ok(()), |first| Err(Error::failure(first.clone())))
    }

    /// Makes the directory if it is not there, unless it has vanished since this store wrote to it.
    pub fn create(&self) -> Result<(), Error> {
        let create = || {
            let path = std::path::absolute(self.fixed(&self.path))?;
            let new_levels = path.ancestors().take_while(|level| !level.exists()).count();
            fs::create_dir_all(&path)?;
            path.ancestors().skip(1).take(new_levels).try_for_each(disk::sync_directory)
        };
        if self.is_on_disk() && self.writer.is_none() {
            create().map_err(|error| self.unusable(&error))
        } else {
            Ok(())
        }
    }

    fn unusable(&self, error: &io::Error) -> Error {
        let path = self.path.display();
        let message =
            format!("cannot use {path} as a run directory ({error}): choose another path");
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Error::failure(message),
            _ => Error::input(message),
        }
    }
}

fn no_run(path: &Path) -> Error {
    let cause = if path.exists() { "holds no run" } else { "does not exist" };
    let path = path.display();
    Error::input(message!(
        "{path} {cause}: name a directory that an estimate was kept in with ",
        Remedy::Directory
    ))
}
