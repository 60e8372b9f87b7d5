//! Compares schedules of random cells, and the other unbiased methods, by their cost.

mod comparison;
mod contest;
mod plan;
mod planning;
mod row;
mod saved;

use super::driver::{Driver, Saving};
use super::event::Event;
use super::problem_request::ProblemRequest;
use super::request::{Entrant, Request};
use super::retired::Predecessors;
use super::stored;
use crate::figure::Problem;
use crate::methods::{CellSchedule, Method, Spec};
use crate::ops::settings::{Settings, setters};
use crate::run::{Pool, Stop, allowed_threads};
use crate::sampler::Device;
use crate::store::Store;
use crate::text::{Remedy, message};
use crate::{Cancel, Error};
pub use comparison::Comparison;
use contest::Contest;
use plan::{Conditions, Plan};
pub use row::{ComparisonRow, RowStatus};

const DEFAULT_SECONDS: f64 = 60.0;

/// A comparison of methods, and of schedules of random cells, on the magic squares of order 6.
///
/// ```
/// use std::time::Duration;
///
/// use magicount::{Compare, Method};
///
/// let entrants = [Method::Lines, Method::Cells("2..16".parse()?)];
/// let comparison = Compare::new(entrants).time(Duration::from_millis(500)).run()?;
/// for row in comparison.rows() {
///     println!("{}: {:?}", row.label(), row.cost());
/// }
/// assert_eq!(comparison.rows().len(), 2);
/// # Ok::<(), magicount::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Compare {
    entrants: Vec<Method>,
    optimises: bool,
    reads_only: bool,
    settings: Settings,
}

impl Compare {
    /// Compares these methods for a minute, on every allowed core. With none it surveys all ranges.
    pub fn new(methods: impl IntoIterator<Item = Method>) -> Self {
        Self {
            entrants: distinct(methods),
            optimises: false,
            reads_only: false,
            settings: Settings::default(),
        }
    }

    pub(super) fn resuming(
        methods: impl Iterator<Item = Method>,
        optimises: bool,
        settings: Settings,
    ) -> Self {
        Self { optimises, settings, ..Self::new(methods) }
    }

    /// Also searches the predictions for the cheapest schedules whose trials take under 10 ms, and
    /// measures them beside the default one.
    pub fn optimize(mut self) -> Self {
        self.optimises = true;
        self
    }

    /// Shows what the directory holds, and neither measures nor writes anything. With no methods it
    /// takes all that are there.
    pub fn saved(mut self) -> Self {
        self.reads_only = true;
        self
    }

    setters!(
        /// Without any, those of the directory go on, or a fresh one is drawn.
        seeds,
        /// That is the time of the whole comparison.
        time,
        /// With given seeds and no limit on the time, the variances are then the same in every run.
        trials,
        filler,
        threads,
        directory,
        vocabulary,
    );

    /// Runs until the time is up.
    pub fn run(&self) -> Result<Comparison, Error> {
        self.run_with(&Cancel::new(), |_| {})
    }

