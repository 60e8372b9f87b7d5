//! What running a job is made of: workloads, the order of their blocks, threads and stopping rules.
//! It knows nothing of squares or samplers.

mod name;
mod pool;
mod stops;
mod streams;
mod threads;
mod workload;

pub(crate) use name::WorkloadName;
pub(crate) use pool::{Emit, Next, Pool, TICK};
pub use stops::Stop;
pub(crate) use stops::{MAX_SEEDS, MAX_TRIALS, RuleSource, StoppingRule, Stops};
pub(crate) use streams::{Block, Stream, Streams};
pub(crate) use threads::{MAX_THREADS, allowed_threads, cores};
pub(crate) use workload::{BLOCKS_AHEAD, Finished, Results, Workload, run_blocks};

/// The clock for timing a few milliseconds of one thread's work. On Windows a thread's CPU time
/// advances in steps of 16 ms, so there it is the wall clock.
#[cfg(not(windows))]
pub(crate) type FineClock = cpu_time::ThreadTime;
#[cfg(windows)]
pub(crate) type FineClock = std::time::Instant;
