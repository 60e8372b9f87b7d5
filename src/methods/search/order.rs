//! The fill order, chosen by a beam search for the fewest nodes that the sphere model predicts.
//!
//! It decides only the speed and the variance, so it works in floating point. The plan finds out
//! exactly which cells are free.

use std::collections::HashMap;

use num_integer::Integer;
use num_traits::ToPrimitive;

use super::model::Model;
use super::reduced::ReducedFigure;
use crate::{Cancel, Error};

/// A cell whose conditional variance is below this is determined by the filled ones.
const DECIDED: f64 = 1e-7;

/// The beam is as wide as this many multiplications allow, from 2 up to `MAX_BEAM_WIDTH`.
const BUDGET: usize = 40_000_000;
const MAX_BEAM_WIDTH: usize = 64;

/// Some cells filled, in some order.
#[derive(Clone)]
struct PartialOrder {
    order: Vec<usize>,
    open: Vec<usize>,
    /// The open cells' covariance, given the filled ones.
    covariance: Vec<Vec<f64>>,
    /// The lattice's vectors on the open cells, unless their entries have outgrown a word.
    basis: Option<Vec<Vec<i64>>>,
    /// The logarithms of three things: the density of lattice points in the filled free cells, the
    /// nodes at this depth, and the work so far. The last two share an unknown offset.
    log_volume: f64,
    log_nodes: f64,
    log_work: f64,
}

/// One more free cell for one member of the beam.
struct Choice {
    parent: usize,
    place: usize,
    log_volume: f64,
    log_nodes: f64,
    log_work: f64,
}

fn log_sum(a: f64, b: f64) -> f64 {
    a.max(b) + libm::log1p(libm::exp(-(a - b).abs()))
}

pub(super) fn choose(reduced: &ReducedFigure, cancel: &Cancel) -> Result<Vec<usize>, Error> {
    let (cells, dimensions) = (reduced.variables.len(), reduced.lattice.basis.len());
    let width = (BUDGET / (cells * cells * dimensions).max(1)).clamp(2, MAX_BEAM_WIDTH);
    let mean_square = reduced.squared_radius() / cells as f64;
    let mut beam = vec![PartialOrder::empty(reduced, mean_square, cancel)?];
    let mut models = HashMap::new();
    for free in (0..dimensions).rev() {
        cancel.check()?;
        let mut typical = |open: usize| {
            let model = || {
                Model::typical(
                    open,
                    free.min(open.saturating_sub(usize::from(!reduced.is_paired()))),
                    reduced.is_paired(),
                    mean_square,
                )
            };
            *models.entry((open, free)).or_insert_with(model)
        };
        let mut choices = Vec::new();
        for (parent, partial) in beam.iter().enumerate() {
            // Spare cells are never chosen, and so come last.
            let places = (0..partial.open.len())
                .filter(|&place| partial.open[place] < reduced.system.own_cells);
            choices.extend(places.map(|place| partial.weigh(parent, place, reduced, &mut typical)));
        }
        // Symmetric choices have equal scores, and would crowd all others out of the beam.
        let rounded = |log: f64| (log * 1e6) as i64;
        choices.sort_by_key(|choice| (rounded(choice.log_nodes), rounded(choice.log_work)));
        choices.dedup_by_key(|choice| rounded(choice.log_nodes));
        // The nodes of this depth are the parents of the next, and so count again.
        choices
            .sort_by_cached_key(|choice| rounded(log_sum(choice.log_work, choice.log_nodes + 1.0)));
        if !choices.is_empty() {
            beam =
                choices.iter().take(width).map(|choice| beam[choice.parent].with(choice)).collect();
        }
    }
    let best = beam.into_iter().min_by(|a, b| a.log_work.total_cmp(&b.log_work));
    Ok(best.map_or(Vec::new(), |best| [best.order, best.open].concat()))
}

