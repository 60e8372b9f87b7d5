//! Estimates how many magic squares there are, and builds and checks single ones.
//!
//! A [`Job`] describes an estimate and runs it. This one follows its progress, and cancels it once
//! there is an estimate to show:
//!
//! ```
//! use std::time::Duration;
//!
//! use magicount::{Cancel, Class, Event, Job, Stop};
//!
//! let cancel = Cancel::new();
//! let job = Job::new(7, Class::Magic).seeds([1]).time(Duration::from_secs(3600));
//! let outcome = job.run_with(&cancel, |event| {
//!     if let Event::Progress { summary, .. } = event
//!         && summary.is_reliable()
//!     {
//!         cancel.cancel();
//!     }
//! })?;
//! assert_eq!(outcome.stopped_by(), Stop::Cancelled);
//! println!("{:.3}", outcome.summary().estimate.expect("it was reliable"));
//! # Ok::<(), magicount::Error>(())
//! ```
//!
//! A [`Problem`] is a class of squares, counted up to rotation and reflection, or a figure of your
//! own. [`Count`] counts one exactly, and [`Sample`] draws uniformly random solutions. [`Mean`]
//! estimates the mean of a function over all of them. [`Compare`] ranks methods by their cost.
//! [`Report`] merges stored runs, [`Status`] says how they are going, and [`Replay`] checks one.
//! [`Square`] constructs, reads and verifies squares.
//!
//! With serde, each result serialises to the JSON that the command line prints for it. Its
//! `Display` gives the command line's text.

mod cancel;
mod engine;
mod error;
mod figure;
mod input;
mod jobs;
mod methods;
mod results;
mod square;
mod stats;
mod store;
#[cfg(test)]
mod testing;
pub mod text;

pub use cancel::Cancel;
pub use engine::Stop;
pub use error::Error;
pub use figure::{Class, Problem};
pub use input::parse;
pub use jobs::selftest;
pub use jobs::{
    Batch, BatchFunction, Compare, Count, Event, Job, Mean, Options, Replay, Resumed, Sample,
    Sampled, SavedTask, WeightedTrial, resume,
};
#[doc(hidden)]
pub use methods::benchmarks;
#[cfg(feature = "tuning")]
#[doc(hidden)]
pub use methods::lines::neighbours::neighbours as tuning_neighbours;
pub use methods::sampler::{Device, Simd};
pub use methods::{CellSchedule, Filler, Method};
pub use results::{
    Agreement, CaseEstimate, Comparison, ComparisonRow, CountProgress, Counted, Findings,
    Histogram, MeanResult, Means, Outcome, Published, Replayed, ReplayedStream, Report, RowStatus,
    RunStatus, SamplerFindings, SeedFindings, Shard, Shares, State, Status, TaskStatus,
};
pub use square::{Fault, Layout, Line, Rule, Square, Verdict};
pub use stats::{MeanEstimate, Spread, Summary, Wide};
pub use store::Computer;
pub use text::{Message, Remedy, Vocabulary};

const VERSION: &str = env!("CARGO_PKG_VERSION");
