//! The solutions of a figure's equations in integers, whether or not they use its values.
//!
//! All of it is exact: the numbers met on the way outgrow any machine word.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, Zero};

use super::System;
use crate::{Cancel, Error};

/// A number for each cell.
pub(crate) type Vector = Vec<BigInt>;

/// `origin` plus any whole multiples of the vectors of `basis`.
#[derive(Clone, Debug)]
pub(crate) struct Lattice {
    pub origin: Vector,
    pub basis: Vec<Vector>,
}

fn subtract_multiple(from: &mut [BigInt], factor: &BigInt, vector: &[BigInt]) {
    if !factor.is_zero() {
        for (entry, other) in from.iter_mut().zip(vector).filter(|pair| !pair.1.is_zero()) {
            *entry -= factor * other;
        }
    }
}

/// Euclid's algorithm on whole vectors. It changes the basis so that the linear function `measure`
/// is zero on every vector but one, and removes that one. Returns it and its measure, made
/// positive.
fn isolate(
    basis: &mut Vec<Vector>,
    measure: impl Fn(&Vector) -> BigInt,
    cancel: &Cancel,
) -> Result<Option<(Vector, BigInt)>, Error> {
    let mut sizes: Vec<BigInt> = basis.iter().map(measure).collect();
    loop {
        // Among equally small measures the shortest vector is the pivot, which keeps the others
        // from growing.
        let live: Vec<usize> = (0..basis.len()).filter(|&index| !sizes[index].is_zero()).collect();
        let least = live.iter().map(|&index| sizes[index].magnitude()).min();
        let smallest =
            live.iter().copied().filter(|&index| Some(sizes[index].magnitude()) == least);
        let length = |&index: &usize| basis[index].iter().map(BigInt::bits).sum::<u64>();
        let Some(pivot) = smallest.min_by_key(length) else { return Ok(None) };
        let (vector, size) = (basis[pivot].clone(), sizes[pivot].clone());
        if live.len() == 1 {
            basis.remove(pivot);
            let sign = size.signum();
            return Ok(Some((vector.into_iter().map(|entry| entry * &sign).collect(), size.abs())));
        }
        for index in live.into_iter().filter(|&index| index != pivot) {
            cancel.check()?;
            let nearest = (&sizes[index] * 2u8 + &size).div_floor(&(&size * 2u8));
            subtract_multiple(&mut basis[index], &nearest, &vector);
            sizes[index] -= nearest * &size;
        }
    }
}

impl Lattice {
    /// `None` proves that the figure has no solution.
    pub fn solve(system: &System, cancel: &Cancel) -> Result<Option<Self>, Error> {
        let cells = system.cells();
        let unit = |one| (0..cells).map(|cell| BigInt::from(u8::from(cell == one))).collect();
        let (mut origin, mut basis) = (vec![BigInt::ZERO; cells], (0..cells).map(unit).collect());
        // The total comes first in the list and is taken last, since it would fill every vector.
        for equation in system.equations.iter().rev() {
            cancel.check()?;
            let side = |vector: &Vector| -> BigInt {
                let terms = equation.terms.iter().filter(|term| !vector[term.0].is_zero());
                terms.map(|&(cell, factor)| &vector[cell] * factor).sum()
            };
            let mut surplus = side(&origin) - equation.sum;
            if let Some((vector, size)) = isolate(&mut basis, side, cancel)? {
                let times;
                (times, surplus) = surplus.div_rem(&size);
                subtract_multiple(&mut origin, &times, &vector);
            }
            if !surplus.is_zero() {
                return Ok(None);
            }
        }
        Ok(Some(Self { origin, basis }))
    }

    /// Brings the basis to Hermite normal form for cells that are filled in this order, and returns
    /// the free cells. Vector i is then zero on every cell before free cell i and positive on that,
    /// and there the origin and the earlier vectors are as small as they can be.
    pub fn triangulate(&mut self, order: &[usize], cancel: &Cancel) -> Result<Vec<usize>, Error> {
        let (mut rest, mut free) = (std::mem::take(&mut self.basis), Vec::new());
        for &cell in order {
            if let Some((vector, step)) = isolate(&mut rest, |vector| vector[cell].clone(), cancel)?
            {
                for earlier in self.basis.iter_mut().chain([&mut self.origin]) {
                    cancel.check()?;
                    let times = earlier[cell].div_floor(&step);
                    subtract_multiple(earlier, &times, &vector);
                }
                self.basis.push(vector);
                free.push(cell);
            }
        }
        assert!(rest.is_empty(), "the order leaves out a cell that no other decides");
        Ok(free)
    }

    /// How a cell changes with each vector of the basis.
    pub fn row(&self, cell: usize) -> Vector {
        self.basis.iter().map(|vector| vector[cell].clone()).collect()
    }
}
