//! Many squares of one trial, for means.
//!
//! They are evenly spaced among the last step's matches, from a uniform start, so each match is
//! taken equally often on average. A plan may keep a row in one place, as large ones do with the
//! least value. So each square then gets a uniform one of the transforms that keep its class.

use std::array::from_fn;

use super::diagonals::{pairing, symmetric_order};
use crate::methods::lines::engine::Engine;
use crate::methods::lines::plan::LinePlan;
use crate::methods::lines::plan::diagonal_pairs::{DIAGONALS, DiagonalPair};
use crate::methods::lines::plan::group::Position;
use crate::methods::sampler::rng::Draws;

/// About as many as a trial is worth in independent squares. It decides what a seed draws.
pub(crate) const SQUARES_OF_A_TRIAL: usize = 128;

/// One number for each of the squares. The compiler turns loops over these into vector code.
type Lanes = [i16; SQUARES_OF_A_TRIAL];

/// Adds the squares to `cells`, with values from 1. `matches` is the number that the last step
/// found.
pub(crate) fn many(
    plan: &LinePlan,
    engine: &dyn Engine,
    matches: usize,
    draws: &mut impl Draws,
    cells: &mut Vec<i64>,
) {
    let start = draws.below(matches);
    let numbers = (0..SQUARES_OF_A_TRIAL).map(|i| (i * matches + start) / SQUARES_OF_A_TRIAL);
    let mut image = Image::default();
    if plan.diagonal_pairs {
        let (pairs, mut square) = (engine.magic_pairs(), [0; 36]);
        for chosen in numbers.map(|number| pairs[number]) {
            let DiagonalPair { even, pairing, .. } = *chosen.pair();
            let (columns, pairing) =
                (&DIAGONALS[usize::from(even)], pairing.map(|rows| rows.map(usize::from)));
            engine.copy_particle(chosen.particle(), &mut square);
            image.arrange_diagonals(|row| columns[row], pairing, draws);
            image.write(&square, draws, cells);
        }
        return;
    }
    let (mut squares, ranks) = particles_with(plan, engine, numbers);
    let (step, candidates) = (plan.last_step(), candidates_with(plan, &squares, ranks));
    for (square, candidate) in squares.chunks_exact_mut(plan.area()).zip(candidates) {
        let (outer, inner) = num_integer::div_rem(candidate as usize, step.inner.len());
        if plan.diagonals {
            image.arrange_diagonals(|row| row, pairing(plan, outer, inner), draws);
        } else {
            step.take(outer, inner, square);
            image.shuffle(plan.order, draws);
        }
        image.write(square, draws, cells);
    }
}

/// The particles that have the matches with these rising numbers, one after another, and each
/// match's number within its particle.
fn particles_with(
    plan: &LinePlan,
    engine: &dyn Engine,
    numbers: impl Iterator<Item = usize>,
) -> (Vec<u16>, Lanes) {
    let (counts, mut particle, mut before) = (engine.matches_of_each(), 0, 0);
    let (mut squares, mut ranks) = (vec![0; SQUARES_OF_A_TRIAL * plan.area()], [0; _]);
    for ((square, rank), number) in
        squares.chunks_exact_mut(plan.area()).zip(&mut ranks).zip(numbers)
    {
        while before + counts[particle] as usize <= number {
            (before, particle) = (before + counts[particle] as usize, particle + 1);
        }
        engine.copy_particle(particle, square);
        *rank = (number - before) as i16;
    }
    (squares, ranks)
}

/// For each particle, the number of the candidate that is its match of this rank.
pub(crate) fn candidates_with(plan: &LinePlan, squares: &[u16], ranks: Lanes) -> Lanes {
    let (step, area) = (plan.last_step(), plan.area());
    let values: Vec<Lanes> =
        (0..area).map(|position| from_fn(|lane| squares[lane * area + position] as i16)).collect();
    let plus = |mut sums: Lanes, positions: &[Position]| {
        for &position in positions {
            for (sum, &value) in sums.iter_mut().zip(&values[position]) {
                *sum = sum.wrapping_add(value);
            }
        }
        sums
    };
    let fixed = plus([-(plan.magic_sum() as i16); _], &step.fixed);
    let inner_sums = Vec::from_iter(step.inner.entries.iter().map(|entry| plus(fixed, entry)));
    let (mut matches_to_pass, mut passed): (_, Lanes) = (ranks, [0; _]);
    for outer in step.outer.entries.iter().map(|entry| plus([0; _], entry)) {
        for inner in &inner_sums {
            for lane in 0..SQUARES_OF_A_TRIAL {
                let is_match = outer[lane].wrapping_add(inner[lane]) == 0;
                matches_to_pass[lane] = matches_to_pass[lane].wrapping_sub(is_match.into());
                passed[lane] = passed[lane].wrapping_add((matches_to_pass[lane] >= 0).into());
            }
        }
    }
    passed
}

/// The order in which a square's rows and columns are written out.
#[derive(Default)]
struct Image {
    rows: Vec<usize>,
    columns: Vec<usize>,
    pairs: Vec<[usize; 2]>,
}

impl Image {
    /// Any order will do for a semi-magic square.
    fn shuffle(&mut self, order: usize, draws: &mut impl Draws) {
        for indices in [&mut self.rows, &mut self.columns] {
            indices.clear();
            indices.extend(0..order);
            draws.shuffle(indices);
        }
    }

    /// An order that puts both magic diagonals in their places. The first has `column_of` each row,
    /// and the second exchanges the columns of each pair of rows.
    fn arrange_diagonals(
        &mut self,
        column_of: impl Fn(usize) -> usize,
        pairing: impl IntoIterator<Item = [usize; 2]>,
        draws: &mut impl Draws,
    ) {
        self.pairs.clear();
        self.pairs.extend(pairing);
        self.rows.clear();
        self.rows.extend(symmetric_order(&mut self.pairs, draws));
        self.columns.clear();
        self.columns.extend(self.rows.iter().map(|&row| column_of(row)));
    }

    /// Writes the square in this order, and tosses a coin each to mirror, transpose and complement
    /// it.
    fn write(&mut self, square: &[u16], draws: &mut impl Draws, cells: &mut Vec<i64>) {
        let (order, coins) = (self.rows.len(), draws.word());
        let [mirrors, transposes, complements] = [1, 2, 4].map(|bit| coins & bit != 0);
        if mirrors {
            self.columns.reverse();
        }
        self.rows.iter_mut().for_each(|row| *row *= order);
        let (down, across) =
            if transposes { (&self.columns, &self.rows) } else { (&self.rows, &self.columns) };
        let (first, step) = if complements { (square.len() as i64, -1) } else { (1, 1) };
        for start in down {
            cells.extend(
                across.iter().map(|offset| first + step * i64::from(square[start + offset])),
            );
        }
    }
}
