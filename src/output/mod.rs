//! Results as text, CSV and plots. Nothing here prints. The JSON is in `ops/json`.

pub(crate) mod csv;
pub(crate) mod grid;
mod latex;
pub(crate) mod paper;
pub(crate) mod plot;
mod row;
pub(crate) mod table;
