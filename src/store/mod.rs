//! The run directory, which many processes on many hosts can write to without locks. The shards
//! of a count are filed as seeds are.
//!
//! Files never change. A process saves by writing a new one. It deletes a file only when each of
//! its records is in a file that the process has synced since, or has been superseded by a longer
//! record. So every record is on the disk at every moment, and a reader that sees a file vanish
//! need only list the directory again.

mod checksum;
mod disk;
mod earlier;
mod format;
mod ledger;
mod liveness;
mod merge;
mod name;
mod process;
mod request;
mod scan;
mod stored_run;
mod task;
#[cfg(test)]
mod tests;
mod writer;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, io};

use crate::Error;
use crate::engine::WorkloadName;
use crate::figure::Problem;
use crate::methods::CountName;
use crate::text::words::quoted;
use crate::text::{Remedy, message};
pub(crate) use disk::sync;
use ledger::Key;
pub(crate) use ledger::{Ledger, Record};
pub(crate) use liveness::{SILENT_AFTER, is_requeued, seconds_since};
pub(crate) use merge::{Merge, Overlap, for_each_store};
use name::FileKind;
pub(crate) use request::{Asked, Entrant, JsonText, Request, TaskKind};
use scan::Scan;
pub(crate) use stored_run::{MEAN_PREFIX, StoredRun, WorkloadKind};
pub use task::Computer;
use task::{OwnTask, Tasks, add_tasks};
pub(crate) use task::{Task, TaskStart, seed_list, timestamp};
use writer::Writer;

/// The stored runs, by their problems' keys.
type StoredRuns = BTreeMap<String, StoredRun>;

/// A file that has been read or written.
#[derive(Debug, Default)]
struct File {
    /// The key of its problem, if that is known.
    problem: Option<String>,
    keys: Vec<Key>,
    jobs: Vec<earlier::Job>,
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
    /// That is for messages. This is what it meant when the store was opened, wherever the process has
    /// moved since.
    absolute: PathBuf,
    /// One, unless processes with different problems started together, or files were copied in.
    stored_runs: StoredRuns,
    files: BTreeMap<Arc<Path>, File>,
    scan: Scan,
    writer: Option<Writer>,
    task: Option<OwnTask>,
    detail: Detail,
}

/// The records that a reader needs. Without all of them a store takes a fraction of the memory, and
/// is never written to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Detail {
    #[default]
    All,
    /// Of a count, only the latest record of each shard.
    AllOfSamplers,
    /// Only the latest record of each stream.
    Latest,
}

impl Detail {
    fn abridges(self, workload: &WorkloadName) -> bool {
        self == Self::Latest || self == Self::AllOfSamplers && CountName::is_count(workload)
    }
}

impl Store {
    /// Reads a directory, which need not exist yet. Nothing is written.
    ///
    /// With no seeds it reads every file. With some seeds it reads every file that may hold them,
    /// and as many of the others as it can in a moment.
    pub fn open(path: &Path, seeds: &[u64]) -> Result<Self, Error> {
        Self::open_with(path, seeds, Detail::All)
    }

    fn open_with(path: &Path, seeds: &[u64], detail: Detail) -> Result<Self, Error> {
        let mut store = Self::unread(path, detail)?;
        store.refresh(seeds)?;
        Ok(store)
    }

    /// Reads one file of a run directory.
    fn of_file(path: &Path, detail: Detail) -> Result<Self, Error> {
        let mut store = Self::unread(path, detail)?;
        store.absolute.pop();
        let kind = FileKind::of(path).unwrap_or(FileKind::Unknown);
        store.add_file(path, kind, scan::read(path, kind, detail))?;
        Ok(store)
    }

    fn unread(path: &Path, detail: Detail) -> Result<Self, Error> {
        if path.as_os_str().is_empty() {
            return Err(Error::input("the run directory's name is empty: give a path"));
        }
        let store = Self { path: path.into(), detail, ..Self::default() };
        Ok(Self {
            absolute: std::path::absolute(path).map_err(|error| store.unusable(&error))?,
            ..store
        })
    }

    /// A store for a run that is not saved.
    pub fn in_memory() -> Self {
        Self::default()
    }

    /// Where one of its files is.
    fn locate(&self, file: &Path) -> PathBuf {
        self.absolute.join(file.file_name().unwrap_or_default())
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

    pub fn stored_run(&self, problem: &Problem) -> Option<&StoredRun> {
        self.stored_runs.get(&problem.key())
    }

    /// The run on a problem, which is empty if the directory has none.
    pub fn run_on(&mut self, problem: &Problem) -> &StoredRun {
        let run = self.stored_runs.entry(problem.key());
        let run = run.or_insert_with(|| StoredRun::new(problem.clone()));
        // A figure may have been given another name.
        run.problem = problem.clone();
        run
    }

    /// What its files count, in words, leaving out one problem.
    pub fn problems_besides(&self, problem: Option<&Problem>) -> String {
        let mut keys = BTreeSet::from_iter(self.files.values().flat_map(|file| &file.problem));
        problem.inspect(|problem| _ = keys.remove(&problem.key()));
        let names = keys.into_iter().map(|key| match self.stored_runs.get(key) {
            Some(run) => run.problem.to_string(),
            None => format!("{}, of a newer release", quoted(key)),
        });
        Vec::from_iter(names).join(" and on ")
    }

    /// Refuses a problem that cannot go on in this directory.
    pub fn check_problem(&self, problem: &Problem) -> Result<(), Error> {
        let others = self.problems_besides(Some(problem));
        match self.stored_run(problem) {
            Some(run) => check_undisputed(run),
            None if others.is_empty() => Ok(()),
            None => {
                let changed = if problem.as_figure().is_some() { " as it is now" } else { "" };
                Err(Error::input(format!(
                    "{} holds a run on {others}, not on {problem}{changed}: choose another directory",
                    self.path.display(),
                )))
            }
        }
    }

    /// When the reading began. A task may have saved again since, however long ago that is.
    pub fn read_at(&self) -> SystemTime {
        self.scan.began.unwrap_or_else(SystemTime::now)
    }

    /// When any of its files was last written.
    pub fn last_change(&self) -> Option<SystemTime> {
        let ours = self.files.iter().filter(|(_, file)| file.problem.is_some());
        ours.filter_map(|(path, _)| disk::modified(&self.locate(path))).max()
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

    /// Makes the directory if it is not there, unless it has vanished since this store wrote to it.
    pub fn create(&self) -> Result<(), Error> {
        let create = || {
            let path = &self.absolute;
            let new_levels = path.ancestors().take_while(|level| !level.exists()).count();
            fs::create_dir_all(path)?;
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

/// Fails if records contradict each other. A save could then replace the file that holds one side
/// of the evidence.
fn check_undisputed(run: &StoredRun) -> Result<(), Error> {
    run.ledger.disputes.values().next().map_or(Ok(()), |first| Err(Error::failure(first.clone())))
}

fn no_run(path: &Path) -> Error {
    let cause = if path.exists() { "holds no run" } else { "does not exist" };
    let path = path.display();
    Error::input(message!(
        "{path} {cause}: name a directory that an estimate was kept in with ",
        Remedy::Directory
    ))
}
