//! Estimates. A `job` holds the settings, its `request` picks a sampler, an `invocation` runs that
//! once and saves as it goes, and the `outcome` is the result.

#[cfg(all(test, feature = "gpu"))]
mod gpu_tests;
mod invocation;
mod job;
mod outcome;
mod request;

pub use job::Job;
pub use outcome::Outcome;
