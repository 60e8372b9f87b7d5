//! The table of means, histograms and shares.

use std::ops::RangeInclusive;

use itertools::Itertools;
use magicount::text::words::printable;
use magicount::{MeanEstimate, MeanResult, Means, Shares};

use super::columns::Columns;
use super::csv::as_text;
use super::table::{BRACKET, Cell, Note, Table};

/// One value of a mean, one bin of a histogram or one share.
struct Row<'a> {
    /// The mean that it is of, where a table may have several.
    means: Option<&'a Means>,
    estimate: MeanEstimate,
    /// Its row, its column and its value, all from 1.
    cell: Option<[usize; 3]>,
    edges: Option<[f64; 2]>,
    label: Option<String>,
    number: Option<usize>,
}

impl Row<'_> {
    fn of(estimate: MeanEstimate) -> Self {
        Self { means: None, estimate, cell: None, edges: None, label: None, number: None }
    }

    fn shown(&self) -> Option<Cell> {
        Some(Cell::marked(self.estimate.concise()?, self.estimate.is_reliable()))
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
            let row = |((low, high, &share), label)| Row {
                edges: Some([low, high]),
                label: Some(label),
                ..Row::of(share)
            };
            histogram.bins().zip(histogram.labels()).map(row).collect()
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
    table(&rows_of_shares(shares, values), Vec::new())
}

/// A paper has no use for the bins that no trial has met, and a CSV has them all.
pub(crate) fn of_results(results: &[MeanResult], is_csv: bool) -> Table {
    const BINS: &str = "A bin runs from its lower edge up to the next, and the last includes its upper edge. Bins that no trial has met are left out.";
    let rows = results.iter().flat_map(rows_of);
    let rows = rows.filter(|row| is_csv || row.edges.is_none() || row.estimate.mean > Some(0.0));
    let outside = results.iter().filter_map(|result| {
        let MeanResult::Histogram(histogram) = result else { return None };
        let share = Some(histogram.outside()).filter(|share| share.mean > Some(0.0))?.concise()?;
        let name = printable(histogram.means().name()?);
        Some((&["low"][..], format!("A share of {share} is in no bin of {name}.")))
    });
    let notes = [(&["share", "mean"][..], BRACKET.into()), (&["low"][..], BINS.into())];
    table(&Vec::from_iter(rows), notes.into_iter().chain(outside).collect())
}

fn table(rows: &[Row], notes: Vec<Note>) -> Table {
    let number = |number: usize| Cell::number(number.to_string());
    let has_one_name = rows.iter().map(|row| row.means.and_then(Means::name)).all_equal();
    let has_one_problem = rows.iter().map(|row| row.means.map(|means| &means.problem)).all_equal();
    let is_named = |row: &Row| row.means.is_some();
    let is_of_cell = |row: &Row| row.cell.is_some();
    let is_bin = |row: &Row| row.edges.is_some();
    let is_mean = |row: &Row| row.number.is_some();
    Columns::of(rows)
        .add("name", |row| row.means?.name().map(as_text))
        .shown("Name", |row| row.means?.name().filter(|_| !has_one_name).map(Cell::words))
        .only_if(is_named)
        .add("order", |row| row.means?.problem.order())
        .only_if(is_named)
        .add("class", |row| Some(row.means?.problem.class_name()))
        .shown("Problem", |row| {
            Some(Cell::words(row.means.filter(|_| !has_one_problem)?.problem.to_string()))
        })
        .only_if(is_named)
        .add("row", |row| Some(row.cell?[0]))
        .shown("Row", |row| Some(number(row.cell?[0])))
        .only_if(is_of_cell)
        .add("column", |row| Some(row.cell?[1]))
        .shown("Column", |row| Some(number(row.cell?[1])))
        .only_if(is_of_cell)
        .add("value", |row| Some(row.cell?[2]))
        .shown("Value", |row| Some(number(row.cell?[2])))
        .only_if(is_of_cell)
        .add("low", |row| Some(row.edges?[0]))
        .shown("Bin", |row| row.label.as_deref().map(Cell::words))
        .only_if(is_bin)
        .add("high", |row| Some(row.edges?[1]))
        .only_if(is_bin)
        .add("number", |row| row.number)
        .shown("Number", |row| row.number.map(number))
        .only_if(is_mean)
        .add("share", |row| row.estimate.mean.filter(|_| !is_mean(row)))
        .shown("Share", |row| row.shown().filter(|_| !is_mean(row)))
        .only_if(|row| !is_mean(row))
        .add("mean", |row| row.estimate.mean.filter(|_| is_mean(row)))
        .shown("Mean", |row| row.shown().filter(|_| is_mean(row)))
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
        .table(notes)
}
