//! A figure: cells, at least as many distinct values, and lines of cells with given or equal sums.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt::Write;

use num_bigint::BigUint;

use super::Class;
use crate::text::short_hash;

pub(crate) const MAX_CELLS: usize = 256;

/// Some lines that all have the same sum.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LineSet {
    /// Their sum, or `None` if it may be anything.
    pub sum: Option<i64>,
    pub cells: Vec<Vec<usize>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Figure {
    /// The order and class that it starts from. Its cells then run along the rows.
    pub square: Option<(usize, Class)>,
    pub cells: Vec<String>,
    /// Ascending.
    pub values: Vec<i64>,
    /// The lines beyond those of the class.
    pub lines: Vec<LineSet>,
    pub given: BTreeMap<usize, i64>,
    pub symmetries: BigUint,
    pub name: Name,
}

/// A figure's title, if it has one. It plays no part in comparing figures.
#[derive(Clone, Debug, Default, Eq)]
pub(crate) struct Name(Option<String>);

impl Name {
    /// The name as one line of plain text.
    pub fn new(text: Option<&str>) -> Self {
        let plain = text.map(|text| text.replace(char::is_control, " ").trim().to_owned());
        Self(plain.filter(|name| !name.is_empty()))
    }

    pub fn get(&self) -> Option<&str> {
        self.0.as_deref()
    }
}

impl PartialEq for Name {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Name {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl Figure {
    /// The squares that hold 1 to `order`², with no symmetry divided out.
    pub fn squares(order: usize, class: Class) -> Self {
        let names =
            (0..order * order).map(|cell| format!("r{}c{}", cell / order + 1, cell % order + 1));
        Self {
            square: Some((order, class)),
            cells: names.collect(),
            values: (1..=(order * order) as i64).collect(),
            lines: Vec::new(),
            given: BTreeMap::new(),
            symmetries: 1u8.into(),
            name: Name::default(),
        }
    }

    /// Sorts the lines into a canonical order, so that all ways of writing a figure compare equal.
    pub(super) fn sort_lines(&mut self) {
        let mut by_sum: BTreeMap<i64, Vec<Vec<usize>>> = BTreeMap::new();
        for LineSet { sum, cells } in self.lines.extract_if(.., |lines| lines.sum.is_some()) {
            by_sum.entry(sum.expect("extracted for it")).or_default().extend(cells);
        }
        self.lines.extend(by_sum.into_iter().map(|(sum, cells)| LineSet { sum: Some(sum), cells }));
        for lines in &mut self.lines {
            lines.cells.iter_mut().for_each(|line| line.sort_unstable());
            lines.cells.sort();
            lines.cells.dedup();
        }
        self.lines.sort();
        self.lines.dedup();
    }

    /// The figure as a file, without its name.
    fn canonical_text(&self) -> String {
        // TOML's integers have 64 bits with their sign.
        let quote = if self.symmetries.bits() < 64 { "" } else { "\"" };
        let mut text =
            format!("values = {:?}\nsymmetries = {quote}{}{quote}\n", self.values, self.symmetries);
        if let Some((order, class)) = self.square {
            let _ = writeln!(text, "class = \"{class}\"\norder = {order}");
        }
        for LineSet { sum, cells } in &self.lines {
            let sum = sum.map(|sum| format!("sum = {sum}\n")).unwrap_or_default();
            let names =
                |line: &Vec<usize>| Vec::from_iter(line.iter().map(|&cell| &*self.cells[cell]));
            let lines: Vec<_> =
                cells.iter().map(|line| toml_string(&names(line).join(" "))).collect();
            let _ = writeln!(text, "[[lines]]\n{sum}cells = [{}]", lines.join(", "));
        }
        text += "[given]\n";
        for (&cell, value) in &self.given {
            let _ = writeln!(text, "{} = {value}", toml_string(&self.cells[cell]));
        }
        text
    }

    /// A file that reads back as this figure.
    pub fn to_text(&self) -> String {
        let name = self.name.get().map(|name| format!("name = {}\n", toml_string(name)));
        name.unwrap_or_default() + &self.canonical_text()
    }

    /// A digest that is the same for all files that differ only in layout, name, or the order of
    /// lines and cells.
    pub fn hash(&self) -> String {
        short_hash(self.canonical_text())
    }
}

/// Names hold no control characters, and without those JSON's strings are TOML's.
fn toml_string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
