//! The jobs that the library runs. [`Options`] are resolved against the run directory, and one
//! session takes each job from its set-up to its last save.

mod busy;
mod compare;
mod count;
mod driver;
mod estimate;
mod event;
mod hit_file;
mod mean;
mod options;
mod replay;
mod resolve;
mod resume;
mod sample;
mod saved_task;
pub mod selftest;
mod session;
mod trial_collector;

pub use compare::Compare;
pub use count::Count;
pub use estimate::Job;
pub use event::Event;
pub use mean::{Batch, BatchFunction, Mean, WeightedTrial};
pub use options::Options;
pub use replay::Replay;
pub use resume::{Resumed, resume};
pub use sample::{Sample, Sampled};
pub use saved_task::SavedTask;
