//! The first population of a trial.
//!
//! Its squares can be arbitrary and fixed, since the first step's shuffle makes each of them
//! uniform.
//!
//! At small orders they also hold a finished row. One row has the value 0, and the order of the
//! rows only multiplies the count, so that row can be made first. All such rows are listed once and
//! shared out among several populations, of which a trial draws one. The first step then costs
//! nothing, and adds almost no variance.

use super::combinatorics::ones;
use crate::methods::sampler::rng::{Draws, block_generator};

#[derive(Debug)]
pub(crate) struct FirstPopulations {
    pub particles: usize,
    area: usize,
    /// The bytes of one value, as in a lane.
    width: usize,
    /// Population by population and cell by cell, the value in each particle, low byte first.
    bytes: Vec<u8>,
}

impl FirstPopulations {
    /// One population of arrangements of 0..order².
    pub fn arbitrary(order: usize, particles: usize, width: usize) -> Self {
        let mut start = Self::zeros(order, particles, width, 1);
        let mut draws = block_generator("lines-start", 0, 0);
        let mut values: Vec<u16> = (0..start.area as u16).collect();
        for particle in 0..particles {
            draws.shuffle(&mut values);
            start.set(0, particle, &values);
        }
        start
    }

    /// Populations that together have each magic row with a 0 once, as their last row. The few
    /// particles left over are all zeros, and so have no matches.
    pub fn with_every_first_row(order: usize, particles: usize, width: usize) -> Self {
        let (area, mut rows) = (order * order, Vec::new());
        list_rows(1, order - 1, order * (area - 1) / 2, 1..area, &mut rows);
        // A row's sum of squares predicts its completions best, so the populations are stratified
        // by it.
        rows.sort_by_cached_key(|&row| values_in(row).map(|value| value * value).sum::<u16>());
        let populations = rows.len().div_ceil(particles);
        let mut start = Self::zeros(order, particles, width, populations);
        let mut draws = block_generator("lines-start", 0, 0);
        let mut values = Vec::new();
        for population in 0..populations {
            let mut share: Vec<u64> =
                rows[population..].iter().copied().step_by(populations).collect();
            draws.shuffle(&mut share);
            for (particle, row) in share.into_iter().enumerate() {
                values.clear();
                values.extend(values_in(!row & ((1 << area) - 1)));
                draws.shuffle(&mut values);
                values.extend(values_in(row));
                start.set(population, particle, &values);
            }
        }
        start
    }

    fn zeros(order: usize, particles: usize, width: usize, populations: usize) -> Self {
        let area = order * order;
        Self { particles, area, width, bytes: vec![0; populations * area * particles * width] }
    }

    fn place(&self, population: usize, position: usize, particle: usize) -> usize {
        ((population * self.area + position) * self.particles + particle) * self.width
    }

    fn set(&mut self, population: usize, particle: usize, values: &[u16]) {
        for (position, value) in values.iter().enumerate() {
            let place = self.place(population, position, particle);
            for (byte, part) in
                self.bytes[place..][..self.width].iter_mut().zip(value.to_le_bytes())
            {
                *byte = part;
            }
        }
    }

    pub fn populations(&self) -> usize {
        self.bytes.len() / self.place(1, 0, 0)
    }

    /// The number of a trial's population. Where there is only one, nothing is drawn.
    pub fn draw(&self, draws: &mut impl Draws) -> usize {
        if self.populations() == 1 { 0 } else { draws.below(self.populations()) }
    }

    /// The bytes of one cell, from this particle on.
    pub fn lanes(&self, population: usize, position: usize, particle: usize) -> &[u8] {
        &self.bytes[self.place(population, position, particle)..]
    }

    pub fn squares(&self, population: usize) -> Vec<Vec<u16>> {
        let value = |position, particle| {
            let bytes = self.lanes(population, position, particle)[..self.width].iter();
            bytes.rfold(0, |value, &byte| value << 8 | u16::from(byte))
        };
        let square = |particle| (0..self.area).map(|position| value(position, particle)).collect();
        (0..self.particles).map(square).collect()
    }
}

/// Lists, as sets of bits, the ways to add `count` of these `values` with this `sum` to `row`.
fn list_rows(
    row: u64,
    count: usize,
    sum: usize,
    values: std::ops::Range<usize>,
    rows: &mut Vec<u64>,
) {
    if count == 1 {
        rows.extend(values.contains(&sum).then(|| row | 1 << sum));
        return;
    }
    let least = sum.saturating_sub((count - 1) * values.end).max(values.start);
    for value in least..values.end.min(sum / count + 1) {
        list_rows(row | 1 << value, count - 1, sum - value, value + 1..values.end, rows);
    }
}

fn values_in(set: u64) -> impl Iterator<Item = u16> {
    ones(set).map(|value| value as u16)
}
