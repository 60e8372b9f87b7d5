//! Walter Trump's method for order 6: backtracking cell by cell, with some cells random.
//!
//! A *looped* cell tries each of the m values that are left. A *random* cell tries k of them, drawn
//! uniformly, so the squares found below it count m / k times. In Trump's own method k is 1. With N
//! the squares that one pass finds in each of his two cases, a trial's value is
//!
//! ```text
//! Z = 24 · Σ over the cases A and B of N · Π over the random cells of m / k
//! ```
//!
//! and its expectation is the count. `docs/cells.md` has the details and the source.

pub(super) mod entry;
mod fast;
mod fill_order;
pub(crate) mod optimise;
pub(crate) mod order;
mod plain;
pub(crate) mod predict;
mod ranks;
mod sampler;
mod schedule;
#[cfg(test)]
mod tests;
mod worker;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::figure::Problem;
use crate::text::message;
use sampler::CellSampler;
pub use schedule::CellSchedule;

/// Which code fills the cells. Both give the same digits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Filler {
    /// Draws in vector lanes, and the last cells by sets
    #[default]
    Fast,
    /// Trump's byte table
    Plain,
}

/// Refuses every problem but Trump's.
pub(super) fn check(problem: &Problem) -> Result<(), Error> {
    if *problem == Problem::MAGIC_6 {
        return Ok(());
    }
    Err(Error::input(message!(
        "Trump's cell method counts only magic squares of order 6: use ",
        super::Method::default_for(problem).remedy(),
        " for {problem}"
    )))
}
