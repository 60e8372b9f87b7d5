//! Which problem is meant.

use crate::Error;
use crate::figure::Problem;
use crate::jobs::options::Options;
use crate::store::Store;
use crate::text::{Remedy, message};

/// If the directory has sound files, they must settle whatever was not given.
pub(in crate::jobs) fn problem(options: &Options, store: &Store) -> Result<Problem, Error> {
    if options.name_whole_problem() || store.is_empty() {
        return Ok(options.named_problem());
    }
    let mut saved = Vec::from_iter(store.stored_runs().map(|run| &run.problem));
    if saved.len() > 1 {
        saved.retain(|&problem| options.amend(problem) == *problem);
    }
    if let [problem] = saved[..] {
        return Ok(options.amend(problem));
    }
    let path = store.path().display();
    let remedy = message!("name the problem with ", Remedy::EstimateProblem);
    if store.stored_runs().next().is_some() {
        let problems = store.problems_besides(None);
        return Err(Error::input(message!("{path} holds runs on {problems}: ", remedy)));
    }
    if let Some((_, warning)) = store.newer_files().next() {
        return Err(Error::input(warning.clone()));
    }
    // The damaged files are left alone, and named, so starting afresh loses nothing.
    if options.order.is_some() || options.class.is_some() {
        return Ok(options.named_problem());
    }
    Err(Error::failure(message!(
        "no sound file says what {path} counts, so restore one, or ",
        remedy,
        ". ",
        store.faults().next().map(Error::message).unwrap_or_default()
    )))
}
