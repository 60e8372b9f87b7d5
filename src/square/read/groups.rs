//! From rows to squares. A *row group* is a run of rows of one width, and a *reading* is one way to
//! cut it into squares.

use std::ops::Range;

use super::Layout;
use super::notation::word_error;
use super::rows::{Gap, Row, Rows, counts_up};
use crate::square::Square;
use crate::text::words::counted;
use crate::text::{Remedy, Vocabulary, message};

/// A reading is judged by its first `SAMPLE` squares. Readings are guessed up to
/// `MAX_GUESSED_ORDER`.
const SAMPLE: usize = 100;
const MAX_GUESSED_ORDER: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Arrangement {
    /// Each square's rows stand under each other.
    Stacked,
    /// The same, each time under a row that numbers the columns.
    Headed,
    OnePerRow,
    SideBySide,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Reading {
    arrangement: Arrangement,
    order: usize,
    /// The numbers at the start of each row that are no cells.
    labels: usize,
}

struct RowGroup<'a> {
    all: &'a Rows,
    rows: &'a [Row],
    width: usize,
}

/// Every row is read before the first square is cut out, so that an error comes before any result.
pub(super) fn squares(all: Rows, layout: Layout) -> Result<impl Iterator<Item = Square>, String> {
    let each = groups(&all, layout)?.into_iter().flat_map(|(rows, reading, count)| {
        (0..count).map(move |number| (rows.clone(), reading, number))
    });
    Ok(each.map(move |(rows, reading, number)| {
        RowGroup::new(&all, &all.rows[rows]).square(reading, number)
    }))
}

/// The rows of each group, its reading, and how many squares that gives.
fn groups(all: &Rows, layout: Layout) -> Result<Vec<(Range<usize>, Reading, usize)>, String> {
    let (mut groups, mut done, mut numbered) = (Vec::new(), 0, 0);
    let mut previous = None;
    let alike = |a: &Row, b: &Row| {
        a.span.len() == b.span.len()
            && a.label.is_some() == b.label.is_some()
            && b.gap <= Gap::Blank
    };
    // Lone numbers 1, 2, … may number the squares. A 1 with no 2 anywhere is a square of order 1.
    let is_lone = |row: &Row, value: i64| all.of(row) == [value];
    let may_be_numbered = all.rows.iter().any(|row| is_lone(row, 2));
    for rows in all.rows.chunk_by(alike) {
        done += rows.len();
        let (group, next) = (RowGroup::new(all, rows), all.rows.get(done));
        if let ([row], 1, None) = (rows, group.width, &rows[0].label) {
            let next_width = next.map_or(0, |next| next.span.len() as i64);
            if may_be_numbered && next_width > 1 && is_lone(row, numbered + 1) {
                numbered += 1;
                continue;
            }
            if all.rows.len() == 1 || row.gap == Gap::Bracket || is_lone(row, 1) {
                let reading = Reading { arrangement: Arrangement::OnePerRow, order: 1, labels: 0 };
                groups.push((done - 1..done, reading, 1));
                continue;
            }
            // It gives the order of the square below, or a 0 or a −1 marks the end.
            if is_lone(row, next_width) || next.is_none() && is_lone(row, -1) {
                continue;
            }
        }
        let reading = group.reading(layout)?.ok_or_else(|| group.why_no_fit(next, layout))?;
        group.check_labels(reading, previous.replace(reading))?;
        groups.push((done - rows.len()..done, reading, group.count(reading).unwrap_or(0)));
    }
    if groups.is_empty() {
        return Err(format!(
            "no square up to its end at line {}: give n rows of n whole numbers",
            all.last_line.max(1)
        ));
    }
    Ok(groups)
}

fn sorted(cells: &[i64]) -> Vec<i64> {
    let mut cells = cells.to_vec();
    cells.sort_unstable();
    cells
}

fn has_repeats(square: &Square) -> bool {
    sorted(&square.cells).windows(2).any(|pair| pair[0] == pair[1])
}

