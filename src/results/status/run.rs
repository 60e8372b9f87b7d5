//! The state of one run: its estimate, its progress and its tasks.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

use super::task::{State, TaskStatus, current_tasks};
use crate::engine::{RuleSource, StoppingRule, Stops, WorkloadName};
use crate::results::{Findings, Predecessors, SavedCount, SavedMean};
use crate::store::{
    Asked, SILENT_AFTER, Store, StoredRun, Task, TaskKind, seconds_since, timestamp,
};
use crate::text::Vocabulary;
use crate::text::words::printable;

/// How one run is going. What cannot be known is `None`.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct RunStatus {
    /// Its directory.
    #[serde(serialize_with = "as_text")]
    pub path: PathBuf,
    /// `Running` if any task is, and else the worst state of a task. Of a run that
    /// records no tasks it is known only when that is finished.
    pub state: Option<State>,
    /// What is saved so far.
    #[serde(flatten)]
    pub findings: Findings,
    pub(crate) stopping_rule: Option<StoppingRule>,
    /// The share that is done of what its tasks were asked for, from 0 to 1.
    pub share_done: Option<f64>,
    /// The speed of all its running tasks together, in trials or in the parts of a count.
    pub trials_per_second: Option<f64>,
    /// The time until its running tasks end.
    pub seconds_left: Option<f64>,
    /// The time since anything was saved.
    pub seconds_since_save: Option<f64>,
    /// For a count, the number of its shards that no task has begun.
    pub missing_shards: Option<u64>,
    /// Those shards, and the number of all.
    #[serde(skip)]
    pub(crate) missing_runs: Vec<RangeInclusive<u64>>,
    #[serde(skip)]
    pub(crate) shards: u64,
    /// Its tasks, without those whose seeds a later task has taken over.
    pub tasks: Vec<TaskStatus>,
    #[serde(skip)]
    pub(crate) is_count: bool,
    /// The name of each saved mean, and its trials.
    #[serde(skip)]
    pub(crate) means: Vec<(String, u64)>,
}

fn as_text<S: Serializer>(path: &Path, out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(&path.display())
}

/// What the progress of a run's tasks is worked out from.
struct Progress<'a> {
    findings: &'a Findings,
    stored_run: &'a StoredRun,
    tasks: &'a [(&'a Task, TaskStatus)],
}

impl Progress<'_> {
    /// The trials that these seeds of a sampler have towards a goal for each, and those that they
    /// need.
    fn trials(
        &self,
        sampler: &WorkloadName,
        seeds: impl Iterator<Item = u64>,
        goal: u64,
    ) -> (f64, f64) {
        let ledger = &self.stored_run.ledger;
        let retired = Predecessors::of(sampler, self.stored_run);
        let done = |seed| {
            let own = ledger.head(sampler, seed).map_or(0, |head| head.trials());
            own.saturating_add(retired.trials(seed)).min(goal)
        };
        seeds.fold((0.0, 0.0), |(sum, all), seed| (sum + done(seed) as f64, all + goal as f64))
    }

    /// The share of the trials that a precision needs.
    fn share_of_precision(&self, precision: f64) -> Option<f64> {
        let summary = &self.findings.summary;
        Some(
            summary.cheapest_seconds
                / (summary.cheapest_seconds + summary.seconds_for(precision)?),
        )
    }

    /// The precision of a mean is not that of the count, so nothing here can tell how near it is.
    fn known_stops(task: &Task) -> Stops {
        Stops {
            precision: task.stops.precision.filter(|_| task.kind != TaskKind::Mean),
            ..task.stops
        }
    }

    /// How far some work has come towards the nearest of its stops.
    fn share_of(&self, trials: Option<(f64, f64)>, seconds: f64, stops: Stops) -> Option<f64> {
        let by_trials = trials.map(|(done, all)| done / all);
        let by_time = stops.seconds.map(|time| (seconds / time).min(1.0));
        let by_precision = stops.precision.and_then(|precision| self.share_of_precision(precision));
        let shares = [by_trials, by_time, by_precision].into_iter().flatten();
        shares.filter(|share| share.is_finite()).reduce(f64::max)
    }

    /// The trials that a task has towards its goal, and those that it needs.
    fn trials_of(&self, task: &Task) -> Option<(f64, f64)> {
        let goal = task.goal().filter(|_| task.kind != TaskKind::Compare)?;
        Some(self.trials(&task.workload, task.seeds(), goal))
    }

    /// The share of all that the tasks were asked for. Each weighs as much as the trials that it
    /// will have at its end, and one that has none yet as much as the largest.
    fn share_of_tasks(&self) -> Option<f64> {
        let mut shares = Vec::new();
        for (task, status) in self.tasks.iter().filter(|(task, _)| task.kind != TaskKind::Count) {
            let trials = self.trials_of(task);
            let unsaved =
                if status.state == State::Running { status.seconds_since_save } else { 0.0 };
            let share = match status.state {
                State::Finished => 1.0,
                _ => self.share_of(
                    trials,
                    task.credit + task.seconds + unsaved,
                    Self::known_stops(task),
                )?,
            };
            let done = trials.map_or(task.trials as f64, |(done, _)| done);
            let weight = Some(done / share).filter(|weight| weight.is_normal());
            shares.push((share, weight.or(trials.map(|(_, all)| all))));
        }
        let largest = shares.iter().filter_map(|(_, weight)| *weight).fold(1.0, f64::max);
        let weighted = shares.iter().map(|(share, weight)| (share, weight.unwrap_or(largest)));
        let (done, all) = weighted
            .fold((0.0, 0.0), |(done, all), (share, weight)| (done + share * weight, all + weight));
        (all > 0.0).then(|| done / all)
    }

    /// The share of what was asked, where no task says more.
    fn share_of_job(&self, job: &Asked) -> Option<f64> {
        let seeds = self.stored_run.ledger.heads(job.workload).map(|(seed, _)| seed);
        let trials = job.stops.trials.map(|goal| self.trials(job.workload, seeds, goal));
        self.share_of(trials, 0.0, Stops { seconds: None, ..job.stops })
    }

    /// The time to a running task's first stop. All the tasks work towards a precision together.
    fn seconds_left(&self, (task, status): &(&Task, TaskStatus)) -> Option<f64> {
        let by_time = task.stops.seconds.map(|seconds| seconds - task.credit - task.seconds);
        let by_trials = self
            .trials_of(task)
            .and_then(|(done, all)| Some((all - done) / status.trials_per_second?));
        let by_precision = task.stops.precision.and_then(|precision| {
            let own =
                &self.findings.samplers.iter().find(|found| found.name == task.workload)?.summary;
            // The trials of this sampler that are worth as much as all the work so far.
            let worth = own.trials as f64
                * (own.sampling_error? / self.findings.summary.sampling_error?).powi(2);
            Some(
                worth * (1.0 / self.share_of_precision(precision)? - 1.0)
                    / self.speed(Some(&task.workload))?,
            )
        });
        let known = [by_time, by_trials, by_precision]
            .into_iter()
            .flatten()
            .filter(|seconds| seconds.is_finite());
        known.reduce(f64::min).map(|seconds| (seconds - status.seconds_since_save).max(0.0))
    }

    fn speed(&self, sampler: Option<&WorkloadName>) -> Option<f64> {
        let own =
            self.tasks.iter().filter(|(task, _)| sampler.is_none_or(|name| *name == task.workload));
        own.filter_map(|(_, status)| Some(status.trials_per_second? * status.own_share))
            .reduce(|a, b| a + b)
    }
}

