//! Trump's table: the orders down, and the classes across.

use std::collections::BTreeSet;

use magicount::text::words::capitalised;
use magicount::{Class, Findings, Problem};

use super::columns::Columns;
use super::row::ResultRow;
use super::table::{BRACKET, Cell, Table, UP_TO_SYMMETRY};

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
    let mut columns = Columns::of(&orders)
        .add("order", Some)
        .shown("Order", |order| Some(Cell::number(order.to_string())));
    for (class, key) in CLASSES.into_iter().zip(KEYS) {
        let cell = |&order: &usize| {
            rows.iter().find(|row| *row.problem == Problem::squares(order, class)).map(best)
        };
        columns =
            columns.add(key, |order| Some(cell(order)?.plain())).shown(&capitalised(key), cell);
    }
    let squares = rows.iter().filter(|row| row.problem.order().is_some());
    let has = |mark: &str| squares.clone().any(|row| best(row).plain().contains(mark));
    let series = "A star marks the series. It is an approximation, and its bracket includes a systematic error.";
    let notes = [(true, UP_TO_SYMMETRY), (has("("), BRACKET), (has(SERIES), series)];
    let notes = notes.into_iter().filter(|note| note.0).map(|note| (&KEYS[..], note.1.into()));
    columns.table(notes.collect())
}
