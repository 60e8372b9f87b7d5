//! Tables as CSV. A user's text goes through [`as_text`], so no cell can act as a formula.

use magicount::text::words::printable;

use super::table::Table;

fn lines<'a>(rows: impl IntoIterator<Item = Vec<&'a str>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.into_iter().for_each(|row| writer.write_record(row).expect("writing to memory"));
    String::from_utf8(writer.into_inner().expect("writing to memory")).expect("made of strings")
}

impl Table {
    pub fn csv(&self) -> String {
        let header = self.columns.iter().map(|column| column.key).collect();
        let row = |row: usize| self.columns.iter().map(|column| &*column.values[row]).collect();
        lines([header].into_iter().chain((0..self.rows).map(row)))
    }
}

/// A spreadsheet evaluates text that begins like a formula, unless an apostrophe comes first.
pub(super) fn as_text(text: &str) -> String {
    format!("{}{}", if text.starts_with(['=', '+', '-', '@']) { "'" } else { "" }, printable(text))
}

pub(crate) fn header(names: &[String]) -> String {
    let names = Vec::from_iter(names.iter().map(|name| as_text(name)));
    lines([names.iter().map(String::as_str).collect()])
}
