//! Estimates. A `job` holds the settings, and `run` takes it through a session.

#[cfg(all(test, feature = "gpu"))]
mod gpu_tests;
mod job;
mod run;

pub use job::Job;
