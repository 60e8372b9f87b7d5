//! Inequalities between cells that keep one of each solution's symmetric images.

use super::reduced::ReducedFigure;
use crate::figure::symmetry::{self, Group};
use crate::{Cancel, Error};

/// Which of the solutions that symmetries map to each other are kept.
#[derive(Clone, Copy)]
pub(crate) enum Images {
    All,
    /// One of each set, under all the symmetries of the equations.
    One,
    /// One of the eight rotations and reflections of a square of this order: Frénicle's form.
    OneOfEight(usize),
}

/// The conditions that exactly one of each solution's images meets.
#[derive(Default)]
pub(super) struct SymmetryBreaking {
    /// Pairs of a lower and a higher cell.
    pub rising: Vec<[usize; 2]>,
    /// The cells that take the least value that is left.
    pub least: Vec<usize>,
    /// Whether complementing the values is a further symmetry, which the first free cell can break.
    pub uses_complement: bool,
    /// The sizes of the orbits.
    pub sizes: Vec<usize>,
    /// With [`Images::One`], the symmetries that lead from the kept solution to its images.
    pub group: Group,
}

impl SymmetryBreaking {
    pub fn new(
        reduced: &ReducedFigure,
        order: &[usize],
        free: &[usize],
        images: Images,
        cancel: &Cancel,
    ) -> Result<Self, Error> {
        let mut symmetry_breaking = Self::default();
        match images {
            Images::All | Images::OneOfEight(..=1) => {}
            Images::OneOfEight(n) => {
                symmetry_breaking.rising =
                    vec![[0, n - 1], [0, n * (n - 1)], [0, n * n - 1], [1, n]];
                symmetry_breaking.sizes = vec![8];
            }
            Images::One => {
                // A cell need only exceed the last of the cells whose orbits hold it, since that
                // one exceeds the others.
                let mut above = vec![None; reduced.system.cells()];
                let group = symmetry::find(&reduced.system, order, cancel)?;
                let own = order
                    .iter()
                    .zip(&group.orbits)
                    .enumerate()
                    .filter(|(_, (cell, _))| **cell < reduced.system.own_cells);
                for (place, (&cell, orbit)) in own {
                    let open = (order.len() - place) << usize::from(reduced.is_paired());
                    let is_least = orbit.len() + 1 == open && free.contains(&cell);
                    symmetry_breaking.least.extend(is_least.then_some(cell));
                    symmetry_breaking.sizes.push(orbit.len() + 1);
                    orbit.iter().for_each(|&other| above[other] = (!is_least).then_some(cell));
                }
                // The complement can be used only if every other symmetry fixes the first free
                // cell.
                symmetry_breaking.uses_complement =
                    symmetry_breaking.sizes.first() == Some(&1) && reduced.has_complement();
                let pairs = above.into_iter().enumerate();
                symmetry_breaking.rising =
                    pairs.filter_map(|(high, low)| Some([low?, high])).collect();
                symmetry_breaking.group = group;
            }
        }
        Ok(symmetry_breaking)
    }
}