impl Reading {
    /// What it gives, and the layout that would choose it.
    fn describe(self, squares: usize, vocabulary: Vocabulary) -> String {
        let Self { arrangement, order, labels } = self;
        let mut layout = message!(Remedy::LayoutOrder, " {order}");
        if labels > 0 {
            layout = message!(layout, " ", Remedy::LayoutLabels, " {labels}");
        }
        if arrangement == Arrangement::SideBySide {
            layout = message!(layout, " ", Remedy::LayoutSideBySide);
        }
        format!("{} of order {order} ({})", counted(squares, "square"), layout.worded(vocabulary))
    }
}

impl<'a> RowGroup<'a> {
    fn new(all: &'a Rows, rows: &'a [Row]) -> Self {
        Self { all, rows, width: rows[0].span.len() }
    }

    fn cells(&self, row: usize, reading: Reading) -> &[i64] {
        &self.all.of(&self.rows[row])[reading.labels..]
    }

    /// How many squares a reading gives, if it fits.
    fn count(&self, reading: Reading) -> Option<usize> {
        let (Reading { arrangement, order, labels }, height) = (reading, self.rows.len());
        let width = self.width.checked_sub(labels).filter(|&width| (1..=width).contains(&order))?;
        let (fits, rows_each, abreast) = match arrangement {
            Arrangement::Stacked => (width == order && order > 1, order, 1),
            Arrangement::Headed => {
                let is_header = |row: usize| counts_up(self.cells(row, reading).iter().copied());
                (
                    width == order && order > 1 && (0..height).step_by(order + 1).all(is_header),
                    order + 1,
                    1,
                )
            }
            Arrangement::OnePerRow => (width == order * order && order > 1, 1, 1),
            Arrangement::SideBySide => {
                (width % order == 0 && width > order && order > 1, order, width / order)
            }
        };
        (fits && height % rows_each == 0).then_some(height / rows_each * abreast)
    }

    fn square(&self, reading: Reading, number: usize) -> Square {
        let Reading { arrangement, order, labels } = reading;
        let abreast = (self.width - labels) / order;
        let (first_row, first_column) = match arrangement {
            Arrangement::OnePerRow => {
                return Square { order, cells: self.cells(number, reading).to_vec() };
            }
            Arrangement::Headed => (number * (order + 1) + 1, 0),
            Arrangement::Stacked | Arrangement::SideBySide => {
                (number / abreast * order, number % abreast * order)
            }
        };
        let rows = (first_row..first_row + order)
            .flat_map(|row| &self.cells(row, reading)[first_column..][..order]);
        Square { order, cells: rows.copied().collect() }
    }

    /// The share of a reading's first squares that pass a test.
    fn share(&self, reading: Reading, test: impl Fn(&Square) -> bool) -> f64 {
        let sample = self.count(reading).unwrap_or(0).min(SAMPLE);
        let passed = (0..sample).filter(|&number| test(&self.square(reading, number))).count();
        passed as f64 / sample.max(1) as f64
    }

    /// Whether most of a reading's squares look intended: they have distinct values, and either
    /// equal sums or consecutive values.
    fn looks_intended(&self, reading: Reading) -> bool {
        // The end of a single long row may hold consecutive values by chance.
        let is_telling = reading.labels <= 1 || self.rows.len() > 1;
        let is_intended = |square: &Square| {
            let verdict = square.verify();
            verdict.normal && is_telling || verdict.semi_magic && !has_repeats(square)
        };
        (3..=MAX_GUESSED_ORDER).contains(&reading.order) && self.share(reading, is_intended) >= 0.5
    }

    /// Whether the first column numbers the rows of each square, or all the rows.
    fn has_index(&self, Reading { arrangement, order, .. }: Reading) -> bool {
        let counts = |rows: &[Row]| counts_up(rows.iter().map(|row| self.all.of(row)[0]));
        self.rows.len() > 2
            && (counts(self.rows)
                || arrangement == Arrangement::Stacked
                    && order > 2
                    && self.rows.chunks(order).all(counts))
    }

