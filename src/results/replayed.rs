//! What a replay has found.

use std::fmt;

use crate::Error;
use crate::text::words::grouped;

/// The result of a [`Replay`](crate::Replay).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Replayed {
    /// Each sampler with each of its seeds.
    pub streams: Vec<ReplayedStream>,
    /// Damaged files, and records that contradict each other.
    pub faults: Vec<Error>,
}

/// The check of one sampler with one seed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReplayedStream {
    /// The sampler's name.
    pub sampler: String,
    /// The seed.
    pub seed: u64,
    /// The trials that are stored.
    pub trials: u64,
    /// What came of computing them again.
    pub agreement: Agreement,
}

/// How recomputed trials compare with the stored ones.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Agreement {
    /// Every digit is the same.
    Same,
    /// They differ within this many trials.
    Differs(u64),
    /// This release no longer has the sampler. The release named here ran it.
    Retired(String),
    /// This release does not have the sampler yet. The release named here ran it.
    Newer(String),
    /// The replay was cancelled first.
    Interrupted,
}

impl fmt::Display for Agreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, release) = match self {
            Self::Same => return f.write_str("the same digits"),
            Self::Differs(trials) => {
                return write!(f, "DIFFERS within the first {} trials", grouped(*trials));
            }
            Self::Interrupted => return f.write_str("not finished"),
            Self::Retired(release) => ("retired", release),
            Self::Newer(release) => ("newer", release),
        };
        write!(f, "a {kind} sampler: install magicount {} to replay it", release.escape_debug())
    }
}

impl Replayed {
    /// Whether every stream gave the same digits, and no file is damaged.
    pub fn passed(&self) -> bool {
        self.faults.is_empty() && self.streams.iter().all(|each| each.agreement == Agreement::Same)
    }
}
