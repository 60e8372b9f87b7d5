//! How many threads a job gets, and what it says when they fail.

use crate::Error;
use crate::text::{Remedy, message};

pub(crate) const MAX_THREADS: usize = 4096;

/// With more threads than this for each core, the thread that watches the clock would be starved.
const MAX_THREADS_PER_CORE: usize = 16;

/// What the affinity mask and the cgroup allow.
pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The cores that Slurm has granted, unless `RAYON_NUM_THREADS` says otherwise.
fn default_threads() -> usize {
    let setting = |name| std::env::var(name).ok()?.trim().parse().ok().filter(|&count| count > 0);
    // The first is set only for a job that was submitted with `-c`.
    let granted = setting("SLURM_CPUS_PER_TASK").or(setting("SLURM_CPUS_ON_NODE"));
    setting("RAYON_NUM_THREADS")
        .unwrap_or(cores().min(granted.unwrap_or(usize::MAX)))
        .min(MAX_THREADS)
}

/// The threads that were asked for, or else the default, as far as the cores can serve them.
pub(crate) fn allowed_threads(asked: Option<usize>) -> Result<usize, Error> {
    match asked.unwrap_or_else(default_threads) {
        threads @ 1..=MAX_THREADS => Ok(threads.min(MAX_THREADS_PER_CORE * cores())),
        _ => Err(Error::input(format!("the threads must number 1 to {MAX_THREADS}"))),
    }
}

pub(super) fn thread_pool(threads: usize) -> Result<rayon::ThreadPool, Error> {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(|error| {
        Error::failure(message!(
            "cannot start {threads} threads ({error}): ask for fewer with ",
            Remedy::Threads
        ))
    })
}

/// A worker's panic ends the run as any failure does, so that the finished work is still saved.
pub(super) fn thread_panicked() -> Error {
    Error::failure(message!(
        "a thread failed in the middle of its work, and the work before it is not affected: run ",
        Remedy::SelfTest,
        ", and report the message above"
    ))
}
