//! What is kept of the trials of a mean. The sums are doubles, and so depend on the order of their
//! terms. That order is fixed: the trials of each seed in turn, and then the seeds.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::Wide;
use super::exact::Exact;

/// F, the mean of each function over the solutions of one trial.
pub(crate) enum TrialMeans {
    All(Vec<f64>),
    /// Only the functions for which it is not 0, each with its number.
    Sparse(Vec<(usize, f64)>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct MeanSums {
    pub solutions: u64,
    /// A trial's weight w is its value over this one, so that it fits a double.
    first_hit: Exact,
    /// Σw, Σw² and Σw⁴.
    pub(super) weights: [f64; 3],
    /// Sparse trials leave out those that have been 0 so far.
    pub(super) functions: Vec<FunctionSums>,
}

/// An origin, a unit, and the sums of [`POWERS`] with g = (F − origin) / unit.
///
/// The origin is the first F, which keeps a large mean from swamping a small spread. For sparse
/// trials it is 0. The unit bounds the distance from it, so that no power of g overflows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct FunctionSums(pub f64, pub f64, pub [f64; 7]);

/// The sums Σw·g, Σw²·gᵏ and Σw⁴·gᵏ, each as the place of its power of w in `weights`, and its k.
const POWERS: [(usize, usize); 7] = [(0, 1), (1, 1), (1, 2), (2, 1), (2, 2), (2, 3), (2, 4)];

fn powers_of_weight(weight: f64) -> [f64; 3] {
    [weight, weight * weight, (weight * weight) * (weight * weight)]
}

fn powers(base: f64) -> [f64; 5] {
    [1.0, base, base * base, base * base * base, (base * base) * (base * base)]
}

impl FunctionSums {
    /// A distance in its unit, which first grows to `reach` if it is smaller.
    fn in_units(&mut self, distance: f64, reach: f64) -> f64 {
        let Self(_, unit, sums) = self;
        if reach > *unit {
            let shrinkage = powers(*unit / reach);
            sums.iter_mut().zip(POWERS).for_each(|(sum, (_, k))| *sum *= shrinkage[k]);
            *unit = reach;
        }
        if *unit > 0.0 { distance / *unit } else { 0.0 }
    }

    fn add(&mut self, weights: [f64; 3], mean: f64) {
        let distance = mean - self.0;
        let g = powers(self.in_units(distance, distance.abs()));
        self.2.iter_mut().zip(POWERS).for_each(|(sum, (w, k))| *sum += weights[w] * g[k]);
    }

    /// The other's g becomes a·g + b, and the binomial theorem gives the sums of its powers.
    fn merge(&mut self, &Self(origin, unit, theirs): &Self, weights: [f64; 3], scale: [f64; 3]) {
        const BINOMIALS: [&[f64]; 4] =
            [&[1.0, 1.0], &[1.0, 2.0, 1.0], &[1.0, 3.0, 3.0, 1.0], &[1.0, 4.0, 6.0, 4.0, 1.0]];
        let shift = origin - self.0;
        let [a, b] = [unit, shift].map(|part| powers(self.in_units(part, unit + shift.abs())));
        for (place, (w, k)) in POWERS.into_iter().enumerate() {
            let sum = |j: usize| if j == 0 { weights[w] } else { theirs[place + j - k] };
            let terms = (0..=k).map(|j| BINOMIALS[k - 1][j] * a[j] * b[k - j] * sum(j));
            self.2[place] += scale[w] * terms.sum::<f64>();
        }
    }
}

impl MeanSums {
    pub fn first_hit(&self) -> Wide {
        self.first_hit.to_wide()
    }

    pub fn functions(&self) -> usize {
        self.functions.len()
    }

    fn function_mut(&mut self, number: usize) -> &mut FunctionSums {
        if number >= self.functions.len() {
            self.functions.resize(number + 1, FunctionSums::default());
        }
        &mut self.functions[number]
    }

    /// Adds a hit with this value and so many solutions.
    pub fn add(&mut self, value: Wide, solutions: usize, means: &TrialMeans) {
        if self.solutions == 0 {
            self.first_hit = value.into();
            if let TrialMeans::All(means) = means {
                self.functions =
                    means.iter().map(|&mean| FunctionSums(mean, 0.0, [0.0; _])).collect();
            }
        }
        self.solutions += solutions as u64;
        let weights = powers_of_weight(value.ratio(self.first_hit()));
        self.weights.iter_mut().zip(weights).for_each(|(sum, term)| *sum += term);
        match means {
            TrialMeans::All(means) => {
                self.functions
                    .iter_mut()
                    .zip(means)
                    .for_each(|(sums, &mean)| sums.add(weights, mean));
            }
            TrialMeans::Sparse(means) => {
                means
                    .iter()
                    .for_each(|&(number, mean)| self.function_mut(number).add(weights, mean));
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        if self.solutions == 0 {
            return self.clone_from(other);
        }
        let scale = powers_of_weight(other.first_hit().ratio(self.first_hit()));
        for (number, theirs) in other.functions.iter().enumerate() {
            self.function_mut(number).merge(theirs, other.weights, scale);
        }
        (0..3).for_each(|w| self.weights[w] += scale[w] * other.weights[w]);
        self.solutions = self.solutions.saturating_add(other.solutions);
    }
}

/// A few numbers that tell whether the first trials of a seed give the means that they once gave.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Fingerprint {
    pub trials: u64,
    solutions: u64,
    sum: f64,
}

impl Fingerprint {
    /// Each function adds its mean in units of its own size, and the logarithm of that size, with a
    /// factor of its own, so that none hides or cancels another.
    pub fn of(trials: u64, means: Option<&MeanSums>) -> Self {
        let Some(means) = means else { return Self { trials, solutions: 0, sum: 0.0 } };
        let term = |(number, &FunctionSums(origin, unit, sums)): (u32, _)| {
            let (mean, size) = (origin + unit * (sums[0] / means.weights[0]), origin.abs() + unit);
            let factor = 1.0 + (f64::from(number) * std::f64::consts::SQRT_2).fract();
            if size > 0.0 { factor * (1.0 + mean / size + libm::log(size) / 64.0) } else { 0.0 }
        };
        Self {
            trials,
            solutions: means.solutions,
            sum: (0..).zip(&means.functions).map(term).sum(),
        }
    }

    /// Another machine's library may round a function otherwise.
    pub fn agrees_with(self, other: Self) -> bool {
        self.solutions == other.solutions && (self.sum - other.sum).abs() < 1e-11
    }
}

impl Hash for MeanSums {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for FunctionSums(origin, unit, sums) in &self.functions {
            [origin, unit].into_iter().chain(sums).for_each(|number| number.to_bits().hash(state));
        }
    }
}
