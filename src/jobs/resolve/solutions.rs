//! Which method hands over the solutions of a problem, for samples and for means.

use crate::Error;
use crate::figure::{Class, Problem};
use crate::methods::Method;

/// That of an estimate, unless that is the series.
pub(in crate::jobs) fn default_for_means(problem: &Problem) -> Method {
    match (Method::default_for(problem), problem.as_squares()) {
        (Method::Series, Some((9, Class::Pandiagonal))) => Method::Lifting,
        // The search lists the few squares of order 3, which makes their means exact.
        (Method::Series, _) | (_, Some((..=3, _))) => Method::Search,
        (method, _) => method,
    }
}

/// A sample keeps at most one square of a trial, so a trial's low variance is worth less to it.
pub(in crate::jobs) fn default_for_samples(problem: &Problem) -> Method {
    match problem.as_squares() {
        Some((3, _)) => Method::default_for(problem),
        Some((_, Class::Associative)) => Method::Search,
        _ => default_for_means(problem),
    }
}

/// Refuses an order that no method takes. A method that was `chosen` gives its own limits.
pub(in crate::jobs) fn check_order(problem: &Problem, chosen: Option<Method>) -> Result<(), Error> {
    let is_too_large = chosen.is_none()
        && Method::default_for(problem) != Method::Lines
        && problem.figure().is_none();
    if is_too_large || problem.order() == Some(0) {
        return Err(Error::input(format!(
            "{problem} cannot be drawn: choose an order from 1 to 30 for magic and semi-magic squares, \
             and up to 16 for the other classes"
        )));
    }
    Ok(())
}
