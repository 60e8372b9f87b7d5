//! Compares ranges of random cells, and the other unbiased methods, by their cost.

mod contest;
mod row;

use std::time::{Duration, Instant};

use crate::figure::Problem;
use crate::methods::cells::predict::Times;
use crate::methods::{CellRange, Filler, Method};
use crate::ops::Job;
use crate::run::Stop;
use crate::sampler::Cancel;
use crate::{Error, RawError};
use contest::{Contest, Measured};
pub(crate) use row::{Row, Status};

pub(crate) struct Comparison {
    /// With none, the whole triangle of ranges is surveyed.
    pub entrants: Vec<Method>,
    pub time: Duration,
    /// The seeds, the machine and the directory of every measurement.
    pub job: Job,
}

pub(crate) struct Table {
    /// Best first.
    pub rows: Vec<Row>,
    pub is_survey: bool,
    pub threads: usize,
    pub stop: Stop,
    pub failures: Vec<Error>,
}

impl Comparison {
    /// Runs until the time is up. `observe` is told what is running, and the time so far.
    pub fn run(
        &self,
        cancel: &Cancel,
        observe: &mut dyn FnMut(&str, Duration),
    ) -> Result<Table, RawError> {
        let (began, threads) =
            (Instant::now(), crate::run::allowed_threads(self.job.machine.threads)?);
        let mut store = super::problem_request::ProblemRequest::default()
            .open(self.job.directory.as_deref(), &self.job.seeds)?;
        super::stored::admit(&store, &Problem::MAGIC_6)?;
        store.create()?;
        let times = Times::of(Filler::Fast);
        let mut contest = Contest { comparison: self, began, threads, times, cancel, observe };

        let is_survey = self.entrants.is_empty();
        let (measured, probes) =
            if is_survey { contest.shortlist()? } else { contest.sort_out()? };
        let Measured { backends, failures, stop } = contest.measure(&measured, &mut store)?;

        let everyone: Vec<_> = CellRange::all().map(Method::Cells).collect();
        let rows = if is_survey { &everyone } else { &self.entrants }.iter().map(|&method| {
            let place = measured.iter().position(|&other| other == method);
            let backend = place.and_then(|place| backends[place].clone());
            let row = Row::measured(
                method,
                store.ledger(&Problem::MAGIC_6.key()),
                backend,
                self.job.vocabulary,
            );
            let may_predict = row.status != Status::Measured && (is_survey || place.is_none());
            match method {
                Method::Cells(range) if may_predict => Row::predicted(range, times, &probes),
                _ => row,
            }
        });
        let mut rows: Vec<Row> = rows.collect();
        rows.sort_by(Row::best_first);
        Ok(Table { rows, is_survey, threads, stop, failures })
    }
}

pub(crate) fn label(method: Method) -> String {
    method.range().map_or(method.name().into(), |range| range.to_string())
}

impl Table {
    /// The measured rows, best first.
    pub fn measured(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.status == Status::Measured)
    }

    /// The ranges that cannot be told apart from the best measured one, with the recommended one
    /// first: the default if it is among them, and else the best.
    pub fn leaders(&self) -> Vec<&Row> {
        let ranges = || self.measured().filter(|row| row.method.range().is_some());
        let best = ranges().next();
        let mut leaders: Vec<_> =
            ranges().filter(|row| best.is_some_and(|best| !best.differs_from(row))).collect();
        leaders.sort_by_key(|row| row.method.range() != Some(CellRange::default()));
        leaders
    }

    /// A row's cost over that of the best measured row, or of the best predicted one.
    pub fn ratio_to_best(&self, row: &Row) -> Option<f64> {
        Some(row.cost?.value / self.rows.first()?.cost?.value)
    }
}
