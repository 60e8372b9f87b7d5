//! Estimates. A `job` holds the settings, `run` takes it through a session,
//! and the `outcome` is the result.

#[cfg(all(test, feature = "gpu"))]
mod gpu_tests;
mod job;
mod outcome;
mod run;

pub use job::Job;
pub use outcome::Outcome;
