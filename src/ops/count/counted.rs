//! The result of an exact count.

use crate::Error;
use crate::figure::Problem;
use crate::methods::Proof;
use crate::run::Stop;

/// How far a count has come. Its *parts* are subtrees of the search.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CountProgress {
    pub parts: u64,
    pub parts_done: u64,
    /// The CPU time of the finished parts, over all invocations.
    pub cpu_seconds: f64,
}

impl CountProgress {
    pub fn is_finished(self) -> bool {
        self.parts_done == self.parts
    }
}

/// The result of a [`Count`](super::Count).
#[derive(Clone, Debug)]
pub struct Counted {
    pub(crate) problem: Problem,
    count: Option<String>,
    arrangements: Option<String>,
    pub(crate) reason: Option<&'static str>,
    stop: Stop,
    /// `None` where the equations settled the count, and for a list.
    pub(crate) progress: Option<CountProgress>,
    pub(super) failures: Vec<Error>,
}

impl Counted {
    pub(super) fn new(problem: Problem, result: Result<Proof, Stop>) -> Self {
        let proof = result.as_ref().ok();
        Self {
            problem,
            count: proof.map(|proof| proof.count.to_string()),
            arrangements: proof.map(|proof| proof.arrangements.to_string()),
            reason: proof.map(|proof| proof.reason),
            stop: result.err().unwrap_or(Stop::Proof),
            progress: None,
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

    /// [`Stop::Proof`], or what cut the count short.
    pub fn stopped_by(&self) -> Stop {
        self.stop
    }

    /// Damaged files, and any failure of the disk.
    pub fn failures(&self) -> &[Error] {
        &self.failures
    }
}
