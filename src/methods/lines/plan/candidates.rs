//! How a row or column step spends its budget of candidates.
//!
//! A line takes one value from each of `n` *piles* of `left` values. `at(pile, depth)` is the
//! position of a value, and depth 0 is on the line.
//!
//! The values that a particle tries should have the same mean as all its values. Any difference
//! shifts the sums of all its candidates alike, which adds variance.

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

/// Ties the piles into *bundles*, whose piles all take the value at the same depth. A few groups
/// can then offer every value of every pile.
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

/// Lets every pile offer two values, and then as many more as the budget allows. If the budget does
/// not allow two each, the piles are bundled.
fn even_tables(
    n: usize,
    left: usize,
    candidates: usize,
    at: impl Fn(usize, usize) -> Position,
) -> ([SumTable; 2], Vec<Swaps>) {
    // Near the end one pile keeps its value. Otherwise the same split of the values would come up
    // twice.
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

/// Groups for splitting the last 2`n` values into two rows. Where the budget allows, two piles form
/// one group that may take any two of their four values. That gives six options instead of four.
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
