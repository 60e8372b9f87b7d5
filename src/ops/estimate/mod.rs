//! Estimates. A `job` holds the settings, its `choice` picks a sampler, `run` hands that to the
//! driver, and the `outcome` is the result.

mod choice;
#[cfg(all(test, feature = "gpu"))]
mod gpu_tests;
mod job;
mod outcome;
mod run;

pub use job::Job;
pub use outcome::Outcome;
