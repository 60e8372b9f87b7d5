//! Exact counts: their shards, what a run directory holds of them, and their results.

mod counted;
mod saved;
mod shard;

pub(crate) use counted::CountProgress;
pub use counted::Counted;
pub(crate) use saved::{SavedCount, contradiction};
pub use shard::Shard;
