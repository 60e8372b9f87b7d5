//! Which problem is meant, from what was asked for and what the run directory holds.

use std::path::Path;

use super::stored;
use crate::Error;
use crate::figure::{Class, Problem};
use crate::store::Store;
use crate::text::{Remedy, message};

/// A problem, as far as it was given.
#[derive(Clone, Debug, Default)]
pub(super) struct ProblemRequest {
    pub problem: Option<Problem>,
    /// These replace parts of that problem, or else of the directory's.
    pub order: Option<usize>,
    pub class: Option<Class>,
    /// Whether the directory must hold a run already.
    pub resumes: bool,
}

impl ProblemRequest {
    pub fn of(problem: Problem) -> Self {
        Self { problem: Some(problem), ..Self::default() }
    }

    pub fn resuming() -> Self {
        Self { resumes: true, ..Self::default() }
    }

    /// Whether it leaves nothing to the directory.
    pub fn is_complete(&self) -> bool {
        self.problem.is_some() || self.order.is_some() && self.class.is_some()
    }

    /// Opens the run directory, if there is one.
    pub fn open(&self, directory: Option<&Path>, seeds: &[u64]) -> Result<Store, Error> {
        match directory {
            Some(directory) if self.resumes => Store::open_existing(directory, seeds),
            Some(directory) => Store::open(directory, seeds),
            None => Ok(Store::in_memory()),
        }
    }

    /// The problem that is meant. It is never guessed: if the directory has files, they must settle
    /// whatever was not given.
    pub fn resolve(&self, store: &Store) -> Result<Problem, Error> {
        if self.is_complete() {
            return Ok(self.amend(self.problem.as_ref().unwrap_or(&Problem::MAGIC_6)));
        }
        let path = store.path().display();
        let mut kept: Vec<_> = store.stored_runs().map(stored::problem).collect();
        if kept.len() > 1 {
            kept.retain(|kept| !kept.as_ref().is_ok_and(|problem| self.amend(problem) != *problem));
        }
        let holds = stored::describe(store.stored_runs());
        let remedy = message!("name the problem with ", Remedy::EstimateProblem);
        match &kept[..] {
            [Ok(problem)] => Ok(self.amend(problem)),
            [Err(newer)] => Err(Error::input(format!("{path}: {newer}"))),
            _ if store.is_empty() => Ok(self.amend(&Problem::MAGIC_6)),
            _ if !holds.is_empty() => {
                Err(Error::input(message!("{path} holds runs on {holds}: ", remedy)))
            }
            _ => Err(match store.faults().next() {
                Some(fault) => Error::failure(message!(
                    "no sound file says what {path} counts, so restore one, or ",
                    remedy,
                    ". ",
                    fault.message()
                )),
                None => Error::input(
                    store
                        .newer_files()
                        .map(|(_, warning)| warning.clone())
                        .take(1)
                        .collect::<String>(),
                ),
            }),
        }
    }

    /// `usual`, with the order or the class that was given.
    fn amend(&self, usual: &Problem) -> Problem {
        if self.order.is_none() && self.class.is_none() {
            return usual.clone();
        }
        let (order, class) = usual.as_squares().or(Problem::MAGIC_6.as_squares()).expect("squares");
        Problem::squares(self.order.unwrap_or(order), self.class.unwrap_or(class))
    }
}
