//! Builds a table from a list of its columns.

use std::fmt::Display;

use magicount::{CaseEstimate, Wide};

use super::table::{Cell, Column, Note, Table};

/// A value is `None` where it is not known, and its cell is then empty.
pub(super) struct Columns<'a, Row> {
    rows: &'a [Row],
    columns: Vec<Column>,
}

impl<'a, Row> Columns<'a, Row> {
    pub fn of(rows: &'a [Row]) -> Self {
        Self { rows, columns: Vec::new() }
    }

    /// Adds a column of the CSV. People see it only if they ask for it, or if it is `shown`.
    pub fn add<T: Display>(
        mut self,
        key: &'static str,
        value: impl Fn(&'a Row) -> Option<T>,
    ) -> Self {
        let text = |row| value(row).map(|value| value.to_string()).unwrap_or_default();
        self.columns.push(Column {
            key,
            values: self.rows.iter().map(text).collect(),
            place: self.columns.len(),
            ..Column::default()
        });
        self
    }

    pub fn float(self, key: &'static str, value: impl Fn(&'a Row) -> Option<f64>) -> Self {
        self.add(key, |row| Some(format!("{:.6e}", value(row)?)))
    }

    /// Spreadsheets cannot hold the larger counts, but can hold their logarithms.
    pub fn logarithm(self, key: &'static str, value: impl Fn(&'a Row) -> Option<Wide>) -> Self {
        self.add(key, |row| Some(value(row)?.log10()).filter(|log| log.is_finite()))
    }

    /// Adds the columns of Trump's cases, which are empty for the other methods.
    pub fn cases(self, case: impl Fn(&'a Row, usize) -> Option<CaseEstimate>) -> Self {
        let keys = [
            ["A_estimate", "A_standard_error", "A_variance"],
            ["B_estimate", "B_standard_error", "B_variance"],
        ];
        (0..).zip(keys).fold(self, |columns, (place, [estimate, error, variance])| {
            columns
                .add(estimate, |row| case(row, place)?.estimate)
                .add(error, |row| case(row, place)?.standard_error)
                .add(variance, |row| case(row, place)?.variance)
        })
    }

    fn last(&mut self) -> &mut Column {
        self.columns.last_mut().expect("a column comes first")
    }

    /// Shows the last column to people, with this heading and these cells.
    pub fn shown(mut self, heading: &str, cell: impl Fn(&'a Row) -> Option<Cell>) -> Self {
        self.last().heading = Some(heading.into());
        self.last().cells = self.rows.iter().map(cell).collect();
        self
    }

    /// People see the last column after this one. A CSV has it last, so that its others keep their places.
    pub fn beside(mut self, key: &str) -> Self {
        self.last().place =
            self.columns.iter().position(|column| column.key == key).expect("it was added");
        self
    }

    /// Says whether a page can do without the last column.
    pub fn spare(mut self, is_spare: bool) -> Self {
        self.last().is_spare = is_spare;
        self
    }

    /// Keeps the last column only if some row has a use for it.
    pub fn only_if(mut self, has_use: impl Fn(&'a Row) -> bool) -> Self {
        self.columns.pop_if(|_| !self.rows.iter().any(has_use));
        self
    }

    pub fn table(self, notes: Vec<Note>) -> Table {
        Table { rows: self.rows.len(), columns: self.columns, notes }
    }
}
