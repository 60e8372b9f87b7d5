//! The search as data: a level for each free cell, with the cells that it forces.
//!
//! In Hermite normal form the integer solutions are origin + Σ tᵢ·bᵢ, and level i chooses the whole
//! number tᵢ. So a congruence rules out a value at the first level at which it can.
//!
//! Everything that a level needs is an affine *form* of the t's. A node holds the current values of
//! all the forms in one vector, and choosing t adds t times the level's column to it. The forms of
//! a level are, in this order:
//!
//! - the centre, which is the value of its free cell that leaves the most room;
//! - the free cell, and each forced one;
//! - each difference of two cells that must be above zero, to keep one of each solution's images.

use num_bigint::{BigInt, BigUint};
use num_traits::Zero;

use super::geometry::{Geometry, dot, to_doubles};
use super::images::{Images, SymmetryBreaking};
use super::model::{MIN_ROOM, Model};
use super::order;
use super::reduced::ReducedFigure;
use crate::figure::{Lattice, System};
use crate::{Cancel, Error};

/// The most levels that bit sets can search, because their centres must fill one vector.
pub(super) const MAX_TAIL_LEVELS: usize = 8;

/// A bound on the forms, well within the whole numbers that a double holds exactly.
const MAX_FORM: f64 = 1e15;

#[derive(Debug)]
pub(crate) struct Level {
    /// The index of its first form, which is its centre.
    pub first: usize,
    pub forced: usize,
    pub differences: usize,
    /// What one unit of t adds to each form from `first` on.
    pub column: Vec<f64>,
    /// A free cell at distance x from the centre uses up `precision` · x² of the room.
    pub precision: f64,
    /// Whether symmetry lets the free cell take only the least value that is left.
    pub takes_least: bool,
    /// One over `step()`.
    pub per_step: f64,
    /// The open cells' sum of squares about their own mean is Σx² − `share_of_sum` · (Σx)². Pairs
    /// always have the same mean, so there it is 0.
    pub share_of_sum: f64,
    /// The model of what lies below it, with the lattice's volume in its scale.
    pub(super) model: Model,
    /// The logarithm of the solutions that the model expects below a typical node after it.
    log_typical: f64,
}

impl Level {
    /// The distance between the values that the free cell may take.
    pub fn step(&self) -> f64 {
        self.column[1]
    }

    /// The indices of the forms of its free cell and of its forced ones.
    pub fn cells(&self) -> std::ops::Range<usize> {
        self.first + 1..self.first + 2 + self.forced
    }

    pub fn end(&self) -> usize {
        self.cells().end + self.differences
    }
}

pub(crate) struct SearchPlan {
    pub reduced: ReducedFigure,
    pub levels: Vec<Level>,
    /// The forms before any cell is filled.
    pub start: Vec<f64>,
    /// For each level, a bound on the magnitude of its forms.
    pub largest: Vec<f64>,
    /// What the equations leave of the squared radius, and how far rounding could take it below 0.
    pub room: f64,
    pub tolerance: f64,
    /// The logarithm of the count that the model expects.
    pub log_expected: f64,
    /// The solutions that each one found stands for.
    pub multiplicity: BigUint,
    pub(super) symmetry: SymmetryBreaking,
    /// The free cell of each level.
    pub free: Vec<usize>,
    /// The form of each of the figure's cells.
    cells: Vec<Vec<f64>>,
}

/// A linear form's constant, then its factor for each level.
type Form = Vec<BigInt>;

fn form(lattice: &Lattice, cell: usize) -> Form {
    [vec![lattice.origin[cell].clone()], lattice.row(cell)].concat()
}

/// The level that settles a form, if it is not constant.
fn level_of(form: &Form) -> Option<usize> {
    form[1..].iter().rposition(|factor| !factor.is_zero())
}

