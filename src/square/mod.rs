//! Single squares: building, reading and checking them.

mod construct;
mod read;
mod rule;
#[cfg(test)]
mod tests;
mod verify;

use std::fmt;

use crate::Error;
pub use read::Layout;
pub use rule::Rule;
pub use verify::{Fault, Line, Verdict};

/// A square of integers, which need not be magic. It prints with its columns aligned.
///
/// ```
/// use magicount::Square;
///
/// let square = Square::construct(3)?;
/// assert_eq!(square.to_string(), "8 1 6\n3 5 7\n4 9 2");
/// assert!(square.verify().magic);
/// # Ok::<(), magicount::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Square {
    order: usize,
    cells: Vec<i64>,
}

impl Square {
    /// A square from its cells, row by row. Their number must be a square above zero.
    pub fn from_cells(cells: Vec<i64>) -> Result<Self, Error> {
        match cells.len().isqrt() {
            order if order > 0 && order * order == cells.len() => Ok(Self { order, cells }),
            _ => Err(Error::input(format!("{} cells make no square: give n × n", cells.len()))),
        }
    }

    /// The number of rows.
    pub fn order(&self) -> usize {
        self.order
    }

    /// The rows, from the top.
    pub fn rows(&self) -> impl Iterator<Item = &[i64]> {
        self.cells.chunks_exact(self.order)
    }

    fn at(&self, row: usize, column: usize) -> i64 {
        self.cells[row * self.order + column]
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let extremes = [self.cells.iter().min(), self.cells.iter().max()].into_iter().flatten();
        let width = extremes.map(|value| value.to_string().len()).fold(0, usize::max);
        for (index, value) in self.cells.iter().enumerate() {
            let before = match index {
                0 => "",
                _ if index % self.order == 0 => "\n",
                _ => " ",
            };
            write!(f, "{before}{value:>width$}")?;
        }
        Ok(())
    }
}