    /// Runs until the time is up or it is cancelled, and tells `observe` what it is doing.
    pub fn run_with(
        &self,
        cancel: &Cancel,
        mut observe: impl FnMut(Event<'_>),
    ) -> Result<Comparison, Error> {
        let comparison = self.compare(Driver::new(&self.settings, cancel, &mut observe));
        comparison.map_err(|error| error.worded(self.settings.vocabulary))
    }

    fn open(&self) -> Result<Store, Error> {
        let store = match &self.settings.directory {
            Some(directory) if self.reads_only => Store::open_existing(directory, &[])?,
            None if self.reads_only => {
                return Err(Error::input(message!(
                    "a saved comparison is read from a run directory: add ",
                    Remedy::Directory
                )));
            }
            directory => {
                ProblemRequest::default().open(directory.as_deref(), &self.settings.seeds)?
            }
        };
        stored::check_problem(&store, &Problem::MAGIC_6)?;
        if !self.reads_only {
            store.create()?;
        }
        Ok(store)
    }

    fn compare<'a>(&'a self, mut driver: Driver<'a>) -> Result<Comparison, Error> {
        self.settings.check()?;
        if let Some(method) = self.entrants.iter().find(|method| !method.can_be_compared()) {
            let name = method.name();
            return Err(Error::input(format!(
                "{name} has no unbiased estimate of the magic squares of order 6, so its cost cannot \
                 be compared: leave it out"
            )));
        }
        let threads = allowed_threads(self.settings.machine.threads)?;
        let pool = Pool::new(threads)?.into();
        let mut store = self.open()?;
        if driver.stops.if_any().is_none() {
            driver.stops.seconds = Some(DEFAULT_SECONDS);
        }
        let mut contest = Contest { settings: &self.settings, pool, driver };
        let key = Problem::MAGIC_6.key();
        let filler = self.settings.machine.filler;
        let (mut plan, conditions) = if self.reads_only {
            saved::saved_plan(store.stored_run(&key), &self.entrants, filler)?
        } else {
            let conditions = Conditions::now(filler.unwrap_or_default());
            (self.begin(&mut contest, &mut store, &conditions)?, conditions)
        };
        // A plan that was cut short rests on too few probes to be kept.
        let keeps_plan = !self.reads_only && !contest.driver.cancel.is_cancelled();
        let mut ended =
            if self.reads_only { Ok(Stop::Trials) } else { contest.measure(&mut plan, &mut store) };

        let vocabulary = self.settings.vocabulary;
        let rows_of = |plan: &Plan| {
            let row = |planned| {
                ComparisonRow::new(
                    planned,
                    plan.is_survey,
                    store.stored_run(&key),
                    &conditions,
                    vocabulary,
                )
            };
            Vec::from_iter(plan.rows.iter().map(row))
        };
        let mut rows = rows_of(&plan);
        let lacks_prediction = |(row, planned): (&ComparisonRow, &plan::PlannedRow)| {
            row.status == RowStatus::TooFewHits
                && row.method.schedule().is_some()
                && planned.prediction.is_none()
        };
        if rows.iter().zip(&plan.rows).any(lacks_prediction) {
            contest.predict_the_rest(&mut plan)?;
            rows = rows_of(&plan);
        }
        rows.sort_by(ComparisonRow::best_first);

        if keeps_plan {
            store.set_result(&plan);
        }
        if !self.reads_only {
            store.end_task(ended.as_ref().is_ok_and(|stop| stop.is_planned()));
            let saved = store.save(Vec::new());
            ended = ended.and_then(|stop| saved.map(|()| stop));
        }
        let stop = *ended.as_ref().unwrap_or(&Stop::Failure);
        let failures =
            store.faults().chain(ended.err()).map(|error| error.worded(vocabulary)).collect();
        Ok(Comparison { rows, is_survey: plan.is_survey, threads, stop, failures })
    }

    /// Records the task, and then makes its plan, unless an earlier attempt has made that.
    fn begin(
        &self,
        contest: &mut Contest<'_>,
        store: &mut Store,
        conditions: &Conditions,
    ) -> Result<Plan, Error> {
        let settings = &self.settings;
        let request = Request::Compare {
            entrants: self.entrants.iter().copied().map(Entrant).collect(),
            optimize: self.optimises,
            filler: conditions.filler.unwrap_or_default(),
        };
        let first =
            self.entrants.first().copied().unwrap_or(Method::Cells(CellSchedule::default()));
        let workload = Spec::new(Problem::MAGIC_6, first, Device::Cpu).name();
        let stops = settings.stops.if_any().unwrap_or(contest.driver.stops);
        let problem = Problem::MAGIC_6;
        let mut saving = Saving::new(store, &problem, workload, &settings.seeds);
        saving.begin_task(&request, stops, settings, contest.driver.began);
        let earlier = settings.resumes.as_deref();
        let mut earlier =
            earlier.and_then(|task| Some(Plan::of(task)?.under(&Conditions::of(task), conditions)));
        // The plan of a retired sampler rests on times that no longer hold.
        earlier.take_if(|plan| plan.has_retired_sampler());
        earlier.iter().for_each(|plan| store.set_result(&plan));
        store.save(Vec::new())?;
        let plan =
            earlier.map_or_else(|| contest.plan(&self.entrants, self.optimises, store), Ok)?;
        if !contest.driver.cancel.is_cancelled() {
            store.set_result(&plan);
        }
        let ledger = store.ledger(&problem.key());
        let retired = |name| Predecessors::of(name, &problem, ledger).names().last();
        if let Some(retired) = plan.samplers().find_map(retired) {
            contest.driver.observer.note(format!(
                "{retired} is retired. A comparison measures today's samplers afresh, and keeps the \
                 saved trials."
            ));
        }
        Ok(plan)
    }
}

fn distinct(methods: impl IntoIterator<Item = Method>) -> Vec<Method> {
    let mut distinct = Vec::new();
    for method in methods {
        if !distinct.contains(&method) {
            distinct.push(method);
        }
    }
    distinct
}
