//! The steps of a trial, as data. The SIMD kernel, the GPU shader and the oracle all follow it.
//!
//! Every step starts with a uniform shuffle of the positions, so each of its candidates is a
//! uniform draw from the lines that could come next, whatever the groups are. The shape of the
//! groups therefore changes the variance and the speed, but never the mean.

mod candidates;
pub(crate) mod combinatorics;
pub(crate) mod diagonal_pairs;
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
use start::FirstPopulations;
use step::Step;
use tuning::{Lane, MAX_BYTE_ORDER, Tuning};

/// The bytes of an island, which is the span within which every processor shuffles bytes quickly.
pub(crate) const ISLAND_BYTES: usize = 16;

/// The pairs of diagonals that permuting rows and columns can give a square of order 6.
const ORDER_6_DIAGONAL_PAIRS: f64 = 720.0 * 15.0 / 2.0;

#[derive(Debug)]
pub(crate) struct LinePlan {
    pub order: usize,
    pub start: FirstPopulations,
    pub steps: Vec<Step>,
    /// Whether the diagonals are magic too.
    pub diagonals: bool,
    /// Whether the trial ends by counting every pair of magic diagonals (order 6 only).
    pub diagonal_pairs: bool,
    pub lane: Lane,
    /// A trial's value is this factor times the product of its steps' matches.
    pub(super) scale: Wide,
}

impl LinePlan {
    pub fn new(Target { order, diagonals, symmetries }: Target, tuning: &Tuning) -> Self {
        // A step has `left` rows, or columns, to choose from. The last one follows by itself.
        let lefts = || (2..=order).rev();
        let rows = lefts().zip(&tuning.rows).skip(tuning.lists_first_rows.into());
        let rows = rows.map(|(left, &tuning)| row_step(order, left, tuning));
        let columns =
            lefts().zip(&tuning.columns).map(|(left, &tuning)| column_step(order, left, tuning));
        let mut steps: Vec<_> = rows.chain(columns).collect();

        let mut scale = Wide::new(1.0 / symmetries as f64);
        let mut children = 0;
        let diagonal_pairs = diagonals && order == 6;
        if diagonal_pairs {
            children = tuning.diagonals.main_particles;
            scale = scale / ORDER_6_DIAGONAL_PAIRS / children as f64;
        } else if diagonals {
            steps.push(main_diagonal_step(order, &tuning.diagonals));
            steps.push(other_diagonal_step(order, &tuning.diagonals));
        }
        for step in steps.iter_mut().rev() {
            step.children = std::mem::replace(&mut children, step.particles);
            scale = scale * step.weight / step.particles as f64;
        }

        let (particles, lane) = (steps[0].particles, tuning.lane);
        let start = if tuning.lists_first_rows {
            let start = FirstPopulations::with_every_first_row(order, particles, lane.bytes());
            // The row with the 0 could have been any of them.
            scale = scale * (order * start.populations() * particles) as f64;
            start
        } else {
            FirstPopulations::arbitrary(order, particles, lane.bytes())
        };
        let plan = Self { order, start, steps, diagonals, diagonal_pairs, lane, scale };
        plan.steps.iter().for_each(|step| step.assert_fits(plan.lane_of(step)));
        plan
    }

    /// Whether a match may be a false one, whose sum is off by a multiple of 256. A child that
    /// takes one is dead: it has no matches in the next step.
    pub fn has_false_matches(&self) -> bool {
        self.lane == Lane::U8 && self.order > MAX_BYTE_ORDER
    }

    /// The lanes in which a step compares its sums. The last step has no children that could die of
    /// a false match, so it must compare true sums.
    pub fn lane_of(&self, step: &Step) -> Lane {
        if self.has_false_matches() && step.children == 0 { Lane::U16 } else { self.lane }
    }

    /// The particles in an island.
    pub fn island(&self) -> usize {
        ISLAND_BYTES / self.lane.bytes()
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
