//! What saved or finished work says: the findings on one problem, and reports on run directories.

mod findings;
mod report;
mod sampler_findings;

pub use findings::Findings;
pub(super) use findings::JustRun;
pub use report::Report;
pub use sampler_findings::{CaseEstimate, SamplerFindings, SeedFindings};
