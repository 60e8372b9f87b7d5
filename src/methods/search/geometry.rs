//! The *room* that each level uses up.
//!
//! All arrangements have the same sum of squares. As in Fincke and Pohst's search for short
//! vectors, each filled level accounts for a known part of that sum, and the room is what remains.
//! A branch with negative room has no solution.

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::reduced::ReducedFigure;

pub(super) fn to_doubles(numbers: &[BigInt]) -> Vec<f64> {
    numbers.iter().map(|number| number.to_f64().unwrap_or(f64::INFINITY)).collect()
}

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The lattice on the variables, with each vector made orthogonal to the later ones. A solution's
/// squared distance from the middle is then a sum of one square for each level.
pub(super) struct Geometry {
    /// The lattice's origin minus the mean value, followed by its basis.
    pub vectors: Vec<Vec<f64>>,
    pub orthogonal: Vec<Vec<f64>>,
    pub squared_lengths: Vec<f64>,
    pub room: f64,
}

impl Geometry {
    pub fn new(reduced: &ReducedFigure) -> Self {
        let on_variables = |vector: &Vec<BigInt>| {
            to_doubles(
                &reduced.variables.iter().map(|&cell| vector[cell].clone()).collect::<Vec<_>>(),
            )
        };
        let mut vectors: Vec<_> = [&reduced.lattice.origin]
            .into_iter()
            .chain(&reduced.lattice.basis)
            .map(on_variables)
            .collect();
        let middle = reduced.middle();
        vectors[0].iter_mut().for_each(|entry| *entry -= middle);
        let mut orthogonal = vectors.clone();
        for last in (1..orthogonal.len()).rev() {
            let (earlier, later) = orthogonal.split_at_mut(last);
            let squared_length = dot(&later[0], &later[0]);
            for vector in earlier {
                let along = dot(vector, &later[0]) / squared_length;
                vector.iter_mut().zip(&later[0]).for_each(|(entry, other)| *entry -= along * other);
            }
        }
        let nearest = orthogonal.remove(0);
        Self {
            vectors,
            squared_lengths: orthogonal.iter().map(|vector| dot(vector, vector)).collect(),
            orthogonal,
            room: reduced.squared_radius() - dot(&nearest, &nearest),
        }
    }

    /// The affine form of a level's centre, given that of its free cell.
    pub fn centre(&self, level: usize, cell: &[f64]) -> Vec<f64> {
        let along =
            |vector: &[f64]| dot(vector, &self.orthogonal[level]) / self.squared_lengths[level];
        let terms = cell.iter().zip(&self.vectors).enumerate();
        terms
            .map(
                |(index, (own, vector))| {
                    if index <= level { own - cell[level + 1] * along(vector) } else { 0.0 }
                },
            )
            .collect()
    }

    /// The logarithm of the density of lattice points in the space of the levels from this one on.
    pub fn log_volume(&self, level: usize) -> f64 {
        -self.squared_lengths[level..].iter().map(|&square| libm::log(square)).sum::<f64>() / 2.0
    }
}
