//! JSON that has strings in it, read by a JSON parser so that their text stays text.
//!
//! Lists of numbers are rows or squares. A single number under a key is taken for a label, and so
//! is a short list beside a square.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::brackets::Brackets;
use super::notation::{number, word_error};
use super::rows::{Gap, Rows};
use crate::text::file::lines;
use crate::text::printout::regex;

const MAX_DEPTH: usize = 32;

/// Where an object, or a list that begins with one or with a string, starts in a line. `rest` is
/// the text from the start of that line on.
pub(super) fn start(line: &str, rest: &str) -> Option<usize> {
    let at = line.find(['{', '[']).filter(|&at| !line[..at].contains(['#', '%', '\\']))?;
    let mut inside = rest[at..].chars().filter(|c| !c.is_whitespace()).take(MAX_DEPTH);
    (inside.find(|c| !"[{".contains(*c)) == Some('"')).then_some(at)
}

/// Reads the document that `text` starts with, and returns its length. The result is `None` for a
/// list that is not JSON, such as one with quoted cells and other separators.
pub(super) fn read(text: &str, line: usize, rows: &mut Rows) -> Result<Option<usize>, String> {
    let document = match <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(text)) {
        Ok(document) => document.get(),
        Err(_) if !text.starts_with('{') => return Ok(None),
        Err(error) => return Err(crate::text::file::broken_json(&error, line)),
    };
    let mut reader = Reader { rows, text, line, position: 0, has_lists: holds_numbers(document) };
    reader.rows.widen_gap(Gap::Bracket);
    reader.value(document, 0)?;
    reader.rows.widen_gap(Gap::Bracket);
    Ok(Some(document.len()))
}

/// An object's entries, in their order and with any repeated key.
struct Entries<'a>(Vec<(String, &'a str)>);

impl<'a> Visitor<'a> for Entries<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = map.next_entry::<_, &RawValue>()? {
            self.0.push((key, value.get()));
        }
        Ok(self)
    }
}

fn entries(object: &str) -> Vec<(String, &str)> {
    let parsed = serde_json::Deserializer::from_str(object).deserialize_map(Entries(Vec::new()));
    parsed.map(|entries| entries.0).unwrap_or_default()
}

fn items(list: &str) -> Vec<&str> {
    let parsed = serde_json::from_str::<Vec<&RawValue>>(list).unwrap_or_default();
    parsed.into_iter().map(RawValue::get).collect()
}

fn is_nested(value: &str) -> bool {
    value.starts_with(['[', '{'])
}

fn is_number(value: &str) -> bool {
    !is_nested(value) && number(value.trim_matches('"'), 0) != Ok(None)
}

/// Whether some list starts with a number. Text in a string can cause a false positive. Objects of
/// numbers are then left unread, and the file is refused.
fn holds_numbers(document: &str) -> bool {
    regex!(r#"\[\s*"*[-\d]"#).is_match(document)
}

/// A flat list that is too short, or of the wrong length, to be a square.
fn is_short_list(value: &str) -> bool {
    let is_flat = value.starts_with('[') && !value[1..].contains(['[', '{']);
    let length = value.matches(',').count() + 1;
    is_flat && (length < 9 || length.isqrt().pow(2) != length)
}

struct Reader<'a> {
    rows: &'a mut Rows,
    text: &'a str,
    /// The line of the value that was read last, and where that starts in the text.
    line: usize,
    position: usize,
    has_lists: bool,
}

impl Reader<'_> {
    fn line_of(&mut self, value: &str) -> usize {
        let position = value.as_ptr().addr() - self.text.as_ptr().addr();
        self.line += self.text[self.position..position].matches('\n').count();
        self.position = position;
        self.line
    }

    fn value(&mut self, value: &str, depth: usize) -> Result<(), String> {
        let line = self.line_of(value);
        if depth > MAX_DEPTH {
            return Err(format!(
                "line {line}: the JSON nests over {MAX_DEPTH} deep: give a list of rows"
            ));
        }
        if value.starts_with('{') {
            return self.object(&entries(value), depth);
        }
        if !value.starts_with('[') {
            return Ok(());
        }
        if !value.contains(['"', '{']) {
            let mut brackets = Brackets::default();
            return lines(value)
                .try_for_each(|(number, text)| brackets.read(line + number - 1, text, self.rows));
        }
        let items = items(value);
        if !items.iter().any(|item| is_nested(item)) {
            return self.row(&items, line);
        }
        if let Some(stray) = items.iter().find(|item| is_number(item)) {
            return Err(format!(
                "line {}: {stray} stands outside every row: move it into one",
                self.line_of(stray)
            ));
        }
        self.rows.widen_gap(Gap::Bracket);
        items.iter().try_for_each(|item| self.value(item, depth + 1))?;
        self.rows.widen_gap(Gap::Bracket);
        Ok(())
    }

    fn object(&mut self, entries: &[(String, &str)], depth: usize) -> Result<(), String> {
        let values: Vec<&str> = entries.iter().map(|entry| entry.1).collect();
        // pandas can save each row as an object, and we save a figure's cells as one.
        let has_cells = entries.first().is_some_and(|entry| entry.0 == "r1c1");
        if (has_cells || !self.has_lists && depth > 0)
            && values.iter().all(|value| is_number(value))
        {
            return self.row(&values, self.line);
        }
        let has_square = values
            .iter()
            .any(|value| value.starts_with('[') && holds_numbers(value) && !is_short_list(value));
        for (key, value) in entries {
            let is_label =
                has_square && (is_short_list(value) || ["index", "columns"].contains(&&**key));
            if !is_label {
                self.value(value, depth + 1)?;
            }
        }
        Ok(())
    }

    /// Single values, which are a row unless all are text.
    fn row(&mut self, cells: &[&str], line: usize) -> Result<(), String> {
        if cells.iter().any(|cell| is_number(cell)) {
            let first_value = self.rows.values.len();
            for cell in cells.iter().map(|cell| cell.trim_matches('"')) {
                self.rows.values.push(number(cell, line)?.ok_or_else(|| word_error(line, cell))?);
            }
            self.rows.end_row(line, first_value, None);
        }
        Ok(())
    }
}
