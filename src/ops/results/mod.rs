//! What saved or finished work says: the findings on one problem, reports on run directories, and
//! the published values to compare them with.

mod findings;
mod published;
mod report;
mod sampler_findings;

pub use findings::Findings;
pub(super) use findings::JustRun;
pub use published::Published;
pub use report::Report;
pub use sampler_findings::{CaseEstimate, SamplerFindings, SeedFindings};
