//! Compares schedules of random cells, and the other unbiased methods, by their cost.

mod comparison;
mod contest;
mod row;

use super::driver::Driver;
use super::event::Event;
use super::problem_request::ProblemRequest;
use super::stored;
use crate::figure::Problem;
use crate::methods::cells::predict::Times;
use crate::methods::{CellSchedule, Method};
use crate::ops::settings::{Settings, setters};
use crate::run::{Stop, allowed_threads};
use crate::store::{Ledger, Store};
use crate::text::{Remedy, message};
use crate::{Cancel, Error, RawError};
pub use comparison::Comparison;
use contest::{Contest, Measured};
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

    fn open(&self) -> Result<Store, RawError> {
        let store = match &self.settings.directory {
            Some(directory) if self.reads_only => Store::open_existing(directory, &[])?,
            None if self.reads_only => {
                return Err(RawError::input(message!(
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

    fn compare<'a>(&'a self, mut driver: Driver<'a>) -> Result<Comparison, RawError> {
        self.settings.check()?;
        let threads = allowed_threads(self.settings.machine.threads)?;
        let mut store = self.open()?;
        let key = Problem::MAGIC_6.key();
        if driver.stops.if_any().is_none() {
            driver.stops.seconds = Some(DEFAULT_SECONDS);
        }
        let times = Times::of(self.settings.machine.filler.unwrap_or_default());
        let mut contest = Contest { settings: &self.settings, threads, times, driver };

        let is_survey = self.entrants.is_empty() && !self.optimises && !self.reads_only;
        let (mut entrants, mut probes) = (self.entrants.clone(), Vec::new());
        let to_measure = if self.reads_only {
            if entrants.is_empty() {
                entrants = saved_methods(store.ledger(&key))?;
            }
            Vec::new()
        } else if is_survey {
            let finalists;
            (finalists, probes) = contest.shortlist()?;
            entrants = CellSchedule::ranges().map(Method::Cells).collect();
            finalists
        } else {
            if self.optimises {
                let cheapest;
                (cheapest, probes) = contest.optimise()?;
                entrants = distinct(
                    [entrants, cheapest, vec![Method::Cells(CellSchedule::default())]].concat(),
                );
            }
            contest.sort_out(&entrants, &mut probes)?
        };
        let Measured { backends, mut ended } = contest.measure(&to_measure, &mut store)?;
        if let (Ok(stop), false) = (&ended, backends.is_empty()) {
            store.end_task(stop.is_planned());
            ended = store.save(Vec::new()).and(ended);
        }
        let stop = *ended.as_ref().unwrap_or(&Stop::Failure);
        let failures = store.faults().chain(ended.err());
        let failures = failures.map(|error| error.worded(self.settings.vocabulary)).collect();

        let mut rows = Vec::new();
        for method in entrants {
            let backend = backends.iter().find(|ran| ran.0 == method).map(|ran| ran.1.clone());
            let row = ComparisonRow::measured(
                method,
                store.ledger(&key),
                backend,
                self.settings.vocabulary,
            );
            let Some(schedule) = method.schedule().filter(|_| row.status != RowStatus::Measured)
            else {
                rows.push(row);
                continue;
            };
            if probes.is_empty() {
                probes = contest.spare_probes()?;
            }
            let prediction = ComparisonRow::predicted(schedule, contest.times, &probes);
            let was_run =
                !is_survey && (to_measure.contains(&method) || row.found.summary.trials > 0);
            rows.push(if was_run { row.with_figures_of(prediction) } else { prediction });
        }
        rows.sort_by(ComparisonRow::best_first);
        let stop = if self.reads_only { Stop::Trials } else { stop };
        Ok(Comparison { rows, is_survey, threads, stop, failures })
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

/// The methods that a directory has run on the CPU.
fn saved_methods(ledger: &Ledger) -> Result<Vec<Method>, RawError> {
    let methods = distinct(row::saved_samplers(ledger).map(|spec| spec.method));
    if methods.is_empty() {
        return Err(RawError::input(
            "the directory holds no trials from a CPU to compare: run a comparison in it first",
        ));
    }
    Ok(methods)
}
