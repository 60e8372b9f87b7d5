//! A page of labelled lines, and the lines that several results have.

use std::path::PathBuf;

use comfy_table::CellAlignment;

use super::notation::with_error;
use crate::engine::Stop;
use crate::stats::Summary;
use crate::text::layout::{fitted, table};
use crate::text::words::{counted, printable};

/// The rows of a list that fit on a screen beside the rest of a result.
pub(super) const MAX_ROWS: usize = 20;

/// The line below a list of which only the first rows are shown.
pub(super) fn rest_of_list(all: usize, shown: usize, noun: &str) -> String {
    match all.saturating_sub(shown) {
        0 => String::new(),
        rest => format!("The JSON has {}.\n", counted(rest, noun)),
    }
}

/// The lines of a page of text, each a label and its value.
#[derive(Default)]
pub(super) struct Page(Vec<Vec<String>>);

impl Page {
    /// Adds a line if its text is known.
    pub fn add(&mut self, label: &str, text: impl Into<Option<String>>) {
        self.0.extend(text.into().map(|text| vec![label.into(), text]));
    }

    pub fn add_directory(&mut self, directory: Option<&PathBuf>) {
        self.add("saved in", directory.map(|path| printable(&path.to_string_lossy())));
    }

    pub fn under(self, heading: &str) -> String {
        format!("{}\n{}\n", fitted(heading), table(self.0, CellAlignment::Left))
    }
}

/// The seeds themselves if they are few, and else their number.
pub(super) fn seeds_in_brief(seeds: &[u64]) -> String {
    match seeds {
        [seed] => format!("seed {seed}"),
        [_, _] | [_, _, _] => {
            format!("seeds {}", Vec::from_iter(seeds.iter().map(u64::to_string)).join(", "))
        }
        many => counted(many.len(), "seed"),
    }
}

pub(super) fn stopped_by(stop: Stop) -> Option<String> {
    let words = match stop {
        Stop::Time => "time",
        Stop::Trials => "trials",
        Stop::Precision => "precision",
        Stop::Cancelled => "a signal",
        Stop::Failure => "a failure",
        Stop::Stalled => "trials that give no error bar",
        Stop::Proof => return None,
    };
    Some(words.into())
}

pub(super) fn short_estimate(summary: &Summary) -> String {
    let kind = if summary.is_approximate() { ", an approximation" } else { "" };
    summary
        .estimate
        .map_or("unknown".into(), |mean| with_error(mean, summary.standard_error) + kind)
}
