//! The state of one process in a run.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::SystemTime;

use rangemap::RangeInclusiveSet;
use serde::Serialize;

use crate::figure::Problem;
use crate::methods::{Method, Origin, Spec};
use crate::ops::stored;
use crate::ops::warning::method_choice;
use crate::run::{CountName, Stops};
use crate::sampler::Device;
use crate::store::{Computer, Store, StoredRun, Task, TaskKind, timestamp};
use crate::text::words::shell_word;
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
    /// It has not saved for 30 seconds, and never ended.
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
}

pub(super) fn seconds_since(timestamp_then: u64) -> f64 {
    (timestamp(SystemTime::now()) as f64 - timestamp_then as f64) / 1e3
}

/// Two clocks have timed a save: the task's own, and that of the file system. The later time
/// counts, unless it lies in the future. So one wrong clock can neither silence a task nor keep it
/// alive.
fn seconds_since_save(task: &Task, store: &Store) -> f64 {
    let own = seconds_since(task.saved);
    if (-MAX_SECONDS_AHEAD..SILENT_AFTER).contains(&own) || task.finished.is_some() {
        return own.max(0.0);
    }
    let times = [Some(own), store.file_time_of(task).map(|time| seconds_since(timestamp(time)))];
    let believable = times.into_iter().flatten().filter(|&seconds| seconds >= -MAX_SECONDS_AHEAD);
    believable.reduce(f64::min).unwrap_or(0.0).max(0.0)
}

/// The run's tasks in the order of their seeds, without those whose seeds others have taken over.
pub(super) fn current_tasks<'a>(
    path: &Path,
    store: &'a Store,
    problem: &Problem,
    vocabulary: Vocabulary,
) -> Vec<(&'a Task, TaskStatus)> {
    let stored_run = store.stored_run(&problem.key()).expect("the problem is this store's");
    let tasks = stored_run.tasks.values().map(|task| {
        let seconds_since_save = seconds_since_save(task, store);
        let state = match task.finished {
            Some(true) => State::Finished,
            Some(false) => State::Stopped,
            None if seconds_since_save < SILENT_AFTER => State::Running,
            None => State::Silent,
        };
        let needs_restart = matches!(state, State::Silent | State::Stopped);
        let status = TaskStatus {
            state,
            computer: task.computer.clone(),
            pid: task.pid,
            slurm_job: task.slurm_job.clone(),
            sampler: task.workload.to_string(),
            seeds: (shards_of(task, problem) != Some(1)).then(|| task.seed_list()),
            seconds_since_save,
            trials: task.trials,
            trials_per_second: Some(task.trials_per_second)
                .filter(|&speed| state == State::Running && speed > 0.0),
            restart: needs_restart
                .then(|| restart(task, path, problem, stored_run).worded(vocabulary)),
        };
        (task, status)
    });
    let mut tasks = Vec::from_iter(tasks);
    tasks.sort_by_key(|(task, status)| {
        (status.state != State::Running, std::cmp::Reverse(task.started))
    });

    // The running tasks come first, and then the latest. Each of them claims its seeds.
    let mut claimed = BTreeMap::<_, RangeInclusiveSet<u64>>::new();
    tasks.retain(|(task, status)| {
        let sampler = Some(&task.workload).filter(|_| task.kind != TaskKind::Compare);
        let claimed = claimed.entry(sampler).or_default();
        let has_own_seeds = task.seeds.iter().any(|run| claimed.gaps(run).next().is_some());
        claimed.extend(task.seeds.iter().cloned());
        has_own_seeds || status.state == State::Running
    });
    tasks.sort_by_key(|(task, _)| (task.seeds.first().map(|run| *run.start()), task.started));
    tasks
}

fn shards_of(task: &Task, problem: &Problem) -> Option<u64> {
    CountName::parse(&task.workload, problem).map(|name| name.shards)
}

/// The command that goes on with a task's work.
fn restart(task: &Task, path: &Path, problem: &Problem, stored_run: &StoredRun) -> Message {
    let (directory, seeds) = (shell_word(path), task.seed_list());
    let spec = |name| Origin::of(name, problem).spec().cloned();
    let samplers = Vec::from_iter(stored::samplers(&stored_run.ledger, problem).filter_map(spec));
    match (task.kind, spec(&task.workload)) {
        (TaskKind::Estimate, Some(own)) => {
            let last_job = stored_run.jobs.iter().find(|job| job.workload == task.workload);
            let is_alone = stored_run.jobs.len() == 1;
            let sampler = if is_alone { message!() } else { choice_of(&own, &samplers) };
            let stops = stops_of(
                Some(task.stops).filter(|&stops| last_job.is_none_or(|job| job.stops != stops)),
            );
            message!(Remedy::ResumeIn, " {directory} ", Remedy::Seeds, " {seeds}", sampler, stops)
        }
        (TaskKind::Compare, _) => {
            let entrants =
                samplers.iter().map(|spec| spec.method).filter(|&method| method != Method::Series);
            let entrants = String::from_iter(entrants.map(|method| format!(" {}", method.label())));
            message!(Remedy::CompareIn, " {directory}{entrants}", stops_of(Some(task.stops)))
        }
        _ => match (shards_of(task, problem), seeds.parse::<u64>()) {
            (Some(of @ 2..), Ok(shard)) => {
                message!(Remedy::CountIn, " {directory} ", Remedy::Shard, " {shard}/{of}")
            }
            _ => message!(Remedy::ResumeIn, " {directory}"),
        },
    }
}

/// The settings that pick one of a directory's samplers.
fn choice_of(own: &Spec, all: &[Spec]) -> Message {
    let mut choice = message!(" ", method_choice(own.method));
    if all.iter().any(|other| other.method == own.method && other != own) {
        let device = if own.device == Device::Gpu { Remedy::Gpu } else { Remedy::Cpu };
        choice = message!(
            choice,
            " ",
            device,
            " ",
            Remedy::SamplerVersion,
            " ",
            own.version.to_string()
        );
    }
    choice
}

fn stops_of(stops: Option<Stops>) -> Message {
    let Stops { trials, seconds, precision } = stops.unwrap_or_default();
    let stops = [
        trials.map(|trials| message!(" ", Remedy::Trials, " {trials}")),
        seconds.map(|seconds| message!(" ", Remedy::EstimateTime, " {seconds}s")),
        precision.map(|precision| message!(" ", Remedy::Precision, " {precision:e}")),
    ];
    stops.into_iter().flatten().fold(message!(), |all, stop| all + stop)
}
