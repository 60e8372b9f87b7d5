//! One of several equal shares of a count.

use std::fmt;
use std::str::FromStr;

use crate::Error;

const MAX_SHARDS: u64 = 1_000_000_000;

/// Shard I of N holds the parts I, I + N, I + 2N and so on. Shards are numbered from 0.
///
/// ```
/// let shard: magicount::Shard = "3/100".parse()?;
/// assert_eq!(shard, magicount::Shard::new(3, 100)?);
/// assert!("100/100".parse::<magicount::Shard>().is_err());
/// # Ok::<(), magicount::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub(crate) number: u64,
    pub(crate) of: u64,
}

fn wrong_shard() -> Error {
    Error::input("a shard is I/N, with N from 1 to 1e9 and I from 0 to N − 1, such as 0/8")
}

impl Shard {
    /// The shard with this number, out of up to a billion.
    pub fn new(number: u64, of: u64) -> Result<Self, Error> {
        (number < of && of <= MAX_SHARDS).then_some(Self { number, of }).ok_or_else(wrong_shard)
    }

    /// How many of a count's parts it holds.
    pub(crate) fn parts(self, all_parts: u64) -> u64 {
        all_parts.saturating_sub(self.number).div_ceil(self.of)
    }

    /// The number of the part at a place in it.
    pub(crate) fn part(self, place: u64) -> u64 {
        self.number + place * self.of
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let numbers = text
            .split_once('/')
            .and_then(|(number, of)| number.trim().parse().ok().zip(of.trim().parse().ok()));
        numbers.map_or(Err(wrong_shard()), |(number, of)| Self::new(number, of))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.of)
    }
}
