//! The problems that the line method can count.

use std::ops::RangeInclusive;

use crate::Error;
use crate::figure::{Class, Problem, ProblemKind};
use crate::methods::Method;
use crate::text::message;

pub(crate) const ORDERS: RangeInclusive<usize> = 3..=30;

/// A problem that this method can count.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    pub order: usize,
    /// Whether the two diagonals have the magic sum, as well as the rows and columns.
    pub diagonals: bool,
    /// What the number of arrangements is divided by.
    pub symmetries: u64,
}

impl Target {
    pub fn of(problem: &Problem) -> Result<Self, Error> {
        let (order, diagonals) = match problem.0 {
            ProblemKind::Squares { order, class: Class::Magic } => (order, true),
            ProblemKind::Squares { order, class: Class::SemiMagic } => (order, false),
            ProblemKind::Squares {
                class: Class::Associative | Class::Pandiagonal | Class::Ultramagic,
                ..
            }
            | ProblemKind::Figure(_) => {
                return Err(Error::input(message!(
                    "the line method counts only magic and semi-magic squares: use ",
                    Method::default_for(problem).remedy(),
                    " for {problem}"
                )));
            }
        };
        if !ORDERS.contains(&order) {
            let (first, last) = ORDERS.into_inner();
            return Err(Error::input(message!(
                "the line method takes orders from {first} to {last}: choose one of those, or estimate with ",
                Method::Series.remedy()
            )));
        }
        Ok(Self { order, diagonals, symmetries: problem.symmetries() })
    }
}