    /// All the readings that fit and that the layout allows, those with fewer labels first.
    fn readings(&self, layout: Layout) -> Vec<Reading> {
        let labels = layout.labels.map_or(0..=MAX_GUESSED_ORDER, |labels| labels..=labels);
        let all = labels.take_while(|&labels| labels < self.width).flat_map(|labels| {
            let width = self.width - labels;
            let whole = [
                (Arrangement::Stacked, width),
                (Arrangement::Headed, width),
                (Arrangement::OnePerRow, width.isqrt()),
            ];
            let orders =
                layout.order.map_or(2..=MAX_GUESSED_ORDER.min(width / 2), |order| order..=order);
            let arrangements =
                whole.into_iter().chain(orders.map(|order| (Arrangement::SideBySide, order)));
            arrangements.map(move |(arrangement, order)| Reading { arrangement, order, labels })
        });
        let allowed = all.filter(|reading| {
            // Unless the layout says otherwise, only a square on one row can have several labels,
            // and squares side by side have none.
            let max_labels = match reading.arrangement {
                Arrangement::OnePerRow => usize::MAX,
                Arrangement::Stacked | Arrangement::Headed => 1,
                Arrangement::SideBySide => 0,
            };
            (layout.labels.is_some() || reading.labels <= max_labels)
                && layout.order.is_none_or(|order| order == reading.order)
                && (!layout.is_side_by_side
                    || reading.arrangement == Arrangement::SideBySide
                    || reading.arrangement == Arrangement::Stacked && layout.order.is_some())
        });
        allowed.filter(|&reading| self.count(reading).is_some()).collect()
    }

    fn reading(&self, layout: Layout) -> Result<Option<Reading>, String> {
        let all = self.readings(layout);
        let is_told = layout.order.is_some() || layout.labels.is_some() || layout.is_side_by_side;
        let plain_labels = layout.labels.unwrap_or(0);
        let find = |arrangement| {
            all.iter().copied().find(|reading| {
                (reading.arrangement, reading.labels) == (arrangement, plain_labels)
            })
        };
        let (stacked, flat) = (
            find(Arrangement::Stacked),
            find(Arrangement::OnePerRow).filter(|flat| flat.order >= 3),
        );
        if let Some(headed) = find(Arrangement::Headed)
            .filter(|_| stacked.is_none() || self.rows.len() > self.width + 1)
        {
            return Ok(Some(headed));
        }
        // Rows of 16 may be those of one square of order 16, which would have no value twice.
        if let Some(stacked) = stacked
            .filter(|&stacked| layout.order.is_some() || !has_repeats(&self.square(stacked, 0)))
        {
            return Ok(Some(stacked));
        }
        if let Some(flat) = flat {
            let first = sorted(self.cells(0, flat));
            if self.share(flat, |square| square.verify().semi_magic) >= 0.5
                || stacked.is_none()
                    && self.share(flat, |square| sorted(&square.cells) == first) > 0.5
            {
                return Ok(Some(flat));
            }
        }
        let is_likely = |reading: &Reading| {
            let is_indexed = reading.labels == 1
                && reading.order > 2
                && stacked.is_none()
                && self.has_index(*reading);
            let is_documented = stacked.is_some() && Some(*reading) == flat;
            Some(*reading) != stacked
                && !is_documented
                && (is_indexed || self.looks_intended(*reading))
        };
        let likely: Vec<Reading> =
            stacked.into_iter().chain(all.iter().copied().filter(is_likely)).collect();
        match (&likely[..], &all[..]) {
            (&[only], _) => Ok(Some(only)),
            // A layout that the user has given needs no further evidence.
            ([], [first, ..])
                if is_told
                    && (layout.order.is_some() || all.len() == 1)
                    && first.labels == plain_labels =>
            {
                Ok(Some(*first))
            }
            ([], &[only]) if is_told => Ok(Some(only)),
            ([], _) => Ok(None),
            _ => Err(format!(
                "line {}: the rows from here on can be read as {}: say which",
                self.rows[0].line(),
                self.alternatives(&likely, layout)
            )),
        }
    }