impl RunStatus {
    pub(super) fn new(
        path: &Path,
        store: &Store,
        stored_run: &StoredRun,
        dead: &BTreeSet<String>,
        vocabulary: Vocabulary,
    ) -> Self {
        let findings = Findings::of(stored_run, None, vocabulary);
        let tasks = current_tasks(path, store, stored_run, dead, vocabulary);
        let progress = Progress { findings: &findings, stored_run, tasks: &tasks };

        // The task that the run is described by: the latest of those that have work left, if any.
        let leading = tasks
            .iter()
            .max_by_key(|(task, status)| (status.state != State::Finished, task.started));
        let last_job = stored_run.history().pop();
        let job = leading.map(|(task, _)| (&task.workload, task.stops));
        let job = job.or(last_job.as_ref().map(|job| (job.workload, job.stops)));
        let is_count = job.is_some_and(|(name, _)| stored_run.is_count(name));
        let share_done = match findings.count.filter(|_| is_count) {
            Some(count) => Some(count.parts_done as f64 / count.parts as f64),
            None if tasks.is_empty() => last_job.and_then(|job| progress.share_of_job(&job)),
            None => progress.share_of_tasks(),
        };
        let count = SavedCount::furthest(SavedCount::all(stored_run));
        let missing = count.as_ref().map(SavedCount::missing_shards);

        let state = tasks.iter().map(|(_, status)| status.state).min();
        let state = match state.or((share_done >= Some(1.0)).then_some(State::Finished)) {
            Some(State::Finished) if missing.iter().flatten().next().is_some() => {
                Some(State::Stopped)
            }
            state => state,
        };
        let running = tasks.iter().filter(|(_, status)| status.state == State::Running);
        let times_left: Option<Vec<f64>> =
            running.map(|task| progress.seconds_left(task)).collect();
        let last_save = tasks.iter().map(|(_, status)| status.seconds_since_save).reduce(f64::min);
        let means = SavedMean::all(stored_run).into_iter();
        let means = means.map(|SavedMean { workload, subject, .. }| {
            let trials = stored_run.ledger.heads(&workload).map(|(_, head)| head.trials());
            (subject.name, trials.fold(0, u64::saturating_add))
        });
        let is_finished = state == Some(State::Finished);
        Self {
            path: path.into(),
            state,
            stopping_rule: job
                .filter(|_| !is_count)
                .map(|(_, stops)| StoppingRule { stops, source: RuleSource::Given }),
            share_done: if is_finished { Some(1.0) } else { share_done },
            trials_per_second: progress.speed(None),
            seconds_left: times_left
                .and_then(|all| all.into_iter().reduce(f64::max))
                .or(is_finished.then_some(0.0)),
            seconds_since_save: last_save.or_else(|| {
                Some(seconds_since(timestamp(store.last_change()?), store.read_at()).max(0.0))
            }),
            tasks: tasks.into_iter().map(|(_, status)| status).collect(),
            missing_shards: missing
                .as_ref()
                .map(|runs| runs.iter().map(|run| run.end() - run.start() + 1).sum()),
            missing_runs: missing.unwrap_or_default(),
            shards: count.map_or(1, |count| count.id.shards),
            findings,
            is_count,
            means: means.collect(),
        }
    }

    /// The warning for a running task that repeats another's trials.
    pub(super) fn overlap(&self) -> Option<String> {
        let task =
            self.tasks.iter().find(|task| task.state == State::Running && task.own_share < 1.0)?;
        Some(printable(&format!(
            "in {}, task {} runs seeds that another task is running too, and their trials count once: stop its process {} on {}",
            self.path.display(),
            task.id,
            task.pid,
            task.computer.host
        )))
    }

    pub(super) fn is_active(&self) -> bool {
        let has_changed = self.seconds_since_save.is_some_and(|seconds| seconds < SILENT_AFTER);
        self.state.map_or(has_changed, |state| state == State::Running)
    }
}
