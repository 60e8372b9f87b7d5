//! The tasks that stopped or saved without waiting for the blocks that they had begun.
//!
//! Such a task leaves out the trial that it was running, which is likelier to be slow, and so to be
//! rich. [`Summary::with_cuts`](crate::stats::Summary::with_cuts) judges what that can amount to.

use rangemap::RangeInclusiveSet;

use crate::engine::{MAX_TRIALS, WorkloadName};
use crate::store::{StoredRun, Task, TaskKind};

/// The cuts that still stand in a workload. A task makes one, however many seeds it has, until
/// those reach their trials or later tasks have continued them all.
pub(crate) fn cuts(run: &StoredRun, workload: &WorkloadName) -> u64 {
    // An earlier attempt's cut stands if the later ones ran a newer version of its sampler.
    let mut tasks = Vec::from_iter(run.tasks.values().filter(|task| task.workload == *workload));
    tasks.sort_by_key(|task| std::cmp::Reverse((task.started, task.saves)));
    let mut continued = RangeInclusiveSet::new();
    let mut cuts = 0;
    for task in tasks {
        let goal = task.goal().unwrap_or(MAX_TRIALS);
        let is_short =
            |seed| run.ledger.head(workload, seed).is_none_or(|head| head.trials() < goal);
        let is_cut = !task.whole
            && !has_stopped_by_its_data(task)
            && task.seeds.iter().flat_map(|seeds| continued.gaps(seeds)).flatten().any(is_short);
        cuts += u64::from(is_cut);
        continued.extend(task.seeds.iter().cloned());
    }
    cuts
}

/// Whether it finished, and not by the clock.
fn has_stopped_by_its_data(task: &Task) -> bool {
    task.finished == Some(true) && (task.kind == TaskKind::Count || task.stops.seconds.is_none())
}
