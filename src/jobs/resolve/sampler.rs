//! Which sampler an estimate runs, and with which seeds.

use std::ops::Add;

use itertools::Itertools;

use crate::Error;
use crate::figure::{Class, Problem};
use crate::jobs::options::Options;
use crate::methods::{Method, Spec};
use crate::results::{Predecessors, SavedMean};
use crate::store::{StoredRun, WorkloadKind};
use crate::text::words::quoted;
use crate::text::{Remedy, message};

/// A resumed run takes what was not given from its last sampler, and any other from the defaults.
pub(super) fn for_estimate(
    options: &Options,
    problem: &Problem,
    run: &StoredRun,
) -> Result<Spec, Error> {
    let (method, device) = match &options.saved_sampler {
        Some(text) => sampler_called(text, run).map(|spec| (spec.method, spec.device))?,
        None if options.resumes => {
            let last = last_sampler(run)?;
            (options.method.unwrap_or(last.method), last.device)
        }
        None => (options.method.unwrap_or_else(|| default_method(run)), <_>::default()),
    };
    Ok(Spec::new(problem.clone(), method, options.device.unwrap_or(device)))
}

/// Lifting has replaced other defaults, and the command that began a run with one of those must still
/// go on with it.
fn default_method(run: &StoredRun) -> Method {
    // For associative squares it has replaced the search alone.
    let is_associative = run.problem.class() == Some(Class::Associative);
    let saved = past_samplers(run).find(|spec| !is_associative || spec.method != Method::Series);
    match Method::default_for(&run.problem) {
        Method::Lifting => saved.map_or(Method::Lifting, |spec| spec.method),
        method => method,
    }
}

fn past_samplers(run: &StoredRun) -> impl Iterator<Item = &Spec> {
    run.past_workloads().filter_map(|name| run.spec(name))
}

/// The latest of the saved samplers that a user's text means.
fn sampler_called<'a>(text: &str, run: &'a StoredRun) -> Result<&'a Spec, Error> {
    past_samplers(run).find(|spec| spec.is_called(text)).ok_or_else(|| {
        let names = past_samplers(run).map(Spec::name).join(", ");
        let (text, names) = (quoted(text), if names.is_empty() { "none" } else { &names });
        Error::input(message!(
            "the directory has no sampler {text} to continue (it has {names}): start one with ",
            Remedy::EstimateWithMethod
        ))
    })
}

fn last_sampler(run: &StoredRun) -> Result<&Spec, Error> {
    let Some(name) = run.past_workloads().next() else {
        let means = SavedMean::all(run);
        let advice = means.iter().map(|mean| message!(". Or else ", mean.advice()));
        let start =
            message!("no estimate was run there: start one with ", Remedy::EstimateWithMethod);
        return Err(Error::input(advice.fold(start, Add::add)));
    };
    match run.kind(name) {
        WorkloadKind::Sampler(spec) => Ok(spec),
        WorkloadKind::Count(_) => Err(Error::input(message!(
            "this directory was last used for an exact count: continue it with ",
            Remedy::ResumeCount,
            ", or estimate with ",
            Remedy::EstimateWithMethod
        ))),
        _ => Err(Error::input(message!(
            "this directory was last run with {name}, a sampler of a newer release: install a \
             newer magicount, or start another sampler beside it with ",
            Remedy::EstimateWithMethod
        ))),
    }
}

/// The sorted seeds of a sampler and its retired versions, or else those of the other samplers, or
/// else the `fresh` one.
pub(in crate::jobs) fn saved_seeds(spec: &Spec, run: &StoredRun, fresh: u64) -> Vec<u64> {
    let name = spec.name();
    let retired = Predecessors::of(&name, run);
    let mut heads =
        Vec::from_iter(retired.names().chain([&name]).flat_map(|n| run.ledger.heads(n)));
    if heads.is_empty() {
        heads.extend(run.samplers().flat_map(|name| run.ledger.heads(name)));
    }
    if heads.is_empty() {
        return vec![fresh];
    }
    heads.into_iter().map(|(seed, _)| seed).sorted().dedup().collect()
}
