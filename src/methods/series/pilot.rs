//! Makes the series linear about the means of a pilot, so that directions become ordinary trials.
//!
//! The pilot has a fixed seed. Its own error is then corrected to first order by every trial, and
//! what is left of it does not shrink with the run, so it joins the systematic error.

use fearless_simd::{Level, dispatch};

use super::TERMS;
use super::controls::{known_means, regression};
use super::directions::{Directions, LANES, Lanes, MAX_POWER, Monomials, zip};
use super::geometry::{FAMILIES, Geometry};
use super::moments::Values;
use super::newton::Series;
use crate::methods::sampler::rng::{Generator, block_generator};
use crate::stats::Wide;

/// The pilot's groups, whose scatter shows the remainder of second order.
const GROUPS: usize = 16;

/// The remainder is a square of the pilot's error, and is bounded by this many times its mean.
const REMAINDER_MARGIN: f64 = 4.0;

/// The terms oscillate, so the truncation error is bounded by the sum of the sizes of this many
/// last ones.
const LAST_TERMS: usize = 4;

/// A bound on the accumulated rounding error, which is three million roundings of 1e-16 at most.
const ROUNDING: f64 = 1e-9;

/// The vector operations that the pilot may take.
const BUDGET: usize = 60_000_000;

pub(super) struct Linearised {
    pub geometry: Geometry,
    pub monomials: Monomials,
    /// The arrangements that solve the equations, by the pilot's means.
    pub count: Wide,
    /// The relative change that a direction makes to `count` is `constant` + Σ factor · (monomial −
    /// mean), over these pairs of a factor and the pilot's mean.
    factors: Vec<(f64, f64)>,
    constant: f64,
    /// A bound on the relative error from cutting the series off and from making it linear.
    pub cutoff: f64,
}

/// About how many vector operations a draw of directions takes.
pub(super) fn operations(geometry: Geometry) -> usize {
    let n = geometry.order;
    let numbers = if geometry.families() == FAMILIES { n * n + 8 * n } else { 10 * n };
    (numbers * MAX_POWER + 3000) >> usize::from(geometry.is_paired())
}

fn sum(lanes: Lanes) -> f64 {
    lanes.iter().sum()
}

impl Linearised {
    pub fn new(geometry: Geometry, simd: Level) -> Self {
        let values = Values::new(geometry.order.pow(2), geometry.is_paired(), MAX_POWER);
        let ratios = values.ratios(TERMS);
        let monomials = Monomials::new(ratios.iter().flat_map(|ratio| ratio.numerators.keys()));
        let series = Series::new(&ratios, &monomials, values.count, geometry.rank());
        let mut directions = Directions::new(geometry, &monomials);
        let mut draws = block_generator("series-pilot", 0, 0);
        let draws_in_group = (BUDGET / GROUPS / operations(geometry)).clamp(1, 1024);

        let groups: Vec<Vec<f64>> = (0..GROUPS)
            .map(|_| {
                let mut sums = vec![[0.0; LANES]; monomials.parts.len()];
                dispatch!(simd, _simd => for _ in 0..draws_in_group {
                    directions.draw(&mut draws, &monomials);
                    sums.iter_mut().zip(&directions.monomials).for_each(|(sum, &more)| *sum = zip(*sum, more, |a, b| a + b));
                });
                sums.into_iter().map(|lanes| sum(lanes) / (LANES * draws_in_group) as f64).collect()
            })
            .collect();
        let mean =
            |place: usize| groups.iter().map(|group| group[place]).sum::<f64>() / GROUPS as f64;
        let means: Vec<f64> = (0..monomials.parts.len()).map(mean).collect();
        let terms = series.terms(&means);
        let factors: Vec<(f64, f64)> = series.slopes(&means).into_iter().zip(means).collect();

        let logarithm: f64 = terms.iter().sum();
        let remainders = groups.iter().map(|group| {
            let linear: f64 =
                factors.iter().zip(group).map(|((factor, mean), own)| factor * (own - mean)).sum();
            (libm::expm1(series.terms(group).iter().sum::<f64>() - logarithm) - linear).abs()
        });
        let remainder = remainders.sum::<f64>() / (GROUPS * (GROUPS - 1)) as f64;
        let last_terms: f64 = terms.iter().rev().take(LAST_TERMS).map(|term| term.abs()).sum();
        let mut linearised = Self {
            geometry,
            monomials,
            count: geometry.sphere_count(&values) * libm::exp(logarithm),
            factors,
            constant: 0.0,
            cutoff: last_terms + REMAINDER_MARGIN * remainder + ROUNDING,
        };
        linearised.subtract_controls(
            &mut directions,
            &mut draws,
            (4 * draws_in_group).max(8),
            simd,
        );
        linearised
    }

    /// Subtracts from each direction's change the part that the control variates predict.
    fn subtract_controls(
        &mut self,
        directions: &mut Directions,
        draws: &mut Generator,
        count: usize,
        simd: Level,
    ) {
        let place = |parts: &[u8]| self.monomials.place(parts).expect("a monomial of low degree");
        let controls: Vec<_> = known_means(self.geometry)
            .into_iter()
            .map(|(parts, mean)| (place(&parts), mean))
            .collect();
        let mut rows = Vec::new();
        for _ in 0..count {
            let changes = dispatch!(simd, _simd => self.draw(directions, draws));
            rows.extend((0..LANES).map(|lane| {
                let own = controls.iter().map(|control| directions.monomials[control.0][lane]);
                own.chain([changes[lane]]).collect()
            }));
        }
        for ((place, known), slope) in controls.into_iter().zip(regression(&rows)) {
            let (factor, mean) = &mut self.factors[place];
            *factor -= slope;
            self.constant += slope * (known - *mean);
        }
    }

    /// Draws directions, and gives the relative change that each makes to the count.
    #[inline(always)]
    pub fn draw(&self, directions: &mut Directions, draws: &mut Generator) -> Lanes {
        directions.draw(draws, &self.monomials);
        let terms = directions.monomials.iter().zip(&self.factors);
        terms.fold([self.constant; LANES], |change, (&own, &(factor, mean))| {
            zip(change, own, |change, own| change + factor * (own - mean))
        })
    }
}
