//! The line method: sequential Monte Carlo that adds a whole row, column or diagonal at a time.
//!
//! A trial is a population of P partly built squares, the *particles*. In each step every particle
//! tries C *candidates* out of the L lines that could come next, and S of them all have the magic
//! sum. The next population is resampled from those *matches*. The trial's value is
//!
//! ```text
//! Z = (1/8) · Π over the steps of L · S / (P · C)
//! ```
//!
//! Every match has the same expected number of children, so the expectation of Z is the count.
//! `docs/lines.md` has the details.
//!
//! A tuning becomes a `plan`, which lists the steps as data. Three engines follow a plan: the
//! kernel in `simd`, the shader in `gpu`, and the simple `oracle` that both are tested against.

mod engine;
pub(super) mod entry;
mod finish;
#[cfg(feature = "gpu")]
pub(crate) mod gpu;
#[cfg(feature = "tuning")]
pub(crate) mod neighbours;
mod oracle;
pub(crate) mod plan;
mod sampler;
mod simd;
mod target;
#[cfg(test)]
mod tests;

pub(crate) use plan::tuning::Populations;
pub(crate) use sampler::{LineSampler, gpu_sampler};
pub(crate) use simd::{BATCH, DiagonalPairs, Pack};
pub(crate) use target::{ORDERS, Target};
