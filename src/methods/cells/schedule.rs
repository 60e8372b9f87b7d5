//! Which free cells are drawn at random, and how many values each draws.

use std::fmt;
use std::str::FromStr;

use super::order::{Case, FREE_CELLS, IMAGES_PER_CASE, Prefix, Step};
use crate::Error;
use crate::text::printout::regex;
use crate::text::words::quoted;

/// The random cells of Trump's method, each with its number of draws. The free cells are numbered
/// from 2 to 23, and one that is not named loops over all its values.
///
/// ```
/// use magicount::CellSchedule;
///
/// let schedule: CellSchedule = "2..9, 10x3, 11, 12x2, 13x2".parse()?;
/// assert_eq!(schedule.to_string(), "2..9,10x3,11,12..13x2");
/// assert_eq!((schedule.draws(10), schedule.draws(14)), (Some(3), None));
/// assert_eq!("tuned".parse(), Ok(CellSchedule::TUNED));
/// assert!("9..3".parse::<CellSchedule>().is_err());
/// # Ok::<(), magicount::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CellSchedule {
    /// The first and the last random cell.
    pub(crate) first: u8,
    pub(crate) last: u8,
    draws: DrawsByCell,
}

/// The draws of each free cell by its number, with 0 for a looped one.
type DrawsByCell = [u8; FREE_CELLS + 1];

impl Default for CellSchedule {
    /// 2..15. No range whose trials are quick has measured cheaper beyond the noise.
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// The most values that a free cell has left, in either case.
pub(super) fn max_values(cell: usize) -> usize {
    Case::A.values_left(cell).max(Case::B.values_left(cell))
}

impl CellSchedule {
    /// `4..10,11x4,12,13x4,14..15`, which is called `tuned` in text. No schedule has measured
    /// cheaper beyond the noise, and nearly every one of its trials hits.
    pub const TUNED: Self =
        Self::of([0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 4, 1, 4, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0]);

    pub(super) const DEFAULT: Self = Self::range(2, 15);

    /// No random cell at all: a full search.
    pub(crate) const NONE: Self = Self::of([0; _]);

    /// The first and the last random cell.
    pub fn ends(self) -> (u8, u8) {
        (self.first, self.last)
    }

    const fn of(draws: DrawsByCell) -> Self {
        let (mut first, mut last) = (2, FREE_CELLS);
        while first <= FREE_CELLS && draws[first] == 0 {
            first += 1;
        }
        while last > 0 && draws[last] == 0 {
            last -= 1;
        }
        Self { first: first as u8, last: last as u8, draws }
    }

    /// One draw for each cell from `first` to `last`.
    pub(crate) const fn range(first: usize, last: usize) -> Self {
        let mut draws = [0; _];
        let mut cell = first;
        while cell <= last {
            draws[cell] = 1;
            cell += 1;
        }
        Self::of(draws)
    }

    pub(crate) fn is_range(&self) -> bool {
        *self == Self::range(self.first.into(), self.last.into())
    }

    pub(crate) fn ranges() -> impl Iterator<Item = Self> {
        (2..=FREE_CELLS)
            .flat_map(|first| (first..=FREE_CELLS).map(move |last| Self::range(first, last)))
    }

    /// The same, but for the draws of one cell. Drawing none of its values, or all, makes it a
    /// loop.
    pub(crate) fn with_draws(mut self, cell: usize, draws: usize) -> Self {
        self.draws[cell] = if draws < max_values(cell) { draws as u8 } else { 0 };
        Self::of(self.draws)
    }

    /// The number of values that the free cell with this number draws, or `None` if it loops.
    #[inline(always)]
    pub fn draws(&self, cell: usize) -> Option<usize> {
        self.draws.get(cell).map(|&draws| draws.into()).filter(|&draws| draws > 0)
    }

    /// The values that step `m` draws, or `None` if it is forced or tries all that are left.
    pub(super) fn draws_at(&self, step: &Step, m: usize) -> Option<usize> {
        self.draws(step.free_number).filter(|&draws| step.forced_by.is_none() && draws < 36 - m)
    }

    /// The cells that the fast filler fills in lanes. It counts the others by sets, which it can do
    /// from 19 cells, or from 20 with i12.
    pub(super) fn filled_in_lanes(&self, root: &Prefix) -> usize {
        let needed = root.case.filled_at(usize::from(self.last).max(15)).max(root.filled);
        if needed <= 20 { needed } else { 36 }
    }

    /// The values that a free cell tries in a case, k, and those that it has left, m.
    pub(crate) fn tried(&self, case: Case, cell: usize) -> (f64, f64) {
        let left = case.values_left(cell);
        (self.draws(cell).map_or(left, |draws| draws.min(left)) as f64, left as f64)
    }

