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
//! Every count is up to rotation and reflection. [`Square`] constructs, reads and verifies squares.

mod cells;
mod class;
// The binary's entry point. It is no part of the library's interface.
#[doc(hidden)]
pub mod cli;
mod compare;
mod error;
#[cfg(feature = "gpu")]
mod gpu;
mod input;
mod lines;
mod output;
mod published;
mod rng;
mod run;
mod samplers;
mod selftest;
mod simd;
mod square;
mod stats;
mod store;
#[cfg(test)]
mod testing;
mod words;

pub use cells::{CellRange, Filler};
pub use class::Class;
pub use error::Error;
#[cfg(feature = "tuning")]
#[doc(hidden)]
pub use lines::tuning::neighbours as tuning_neighbours;
pub use run::{Cancel, Event, Job, Outcome, Stop};
pub use samplers::{Device, Method};
pub use simd::Simd;
pub use square::{Fault, Line, Rule, Square, Verdict};
pub use stats::{Summary, Wide};

const VERSION: &str = env!("CARGO_PKG_VERSION");
