//! The means of a caller's functions, histograms, and the shares of each value in each cell.

use comfy_table::CellAlignment;
use itertools::Itertools;

use super::notation::{plain_with_error, with_error};
use super::page::{MAX_ROWS, Page, rest_of_list, seeds_in_brief, short_estimate, stopped_by};
use crate::results::{Histogram, MeanResult, Means, Shares};
use crate::stats::MeanEstimate;
use crate::text::layout::{fitted, wide_table};
use crate::text::words::{capitalised, grouped, printable, rough_duration};

fn add_run(page: &mut Page, means: &Means) {
    if means.count.trials > 0 && !means.estimates.iter().all(MeanEstimate::is_exact) {
        let (trials, solutions) = (grouped(means.count.trials), grouped(means.solutions));
        let noun = if means.problem.order().is_some() { "squares" } else { "solutions" };
        page.add("trials", format!("{trials}, with {solutions} weighted {noun}"));
        page.add("time", format!("{} of CPU", rough_duration(means.count.cpu_seconds)));
        page.add("sampler", format!("{}; {}", means.method.name(), seeds_in_brief(&means.seeds)));
    }
    page.add("stopped by", means.stop.and_then(stopped_by));
    page.add_directory(means.directory.as_ref());
}

fn exactly(number: f64) -> String {
    format!("{}, exactly", plain_with_error(number, None))
}

/// A mean times `scale`, with its error or with what stands in the way of one.
fn mean(estimate: &MeanEstimate, scale: f64) -> String {
    let Some(mean) = estimate.mean.map(|mean| mean * scale) else { return "unknown".into() };
    match estimate.standard_error {
        _ if estimate.is_exact() => exactly(mean),
        None => format!("{} in every trial so far", plain_with_error(mean, None)),
        Some(error) => {
            let doubt = if estimate.is_reliable() { "" } else { ", not reliable" };
            plain_with_error(mean, Some(error * scale)) + doubt
        }
    }
}

pub(super) fn means(means: &Means) -> String {
    let mut page = Page::default();
    for (number, estimate) in (1..=MAX_ROWS).zip(&means.estimates) {
        let number = if means.estimates.len() > 1 { format!(" {number}") } else { String::new() };
        page.add(&format!("mean{number}"), mean(estimate, 1.0));
        let total = estimate.total.filter(|total| !total.is_zero());
        let is_exact = estimate.is_exact() && means.count.is_exact();
        let total = total.map(|total| {
            if is_exact { exactly(total.to_f64()) } else { with_error(total, estimate.total_error) }
        });
        page.add(&format!("total{number}"), total);
    }
    under_heading(page, means) + &rest_of_list(means.estimates.len(), MAX_ROWS, "more value")
}

/// The page with the count and the run.
fn under_heading(mut page: Page, means: &Means) -> String {
    let count = match means.count.estimate {
        Some(count) if means.count.is_exact() => exactly(count.to_f64()),
        _ => short_estimate(&means.count),
    };
    page.add("count", count + if means.has_condition { ", that meet the condition" } else { "" });
    add_run(&mut page, means);
    let name = means.name().map(|name| printable(name) + ": ").unwrap_or_default();
    page.under(&(name + &means.problem.title()))
}

/// A row for each of the fullest bins.
pub(super) fn histogram(histogram: &Histogram) -> String {
    let shares = histogram.shares();
    let met = Vec::from_iter(shares.iter().positions(|share| share.mean > Some(0.0)));
    let size = |&bin: &usize| shares[bin].mean.unwrap_or(0.0);
    let fullest = met.iter().k_largest_by(MAX_ROWS, |a, b| size(a).total_cmp(&size(b))).sorted();
    let labels = histogram.labels();
    let rows = fullest.map(|&bin| vec![labels[bin].clone(), mean(&shares[bin], 100.0)]);
    let header = vec!["bin".into(), "percentage".into()];
    let outside = vec!["no bin".into(), mean(&histogram.outside(), 100.0)];
    let table = wide_table([header].into_iter().chain(rows).chain([outside]), CellAlignment::Left);
    let rest = rest_of_list(met.len(), MAX_ROWS, "smaller bin");
    format!("{}\n{table}\n{rest}", under_heading(Page::default(), histogram.means()))
}

pub(super) fn any(result: &MeanResult) -> String {
    match result {
        MeanResult::Means(result) => means(result),
        MeanResult::Histogram(result) => histogram(result),
        MeanResult::Shares(result) => shares(result),
    }
}

fn with_run(shares: &Shares, what: &str, tables: &str) -> String {
    let (means, mut page) = (shares.means(), Page::default());
    add_run(&mut page, means);
    let heading =
        format!("{}: the percentage that have {what}", capitalised(&means.problem.to_string()));
    let legend = if shares.is_exact() { "" } else { "± is one standard error. " };
    let note =
        format!("{legend}A value is as common as its complement, and alike cells have one share.");
    format!("{}\n{tables}\n\n{}\n", fitted(&heading), page.under(&note).trim_end())
}

/// A row for each value and its complement, and a column for each set of alike cells.
pub(super) fn shares(shares: &Shares) -> String {
    /// Those of order 8.
    const ROWS: usize = 32;
    let (area, header) =
        (shares.order * shares.order, [&["value".into()], &shares.orbits.names[..]].concat());
    let rows = (1..=area.div_ceil(2)).map(|value| {
        let other = area + 1 - value;
        let label = if value == other { value.to_string() } else { format!("{value} or {other}") };
        let cells = shares.of_orbits.iter().map(|of_values| mean(&of_values[value - 1], 100.0));
        [label].into_iter().chain(cells).collect()
    });
    let rest = rest_of_list(area.div_ceil(2), ROWS, "more row");
    let table = wide_table([header].into_iter().chain(rows.take(ROWS)), CellAlignment::Right);
    with_run(shares, "a value in one given cell", format!("{table}\n{rest}").trim_end())
}

impl Shares {
    /// The grid of one value as text, and below it the same figures with their errors.
    ///
    /// # Panics
    ///
    /// If the squares have no such value.
    pub fn grid_of(&self, value: usize) -> String {
        let of_cell = |&orbit: &usize| {
            let share = &self.of_orbits[orbit][value - 1];
            match share.mean {
                Some(0.0) if !share.is_exact() => "not met".into(),
                Some(mean) => format!("{:.*}", self.order.ilog10() as usize + 3, 100.0 * mean),
                None => "unknown".into(),
            }
        };
        let rows = self
            .orbits
            .of_cell
            .chunks(self.order)
            .map(|row| row.iter().map(|orbit| format!("{:>7}", of_cell(orbit))).collect());
        let orbits = self.orbits.names.iter().zip(&self.of_orbits);
        let with_errors =
            orbits.map(|(name, of_values)| vec![name.clone(), mean(&of_values[value - 1], 100.0)]);
        let tables =
            [wide_table(rows, CellAlignment::Right), wide_table(with_errors, CellAlignment::Left)];
        with_run(self, &format!("{value} in each cell"), &tables.join("\n\n"))
    }
}
