//! One step of a trial: shuffle, count the candidates with the magic sum, and draw the children.

use super::group::{Position, Swaps};
use super::pairings::Pairings;
use super::table::SumTable;
use super::tuning::{Lane, Resampling};
use crate::methods::sampler::rng::Draws;
use crate::stats::Wide;

/// Count the candidates with the magic sum in every particle, then draw children among them.
#[derive(Debug)]
pub(crate) struct Step {
    pub particles: usize,
    /// Zero in the last step, which only counts.
    pub children: usize,
    /// How the children are drawn.
    pub resampling: Resampling,
    pub shuffle: Shuffle,
    pub stirs: Vec<Stir>,
    /// The positions of the line, and those among them that no group owns.
    pub line: Vec<Position>,
    pub fixed: Vec<Position>,
    pub outer: SumTable,
    pub inner: SumTable,
    /// A faster way to count the same candidates, where they are all the pairings of one run.
    pub pairings: Option<Pairings>,
    /// The lines that could come next, divided by the candidates of one particle.
    pub(super) weight: Wide,
}

/// A uniform permutation of positions, shared by the whole population.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Shuffle {
    /// Of all the cells in the first rows.
    Pool { rows: usize },
    /// Of the first columns, in each row by itself.
    WithinRows { columns: usize },
    /// Of whole rows and of whole columns.
    RowsAndColumns,
    /// Of whole rows and whole columns alike, which keeps the main diagonal.
    Alike,
}

/// A swap that is made only in the particles whose number has this bit set. The children of one
/// parent are neighbours, so this gives them different candidates. It adds no bias, because a
/// uniform shuffle followed by a fixed swap is still uniform.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stir {
    pub bit: usize,
    pub swap: [Position; 2],
}

/// The bits of a particle's number that stirs look at.
pub(crate) const STIR_BITS: usize = 6;

impl Shuffle {
    #[inline(always)]
    pub fn apply<T>(self, order: usize, cells: &mut [T], draws: &mut impl Draws) {
        let swap_rows = |cells: &mut [T], a: usize, b: usize| {
            (0..order).for_each(|column| cells.swap(a * order + column, b * order + column));
        };
        let swap_columns = |cells: &mut [T], a: usize, b: usize| {
            cells.chunks_exact_mut(order).for_each(|row| row.swap(a, b));
        };
        match self {
            Self::Pool { rows } => draws.shuffle(&mut cells[..rows * order]),
            Self::WithinRows { columns } => {
                cells.chunks_exact_mut(order).for_each(|row| draws.shuffle(&mut row[..columns]));
            }
            Self::RowsAndColumns => {
                draws.shuffle_with(order, |a, b| swap_rows(cells, a, b));
                draws.shuffle_with(order, |a, b| swap_columns(cells, a, b));
            }
            Self::Alike => draws.shuffle_with(order, |a, b| {
                swap_rows(cells, a, b);
                swap_columns(cells, a, b);
            }),
        }
    }
}

impl Step {
    /// A step that fills the positions `line`, for which there are `lines` equally likely choices.
    pub(super) fn new(
        particles: usize,
        resampling: Resampling,
        shuffle: Shuffle,
        line: Vec<Position>,
        [outer, inner]: [SumTable; 2],
        lines: Wide,
    ) -> Self {
        let owned =
            |position| outer.entries[0].contains(&position) || inner.entries[0].contains(&position);
        let fixed: Vec<_> = line.into_iter().filter(|&position| !owned(position)).collect();
        let weight = lines / (outer.len() * inner.len()) as f64;
        let line = [fixed.as_slice(), &outer.entries[0], &inner.entries[0]].concat();
        Self {
            particles,
            children: 0,
            resampling,
            shuffle,
            stirs: Vec::new(),
            line,
            fixed,
            outer,
            inner,
            pairings: None,
            weight,
        }
    }

    /// Adds stirs. Each round of swaps depends on the next bit of a particle's number.
    pub(super) fn stirred(mut self, rounds: impl IntoIterator<Item = Swaps>) -> Self {
        for (round, swaps) in rounds.into_iter().enumerate() {
            self.stirs.extend(swaps.into_iter().map(|swap| Stir { bit: round % STIR_BITS, swap }));
        }
        self
    }

    /// Puts the candidate that has these entries of the two tables on the line.
    pub fn take(&self, outer: usize, inner: usize, square: &mut [u16]) {
        self.outer.swaps(outer).chain(self.inner.swaps(inner)).for_each(|[a, b]| square.swap(a, b));
    }

    /// Checks that a lane can number the entries of a table, and count the matches of one of them.
    pub(super) fn assert_fits(&self, lane: Lane) {
        let limit = if lane == Lane::U16 { 1023 } else { 255 };
        assert!(self.outer.len().max(self.inner.len()) <= limit, "too many candidates");
        assert!(self.particles.is_power_of_two() && (128..=16_384).contains(&self.particles));
    }
}
