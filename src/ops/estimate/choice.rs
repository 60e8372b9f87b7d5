//! From what was asked for, and what the run directory holds, to one sampler.

use std::collections::BTreeSet;
use std::ops::Add;

use crate::Error;
use crate::figure::Problem;
use crate::methods::{CountName, Method, Origin, Spec};
use crate::ops::mean::SavedMean;
use crate::ops::problem_request::ProblemRequest;
use crate::ops::stored;
use crate::run::{Stops, WorkloadName};
use crate::sampler::Device;
use crate::store::{Store, Task};
use crate::text::words::quoted;
use crate::text::{Remedy, message};

/// The settings that decide the digits, as far as they were given.
#[derive(Clone, Debug, Default)]
pub(super) struct Choice {
    pub problem: ProblemRequest,
    /// Which saved sampler a resumed run continues, if not the last.
    pub sampler: Option<String>,
    pub method: Option<Method>,
    pub device: Option<Device>,
}

impl Choice {
    /// A resumed run takes what was not given from its last sampler, and any other from the
    /// defaults.
    pub fn resolve(&self, store: &Store) -> Result<Spec, Error> {
        let problem = self.problem.resolve(store)?;
        let last = match &self.sampler {
            Some(text) => Some(sampler_called(text, store, &problem)?),
            None => self.problem.resumes.then(|| last_sampler(store, &problem)).transpose()?,
        };
        let method = self.method.or(last.as_ref().map(|last| last.method));
        let method = method.unwrap_or_else(|| default_method(store, &problem));
        let device = self.device.or(last.map(|last| last.device)).unwrap_or_default();
        Ok(Spec::new(problem, method, device))
    }
}

/// Lifting has replaced other defaults, and the command that began a run with one of those must still
/// go on with it.
fn default_method(store: &Store, problem: &Problem) -> Method {
    match Method::default_for(problem) {
        Method::Lifting => {
            past_samplers(store, problem).iter().find_map(Origin::method).unwrap_or(Method::Lifting)
        }
        method => method,
    }
}

/// What has been run on a problem, the latest first. A comparison leaves no job, so its samplers
/// come after those that have one.
fn past_workloads<'a>(store: &'a Store, problem: &Problem) -> Vec<&'a WorkloadName> {
    let Some(run) = store.stored_run(&problem.key()) else { return Vec::new() };
    let mut tasks: Vec<&Task> = run.latest_attempts().collect();
    tasks.sort_by_key(|task| task.started);
    let oldest_first = run
        .ledger
        .workloads()
        .chain(tasks.iter().map(|task| &task.workload))
        .chain(run.jobs.iter().map(|job| &job.workload));
    let mut seen = BTreeSet::new();
    let latest_first = Vec::from_iter(oldest_first).into_iter().rev();
    latest_first.filter(|&name| !stored::is_mean(name) && seen.insert(name)).collect()
}

fn past_samplers(store: &Store, problem: &Problem) -> Vec<Origin> {
    past_workloads(store, problem).into_iter().map(|name| Origin::of(name, problem)).collect()
}

/// The latest of the saved samplers that a user's text means.
fn sampler_called(text: &str, store: &Store, problem: &Problem) -> Result<Spec, Error> {
    let saved =
        Vec::from_iter(past_samplers(store, problem).iter().filter_map(Origin::spec).cloned());
    saved.iter().find(|spec| spec.is_called(text)).cloned().ok_or_else(|| {
        let names = Vec::from_iter(saved.iter().map(|spec| spec.name().to_string())).join(", ");
        let text = quoted(text);
        let names = if names.is_empty() { "none" } else { &names };
        Error::input(message!(
            "the directory has no sampler {text} to continue (it has {names}): start one with ",
            Remedy::EstimateWithMethod
        ))
    })
}

fn last_sampler(store: &Store, problem: &Problem) -> Result<Spec, Error> {
    let last = past_workloads(store, problem).first().copied();
    Err(Error::input(match last.map(|name| (Origin::of(name, problem), name)) {
        Some((Origin::Current(spec) | Origin::Retired(spec), _)) => return Ok(spec),
        Some((_, name)) if CountName::parse(name, problem).is_some() => message!(
            "this directory was last used for an exact count: continue it with ",
            Remedy::ResumeCount,
            ", or estimate with ",
            Remedy::EstimateWithMethod
        ),
        Some((Origin::Newer, sampler)) => message!(
            "this directory was last run with {sampler}, a sampler of a newer release: install a \
             newer magicount, or start another sampler beside it with ",
            Remedy::EstimateWithMethod
        ),
        None => {
            let means = store.stored_run(&problem.key()).map(|run| SavedMean::all(problem, run));
            let advice = means.iter().flatten().map(|mean| message!(". Or else ", mean.advice()));
            let start =
                message!("no estimate was run there: start one with ", Remedy::EstimateWithMethod);
            advice.fold(start, Add::add)
        }
    }))
}

/// The last stopping rule of this sampler, or of the retired version that it replaces.
pub(super) fn stored_stops(store: &Store, spec: &Spec) -> Option<Stops> {
    let jobs = &store.stored_run(&spec.problem.key())?.jobs;
    let own = jobs.iter().rfind(|job| match Origin::of(&job.workload, &spec.problem) {
        Origin::Current(past) => past == *spec,
        Origin::Retired(past) => (past.method, past.device) == (spec.method, spec.device),
        Origin::Newer => false,
    });
    own.map(|job| job.stops)
}
