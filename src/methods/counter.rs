//! What every exact counter has in common.

use num_bigint::BigUint;

use crate::Cancel;
use crate::stats::{Tally, Wide};

/// Counts the solutions of a problem in numbered *parts*. Their order is pseudo-random, so any that
/// are chosen by their numbers are a sample of them all.
pub(crate) trait PartCounter: Send + Sync {
    fn parts(&self) -> u64;

    /// A digest of all that decides which solutions each part holds, and what they count for.
    fn digest(&self) -> String;

    /// What does the work, such as `avx2`.
    fn backend(&self) -> String;

    /// The arrangements that each find stands for.
    fn multiplicity(&self) -> &BigUint;

    /// One thread's function that gives the finds in a part. Once cancelled it gives `None`.
    fn worker(&self, cancel: &Cancel) -> Box<dyn FnMut(u64) -> Option<u64> + '_>;

    /// Roughly the CPU time of the whole count. It may return early once that exceeds `enough`.
    fn predicted_seconds(&self, enough: f64) -> f64;

    /// The arrangements in a part with this many finds.
    fn tally(&self, found: u64) -> Tally {
        // The finds are made one by one, so a part that ends has far fewer than 2⁵³.
        Tally::from_iter([Wide::new(found as f64)]).times(self.multiplicity())
    }
}
