//! Reading what people type and save.

pub mod parse;
mod quantities;
mod seeds;
