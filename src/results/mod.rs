//! What saved or finished work says, as plain results with their JSON and their text. Nothing here
//! writes to a run directory.

pub(crate) mod comparison;
pub(crate) mod count;
mod cuts;
mod doubt;
mod findings;
mod json;
pub(crate) mod mean;
mod outcome;
mod published;
mod replayed;
mod report;
mod retired;
mod sampler_findings;
mod status;
mod text;
mod unfinished;

pub use comparison::{Comparison, ComparisonRow, RowStatus};
pub(crate) use count::SavedCount;
pub use count::{CountProgress, Counted, Shard};
pub(crate) use cuts::cuts;
pub use findings::Findings;
pub(crate) use findings::JustRun;
pub(crate) use mean::SavedMean;
pub use mean::{Histogram, MeanResult, Means, Shares};
pub use outcome::Outcome;
pub use published::Published;
pub use replayed::{Agreement, Replayed, ReplayedStream};
pub use report::Report;
pub(crate) use retired::Predecessors;
pub use sampler_findings::{CaseEstimate, SamplerFindings, SeedFindings};
pub use status::{RunStatus, State, Status, TaskStatus};
pub(crate) use unfinished::Unfinished;
