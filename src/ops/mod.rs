//! The operations that the library offers and the command line calls. This is where problems,
//! methods, the driver and the run directory meet.

mod compare;
mod count;
mod cuts;
mod doubt;
mod drawing;
mod driver;
mod estimate;
mod event;
mod hit_file;
mod json;
mod mean;
mod options;
mod published;
mod replay;
mod resolve;
mod results;
mod retired;
mod sample;
mod sampling;
mod saved_task;
pub(crate) mod selftest;
mod session;
mod status;

pub use compare::{Compare, Comparison, ComparisonRow, RowStatus};
pub(crate) use count::CountProgress;
pub use count::{Count, Counted, Shard};
pub use estimate::{Job, Outcome};
pub use event::Event;
pub use mean::{Batch, BatchFunction, Histogram, Mean, MeanResult, Means, Shares, WeightedTrial};
pub use options::Options;
pub use published::Published;
pub use replay::{Agreement, Replay, Replayed, ReplayedStream};
pub use results::{CaseEstimate, Findings, Report, SamplerFindings, SeedFindings};
pub use sample::{Sample, Sampled};
pub use saved_task::SavedTask;
pub use status::{RunStatus, State, Status, TaskStatus};