impl PartialOrder {
    fn empty(reduced: &ReducedFigure, mean_square: f64, cancel: &Cancel) -> Result<Self, Error> {
        let cells = reduced.system.cells();
        let mut all: Vec<Vec<f64>> =
            (0..cells).map(|i| (0..cells).map(|j| f64::from(u8::from(i == j))).collect()).collect();
        for equation in &reduced.system.equations {
            cancel.check()?;
            let side =
                |row: &[f64]| equation.terms.iter().map(|&(c, k)| row[c] * k as f64).sum::<f64>();
            let direction: Vec<f64> = all.iter().map(|row| side(row)).collect();
            let variance = side(&direction);
            if variance > DECIDED {
                for (row, along) in all.iter_mut().zip(&direction) {
                    row.iter_mut()
                        .zip(&direction)
                        .for_each(|(entry, other)| *entry -= along * other / variance);
                }
            }
        }
        let (open, copies) =
            (reduced.variables.clone(), if reduced.is_paired() { 2.0 } else { 1.0 });
        let basis = reduced.lattice.basis.iter();
        let log_nodes = -Model::typical(open.len(), basis.len(), reduced.is_paired(), mean_square);
        Ok(Self {
            order: Vec::new(),
            covariance: open
                .iter()
                .map(|&i| open.iter().map(|&j| copies * all[i][j]).collect())
                .collect(),
            basis: basis
                .map(|vector| open.iter().map(|&cell| vector[cell].to_i64()).collect())
                .collect(),
            open,
            log_volume: 0.0,
            log_nodes,
            log_work: log_nodes,
        })
    }

    /// The open cells that filling one decides, itself included.
    fn decided_by(&self, place: usize) -> impl Iterator<Item = usize> {
        let row = &self.covariance[place];
        let left = move |other: usize| {
            self.covariance[other][other] - row[other] * row[other] / row[place]
        };
        (0..row.len()).filter(move |&other| left(other) < DECIDED)
    }

    fn weigh(
        &self,
        parent: usize,
        place: usize,
        reduced: &ReducedFigure,
        typical: &mut dyn FnMut(usize) -> f64,
    ) -> Choice {
        let (row, open) = (&self.covariance[place], self.open.len());
        let entries = self.basis.iter().flatten().map(|vector| vector[place]);
        let step = entries
            .fold(0, |step, entry| if step == 1 { 1 } else { entry.gcd(&step) })
            .max(1) as f64;
        // A forced cell that moves one for one with the free one is tested for all values at once.
        // The others are tested value by value.
        let (mut decided, mut tested_at_once) = (0, 0);
        for other in self.decided_by(place) {
            decided += 1;
            tested_at_once += usize::from(
                other != place && (row[other].abs() / row[place] - 1.0).abs() < DECIDED,
            );
        }
        let values = (open << usize::from(reduced.is_paired())) as f64;
        let chance_of_free = 0.7 * values / reduced.values.len() as f64;
        let tried = (0..tested_at_once).fold(values / step, |tried, _| tried * chance_of_free);
        let log_volume = self.log_volume + libm::log(row[place].sqrt() / step);
        let log_nodes = log_volume - typical(open - decided);
        let log_level = log_sum(log_nodes, self.log_nodes + libm::log(tried));
        Choice { parent, place, log_volume, log_nodes, log_work: log_sum(self.log_work, log_level) }
    }

    fn with(&self, &Choice { place, log_volume, log_nodes, log_work, .. }: &Choice) -> Self {
        let decided: Vec<usize> = self.decided_by(place).collect();
        let kept: Vec<usize> =
            (0..self.open.len()).filter(|other| !decided.contains(other)).collect();
        let filled = [place].into_iter().chain(decided.into_iter().filter(|&other| other != place));
        let pivot = &self.covariance[place];
        let conditioned = |&i: &usize| {
            let (row, gain) = (&self.covariance[i], pivot[i] / pivot[place]);
            kept.iter().map(|&j| row[j] - gain * pivot[j]).collect()
        };
        let basis = self.basis.clone().and_then(|basis| zero_on(basis, place));
        Self {
            order: self.order.iter().copied().chain(filled.map(|other| self.open[other])).collect(),
            open: kept.iter().map(|&other| self.open[other]).collect(),
            covariance: kept.iter().map(conditioned).collect(),
            basis: basis
                .map(|basis| basis.iter().map(|v| kept.iter().map(|&j| v[j]).collect()).collect()),
            log_volume,
            log_nodes,
            log_work,
        }
    }
}

/// A basis of the vectors that are zero at `place`, by Euclid's algorithm in machine words.
fn zero_on(mut basis: Vec<Vec<i64>>, place: usize) -> Option<Vec<Vec<i64>>> {
    loop {
        let live = (0..basis.len()).filter(|&index| basis[index][place] != 0);
        let pivot = basis.remove(live.min_by_key(|&index| basis[index][place].unsigned_abs())?);
        for vector in basis.iter_mut().filter(|vector| vector[place] != 0) {
            let times = vector[place].checked_div(pivot[place])?;
            for (entry, &other) in vector.iter_mut().zip(&pivot) {
                *entry = entry.checked_sub(other.checked_mul(times)?).filter(|&e| e != i64::MIN)?;
            }
        }
        if basis.iter().all(|vector| vector[place] == 0) {
            return Some(basis);
        }
        basis.push(pivot);
    }
}
