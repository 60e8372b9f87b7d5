//! The plain trial. It works everything out afresh from the definitions, and has the kernel's digits.

use super::engine::{Engine, Found};
use super::equations::{Equation, MAX_LINES};
use super::plan::LiftingPlan;
use super::sampling::{INNER, Space, thin};
use crate::Cancel;
use crate::methods::sampler::rng::Generator;

pub(super) struct Oracle<'a>(pub &'a LiftingPlan);

/// The left side less the right.
fn excess(equation: &Equation, values: &[usize]) -> i64 {
    let terms = equation.coefficients.iter().zip(values);
    terms.map(|(coefficient, &value)| coefficient * value as i64).sum::<i64>() - equation.sum
}

impl Oracle<'_> {
    /// The next planes that meet the equations and the parity of every group.
    fn solve(&self, lower: &[u128]) -> Option<Space<u128>> {
        let (plan, bit) = (self.0, lower.len());
        let residues = Vec::from_iter(plan.residues(lower));
        let odd = |term: &dyn Fn(&Equation) -> i64| {
            plan.equations.iter().rev().fold(0, |high, row| high << 1 | (term(row) & 1) as u128)
        };
        // A column has a bit for each equation, and above those one for each group's parity.
        let mut right = odd(&|row| excess(row, &residues) >> bit);
        let mut columns = Vec::new();
        for (number, group) in plan.planes[bit].groups.iter().enumerate() {
            let parity = u128::from(group.ones.is_some()) << (MAX_LINES + number);
            right ^= parity * u128::from(group.ones.unwrap_or(0) % 2);
            for (cell, &residue) in residues[..plan.cells].iter().enumerate() {
                if residue == group.residue || residue == group.opposite {
                    columns.push((parity | odd(&|row| row.coefficients[cell]), 1 << cell));
                    right ^= parity * u128::from(group.flips && residue == group.opposite);
                }
            }
        }
        let reduce = |column, pivots: &[(u128, u128)]| {
            pivots.iter().fold(column, |(rows, cells): (u128, u128), pivot| {
                let has_pivot = rows >> pivot.0.trailing_zeros() & 1 == 1;
                if has_pivot { (rows ^ pivot.0, cells ^ pivot.1) } else { (rows, cells) }
            })
        };
        let (mut pivots, mut basis) = (Vec::new(), Vec::new());
        for column in columns {
            match reduce(column, &pivots) {
                (0, cells) => basis.push(cells),
                pivot => pivots.push(pivot),
            }
        }
        let (unmet, base) = reduce((right, 0), &pivots);
        (unmet == 0).then_some(Space { base, basis })
    }

    /// The sum of the lines' squared errors, if the planes give each residue to as many cells as
    /// there are values with it.
    fn squared_errors(&self, planes: &[u128]) -> Option<usize> {
        let (plan, bit) = (self.0, planes.len() - 1);
        let values = |residue| plan.values_with(residue, bit + 1);
        let mut cells = [0; 128];
        let mut means = Vec::new();
        for residue in plan.residues(planes) {
            cells[residue] += 1;
            if cells[residue] > values(residue) {
                return None;
            }
            means.push(residue + ((values(residue) - 1) << bit));
        }
        Some(plan.lines.iter().map(|line| (excess(line, &means) >> bit).pow(2) as usize).sum())
    }
}

/// The planes of a space, in the order in which the kernel sifts them.
fn candidates(space: &Space<u128>) -> impl Iterator<Item = u128> {
    (0..1_usize << space.basis.len()).map(|number| {
        let picks = number ^ number >> (INNER + 1) << INNER;
        let picked = space.basis.iter().enumerate().filter(|(place, _)| picks >> place & 1 == 1);
        picked.fold(space.base, |sum, (_, vector)| sum ^ vector)
    })
}

impl Engine for Oracle<'_> {
    fn trial(&mut self, draws: &mut Generator, cancel: &Cancel, found: &mut Vec<Found>) {
        let mut nodes = vec![Found { planes: [0; _], weight: 1.0 }];
        for (bit, plane) in self.0.planes.iter().enumerate() {
            let (mut children, mut merits) = (Vec::new(), Vec::new());
            for mut node in nodes.drain(..).take_while(|_| !cancel.is_cancelled()) {
                let Some(mut space) = self.solve(&node.planes[..bit]) else { continue };
                node.weight *= space.narrow(plane.effort.dimension, draws);
                for ones in candidates(&space) {
                    node.planes[bit] = ones;
                    let Some(squares) = self.squared_errors(&node.planes[..=bit]) else { continue };
                    if bit + 1 < self.0.planes.len() {
                        children.push(node);
                        merits.push(node.weight * plane.promise(squares));
                    } else if squares == 0 {
                        found.push(node);
                    }
                }
            }
            thin(&merits, plane.effort.kept, draws, |place, weight| {
                nodes.push(Found { weight: children[place].weight * weight, ..children[place] });
            });
        }
    }
}
