//! Means, histograms and shares: what they measure, what a run directory holds of them, and their
//! results.

mod histogram;
mod means;
mod orbits;
mod saved;
mod shares;
mod subject;

pub use histogram::Histogram;
pub use means::Means;
pub use saved::MeanResult;
pub(crate) use saved::SavedMean;
pub use shares::Shares;
pub(crate) use shares::functions_of_shares;
pub(crate) use subject::{Kind, MAX_FUNCTIONS, Source, Subject, check_functions};
