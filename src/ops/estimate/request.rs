//! From what was asked for, and what the run directory holds, to one sampler.

use std::path::Path;

use crate::RawError;
use crate::figure::{Class, Problem};
use crate::methods::{Method, Origin, Spec};
use crate::ops::stored;
use crate::run::Stops;
use crate::sampler::Device;
use crate::store::{LastJob, Store};
use crate::text::{Remedy, message};

/// The settings that decide the digits, as far as they were given.
#[derive(Clone, Debug, Default)]
pub(crate) struct Request {
    pub problem: Option<Problem>,
    /// With no whole problem, these complete or replace parts of the directory's.
    pub order: Option<usize>,
    pub class: Option<Class>,
    pub method: Option<Method>,
    pub device: Option<Device>,
    pub version: Option<u32>,
    /// Whether the directory's last sampler fills the gaps, where otherwise the defaults do.
    pub resumes: bool,
}

impl Request {
    /// Opens the run directory, if there is one. To be resumed it must exist already.
    pub fn open(&self, directory: Option<&Path>, seeds: &[u64]) -> Result<Store, RawError> {
        match directory {
            Some(directory) if self.resumes => Store::open_existing(directory, seeds),
            directory => Store::for_job(directory, seeds),
        }
    }

    pub fn resolve(&self, store: &Store) -> Result<Spec, RawError> {
        let problem = self.problem(store)?;
        let last = self.resumes.then(|| last_sampler(store, &problem)).transpose()?;
        let method = self.method.or(last.as_ref().map(|last| last.method));
        let method = method.unwrap_or_else(|| Method::default_for(&problem));
        let device = self.device.or(last.map(|last| last.device)).unwrap_or_default();
        // A stored run goes on in its own version, as long as this release can run that.
        let stored = past_jobs(store, &problem).find_map(|(origin, _)| match origin {
            Origin::Current(past) if (past.method, past.device) == (method, device) => Some(past),
            _ => None,
        });
        let spec = stored.unwrap_or_else(|| Spec::new(problem, method, device));
        match self.version {
            Some(version) => spec.in_version(version),
            None => Ok(spec),
        }
    }

    /// The problem is never guessed: a directory with files in it must settle what was not given.
    pub fn problem(&self, store: &Store) -> Result<Problem, RawError> {
        match (&self.problem, self.order, self.class) {
            (Some(problem), ..) => return Ok(problem.clone()),
            (None, Some(order), Some(class)) => return Ok(Problem::squares(order, class)),
            _ => {}
        }
        let path = store.path().display();
        let mut kept: Vec<_> = store.holdings().map(stored::problem).collect();
        if kept.len() > 1 {
            kept.retain(|kept| !kept.as_ref().is_ok_and(|problem| self.amend(problem) != *problem));
        }
        let (holds, remedy) = (
            stored::describe(store.holdings()),
            message!("name the problem with ", Remedy::EstimateProblem),
        );
        match &kept[..] {
            [Ok(problem)] => Ok(self.amend(problem)),
            [Err(newer)] => Err(RawError::input(format!("{path}: {newer}"))),
            _ if store.is_empty() => Ok(self.amend(&Problem::MAGIC_6)),
            _ if !holds.is_empty() => {
                Err(RawError::input(message!("{path} holds runs on {holds}: ", remedy)))
            }
            _ => Err(match store.faults().next() {
                Some(fault) => RawError::failure(message!(
                    "no sound file says what {path} counts, so restore one, or ",
                    remedy,
                    ". ",
                    fault.message()
                )),
                None => RawError::input(
                    store.newer_files().map(|file| file.1.clone()).take(1).collect::<String>(),
                ),
            }),
        }
    }

    /// `usual`, with the order or the class that was given.
    fn amend(&self, usual: &Problem) -> Problem {
        if self.order.is_none() && self.class.is_none() {
            return usual.clone();
        }
        let (order, class) = usual.as_squares().or(Problem::MAGIC_6.as_squares()).expect("squares");
        Problem::squares(self.order.unwrap_or(order), self.class.unwrap_or(class))
    }
}

/// The samplers that were run on a problem, the latest first, each with its last job.
fn past_jobs<'a>(
    store: &'a Store,
    problem: &'a Problem,
) -> impl Iterator<Item = (Origin, &'a LastJob)> {
    let jobs =
        store.holding(&problem.key()).into_iter().flat_map(|holding| holding.jobs.iter().rev());
    jobs.map(|job| (Origin::of(&job.sampler, problem), job))
}

fn last_sampler(store: &Store, problem: &Problem) -> Result<Spec, RawError> {
    Err(RawError::input(match past_jobs(store, problem).next() {
        Some((Origin::Current(spec) | Origin::Retired(spec), _)) => return Ok(spec),
        Some((Origin::Newer, LastJob { sampler, .. })) => message!(
            "this directory was last run with {sampler}, a sampler of a newer release: install a \
             newer magicount, or start another sampler beside it with ",
            Remedy::EstimateWithMethod
        ),
        Some((Origin::Count, _)) => message!(
            "this directory was last used for an exact count: continue it with ",
            Remedy::ResumeCount,
            ", or estimate with ",
            Remedy::EstimateWithMethod
        ),
        None => message!("no estimate was run there: start one with ", Remedy::EstimateWithMethod),
    }))
}

pub(crate) fn last_job_was_a_count(store: &Store, problem: &Problem) -> bool {
    past_jobs(store, problem).next().is_some_and(|(origin, _)| origin == Origin::Count)
}

/// The last stopping rule of this sampler, or of the retired version that it replaces.
pub(super) fn stored_stops(store: &Store, spec: &Spec) -> Option<Stops> {
    let mut own = past_jobs(store, &spec.problem).filter(|(origin, _)| match origin {
        Origin::Current(past) => past == spec,
        Origin::Retired(past) => (past.method, past.device) == (spec.method, spec.device),
        Origin::Count | Origin::Newer => false,
    });
    own.next().map(|(_, job)| job.stops)
}
