//! Results as CSV. A user's text goes through [`as_text`], so no cell can act as a formula.

use std::fmt::Display;

use super::table::{ResultRow, in_notation};
use crate::ops::Comparison;
use crate::ops::Findings;
use crate::stats::Summary;

fn lines(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.into_iter().for_each(|row| writer.write_record(row).expect("writing to memory"));
    String::from_utf8(writer.into_inner().expect("writing to memory")).expect("made of strings")
}

fn under<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    lines(std::iter::once(header.map(String::from)).chain(rows).map(Vec::from))
}

/// A spreadsheet evaluates text that begins like a formula, unless an apostrophe comes first.
fn as_text(text: &str) -> String {
    format!("{}{text}", if text.starts_with(['=', '+', '-', '@']) { "'" } else { "" })
}

pub(crate) fn header(names: &[String]) -> String {
    lines([names.iter().map(|name| as_text(name)).collect()])
}

/// Empty where the value is not known.
fn cell(value: Option<impl Display>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn float(value: Option<f64>) -> String {
    cell(value.map(|value| format!("{value:.6e}")))
}

fn logarithm(summary: Option<&Summary>) -> String {
    cell(summary.and_then(|summary| Some(summary.estimate?.log10()).filter(|log| log.is_finite())))
}

/// A row for each seed, or one for a problem that has only an exact count. Spreadsheets cannot hold
/// the larger counts, but can hold their logarithms.
pub(crate) fn report(results: &[Findings]) -> String {
    let header = [
        "seed",
        "order",
        "class",
        "sampler",
        "trials",
        "hits",
        "estimate",
        "log10_estimate",
        "standard_error",
        "relative_error",
        "variance",
        "reliable",
        "cpu_seconds",
        "approximate",
        "systematic_error",
        "parts",
        "parts_done",
    ];
    let mut rows = Vec::new();
    for findings in results {
        for found in &findings.samplers {
            let seeds = found.seeds();
            rows.extend(
                seeds.map(|(seed, summary)| {
                    report_row(findings, Some((seed, found.name())), &summary)
                }),
            );
        }
        // Beside seeds, a row without one would keep the file from being read as a list of seeds.
        if findings.samplers.is_empty() {
            rows.push(report_row(findings, None, &findings.summary));
        }
    }
    under(header, rows.into_iter())
}

/// The row of a seed with its sampler, or with none that of the exact count.
fn report_row(findings: &Findings, stream: Option<(u64, &str)>, summary: &Summary) -> [String; 17] {
    let count = findings.count.filter(|_| stream.is_none());
    let proof = findings.proof.as_ref().filter(|_| stream.is_none());
    [
        cell(stream.map(|(seed, _)| seed)),
        cell(findings.problem.order()),
        findings.problem.class_name(),
        stream.map_or("count", |(_, sampler)| sampler).into(),
        summary.trials.to_string(),
        summary.hits.to_string(),
        proof.map_or(cell(summary.estimate), |proof| proof.count.to_string()),
        logarithm(Some(summary)),
        cell(summary.standard_error),
        float(summary.relative_error()),
        cell(summary.variance),
        summary.is_reliable().to_string(),
        format!("{:.6}", summary.cpu_seconds),
        summary.is_approximate().to_string(),
        float(summary.systematic_error),
        cell(count.map(|count| count.parts)),
        cell(count.map(|count| count.parts_done)),
    ]
}

/// A row for each order and class.
pub(crate) fn table(results: &[Findings], precision: Option<f64>) -> String {
    let header = [
        "order",
        "class",
        "figure",
        "estimate",
        "log10_estimate",
        "relative_error",
        "reliable",
        "exact",
        "series",
        "log10_series",
        "series_relative_error",
        "series_reliable",
        "series_z",
        "published",
        "source",
        "z",
        "cpu_seconds",
        "seconds_for_precision",
    ];
    let rows = ResultRow::all(results).into_iter().map(|row| {
        let (Findings { problem, summary, .. }, unbiased) = (row.findings, row.unbiased.as_ref());
        [
            cell(problem.order()),
            problem.class_name(),
            cell(problem.as_figure().map(|_| as_text(&row.label()))),
            cell(row.estimate()),
            logarithm(unbiased),
            float(unbiased.and_then(Summary::relative_error)),
            cell(unbiased.map(Summary::is_reliable)),
            summary.is_exact().to_string(),
            cell(row.series.and_then(in_notation)),
            logarithm(row.series),
            float(row.series.and_then(Summary::relative_error)),
            cell(row.series.map(Summary::is_reliable)),
            cell(row.series_z.map(|z| format!("{z:.2}"))),
            cell(row.published_text()),
            cell(row.published.map(|published| published.source())),
            cell(row.published_z().map(|z| format!("{z:.2}"))),
            format!("{:.6}", row.cpu_seconds()),
            float(precision.and_then(|precision| summary.seconds_for(precision))),
        ]
    });
    under(header, rows)
}

pub(crate) fn comparison(comparison: &Comparison) -> String {
    let header = [
        "range",
        "status",
        "estimate",
        "standard_error",
        "variance",
        "seconds_per_trial",
        "trials",
        "hits",
        "cost",
        "cost_low95",
        "cost_high95",
        "ratio_to_best",
        "seconds_for_0.1_percent",
    ];
    let rows = comparison.rows().iter().map(|row| {
        let summary = &row.found.summary;
        [
            row.label(),
            row.status.name().into(),
            cell(summary.estimate),
            cell(summary.standard_error),
            cell(row.variance.map(|variance| format!("{variance:.6}"))),
            float(row.seconds_per_trial),
            summary.trials.to_string(),
            summary.hits.to_string(),
            float(row.cost.map(|cost| cost.value)),
            float(row.cost.map(|cost| cost.interval95()[0])),
            float(row.cost.map(|cost| cost.interval95()[1])),
            float(comparison.ratio_to_best(row)),
            float(row.seconds_for_a_thousandth()),
        ]
    });
    under(header, rows)
}
