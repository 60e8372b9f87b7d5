//! All that a directory holds about one problem.

use std::collections::BTreeMap;
use std::time::SystemTime;

use itertools::Itertools;

use super::earlier::{self, Job};
use super::ledger::{Ledger, Record};
use super::request::Asked;
use super::task::{Task, Tasks, add_tasks, timestamp};
use crate::engine::{Stops, WorkloadName};
use crate::figure::Problem;
use crate::methods::{CountName, Spec};

/// How the name of a mean begins. A release that has no means reads no name with a colon, and so can
/// neither take such records for estimates nor copy them without their sums.
pub(crate) const MEAN_PREFIX: &str = "mean:";

/// What a workload's name means.
#[derive(Debug)]
pub(crate) enum WorkloadKind {
    Sampler(Spec),
    Count(CountName),
    /// With its sampler, unless only a later release has that.
    Mean(Option<Spec>),
    /// A later release wrote it, so nothing is known of its trials.
    Unknown,
}

impl WorkloadKind {
    fn parse(name: &str, problem: &Problem) -> Self {
        if let Some(mean) = name.strip_prefix(MEAN_PREFIX) {
            let sampler = mean.split_once(':').map(|(sampler, _)| sampler);
            return Self::Mean(sampler.and_then(|sampler| Spec::parse(sampler, problem)));
        }
        let count = CountName::parse(name, problem).map(Self::Count);
        count.or_else(|| Spec::parse(name, problem).map(Self::Sampler)).unwrap_or(Self::Unknown)
    }
}

#[derive(Debug)]
pub(crate) struct StoredRun {
    pub problem: Problem,
    pub ledger: Ledger,
    /// The processes that have worked on it, by their ids.
    pub tasks: Tasks,
    pub(super) jobs: Vec<Job>,
    kinds: BTreeMap<WorkloadName, WorkloadKind>,
}

impl StoredRun {
    pub fn new(problem: Problem) -> Self {
        let (ledger, tasks, jobs, kinds) = Default::default();
        Self { problem, ledger, tasks, jobs, kinds }
    }

    /// Parses a name when it is first met. Thousands of records and tasks then share one copy of it.
    pub(super) fn learn(&mut self, name: &mut WorkloadName) {
        match self.kinds.get_key_value(name) {
            Some((known, _)) => *name = known.clone(),
            None => {
                self.kinds.insert(name.clone(), WorkloadKind::parse(name.as_str(), &self.problem));
            }
        }
    }

    pub fn add_record(&mut self, mut record: Record) {
        self.learn(&mut record.workload);
        self.ledger.insert(record);
    }

    pub fn add_task(&mut self, mut task: Task) {
        self.learn(&mut task.workload);
        add_tasks(&mut self.tasks, [task]);
    }

    pub(super) fn add_jobs(&mut self, jobs: &[Job]) {
        jobs.iter().for_each(|job| self.learn(&mut job.workload.clone()));
        earlier::add_jobs(&mut self.jobs, jobs);
    }

    pub fn kind(&self, name: &WorkloadName) -> &WorkloadKind {
        self.kinds.get(name).unwrap_or(&WorkloadKind::Unknown)
    }

    /// The sampler of this name, if it is one that this release knows.
    pub fn spec(&self, name: &WorkloadName) -> Option<&Spec> {
        if let WorkloadKind::Sampler(spec) = self.kind(name) { Some(spec) } else { None }
    }

    pub fn is_mean(&self, name: &WorkloadName) -> bool {
        matches!(self.kind(name), WorkloadKind::Mean(_))
    }

    pub fn is_count(&self, name: &WorkloadName) -> bool {
        matches!(self.kind(name), WorkloadKind::Count(_))
    }

    pub fn has_only_means(&self) -> bool {
        self.ledger.workloads().all(|name| self.is_mean(name))
    }

    /// The workloads with records that are neither counts nor means.
    pub fn samplers(&self) -> impl Iterator<Item = &WorkloadName> {
        self.ledger.workloads().filter(|name| !self.is_mean(name) && !self.is_count(name))
    }

    /// Each task once, as its latest attempt.
    pub fn latest_attempts(&self) -> impl Iterator<Item = &Task> {
        let mut latest = BTreeMap::<&str, &Task>::new();
        for task in self.tasks.values().map(Box::as_ref) {
            let known = latest.entry(task.first_id()).or_insert(task);
            if task.saves > known.saves {
                *known = task;
            }
        }
        latest.into_values()
    }

    /// All that has been asked for, the latest last.
    pub fn history(&self) -> Vec<Asked<'_>> {
        let jobs = self.jobs.iter().map(|job| (job.started, job.asked(&self.problem)));
        let tasks = self.latest_attempts().map(|task| {
            let Task { workload, stops, request, .. } = task;
            (task.started, Asked { workload, stops: *stops, request: request.clone() })
        });
        let mut all = Vec::from_iter(jobs.chain(tasks));
        all.sort_by_key(|(started, _)| *started);
        all.into_iter().map(|(_, asked)| asked).collect()
    }

    /// What has been estimated or counted, the latest first. What was only compared comes last.
    pub fn past_workloads(&self) -> impl Iterator<Item = &WorkloadName> {
        let history = self.history().into_iter().rev();
        let asked = history.sorted_by_key(|asked| asked.request.is_comparison());
        let all = asked.map(|asked| asked.workload).chain(self.ledger.workloads());
        all.filter(|name| !self.is_mean(name)).unique()
    }

    /// The stops with which a wanted workload was last run, outside a comparison.
    pub fn last_stops(&self, is_wanted: impl Fn(&WorkloadName) -> bool) -> Option<Stops> {
        let mut history = self.history().into_iter();
        Some(
            history
                .rfind(|asked| !asked.request.is_comparison() && is_wanted(asked.workload))?
                .stops,
        )
    }

    /// The time for a task that starts now. It follows every earlier one, whatever their clocks said.
    pub(super) fn next_start(&self) -> u64 {
        let jobs = self.jobs.iter().map(|job| job.started);
        let last = jobs.chain(self.tasks.values().map(|task| task.started)).max();
        last.map_or(0, |last| last.saturating_add(1)).max(timestamp(SystemTime::now()))
    }
}
