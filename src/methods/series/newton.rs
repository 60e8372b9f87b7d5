//! Newton's series, which continues the moments of the energy to the power −d/2.
//!
//! With g(k) the logarithm of the mean ratio of moment 2k to the sphere's,
//! ln(count / sphere) = Σ C(−d/2, j) · Δʲg(0). The differences cancel up to forty digits, so they
//! are taken in fixed point.

use num_bigint::BigInt;
use num_traits::{FromPrimitive, Signed, ToPrimitive, Zero};

use super::directions::Monomials;
use super::moments::Ratio;

/// The bits after the point.
const POINT: usize = 320;

fn one() -> BigInt {
    BigInt::from(1) << POINT
}

fn fixed(x: f64) -> BigInt {
    BigInt::from_f64(libm::scalbn(x, POINT as i32)).expect("a finite mean")
}

fn double(x: &BigInt) -> f64 {
    libm::scalbn(x.to_f64().expect("a double"), -(POINT as i32))
}

/// ln x = 2 artanh((x − 1) / (x + 1)), after square roots have brought x near 1.
fn ln(x: &BigInt) -> BigInt {
    const ROOTS: usize = 8;
    let root = (0..ROOTS).fold(x.clone(), |x, _| (x << POINT).sqrt());
    let ratio = ((&root - one()) << POINT) / (&root + one());
    let (square, mut power, mut sum) = ((&ratio * &ratio) >> POINT, ratio.abs(), BigInt::ZERO);
    for odd in (1u32..).step_by(2) {
        if power.is_zero() {
            break;
        }
        sum += &power / odd;
        power = (power * &square) >> POINT;
    }
    (sum * ratio.signum()) << (ROOTS + 1)
}

pub(super) struct Series {
    /// For each moment, the factor of each monomial that it has.
    factors: Vec<Vec<(usize, BigInt)>>,
    /// C(−d/2, j).
    binomials: Vec<BigInt>,
}

impl Series {
    /// The directions give means over `cells` cells, so they are rescaled to the power sums of a
    /// unit vector.
    pub fn new(ratios: &[Ratio], monomials: &Monomials, cells: usize, rank: usize) -> Self {
        let factors = ratios.iter().map(|ratio| {
            let terms = ratio.numerators.iter().map(|(parts, numerator)| {
                let powers = u32::from(parts.iter().sum::<u8>()) / 2 - parts.len() as u32;
                let denominator = &ratio.denominator * BigInt::from(cells).pow(powers);
                (
                    monomials.place(parts).expect("made from these"),
                    (numerator << POINT) / denominator,
                )
            });
            terms.collect()
        });
        let mut binomials = vec![one()];
        for j in 1..ratios.len() {
            binomials.push(-&binomials[j - 1] * (rank + 2 * (j - 1)) / (2 * j));
        }
        Self { factors: factors.collect(), binomials }
    }

    fn ratios(&self, means: &[f64]) -> Vec<BigInt> {
        let means: Vec<BigInt> = means.iter().map(|&mean| fixed(mean)).collect();
        let ratio = |factors: &Vec<(usize, BigInt)>| {
            factors.iter().map(|(place, factor)| factor * &means[*place]).sum::<BigInt>() >> POINT
        };
        self.factors.iter().map(ratio).collect()
    }

    /// The terms of the series for these values of g. They are linear in it.
    fn terms_of(&self, mut g: Vec<BigInt>) -> Vec<f64> {
        let terms = self.binomials.iter().map(|binomial| {
            let term = (binomial * &g[0]) >> POINT;
            g = g.windows(2).map(|pair| &pair[1] - &pair[0]).collect();
            double(&term)
        });
        terms.collect()
    }

    /// The terms of the series, from the mean of each monomial.
    pub fn terms(&self, means: &[f64]) -> Vec<f64> {
        self.terms_of(self.ratios(means).iter().map(ln).collect())
    }

    /// How the sum of the terms changes with the mean of each monomial.
    pub fn slopes(&self, means: &[f64]) -> Vec<f64> {
        let mut changes = vec![vec![BigInt::ZERO; self.factors.len()]; means.len()];
        for (k, (factors, ratio)) in self.factors.iter().zip(self.ratios(means)).enumerate() {
            factors
                .iter()
                .for_each(|(place, factor)| changes[*place][k] = (factor << POINT) / &ratio);
        }
        changes.into_iter().map(|change| self.terms_of(change).iter().sum()).collect()
    }
}
