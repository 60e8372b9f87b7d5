//! The steps of a trial, as data. The SIMD kernel, the GPU shader and the oracle all follow it.
//!
//! Every step starts with a uniform shuffle of the positions, so each of its candidates is a
//! uniform draw from the lines that could come next, whatever the groups are. The shape of the
//! groups therefore changes the variance and the speed, but never the mean.

use super::group::{Position, Swaps, Table};
use super::pairings::Pairings;
use super::start::Start;
use super::steps::{column_step, main_diagonal_step, other_diagonal_step, row_step};
use super::tuning::{Diagonals, Scheme, Tuning};
use super::{Target, islands};
use crate::sampler::rng::Draws;
use crate::stats::Wide;

/// Up to order 8 a line's sum is within 255 of the magic sum, so wrapping bytes compare exactly.
pub(crate) const MAX_BYTE_ORDER: usize = 8;

/// The pairs of diagonals that permuting rows and columns can give a square of order 6.
const ORDER_6_DIAGONAL_PAIRS: f64 = 720.0 * 15.0 / 2.0;

#[derive(Debug)]
pub(crate) struct Plan {
    pub order: usize,
    pub start: Start,
    pub steps: Vec<Step>,
    /// Whether the diagonals are magic too.
    pub diagonals: bool,
    /// Whether the trial ends by counting every pair of magic diagonals (order 6 only).
    pub diagonal_pairs: bool,
    /// Whether sums are compared as bytes, and so only modulo 256. Otherwise they have 16 bits.
    pub bytes: bool,
    /// A trial is worth this times the product of its steps' matches.
    pub(super) scale: Wide,
}

/// Count the candidates with the magic sum in every particle, then draw children among them.
#[derive(Debug)]
pub(crate) struct Step {
    pub particles: usize,
    /// Zero in the last step, which only counts.
    pub children: usize,
    /// How the children are drawn.
    pub scheme: Scheme,
    pub shuffle: Shuffle,
    pub stirs: Vec<Stir>,
    /// The positions of the line, and those among them that no group owns.
    pub line: Vec<Position>,
    pub fixed: Vec<Position>,
    pub outer: Table,
    pub inner: Table,
    /// A faster way to count the same candidates, where they are all the pairings of one run.
    pub pairings: Option<Pairings>,
    /// What one match among one particle's candidates stands for.
    weight: Wide,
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

/// A swap made only in the particles whose number has this bit set. Siblings are neighbours, so
/// this gives them different candidates. A uniform shuffle followed by a fixed swap is uniform.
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

impl Plan {
    pub fn new(Target { order, diagonals, symmetries }: Target, tuning: &Tuning) -> Self {
        let lefts = || (2..=order).rev();
        let rows = lefts().zip(&tuning.rows).map(|(left, &effort)| row_step(order, left, effort));
        let columns =
            lefts().zip(&tuning.columns).map(|(left, &effort)| column_step(order, left, effort));
        let mut steps: Vec<_> = rows.skip(tuning.lists_first_rows.into()).chain(columns).collect();

        let mut scale = Wide::new(1.0 / symmetries as f64);
        let mut children = 0;
        match &tuning.diagonals {
            _ if !diagonals => {}
            Diagonals::Steps(both) => {
                steps.extend([main_diagonal_step(order, both), other_diagonal_step(order, both)]);
            }
            &Diagonals::AllPairs(squares) => {
                assert_eq!(order, 6);
                children = squares;
                scale = scale / ORDER_6_DIAGONAL_PAIRS / children as f64;
            }
        }
        let diagonal_pairs = children > 0;
        for step in steps.iter_mut().rev() {
            step.children = std::mem::replace(&mut children, step.particles);
            step.assert_fits_lanes(order, tuning.bytes);
            scale = scale * step.weight / step.particles as f64;
        }

        let (particles, bytes) = (steps[0].particles, tuning.bytes);
        let width = if bytes { 1 } else { 2 };
        let start = if tuning.lists_first_rows {
            let start = Start::with_every_first_row(order, particles, width);
            // The row with the 0 could have been any of them.
            scale = scale * (order * start.populations() * particles) as f64;
            start
        } else {
            Start::arbitrary(order, particles, width)
        };
        Self { order, start, steps, diagonals, diagonal_pairs, bytes, scale }
    }

    /// Whether a match may be a false one, whose sum is off by a multiple of 256. A child that
    /// takes one is dead: it has no matches in the next step. The last step compares true sums.
    pub fn has_false_matches(&self) -> bool {
        self.bytes && self.order > MAX_BYTE_ORDER
    }

    /// The particles in an island, which fill 16 bytes.
    pub fn island(&self) -> usize {
        islands::BYTES / if self.bytes { 1 } else { 2 }
    }

    pub fn last_step(&self) -> &Step {
        &self.steps[self.steps.len() - 1]
    }

    pub fn area(&self) -> usize {
        self.order * self.order
    }

    pub fn magic_sum(&self) -> usize {
        self.order * (self.order * self.order - 1) / 2
    }

    pub fn largest(&self, measure: impl Fn(&Step) -> usize) -> usize {
        self.steps.iter().map(measure).fold(0, usize::max)
    }

    /// The value of a trial whose steps found these matches. A trial that died ends with a zero.
    pub fn value(&self, matches: &[u32]) -> Wide {
        matches.iter().fold(self.scale, |value, &count| value * f64::from(count))
    }
}

impl Step {
    /// A step on `line`, out of `lines` equally likely ones that could come next.
    pub(super) fn new(
        particles: usize,
        scheme: Scheme,
        shuffle: Shuffle,
        line: Vec<Position>,
        [outer, inner]: [Table; 2],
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
            scheme,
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

    /// Adds stirs, each round of swaps under the next bit.
    pub(super) fn stirred(mut self, rounds: impl IntoIterator<Item = Swaps>) -> Self {
        for (round, swaps) in rounds.into_iter().enumerate() {
            self.stirs.extend(swaps.into_iter().map(|swap| Stir { bit: round % STIR_BITS, swap }));
        }
        self
    }

    /// Checks that a lane can number the entries of a table, and count the matches of one of them.
    fn assert_fits_lanes(&self, order: usize, bytes: bool) {
        let counts_in_words = !bytes || order > MAX_BYTE_ORDER && self.children == 0;
        let limit = if counts_in_words { 1023 } else { 255 };
        assert!(self.outer.len().max(self.inner.len()) <= limit, "too many candidates");
        assert!(self.particles.is_power_of_two() && (128..=16_384).contains(&self.particles));
    }
}
