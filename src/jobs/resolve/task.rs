//! The job that does what saved tasks have left.

use itertools::Itertools;

use super::{Resolved, applicable, name_of};
use crate::Error;
use crate::engine::RuleSource;
use crate::jobs::options::Options;
use crate::methods::sampler::Device;
use crate::methods::{Method, Spec};
use crate::results::{SavedMean, Shard, Unfinished};
use crate::store::{Entrant, Request, Store, StoredRun, Task, TaskKind, WorkloadKind};
use crate::text::words::quoted;
use crate::text::{Remedy, message};

/// The latest attempt at the task with this id.
pub(in crate::jobs) fn find_task<'a>(
    id: &str,
    store: &'a Store,
) -> Result<(&'a StoredRun, &'a Task), Error> {
    let mut tasks =
        store.stored_runs().flat_map(|run| run.latest_attempts().map(move |t| (run, t)));
    tasks.find(|(_, task)| task.first_id() == id).ok_or_else(|| {
        let (directory, id) = (store.path().display(), quoted(id));
        Error::input(message!(
            "{directory} has no task {id}, or a later task has taken over its work: ",
            Remedy::Status,
            " lists those that are left"
        ))
    })
}

/// The sets of unfinished tasks that a plain `resume` goes on with, in its order: the earliest first,
/// and last those that are all running.
pub(in crate::jobs) fn tasks_to_resume(
    run: &StoredRun,
    is_running: impl Fn(&Task) -> bool,
) -> Vec<Vec<Unfinished<'_>>> {
    let can_go_on = |task: &Task| match run.kind(&task.workload) {
        WorkloadKind::Sampler(_) | WorkloadKind::Count(_) => {
            !matches!(task.request, Request::Unknown(_))
        }
        WorkloadKind::Mean(_) => {
            SavedMean::read(run, &task.workload).is_some_and(|mean| mean.is_shares())
        }
        WorkloadKind::Unknown => false,
    };
    let mut groups = Unfinished::groups(run);
    groups.retain(|group| can_go_on(group[0].task));
    groups.sort_by_cached_key(|group| {
        (group.iter().all(|each| is_running(each.task)), group[0].task.started)
    });
    groups
}

/// The job for the task that the options name.
pub(super) fn named_task(
    kind: TaskKind,
    id: &str,
    options: &Options,
    store: &Store,
) -> Result<Resolved, Error> {
    let (run, task) = find_task(id, store)?;
    store.check_problem(&run.problem)?;
    let mean = SavedMean::read(run, &task.workload);
    let is_other_mean = mean.is_some_and(|mean| Some(&mean.subject.name) != options.name.as_ref());
    if task.kind != kind || is_other_mean || options.name_work() {
        return Err(Error::input(
            "a task goes on with its own work, seeds and stops: give none of those with it",
        ));
    }
    if let Some(left) = Unfinished::all(run).into_iter().find(|left| left.task.id == task.id) {
        return rest_of_tasks(&[left], options, run);
    }
    // A count is not finished when its time is, so it gets the same time again.
    let seconds_had = task.stops.seconds.filter(|_| kind != TaskKind::Count).unwrap_or(0.0);
    let mut task = task.clone();
    if kind == TaskKind::Count {
        (task.seconds, task.credit) = (0.0, 0.0);
    }
    let task = &task;
    rest_of_tasks(&[Unfinished { task, seeds: task.seeds().collect(), seconds_had }], options, run)
}

/// The one job for some tasks that differ only in their seeds, with today's version of their sampler.
pub(super) fn rest_of_tasks(
    group: &[Unfinished<'_>],
    options: &Options,
    run: &StoredRun,
) -> Result<Resolved, Error> {
    let task = group[0].task;
    let mut request = task.request.clone();
    let spec = match &mut request {
        Request::Estimate { trials_out, .. } => {
            let spec = run.spec(&task.workload);
            // A file of hits holds one sampler.
            trials_out.take_if(|_| spec.is_some_and(Spec::is_retired));
            *trials_out = name_of(options.trials_out.as_deref()).or(trials_out.take());
            spec.cloned()
        }
        Request::Compare { entrants, .. } => {
            let all = run.samplers().filter_map(|name| run.spec(name));
            let all =
                all.filter(|spec| spec.device == Device::Cpu && spec.method.can_be_compared());
            entrants
                .get_or_insert_with(|| all.map(|spec| spec.method).unique().map(Entrant).collect());
            run.spec(&task.workload).cloned()
        }
        Request::Count { shards, .. } => {
            task.seeds
                .iter()
                .try_for_each(|numbers| Shard::new(*numbers.end(), *shards).map(drop))?;
            Some(Spec::new(run.problem.clone(), Method::Search, Device::Cpu))
        }
        Request::Mean => SavedMean::read(run, &task.workload).map(|mean| mean.spec),
        Request::Unknown(_) => None,
    };
    let Some(spec) = spec else {
        return Err(Error::input(format!(
            "this release does not know what that task was asked to do: resume it with magicount {}",
            task.computer.release.escape_debug()
        )));
    };
    let seeds = group.iter().flat_map(|left| &left.seeds).copied().collect();
    let earlier = (group.len() == 1).then(|| task.clone());
    Ok(Resolved {
        kind: task.kind,
        spec: spec.latest(),
        request,
        seeds: Options { seeds, ..Options::default() }.sorted_seeds()?,
        stops: applicable(task.kind, task.stops.check()?),
        seconds_had: group.iter().map(|left| left.seconds_had).fold(f64::INFINITY, f64::min),
        source: RuleSource::Task,
        threads: options.threads.or(earlier.as_ref().and_then(|task| task.threads)),
        earlier,
    })
}
