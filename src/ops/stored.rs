//! What estimates, counts and means share in their use of a run directory.

use super::event::Observer;
use crate::Error;
use crate::figure::{Figure, Problem};
use crate::methods::{CountName, Proof};
use crate::run::WorkloadName;
use crate::store::{Ledger, Store, StoredProblem, StoredRun};
use crate::text::words::{printable, quoted};

/// How the workload of a mean begins. Release 0.3.0 reads no name with a colon, and so can neither
/// take such records for estimates nor copy them without their sums.
pub(super) const MEAN_PREFIX: &str = "mean:";

pub(super) fn is_mean(workload: &WorkloadName) -> bool {
    workload.as_str().starts_with(MEAN_PREFIX)
}

pub(super) fn stored_form(problem: &Problem) -> StoredProblem {
    StoredProblem { key: problem.key(), definition: problem.as_figure().map(Figure::to_text) }
}

/// The problem of a stored run, or the message that only a later release knows it.
pub(super) fn problem(StoredRun { problem, .. }: &StoredRun) -> Result<Problem, String> {
    Problem::from_key(&problem.key, problem.definition.as_deref()).ok_or_else(|| {
        format!(
            "the run on {} was made by a newer release, and this one does not know what it counts. \
             It is kept as it is: install a newer magicount",
            quoted(&problem.key)
        )
    })
}

/// What these stored runs count, in words.
pub(super) fn describe<'a>(stored_runs: impl Iterator<Item = &'a StoredRun>) -> String {
    let names = stored_runs.map(|stored_run| match problem(stored_run) {
        Ok(problem) => problem.to_string(),
        Err(_) => format!("{}, of a newer release", quoted(&stored_run.problem.key)),
    });
    names.collect::<Vec<_>>().join(" and on ")
}

/// Refuses a run that cannot go on in this directory.
pub(super) fn check_problem(store: &Store, problem: &Problem) -> Result<(), Error> {
    if store.stored_runs().next().is_some() && store.stored_run(&problem.key()).is_none() {
        let changed = if problem.as_figure().is_some() { " as it is now" } else { "" };
        return Err(Error::input(format!(
            "{} holds a run on {}, not on {problem}{changed}: choose another directory",
            store.path().display(),
            describe(store.stored_runs())
        )));
    }
    store.check_undisputed(&problem.key())
}

/// Warns of the files that are damaged, or from a later release.
pub(super) fn warn_of_files(store: &Store, observer: &mut Observer<'_>) {
    store.faults().for_each(|fault| observer.warn(fault.message()));
    store.newer_files().for_each(|(_, warning)| observer.warn(warning.as_str()));
}

/// The samplers in a ledger. It may hold exact counts and means too, which are left out.
pub(super) fn samplers<'a>(
    ledger: &'a Ledger,
    problem: &Problem,
) -> impl Iterator<Item = &'a WorkloadName> {
    ledger
        .workloads()
        .filter(move |name| !is_mean(name) && CountName::parse(name, problem).is_none())
}

/// The proof with which a task ended before it had anything to run.
pub(super) fn proof(run: &StoredRun) -> Option<Proof> {
    let proof = run.tasks.values().find_map(|task| task.result.as_ref()?.read::<Proof>())?;
    Some(Proof { reason: printable(&proof.reason), ..proof })
}
