//! The tasks that have not done what they were asked, whatever has run since.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::HashMap;

use itertools::Itertools;

use super::count::{SavedCount, Shard};
use super::findings::{Findings, saved_proof};
use super::retired::{Predecessors, successor};
use crate::engine::Stops;
use crate::store::{Request, StoredRun, Task, TaskKind};
use crate::text::Vocabulary;

/// What a task has left to do.
pub(crate) struct Unfinished<'a> {
    pub task: &'a Task,
    /// Those of its seeds that have not had their time.
    pub seeds: Vec<u64>,
    /// The least time that one of those has had, from it or from later tasks.
    pub seconds_had: f64,
}

/// Tasks with the same text add to the same work.
pub(crate) fn work_of(task: &Task, run: &StoredRun) -> String {
    match task.kind {
        TaskKind::Compare => serde_json::json!(task.request).to_string(),
        _ => successor(&task.workload, run).to_string(),
    }
}

/// What the later tasks have done with one seed.
#[derive(Default)]
struct Later {
    seconds: f64,
    stops: Vec<Stops>,
}

impl<'a> Unfinished<'a> {
    /// The latest comes first. A task leaves a seed to a later one that has the same stops, since that
    /// has at least as much left.
    pub fn all(run: &'a StoredRun) -> Vec<Self> {
        let summary = LazyCell::new(|| Findings::of(run, None, Vocabulary::default()).summary);
        let is_counted = SavedCount::all(run).iter().any(|count| count.progress().is_finished());
        let is_proven = saved_proof(run).is_some();
        let mut later = HashMap::<String, HashMap<Option<u64>, Later>>::new();
        let mut all = Vec::new();
        for task in run.latest_attempts().sorted_by_key(|task| Reverse(task.started)) {
            let later = later.entry(work_of(task, run)).or_default();
            let (mut seeds, mut seconds_had) = (Vec::new(), None::<f64>);
            // A comparison may have no seeds until it has made its plan, so `None` stands for any.
            for seed in
                task.seeds().map(Some).chain((task.kind == TaskKind::Compare).then_some(None))
            {
                let later = later.entry(seed).or_default();
                let had = task.credit + task.seconds + later.seconds;
                later.seconds += task.seconds;
                if later.stops.contains(&task.stops) {
                    continue;
                }
                later.stops.push(task.stops);
                if task.stops.seconds.is_none_or(|seconds| had < seconds) {
                    seeds.extend(seed);
                    seconds_had = Some(seconds_had.map_or(had, |least| least.min(had)));
                }
            }
            let Some(seconds_had) = seconds_had.filter(|_| task.finished != Some(true)) else {
                continue;
            };
            let is_met = match task.kind {
                TaskKind::Estimate => {
                    is_proven || task.stops.precision.is_some_and(|goal| summary.meets(goal))
                }
                TaskKind::Count => is_proven || is_counted,
                TaskKind::Compare | TaskKind::Mean => false,
            };
            if !is_met && lacks_trials(task, &seeds, run) {
                all.push(Self { task, seeds, seconds_had });
            }
        }
        all
    }

    /// The sets of tasks that differ only in their seeds, each with its latest task first.
    pub fn groups(run: &'a StoredRun) -> Vec<Vec<Self>> {
        let asked = |Self { task, .. }: &Self| {
            (work_of(task, run), serde_json::json!((task.stops, task.request.filler())).to_string())
        };
        Self::all(run).into_iter().into_group_map_by(asked).into_values().collect()
    }
}

/// Whether any of these seeds is short of the task's trials, or any of these shards of its parts.
fn lacks_trials(task: &Task, seeds: &[u64], run: &StoredRun) -> bool {
    let name = successor(&task.workload, run);
    let retired = Predecessors::of(&name, run);
    let goal = |seed| match task.request {
        Request::Count { shards, parts } => Some(Shard::new(seed, shards).ok()?.parts(parts?)),
        _ => task.stops.trials,
    };
    let trials = |seed| {
        let own = run.ledger.head(&name, seed).map_or(0, |head| head.trials());
        own.saturating_add(retired.trials(seed))
    };
    task.kind == TaskKind::Compare
        || seeds.iter().any(|&seed| goal(seed).is_none_or(|goal| trials(seed) < goal))
}
