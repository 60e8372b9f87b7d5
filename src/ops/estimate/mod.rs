//! Estimates. A `job` holds the settings, its `request` picks a sampler, an `invocation` runs that
//! once and saves as it goes, and the `outcome` is the result.

#[cfg(all(test, feature = "gpu"))]
mod gpu_tests;
pub(super) mod invocation;
mod job;
mod outcome;
pub(super) mod request;

pub use job::Job;
pub(crate) use job::MAX_SEEDS;
pub use outcome::Outcome;
