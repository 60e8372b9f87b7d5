//! The state of one run: its estimate, its progress and its tasks.

use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

use super::task::{SILENT_AFTER, State, TaskStatus, current_tasks, seconds_since};
use crate::figure::Problem;
use crate::ops::Findings;
use crate::run::{CountName, RuleSource, StoppingRule, Stops, WorkloadName};
use crate::store::{Store, StoredRun, Task, TaskKind, timestamp};
use crate::text::Vocabulary;

/// How one run is going. What cannot be known is `None`.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct RunStatus {
    /// Its directory.
    #[serde(serialize_with = "as_text")]
    pub path: PathBuf,
    /// `Running` if any task is, and else the worst state of a task. Releases before 0.3.0 recorded
    /// no tasks, so of their runs it is known only when they are finished.
    pub state: Option<State>,
    /// What is saved so far.
    #[serde(flatten, serialize_with = "crate::ops::json::findings_in_brief")]
    pub findings: Findings,
    pub(crate) stopping_rule: Option<StoppingRule>,
    /// How far it has come towards the nearest of its stops, from 0 to 1.
    pub share_done: Option<f64>,
    /// The speed of all its running tasks together, in trials or in the parts of a count.
    pub trials_per_second: Option<f64>,
    /// The time until its running tasks end.
    pub seconds_left: Option<f64>,
    /// The time since anything was saved.
    pub seconds_since_save: Option<f64>,
    /// Its tasks, without those whose seeds a later task has taken over.
    pub tasks: Vec<TaskStatus>,
    #[serde(skip)]
    pub(crate) is_count: bool,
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
        let done = |seed| {
            self.stored_run.ledger.head(sampler, seed).map_or(0, |head| head.trials().min(goal))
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

    fn share_done(&self, sampler: &WorkloadName, stops: Stops, is_comparison: bool) -> Option<f64> {
        let by_trials = stops.trials.filter(|_| !is_comparison).map(|goal| {
            let (done, all) = self.trials(
                sampler,
                self.stored_run.ledger.heads(sampler).map(|head| head.0),
                goal,
            );
            done / all
        });
        let timed = self.tasks.iter().filter_map(|(task, status)| {
            let unsaved =
                if status.state == State::Running { status.seconds_since_save } else { 0.0 };
            Some(((task.seconds + unsaved) / task.stops.seconds?).min(1.0))
        });
        let by_time = Some(timed.clone().sum::<f64>() / timed.count() as f64);
        let by_precision = stops.precision.and_then(|precision| self.share_of_precision(precision));
        [by_trials, by_time, by_precision]
            .into_iter()
            .flatten()
            .filter(|share| share.is_finite())
            .reduce(f64::max)
    }

    /// The time to a running task's first stop. All the tasks work towards a precision together.
    fn seconds_left(&self, (task, status): &(&Task, TaskStatus)) -> Option<f64> {
        let by_time = task.stops.seconds.map(|seconds| seconds - task.seconds);
        let by_trials =
            task.stops.trials.filter(|_| task.kind != TaskKind::Compare).and_then(|goal| {
                let (done, all) =
                    self.trials(&task.workload, task.seeds.iter().cloned().flatten(), goal);
                Some((all - done) / status.trials_per_second?)
            });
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
        own.filter_map(|(_, status)| status.trials_per_second).reduce(|a, b| a + b)
    }
}

impl RunStatus {
    pub(super) fn new(
        path: &Path,
        store: &Store,
        problem: &Problem,
        vocabulary: Vocabulary,
    ) -> Self {
        let stored_run = store.stored_run(&problem.key()).expect("the problem is this store's");
        let findings = Findings::of(problem, stored_run, None, vocabulary);
        let tasks = current_tasks(path, store, problem, vocabulary);
        let progress = Progress { findings: &findings, stored_run, tasks: &tasks };

        let latest = tasks.iter().map(|(task, _)| task).max_by_key(|task| task.started);
        let is_comparison = latest.is_some_and(|task| task.kind == TaskKind::Compare);
        let job = stored_run.jobs.last().map(|job| (&job.workload, job.stops));
        let job = latest.map(|task| (&task.workload, task.stops)).or(job);
        let is_count = job.is_some_and(|(name, _)| CountName::parse(name, problem).is_some());
        let share_done = match findings.count.filter(|_| is_count) {
            Some(count) => Some(count.parts_done as f64 / count.parts as f64),
            None => {
                job.and_then(|(sampler, stops)| progress.share_done(sampler, stops, is_comparison))
            }
        };

        let state = tasks.iter().map(|(_, status)| status.state).min();
        let state = state.or((share_done >= Some(1.0)).then_some(State::Finished));
        let running = tasks.iter().filter(|(_, status)| status.state == State::Running);
        let times_left: Option<Vec<f64>> =
            running.map(|task| progress.seconds_left(task)).collect();
        let last_save = tasks.iter().map(|(_, status)| status.seconds_since_save).reduce(f64::min);
        let is_finished = state == Some(State::Finished);
        Self {
            path: path.into(),
            state,
            stopping_rule: job
                .filter(|_| !is_count)
                .map(|(_, stops)| StoppingRule { stops, source: RuleSource::Given }),
            share_done: if is_finished && !is_count { Some(1.0) } else { share_done },
            trials_per_second: progress.speed(None),
            seconds_left: times_left
                .and_then(|all| all.into_iter().reduce(f64::max))
                .or(is_finished.then_some(0.0)),
            seconds_since_save: last_save
                .or_else(|| Some(seconds_since(timestamp(store.last_change()?)).max(0.0))),
            tasks: tasks.into_iter().map(|(_, status)| status).collect(),
            findings,
            is_count,
        }
    }

    pub(super) fn is_active(&self) -> bool {
        let has_changed = self.seconds_since_save.is_some_and(|seconds| seconds < SILENT_AFTER);
        self.state.map_or(has_changed, |state| state == State::Running)
    }
}
