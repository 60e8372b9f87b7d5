//! Puts a magic square's second diagonal in its place. That diagonal is a *pairing* of the indices,
//! and has the cells (i, j) and (j, i) of each pair.

use crate::methods::lines::plan::LinePlan;
use crate::methods::sampler::rng::Draws;

/// The pairing of the last step's candidate that has these entries of the two tables.
pub(super) fn pairing(
    plan: &LinePlan,
    outer: usize,
    inner: usize,
) -> impl Iterator<Item = [usize; 2]> {
    let (n, step) = (plan.order, plan.last_step());
    let line = [&step.fixed, &step.outer.entries[outer], &step.inner.entries[inner]];
    line.into_iter()
        .flatten()
        .map(move |position| [position / n, position % n])
        .filter(|[i, j]| i <= j)
}

/// A uniform one of the orders of the indices in which each pair lies symmetrically about the
/// centre. Giving both the rows and the columns that order keeps the main diagonal.
pub(super) fn symmetric_order(
    pairs: &mut Vec<[usize; 2]>,
    draws: &mut impl Draws,
) -> impl Iterator<Item = usize> {
    let centre = pairs.iter().position(|[i, j]| i == j).map(|place| pairs.remove(place)[0]);
    draws.shuffle(pairs);
    pairs.iter_mut().for_each(|pair| draws.shuffle(pair));
    pairs.iter().map(|pair| pair[0]).chain(centre).chain(pairs.iter().rev().map(|pair| pair[1]))
}
