//! When an error bar may be believed.
//!
//! A run that has missed the tail of its distribution has a low mean and a low variance, and so
//! looks healthiest of all. Tests of the tail cannot catch that alone. So a run also needs a
//! minimum number of hits, which is set high enough that those tests seldom decide.
//! `scripts/calibrate.py` measures the resulting coverage.

use super::{Moments, Work};

/// What is known about a sampler beyond its tallies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Calibration {
    pub min_hits: u64,
    /// Whether its cost is measured in wall seconds, as on a GPU.
    pub on_device: bool,
    /// Whether it can leave some solutions a chance that no run will meet, which no test can see.
    pub can_starve: bool,
    /// Whether this release knows the sampler, and so what its trials mean.
    pub is_known: bool,
    /// `None` for an unbiased sampler.
    pub approximation: Option<Approximation>,
}

/// What is known of an approximation's error, apart from the truncation error that its tallies
/// hold.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Approximation {
    /// A bound on the relative error from the effects that it cannot see.
    pub unseen_error: f64,
    /// Why that bound cannot be trusted, at the orders where no measurement supports it.
    pub caveat: Option<&'static str>,
}

/// The smallest effective sample size, as a share of the minimum number of hits.
const MIN_EFFECTIVE_SHARE: f64 = 0.4;

/// The largest Σd⁴ / (Σd²)², d being a trial's distance from the mean. Its reciprocal is the
/// number of trials that carry the variance.
const MAX_VARIANCE_OF_VARIANCE: f64 = 0.1;

/// The largest share of the CPU time that may be cut off unfinished. Slow trials tend to have large
/// values, so cutting them off lowers the mean.
const MAX_ABANDONED_SHARE: f64 = 0.05;

/// The largest bias, in standard errors, that the tasks which were cut off may cause.
pub(super) const MAX_BIAS_OF_CUTS: f64 = 0.5;

/// Trials whose relative spread is below this differ only by their rounding.
pub(super) const ROUNDING: f64 = 1e-12;

/// Why an error bar is not reliable.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Doubt {
    Newer,
    NoTrials,
    /// There are no trials, and the task that should make them has not ended.
    NothingSaved,
    NoHits,
    Unsupported(&'static str),
    FewHits {
        hits: u64,
        needed: u64,
    },
    NoVariance,
    FewEffectiveTrials {
        effective: f64,
        needed: f64,
    },
    HeavyTail {
        dominant_trials: f64,
    },
    Abandoned {
        share: f64,
    },
    /// So many tasks were cut off that the estimate may be low by this many standard errors.
    Cuts {
        cuts: u64,
        bias: f64,
    },
    /// A function had the same mean in every trial.
    ConstantFunction,
    /// Few trials carry the variance of a function's mean.
    RareProperty {
        dominant_trials: f64,
        needed: f64,
    },
}

impl Calibration {
    pub const UNKNOWN: Self = Self { is_known: false, ..Self::with_hits(0) };

    /// For an unbiased sampler on the CPU.
    pub const fn with_hits(min_hits: u64) -> Self {
        Self { min_hits, on_device: false, can_starve: false, is_known: true, approximation: None }
    }

    pub fn doubt(self, work: &Work) -> Option<Doubt> {
        let (trials, hits, needed) = (work.tally.trials, work.tally.hits, self.min_hits);
        if !self.is_known {
            return Some(Doubt::Newer);
        }
        if trials == 0 {
            return Some(Doubt::NoTrials);
        }
        if hits == 0 {
            return Some(Doubt::NoHits);
        }
        if let Some(caveat) = self.approximation.and_then(|approximation| approximation.caveat) {
            return Some(Doubt::Unsupported(caveat));
        }
        if hits < needed {
            return Some(Doubt::FewHits { hits, needed });
        }
        let varies = |moments: Moments| {
            moments.variance.is_some_and(|variance| variance.sqrt().ratio(moments.mean) > ROUNDING)
        };
        let higher_moments =
            work.tally.higher_moments().filter(|_| work.tally.moments().is_some_and(varies));
        let Some(higher_moments) = higher_moments else { return Some(Doubt::NoVariance) };
        let (effective, needed) =
            (higher_moments.effective_trials, needed as f64 * MIN_EFFECTIVE_SHARE);
        let dominant_trials = trials as f64 / higher_moments.kurtosis;
        let share = work.abandoned_seconds / (work.cpu_seconds + work.abandoned_seconds);
        if effective < needed {
            Some(Doubt::FewEffectiveTrials { effective, needed })
        } else if dominant_trials * MAX_VARIANCE_OF_VARIANCE < 1.0 {
            Some(Doubt::HeavyTail { dominant_trials })
        } else {
            (share > MAX_ABANDONED_SHARE).then_some(Doubt::Abandoned { share })
        }
    }
}
