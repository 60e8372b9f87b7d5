//! What every exact counter has in common.

use num_bigint::BigUint;

use crate::Cancel;
use crate::engine::WorkloadName;
use crate::figure::Problem;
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

/// The name under which the finished parts of an exact count are stored:
/// `count-v1-PROBLEM[-DIGEST][-of-SHARDS]`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CountName {
    /// That of its parts, if it is known.
    pub digest: Option<String>,
    pub shards: u64,
}

impl CountName {
    /// Whether a name is that of a count of any problem.
    pub fn is_count(name: &WorkloadName) -> bool {
        name.as_str().starts_with("count-")
    }

    pub fn stored(&self, problem: &Problem) -> WorkloadName {
        let digest = self.digest.as_ref().map(|digest| format!("-{digest}")).unwrap_or_default();
        let shards = if self.shards > 1 { format!("-of-{}", self.shards) } else { String::new() };
        format!("count-v1-{}{digest}{shards}", problem.key()).try_into().expect("a plain name")
    }

    pub fn parse(name: &str, problem: &Problem) -> Option<Self> {
        let rest = name.strip_prefix("count-v1-")?.strip_prefix(&problem.key())?;
        let (digest, shards) = rest.split_once("-of-").unwrap_or((rest, "1"));
        let digest =
            digest.strip_prefix('-').filter(|digest| !digest.contains('-')).map(String::from);
        Some(Self { digest, shards: shards.parse().ok()? })
            .filter(|parsed| parsed.stored(problem).as_str() == name)
    }
}
