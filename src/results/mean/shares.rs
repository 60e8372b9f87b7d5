//! The share of the squares that have each value in each cell.

use itertools::Itertools;

use super::means::Means;
use super::orbits::{CENTRE, Orbits};
use crate::figure::Class;
use crate::stats::MeanEstimate;

/// The result of [`Mean::shares`](crate::Mean::shares).
#[derive(Clone, Debug)]
pub struct Shares {
    pub(crate) order: usize,
    pub(crate) orbits: Orbits,
    /// For each orbit, the share of each value from 1 up.
    pub(crate) of_orbits: Vec<Vec<MeanEstimate>>,
    means: Means,
}

impl Shares {
    pub(crate) fn of(means: Means) -> Self {
        let (order, class) = means.problem.as_squares().expect("shares are of squares");
        let orbits = Orbits::new(order, class);
        let estimate = |share: &Share| match *share {
            Share::Known(share) => MeanEstimate::exact(share, &means.count),
            Share::Measured { function, .. } => means.estimates[function],
        };
        let (shares, _) = plan(&orbits, class.is_associative());
        let of_orbits = shares.iter().map(|shares| shares.iter().map(estimate).collect()).collect();
        Self { order, orbits, of_orbits, means }
    }

    /// The share of the squares that have `value`, from 1, in the cell with this row and column,
    /// from 0. It is `None` if there is no such cell or value.
    pub fn get(&self, row: usize, column: usize, value: usize) -> Option<MeanEstimate> {
        let cell = (row.max(column) < self.order).then(|| row * self.order + column)?;
        self.of_orbits[self.orbits.of_cell[cell]].get(value.checked_sub(1)?).copied()
    }

    /// The order of the squares.
    pub fn order(&self) -> usize {
        self.order
    }

    /// The row, the column and the share of `value` for each cell, along the rows.
    pub fn cells(&self, value: usize) -> impl Iterator<Item = (usize, usize, MeanEstimate)> {
        let places = (0..self.order).cartesian_product(0..self.order);
        places.filter_map(move |(row, column)| Some((row, column, self.get(row, column, value)?)))
    }

    /// Whether every share's error bar can be trusted.
    pub fn is_reliable(&self) -> bool {
        self.of_orbits.iter().flatten().all(MeanEstimate::is_reliable)
    }

    /// Whether every share is proven, by symmetry or from a list of all the squares.
    pub fn is_exact(&self) -> bool {
        self.of_orbits.iter().flatten().all(MeanEstimate::is_exact)
    }

    /// The run that the shares come from, with its seeds, trials and warnings.
    pub fn means(&self) -> &Means {
        &self.means
    }

    /// A share's error as it is printed. None is shown for a share of 0, even a proven one.
    pub fn shown_error(share: &MeanEstimate) -> Option<f64> {
        share.standard_error.filter(|_| share.mean != Some(0.0))
    }
}

/// Where the share of one value in one orbit comes from.
#[derive(Clone, Copy)]
enum Share {
    Known(f64),
    /// It is the mean of the function with this number, to which a cell with the value adds
    /// `weight`.
    Measured {
        function: usize,
        weight: f64,
    },
}

/// The shares of each orbit and value, and the number of functions that they need.
fn plan(orbits: &Orbits, is_associative: bool) -> (Vec<Vec<Share>>, usize) {
    let area = orbits.of_cell.len();
    // The centre of an associative square is its own opposite, so it holds the middle value.
    let fixed = orbits.names.iter().position(|name| is_associative && name == CENTRE);
    let are_all_alike = orbits.names.len() - fixed.iter().len() == 1;
    let mut functions = 0;
    let of_orbit = |orbit: usize| {
        let size = orbits.size(orbit) as f64;
        let mut shares = Vec::new();
        for value in 1..=area {
            // Complementing every value keeps the class, so a value and its complement share a
            // function.
            let complement = area + 1 - value;
            shares.push(if complement < value {
                shares[complement - 1]
            } else if fixed == Some(orbit) || fixed.is_some() && value == complement {
                Share::Known(f64::from(fixed == Some(orbit) && value == complement))
            } else if are_all_alike {
                Share::Known(1.0 / size)
            } else {
                functions += 1;
                let values = if value == complement { 1.0 } else { 2.0 };
                Share::Measured { function: functions - 1, weight: 1.0 / (values * size) }
            });
        }
        shares
    };
    let shares = (0..orbits.names.len()).map(of_orbit).collect();
    (shares, functions)
}

/// The number of functions that the shares need, and what sets their values for one square.
pub(crate) fn functions_of_shares(
    order: usize,
    class: Class,
) -> (usize, impl Fn(&[i64], &mut [f64])) {
    let orbits = Orbits::new(order, class);
    let (shares, functions) = plan(&orbits, class.is_associative());
    let evaluate = move |square: &[i64], values: &mut [f64]| {
        for (&orbit, &value) in orbits.of_cell.iter().zip(square) {
            if let Share::Measured { function, weight } = shares[orbit][value as usize - 1] {
                values[function] += weight;
            }
        }
    };
    (functions, evaluate)
}
