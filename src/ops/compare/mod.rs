//! Compares ranges of random cells, and the other unbiased methods, by their cost.

mod comparison;
mod contest;
mod row;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::event::{Event, Observer};
use super::problem_request::ProblemRequest;
use super::{Job, stored};
use crate::figure::Problem;
use crate::methods::cells::predict::Times;
use crate::methods::{CellSchedule, Filler, Method};
use crate::run::allowed_threads;
use crate::text::Vocabulary;
use crate::{Cancel, Error, RawError};
pub use comparison::Comparison;
use contest::{Contest, Measured};
pub use row::{ComparisonRow, RowStatus};

/// A comparison of methods, and of ranges of random cells, on the magic squares of order 6.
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
    time: Duration,
    seeds: Vec<u64>,
    threads: Option<usize>,
    directory: Option<PathBuf>,
    vocabulary: Vocabulary,
}

impl Compare {
    /// Compares these methods for a minute, on every allowed core. With none it surveys all ranges.
    pub fn new(methods: impl IntoIterator<Item = Method>) -> Self {
        let mut entrants = Vec::new();
        for method in methods {
            if !entrants.contains(&method) {
                entrants.push(method);
            }
        }
        Self {
            entrants,
            time: Duration::from_secs(60),
            seeds: Vec::new(),
            threads: None,
            directory: None,
            vocabulary: Vocabulary::default(),
        }
    }

    /// The wall time of the whole comparison.
    pub fn time(mut self, time: Duration) -> Self {
        self.time = time;
        self
    }

    /// The seeds of every measurement. Without any, those of the directory go on, or a fresh one is drawn.
    pub fn seeds(mut self, seeds: impl IntoIterator<Item = u64>) -> Self {
        self.seeds = seeds.into_iter().take(super::MAX_SEEDS + 1).collect();
        self
    }

    /// The number of threads.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = Some(threads);
        self
    }

    /// Saves the measurements in a directory, and adds to those that are there.
    pub fn directory(mut self, path: impl Into<PathBuf>) -> Self {
        self.directory = Some(path.into());
        self
    }

    /// The words for the remedies in errors and warnings.
    pub fn vocabulary(mut self, vocabulary: Vocabulary) -> Self {
        self.vocabulary = vocabulary;
        self
    }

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
        let comparison = self.compare(cancel, Observer::new(&mut observe, self.vocabulary));
        comparison.map_err(|error| error.worded(self.vocabulary))
    }

    fn compare(&self, cancel: &Cancel, observer: Observer<'_>) -> Result<Comparison, RawError> {
        let (began, threads) = (Instant::now(), allowed_threads(self.threads)?);
        let mut store = ProblemRequest::default().open(self.directory.as_deref(), &self.seeds)?;
        stored::check_problem(&store, &Problem::MAGIC_6)?;
        store.create()?;
        let job = Job::of(Problem::MAGIC_6)
            .seeds(self.seeds.clone())
            .threads(threads)
            .vocabulary(self.vocabulary);
        let (times, seed) = (Times::of(Filler::Fast), self.seeds.iter().copied().min());
        let mut contest =
            Contest { job, seed, began, time: self.time, threads, times, cancel, observer };

        let is_survey = self.entrants.is_empty();
        let (measured, probes) =
            if is_survey { contest.shortlist()? } else { contest.sort_out(&self.entrants)? };
        let Measured { backends, failures, stop } = contest.measure(&measured, &mut store)?;

        let (ledger, all_ranges) = (
            store.ledger(&Problem::MAGIC_6.key()),
            Vec::from_iter(CellSchedule::ranges().map(Method::Cells)),
        );
        let rows = if is_survey { &all_ranges } else { &self.entrants }.iter().map(|&method| {
            let place = measured.iter().position(|&other| other == method);
            let backend = place.and_then(|place| backends[place].clone());
            let row = ComparisonRow::measured(method, ledger, backend, self.vocabulary);
            let may_predict = row.status != RowStatus::Measured && (is_survey || place.is_none());
            match method {
                Method::Cells(schedule) if may_predict => {
                    ComparisonRow::predicted(schedule, times, &probes)
                }
                _ => row,
            }
        });
        let mut rows: Vec<ComparisonRow> = rows.collect();
        rows.sort_by(ComparisonRow::best_first);
        Ok(Comparison { rows, is_survey, threads, stop, failures })
    }
}
