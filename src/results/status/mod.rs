//! How saved runs are going, and which of their tasks have died.

mod run;
mod task;

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;

use crate::Error;
use crate::results::Findings;
use crate::store::{Detail, Merge, Store, for_each_store};
use crate::text::Vocabulary;
pub use run::RunStatus;
pub use task::{State, TaskStatus};

/// The state of some run directories at one moment.
///
/// ```
/// use magicount::{Class, Job, State, Status};
///
/// let directory = tempfile::tempdir().expect("a scratch directory");
/// Job::new(5, Class::Magic).trials(300).directory(directory.path()).run()?;
/// assert_eq!(Status::read([directory.path()])?.runs[0].state, Some(State::Finished));
/// # Ok::<(), magicount::Error>(())
/// ```
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Status {
    /// One for each problem in each directory.
    pub runs: Vec<RunStatus>,
    /// What is damaged or wrong, or was written by a later release.
    pub warnings: Vec<String>,
    /// Those of the warnings that make a [`Report`](crate::Report) fail too: damaged files, and
    /// results that contradict each other or a published exact count.
    pub faults: Vec<String>,
}

impl Status {
    /// Reads run directories, or folders that hold some. Nothing is written.
    pub fn read(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Result<Self, Error> {
        Self::read_with(paths, Vocabulary::default())
    }

    /// The same, with these words for the remedies in errors, warnings and commands.
    pub fn read_with(
        paths: impl IntoIterator<Item = impl Into<PathBuf>>,
        vocabulary: Vocabulary,
    ) -> Result<Self, Error> {
        let paths: Vec<PathBuf> = paths.into_iter().map(Into::into).collect();
        let mut runs = Vec::new();
        let mut warnings = Vec::new();
        let mut merge = Merge::default();
        let read = for_each_store(&paths, Detail::Latest, &mut |path, mut store| {
            let dead = dead_tasks(&mut store);
            warnings.extend(store.newer_files().map(|(_, warning)| warning.clone()));
            runs.extend(
                store.stored_runs().map(|run| RunStatus::new(path, &store, run, &dead, vocabulary)),
            );
            merge.add(store);
        });
        read.map_err(|error| error.worded(vocabulary))?;

        warnings.extend(runs.iter().filter_map(RunStatus::overlap));
        // Shards in different directories may contradict each other too.
        merge.settle();
        let mut faults =
            Vec::from_iter(merge.faults.drain(..).map(|fault| fault.message().worded(vocabulary)));
        let disputes = merge.stored_runs.values().flat_map(Findings::disputes_in);
        faults.extend(disputes.map(|dispute| dispute.worded(vocabulary)));
        warnings.extend_from_slice(&faults);
        Ok(Self { runs, warnings, faults })
    }

    /// Whether any task has fallen silent.
    pub fn has_silent_task(&self) -> bool {
        self.runs.iter().flat_map(|run| &run.tasks).any(|task| task.state == State::Silent)
    }

    /// Whether any run is going on, or may be.
    pub fn is_active(&self) -> bool {
        self.runs.iter().any(RunStatus::is_active)
    }
}

/// The ids of the tasks whose processes are known to be gone.
fn dead_tasks(store: &mut Store) -> BTreeSet<String> {
    let tasks = store.stored_runs().flat_map(|run| run.tasks.values());
    let dead =
        BTreeSet::from_iter(tasks.filter(|task| task.has_died()).map(|task| task.id.clone()));
    // One may have ended in good order since its file was read, and its last save would say so.
    let is_known = dead.is_empty() || store.is_on_disk() && store.refresh(&[]).is_ok();
    if is_known { dead } else { BTreeSet::new() }
}
