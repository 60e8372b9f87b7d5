//! The figure file. `docs/figures.md` describes it. Each error gives its line and the remedy.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use clap::ValueEnum;
use num_bigint::BigUint;
use serde::Deserialize;
use toml::{Spanned, Value};

use super::definition::{LineSet, Name};
use super::{Class, Figure, MAX_CELLS};
use crate::text::file::{is_minus, is_space, lines};
use crate::text::words::{counted, grouped, quoted};

const MAX_VALUE: i64 = 1_000_000;
const MAX_LINES: usize = 5000;

/// Far more than any count has: 256 cells have 256! arrangements, a number of 507 digits.
const MAX_DIGITS: usize = 10_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    name: Option<String>,
    class: Option<Spanned<String>>,
    order: Option<Spanned<i64>>,
    values: Option<Spanned<Value>>,
    symmetries: Option<Spanned<Value>>,
    #[serde(default)]
    lines: Vec<LineTable>,
    #[serde(default)]
    given: BTreeMap<String, Spanned<i64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LineTable {
    sum: Option<Spanned<i64>>,
    cells: Spanned<Vec<Spanned<String>>>,
}

/// Where in the text something is wrong, and what.
struct SpannedError(Range<usize>, String);

fn error_at<T>(at: &Spanned<T>, message: impl Into<String>) -> SpannedError {
    SpannedError(at.span(), message.into())
}

impl Figure {
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = as_toml(text)?;
        let file = toml::from_str::<File>(&text).map_err(|error| explain(&error, &text));
        file.and_then(File::figure).map_err(|SpannedError(span, message)| {
            let before = text.bytes().take(span.start).filter(|&byte| byte == b'\n');
            format!("line {}: {message}", before.count() + 1)
        })
    }
}

/// The cause of an error in the TOML, with its remedy.
fn explain(error: &toml::de::Error, text: &str) -> SpannedError {
    let span = error.span().unwrap_or(0..0);
    let cause = error.message().trim_end().replace(char::is_control, " ");
    let digits = text.get(span.clone()).unwrap_or_default().replace('_', "");
    let is_huge = digits.len() > 18 && digits.bytes().all(|byte| byte.is_ascii_digit());
    let message = match cause.strip_prefix("unknown field") {
        Some(rest) => {
            format!("unknown key{rest}: correct its spelling, or move it above the first table")
        }
        None if is_huge => format!(
            "{} is too large for TOML's 64 bits: put it in quotes, which only `symmetries` allows",
            quoted(&digits)
        ),
        None => format!(
            "{cause}: write TOML such as `values = \"1..9\"` and `cells = [\"a b c\", \"d e f\"]`, with \
             straight quotes"
        ),
    };
    SpannedError(span, message)
}

/// The text with plain line ends and spaces, and with any title made a comment.
fn as_toml(text: &str) -> Result<String, String> {
    let mut is_title = true;
    let lines = lines(text).map(|(number, line)| {
        is_title &= line.starts_with('#') || !line.contains(['=', '[']);
        match mistyped_key(line).filter(|_| is_title) {
            Some(key) => Err(format!(
                "line {number}: {} looks like the key `{key}`: write `{key} = …`, or make the line a \
                 comment with #",
                quoted(line)
            )),
            None => Ok(if is_title { "\n".into() } else { line.replace(is_space, " ") + "\n" }),
        }
    });
    lines.collect()
}

/// The key that a line with no `=` seems to set, as `Symmetries: 12` does.
fn mistyped_key(line: &str) -> Option<&'static str> {
    const KEYS: [&str; 9] =
        ["name", "class", "order", "values", "symmetries", "lines", "sum", "cells", "given"];
    let (word, rest) = line.split_at(line.find(|c: char| !c.is_alphabetic()).unwrap_or(line.len()));
    let rest = rest.trim_matches(is_space);
    // A title such as "Order 5 magic squares" goes on with several words.
    let is_words = rest.contains(is_space) && rest.contains(char::is_alphabetic);
    let has_value = rest.starts_with(':') || !(rest.is_empty() || is_words);
    let is_close = |key: &str| strsim::jaro_winkler(&word.to_lowercase(), key) > 0.9;
    KEYS.into_iter().find(|&key| word == key || has_value && is_close(key))
}

fn cells_of(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c| is_space(c) || c == ',' || c == ';').filter(|name| !name.is_empty())
}

