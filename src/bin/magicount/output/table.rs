//! A table with notes below it, as text or Markdown. `csv` and `latex` have its other forms.

use comfy_table::CellAlignment;
use itertools::Itertools;
use magicount::text::layout::{fitted, wide_table};
use magicount::text::words::{capitalised, printable, quoted};
use magicount::{Error, Summary};

pub(super) const BRACKET: &str = "A bracket is one standard error, in units of the last digit.";
pub(super) const UP_TO_SYMMETRY: &str = "Squares are counted up to rotation and reflection.";

/// Marks a number whose error bar is not reliable.
const DOUBT: char = '†';

#[derive(Clone)]
pub(super) enum Cell {
    Words(String),
    /// A number, and the marks that follow it.
    Number(String, String),
}

impl Cell {
    pub fn words(text: impl Into<String>) -> Self {
        Self::Words(printable(&text.into()))
    }

    pub fn number(text: String) -> Self {
        Self::Number(text, String::new())
    }

    /// A number that is marked if its error bar is not reliable.
    pub fn marked(text: String, is_reliable: bool) -> Self {
        Self::Number(text, String::from_iter((!is_reliable).then_some(DOUBT)))
    }

    pub fn estimate(text: String, summary: &Summary) -> Self {
        Self::marked(text, summary.is_reliable())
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

#[derive(Clone, Default)]
pub(super) struct Column {
    /// Its name in the CSV, and its values there.
    pub key: &'static str,
    pub values: Vec<String>,
    /// What people see of it. One that only a CSV has unasked has neither.
    pub heading: Option<String>,
    pub cells: Vec<Option<Cell>>,
    pub place: usize,
    /// Whether a page has no room for it, unless it is asked for.
    pub is_spare: bool,
}

impl Column {
    pub fn is_flush_left(&self) -> bool {
        ["class", "source", "range", "status", "name"].contains(&self.key)
    }
}

/// A sentence that is shown with any of these columns.
pub(super) type Note = (&'static [&'static str], String);

pub(crate) struct Table {
    pub(super) rows: usize,
    pub(super) columns: Vec<Column>,
    pub(super) notes: Vec<Note>,
}

impl Table {
    /// With these columns in this order, or else with all.
    pub fn select(self, names: &[String]) -> Result<Self, Error> {
        if names.is_empty() {
            return Ok(self);
        }
        let column = |name: &String| {
            let found = self.columns.iter().find(|each| each.key.eq_ignore_ascii_case(name.trim()));
            found.cloned().ok_or_else(|| {
                let (name, all) =
                    (quoted(name), self.columns.iter().map(|each| each.key).join(", "));
                Error::input(format!("this table has no column {name}: choose from {all}"))
            })
        };
        Ok(Self { columns: names.iter().map(column).try_collect()?, ..self })
    }

    /// With these columns, or else with those that are shown and not empty.
    pub fn for_people(mut self, names: &[String], is_for_page: bool) -> Result<Self, Error> {
        self = self.select(names)?;
        if names.is_empty() {
            self.columns.sort_by_key(|column| column.place);
            self.columns.retain(|column| {
                let is_empty = self.rows > 0 && column.cells.iter().all(Option::is_none);
                column.heading.is_some() && !is_empty && !(is_for_page && column.is_spare)
            });
        }
        for column in self.columns.iter_mut().filter(|column| column.heading.is_none()) {
            column.heading = Some(capitalised(&column.key.replace('_', " ")));
            column.cells =
                column.values.iter().map(|text| Cell::of_csv(column.key, text)).collect();
        }
        Ok(self)
    }

    /// The headings, and then each row.
    pub(super) fn rendered<T: Default>(&self, render: impl Fn(&Cell) -> T) -> Vec<Vec<T>> {
        let heading =
            |column: &Column| render(&Cell::words(column.heading.clone().unwrap_or_default()));
        let row = |row: usize| {
            let cells = self.columns.iter().map(|column| column.cells[row].as_ref());
            cells.map(|cell| cell.map(&render).unwrap_or_default()).collect()
        };
        [self.columns.iter().map(heading).collect()]
            .into_iter()
            .chain((0..self.rows).map(row))
            .collect()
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