    /// The product of m / k over the cells up to `depth`: one over the chance of a given path
    /// there.
    pub(crate) fn choices(&self, case: Case, depth: usize) -> f64 {
        (2..=depth).map(|cell| self.tried(case, cell)).map(|(k, m)| m / k).product()
    }

    /// The number of squares that each one found stands for.
    pub(crate) fn weight(&self, case: Case) -> f64 {
        IMAGES_PER_CASE * self.choices(case, FREE_CELLS)
    }

    /// The trials in a block: a few milliseconds' worth, or one where trials are slow. The block size
    /// decides the draws, so it comes from a rough count of a trial's work and not from a clock.
    pub(crate) fn block_size(&self) -> u64 {
        // In units of one cell in one lane, which is about a nanosecond for both cases.
        const BLOCK: f64 = 3e6;
        const COMPLETIONS: f64 = 2000.0;
        let end = self.filled_in_lanes(&Prefix::root(Case::A));
        let (mut reached, mut work) = (1.0, 0.0);
        for (m, step) in Case::A.steps()[..end].iter().enumerate().skip(1) {
            if step.forced_by.is_none() {
                reached *= self.tried(Case::A, step.free_number).0;
            }
            work += reached;
            reached *= if step.forced_by.is_some() { (36 - m) as f64 / 64.0 } else { 1.0 };
            reached *= if step.above.is_some() { 0.5 } else { 1.0 };
        }
        work += if end < 36 { reached * COMPLETIONS } else { 0.0 };
        1 << ((BLOCK / work) as u64).max(1).ilog2()
    }
}

/// The cells and the draws of one item of a schedule, such as `12..13x2`.
fn parse_item(item: &str) -> Result<(std::ops::RangeInclusive<usize>, usize), String> {
    let pattern = regex!(r"^(\d{1,3})(?:\s*(?:\.\.=?|-|–)\s*(\d{1,3}))?(?:\s*[xX×]\s*(\d{1,3}))?$");
    let Some(parts) = pattern.captures(item) else {
        return Err(format!("{} is no cell or range", quoted(item)));
    };
    let number =
        |part: usize| parts.get(part).map(|digits| digits.as_str().parse().expect("digits"));
    let first: usize = number(1).expect("it is not optional");
    let (last, draws) = (number(2).unwrap_or(first), number(3).unwrap_or(1));
    if first < 2 || last < first || last > FREE_CELLS {
        Err("a range of cells is A..B with 2 ≤ A ≤ B ≤ 23".into())
    } else if !(1..=max_values(last)).contains(&draws) {
        Err(format!("cell {last} can draw from 1 to {} values", max_values(last)))
    } else {
        Ok((first..=last, draws))
    }
}

fn parse(text: &str) -> Result<CellSchedule, String> {
    let (mut schedule, mut named) = (CellSchedule::NONE, [None; FREE_CELLS + 1]);
    // A sampler's name has underscores for the commas.
    for item in text.split([',', '_']) {
        let (cells, draws) = parse_item(item.trim())?;
        for cell in cells {
            if named[cell].replace(draws).is_some_and(|earlier| earlier != draws) {
                return Err(format!("cell {cell} is named twice, with different draws"));
            }
            schedule = schedule.with_draws(cell, draws);
        }
    }
    if schedule == CellSchedule::NONE {
        return Err("every cell would try all its values".into());
    }
    Ok(schedule)
}

impl FromStr for CellSchedule {
    type Err = Error;

    /// Reads `tuned`, or a list of cells and ranges, each with an optional number of draws. A range
    /// is `A..B` or `A-B`.
    fn from_str(text: &str) -> Result<Self, Error> {
        if text.trim().eq_ignore_ascii_case("tuned") {
            return Ok(Self::TUNED);
        }
        parse(text).map_err(|cause| {
            Error::input(format!(
                "{cause}: give any part of 2..23, such as {}, a list such as 2..8,12..15,16x2, or `tuned`",
                Self::default()
            ))
        })
    }
}

/// Neighbours with equal draws are joined, so a schedule has one spelling.
impl fmt::Display for CellSchedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (first, last) = (usize::from(self.first), usize::from(self.last));
        if self.is_range() {
            return write!(f, "{first}..{last}");
        }
        let cells = Vec::from_iter(first..=last);
        let items = cells.chunk_by(|&a, &b| self.draws[a] == self.draws[b]).filter_map(|alike| {
            let times = match self.draws(alike[0])? {
                1 => String::new(),
                draws => format!("x{draws}"),
            };
            Some(match alike {
                [first, .., last] => format!("{first}..{last}{times}"),
                _ => format!("{}{times}", alike[0]),
            })
        });
        f.write_str(&Vec::from_iter(items).join(","))
    }
}

impl fmt::Debug for CellSchedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "CellSchedule({self})")
    }
}
