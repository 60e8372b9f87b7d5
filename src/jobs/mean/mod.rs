//! The mean of a function over all solutions. `docs/means.md` explains the estimator.

mod batch;
mod block;
mod check;
mod collector;
mod job;
mod run;

pub use batch::{Batch, BatchFunction, WeightedTrial};
pub use job::Mean;
pub(super) use run::shares_again;
