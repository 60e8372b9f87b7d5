//! A figure reduced to the cells that a search must fill. Cells that the equations fix are left
//! out. If every cell has a partner with the complementary value, so is one cell of each pair.

use std::collections::HashMap;

use num_bigint::BigInt;
use num_traits::{ToPrimitive, Zero};

use crate::figure::{Figure, Lattice, System};
use crate::{Cancel, Error};

#[derive(Clone)]
pub(crate) struct ReducedFigure {
    pub system: System,
    pub lattice: Lattice,
    /// The cells to fill.
    pub variables: Vec<usize>,
    /// The values that are left for them and their partners, ascending.
    pub values: Vec<i64>,
    /// Where every open cell has a partner with the complementary value, the sum of each pair.
    pub pair_sum: Option<i64>,
}

/// The sum of the least and the greatest of these ascending values, if every value has a partner
/// with that sum.
fn mirror_sum(values: &[i64]) -> Option<i64> {
    let sum = values.first()? + values.last()?;
    values.iter().zip(values.iter().rev()).all(|(a, b)| a + b == sum).then_some(sum)
}

impl ReducedFigure {
    /// The inner error is the reason why the figure has no solution.
    pub fn of(figure: &Figure, cancel: &Cancel) -> Result<Result<Self, &'static str>, Error> {
        const NO_INTEGERS: &str =
            "its equations have no solution in whole numbers that are spaced as its values are";
        let Some(system) = System::of(figure) else { return Ok(Err(NO_INTEGERS)) };
        let lattice = Lattice::solve(&system, cancel)?;
        Ok(lattice.ok_or(NO_INTEGERS).and_then(|lattice| Self::new(system, lattice)))
    }

    fn new(system: System, lattice: Lattice) -> Result<Self, &'static str> {
        let (mut values, mut open) = (system.values.clone(), HashMap::new());
        let mut variables = Vec::new();
        for (cell, origin) in lattice.origin.iter().enumerate() {
            let row = lattice.row(cell);
            if row.iter().all(Zero::is_zero) {
                let place = origin.to_i64().and_then(|value| values.binary_search(&value).ok());
                values.remove(place.ok_or("its equations fix a cell at a value that is not free")?);
            } else if open.insert((origin.clone(), row), cell).is_some() {
                return Err("its equations make two cells equal");
            } else {
                variables.push(cell);
            }
        }
        let mut pair_sum = mirror_sum(&values);
        let firsts = pair_sum.and_then(|sum| {
            let partner = |&cell: &usize| {
                let row: Vec<BigInt> = lattice.row(cell).into_iter().map(|entry| -entry).collect();
                open.get(&(sum - &lattice.origin[cell], row)).map(|&partner| cell.min(partner))
            };
            variables.iter().map(partner).collect::<Option<Vec<_>>>()
        });
        match firsts {
            Some(firsts) => variables.retain(|cell| firsts.contains(cell)),
            None => pair_sum = None,
        }
        Ok(Self { system, lattice, variables, values, pair_sum })
    }

    pub fn is_paired(&self) -> bool {
        self.pair_sum.is_some()
    }

    /// Whether turning each open value v into least + most − v takes solutions to solutions.
    pub fn has_complement(&self) -> bool {
        let Some(sum) = mirror_sum(&self.values) else { return false };
        let origin = &self.lattice.origin;
        let is_open: Vec<bool> = (0..origin.len())
            .map(|cell| !self.lattice.row(cell).iter().all(Zero::is_zero))
            .collect();
        let complement =
            |cell: usize| if is_open[cell] { sum - &origin[cell] } else { origin[cell].clone() };
        self.system.equations.iter().all(|equation| {
            equation.terms.iter().map(|&(cell, factor)| complement(cell) * factor).sum::<BigInt>()
                == equation.sum.into()
        })
    }

    /// The mean of the values.
    pub fn middle(&self) -> f64 {
        self.values.iter().sum::<i64>() as f64 / self.values.len().max(1) as f64
    }

    /// The sum of squares of the variables about the middle, which every arrangement shares.
    pub fn squared_radius(&self) -> f64 {
        let middle = self.middle();
        let all: f64 = self.values.iter().map(|&v| (v as f64 - middle) * (v as f64 - middle)).sum();
        if self.is_paired() { all / 2.0 } else { all }
    }
}
