//! The result of an exact count.

use crate::Error;
use crate::engine::Stop;
use crate::figure::Problem;
use crate::methods::Proof;
use crate::stats::Summary;

/// How far a count has come, in all its shards.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CountProgress {
    /// The parts of the whole count.
    pub parts: u64,
    /// Those that are finished.
    pub parts_done: u64,
    /// The CPU time of the finished parts, over all invocations.
    pub cpu_seconds: f64,
}

impl CountProgress {
    /// Whether every part is finished.
    pub fn is_finished(self) -> bool {
        self.parts_done == self.parts
    }

    /// The CPU time of the whole count, at the pace so far.
    pub fn predicted_cpu_seconds(self) -> Option<f64> {
        (self.parts_done > 0).then(|| self.cpu_seconds * self.parts as f64 / self.parts_done as f64)
    }
}

/// The result of a [`Count`](crate::Count).
#[derive(Clone, Debug)]
pub struct Counted {
    /// The run directory that it was saved in, if any.
    pub directory: Option<std::path::PathBuf>,
    pub(crate) problem: Problem,
    pub(crate) count: Option<String>,
    pub(crate) arrangements: Option<String>,
    pub(crate) reason: Option<String>,
    pub(crate) stop: Stop,
    /// `None` where the equations settled the count, and for a list.
    pub progress: Option<CountProgress>,
    pub(crate) estimate: Option<Summary>,
    pub(crate) failures: Vec<Error>,
}

impl Counted {
    pub(crate) fn new(problem: Problem, result: Result<Proof, Stop>) -> Self {
        let proof = result.as_ref().ok();
        Self {
            directory: None,
            problem,
            count: proof.map(|proof| proof.count.to_string()),
            arrangements: proof.map(|proof| proof.arrangements.to_string()),
            reason: proof.map(|proof| proof.reason.clone()),
            stop: result.err().unwrap_or(Stop::Proof),
            progress: None,
            estimate: None,
            failures: Vec::new(),
        }
    }

    /// The count up to the problem's symmetries, in decimal digits, unless it was cut short.
    pub fn count(&self) -> Option<&str> {
        self.count.as_deref()
    }

    /// The number of solutions with no symmetry divided out, unless the count was cut short.
    pub fn arrangements(&self) -> Option<&str> {
        self.arrangements.as_deref()
    }

    /// While parts are missing, the unbiased estimate from those that are finished. Its trials are
    /// parts.
    pub fn estimate(&self) -> Option<&Summary> {
        self.estimate.as_ref()
    }

    /// [`Stop::Proof`], or [`Stop::Trials`] if the shards that were asked for are finished and
    /// others are not, or else what cut the count short.
    pub fn stopped_by(&self) -> Stop {
        self.stop
    }

    /// Damaged files, and any failure of the disk.
    pub fn failures(&self) -> &[Error] {
        &self.failures
    }
}
