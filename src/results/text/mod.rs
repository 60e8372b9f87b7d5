//! Results for people to read. On a terminal they fit its width.

mod comparison;
mod fill_order;
mod means;
pub(crate) mod notation;
mod page;
mod replay;
mod results;
mod seeds;
mod status;

use std::fmt;

use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, Table, presets};

use crate::results::{
    Comparison, Counted, Histogram, MeanResult, Means, Outcome, Report, Shares, Status,
};
use crate::text::words::wrapped;
pub(crate) use fill_order::fill_order;
pub(crate) use means::shares_of_value;
pub(crate) use page::short_estimate;
pub(crate) use replay::replay;
pub(crate) use results::report_with_seeds;
pub(crate) use status::status;

/// A result prints as the command line shows it.
macro_rules! display {
    ($($result:ty => $text:path),*) => {$(
        impl fmt::Display for $result {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&$text(self))
            }
        }
    )*};
}

display!(
    Comparison => comparison::comparison,
    Counted => results::count,
    Means => means::means,
    Histogram => means::histogram,
    MeanResult => means::any,
    Shares => means::shares,
    Outcome => results::estimate,
    Report => results::report,
    Status => status::status
);

/// Rows without borders. Cells wrap on a narrow terminal, and never in a pipe.
pub(crate) fn table(
    rows: impl IntoIterator<Item = Vec<String>>,
    alignment: CellAlignment,
) -> String {
    let arrangement =
        terminal_width().map_or(ContentArrangement::Disabled, |_| ContentArrangement::Dynamic);
    arranged(rows, alignment, arrangement)
}

/// Rows whose cells never wrap, since they are numbers.
pub(crate) fn wide_table(
    rows: impl IntoIterator<Item = Vec<String>>,
    alignment: CellAlignment,
) -> String {
    arranged(rows, alignment, ContentArrangement::Disabled)
}

/// Sentences, wrapped between words on a terminal.
pub(crate) fn fitted(text: &str) -> String {
    wrapped(text, terminal_width().unwrap_or(usize::MAX))
}

fn arranged(
    rows: impl IntoIterator<Item = Vec<String>>,
    alignment: CellAlignment,
    arrangement: ContentArrangement,
) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_content_arrangement(arrangement).add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((2, 0));
        if index > 0 {
            column.set_cell_alignment(alignment);
        } else {
            column.set_constraint(ColumnConstraint::ContentWidth);
        }
    }
    table.trim_fmt()
}

/// The width of the terminal, if standard output is one and reports any.
fn terminal_width() -> Option<usize> {
    Table::new().width().map(usize::from).filter(|&width| width > 0)
}

fn or_dash(text: Option<String>) -> String {
    text.unwrap_or_else(|| "–".into())
}
