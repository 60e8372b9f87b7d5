//! What is done with each block that counts, and when the means are precise.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::Instant;

use super::batch::{Batch, BatchFunction};
use super::block::{Evaluated, Functions};
use crate::Error;
use crate::engine::{Finished, Streams, WorkloadName};
use crate::jobs::driver::{Collector, Outlook};
use crate::methods::Spec;
use crate::results::cuts;
use crate::results::mean::{Kind, Subject, check_functions};
use crate::stats::{Doubt, MeanEstimate, Summary, Work};
use crate::store::StoredRun;

/// A run whose only stop is a precision gives up when a function has not varied in this many hits.
const MAX_EQUAL_HITS: u64 = 100_000;

/// It warns if a mean is within three standard errors of 0 after this many.
const HITS_TO_LEAVE_ZERO: u64 = 5000;

/// Where the functions are evaluated.
pub(super) enum Evaluation<'a> {
    OnEachThread(Functions<'a>),
    InBatches {
        condition: Option<BatchFunction<'a, bool>>,
        function: BatchFunction<'a, f64>,
    },
    /// Nowhere, since symmetry gives the means of any problem that has solutions.
    Needless,
}

impl<'a> Evaluation<'a> {
    pub fn of_shares(functions: usize, evaluate: Functions<'a>) -> Self {
        if functions == 0 { Self::Needless } else { Self::OnEachThread(evaluate) }
    }
}

pub(super) struct MeanCollector<'a, 'e> {
    pub spec: &'a Spec,
    pub subject: Subject,
    pub evaluation: Evaluation<'e>,
    /// The values that a solution gives. If the caller does not say, the first batch does.
    pub values: Option<usize>,
    pub block_size: u64,
    /// Whether each seed has sums of its own, as a saved run needs.
    pub keeps_seeds_apart: bool,
    pub directory: Option<Elsewhere>,
}

/// The work in the directory that this run does not add to. It counts towards the precision.
pub(super) struct Elsewhere {
    pub workload: WorkloadName,
    pub work: Work,
    pub cuts: u64,
}

fn check_length(given: usize, solutions: usize, each: usize) -> Result<(), Error> {
    let refusal =
        || format!("{given} values were given for {solutions} solutions: give {each} for each");
    if given == solutions * each { Ok(()) } else { Err(Error::input(refusal())) }
}

impl MeanCollector<'_, '_> {
    /// Calls the condition and the function, if they take batches.
    fn evaluate(&mut self, block: &mut Evaluated) -> Result<ControlFlow<()>, Error> {
        let Evaluation::InBatches { condition, function } = &mut self.evaluation else {
            return Ok(Continue(()));
        };
        let batch = &mut block.batch;
        if let (Some(condition), solutions @ 1..) = (condition, batch.solutions()) {
            let Continue(meets) = condition(batch.clone()) else { return Ok(Break(())) };
            check_length(meets.len(), solutions, 1)?;
            let mut meets = meets.into_iter();
            batch.retain(0, batch.cells.len() / solutions, |_| meets.next() == Some(true));
        }
        let given = Batch { cells: std::mem::take(&mut batch.cells), trials: batch.trials.clone() };
        let Continue(values) = function(given) else { return Ok(Break(())) };
        if self.values.is_none() {
            self.values =
                values.len().checked_div(batch.solutions()).map(check_functions).transpose()?;
        }
        let each = self.values.unwrap_or(0);
        check_length(values.len(), batch.solutions(), each)?;
        let mut values = &values[..];
        for trial in batch.trials.iter().filter(|trial| trial.solutions > 0) {
            block.means.push(self.subject.kind.means(trial.solutions, each, |_, own| {
                own.copy_from_slice(values.split_off(..each).expect("the length is checked"));
            })?);
        }
        Ok(Continue(()))
    }

    fn whole(&self, total: &Work) -> (Work, Summary) {
        let others = self.directory.as_ref();
        let whole = [total].into_iter().chain(others.map(|others| &others.work)).sum();
        let count = self.subject.count(&whole, self.spec.calibration());
        (whole, count.with_cuts(others.map_or(0, |others| others.cuts)))
    }
}

impl Collector for MeanCollector<'_, '_> {
    type Detail = std::thread::Result<Evaluated>;

    fn summary(&self, total: &Work) -> Summary {
        self.whole(total).1
    }

    fn take(
        &mut self,
        Finished { block, detail, cpu_seconds, .. }: Finished<Self::Detail>,
        streams: &mut Streams,
    ) -> Result<ControlFlow<()>, Error> {
        let mut evaluated = detail.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        // The function may run on another thread, as Python's does, so no CPU clock would see it.
        let began = Instant::now();
        if self.evaluate(&mut evaluated)?.is_break() {
            return Ok(Break(()));
        }
        let Evaluated { batch: Batch { trials, .. }, means } = evaluated;
        let [total, own] = streams.tallies_mut(&block);
        for tally in [total].into_iter().chain(self.keeps_seeds_apart.then_some(own)) {
            for (hit, means) in trials.iter().filter(|trial| trial.solutions > 0).zip(&means) {
                tally.means.get_or_insert_default().add(hit.value, hit.solutions, means);
            }
        }
        let tally = trials.iter().map(|trial| trial.value).collect();
        streams.count(&block, tally, cpu_seconds + began.elapsed().as_secs_f64());
        Ok(Continue(()))
    }

    /// The least precise of the means decides. The tails of a histogram never become precise, so
    /// there it is the largest error over the largest share.
    fn outlook(&self, total: &Work, precision: f64) -> Outlook {
        let (whole, count) = self.whole(total);
        let estimates = self.subject.estimates(&whole, &count);
        let mut deciding = self.subject.wanted(&estimates).to_vec();
        if let Kind::Histogram(_) = self.subject.kind {
            let errors = deciding.iter().filter_map(|bin| bin.standard_error);
            let largest_error = errors.reduce(f64::max);
            deciding = Vec::from_iter(
                deciding.into_iter().reduce(|a, b| if b.mean > a.mean { b } else { a }),
            );
            deciding[0].standard_error = largest_error;
        }
        let worst_error =
            deciding.iter().try_fold(0.0, |worst, each| Some(each.relative_error()?.max(worst)));
        let is_reliable = count.is_reliable() && deciding.iter().all(MeanEstimate::is_reliable);
        let is_constant = deciding.iter().any(|each| each.doubt == Some(Doubt::ConstantFunction));
        if is_reliable && worst_error.is_some_and(|error| error <= precision) {
            Outlook::Met
        } else if count.is_stalled(self.block_size) || is_constant && count.hits >= MAX_EQUAL_HITS {
            Outlook::Hopeless
        } else if is_reliable && count.hits >= HITS_TO_LEAVE_ZERO && worst_error > Some(1.0 / 3.0) {
            Outlook::NearZero
        } else {
            let trials_for = |error: f64| count.trials as f64 * ((error / precision).powi(2) - 1.0);
            Outlook::Needs(worst_error.map(trials_for))
        }
    }

    fn refresh(&mut self, run: &StoredRun, own_seeds: &[u64]) {
        let Some(Elsewhere { workload, work, cuts: own_cuts }) = &mut self.directory else {
            return;
        };
        let others =
            run.ledger.heads(workload).filter(|(seed, _)| own_seeds.binary_search(seed).is_err());
        *work = others.map(|(_, head)| &head.work).sum();
        *own_cuts = cuts(run, workload);
    }
}
