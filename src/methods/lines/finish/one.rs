//! One uniform square of a trial, for `sample`. Its draws are released, and must not change.

use super::diagonals::{pairing, symmetric_order};
use crate::methods::lines::engine::{Engine, Square};
use crate::methods::lines::oracle;
use crate::methods::lines::plan::LinePlan;
use crate::methods::sampler::rng::Draws;

/// Chooses a particle by its share of the last step's `matches`, and then one of its own.
pub(crate) fn one(
    plan: &LinePlan,
    engine: &dyn Engine,
    matches: usize,
    draws: &mut impl Draws,
) -> Square {
    let (mut square, mut left) = (vec![0; plan.area()], draws.below(matches) as i64);
    let particle = engine.matches_of_each().into_iter().position(|count| {
        left -= i64::from(count);
        left < 0
    });
    engine.copy_particle(particle.expect("the particles hold every match"), &mut square);
    complete(plan, square, draws)
}

fn complete(plan: &LinePlan, mut square: Square, draws: &mut impl Draws) -> Square {
    let (n, step) = (plan.order, plan.last_step());
    if plan.diagonal_pairs {
        let mut pairs = oracle::ordered_diagonal_pairs(plan, &square);
        let (columns, pairing) = pairs.swap_remove(draws.below(pairs.len()));
        let square: Square =
            (0..n * n).map(|cell| square[cell - cell % n + columns[cell % n]]).collect();
        return with_other_diagonal(n, &square, pairing.to_vec(), draws);
    }
    let matches = oracle::matches(plan, step, std::slice::from_ref(&square));
    let chosen = matches[draws.below(matches.len())];
    if plan.diagonals {
        let pairs = pairing(plan, chosen.outer, chosen.inner).collect();
        return with_other_diagonal(n, &square, pairs, draws);
    }
    step.take(chosen.outer, chosen.inner, &mut square);
    square
}

fn with_other_diagonal(
    n: usize,
    square: &[u16],
    mut pairs: Vec<[usize; 2]>,
    draws: &mut impl Draws,
) -> Square {
    let order = Vec::from_iter(symmetric_order(&mut pairs, draws));
    (0..n * n).map(|cell| square[order[cell / n] * n + order[cell % n]]).collect()
}
