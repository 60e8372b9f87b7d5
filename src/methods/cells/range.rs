//! The range of free cells that are drawn at random.

use std::fmt;
use std::str::FromStr;

use super::order::{Case, FREE_CELLS, IMAGES_PER_CASE};
use crate::Error;

/// Free cells `first` to `last` of Trump's order, both included, within 2..23.
///
/// ```
/// let range: magicount::CellRange = "2..16".parse()?;
/// assert_eq!(range.to_string(), "2..16");
/// assert!("9..3".parse::<magicount::CellRange>().is_err());
/// # Ok::<(), magicount::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CellRange {
    pub(crate) first: usize,
    pub(crate) last: usize,
}

impl Default for CellRange {
    /// 2..15. No range whose trials are quick has measured cheaper beyond the noise.
    fn default() -> Self {
        Self { first: 2, last: 15 }
    }
}

impl CellRange {
    /// No random cell at all: a full search.
    pub(crate) const NONE: Self = Self { first: FREE_CELLS + 1, last: 0 };

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (2..=FREE_CELLS)
            .flat_map(|first| (first..=FREE_CELLS).map(move |last| Self { first, last }))
    }

    #[inline(always)]
    pub(crate) fn contains(self, free_number: usize) -> bool {
        (self.first..=self.last).contains(&free_number)
    }

    /// The product of 36 − m over the random cells: one over the chance of a given path.
    pub(crate) fn choices(self, case: Case) -> f64 {
        let steps = case.steps().iter().enumerate();
        let random = steps.filter(|(_, s)| s.forced_by.is_none() && self.contains(s.free_number));
        random.map(|(m, _)| (36 - m) as f64).product()
    }

    /// The number of squares that each one found stands for.
    pub(crate) fn weight(self, case: Case) -> f64 {
        IMAGES_PER_CASE * self.choices(case)
    }

    /// The trials in a block: some milliseconds' worth, or one where trials are slow. The block
    /// size decides the draws, so it comes from a rough count of a trial's nodes and not from a
    /// clock.
    pub(crate) fn block_size(self) -> u64 {
        let (mut reached, mut nodes) = (1.0, 0.0);
        for (m, step) in Case::A.steps().iter().enumerate().skip(1) {
            let free = (36 - m) as f64;
            nodes += reached;
            reached *= match step.forced_by {
                Some(_) => free / 64.0,
                None if self.contains(step.free_number) => 1.0,
                None => free,
            };
            reached *= if step.above.is_some() { 0.5 } else { 1.0 };
        }
        1 << ((4e7 / nodes) as u64).clamp(1, 1 << 16).ilog2()
    }
}

impl FromStr for CellRange {
    type Err = Error;

    /// Reads `A..B` or `A-B`.
    fn from_str(text: &str) -> Result<Self, Error> {
        let ends = ["..=", "..", "-", "–"].iter().find_map(|dots| text.split_once(dots));
        match ends.map(|(first, last)| (first.trim().parse(), last.trim().parse())) {
            Some((Ok(first), Ok(last))) if 2 <= first && first <= last && last <= FREE_CELLS => {
                Ok(Self { first, last })
            }
            _ => Err(Error::Input(format!(
                "a range of cells is A..B with 2 ≤ A ≤ B ≤ 23: any part of 2..23, such as {}",
                Self::default()
            ))),
        }
    }
}

impl fmt::Display for CellRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..{}", self.first, self.last)
    }
}
