//! Goes through the partitions into rows that belong to one part.

use fearless_simd::Simd;

use super::columns::ColumnSearch;
use super::diagonals::PendingSquares;
use super::line::{Line, complement};
use super::list::List;
use crate::Cancel;

/// For each row after the first, which of its candidates a part takes: those whose place in their
/// list leaves this remainder by this divisor.
pub(super) type Choices = [(usize, usize)];

pub(super) struct RowSearch<S: Simd, const N: usize> {
    simd: S,
    cancel: Cancel,
    /// For each number of rows so far, the lines that are disjoint from them, and those that meet
    /// each of them once, in groups by their value in the first.
    rows: [List; N],
    columns: [[List; N]; N],
    /// The candidates for the columns, once every row is there.
    candidates: [List; N],
    /// The complement of the first row.
    mirror: Line,
    search: ColumnSearch,
    /// For the squares that stand for their complements too, and for those that do not.
    batches: [PendingSquares<S, N>; 2],
}

impl<S: Simd, const N: usize> RowSearch<S, N> {
    pub fn new(simd: S, has_diagonals: bool, cancel: Cancel) -> Self {
        let lists = || [(); N].map(|()| List::default());
        Self {
            simd,
            cancel,
            rows: lists(),
            columns: [(); N].map(|()| lists()),
            candidates: lists(),
            mirror: 0,
            search: ColumnSearch::new(),
            batches: [(); 2].map(|()| PendingSquares::new(simd, has_diagonals)),
        }
    }

    /// Counts the squares whose first row is the first of these lines, and whose other rows and
    /// columns are among the rest. Each counts twice, for its complement too, unless it has the
    /// mirror line. Once cancelled it gives `None`.
    pub fn count(&mut self, lines: &[Line], choices: &Choices) -> Option<u64> {
        let (first, later) = (lines[0], &lines[1..]);
        self.mirror = complement(first, N);
        self.rows[1] =
            List::of(later.iter().filter(|&line| line & first == 0).map(|&line| (line, 0)));
        let values = (0..64).filter(|value| first >> value & 1 == 1);
        for (group, value) in self.columns[1].iter_mut().zip(values) {
            *group = List::of(
                later.iter().filter(|&line| line & first == 1 << value).map(|&line| (line, value)),
            );
        }
        self.add_row(1, first, first == self.mirror, choices);
        Some(2 * self.batches[0].finish() + self.batches[1].finish())
            .filter(|_| !self.cancel.is_cancelled())
    }

    /// The next row is the one with the least value that is not `used`.
    fn add_row(&mut self, depth: usize, used: u64, has_mirror: bool, choices: &Choices) {
        let (least, (remainder, divisor)) =
            (!used & (used + 1), choices.get(depth - 1).copied().unwrap_or((0, 1)));
        if self.cancel.is_cancelled() {
            return;
        }
        let rows = std::mem::take(&mut self.rows[depth]);
        for &row in
            rows.lines().iter().filter(|&row| row & least != 0).skip(remainder).step_by(divisor)
        {
            let (simd, used, has_mirror) =
                (self.simd, used | row, has_mirror || row == self.mirror);
            simd.vectorize(
                #[inline(always)]
                || {
                    self.rows[depth + 1].take_disjoint(simd, &rows, row);
                    let Some(&next) = self.rows[depth + 1].lines().first() else { return };
                    let [from, to] =
                        self.columns.get_disjoint_mut([depth, depth + 1]).expect("two depths");
                    for (from, to) in from.iter().zip(to) {
                        to.take_crossing(simd, from, row, depth);
                    }
                    if depth + 2 < N {
                        self.add_row(depth + 1, used, has_mirror, choices);
                    } else {
                        self.add_columns(next, has_mirror || next == self.mirror);
                    }
                },
            );
        }
        self.rows[depth] = rows;
    }

    #[inline(always)]
    fn add_columns(&mut self, last_row: Line, has_mirror: bool) {
        for (from, to) in self.columns[N - 1].iter().zip(&mut self.candidates) {
            to.take_crossing(self.simd, from, last_row, N - 1);
        }
        // The squares that have the mirror line as a column are found apart from the others. It
        // meets the first row once only if both hold the middle value.
        let (mirror, middle) = (self.mirror, 1 << (N * N / 2));
        let with_mirror = (N % 2 == 1 && mirror & middle != 0)
            .then(|| self.candidates.iter().position(|group| group.lines().contains(&mirror)))
            .flatten();
        for wants_mirror in [false, true].into_iter().take(1 + usize::from(with_mirror.is_some())) {
            let (mut groups, half) = (self.candidates.each_ref(), &mut List::default());
            if let Some(group) = with_mirror {
                let entries = groups[group]
                    .lines()
                    .iter()
                    .copied()
                    .zip(groups[group].values().iter().copied());
                *half = List::of(entries.filter(|&(line, _)| (line == mirror) == wants_mirror));
                groups[group] = half;
            }
            self.search.run(
                self.simd,
                groups,
                &mut self.batches[usize::from(has_mirror || wants_mirror)],
            );
        }
    }
}
