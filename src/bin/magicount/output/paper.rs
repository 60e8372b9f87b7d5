//! A table with notes below it, as text or Markdown. `latex` sets it for a page.

use comfy_table::CellAlignment;
use magicount::text::layout::{fitted, wide_table};
use magicount::text::words::capitalised;
use magicount::{Error, Summary};

use super::csv::Csv;

/// Marks a number whose error bar is not reliable.
const DOUBT: char = '†';

#[derive(Clone)]
pub(super) enum Cell {
    Words(String),
    /// A number, and the marks that follow it.
    Number(String, String),
}

impl Cell {
    pub fn number(text: String) -> Self {
        Self::Number(text, String::new())
    }

    /// A number that is marked if this error bar is not reliable.
    pub fn estimate(text: String, summary: &Summary) -> Self {
        Self::Number(text, String::from_iter((!summary.is_reliable()).then_some(DOUBT)))
    }

    /// A CSV has every digit, and only an estimate needs more than three.
    fn of_csv(key: &str, text: &str) -> Option<Self> {
        let is_estimate = ["estimate", "value", "total"].iter().any(|end| key.ends_with(end));
        let (digits, power) = text.split_once('e').unzip();
        Some(match (digits.and_then(|digits| digits.parse::<f64>().ok()), power) {
            _ if text.is_empty() => return None,
            (Some(digits), Some(power)) if !is_estimate => {
                Self::number(format!("{digits:.2}e{power}"))
            }
            _ if text.parse::<f64>().is_ok() => Self::number(text.into()),
            _ => Self::Words(text.into()),
        })
    }

    pub fn plain(&self) -> String {
        match self {
            Self::Words(text) => text.clone(),
            Self::Number(text, marks) => format!("{text}{marks}"),
        }
    }
}

#[derive(Clone)]
pub(super) struct Column {
    /// The name of the same column in the CSV.
    pub key: &'static str,
    pub heading: String,
    pub cells: Vec<Option<Cell>>,
}

impl Column {
    pub fn new<Row>(
        key: &'static str,
        heading: &str,
        rows: &[Row],
        cell: impl Fn(&Row) -> Option<Cell>,
    ) -> Self {
        Self { key, heading: heading.into(), cells: rows.iter().map(cell).collect() }
    }

    pub fn is_flush_left(&self) -> bool {
        ["class", "source", "range", "status", "name"].contains(&self.key)
    }
}

/// A sentence that is shown with any of these columns.
pub(super) type Note = (&'static [&'static str], String);

pub(crate) struct Table {
    pub(super) columns: Vec<Column>,
    /// The columns that a page has no room for, unless they are asked for.
    pub(super) spare: Vec<&'static str>,
    pub(super) notes: Vec<Note>,
    /// The same rows, with every column.
    pub(super) csv: Csv,
}

impl Table {
    /// The CSV, with these columns or else with all.
    pub fn csv(self, names: &[String]) -> Result<Csv, Error> {
        self.csv.select(names)
    }

    /// With these columns of its CSV, or else with its own that are not empty.
    pub fn select(mut self, names: &[String], is_for_page: bool) -> Result<Self, Error> {
        if names.is_empty() {
            self.columns.retain(|column| {
                let is_empty = !column.cells.is_empty() && column.cells.iter().all(Option::is_none);
                !(is_empty || is_for_page && self.spare.contains(&column.key))
            });
            return Ok(self);
        }
        self.csv = self.csv.select(names)?;
        let column = |(place, &key): (usize, &&'static str)| {
            self.columns.iter().find(|own| own.key == key).cloned().unwrap_or_else(|| {
                let heading = capitalised(&key.replace('_', " "));
                Column::new(key, &heading, &self.csv.rows, |row| Cell::of_csv(key, &row[place]))
            })
        };
        self.columns = self.csv.header.iter().enumerate().map(column).collect();
        Ok(self)
    }

    /// The headings, and then each row.
    pub(super) fn rendered<T: Default>(&self, render: impl Fn(&Cell) -> T) -> Vec<Vec<T>> {
        let headings =
            self.columns.iter().map(|column| render(&Cell::Words(column.heading.clone())));
        let cell = |column: &Column, row: usize| {
            column.cells[row].as_ref().map(&render).unwrap_or_default()
        };
        let rows = (0..self.csv.rows.len())
            .map(|row| self.columns.iter().map(|column| cell(column, row)).collect());
        [headings.collect()].into_iter().chain(rows).collect()
    }

    pub(super) fn shown_notes(&self) -> String {
        let is_shown = |keys: &[&str]| self.columns.iter().any(|column| keys.contains(&column.key));
        let notes = self.notes.iter().filter(|note| is_shown(note.0)).map(|note| note.1.clone());
        let mut cells = self.columns.iter().flat_map(|column| &column.cells).flatten();
        let has_doubt =
            cells.any(|cell| matches!(cell, Cell::Number(_, marks) if marks.contains(DOUBT)));
        let doubt = has_doubt.then(|| format!("{DOUBT} marks an error bar that is not reliable."));
        Vec::from_iter(notes.chain(doubt)).join("\n")
    }

    pub fn text(&self) -> String {
        let rows = wide_table(self.rendered(Cell::plain), CellAlignment::Right);
        format!("{rows}\n\n{}\n", fitted(&self.shown_notes()))
    }

    pub fn markdown(&self) -> String {
        let escape = |c: char| "\\|*_`[]<>&~$!#".contains(c).then_some('\\').into_iter().chain([c]);
        let mut rows =
            self.rendered(|cell| String::from_iter(cell.plain().chars().flat_map(escape)));
        let alignment = |column: &Column| if column.is_flush_left() { "---" } else { "--:" }.into();
        rows.insert(1, self.columns.iter().map(alignment).collect());
        let lines: String = rows.iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
        format!("{lines}\n{}\n", self.shown_notes())
    }
}
