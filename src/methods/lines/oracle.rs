//! The line method one particle at a time, with true sums. It is the `scalar` level, and what the
//! SIMD kernel and the GPU shader are compared with.

use super::engine::{Engine, Square};
use super::plan::LinePlan;
use super::plan::combinatorics::{all_orders, pairings};
use super::plan::diagonal_pairs::{DIAGONAL_PAIRS, DIAGONALS, MagicPair};
use super::plan::group::Position;
use super::plan::step::Step;
use super::plan::table::SumTable;
use super::plan::tuning::{Lane, Resampling};
use crate::methods::sampler::rng::{Draws, Generator};

/// One candidate with the magic sum.
#[derive(Clone, Copy)]
pub(crate) struct Match {
    pub particle: usize,
    pub outer: usize,
    pub inner: usize,
}

/// The oracle as an engine.
pub(crate) struct Oracle<'a> {
    plan: &'a LinePlan,
    /// The particles of the last trial's last step, and the matches of each.
    population: Vec<(Square, u32)>,
}

impl<'a> Oracle<'a> {
    pub fn new(plan: &'a LinePlan) -> Self {
        Self { plan, population: Vec::new() }
    }
}

impl Engine for Oracle<'_> {
    fn trial(&mut self, draws: &mut Generator, found: &mut Vec<u32>) {
        self.population = trial(self.plan, draws, found);
    }

    fn matches_of_each(&self) -> Vec<u32> {
        self.population.iter().map(|particle| particle.1).collect()
    }

    fn magic_pairs(&self) -> Vec<MagicPair> {
        let mut found = Vec::new();
        for (particle, (square, _)) in self.population.iter().enumerate() {
            let is_magic = Vec::from_iter(DIAGONALS.iter().map(|columns| {
                let values = (0..6).map(|row| usize::from(square[row * 6 + columns[row]]));
                values.sum::<usize>() == self.plan.magic_sum()
            }));
            for (number, pair) in DIAGONAL_PAIRS.iter().enumerate() {
                if is_magic[usize::from(pair.even)] && is_magic[usize::from(pair.odd)] {
                    found.push(MagicPair::new(particle, number));
                }
            }
        }
        found
    }

    fn copy_particle(&self, particle: usize, square: &mut [u16]) {
        square.copy_from_slice(&self.population[particle].0);
    }
}

/// Runs a trial. Leaves the matches of each step in `found`, and returns the last population, each
/// particle with its matches.
pub(crate) fn trial(
    plan: &LinePlan,
    draws: &mut impl Draws,
    found: &mut Vec<u32>,
) -> Vec<(Square, u32)> {
    let mut population = plan.start.squares(plan.start.draw(draws));
    let mut is_alive = vec![true; population.len()];
    found.clear();
    for (number, step) in plan.steps.iter().enumerate() {
        draws.begin_step(number);
        let mut sources: Vec<Position> = (0..plan.order * plan.order).collect();
        step.shuffle.apply(plan.order, &mut sources, draws);
        for (particle, square) in population.iter_mut().enumerate() {
            *square = sources.iter().map(|&source| square[source]).collect();
            for stir in step.stirs.iter().filter(|stir| particle >> stir.bit & 1 == 1) {
                square.swap(stir.swap[0], stir.swap[1]);
            }
        }
        let mut matches = matches(plan, step, &population);
        matches.retain(|each| is_alive[each.particle]);
        found.push(matches.len() as u32);
        if matches.is_empty() || step.children == 0 {
            let mut counts = vec![0; population.len()];
            matches.iter().for_each(|each| counts[each.particle] += 1);
            return population.into_iter().zip(counts).collect();
        }
        let holders: Vec<_> = matches.iter().map(|each| each.particle).collect();
        let island = if step.resampling == Resampling::Islands { plan.island() } else { 1 };
        let chosen = resample(&holders, island, step.children, draws.below(matches.len()));
        let children = chosen.into_iter().map(|number| {
            let chosen = matches[number];
            let mut square = population[chosen.particle].clone();
            step.take(chosen.outer, chosen.inner, &mut square);
            square
        });
        population = children.collect();
        let is_magic = |square| sum(square, &step.line) == plan.magic_sum() as i32;
        is_alive = population.iter().map(|square| is_magic(square)).collect();
    }
    let pairs: Vec<_> = population.iter().map(|square| diagonal_pairs(plan, square)).collect();
    found.push(pairs.iter().sum());
    population.into_iter().zip(pairs).collect()
}

