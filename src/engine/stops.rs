//! What ends a run.

use std::fmt;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::text::words::{counted, percent, rough_duration};
use crate::{Cancel, Error};

/// Centuries of the fastest trials on one core, and far from overflowing a counter.
pub(crate) const MAX_TRIALS: u64 = 1_000_000_000_000_000_000;

pub(crate) const MAX_SEEDS: usize = 200_000;

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Stop {
    /// Its time ran out.
    Time,
    /// Every seed has its trials.
    Trials,
    /// A reliable error bar met the target.
    Precision,
    /// It was cancelled.
    #[serde(rename = "signal")]
    Cancelled,
    /// The disk or the GPU failed.
    Failure,
    /// The count is proven, so nothing is left to run.
    Proof,
    /// Its only stop was a precision, and its trials give no error bar that could ever meet that.
    Stalled,
}

impl Stop {
    /// Whether the work got to a stop that was asked for.
    pub(crate) fn is_planned(self) -> bool {
        !matches!(self, Self::Cancelled | Self::Failure)
    }

    /// The stop that a signal or the clock calls for now, if any.
    pub(crate) fn due(deadline: Option<Instant>, cancel: &Cancel) -> Option<Self> {
        if cancel.is_cancelled() {
            return Some(Self::Cancelled);
        }
        deadline.is_some_and(|deadline| Instant::now() >= deadline).then_some(Self::Time)
    }
}

/// The first of these that is reached ends the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stops {
    /// For each seed, in all.
    pub trials: Option<u64>,
    /// Of this invocation.
    pub seconds: Option<f64>,
    pub precision: Option<f64>,
}

impl Stops {
    pub fn if_any(self) -> Option<Self> {
        (self != Self::default()).then_some(self)
    }

    /// When the time runs out, for an invocation that began then.
    pub fn deadline(self, began: Instant) -> Option<Instant> {
        began.checked_add(Duration::try_from_secs_f64(self.seconds?).ok()?)
    }

    pub fn check(self) -> Result<Self, Error> {
        let problem = if self.trials.is_some_and(|trials| !(1..=MAX_TRIALS).contains(&trials)) {
            "the number of trials must be from 1 to 1e18"
        } else if self.seconds.is_some_and(|seconds| seconds <= 0.0) {
            "the time must be above zero"
        } else if self.precision.is_some_and(|precision| !(precision > 0.0 && precision < 1.0)) {
            "the precision must be between 0 and 1, such as 1e-4"
        } else {
            return Ok(self);
        };
        Err(Error::input(problem))
    }
}

/// The stops that are in force, and where they came from.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct StoppingRule {
    #[serde(flatten)]
    pub stops: Stops,
    pub source: RuleSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum RuleSource {
    Given,
    /// It is that of the same sampler's last job in the directory.
    Stored,
    /// It is what a saved task had left.
    Task,
    Default,
}

impl fmt::Display for StoppingRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Stops { trials, seconds, precision } = self.stops;
        let stops = [
            trials.map(|trials| format!("{} per seed", counted(trials as usize, "trial"))),
            seconds.map(rough_duration),
            precision.map(|precision| format!("a relative error of {}", percent(precision))),
        ];
        let source = match self.source {
            RuleSource::Given => "",
            RuleSource::Stored => ", as when this sampler was last run",
            RuleSource::Task => ", which is what this task had left",
            RuleSource::Default => ", the default",
        };
        write!(f, "{}{source}", stops.into_iter().flatten().collect::<Vec<_>>().join(" or "))
    }
}
