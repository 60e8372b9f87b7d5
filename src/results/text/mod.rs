//! Results for people to read. On a terminal they fit its width.

mod comparison;
mod means;
mod notation;
mod page;
mod replay;
mod results;
mod seeds;
mod status;

use std::fmt;

use crate::results::{
    Comparison, Counted, Histogram, MeanResult, Means, Outcome, Replayed, Report, Shares, Status,
};
use crate::stats::Summary;

/// A result prints as the command line shows it.
macro_rules! display {
    ($($result:ty => $text:path),*) => {$(
        impl fmt::Display for $result {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&$text(self))
            }
        }
    )*};
}

display!(
    Comparison => comparison::comparison,
    Counted => results::count,
    Means => means::means,
    Histogram => means::histogram,
    MeanResult => means::any,
    Shares => means::shares,
    Outcome => results::estimate,
    Replayed => replay::replay,
    Report => results::report,
    Summary => page::short_estimate,
    Status => status::status
);

fn or_dash(text: Option<String>) -> String {
    text.unwrap_or_else(|| "–".into())
}
