//! The state of one process in a run.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use rangemap::RangeInclusiveSet;
use serde::Serialize;

use crate::results::unfinished::{Unfinished, work_of};
use crate::store::{Computer, SILENT_AFTER, Store, StoredRun, Task, TaskKind};
use crate::text::words::{printable, shell_word};
use crate::text::{Message, Remedy, Vocabulary, message};

/// How a task is doing, or a whole run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum State {
    /// It has saved in the last 30 seconds, and has not ended.
    Running,
    /// It never ended, and has not saved for 30 seconds or its process is known to be gone.
    Silent,
    /// It saved and ended early, on a signal or a failure, or as a count that ran out of time.
    Stopped,
    /// It got to one of its stops.
    Finished,
}

/// One process that has worked on a run.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TaskStatus {
    /// What [`SavedTask`](crate::SavedTask) finds it by. It stays when the task is resumed.
    pub id: String,
    /// How it is doing.
    pub state: State,
    /// Its release and its machine. Until it has ended, that has the host's name and not its label.
    #[serde(flatten)]
    pub computer: Computer,
    /// Its process's number on that host.
    pub pid: u32,
    /// Its Slurm job, such as `4711`, or `4711_3` in an array.
    pub slurm_job: Option<String>,
    /// The name of its sampler, or in a comparison that of the last one.
    pub sampler: String,
    /// Its seeds, such as `1..8,11`. For a count they are the numbers of its shards, if it has any.
    pub seeds: Option<String>,
    /// The time since its last save.
    pub seconds_since_save: f64,
    /// The trials that its seeds have, or the finished parts of a count.
    pub trials: u64,
    /// Its present speed, while it runs and once that is known.
    pub trials_per_second: Option<f64>,
    /// For a task that is silent or stopped, what restarts it.
    pub restart: Option<String>,
    /// Whether that names a file of hits, whose folder is not known.
    #[serde(skip)]
    pub(crate) has_hit_file: bool,
    /// The share of its seeds that no later running task runs too.
    #[serde(skip)]
    pub(super) own_share: f64,
}

/// The run's tasks in the order of their seeds, without the finished ones whose seeds others have
/// taken over.
pub(super) fn current_tasks<'a>(
    path: &Path,
    store: &Store,
    stored_run: &'a StoredRun,
    dead: &BTreeSet<String>,
    vocabulary: Vocabulary,
) -> Vec<(&'a Task, TaskStatus)> {
    let unfinished = Unfinished::all(stored_run);
    let unfinished = BTreeSet::from_iter(unfinished.iter().map(|each| &each.task.id));
    let tasks = stored_run.latest_attempts().map(|task| {
        let seconds_since_save = store.seconds_since_save(task);
        // A count that has had its time still has parts left.
        let is_done = !unfinished.contains(&task.id) && task.kind != TaskKind::Count;
        let state = match task.finished {
            None if seconds_since_save < SILENT_AFTER && !dead.contains(&task.id) => State::Running,
            Some(true) => State::Finished,
            _ if is_done => State::Finished,
            Some(false) => State::Stopped,
            None => State::Silent,
        };
        let needs_restart = matches!(state, State::Silent | State::Stopped);
        let hit_file = task.request.hit_file().map(|name| next_hit_file(name, task, stored_run));
        let status = TaskStatus {
            id: task.first_id().into(),
            has_hit_file: hit_file.is_some(),
            own_share: 1.0,
            state,
            computer: Computer { host: task.host().into(), ..Computer::clone(&task.computer) },
            pid: task.pid,
            slurm_job: task.slurm_job.clone(),
            sampler: task.workload.to_string(),
            seeds: (task.request.shards() != Some(1)).then(|| task.seed_list()),
            seconds_since_save,
            trials: task.trials,
            trials_per_second: Some(task.trials_per_second)
                .filter(|&speed| state == State::Running && speed > 0.0),
            restart: needs_restart
                .then(|| restart(task, path, hit_file.as_deref()).worded(vocabulary)),
        };
        (task, status)
    });
    let mut tasks = Vec::from_iter(tasks);
    tasks.sort_unstable_by_key(|(task, status)| {
        (status.state != State::Running, std::cmp::Reverse(task.started))
    });

    // The running tasks come first, and then the latest. Each of them claims its seeds.
    let mut claimed = BTreeMap::<_, RangeInclusiveSet<u64>>::new();
    tasks.retain_mut(|(task, status)| {
        let work = work_of(task, stored_run);
        let is_first = !claimed.contains_key(&work);
        let claimed = claimed.entry(work).or_default();
        let own = number_in(task.seeds.iter().flat_map(|run| claimed.gaps(run)));
        if !task.seeds.is_empty() {
            status.own_share = own / number_in(task.seeds.iter().cloned());
        }
        claimed.extend(task.seeds.iter().cloned());
        is_first || own > 0.0 || status.state == State::Running || unfinished.contains(&task.id)
    });
    tasks.sort_unstable_by_key(|(task, _)| {
        (task.seeds.first().map(|run| *run.start()), task.started)
    });
    tasks
}

fn number_in(runs: impl Iterator<Item = RangeInclusive<u64>>) -> f64 {
    runs.map(|run| (run.end() - run.start()) as f64 + 1.0).sum()
}

/// Where a task's further hits go. A file holds one sampler, so a retired one's needs another.
fn next_hit_file(name: &Path, task: &Task, run: &StoredRun) -> PathBuf {
    match run.spec(&task.workload).filter(|spec| spec.is_retired()) {
        Some(spec) => name.with_extension(format!("v{}.csv", spec.latest().version)),
        None => name.into(),
    }
}

/// The command that does what a task had left.
fn restart(task: &Task, path: &Path, hit_file: Option<&Path>) -> Message {
    let directory = shell_word(path);
    let id = shell_word(Path::new(&printable(task.first_id())));
    let hits = hit_file.map(|name| message!(" ", Remedy::TrialsOut, " ", shell_word(name)));
    message!(Remedy::TaskIn, " {directory} ", Remedy::Task, " {id}", hits.unwrap_or_default())
}
