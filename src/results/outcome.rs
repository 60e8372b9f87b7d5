//! What a job has found.

use crate::Error;
use crate::engine::{Stop, StoppingRule};
use crate::methods::Spec;
use crate::results::{Findings, SamplerFindings};
use crate::stats::Summary;

/// The result of a [`Job`](crate::Job).
#[derive(Debug)]
pub struct Outcome {
    /// The run directory that it was saved in, if any.
    pub directory: Option<std::path::PathBuf>,
    pub(crate) findings: Findings,
    pub(crate) spec: Spec,
    pub(crate) backend: String,
    pub(crate) adapter: Option<String>,
    pub(crate) threads: usize,
    pub(crate) stop: Stop,
    pub(crate) rule: StoppingRule,
    /// The warnings that were given as events, before those of the findings.
    pub(crate) early_warnings: Vec<String>,
    pub(crate) failures: Vec<Error>,
}

impl Outcome {
    /// The estimate. For a kept run it covers the whole directory.
    pub fn summary(&self) -> &Summary {
        &self.findings.summary
    }

    /// The estimate with the samplers that it is made of.
    pub fn findings(&self) -> &Findings {
        &self.findings
    }

    /// Why the run ended.
    pub fn stopped_by(&self) -> Stop {
        self.stop
    }

    /// The seeds of the sampler that ran, in ascending order.
    pub fn seeds(&self) -> Vec<u64> {
        self.own().into_iter().flat_map(|found| &found.seeds).map(|(seed, _)| *seed).collect()
    }

    /// The findings of the sampler that ran, or of the retired version that left it nothing to do.
    /// There are none if a proof made it needless.
    pub(crate) fn own(&self) -> Option<&SamplerFindings> {
        let is_own = |found: &&SamplerFindings| {
            found.spec.as_ref().is_some_and(|spec| spec.latest() == self.spec)
        };
        self.findings.samplers.iter().rfind(is_own)
    }

    /// All that the user should know about the result.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.early_warnings.iter().chain(&self.findings.warnings).map(String::as_str)
    }

    /// Damaged files, and any failure of the disk or the GPU that ended the
    /// run. The summary is sound all the same.
    pub fn failures(&self) -> &[Error] {
        &self.failures
    }
}
