//! The steps of the four stages: rows, columns, the main diagonal and the other diagonal.

use super::candidates::{halving_groups, tables_of};
use super::combinatorics::{all_orders, pairings};
use super::group::Group;
use super::pairings::Pairings;
use super::step::{STIR_BITS, Shuffle, Step};
use super::table::SumTable;
use super::tuning::{Candidates, ColumnOrders, DiagonalSteps, StepTuning};
use crate::stats::Wide;

/// Takes a row from the values in the first `left` rows, into the last of them.
pub(super) fn row_step(n: usize, left: usize, tuning: StepTuning) -> Step {
    let at = |column: usize, depth: usize| (left - 1 - depth) * n + column;
    let rows =
        (0..n).fold(Wide::new(1.0), |count, i| count * (n * left - i) as f64 / (i + 1) as f64);
    let (tables, stirs) = match tuning.candidates {
        Candidates::Even(budget) if left == 2 && n <= 10 => {
            let redeal = (0..n).map(|column| vec![[at(column, 0), at((column + 1) % n, 1)]]);
            (SumTable::split(halving_groups(n, budget, at)), redeal.collect())
        }
        candidates => tables_of(candidates, n, left, at),
    };
    let line = (0..n).map(|column| at(column, 0)).collect();
    Step::new(tuning.particles, tuning.resampling, Shuffle::Pool { rows: left }, line, tables, rows)
        .stirred(stirs)
}

/// Takes a column from the first `left` values of each row, into the last of those columns.
pub(super) fn column_step(n: usize, left: usize, tuning: StepTuning) -> Step {
    assert!(!matches!(tuning.candidates, Candidates::Halves(_)), "a column has one value a row");
    // Successive steps start at different rows, so that the wider groups move about.
    let at = |row: usize, depth: usize| (row + left * (n / 2)) % n * n + left - 1 - depth;
    let columns = (0..n).fold(Wide::new(1.0), |count, _| count * left as f64);
    let (tables, stirs) = tables_of(tuning.candidates, n, left, at);
    let line = (0..n).map(|row| at(row, 0)).collect();
    Step::new(
        tuning.particles,
        tuning.resampling,
        Shuffle::WithinRows { columns: left },
        line,
        tables,
        columns,
    )
    .stirred(stirs)
}

/// Splits `0..n` into runs of at most these lengths; what is left over stays put.
fn runs(n: usize, lengths: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    let mut indices = 0..n;
    lengths.iter().map(move |&length| indices.by_ref().take(length).collect())
}

/// Finds a magic main diagonal among the orders of a few runs of columns.
pub(super) fn main_diagonal_step(n: usize, tuning: &DiagonalSteps) -> Step {
    let swap_columns = |a, b| (0..n).map(|row| [row * n + a, row * n + b]).collect();
    let groups = runs(n, tuning.runs.columns).map(|run| {
        let walk = |swaps: Vec<[usize; 2]>| {
            swaps.into_iter().map(|[a, b]| swap_columns(run[a], run[b])).collect()
        };
        let digits = match tuning.column_orders {
            ColumnOrders::Heap => vec![walk(all_orders(run.len()))],
            ColumnOrders::Factorial => (1..run.len())
                .rev()
                .map(|place| walk((0..place).rev().map(|other| [other, place]).collect()))
                .collect(),
        };
        Group::moving(&run.iter().map(|i| i * n + i).collect::<Vec<_>>(), digits)
    });
    let line = (0..n).map(|i| i * n + i).collect();
    let tables = SumTable::split(groups.collect());
    let stirs = (0..(n / 2).min(STIR_BITS)).map(|column| swap_columns(column, n - 1 - column));
    Step::new(
        tuning.main_particles,
        tuning.resampling,
        Shuffle::RowsAndColumns,
        line,
        tables,
        Wide::new(1.0),
    )
    .stirred(stirs)
}

/// With the main diagonal in place the other one is a pairing of the indices: cells (i, j) and
/// (j, i) for each pair. Of an odd order, the first run is odd and supplies the centre.
pub(super) fn other_diagonal_step(n: usize, tuning: &DiagonalSteps) -> Step {
    let cells = |pairs: &Vec<[usize; 2]>| {
        let mut cells: Vec<_> = pairs.iter().flat_map(|&[i, j]| [i * n + j, j * n + i]).collect();
        cells.dedup();
        cells
    };
    let lengths = tuning.runs.pairings;
    let groups: Vec<_> = runs(n, lengths)
        .map(|run| Group::counted(pairings(&run).iter().map(cells).collect()))
        .collect();
    let line = cells(&(lengths.iter().sum()..n).step_by(2).map(|i| [i, i + 1]).collect());
    let mut step = Step::new(
        tuning.other_particles,
        tuning.resampling,
        Shuffle::Alike,
        line,
        SumTable::split(groups),
        Wide::new(1.0),
    );
    step.pairings = if let &[indices] = lengths { Some(Pairings::new(n, indices)) } else { None };
    step
}
