//! Reading squares as people and programs save them.
//!
//! Every number is used, or is accounted for as a label, a header, an index or a comment. Otherwise
//! the text is refused with its line. Where two readings fit and differ, that is said, and a
//! [`Layout`] settles it.
//!
//! The text first becomes rows of numbers (`lines`, with `brackets`, `json` and `notation`), then
//! the headers and wrapped columns are dealt with (`rows`), and last the rows become squares
//! (`groups`).

mod brackets;
mod groups;
mod json;
mod lines;
mod notation;
mod rows;
#[cfg(test)]
mod tests;

use super::Square;
use crate::Error;
use crate::text::Vocabulary;
use rows::Rows;

/// What to assume where rows of numbers can be cut into squares in more than one way.
///
/// ```
/// use magicount::{Layout, Square};
///
/// let text = "1 2  5 6\n3 4  7 8";
/// assert!(Square::parse_as(text, Layout::new()).is_err());
/// assert_eq!(Square::parse_as(text, Layout::new().order(2).side_by_side())?.len(), 2);
/// # Ok::<(), magicount::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Layout {
    order: Option<usize>,
    labels: Option<usize>,
    is_side_by_side: bool,
    vocabulary: Vocabulary,
}

impl Layout {
    /// Assumes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Every square has this order.
    pub fn order(self, order: usize) -> Self {
        Self { order: Some(order), ..self }
    }

    /// This many numbers at the start of each row are labels. Words there never need counting.
    pub fn labels(self, labels: usize) -> Self {
        Self { labels: Some(labels), ..self }
    }

    /// Several squares stand side by side.
    pub fn side_by_side(self) -> Self {
        Self { is_side_by_side: true, ..self }
    }

    /// The words for the remedies in an error.
    pub fn vocabulary(self, vocabulary: Vocabulary) -> Self {
        Self { vocabulary, ..self }
    }
}

impl Square {
    /// Reads every square in a text: with spaces, commas, semicolons or tabs, in brackets or JSON,
    /// as NumPy, pandas, R, MATLAB or Mathematica print it, as a Markdown or LaTeX table, under
    /// titles, side by side, or one square a line. An error gives the line.
    ///
    /// ```
    /// use magicount::{Layout, Square};
    ///
    /// let squares = Square::parse_as("Lo Shu\n4,9,2\n3,5,7\n8,1,6\n\n[[1, 2], [3, 4]]", Layout::new())?;
    /// let magic: Vec<bool> = squares.iter().map(|square| square.verify().magic).collect();
    /// assert_eq!(magic, [true, false]);
    /// # Ok::<(), magicount::Error>(())
    /// ```
    pub fn parse_as(text: &str, layout: Layout) -> Result<Vec<Self>, Error> {
        Ok(Self::parse_each(text, layout)?.collect())
    }

    /// The same, but each square takes memory only when its turn comes. A text may have up to 2 GiB.
    pub fn parse_each(
        text: &str,
        layout: Layout,
    ) -> Result<impl Iterator<Item = Self> + use<>, Error> {
        if text.len() > 1 << 31 {
            return Err(Error::input("the text is over the limit of 2 GiB: split it"));
        }
        let rows = lines::read(text).and_then(Rows::unwrapped).and_then(Rows::without_headers);
        let mut rows = rows.map_err(Error::input)?;
        if layout.order != Some(2) {
            rows = rows.with_numbered_cells_joined();
        }
        groups::squares(rows.without_sums(), layout).map_err(Error::input)
    }
}
