//! The moment series: an approximation whose cost falls as the order grows.
//!
//! The solutions are the arrangements whose projection onto the d equations has length 0. Let g(k)
//! be the logarithm of moment 2k of that length, divided by what it would be if the arrangements
//! were spread evenly over their sphere. Newton's series then gives
//!
//! ```text
//! ln(count / count on the sphere) = Σ over j of C(−d/2, j) · Δʲg(0)
//! ```
//!
//! The moments are known exactly in each direction, and Monte Carlo only averages over the
//! directions. `docs/series.md` has the details.

mod controls;
mod directions;
pub(super) mod entry;
mod geometry;
mod moments;
mod newton;
mod parity;
mod pilot;
#[cfg(test)]
mod tests;

use std::ops::{Range, RangeInclusive};

use fearless_simd::dispatch;

use super::{Method, Prepared, Proof};
use crate::figure::{Problem, ProblemKind};
use crate::methods::sampler::rng::block_start;
use crate::methods::sampler::{Sampler, Simd, Worker};
use crate::stats::Accumulator;
use crate::text::message;
use crate::{Cancel, Error};
use directions::{Directions, LANES};
use geometry::Geometry;
pub(super) use parity::approximation;
use pilot::{Linearised, operations};

pub(crate) const ORDERS: RangeInclusive<usize> = 7..=1000;

/// The last term of Newton's series, which needs moments up to twice this.
const TERMS: usize = 14;

/// The vector operations that a trial and a block should take, unless one draw of directions takes
/// more.
const TRIAL: usize = 1 << 18;
const BLOCK: usize = 1 << 23;

/// A tally cannot hold a negative number, so a trial's factor is at least this. Only at the
/// smallest pandiagonal orders could it be less.
const MIN_FACTOR: f64 = 1e-6;

pub(crate) struct SeriesSampler {
    name: String,
    linearised: Linearised,
    symmetries: u64,
    /// A trial averages this many draws, of eight directions each.
    draws_in_trial: usize,
    simd: Simd,
}

pub(super) fn prepare(
    name: String,
    problem: &Problem,
    simd: Simd,
) -> Result<Prepared<SeriesSampler>, Error> {
    let geometry = match problem.0 {
        ProblemKind::Squares { order, class } => Geometry { order, class },
        ProblemKind::Figure(_) => {
            return Err(Error::input(message!(
                "the series fails on short lines, so it takes no figure: use ",
                Method::Search.remedy()
            )));
        }
    };
    if let Some(proof) = Proof::by_parity(problem) {
        return Ok(Prepared::Proven(proof));
    }
    if !ORDERS.contains(&geometry.order) {
        let (first, last) = ORDERS.into_inner();
        let remedy = if geometry.order < first {
            message!("use ", Method::Search.remedy())
        } else {
            message!("choose a smaller order")
        };
        return Err(Error::input(message!(
            "the series takes orders from {first} to {last}: ",
            remedy
        )));
    }
    Ok(Prepared::Ready(SeriesSampler {
        name,
        linearised: Linearised::new(geometry, simd.level_or_baseline()),
        symmetries: problem.symmetries(),
        draws_in_trial: (TRIAL / operations(geometry)).max(1),
        simd,
    }))
}

impl Sampler for SeriesSampler {
    fn backend(&self) -> String {
        self.simd.to_string()
    }

    fn block_size(&self) -> u64 {
        1 << (BLOCK / (self.draws_in_trial * operations(self.linearised.geometry))).max(1).ilog2()
    }

    fn worker(&self) -> Box<dyn Worker + '_> {
        let Linearised { geometry, monomials, .. } = &self.linearised;
        Box::new(SeriesWorker { sampler: self, directions: Directions::new(*geometry, monomials) })
    }

    fn cutoff_error(&self) -> Option<f64> {
        Some(self.linearised.cutoff)
    }
}

struct SeriesWorker<'a> {
    sampler: &'a SeriesSampler,
    directions: Directions,
}

impl Worker for SeriesWorker<'_> {
    fn run(
        &mut self,
        seed: u64,
        trials: Range<u64>,
        cancel: &Cancel,
        accumulator: &mut Accumulator,
    ) -> Result<(), Error> {
        let SeriesSampler { name, linearised, symmetries, draws_in_trial, simd } = self.sampler;
        let (mut draws, replayed) = block_start(name, self.sampler.block_size(), seed, &trials);
        let level = simd.level_or_baseline();
        for trial in replayed.take_while(|_| !cancel.is_cancelled()) {
            let mut sum = 0.0;
            for _ in 0..*draws_in_trial {
                let changes =
                    dispatch!(level, _simd => linearised.draw(&mut self.directions, &mut draws));
                sum += changes.iter().sum::<f64>();
            }
            if trials.contains(&trial) {
                let factor = (1.0 + sum / (LANES * draws_in_trial) as f64).max(MIN_FACTOR);
                accumulator.add(linearised.count * factor / *symmetries as f64);
            }
        }
        accumulator.cutoff = Some(linearised.cutoff);
        Ok(())
    }
}
