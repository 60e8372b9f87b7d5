//! How a row or column step spends its budget of candidates.
//!
//! It takes one value from each of `n` *piles* of `left` values, where `at(pile, depth)` is a value's
//! position and depth 0 is on the line. The values that a particle offers should average what all
//! its values do, since any excess shifts the sums of all its candidates alike, and adds variance.

use super::combinatorics::halves;
use super::group::{Group, Position, Swaps};
use super::table::SumTable;
use super::tuning::Candidates;

/// The outer and the inner table, and the rounds of stirs.
pub(super) fn tables_of(
    candidates: Candidates,
    n: usize,
    left: usize,
    at: impl Fn(usize, usize) -> Position,
) -> ([SumTable; 2], Vec<Swaps>) {
    match candidates {
        Candidates::Even(budget) => even_tables(n, left, budget, at),
        Candidates::Bundled { budget, folded, width } => {
            (bundled_tables(n, budget, folded, width.min(left), at), Vec::new())
        }
        Candidates::Halves(sizes) => {
            let mut piles = 0..n;
            let groups = sizes.iter().map(|&k| {
                let piles: Vec<_> = piles.by_ref().take(k).collect();
                let values = [0, 1]
                    .map(|depth| piles.iter().map(|&pile| at(pile, depth)).collect::<Vec<_>>());
                Group::exchanging(halves(&values.concat()))
            });
            (SumTable::split(groups.collect()), Vec::new())
        }
    }
}

/// A group whose option d takes the value at depth d from each of these piles.
fn bundle_group(piles: &[usize], width: usize, at: impl Fn(usize, usize) -> Position) -> Group {
    let option = |depth| piles.iter().map(|&pile| at(pile, depth)).collect();
    Group::exchanging((0..width).map(option).collect())
}

/// The piles of a bundle switch together, so a few groups can offer every value of every pile.
fn bundled_tables(
    n: usize,
    budget: usize,
    folded: usize,
    width: usize,
    at: impl Fn(usize, usize) -> Position,
) -> [SumTable; 2] {
    let group = |piles: Vec<usize>, width| bundle_group(&piles, width, &at);
    let bundles = (n - folded).min((budget >> folded).ilog(width) as usize);
    // What is left of the budget goes to one narrower pile.
    let spare = (budget >> folded) / width.pow(bundles as u32);
    let end = if spare > 1 && folded + bundles < n { n - 1 } else { n };
    let bundle = |first| group((folded + first..end).step_by(bundles).collect(), width);
    let groups = (0..bundles).map(bundle).chain((end..n).map(|pile| group(vec![pile], spare)));
    if folded == 0 {
        return SumTable::split(groups.collect());
    }
    [groups.collect(), (0..folded).map(|pile| group(vec![pile], 2)).collect()].map(SumTable::new)
}

/// Gives every pile two values, and then as many more as the budget allows. Where it does not allow
/// two, piles are bundled.
fn even_tables(
    n: usize,
    left: usize,
    candidates: usize,
    at: impl Fn(usize, usize) -> Position,
) -> ([SumTable; 2], Vec<Swaps>) {
    // Near the end one pile stays put, or the same split of the values would be met again.
    let piles = if left <= 3 { n - 1 } else { n };
    let count = piles.min(candidates.ilog2() as usize);
    let mut widths = vec![2; count];
    for index in (0..count).cycle() {
        let grown = widths.iter().product::<usize>() / widths[index] * (widths[index] + 1);
        if widths[index] == left || grown > candidates {
            break;
        }
        widths[index] += 1;
    }
    let groups = widths.iter().enumerate().map(|(first, &width)| {
        bundle_group(&Vec::from_iter((first..piles).step_by(count)), width, &at)
    });
    let spare_depth = |pile: usize| if pile < piles { widths[pile % count] } else { 1 };
    let stirs = (0..n)
        .filter(|&pile| left > 3 && spare_depth(pile) < left || count < piles)
        .map(|pile| vec![[at(pile, 0), at(pile, left - 1)]]);
    (SumTable::split(groups.collect()), stirs.collect())
}

/// Groups for splitting the last 2`n` values into two rows. Two piles of two give four options,
/// but six when any two of their four values may be taken.
pub(super) fn halving_groups(
    n: usize,
    candidates: usize,
    at: impl Fn(usize, usize) -> Position,
) -> Vec<Group> {
    let mut groups = Vec::new();
    let mut total = 1 << (n - 1);
    let mut pile = 0;
    while pile < n - 1 {
        let [a, b, c, d] = [at(pile, 0), at(pile + 1, 0), at(pile, 1), at(pile + 1, 1)];
        let options = if total / 2 * 3 > candidates {
            vec![vec![a], vec![c]]
        } else if pile + 1 == n - 1 {
            vec![vec![a], vec![c], vec![d]]
        } else {
            [[a, b], [c, b], [d, b], [d, a], [c, a], [c, d]].map(Vec::from).into()
        };
        total = total / (1 << options[0].len()) * options.len();
        pile += options[0].len();
        groups.push(Group::exchanging(options));
    }
    groups
}
