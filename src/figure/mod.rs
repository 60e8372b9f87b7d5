//! What is counted: the classes of squares, figures from a file, their equations, the integer
//! solutions of those, and their symmetries.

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
