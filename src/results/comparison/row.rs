//! One entrant's figures, measured or predicted.

use std::cmp::Ordering;

use super::plan::{Conditions, PlannedRow, Prediction};
use crate::figure::Problem;
use crate::methods::sampler::Device;
use crate::methods::{Method, Spec};
use crate::results::SamplerFindings;
use crate::stats::{Summary, Tally, Wide, student_95};
use crate::store::StoredRun;
use crate::text::Vocabulary;
use crate::text::words::printable;

/// With fewer hits than this a variance is not shown at all.
const MIN_HITS: u64 = 30;

/// A time is taken from at least this many trials, or from all that there are.
pub(crate) const MIN_TIMED_TRIALS: u64 = 50;

/// The uncertainty of a trial's time, as standard errors of its logarithm. A machine's speed
/// drifts, though entrants that take turns share most of the drift. A predicted time has the error
/// of its model.
const DRIFT: f64 = 0.1;
const DRIFT_BETWEEN_TURNS: f64 = 0.04;
const MODEL_ERROR: f64 = 0.25;

/// Where a row's variance comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum RowStatus {
    /// It was measured.
    Measured,
    /// The schedule was not run, and random probes predict its variance.
    Predicted,
    /// Too few trials found a square to measure one. A schedule has its prediction instead.
    TooFewHits,
    /// A trial cannot finish, and only its time can be predicted.
    OutOfReach,
    /// Its variance is measured, but its saved trials were not all timed with this filler on one
    /// kind of processor, so it has no cost.
    NotTimed,
}

