//! Results as CSV, as tables for papers and as plots. Nothing here prints.

pub(crate) mod csv;
pub(crate) mod grid;
mod latex;
pub(crate) mod paper;
pub(crate) mod plot;
mod row;
pub(crate) mod table;
