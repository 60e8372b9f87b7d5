//! The table of means, histograms and shares.

use std::ops::RangeInclusive;

use itertools::Itertools;
use magicount::{MeanEstimate, MeanResult, Means, Shares};

use super::columns::Columns;
use super::csv::as_text;
use super::table::Table;

/// One value of a mean, one bin of a histogram or one share.
#[derive(Clone, Copy)]
struct Row<'a> {
    /// The mean that it is of, where a table may have several.
    means: Option<&'a Means>,
    estimate: MeanEstimate,
    /// Its row, its column and its value, all from 1.
    cell: Option<[usize; 3]>,
    edges: Option<[f64; 2]>,
    number: Option<usize>,
}

impl Row<'_> {
    fn of(estimate: MeanEstimate) -> Self {
        Self { means: None, estimate, cell: None, edges: None, number: None }
    }
}

fn rows_of_shares(shares: &Shares, values: RangeInclusive<usize>) -> Vec<Row<'_>> {
    let cells = (0..shares.order()).cartesian_product(0..shares.order());
    let rows = cells.cartesian_product(values).filter_map(|((row, column), value)| {
        Some(Row {
            cell: Some([row + 1, column + 1, value]),
            ..Row::of(shares.get(row, column, value)?)
        })
    });
    rows.collect()
}

fn rows_of(result: &MeanResult) -> impl Iterator<Item = Row<'_>> {
    let rows = match result {
        MeanResult::Shares(shares) => rows_of_shares(shares, 1..=shares.order().pow(2)),
        MeanResult::Histogram(histogram) => {
            let row = |(low, high, &share)| Row { edges: Some([low, high]), ..Row::of(share) };
            histogram.bins().map(row).collect()
        }
        _ => {
            let row = |(number, &mean)| Row { number: Some(number), ..Row::of(mean) };
            (1..).zip(result.means().estimates()).map(row).collect()
        }
    };
    rows.into_iter().map(|row| Row { means: Some(result.means()), ..row })
}

/// A row for each cell and each of these values.
pub(crate) fn of_shares(shares: &Shares, values: RangeInclusive<usize>) -> Table {
    table(&rows_of_shares(shares, values))
}

pub(crate) fn of_results(results: &[MeanResult]) -> Table {
    table(&Vec::from_iter(results.iter().flat_map(rows_of)))
}

fn table(rows: &[Row]) -> Table {
    let is_named = |row: &Row| row.means.is_some();
    let is_of_cell = |row: &Row| row.cell.is_some();
    let is_bin = |row: &Row| row.edges.is_some();
    let is_mean = |row: &Row| row.number.is_some();
    Columns::of(rows)
        .add("name", |row| row.means?.name().map(as_text))
        .only_if(is_named)
        .add("order", |row| row.means?.problem.order())
        .only_if(is_named)
        .add("class", |row| Some(row.means?.problem.class_name()))
        .only_if(is_named)
        .add("row", |row| Some(row.cell?[0]))
        .only_if(is_of_cell)
        .add("column", |row| Some(row.cell?[1]))
        .only_if(is_of_cell)
        .add("value", |row| Some(row.cell?[2]))
        .only_if(is_of_cell)
        .add("low", |row| Some(row.edges?[0]))
        .only_if(is_bin)
        .add("high", |row| Some(row.edges?[1]))
        .only_if(is_bin)
        .add("number", |row| row.number)
        .only_if(is_mean)
        .add("share", |row| row.estimate.mean.filter(|_| !is_mean(row)))
        .only_if(|row| !is_mean(row))
        .add("mean", |row| row.estimate.mean.filter(|_| is_mean(row)))
        .only_if(is_mean)
        .float("standard_error", |row| match row.cell {
            Some(_) => Shares::shown_error(&row.estimate),
            None => row.estimate.standard_error,
        })
        .add("reliable", |row| Some(row.estimate.is_reliable()))
        .add("exact", |row| Some(row.estimate.is_exact()))
        .add("total", |row| row.estimate.total.filter(|_| !is_of_cell(row)))
        .only_if(|row| !is_of_cell(row))
        .add("total_error", |row| row.estimate.total_error.filter(|_| !is_of_cell(row)))
        .only_if(|row| !is_of_cell(row))
        .table(Vec::new())
}