impl RowStatus {
    /// Its name in JSON and CSV.
    pub fn name(self) -> &'static str {
        match self {
            Self::Measured => "measured",
            Self::Predicted => "predicted",
            Self::TooFewHits => "too-few-hits",
            Self::OutOfReach => "out-of-reach",
            Self::NotTimed => "not-timed",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cost {
    pub value: f64,
    /// Half the width of the 95% interval of its logarithm, if the speed were known.
    log_margin: f64,
    time_error: f64,
}

impl Cost {
    fn margin_with(self, time_error: f64) -> f64 {
        self.log_margin.hypot(2.0 * time_error)
    }

    pub fn interval95(self) -> [f64; 2] {
        [-1.0, 1.0].map(|sign| self.value * (sign * self.margin_with(self.time_error)).exp())
    }
}

/// One entrant of a [`Comparison`](crate::Comparison).
#[derive(Debug)]
pub struct ComparisonRow {
    pub(crate) method: Method,
    pub(crate) status: RowStatus,
    pub(crate) found: SamplerFindings,
    pub(crate) backend: Option<String>,
    pub(crate) variance: Option<Wide>,
    variance_interval95: Option<[Wide; 2]>,
    pub(crate) seconds_per_trial: Option<f64>,
    pub(crate) cost: Option<Cost>,
    /// Its cost over that of the best measured row, or else of the best predicted one.
    pub ratio_to_best: Option<f64>,
}

/// The samplers in a directory whose costs can be compared.
pub(crate) fn saved_samplers(run: &StoredRun) -> impl Iterator<Item = &Spec> {
    run.samplers().filter_map(|name| run.spec(name)).filter(|spec| spec.device == Device::Cpu)
}

impl ComparisonRow {
    /// The method, with its schedule if it has one.
    pub fn method(&self) -> Method {
        self.method
    }

    /// A schedule as `2..15`, and any other method by its name.
    pub fn label(&self) -> String {
        self.method.label()
    }

    /// Its status for people, who would not say that an entrant which never ran has too few hits.
    pub fn status_in_words(&self) -> String {
        let work = &self.found.work;
        let has_run = work.tally.trials > 0 || work.abandoned_seconds > 0.0;
        match self.status {
            RowStatus::TooFewHits if !has_run => "not run".into(),
            status => status.name().replace('-', " "),
        }
    }

    /// Whether its figures are measured or predicted.
    pub fn status(&self) -> RowStatus {
        self.status
    }

    /// What its trials found. A predicted row has none.
    pub fn findings(&self) -> &SamplerFindings {
        &self.found
    }

    /// The estimate from its trials.
    pub fn summary(&self) -> &Summary {
        &self.found.summary
    }

    /// The variance of one trial.
    pub fn variance(&self) -> Option<Wide> {
        self.variance
    }

    /// The CPU time of one trial.
    pub fn seconds_per_trial(&self) -> Option<f64> {
        self.seconds_per_trial
    }

    /// (relative error)² × CPU seconds.
    pub fn cost(&self) -> Option<f64> {
        self.cost.map(|cost| cost.value)
    }

    /// The 95% interval of the cost.
    pub fn cost_interval95(&self) -> Option<[f64; 2]> {
        self.cost.map(Cost::interval95)
    }

    /// A row: measured if it can be, and else with its prediction.
    pub(crate) fn new(
        planned: &PlannedRow,
        is_survey: bool,
        run: &StoredRun,
        conditions: &Conditions,
        vocabulary: Vocabulary,
    ) -> Self {
        let row = Self::measured(planned, run, conditions, vocabulary);
        let Some(prediction) = planned.prediction.filter(|_| row.status == RowStatus::TooFewHits)
        else {
            return row;
        };
        let predicted = Self::predicted(planned.method(), prediction);
        let was_run = planned.measurement.is_some() || row.found.summary.trials > 0;
        if is_survey || !was_run {
            return predicted;
        }
        let seconds_per_trial = row.seconds_per_trial.or(predicted.seconds_per_trial);
        let Self { variance, variance_interval95, cost, .. } = predicted;
        Self { variance, variance_interval95, cost, seconds_per_trial, ..row }
    }

    /// The variance is that of all the saved trials, and the time is that under the conditions.
    fn measured(
        planned: &PlannedRow,
        run: &StoredRun,
        conditions: &Conditions,
        vocabulary: Vocabulary,
    ) -> Self {
        let method = planned.method();
        let measurement = planned.measurement.as_ref();
        let saved = || {
            saved_samplers(run)
                .filter(|spec| spec.method == method)
                .max_by_key(|spec| spec.version)
                .cloned()
        };
        let spec = measurement.and_then(|own| own.spec()).or_else(saved);
        let spec = spec.unwrap_or_else(|| Spec::new(Problem::MAGIC_6, method, Device::Cpu));
        let found = SamplerFindings::new(&spec.name(), Some(&spec), run, vocabulary);
        let summary = &found.summary;

        let recorded = summary.cpu_seconds / summary.trials as f64;
        let seconds_per_trial = match measurement {
            _ if summary.trials == 0 => None,
            Some(own) if own.trials >= summary.trials.min(MIN_TIMED_TRIALS) => {
                Some(own.cpu_seconds / own.trials as f64)
            }
            _ => conditions.hold_for(&spec, run).then_some(recorded),
        };
        let recorded_cost = summary.cost().filter(|&cost| summary.hits >= MIN_HITS && cost > 0.0);
        let measured = recorded_cost.zip(log_margin(&found.work.tally));
        let cost = measured.zip(seconds_per_trial).map(|((cost, log_margin), seconds)| Cost {
            value: cost * (seconds / recorded),
            log_margin,
            time_error: DRIFT,
        });
        let status = match (measured, cost) {
            (None, _) => RowStatus::TooFewHits,
            (Some(_), None) => RowStatus::NotTimed,
            (Some(_), Some(_)) => RowStatus::Measured,
        };
        let backend = measurement.and_then(|own| own.backend.as_deref()).map(printable);
        Self {
            method,
            status,
            variance: measured.and(summary.variance),
            variance_interval95: measured.and(found.work.tally.variance_interval95()),
            seconds_per_trial,
            cost,
            found,
            backend,
            ratio_to_best: None,
        }
    }

    fn predicted(method: Method, prediction: Prediction) -> Self {
        let Prediction { seconds_per_trial, variance } = prediction;
        Self {
            status: if variance.is_some() { RowStatus::Predicted } else { RowStatus::OutOfReach },
            variance: variance.map(|predicted| Wide::new(predicted.absolute)),
            variance_interval95: variance.map(|predicted| {
                [-1.0, 1.0]
                    .map(|sign| Wide::new(predicted.absolute * (sign * predicted.log_margin).exp()))
            }),
            seconds_per_trial: Some(seconds_per_trial),
            cost: prediction.cost().zip(variance).map(|(value, predicted)| Cost {
                value,
                log_margin: predicted.log_margin,
                time_error: MODEL_ERROR,
            }),
            ..Self::measured(
                &PlannedRow::new(method),
                &StoredRun::new(Problem::MAGIC_6),
                &Conditions::default(),
                Vocabulary::default(),
            )
        }
    }

    /// The 95% interval of the variance.
    pub fn variance_interval95(&self) -> Option<[Wide; 2]> {
        self.variance_interval95
    }

    /// Whether its variance was measured by trials whose error bar is not reliable.
    pub fn is_doubtful(&self) -> bool {
        matches!(self.status, RowStatus::Measured | RowStatus::NotTimed)
            && !self.summary().is_reliable()
    }

    /// The CPU time for a relative error of 0.1%. A reliable run needs its hits too, which takes
    /// longer where every trial is long and precise.
    pub fn seconds_for_a_thousandth(&self) -> Option<f64> {
        let min_trials = self.found.calibration().min_hits as f64;
        Some((self.cost?.value * 1e6).max(min_trials * self.seconds_per_trial?))
    }

    /// Whether the trials that a reliable error bar needs would take over a CPU hour.
    pub fn is_impractical(&self) -> bool {
        let min_trials = self.found.calibration().min_hits as f64;
        self.seconds_per_trial.is_some_and(|seconds| min_trials * seconds > 3600.0)
    }

    pub(crate) fn best_first(&self, other: &Self) -> Ordering {
        let cost = |row: &Self| row.cost.map_or(f64::INFINITY, |cost| cost.value);
        self.status.cmp(&other.status).then(cost(self).total_cmp(&cost(other)))
    }

    /// Whether the two costs differ at the 5% level.
    pub(crate) fn differs_from(&self, other: &Self) -> bool {
        let costs = self.cost.zip(other.cost);
        costs.is_some_and(|(a, b)| {
            (a.value / b.value).ln().abs()
                > a.margin_with(DRIFT_BETWEEN_TURNS).hypot(b.margin_with(DRIFT_BETWEEN_TURNS))
        })
    }
}

/// Half the width of the 95% interval of log(variance / mean²), by the delta method.
///
/// Its variance is (κ − 1 − 4cγ + 4c²) / n, with the kurtosis κ, the skewness γ, and c the standard
/// deviation over the mean. Those moments depend on the few largest trials, so Student's t gets
/// only that many degrees of freedom.
fn log_margin(tally: &Tally) -> Option<f64> {
    let moments = tally.moments()?;
    let higher_moments = tally.higher_moments()?;
    let c = moments.variance?.sqrt().ratio(moments.mean);
    let variance = (higher_moments.kurtosis - 1.0 - 4.0 * c * higher_moments.skewness
        + 4.0 * c * c)
        / moments.trials;
    let dominant_trials = (moments.trials / higher_moments.kurtosis).max(1.0);
    Some(student_95(dominant_trials) * variance.max(0.0).sqrt())
}
