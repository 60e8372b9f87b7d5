//! The notations for methods, seeds and stops that every front end takes.
//!
//! ```
//! use magicount::parse;
//!
//! assert_eq!(parse::seeds("1..3,0x10")?.to_vec(), [1, 2, 3, 16]);
//! assert_eq!(parse::time("1h30m")?.as_secs(), 5400);
//! # Ok::<(), magicount::Error>(())
//! ```

use std::path::Path;

pub use super::quantities::{count, order, precision, threads, time, trials};
use super::seeds::SeedColumn;
pub use super::seeds::Seeds;
use crate::Error;
use crate::methods::Method;
use crate::text::Vocabulary;

/// One seed, in decimal or in `0x` hex.
pub fn seed(text: &str) -> Result<u64, Error> {
    super::seeds::seed(text).map_err(Error::input)
}

/// A list such as `1,2,7..20`, or `random:N` for N fresh seeds.
pub fn seeds(text: &str) -> Result<Seeds, Error> {
    Seeds::from_list(text).map_err(Error::input)
}

/// The seeds in a list or a table of up to 64 MiB. `column` is a number from 1, a header or `all`.
pub fn seed_file(
    path: &Path,
    column: Option<&str>,
    vocabulary: Vocabulary,
) -> Result<Seeds, Error> {
    let column = column.map(SeedColumn::parse).transpose().map_err(Error::input)?;
    Seeds::from_file(path, column.as_ref(), vocabulary)
}

/// A method's name, such as `lines`. `cells` has the default schedule.
pub fn method(text: &str) -> Result<Method, Error> {
    Method::all().find(|method| method.name().eq_ignore_ascii_case(text)).ok_or_else(|| {
        let names = Vec::from_iter(Method::all().map(Method::name));
        Error::input(format!("choose one of {}", names.join(", ")))
    })
}

/// An entrant of a comparison: a schedule such as `2..16`, or `lines` or `search`.
pub fn entrant(text: &str) -> Result<Method, Error> {
    Method::from_label(text).map_err(Error::input)
}
