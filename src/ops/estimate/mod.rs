//! Estimates. A `job` holds the settings, its `request` picks a sampler, `run` hands that to the
//! driver, and the `outcome` is the result.

#[cfg(all(test, feature = "gpu"))]
mod gpu_tests;
mod job;
mod outcome;
mod request;
mod run;

pub use job::Job;
pub use outcome::Outcome;
pub(super) use request::stored_spec;
