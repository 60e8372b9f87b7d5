//! From what the user said, and what the run directory holds, to all that decides the work. Every
//! default is here. Nothing here touches a disk, a thread or a clock.

mod problem;
mod sampler;
mod seed_file;
pub(super) mod solutions;
mod task;
#[cfg(test)]
mod tests;

use std::path::Path;

use itertools::Itertools;

use super::options::Options;
use crate::Error;
use crate::engine::{RuleSource, StoppingRule, Stops};
use crate::figure::Problem;
use crate::methods::sampler::Device;
use crate::methods::{CellSchedule, Method, Spec};
use crate::results::{SavedCount, SavedMean, Shard};
use crate::store::{Entrant, Request, Store, StoredRun, Task, TaskKind};

pub(super) use problem::problem;
pub(super) use sampler::saved_seeds;
pub(super) use task::{find_task, tasks_to_resume};

const TEN_SECONDS: Stops = Stops { trials: None, seconds: Some(10.0), precision: None };
const A_MINUTE: Stops = Stops { seconds: Some(60.0), ..TEN_SECONDS };

/// All that decides the work of a job. Its task saves this.
#[derive(Debug)]
pub(super) struct Resolved {
    pub kind: TaskKind,
    /// A comparison has that of its first entrant, and a count uses only the problem.
    pub spec: Spec,
    pub request: Request,
    /// Sorted, and each once. For a count they are the numbers of its shards. A comparison that was
    /// given none finds them for each entrant.
    pub seeds: Vec<u64>,
    /// For all the attempts at its task together.
    pub stops: Stops,
    /// The part of that time which its seeds have had.
    pub seconds_had: f64,
    pub source: RuleSource,
    /// Those that were asked for, by this job or by the task that it goes on with.
    pub threads: Option<usize>,
    /// The last attempt at the task that it goes on with, if that is a single one.
    pub earlier: Option<Task>,
}

impl Resolved {
    /// The stops, without the time that its seeds have had.
    pub fn stops_left(&self) -> Stops {
        let seconds = self.stops.seconds.map(|seconds| (seconds - self.seconds_had).max(0.0));
        Stops { seconds, ..self.stops }
    }

    pub fn rule(&self) -> StoppingRule {
        StoppingRule { stops: self.stops_left(), source: self.source }
    }
}

/// `fresh_seed` is used if neither the options nor the directory have a seed.
pub(super) fn resolve(
    kind: TaskKind,
    options: &Options,
    store: &Store,
    is_running: impl Fn(&Task) -> bool,
    fresh_seed: u64,
) -> Result<Resolved, Error> {
    let given_stops = options.stops().check()?.if_any();
    let mut seeds = options.sorted_seeds()?;
    if let Some(id) = &options.task {
        return task::named_task(kind, id, options, store);
    }
    let options = &match kind {
        TaskKind::Estimate if !options.resumes => seed_file::with_sampler_of_seeds(options, store)?,
        _ => options.clone(),
    };
    let problem =
        if kind == TaskKind::Compare { Problem::MAGIC_6 } else { problem(options, store)? };
    store.check_problem(&problem)?;
    let empty = StoredRun::new(problem.clone());
    let run = store.stored_run(&problem).unwrap_or(&empty);
    if options.resumes && !options.name_work() {
        let groups = tasks_to_resume(run, is_running);
        if let Some(group) = groups.iter().find(|group| group[0].task.kind == kind) {
            return task::rest_of_tasks(group, options, run);
        }
    }
    let on_cpu = |method| Spec::new(problem.clone(), method, Device::Cpu);
    let filler = Some(options.filler.unwrap_or_default());

    let (spec, request, stored_stops, default_stops) = match kind {
        TaskKind::Estimate => {
            let spec = sampler::for_estimate(options, &problem, run)?;
            if seeds.is_empty() {
                seeds = saved_seeds(&spec, run, fresh_seed);
            }
            let stored = run.last_stops(|name| run.spec(name).is_some_and(|s| s.latest() == spec));
            let trials_out = name_of(options.trials_out.as_deref());
            (spec, Request::Estimate { filler, trials_out }, stored, TEN_SECONDS)
        }
        TaskKind::Mean => {
            solutions::check_order(&problem, options.method)?;
            let saved = SavedMean::called(options.name.as_deref().unwrap_or_default(), run).next();
            let method = options.method.or(saved.as_ref().map(|saved| saved.spec.method));
            let spec = on_cpu(method.unwrap_or_else(|| solutions::default_for_means(&problem)));
            if let (Some(saved), []) = (&saved, &seeds[..]) {
                seeds.extend(run.ledger.heads(&saved.workload).map(|(seed, _)| seed));
            }
            if seeds.is_empty() {
                seeds.push(fresh_seed);
            }
            let stored = saved.and_then(|saved| run.last_stops(|name| *name == saved.workload));
            (spec, Request::Mean, stored, TEN_SECONDS)
        }
        TaskKind::Count => {
            if problem.order() == Some(0) {
                return Err(Error::input(
                    "there is no square of order 0: choose an order from 1 up",
                ));
            }
            let shards = shards(options, run);
            seeds = shards.iter().map(|shard| shard.number).collect();
            let request = Request::Count { shards: shards[0].of, parts: None };
            (on_cpu(Method::Search), request, None, Stops::default())
        }
        TaskKind::Compare => {
            let entrants = entrants(&options.entrants)?;
            let first = entrants.first().map_or(Method::Cells(CellSchedule::default()), |e| e.0);
            let (entrants, optimize) = (Some(entrants), options.optimize);
            (on_cpu(first), Request::Compare { entrants, optimize, filler }, None, A_MINUTE)
        }
    };
    let (stops, source) = match (given_stops, stored_stops) {
        (Some(given), _) => (applicable(kind, given), RuleSource::Given),
        (None, Some(stored)) => (stored.check()?, RuleSource::Stored),
        (None, None) => (default_stops, RuleSource::Default),
    };
    Ok(Resolved {
        kind,
        spec,
        request,
        seeds,
        stops,
        seconds_had: 0.0,
        source,
        threads: options.threads,
        earlier: None,
    })
}

/// The stops that a kind of job has a use for.
fn applicable(kind: TaskKind, stops: Stops) -> Stops {
    match kind {
        TaskKind::Estimate | TaskKind::Mean => stops,
        TaskKind::Compare => Stops { precision: None, ..stops }.if_any().unwrap_or(A_MINUTE),
        TaskKind::Count => Stops { seconds: stops.seconds, ..Stops::default() },
    }
}

/// A file's own name. A run directory may be published, so it holds no path.
fn name_of(path: Option<&Path>) -> Option<String> {
    Some(path?.file_name()?.to_string_lossy().into())
}

/// The shard that was given, or else those of the count that is resumed, or else the whole.
fn shards(options: &Options, run: &StoredRun) -> Vec<Shard> {
    let last = SavedCount::all(run).into_iter().rfind(SavedCount::can_go_on);
    let saved = Vec::from_iter(last.iter().flat_map(SavedCount::shards));
    match options.shard {
        Some(shard) => vec![shard],
        None if options.resumes && !saved.is_empty() => saved,
        None => vec![Shard { number: 0, of: 1 }],
    }
}

fn entrants(methods: &[Method]) -> Result<Vec<Entrant>, Error> {
    if let Some(method) = methods.iter().find(|method| !method.can_be_compared()) {
        return Err(Error::input(format!(
            "{} has no unbiased estimate of the magic squares of order 6, so its cost cannot be \
             compared: leave it out",
            method.name()
        )));
    }
    Ok(methods.iter().unique().copied().map(Entrant).collect())
}
