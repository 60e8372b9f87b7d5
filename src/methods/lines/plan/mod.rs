//! The steps of a trial, as data. The SIMD kernel, the GPU shader and the oracle all follow it.
//!
//! Every step starts with a uniform shuffle of the positions, so each of its candidates is a
//! uniform draw from the lines that could come next, whatever the groups are. The shape of the
//! groups therefore changes the variance and the speed, but never the mean.

mod candidates;
pub(crate) mod combinatorics;
pub(crate) mod group;
pub(crate) mod pairings;
mod stages;
pub(crate) mod start;
pub(crate) mod step;
pub(crate) mod table;
pub(crate) mod tuning;

use super::target::Target;
use crate::stats::Wide;
use stages::{column_step, main_diagonal_step, other_diagonal_step, row_step};
use start::Start;
use step::Step;
use tuning::{Diagonals, MAX_BYTE_ORDER, Tuning};

/// The bytes of an island, which is the span within which every processor shuffles bytes quickly.
pub(crate) const ISLAND_BYTES: usize = 16;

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
        ISLAND_BYTES / if self.bytes { 1 } else { 2 }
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
