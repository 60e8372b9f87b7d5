//! Rows and sentences that fit the terminal, if standard output is one.

use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, Table, presets};

use super::words::wrapped;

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
pub fn wide_table(rows: impl IntoIterator<Item = Vec<String>>, alignment: CellAlignment) -> String {
    arranged(rows, alignment, ContentArrangement::Disabled)
}

/// Sentences, wrapped between words on a terminal.
pub fn fitted(text: &str) -> String {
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
pub(crate) fn terminal_width() -> Option<usize> {
    Table::new().width().map(usize::from).filter(|&width| width > 0)
}
