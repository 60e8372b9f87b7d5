//! The result of a comparison.

mod plan;
mod row;
mod saved;

use crate::Error;
use crate::engine::Stop;
use crate::methods::CellSchedule;
pub(crate) use plan::{ComparisonPlan, Conditions, Measurement, PlannedRow, Prediction};
pub(crate) use row::MIN_TIMED_TRIALS;
pub use row::{ComparisonRow, RowStatus};
pub(crate) use saved::saved_plan;

/// The result of a [`Compare`](crate::Compare).
#[derive(Debug)]
pub struct Comparison {
    /// The run directory that it was saved in, if any.
    pub directory: Option<std::path::PathBuf>,
    pub(crate) rows: Vec<ComparisonRow>,
    /// Whether it covers all the ranges, most of them by predictions.
    pub is_survey: bool,
    /// Whether the tables of a survey list the ranges that were not run too.
    pub lists_all: bool,
    pub(crate) threads: usize,
    pub(crate) stop: Stop,
    pub(crate) failures: Vec<Error>,
}

impl Comparison {
    /// A row for each entrant: first the measured ones and then the predicted, each by their cost.
    pub fn rows(&self) -> &[ComparisonRow] {
        &self.rows
    }

    /// The rows of a table for people.
    pub fn listed_rows(&self) -> Vec<&ComparisonRow> {
        let is_listed =
            |row: &&ComparisonRow| self.lists_all || !self.is_survey || row.summary().trials > 0;
        self.rows.iter().filter(is_listed).collect()
    }

    /// The cheapest measured schedule, or the default one if the two cannot be told apart.
    pub fn recommended(&self) -> Option<CellSchedule> {
        self.leaders().first()?.method.schedule()
    }

    /// Why the comparison ended.
    pub fn stopped_by(&self) -> Stop {
        self.stop
    }

    /// Damaged files, and any failure of the disk.
    pub fn failures(&self) -> &[Error] {
        &self.failures
    }

    /// The measured rows, best first.
    pub(crate) fn measured(&self) -> impl Iterator<Item = &ComparisonRow> {
        self.rows.iter().filter(|row| row.status == RowStatus::Measured)
    }

    /// The schedules that cannot be told apart from the best measured one. The recommended one is
    /// first.
    pub(crate) fn leaders(&self) -> Vec<&ComparisonRow> {
        let schedules = || self.measured().filter(|row| row.method.schedule().is_some());
        let best = schedules().next();
        let mut leaders: Vec<_> =
            schedules().filter(|row| best.is_some_and(|best| !best.differs_from(row))).collect();
        leaders.sort_by_key(|row| row.method.schedule() != Some(CellSchedule::default()));
        leaders
    }
}
