//! Exact counts: their shards, what a run directory holds of them, and their results.

mod counted;
mod saved;
mod shard;

pub use counted::{CountProgress, Counted};
pub(crate) use saved::{SavedCount, contradiction};
pub use shard::Shard;
