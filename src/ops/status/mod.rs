//! How saved runs are going, and which of their tasks have died.

mod run;
mod task;

use std::path::PathBuf;

use serde::Serialize;

use crate::Error;
use crate::ops::stored;
use crate::store::for_each_store;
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
    /// What is damaged, or was written by a later release.
    pub warnings: Vec<String>,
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
        let read = for_each_store(&paths, &mut |path, store| {
            warnings.extend(store.faults().map(|fault| fault.message().worded(vocabulary)));
            warnings.extend(store.newer_files().map(|(_, warning)| warning.clone()));
            for stored_run in store.stored_runs() {
                match stored::problem(stored_run) {
                    Ok(problem) => runs.push(RunStatus::new(path, &store, &problem, vocabulary)),
                    Err(newer) => warnings.push(newer),
                }
            }
        });
        read.map_err(|error| error.worded(vocabulary))?;
        Ok(Self { runs, warnings })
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
