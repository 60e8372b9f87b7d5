//! What the kernel and the oracle have in common.

use super::plan::MAX_PLANES;
use crate::Cancel;
use crate::methods::sampler::rng::Generator;

/// A square that a trial has found. Each plane has a bit for every unknown cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Found {
    pub planes: [u128; MAX_PLANES],
    pub weight: f64,
}

pub(super) trait Engine {
    /// Runs a trial and adds its squares to `found`. They mean nothing if it was cancelled.
    fn trial(&mut self, draws: &mut Generator, cancel: &Cancel, found: &mut Vec<Found>);
}