/// Sorts `c2` before `c10`.
fn natural_order(name: &str) -> (&str, usize, &str) {
    (name.trim_end_matches(|c: char| c.is_ascii_digit()), name.len(), name)
}

impl File {
    fn figure(self) -> Result<Figure, SpannedError> {
        let mut figure = match (&self.class, &self.order) {
            (Some(class), Some(order)) => squares(class, order)?,
            (Some(class), None) => {
                return Err(error_at(class, "a class needs an order: add `order = 5`"));
            }
            (None, Some(order)) => {
                return Err(error_at(order, "an order needs a class: add `class = \"magic\"`"));
            }
            (None, None) => self.named_cells()?,
        };
        if let Some(values) = &self.values {
            figure.values = read_values(values.get_ref(), figure.cells.len())
                .map_err(|cause| error_at(values, cause))?;
        }
        if let Some(symmetries) = &self.symmetries {
            figure.symmetries = read_symmetries(symmetries.get_ref())
                .map_err(|cause| error_at(symmetries, cause))?;
        }
        let numbers: BTreeMap<&str, usize> =
            figure.cells.iter().map(String::as_str).zip(0..).collect();
        let number = |name: &str| {
            let last = &figure.cells[figure.cells.len() - 1];
            numbers.get(name).copied().ok_or_else(|| {
                format!("the square has no cell {}: name one from r1c1 to {last}", quoted(name))
            })
        };
        let mut all_lines = 0;
        for table in &self.lines {
            all_lines += table.cells.get_ref().len();
            if all_lines > MAX_LINES {
                return Err(error_at(
                    &table.cells,
                    format!(
                        "that is past the limit of {} lines: leave out those that follow from others",
                        grouped(MAX_LINES as u64)
                    ),
                ));
            }
            figure.lines.push(table.lines(&number)?);
        }
        for (name, value) in &self.given {
            let (cell, given) =
                (number(name).map_err(|cause| error_at(value, cause))?, *value.get_ref());
            if !figure.values.contains(&given) {
                return Err(error_at(
                    value,
                    format!("{given} is not among the values: give one that is, or set `values`"),
                ));
            }
            if figure.given.values().any(|&other| other == given) {
                return Err(error_at(
                    value,
                    format!("{given} is given twice, and each value stands once: change one"),
                ));
            }
            figure.given.insert(cell, given);
        }
        figure.sort_lines();
        figure.name = Name::new(self.name.as_deref());
        Ok(figure)
    }

    /// A figure with the cells that are mentioned, and as yet no lines.
    fn named_cells(&self) -> Result<Figure, SpannedError> {
        let lines = self.lines.iter().flat_map(|table| table.cells.get_ref());
        let on_lines =
            lines.flat_map(|line| cells_of(line.get_ref()).map(|name| (name, line.span())));
        let mut names = BTreeSet::new();
        for (name, span) in on_lines.chain(self.given.iter().map(|(name, at)| (&**name, at.span())))
        {
            names.insert(natural_order(name));
            if name.contains(char::is_control) || cells_of(name).ne([name]) {
                return Err(SpannedError(
                    span,
                    format!("{} cannot name a cell: use one plain word", quoted(name)),
                ));
            }
            if names.len() > MAX_CELLS {
                return Err(SpannedError(
                    span,
                    format!("that is past the limit of {MAX_CELLS} cells: use a smaller figure"),
                ));
            }
        }
        if names.is_empty() {
            return Err(SpannedError(
                0..0,
                "the figure has no cells: add a `[[lines]]` table, or `class` and `order`".into(),
            ));
        }
        Ok(Figure {
            square: None,
            values: (1..=names.len() as i64).collect(),
            cells: names.into_iter().map(|name| name.2.to_owned()).collect(),
            ..Figure::squares(0, Class::default())
        })
    }
}

fn squares(class: &Spanned<String>, order: &Spanned<i64>) -> Result<Figure, SpannedError> {
    let known = Class::from_str(class.get_ref(), true).map_err(|_| {
        let all: Vec<_> = Class::value_variants().iter().map(Class::to_string).collect();
        error_at(
            class,
            format!("{} is no class: choose one of {}", quoted(class.get_ref()), all.join(", ")),
        )
    })?;
    let (size, largest) = (usize::try_from(*order.get_ref()).unwrap_or(0), MAX_CELLS.isqrt());
    if !(1..=largest).contains(&size) {
        return Err(error_at(
            order,
            format!("a figure has at most {MAX_CELLS} cells: give an order from 1 to {largest}"),
        ));
    }
    Ok(Figure::squares(size, known))
}

