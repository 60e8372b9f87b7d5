//! Exact counts of magic and semi-magic squares of orders 4 to 6, a whole line at a time.
//!
//! The rows of a square are a partition of its values into lines. The columns are a second one, in
//! which each line meets each row once. Such an unordered pair of partitions stands for 2 · n!²
//! arrangements that are semi-magic, and each pair of magic diagonals in it for 32 that are magic,
//! or at order 6 for 192. `docs/exact-counts.md` has the details.

mod columns;
mod diagonals;
mod line;
mod list;
mod rows;
#[cfg(test)]
mod tests;

use std::time::Duration;

use fearless_simd::dispatch;
use num_bigint::BigUint;

use super::PartCounter;
use super::shuffle::Shuffle;
use crate::Cancel;
use crate::engine::FineClock;
use crate::figure::{Class, Problem};
use crate::methods::sampler::Simd;
use crate::text::short_hash;
use line::{Line, all_lines, complement};
use rows::RowSearch;

pub(super) struct Partitions {
    order: usize,
    has_diagonals: bool,
    lines: Vec<Line>,
    /// The places in `lines` of those that can be the first row.
    first_rows: Vec<usize>,
    /// A part's number has a digit for the first row, and one for each of the next few.
    radices: Vec<u64>,
    multiplicity: BigUint,
    simd: Simd,
}

impl Partitions {
    /// The counter, if the problem is one that it takes.
    pub fn new(problem: &Problem, simd: Simd) -> Option<Self> {
        let (order, class) = problem.as_squares()?;
        // They make a part of order 5 take a millisecond, and one of order 6 some tens.
        let (later_radices, orders_of_rows): (&[u64], u32) = match order {
            4 => (&[4], 24),
            5 => (&[16], 120),
            6 => (&[1024, 256, 64, 8], 720),
            _ => return None,
        };
        let multiplicity = match class {
            // Rows and columns can move together in any way that keeps opposite pairs, the
            // diagonals can change places, and the square can be transposed.
            Class::Magic => (1 << (order / 2)) * (1..=order as u32 / 2).product::<u32>() * 2 * 2,
            Class::SemiMagic => 2 * orders_of_rows * orders_of_rows,
            Class::Associative | Class::Pandiagonal | Class::Ultramagic => return None,
        };
        // A square or its complement has its earliest line through the greatest value, and
        // transposing makes that line a row.
        let lines = all_lines(order);
        let can_be_first = |&place: &usize| {
            lines[place] >> (order * order - 1) == 1
                && lines[place] >= complement(lines[place], order)
        };
        let first_rows = Vec::from_iter((0..lines.len()).filter(can_be_first));
        let radices = [&[first_rows.len() as u64], later_radices].concat();
        Some(Self {
            order,
            has_diagonals: class == Class::Magic,
            lines,
            first_rows,
            radices,
            multiplicity: multiplicity.into(),
            simd,
        })
    }

    /// The lines that a part may use, from its first row on, and its choice for each of the next
    /// rows.
    fn part(&self, number: u64) -> (&[Line], Vec<(usize, usize)>) {
        let digits = Shuffle::new(self.parts()).digits_at(number, &self.radices);
        let choices = digits
            .iter()
            .zip(&self.radices)
            .skip(1)
            .map(|(&digit, &radix)| (digit, radix as usize));
        (&self.lines[self.first_rows[digits[0]]..], choices.collect())
    }

    fn worker_for<S: fearless_simd::Simd, const N: usize>(
        &self,
        simd: S,
        cancel: &Cancel,
    ) -> Box<dyn FnMut(u64) -> Option<u64> + '_> {
        let mut search = RowSearch::<S, N>::new(simd, self.has_diagonals, cancel.clone());
        Box::new(move |number| {
            let (lines, choices) = self.part(number);
            search.count(lines, &choices)
        })
    }
}

impl PartCounter for Partitions {
    fn parts(&self) -> u64 {
        self.radices.iter().product()
    }

    fn digest(&self) -> String {
        /// Release 0.3.0 had these multiplicities at orders 4 to 6, and left them out of its
        /// digests. Any other one goes into the digest, so it can never be added to those counts.
        const RELEASED: [[u32; 3]; 2] = [[1152, 28_800, 1_036_800], [32, 32, 192]];
        let parts = serde_json::json!(["partitions", self.radices, self.lines, self.part(0).1]);
        if self.multiplicity == RELEASED[usize::from(self.has_diagonals)][self.order - 4].into() {
            short_hash(parts.to_string())
        } else {
            short_hash(format!("{parts}{}", self.multiplicity))
        }
    }

    fn backend(&self) -> String {
        self.simd.to_string()
    }

    fn multiplicity(&self) -> &BigUint {
        &self.multiplicity
    }

    fn worker(&self, cancel: &Cancel) -> Box<dyn FnMut(u64) -> Option<u64> + '_> {
        dispatch!(self.simd.level_or_baseline(), simd => match self.order {
            4 => self.worker_for::<_, 4>(simd, cancel),
            5 => self.worker_for::<_, 5>(simd, cancel),
            _ => self.worker_for::<_, 6>(simd, cancel),
        })
    }

    /// Times the first parts, for a two-hundredth of the count or a moment, whichever is shorter.
    fn predicted_seconds(&self, _: f64) -> f64 {
        let (mut count, clock, mut parts) = (self.worker(&Cancel::new()), FineClock::now(), 0);
        while parts <= self.parts() / 200 && clock.elapsed() < Duration::from_millis(150) {
            count(parts);
            parts += 1;
        }
        clock.elapsed().as_secs_f64() * self.parts() as f64 / parts as f64
    }
}
