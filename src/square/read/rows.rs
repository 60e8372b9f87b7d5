//! Rows of numbers, and what belongs to whole columns: headers, indices, sums and wrapping.

use std::num::NonZeroU32;
use std::ops::Range;
use std::rc::Rc;

use super::notation::Columns;

/// A line's numbers, or those of an innermost pair of brackets. There may be millions, so it is small.
#[derive(Clone)]
pub(super) struct Row {
    line: u32,
    /// Where its numbers are in `Rows::values`.
    pub span: Range<u32>,
    /// What stands between it and the row before.
    pub gap: Gap,
    /// A word that stands beside its numbers, if any does. This pointer is half the size of a `Box<str>`.
    pub label: Option<Rc<String>>,
    /// How many of its numbers follow an empty cell, if it has just one such among them.
    pub after_hole: Option<NonZeroU32>,
}

impl Row {
    pub fn line(&self) -> usize {
        self.line as usize
    }

    fn range(&self) -> Range<usize> {
        self.span.start as usize..self.span.end as usize
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    #[default]
    None,
    /// Empty rows or a rule, which may stand between squares or between the rows of one.
    Blank,
    /// The end of a bracketed list of rows.
    Bracket,
    /// A title, on this line.
    Title(u32),
}

/// A header that numbers the columns of the rows from `first_row` on.
pub(super) struct Part {
    pub line: usize,
    pub first_row: usize,
    pub columns: Columns,
    /// Whether it continues the rows of the part before.
    pub continues: bool,
}

#[derive(Default)]
pub(super) struct Rows {
    pub rows: Vec<Row>,
    pub values: Vec<i64>,
    pub parts: Vec<Part>,
    /// What follows the last row.
    pub gap: Gap,
    pub last_line: usize,
}

/// Whether these numbers go up by one from 0 or 1.
pub(super) fn counts_up(numbers: impl IntoIterator<Item = i64>) -> bool {
    let columns = Columns::counting(numbers.into_iter().map(|number| number.try_into().ok()));
    columns.is_some_and(|columns| columns.first <= 1)
}

impl Rows {
    pub fn of(&self, row: &Row) -> &[i64] {
        &self.values[row.range()]
    }

    pub fn widen_gap(&mut self, gap: Gap) {
        self.gap = self.gap.max(gap);
    }

    /// Ends a row with the values from `first_value` on.
    pub fn end_row(&mut self, line: usize, first_value: usize, label: Option<&str>) {
        let (span, gap) = (self.span_from(first_value), std::mem::take(&mut self.gap));
        let label = label.map(|word| Rc::new(word.into()));
        self.rows.push(Row { line: line as u32, span, gap, label, after_hole: None });
    }

    fn span_from(&self, first_value: usize) -> Range<u32> {
        first_value as u32..self.values.len().try_into().expect("the text's length is limited")
    }

    /// Notes a title on this line.
    pub fn add_title(&mut self, line: usize) {
        self.widen_gap(Gap::Title(line as u32));
    }

    /// Drops the first number of each row under a header that has one fewer, while those count up.
    fn drop_index(&mut self, first: usize, columns: usize) -> Result<(), String> {
        let indices = self.rows[first..].iter().take_while(|row| row.span.len() == columns + 1);
        let indices = indices.map(|row| self.of(row)[0]);
        let start = self.rows.get(first).map_or(0, |row| self.of(row)[0]);
        let counted = indices
            .zip(0..)
            .take_while(|&(index, place)| index.checked_sub(start) == Some(place))
            .count();
        // One long row above others has a number too many, and no index.
        if counted == 1 && self.rows.get(first + 1).is_some_and(|row| row.gap == Gap::None) {
            return Ok(());
        }
        self.rows[first..first + counted].iter_mut().for_each(|row| row.span.start += 1);
        // With a cell missing, the next row's index would pass for a cell.
        let is_short = |row: &Row| {
            row.span.len() == columns && self.of(row)[0].checked_sub(start) == Some(counted as i64)
        };
        match self.rows.get(first + counted) {
            Some(row) if counted > 0 && row.gap == Gap::None && is_short(row) => Err(format!(
                "line {}: the rows above have an index and {columns} cells, and this one has a number too few: complete it",
                row.line
            )),
            _ => Ok(()),
        }
    }

    /// Makes one row of a square that is listed a cell to a line, each after its number.
    pub fn with_numbered_cells_joined(mut self) -> Self {
        let number = |row: &Row| Some(self.of(row)[0]).filter(|_| row.span.len() == 2);
        let follows = |a: &Row, b: &Row| {
            b.gap == Gap::None
                && number(a).zip(number(b)).is_some_and(|(a, b)| a.checked_add(1) == Some(b))
        };
        let (mut lists, mut first) = (Vec::new(), 0);
        for rows in self.rows.chunk_by(follows) {
            let order = rows.len().isqrt();
            if order > 2 && order * order == rows.len() && matches!(number(&rows[0]), Some(0 | 1)) {
                lists.push(first..first + rows.len());
            }
            first += rows.len();
        }
        for list in lists {
            let start = self.values.len();
            for row in &mut self.rows[list.clone()] {
                self.values.push(self.values[row.range().start + 1]);
                row.span = 0..0;
            }
            self.rows[list.start].span = self.span_from(start);
        }
        self.rows.retain(|row| !row.span.is_empty());
        self
    }

