//! Checks a square. Sums are 128-bit, so they cannot overflow.

use std::fmt;

use serde::{Serialize, Serializer};

use super::Square;

/// What a square is, and what is wrong with it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// Its rows, columns and both diagonals have one sum.
    pub magic: bool,
    /// Its rows and columns have one sum. Every magic square is semi-magic.
    pub semi_magic: bool,
    /// It holds consecutive integers, from any start.
    pub normal: bool,
    /// It is magic, and all cells opposite each other about the centre have one sum.
    pub associative: bool,
    /// It is magic, and so are the broken diagonals.
    pub pandiagonal: bool,
    /// It is associative and pandiagonal.
    pub ultramagic: bool,
    /// The sum that most of its lines have.
    pub sum: i128,
    /// Each line whose sum is off, and what keeps it from being normal.
    pub faults: Vec<Fault>,
}

/// A line of a square. Rows and columns count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Line {
    /// A row, from the top.
    Row(usize),
    /// A column, from the left.
    Column(usize),
    /// From the top left corner.
    MainDiagonal,
    /// From the top right corner.
    AntiDiagonal,
}

/// One thing that keeps a square from being magic and normal.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// A line's sum is off.
    Sum {
        /// The line.
        line: Line,
        /// Its sum.
        found: i128,
        /// The sum of most lines.
        expected: i128,
    },
    /// A value stands in several cells.
    Repeated {
        /// The value.
        value: i64,
        /// How often it stands.
        times: usize,
    },
    /// These values are missing from the run of consecutive integers that fits the square best.
    Missing(std::ops::RangeInclusive<i128>),
}

impl Square {
    /// Checks the square.
    ///
    /// ```
    /// use magicount::Square;
    ///
    /// let verdict = Square::from_cells(vec![8, 1, 6, 3, 5, 7, 4, 9, 9])?.verify();
    /// assert!(!verdict.magic);
    /// assert_eq!(verdict.faults[0].to_string(), "row 3 sums to 22, not 15");
    /// # Ok::<(), magicount::Error>(())
    /// ```
    pub fn verify(&self) -> Verdict {
        let n = self.order;
        let [mut rows, mut columns, mut falling, mut rising] = [(); 4].map(|()| vec![0i128; n]);
        for (row, values) in self.rows().enumerate() {
            for (column, &value) in values.iter().enumerate() {
                let value = i128::from(value);
                rows[row] += value;
                columns[column] += value;
                falling[(n + column - row) % n] += value;
                rising[(column + row + 1) % n] += value;
            }
        }
        let sum = usual_sum([&rows, &columns, &falling[..1], &rising[..1]].concat());
        let lines = (1..).map(Line::Row).zip(rows).chain((1..).map(Line::Column).zip(columns));
        let fault =
            |(line, found)| (found != sum).then_some(Fault::Sum { line, found, expected: sum });
        let mut faults: Vec<Fault> = lines.filter_map(fault).collect();
        let semi_magic = faults.is_empty();
        let diagonals = [(Line::MainDiagonal, falling[0]), (Line::AntiDiagonal, rising[0])];
        faults.extend(diagonals.into_iter().filter_map(fault));
        let magic = faults.is_empty();

        let value_faults = value_faults(&self.cells);
        let normal = value_faults.is_empty();
        faults.extend(value_faults);
        let mut opposites = self.cells.iter().zip(self.cells.iter().rev());
        let pair_sum = |(&a, &b): (&i64, &i64)| i128::from(a) + i128::from(b);
        let associative = magic && opposites.all(|pair| pair_sum(pair) * n as i128 == 2 * sum);
        let pandiagonal = magic && falling.iter().chain(&rising).all(|&found| found == sum);
        Verdict {
            associative,
            pandiagonal,
            ultramagic: associative && pandiagonal,
            magic,
            semi_magic,
            normal,
            sum,
            faults,
        }
    }
}

/// The commonest sum; of equally common ones, the nearest to the mean.
fn usual_sum(mut sums: Vec<i128>) -> i128 {
    let mean = sums.iter().sum::<i128>() / sums.len() as i128;
    sums.sort_unstable();
    let runs = sums.chunk_by(i128::eq);
    runs.max_by_key(|run| (run.len(), -(run[0] - mean).abs())).map_or(mean, |run| run[0])
}

fn value_faults(cells: &[i64]) -> Vec<Fault> {
    let mut values = cells.to_vec();
    values.sort_unstable();
    let repeated = values.chunk_by(i64::eq).filter(|run| run.len() > 1);
    let mut faults: Vec<Fault> =
        repeated.map(|run| Fault::Repeated { value: run[0], times: run.len() }).collect();
    values.dedup();

    // The run of consecutive integers that holds most of the values, from 1 or 0 if that will do.
    let length = cells.len() as i128;
    let below = |bound: i128| values.partition_point(|&value| i128::from(value) < bound);
    let (mut start, mut most, mut end) = (0, 0, 0);
    for (index, &value) in values.iter().enumerate() {
        while values.get(end).is_some_and(|&last| i128::from(last) - i128::from(value) < length) {
            end += 1;
        }
        if end - index > most {
            (start, most) = (value.into(), end - index);
        }
    }
    let usual = [1, 0].into_iter().find(|&usual| below(usual + length) - below(usual) == most);
    let start = usual.unwrap_or(start);

    let mut next = start;
    let present = values[below(start)..below(start + length)].iter().map(|&value| value.into());
    for value in present.chain([start + length]) {
        faults.extend((next < value).then(|| Fault::Missing(next..=value - 1)));
        next = value + 1;
    }
    faults
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Row(number) => write!(f, "row {number}"),
            Self::Column(number) => write!(f, "column {number}"),
            Self::MainDiagonal => f.write_str("the main diagonal"),
            Self::AntiDiagonal => f.write_str("the anti-diagonal"),
        }
    }
}

impl Serialize for Fault {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sum { line, found, expected } => {
                write!(f, "{line} sums to {found}, not {expected}")
            }
            Self::Repeated { value, times } => {
                write!(f, "{value} is repeated: it stands {times} times")
            }
            Self::Missing(run) => match run.end() - run.start() {
                0 => write!(f, "{} is missing", run.start()),
                1 => write!(f, "{} and {} are missing", run.start(), run.end()),
                _ => write!(f, "{} to {} are missing", run.start(), run.end()),
            },
        }
    }
}
