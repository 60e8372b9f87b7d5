//! Uniform directions in the equations' space, and the monomials of their power sums.
//!
//! Eight directions are worked on at once, one in each lane. Only + − × ÷ √ and a portable
//! logarithm are used, lane by lane, so every SIMD level gives the same bits.

use std::collections::BTreeSet;

use super::geometry::{FAMILIES, Geometry};
use super::moments::Partition;
use crate::methods::sampler::rng::{Draws, Generator};

pub(super) const LANES: usize = 8;
pub(super) type Lanes = [f64; LANES];

/// The highest power that is summed.
pub(super) const MAX_POWER: usize = 2 * super::TERMS;

/// The sum of each power of some numbers.
type PowerSums = [Lanes; MAX_POWER + 1];

#[inline(always)]
pub(super) fn zip(a: Lanes, b: Lanes, combine: impl Fn(f64, f64) -> f64) -> Lanes {
    let mut lanes = a;
    for lane in 0..LANES {
        lanes[lane] = combine(a[lane], b[lane]);
    }
    lanes
}

#[inline(always)]
fn plus(a: Lanes, b: Lanes) -> Lanes {
    zip(a, b, |a, b| a + b)
}

#[inline(always)]
fn times(a: Lanes, b: Lanes) -> Lanes {
    zip(a, b, |a, b| a * b)
}

/// Products of mean powers, in an order in which each is an earlier one times one more factor.
pub(super) struct Monomials {
    /// The first is empty, and so 1.
    pub parts: Vec<Partition>,
    /// For each but the first, the earlier one and the further power.
    steps: Vec<(usize, usize)>,
}

impl Monomials {
    pub fn new<'a>(wanted: impl Iterator<Item = &'a Partition>) -> Self {
        let endings =
            wanted.flat_map(|parts| (0..=parts.len()).map(|start| parts[start..].to_vec()));
        let parts = Vec::from_iter(endings.collect::<BTreeSet<_>>());
        let place =
            |wanted: &[u8]| parts.binary_search_by(|each| each[..].cmp(wanted)).expect("an ending");
        let steps = parts[1..].iter().map(|each| (place(&each[1..]), each[0].into())).collect();
        Self { parts, steps }
    }

    pub fn place(&self, parts: &[u8]) -> Option<usize> {
        self.parts.binary_search_by(|each| each[..].cmp(parts)).ok()
    }
}

/// One thread's scratch space.
pub(super) struct Directions {
    geometry: Geometry,
    /// For each family, the effect of each line.
    effects: [Vec<Lanes>; FAMILIES],
    /// What the two main diagonals add.
    diagonals: [Lanes; 2],
    cells: Vec<Lanes>,
    /// The monomials of the last directions. Each direction is scaled to a mean square of 1, and a
    /// factor is the mean of a power over the cells.
    pub monomials: Vec<Lanes>,
}

/// Independent normal numbers, by Marsaglia's polar method.
#[inline(always)]
fn normals(draws: &mut Generator) -> Lanes {
    let mut lanes = [0.0; LANES];
    for pair in lanes.as_chunks_mut::<2>().0 {
        let (x, y, square) = loop {
            let mut uniform = || (draws.word() as i64 >> 11) as f64 / (1u64 << 52) as f64;
            let (x, y) = (uniform(), uniform());
            let square = x * x + y * y;
            if square < 1.0 && square > 0.0 {
                break (x, y, square);
            }
        };
        let scale = (-2.0 * libm::log(square) / square).sqrt();
        *pair = [x * scale, y * scale];
    }
    lanes
}

/// Adds `weight` times every `STEP`-th power of each number.
#[inline(always)]
fn add_powers<const STEP: usize>(sums: &mut PowerSums, numbers: &[Lanes], weight: f64) {
    // Two chains of products at a time hide each other's latency.
    for pair in numbers.chunks(2) {
        let (mut first, mut second) = (pair[0], pair[pair.len() - 1]);
        if STEP == 2 {
            (first, second) = (times(first, first), times(second, second));
        }
        let mut powers = [[weight; LANES], [weight * (pair.len() - 1) as f64; LANES]];
        for power in (0..=MAX_POWER).step_by(STEP) {
            sums[power] = plus(sums[power], plus(powers[0], powers[1]));
            powers = [times(powers[0], first), times(powers[1], second)];
        }
    }
}

/// 1/k!.
const INVERSE_FACTORIALS: [f64; MAX_POWER + 1] = {
    let (mut all, mut k) = ([1.0; MAX_POWER + 1], 1);
    while k <= MAX_POWER {
        all[k] = all[k - 1] / k as f64;
        k += 1;
    }
    all
};

impl Directions {
    pub fn new(geometry: Geometry, monomials: &Monomials) -> Self {
        let line = || vec![[0.0; LANES]; geometry.order];
        Self {
            geometry,
            effects: std::array::from_fn(|_| line()),
            diagonals: [[0.0; LANES]; 2],
            cells: line(),
            monomials: vec![[1.0; LANES]; monomials.parts.len()],
        }
    }

