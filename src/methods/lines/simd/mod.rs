//! The kernel that follows a plan on SIMD vectors, with one particle in each lane.
//!
//! A step has three phases. `count` counts the matches, `resample` and `islands` draw the children,
//! and `take` moves each child's match onto its line.

mod cohort;
mod count;
mod diagonal_pairs;
mod islands;
mod kernel;
mod lanes;
mod pairings;
pub(super) mod resample;
mod take;

use fearless_simd::{Level, Simd};

use super::engine::Engine;
use super::plan::LinePlan;
use super::plan::tuning::Lane;
use crate::methods::sampler::at_level;
pub(crate) use diagonal_pairs::{BATCH, DiagonalPairs};
use kernel::Kernel;
pub(crate) use lanes::Pack;

/// The kernel for this SIMD level and for the plan's lanes, if one is compiled.
pub(super) fn kernel(plan: &LinePlan, level: Level) -> Option<Box<dyn Engine + '_>> {
    // A cohort must not exceed the smallest population, which is 256 bytes for each cell.
    fn for_level<S: Simd>(simd: S, plan: &LinePlan) -> Box<dyn Engine + '_> {
        if plan.lane == Lane::U16 {
            Box::new(Kernel::<S, u16, 4, 2048>::new(simd, plan))
        } else {
            Box::new(Kernel::<S, u8, 4, 256>::new(simd, plan))
        }
    }
    at_level!(level, simd => for_level(simd, plan))
}
