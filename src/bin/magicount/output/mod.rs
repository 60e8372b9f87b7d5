//! Results as tables and as plots. Nothing here prints.
//!
//! Each kind of result has one list of columns, which serves CSV, text, Markdown and LaTeX.

mod columns;
pub(crate) mod comparison;
pub(crate) mod counts;
pub(crate) mod csv;
pub(crate) mod grid;
mod latex;
pub(crate) mod means;
pub(crate) mod plot;
mod row;
pub(crate) mod table;
