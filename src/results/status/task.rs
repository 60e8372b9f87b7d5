//! The state of one process in a run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rangemap::RangeInclusiveSet;
use serde::Serialize;

use crate::results::retired::successor;
use crate::store::{Computer, JsonText, Store, StoredRun, Task, TaskKind, timestamp};
use crate::text::words::{printable, shell_word};
use crate::text::{Message, Remedy, Vocabulary, message};

/// A task that has not saved for this many seconds is silent.
pub(super) const SILENT_AFTER: f64 = 30.0;

/// A time that lies more seconds than this in the future is from a wrong clock.
const MAX_SECONDS_AHEAD: f64 = 5.0;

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
    /// Its release and its machine.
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
}

pub(super) fn seconds_since(timestamp_then: u64, now: SystemTime) -> f64 {
    (timestamp(now) as f64 - timestamp_then as f64) / 1e3
}

/// Two clocks have timed a save: the task's own, and that of the file system. The later time
/// counts, unless it lies in the future. So one wrong clock can neither silence a task nor keep it
/// alive. The age is that at the start of the reading, so a slow one silences nobody.
fn seconds_since_save(task: &Task, store: &Store) -> f64 {
    let age = |time: u64| seconds_since(time, store.read_at()).max(0.0);
    let is_believable = |time: &u64| seconds_since(*time, SystemTime::now()) >= -MAX_SECONDS_AHEAD;
    if task.finished.is_some() || is_believable(&task.saved) && age(task.saved) < SILENT_AFTER {
        return age(task.saved);
    }
    let times = [Some(task.saved), store.file_time_of(task).map(timestamp)];
    times.into_iter().flatten().filter(is_believable).max().map_or(0.0, age)
}

/// The run's tasks in the order of their seeds, without those whose seeds others have taken over.
pub(super) fn current_tasks<'a>(
    path: &Path,
    store: &Store,
    stored_run: &'a StoredRun,
    dead: &BTreeSet<String>,
    vocabulary: Vocabulary,
) -> Vec<(&'a Task, TaskStatus)> {
    let tasks = stored_run.latest_attempts().map(|task| {
        let seconds_since_save = seconds_since_save(task, store);
        let state = match task.finished {
            Some(true) => State::Finished,
            Some(false) => State::Stopped,
            None if seconds_since_save < SILENT_AFTER && !dead.contains(&task.id) => State::Running,
            None => State::Silent,
        };
        let needs_restart = matches!(state, State::Silent | State::Stopped);
        let hit_file = task.request.hit_file().map(|name| next_hit_file(name, task, stored_run));
        let status = TaskStatus {
            id: task.first_id().into(),
            has_hit_file: hit_file.is_some(),
            state,
            computer: Computer::clone(&task.computer),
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
    tasks.retain(|(task, status)| {
        // Only the same comparison can take over from another.
        let work = match task.kind {
            TaskKind::Compare => (None, Some(JsonText::of(&task.request))),
            _ => (Some(successor(&task.workload, stored_run)), None),
        };
        let is_first = !claimed.contains_key(&work);
        let claimed = claimed.entry(work).or_default();
        let has_own_seeds =
            is_first || task.seeds.iter().any(|run| claimed.gaps(run).next().is_some());
        claimed.extend(task.seeds.iter().cloned());
        has_own_seeds || status.state == State::Running
    });
    tasks.sort_unstable_by_key(|(task, _)| {
        (task.seeds.first().map(|run| *run.start()), task.started)
    });
    tasks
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