    /// Joins the parts of matrices that were printed some columns at a time.
    pub fn unwrapped(mut self) -> Result<Self, String> {
        let parts = std::mem::take(&mut self.parts);
        parts.iter().try_for_each(|part| self.drop_index(part.first_row, part.columns.count))?;
        let (mut joined, mut done) = (Vec::new(), 0);
        for parts in parts
            .chunk_by(|_, next| next.continues)
            .filter(|parts| parts[parts.len() - 1].continues)
        {
            let first = parts[0].first_row;
            let height = parts.get(1).map_or(0, |second| second.first_row - first);
            let mut next_column = parts[0].columns.first;
            for (place, part) in parts.iter().enumerate() {
                let rows =
                    self.rows.get(part.first_row..part.first_row + height).unwrap_or_default();
                let fits = part.first_row == first + place * height
                    && first >= done
                    && part.columns.first == next_column;
                if !fits
                    || rows.is_empty()
                    || parts[0].continues
                    || rows.iter().any(|row| row.span.len() != part.columns.count)
                {
                    return Err(format!(
                        "line {}: the columns under this header do not continue those above: give each \
                         part of a wrapped matrix all its rows and columns",
                        part.line
                    ));
                }
                next_column += part.columns.count;
            }
            joined.extend_from_slice(&self.rows[done..first]);
            for row in first..first + height {
                let start = self.values.len();
                for part in 0..parts.len() {
                    self.values.extend_from_within(self.rows[row + part * height].range());
                }
                joined.push(Row { span: self.span_from(start), ..self.rows[row].clone() });
            }
            done = first + parts.len() * height;
        }
        self.rows.splice(..done, joined);
        Ok(self)
    }

    /// Drops the rows that only number the columns, as pandas writes them, above rows that have an
    /// index or a label of their own.
    pub fn without_headers(mut self) -> Result<Self, String> {
        let mut are_headers = vec![false; self.rows.len()];
        let candidates = self.rows.len().saturating_sub(2);
        for (place, is_header) in are_headers.iter_mut().enumerate().take(candidates) {
            let (header, below) = (&self.rows[place], &self.rows[place + 1..]);
            let width = header.span.len();
            if width < 2 || below[0].gap > Gap::Blank || !counts_up(self.of(header).iter().copied())
            {
                continue;
            }
            let some = &below[..width.min(below.len())];
            let are_indexed = some.iter().all(|row| row.span.len() == width + 1)
                && counts_up(some.iter().map(|row| self.of(row)[0]));
            let are_labelled = header.label.is_none()
                && some.iter().all(|row| row.span.len() == width && row.label.is_some());
            if are_indexed || are_labelled {
                *is_header = true;
                self.rows[place + 1].gap = Gap::Title(header.line);
                self.drop_index(place + 1, width)?;
            }
        }
        let mut is_header = are_headers.into_iter();
        self.rows.retain(|_| is_header.next() != Some(true));
        Ok(self)
    }

    /// Drops the sums that a printout shows to the right of a square, or below it, or both.
    pub fn without_sums(mut self) -> Self {
        let (mut first, mut sum_lines) = (0, Vec::new());
        while let Some(width) = self.rows.get(first).map(|row| row.span.len()) {
            let has_right = self.has_sums(first, width - 1, |row, column| [row, column]);
            let order = width - usize::from(has_right);
            let has_below = self.has_sums(first, order, |column, row| [row, column]);
            let square = self.rows[first..].iter_mut().take(if has_right { order } else { 0 });
            square.for_each(|row| row.span.end -= 1);
            sum_lines.extend(has_below.then_some(first + order));
            first += if has_right || has_below { order + usize::from(has_below) } else { 1 };
        }
        let mut place = 0..;
        self.rows
            .retain(|_| place.next().is_some_and(|row| sum_lines.binary_search(&row).is_err()));
        self
    }

    /// Whether each line of the square at row `first` ends with its sum. Where all end with the
    /// same number, one may have a wrong cell. `place` gives the row and column of a step along a
    /// line.
    fn has_sums(&self, first: usize, order: usize, place: fn(usize, usize) -> [usize; 2]) -> bool {
        let cell = |line: usize, step: usize| {
            let [row, column] = place(line, step);
            self.of(self.rows.get(first + row)?).get(column).map(|&value| i128::from(value))
        };
        let sum = |line: usize| (0..order).map(|step| cell(line, step)).sum::<Option<i128>>();
        let is_right =
            |line| sum(line).is_some_and(|sum| sum != 0 && cell(line, order) == Some(sum));
        let are_alike = (1..order).all(|line| cell(line, order) == cell(0, order));
        let max_wrong_lines = usize::from(are_alike);
        order > 2 && (0..order).filter(|&line| !is_right(line)).count() <= max_wrong_lines
    }
}