    /// Draws the next directions, and leaves their monomials.
    #[inline(always)]
    pub fn draw(&mut self, draws: &mut Generator, monomials: &Monomials) {
        self.draw_effects(draws);
        let mut means =
            if self.geometry.is_paired() { self.power_sums::<2>() } else { self.power_sums::<1>() };
        let cells = self.geometry.order.pow(2);
        // A paired square's centre is 0, and does not count among its cells.
        let cells = if self.geometry.is_paired() { cells - cells % 2 } else { cells } as f64;
        let (shrink, mut scale) =
            (zip(means[2], means[2], |squares, _| (cells / squares).sqrt()), [1.0 / cells; LANES]);
        for mean in &mut means {
            (*mean, scale) = (times(*mean, scale), times(scale, shrink));
        }
        for (place, &(earlier, power)) in monomials.steps.iter().enumerate() {
            self.monomials[place + 1] = times(self.monomials[earlier], means[power]);
        }
    }

    /// Normal effects, projected onto each family's part of the space.
    #[inline(always)]
    fn draw_effects(&mut self, draws: &mut Generator) {
        let (geometry, n) = (self.geometry, self.geometry.order as f64);
        for (family, effects) in self.effects[..geometry.families()].iter_mut().enumerate() {
            if geometry.is_paired() {
                for line in
                    (0..effects.len()).filter(|&line| line < geometry.opposite(family, line))
                {
                    effects[line] = normals(draws);
                    effects[geometry.opposite(family, line)] = times(effects[line], [-1.0; LANES]);
                }
                continue;
            }
            // Centring the even and the odd lines separately removes the chequerboard pattern too.
            let classes = 1 + usize::from(geometry.drops_chequerboard(family));
            for first in 0..classes {
                let mut sum = [0.0; LANES];
                for effect in effects[first..].iter_mut().step_by(classes) {
                    *effect = normals(draws);
                    sum = plus(sum, *effect);
                }
                let shift = times(sum, [-(classes as f64) / n; LANES]);
                effects[first..]
                    .iter_mut()
                    .step_by(classes)
                    .for_each(|effect| *effect = plus(*effect, shift));
            }
        }
        if let Some(lengths) = geometry.diagonal_lengths() {
            // An effect of 1 on a line has a squared length of n.
            let sum = times(normals(draws), [(n / lengths[0]).sqrt(); LANES]);
            let difference = times(normals(draws), [(n / lengths[1]).sqrt(); LANES]);
            self.diagonals = [plus(sum, difference), zip(sum, difference, |a, b| a - b)];
            let shift = times(sum, [-2.0 / n; LANES]);
            self.effects[0].iter_mut().for_each(|effect| *effect = plus(*effect, shift));
        }
    }

    /// The direction in one cell.
    #[inline(always)]
    pub(super) fn cell(&self, row: usize, column: usize) -> Lanes {
        let lines = self.geometry.lines_through(row, column);
        let mut sum = plus(self.effects[0][row], self.effects[1][column]);
        sum = plus(sum, plus(self.effects[2][lines[2]], self.effects[3][lines[3]]));
        if row == column {
            sum = plus(sum, self.diagonals[0]);
        }
        if row + column + 1 == self.geometry.order { plus(sum, self.diagonals[1]) } else { sum }
    }

    /// The sums over all cells of every `STEP`-th power.
    #[inline(always)]
    fn power_sums<const STEP: usize>(&mut self) -> PowerSums {
        let (n, mut sums) = (self.geometry.order, [[0.0; LANES]; MAX_POWER + 1]);
        if self.geometry.families() == FAMILIES {
            for row in 0..n {
                // The lower half of a paired square repeats the upper.
                let weight = if STEP == 2 { n.saturating_sub(2 * row).min(2) } else { 1 };
                if weight > 0 {
                    for column in 0..n {
                        self.cells[column] = self.cell(row, column);
                    }
                    add_powers::<STEP>(&mut sums, &self.cells, weight as f64);
                }
            }
            return sums;
        }
        // Rows and columns alone: the binomial theorem gives the sums without visiting the cells.
        let mut apart = [sums; 2];
        for (sums, effects) in apart.iter_mut().zip(&self.effects) {
            add_powers::<STEP>(sums, effects, 1.0);
            sums.iter_mut()
                .zip(INVERSE_FACTORIALS)
                .for_each(|(sum, inverse)| *sum = times(*sum, [inverse; LANES]));
        }
        for power in (0..=MAX_POWER).step_by(STEP) {
            for of_rows in (0..=power).step_by(STEP) {
                sums[power] =
                    plus(sums[power], times(apart[0][of_rows], apart[1][power - of_rows]));
            }
            sums[power] =
                zip(sums[power], [INVERSE_FACTORIALS[power]; LANES], |sum, inverse| sum / inverse);
        }
        if self.geometry.diagonal_lengths().is_some() {
            // The sums so far ignore the diagonals' own effects. So add the diagonal cells with
            // their true values, and subtract them with the values that were used.
            for (is_rising, weight) in [(false, 1.0), (true, 1.0), (false, -1.0), (true, -1.0)] {
                let mut count = 0;
                for row in (0..n).filter(|row| !is_rising || 2 * row + 1 != n) {
                    let column = if is_rising { n - 1 - row } else { row };
                    let plain = plus(self.effects[0][row], self.effects[1][column]);
                    self.cells[count] = if weight > 0.0 { self.cell(row, column) } else { plain };
                    count += 1;
                }
                add_powers::<STEP>(&mut sums, &self.cells[..count], weight);
            }
        }
        sums
    }
}
