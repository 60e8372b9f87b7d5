//! Running a sampler: the order of its blocks of trials, the threads and the stopping rules. It
//! sees a sampler's trait and nothing else of it.

mod name;
mod ordered;
mod pool;
mod runner;
mod schedule;
mod stops;
#[cfg(test)]
mod tests;
mod threads;

pub(crate) use name::WorkloadName;
pub(crate) use ordered::OrderedPool;
pub(crate) use pool::{Emit, Pool, TICK};
pub(crate) use runner::{Ending, GRACE, HitSink, Runner, tally_of};
pub(crate) use schedule::{Schedule, Stream};
pub use stops::Stop;
pub(crate) use stops::{MAX_TRIALS, Pace, RuleSource, StoppingRule, Stops};
pub(crate) use threads::{MAX_THREADS, allowed_threads, cores, thread_pool};

/// The clock for timing a few milliseconds of one thread's work. On Windows a thread's CPU time
/// advances in steps of 16 ms, so there it is the wall clock.
#[cfg(not(windows))]
pub(crate) type FineClock = cpu_time::ThreadTime;
#[cfg(windows)]
pub(crate) type FineClock = std::time::Instant;
