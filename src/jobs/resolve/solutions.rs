//! Which method hands over the solutions of a problem, for samples and for means.

use crate::Error;
use crate::figure::{Class, Problem};
use crate::methods::Method;

/// That of an estimate, unless that is the series.
fn default_for_solutions(problem: &Problem) -> Method {
    match (Method::default_for(problem), problem.as_squares()) {
        (Method::Series, Some((9, Class::Pandiagonal))) => Method::Lifting,
        (Method::Series, _) | (_, Some((..=2, _))) => Method::Search,
        (method, _) => method,
    }
}

pub(in crate::jobs) fn default_for_means(problem: &Problem) -> Method {
    // The search lists the few squares of order 3, which makes their means exact.
    if problem.order() == Some(3) { Method::Search } else { default_for_solutions(problem) }
}

/// A sample keeps at most one square of a trial, so lifting's lower variance is worth less to it.
pub(in crate::jobs) fn default_for_samples(problem: &Problem) -> Method {
    let is_associative = problem.class() == Some(Class::Associative);
    if is_associative { Method::Search } else { default_for_solutions(problem) }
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
