//! Trump's table: the orders down, and the classes across.

use std::collections::BTreeSet;

use magicount::text::words::capitalised;
use magicount::{Class, Findings, Problem};

use super::csv::Csv;
use super::paper::{Cell, Column, Table};
use super::row::ResultRow;
use super::table::{BRACKET, UP_TO_SYMMETRY};

const CLASSES: [Class; 5] =
    [Class::SemiMagic, Class::Magic, Class::Associative, Class::Pandiagonal, Class::Ultramagic];
const KEYS: [&str; 5] = ["semi-magic", "magic", "associative", "pandiagonal", "ultramagic"];

const SERIES: &str = "*";

/// The exact count, or else the unbiased estimate, or else the series.
fn best(row: &ResultRow) -> Cell {
    if let Some((text, summary)) = row.estimate().zip(row.unbiased.as_ref()) {
        return Cell::estimate(text, summary);
    }
    match row.series.and_then(|series| Some(Cell::estimate(series.concise()?, series))) {
        Some(Cell::Number(text, marks)) => Cell::Number(text, format!("{SERIES}{marks}")),
        _ => Cell::Words("unknown".into()),
    }
}

/// Figures have no place in it.
pub(crate) fn grid(results: &[Findings]) -> Table {
    let rows = ResultRow::all(results);
    let orders =
        BTreeSet::from_iter(results.iter().filter_map(|findings| findings.problem().order()));
    let orders = Vec::from_iter(orders);
    let mut columns =
        vec![Column::new("order", "Order", &orders, |order| Some(Cell::number(order.to_string())))];
    for (class, key) in CLASSES.into_iter().zip(KEYS) {
        columns.push(Column::new(key, &capitalised(key), &orders, |&order| {
            rows.iter()
                .find(|row| *row.findings.problem() == Problem::squares(order, class))
                .map(best)
        }));
    }
    let text = |column: &Column, row: usize| {
        column.cells[row].as_ref().map(Cell::plain).unwrap_or_default()
    };
    let csv = Csv {
        header: columns.iter().map(|column| column.key).collect(),
        rows: (0..orders.len())
            .map(|row| columns.iter().map(|column| text(column, row)).collect())
            .collect(),
    };
    let has = |mark: &str| csv.rows.iter().flatten().any(|cell| cell.contains(mark));
    let series = "A star marks the series. It is an approximation, and its bracket includes a systematic error.";
    let notes = [(true, UP_TO_SYMMETRY), (has("("), BRACKET), (has(SERIES), series)];
    let notes = notes.into_iter().filter(|note| note.0).map(|note| (&KEYS[..], note.1.into()));
    Table { notes: notes.collect(), columns, spare: Vec::new(), csv }
}
