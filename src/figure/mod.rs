//! What is counted: the classes of squares and the figures from files, with their equations,
//! integer solutions and symmetries.

mod class;
mod definition;
mod file;
mod lattice;
mod problem;
pub(crate) mod symmetry;
mod system;
#[cfg(test)]
mod tests;

pub use class::Class;
pub(crate) use class::Diagonals;
pub(crate) use definition::{Figure, MAX_CELLS};
pub(crate) use lattice::Lattice;
pub use problem::Problem;
pub(crate) use problem::ProblemKind;
pub(crate) use system::System;