/// The number of the match that each child takes. `holders` gives the particle of each match. With
/// islands of one particle this is plain systematic resampling.
pub(super) fn resample(
    holders: &[usize],
    island: usize,
    children: usize,
    offset: usize,
) -> Vec<usize> {
    let evenly_spaced =
        |among: usize, offset, count| (0..count).map(move |i| (i * among + offset) / count);
    let start_of = |number| holders.partition_point(|particle| particle / island < number);
    let islands = evenly_spaced(holders.len(), offset, children / island).flat_map(|anchor| {
        let number = holders[anchor] / island;
        let (start, end) = (start_of(number), start_of(number + 1));
        evenly_spaced(end - start, anchor - start, island).map(move |i| start + i)
    });
    islands.collect()
}

fn sum(square: &[u16], positions: &[Position]) -> i32 {
    positions.iter().map(|&position| i32::from(square[position])).sum()
}

pub(crate) fn matches(plan: &LinePlan, step: &Step, population: &[Square]) -> Vec<Match> {
    let modulo_256 = plan.has_false_matches() && plan.lane_of(step) == Lane::U8;
    let compared_bits = if modulo_256 { 0xff } else { !0 };
    let mut matches = Vec::new();
    for (particle, square) in population.iter().enumerate() {
        let sums = |table: &SumTable| -> Vec<i32> {
            table.entries.iter().map(|entry| sum(square, entry)).collect()
        };
        let need = plan.magic_sum() as i32 - sum(square, &step.fixed);
        let inner_sums = sums(&step.inner);
        for (outer, outer_sum) in sums(&step.outer).into_iter().enumerate() {
            for (inner, inner_sum) in inner_sums.iter().enumerate() {
                if (outer_sum + inner_sum - need) & compared_bits == 0 {
                    matches.push(Match { particle, outer, inner });
                }
            }
        }
    }
    matches
}

/// The unordered pairs of magic diagonals that permuting rows and columns can give `square`.
fn diagonal_pairs(plan: &LinePlan, square: &[u16]) -> u32 {
    ordered_diagonal_pairs(plan, square).len() as u32 / 2
}

/// The ordered pairs of magic diagonals. The first diagonal is given by its column in each row, and
/// the second by the pairs of rows that exchange their columns.
pub(super) fn ordered_diagonal_pairs(
    plan: &LinePlan,
    square: &[u16],
) -> Vec<([usize; 6], &'static [[usize; 2]])> {
    use std::sync::LazyLock;
    static ORDERS: LazyLock<Vec<[usize; 2]>> = LazyLock::new(|| all_orders(6));
    static PAIRINGS: LazyLock<Vec<Vec<[usize; 2]>>> =
        LazyLock::new(|| pairings(&[0, 1, 2, 3, 4, 5]));

    let cell = |row: usize, column: usize| usize::from(square[row * 6 + column]);
    let mut columns = [0, 1, 2, 3, 4, 5];
    let mut ordered_pairs = Vec::new();
    for &[a, b] in [[0, 0]].iter().chain(ORDERS.iter()) {
        columns.swap(a, b);
        if (0..6).map(|row| cell(row, columns[row])).sum::<usize>() == plan.magic_sum() {
            for pairing in PAIRINGS.iter() {
                let other = pairing.iter().map(|&[i, j]| cell(i, columns[j]) + cell(j, columns[i]));
                if other.sum::<usize>() == plan.magic_sum() {
                    ordered_pairs.push((columns, &pairing[..]));
                }
            }
        }
    }
    ordered_pairs
}
