//! The finished result of some work.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{Calibration, Doubt, Wide, Work};

/// An estimate with its error bar. What is not known, as with no hits, is `None`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The trials that count.
    pub trials: u64,
    /// The trials above zero.
    pub hits: u64,
    /// The estimated number of squares, up to rotation and reflection.
    pub estimate: Option<Wide>,
    /// The standard error of the estimate.
    pub standard_error: Option<Wide>,
    /// The variance of one trial. It is `None` where several samplers are pooled.
    pub variance: Option<Wide>,
    /// The CPU time of the trials that count.
    pub cpu_seconds: f64,
    pub(crate) wall_seconds: f64,
    /// The time for which a GPU worked, if one did.
    pub device_seconds: Option<f64>,
    /// The time that cost is measured in: a GPU's for its trials, and the CPU's for the others.
    pub(crate) costed_seconds: f64,
    pub(crate) doubt: Option<Doubt>,
}

/// The 97.5% point of Student's t.
pub(crate) fn student_95(freedom: f64) -> f64 {
    const NORMAL: f64 = 1.959_963_984_540_054;
    match StudentsT::new(0.0, 1.0, freedom) {
        Ok(student) if freedom < 1000.0 => student.inverse_cdf(0.975),
        // The first term of Fisher's expansion, good to 3e-6 from here on.
        _ => NORMAL + (NORMAL * NORMAL + 1.0) * NORMAL / (4.0 * freedom),
    }
}

impl Summary {
    pub(crate) fn new(work: &Work, calibration: Calibration) -> Self {
        let moments = work.tally.moments();
        let device_seconds = calibration.on_device.then_some(work.wall_seconds);
        Self {
            trials: work.tally.trials,
            hits: work.tally.hits,
            estimate: moments.map(|moments| moments.mean),
            standard_error: moments.and_then(|moments| moments.standard_error()),
            variance: moments.and_then(|moments| moments.variance),
            cpu_seconds: work.cpu_seconds,
            wall_seconds: work.wall_seconds,
            device_seconds,
            costed_seconds: device_seconds.unwrap_or(work.cpu_seconds),
            doubt: calibration.doubt(work),
        }
    }

    /// Whether the error bar has passed the tests of hits, effective sample size and tail.
    pub fn is_reliable(&self) -> bool {
        self.doubt.is_none()
    }

    /// The standard error over the estimate.
    pub fn relative_error(&self) -> Option<f64> {
        Some(self.standard_error?.ratio(self.estimate?))
    }

    /// The 95% confidence interval.
    pub fn interval95(&self) -> Option<[Wide; 2]> {
        let half = self.standard_error? * student_95(self.trials as f64 - 1.0);
        Some([(self.estimate? - half).max(Wide::ZERO), self.estimate? + half])
    }

    /// (relative error)² × seconds. Relative error p takes `cost / p²` seconds.
    pub fn cost(&self) -> Option<f64> {
        Some(self.relative_error()?.powi(2) * self.costed_seconds)
    }

    /// The further time that would make the error ten times smaller.
    pub(crate) fn seconds_for_next_digit(&self) -> Option<f64> {
        self.standard_error.map(|_| 99.0 * self.costed_seconds)
    }

    /// An unreliable error bar meets no target.
    pub(crate) fn meets(&self, precision: f64) -> bool {
        self.is_reliable() && self.relative_error().is_some_and(|error| error <= precision)
    }
}