impl LineTable {
    fn lines(
        &self,
        number: &dyn Fn(&str) -> Result<usize, String>,
    ) -> Result<LineSet, SpannedError> {
        let read = |line: &str| {
            let mut cells = Vec::new();
            for name in cells_of(line) {
                let cell = number(name)?;
                if cells.contains(&cell) {
                    return Err(format!("{} stands twice in one line: name it once", quoted(name)));
                }
                cells.push(cell);
            }
            if cells.is_empty() {
                Err("a line has no cells: name some, or delete it".into())
            } else {
                Ok(cells)
            }
        };
        let lines = self.cells.get_ref().iter();
        let cells: Vec<_> = lines
            .map(|line| read(line.get_ref()).map_err(|cause| error_at(line, cause)))
            .collect::<Result<_, _>>()?;
        if cells.len() > 1 && cells.iter().all(|line| line.len() == 1) {
            return Err(error_at(
                &self.cells,
                "each string is a whole line, and single cells cannot share a sum: write a line as \"a b c\"",
            ));
        }
        if let Some(sum) = self.sum.as_ref().filter(|sum| sum.get_ref().unsigned_abs() > 1 << 53) {
            return Err(error_at(
                sum,
                "that sum is past the limit of 2⁵³: give one that the values can reach",
            ));
        }
        Ok(LineSet { sum: self.sum.as_ref().map(|sum| *sum.get_ref()), cells })
    }
}

/// A whole number above zero, which may be written as a string.
fn read_symmetries(written: &Value) -> Result<BigUint, String> {
    let digits = match written {
        Value::Integer(number) => number.to_string(),
        Value::String(text) => text.replace(|c| is_space(c) || c == '_' || c == ',', ""),
        _ => String::new(),
    };
    if digits.len() > MAX_DIGITS {
        return Err(format!(
            "that is past the limit of {} digits: check the number",
            grouped(MAX_DIGITS as u64)
        ));
    }
    let number = digits.parse().ok().filter(|number| *number != BigUint::ZERO);
    number.ok_or_else(|| {
        "the count is divided by `symmetries`: give a whole number of 1 or more".into()
    })
}

/// A list of whole numbers, or text such as `1..12` or `1..4, 7, 9`.
fn read_values(written: &Value, cells: usize) -> Result<Vec<i64>, String> {
    const FORM: &str = "write `values = \"1..12\"` or `values = [3, 5, 7]`";
    let mut ranges = Vec::new();
    for item in written.as_array().map_or(std::slice::from_ref(written), Vec::as_slice) {
        match item {
            Value::Integer(value) => ranges.push(*value..=*value),
            Value::String(text) => {
                let text = text
                    .replace(is_minus, "-")
                    .replace("..=", "..")
                    .replace(" ..", "..")
                    .replace(".. ", "..");
                for word in cells_of(&text) {
                    let (first, last) = word.split_once("..").unwrap_or((word, word));
                    let ends = first.parse().ok().zip(last.parse().ok()).filter(|(a, b)| a <= b);
                    let (first, last) = ends.ok_or_else(|| {
                        format!("{} is no whole number or rising range: {FORM}", quoted(word))
                    })?;
                    ranges.push(first..=last);
                }
            }
            _ => return Err(format!("a value is a whole number: {FORM}")),
        }
    }
    let mut ends = ranges.iter().flat_map(|range| [range.start(), range.end()]);
    if let Some(value) = ends.find(|value| !(-MAX_VALUE..=MAX_VALUE).contains(value)) {
        return Err(format!(
            "{value} is past the limit of ±{}: use smaller values",
            grouped(MAX_VALUE as u64)
        ));
    }
    let count: usize = ranges.iter().map(|range| (range.end() - range.start() + 1) as usize).sum();
    if count < cells {
        return Err(format!(
            "there are {} for {}: give at least one value for each cell, and check the cells' spelling",
            counted(count, "value"),
            counted(cells, "cell")
        ));
    }
    if count > MAX_CELLS {
        return Err(format!(
            "there are {}, past the limit of {MAX_CELLS}: give fewer",
            counted(count, "value")
        ));
    }
    let mut values: Vec<i64> = ranges.iter().cloned().flatten().collect();
    values.sort_unstable();
    match values.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(format!("the value {} is repeated: give distinct values", pair[0])),
        None => Ok(values),
    }
}