    /// Refuses a row that is a whole square only because its label stands in for a missing cell.
    fn check_labels(&self, reading: Reading, previous: Option<Reading>) -> Result<(), String> {
        if reading.arrangement != Arrangement::OnePerRow {
            return Ok(());
        }
        let cells = reading.order * reading.order;
        let has_hole =
            |row: &&Row| row.after_hole.is_some_and(|after| (after.get() as usize) < cells);
        if let Some(row) = self.rows.iter().find(has_hole) {
            return Err(format!(
                "line {}: a cell among the numbers is empty: fill it in",
                row.line()
            ));
        }
        let differs = |other: Reading| {
            other != reading && reading == Reading { labels: reading.labels, ..other }
        };
        if self.rows[0].gap == Gap::None && previous.is_some_and(differs) {
            return Err(format!(
                "line {}: this row has more or fewer numbers than the one above: make the rows alike",
                self.rows[0].line()
            ));
        }
        Ok(())
    }

    fn alternatives(&self, readings: &[Reading], layout: Layout) -> String {
        let each = readings
            .iter()
            .take(3)
            .map(|&reading| reading.describe(self.count(reading).unwrap_or(0), layout.vocabulary));
        each.collect::<Vec<_>>().join(" or as ")
    }

    /// The message for a group of rows that is not a whole number of squares.
    fn why_no_fit(&self, next: Option<&Row>, layout: Layout) -> String {
        let (width, gap) = (self.width, next.map_or(self.all.gap, |next| next.gap));
        let rows = &self.rows[self.rows.len() - self.rows.len() % width..];
        let beside = next.filter(|_| gap <= Gap::Blank);
        let own = self.rows.last().filter(|_| self.rows.len() == 1 || width == 1);
        let are_all_labelled =
            beside.is_some_and(|next| next.label.is_some() && self.rows[0].label.is_some());
        let labelled = beside.into_iter().chain(own).find(|row| row.label.is_some());
        if let Some(row @ Row { label: Some(word), .. }) = labelled.filter(|_| !are_all_labelled) {
            return word_error(row.line(), word);
        }
        let Some((first, last)) = rows
            .first()
            .zip(rows.last())
            .map(|(a, b)| (a.line(), b.line()))
            .filter(|_| layout.order.is_none_or(|order| order == width))
        else {
            let line = self.rows[0].line();
            return match layout.order {
                Some(order) if width > 1 => format!(
                    "line {line}: {} of {width} numbers make no squares of order {order}: check the order and the labels",
                    counted(self.rows.len(), "row")
                ),
                _ => format!(
                    "line {line}: a lone number is no row: put each row of a square on one line"
                ),
            };
        };
        match (beside, gap) {
            (Some(next), _) => format!(
                "line {}: this row has {}, but the square that starts on line {first} has {width} in a row: make the rows alike",
                next.line(),
                counted(next.span.len(), "number")
            ),
            (_, Gap::Title(line)) if next.is_some() => format!(
                "line {line}: words stand where the square that starts on line {first} needs row {} of {width}: replace them by numbers",
                rows.len() + 1
            ),
            _ => {
                let others: Vec<_> =
                    self.readings(layout).into_iter().filter(|reading| reading.order > 2).collect();
                let others = if others.is_empty() {
                    String::new()
                } else {
                    format!(", or have the rows read as {}", self.alternatives(&others, layout))
                };
                format!(
                    "line {last}: the square that starts on line {first} ends here with {} of {width} numbers: give it {width} rows{others}",
                    counted(rows.len(), "row")
                )
            }
        }
    }
}
