//! From trial values to an estimate, its error bar, and whether that can be trusted.

mod exact;
mod mean;
mod mean_sums;
mod moments;
mod pool;
mod reliability;
mod summary;
mod tail;
mod tally;
#[cfg(test)]
mod tests;
mod wide;

pub use mean::MeanEstimate;
pub(crate) use mean_sums::{Fingerprint, MeanSums, TrialMeans};
pub(crate) use moments::{Moments, student_95};
pub use pool::Spread;
pub(crate) use pool::pool;
pub(crate) use reliability::{Approximation, Calibration, Doubt};
pub use summary::Summary;
pub(crate) use tail::bound_of_tail;
pub(crate) use tally::{Accumulator, Hit, Tally, Work};
pub use wide::Wide;
