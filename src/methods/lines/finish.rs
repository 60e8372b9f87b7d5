//! From a particle of the last step to a whole square, by a uniform choice among its matches.

use super::engine::Square;
use super::oracle;
use super::plan::Plan;
use crate::sampler::rng::Draws;

pub(super) fn complete(plan: &Plan, mut square: Square, draws: &mut impl Draws) -> Square {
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
        let line =
            [&step.fixed, &step.outer.entries[chosen.outer], &step.inner.entries[chosen.inner]];
        let pairs = line.into_iter().flatten().map(|position| [position / n, position % n]);
        return with_other_diagonal(n, &square, pairs.filter(|[i, j]| i <= j).collect(), draws);
    }
    let swaps = step.outer.swaps(chosen.outer).chain(step.inner.swaps(chosen.inner));
    swaps.for_each(|[a, b]| square.swap(a, b));
    square
}

/// Renumbers rows and columns alike, which keeps the main diagonal, so that each pair of indices
/// lies symmetrically about the centre. The way to do that is chosen uniformly.
fn with_other_diagonal(
    n: usize,
    square: &[u16],
    mut pairs: Vec<[usize; 2]>,
    draws: &mut impl Draws,
) -> Square {
    let centre = pairs.iter().position(|[i, j]| i == j).map(|place| pairs.remove(place)[0]);
    draws.shuffle(&mut pairs);
    pairs.iter_mut().for_each(|pair| draws.shuffle(pair));
    let (firsts, seconds) =
        (pairs.iter().map(|pair| pair[0]), pairs.iter().rev().map(|pair| pair[1]));
    let order: Vec<usize> = firsts.chain(centre).chain(seconds).collect();
    (0..n * n).map(|cell| square[order[cell / n] * n + order[cell % n]]).collect()
}
