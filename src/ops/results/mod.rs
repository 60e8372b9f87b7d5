//! What saved or finished work says: the findings on one problem, reports on run directories, and
//! the published values to compare them with.

mod findings;
pub(crate) mod published;
mod report;

pub(super) use findings::JustRun;
pub use findings::{Findings, SamplerFindings};
pub use report::Report;
