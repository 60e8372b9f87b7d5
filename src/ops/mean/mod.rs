//! The mean of a function over all solutions. `docs/means.md` explains the estimator.

mod batch;
mod block;
mod collector;
mod histogram;
mod job;
mod means;
mod orbits;
mod run;
mod saved;
mod shares;
mod subject;

pub use batch::{Batch, BatchFunction, WeightedTrial};
pub use histogram::Histogram;
pub use job::Mean;
pub use means::Means;
pub(super) use run::shares_again;
pub use saved::MeanResult;
pub(super) use saved::SavedMean;
pub use shares::Shares;