impl SearchPlan {
    pub fn new(mut reduced: ReducedFigure, images: Images, cancel: &Cancel) -> Result<Self, Error> {
        let mut order = order::choose(&reduced, cancel)?;
        let free = reduced.lattice.triangulate(&order, cancel)?;
        let lattice = &reduced.lattice;
        order.sort_by_cached_key(|&cell| (level_of(&form(lattice, cell)), !free.contains(&cell)));
        let symmetry_breaking = SymmetryBreaking::new(&reduced, &order, &free, images, cancel)?;
        let difference = |&[low, high]: &[usize; 2]| -> Form {
            form(lattice, high).into_iter().zip(form(lattice, low)).map(|(a, b)| a - b).collect()
        };
        let differences: Vec<Form> = symmetry_breaking.rising.iter().map(difference).collect();
        let cells: Vec<Form> = order.iter().map(|&cell| form(lattice, cell)).collect();
        let geometry = Geometry::new(&reduced);
        let mean_square = reduced.squared_radius() / order.len() as f64;

        let (mut forms, mut levels, mut open) = (Vec::<Vec<f64>>::new(), Vec::new(), order.len());
        // Whatever is left once the figure's own cells are filled goes in the spare ones, in any
        // order.
        let own_cells = reduced.system.own_cells;
        let log_spare_orders = libm::lgamma((reduced.system.cells() - own_cells + 1) as f64);
        let log_volume = |level: usize| geometry.log_volume(level) - log_spare_orders;
        for (index, &cell) in free.iter().enumerate().take_while(|&(_, &cell)| cell < own_cells) {
            // A constant difference is tested at once.
            let here = |forms: &[Form]| -> Vec<Vec<f64>> {
                let settled = forms.iter().filter(|form| level_of(form).unwrap_or(0) == index);
                settled.map(|form| to_doubles(form)).collect()
            };
            let (cells, differences) = (here(&cells), here(&differences));
            let step = cells[0][index + 1];
            open -= cells.len();
            let mut model = Model::new(open, free.len() - index - 1, reduced.is_paired());
            model.log_scale += log_volume(index + 1);
            levels.push(Level {
                first: forms.len(),
                forced: cells.len() - 1,
                differences: differences.len(),
                column: Vec::new(),
                precision: geometry.squared_lengths[index] / (step * step),
                takes_least: symmetry_breaking.least.contains(&cell),
                per_step: 1.0 / step,
                share_of_sum: if reduced.is_paired() { 0.0 } else { 1.0 / open.max(1) as f64 },
                model,
                log_typical: log_volume(index + 1)
                    + Model::typical(
                        open,
                        free.len() - index - 1,
                        reduced.is_paired(),
                        mean_square,
                    ),
            });
            forms.push(geometry.centre(index, &cells[0]));
            forms.extend(cells.into_iter().chain(differences));
        }
        for (index, level) in levels.iter_mut().enumerate() {
            level.column = forms[level.first..].iter().map(|form| form[index + 1]).collect();
        }

        let largest = form_bounds(&reduced, &levels, &forms);
        if !largest.iter().all(|&size| size < MAX_FORM) {
            return Err(Error::input(format!(
                "the figure's equations are too tangled: solving them for its cells takes numbers \
                 past the limit of {MAX_FORM:e}, so use fewer lines or smaller values"
            )));
        }
        let (radius, room) = (reduced.squared_radius(), geometry.room);
        let entries = geometry.vectors[1..].iter().flatten();
        let largest_entry = entries.fold(1.0, |most: f64, entry| most.max(entry.abs()));
        let whole = Model::new(order.len(), free.len(), reduced.is_paired());
        Ok(Self {
            start: forms.iter().map(|form| form[0]).collect(),
            largest,
            room,
            tolerance: 1e-9 * radius * largest_entry * largest_entry,
            log_expected: whole.log_scale
                + log_volume(0)
                + whole.room_power * libm::log(room.max(MIN_ROOM * radius).max(1.0))
                - whole.radius_power * libm::log(radius.max(1.0)),
            multiplicity: symmetry_breaking.sizes.iter().copied().map(BigUint::from).product(),
            symmetry: symmetry_breaking,
            free,
            cells: (0..own_cells).map(|cell| to_doubles(&form(lattice, cell))).collect(),
            levels,
            reduced,
        })
    }

    /// The logarithm of the solutions that the model expects below a typical node of this depth.
    pub fn log_typical(&self, depth: usize) -> f64 {
        depth.checked_sub(1).map_or(self.log_expected, |level| self.levels[level].log_typical)
    }

    /// The nodes that the model expects below a typical one of this depth.
    pub fn nodes_below(&self, depth: usize) -> f64 {
        let later = depth + 1..self.levels.len();
        later.map(|later| libm::exp(self.log_typical(depth) - self.log_typical(later))).sum()
    }

    /// How many solutions each one below this path stands for, counting its complement. Only the
    /// member of each pair whose first free cell is below the middle value is searched, so this is
    /// 2 below the middle, 1 at it, and 0 above it.
    pub fn complements(&self, path: &[f64]) -> u64 {
        let Some(t) = path.first().filter(|_| self.symmetry.uses_complement) else { return 1 };
        let value = self.start[1] + self.levels[0].step() * t;
        u64::from(value < self.reduced.middle()) + u64::from(value <= self.reduced.middle())
    }

    /// The values of the free cells that a path fills, counted in steps from the least value.
    pub fn free_values(&self, path: &[f64]) -> impl Iterator<Item = i64> {
        let forms = self.free[..path.len()].iter().map(|&cell| &self.cells[cell]);
        forms.map(move |form| (form[0] + dot(&form[1..], path)) as i64)
    }

    /// The figure's own values in all its cells, from each level's t.
    pub fn solution(&self, path: &[f64]) -> Vec<i64> {
        let System { least, step, .. } = self.reduced.system;
        let cells = self.cells.iter().map(|form| form[0] + dot(&form[1..], path));
        cells.map(|value| least + step * value as i64).collect()
    }

    /// Replaces each value of a solution by its complement, except in the cells that are fixed.
    pub fn complement(&self, solution: &mut [i64]) {
        let System { least, step, .. } = self.reduced.system;
        let values = &self.reduced.values;
        let sum = 2 * least + step * (values[0] + values[values.len() - 1]);
        for (value, form) in solution.iter_mut().zip(&self.cells) {
            if form[1..].iter().any(|&factor| factor != 0.0) {
                *value = sum - *value;
            }
        }
    }
}

/// Bounds each level's forms by interval arithmetic, from the range of the values.
fn form_bounds(reduced: &ReducedFigure, levels: &[Level], forms: &[Vec<f64>]) -> Vec<f64> {
    let span = reduced.values.last().map_or(0.0, |&most| most as f64);
    let mut sizes = vec![1.0];
    let size =
        |form: &[f64], sizes: &[f64]| form.iter().zip(sizes).map(|(a, b)| a.abs() * b).sum::<f64>();
    let largest = levels.iter().map(|level| {
        sizes.push((span + size(&forms[level.first + 1], &sizes)) / level.step() + 1.0);
        let forms = forms[level.first..level.end()].iter();
        forms
            .map(|form| size(form, &sizes))
            .fold(0.0, |most, size| if size <= most { most } else { size })
    });
    largest.collect()
}
