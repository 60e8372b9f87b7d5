//! Which method hands over the solutions of a problem, for samples and for means.

use crate::RawError;
use crate::figure::{Class, Problem};
use crate::methods::Method;

/// A seed must give the same squares in every release, so `lifting` draws only those that the search
/// cannot find.
pub(super) fn default_for_samples(problem: &Problem) -> Method {
    match problem.as_squares() {
        Some((7..=9, Class::Pandiagonal) | (11, Class::Ultramagic)) => Method::Lifting,
        Some((3.., _)) if Method::default_for(problem) == Method::Lines => Method::Lines,
        _ => Method::Search,
    }
}

pub(super) fn default_for_means(problem: &Problem) -> Method {
    match Method::default_for(problem) {
        Method::Lifting => Method::Lifting,
        // The search lists the few squares of order 3, which makes their means exact.
        _ if problem.order() == Some(3) => Method::Search,
        _ => default_for_samples(problem),
    }
}

/// Refuses an order that no method takes. A method that was `chosen` gives its own limits.
pub(super) fn check_order(problem: &Problem, chosen: Option<Method>) -> Result<(), RawError> {
    let is_too_large = chosen.is_none()
        && Method::default_for(problem) != Method::Lines
        && problem.figure().is_none();
    if is_too_large || problem.order() == Some(0) {
        return Err(RawError::input(format!(
            "{problem} cannot be drawn: choose an order from 1 to 30 for magic and semi-magic squares, \
             and up to 16 for the other classes"
        )));
    }
    Ok(())
}
