//! The tables of `report`: one with a row for each problem, and one with a row for each seed.

use std::collections::BTreeSet;

use itertools::Itertools;
use magicount::text::words::{percent, rough_duration};
use magicount::{Findings, Published, SeedFindings, Summary};

use super::columns::Columns;
use super::csv::as_text;
use super::row::ResultRow;
use super::table::{BRACKET, Cell, Note, Table, UP_TO_SYMMETRY};

/// Its figures are written as in a paper, and again as plain numbers.
pub(crate) fn of_problems(results: &[Findings], precision: Option<f64>) -> Table {
    let rows = &ResultRow::all(results);
    let z = |z: Option<f64>| Some(Cell::number(format!("{:+.2}", z?)));
    let more = precision.map(|precision| format!("More for {}", percent(precision)));
    let seconds = |row: &ResultRow| Some(row.findings.summary().seconds_for(precision?));
    Columns::of(rows)
        .add("order", |row| row.problem.order())
        .shown("Order", |row| Some(Cell::number(row.problem.order()?.to_string())))
        .add("class", |row| Some(row.problem.class_name()))
        .shown("Class", |row| Some(Cell::words(row.problem.label())))
        .add("figure", |row| row.problem.order().is_none().then(|| as_text(&row.problem.label())))
        .add("estimate", ResultRow::estimate)
        .shown("Estimate", |row| {
            let unbiased = row.unbiased.as_ref()?;
            Some(
                row.estimate()
                    .map_or(Cell::words("unknown"), |text| Cell::estimate(text, unbiased)),
            )
        })
        .logarithm("log10_estimate", |row| row.unbiased.as_ref()?.estimate)
        .float("relative_error", |row| row.unbiased.as_ref()?.relative_error())
        .shown("Relative error", |row| match row.findings.summary() {
            summary if summary.is_exact() => Some(Cell::words("exact")),
            summary => Some(Cell::number(format!("{:.1e}", summary.relative_error()?))),
        })
        .spare(true)
        .add("reliable", |row| row.unbiased.as_ref().map(Summary::is_reliable))
        .add("exact", |row| Some(row.findings.summary().is_exact()))
        .add("series", |row| row.series?.concise())
        .shown("Series", |row| Some(Cell::estimate(row.series?.concise()?, row.series?)))
        .logarithm("log10_series", |row| row.series?.estimate)
        .float("series_relative_error", |row| row.series?.relative_error())
        .add("series_reliable", |row| row.series.map(Summary::is_reliable))
        .add("series_z", |row| Some(format!("{:.2}", row.series_z?)))
        .shown("z of series", |row| z(row.series_z))
        .spare(true)
        .add("published", |row| row.published.map(Published::concise))
        .shown("Published", |row| Some(Cell::number(row.published?.concise())))
        .add("source", |row| row.published.map(Published::source))
        .shown("Source", |row| Some(Cell::words(row.published?.source())))
        .spare(true)
        .add("z", |row| Some(format!("{:.2}", row.published_z()?)))
        .shown("z", |row| z(row.published_z()))
        .add("cpu_seconds", |row| Some(format!("{:.6}", row.cpu_seconds())))
        .shown("CPU", |row| Some(Cell::words(rough_duration(row.cpu_seconds()))))
        .spare(true)
        .float("seconds_for_precision", |row| seconds(row)?)
        .shown(&more.unwrap_or_default(), |row| {
            Some(Cell::words(seconds(row)?.map_or("out of reach".into(), rough_duration)))
        })
        .add("estimate_value", |row| row.unbiased.as_ref()?.estimate)
        .add("standard_error", |row| row.unbiased.as_ref()?.standard_error)
        .logarithm("log10_standard_error", |row| row.unbiased.as_ref()?.standard_error)
        .add("variance", |row| row.unbiased.as_ref()?.variance)
        .logarithm("log10_variance", |row| row.unbiased.as_ref()?.variance)
        .add("series_value", |row| row.series?.estimate)
        .add("series_standard_error", |row| row.series?.standard_error)
        .logarithm("log10_series_standard_error", |row| row.series?.standard_error)
        .add("published_value", |row| row.published.map(Published::value))
        .logarithm("log10_published", |row| row.published.map(Published::value))
        .add("published_standard_error", |row| row.published.map(Published::standard_error))
        .logarithm("log10_published_standard_error", |row| {
            row.published.map(Published::standard_error)
        })
        .cases(|row, case| row.findings.samplers().iter().exactly_one().ok()?.cases().nth(case))
        .table(notes_of_results(rows))
}

fn notes_of_results(rows: &[ResultRow]) -> Vec<Note> {
    const COUNTS: &[&str] = &["estimate", "series", "published"];
    let any = |holds: fn(&ResultRow) -> bool| rows.iter().any(holds);
    let sources = BTreeSet::from_iter(rows.iter().filter_map(|row| Some(row.published?.source())));
    let sources = format!("Published counts are from {}.", Vec::from_iter(sources).join("; "));
    let notes: [(_, &[_], &str); _] = [
        (any(|row| !row.findings.summary().is_exact()), COUNTS, BRACKET),
        (any(|row| row.findings.problem().order().is_some()), COUNTS, UP_TO_SYMMETRY),
        (
            true,
            &["series"],
            "The series is an approximation, and its bracket includes a systematic error.",
        ),
        (true, &["z", "series_z"], "A z is a difference over the two standard errors together."),
        (true, &["published"], &sources),
    ];
    let brackets = rows.iter().filter_map(|row| row.published?.note_on_bracket());
    let brackets =
        BTreeSet::from_iter(brackets).into_iter().map(|text| (true, &["published"][..], text));
    let disputes = rows.iter().filter_map(|row| {
        Some((
            &["published", "z"][..],
            format!("For {}, {}.", row.problem, row.published?.dispute()?),
        ))
    });
    let notes = notes.into_iter().chain(brackets).filter(|note| note.0);
    notes.map(|(_, keys, text)| (keys, text.into())).chain(disputes).collect()
}

/// The row of a sampler's seed, or that of a problem which has only an exact count.
struct SeedRow<'a> {
    findings: &'a Findings,
    sampler: &'a str,
    seed: Option<SeedFindings>,
}

impl SeedRow<'_> {
    fn summary(&self) -> &Summary {
        self.seed.as_ref().map_or(self.findings.summary(), |seed| &seed.summary)
    }

    fn of_count(&self) -> Option<&Findings> {
        self.seed.is_none().then_some(self.findings)
    }
}

pub(crate) fn of_seeds(results: &[Findings]) -> Table {
    let mut rows = Vec::new();
    for findings in results {
        for found in findings.samplers() {
            let row = |seed| SeedRow { findings, sampler: found.name(), seed: Some(seed) };
            rows.extend(found.seed_findings().map(row));
        }
        // Beside seeds, a row without one would keep the file from being read as a list of seeds.
        if findings.samplers().is_empty() {
            rows.push(SeedRow { findings, sampler: "count", seed: None });
        }
    }
    Columns::of(&rows)
        .add("seed", |row| Some(row.seed.as_ref()?.seed))
        .add("order", |row| row.findings.problem().order())
        .add("class", |row| Some(row.findings.problem().class_name()))
        .add("sampler", |row| Some(row.sampler))
        .add("trials", |row| Some(row.summary().trials))
        .add("hits", |row| Some(row.summary().hits))
        .add("estimate", |row| {
            let exact = row.of_count().and_then(Findings::exact_count);
            exact.or_else(|| Some(row.summary().estimate?.to_string()))
        })
        .logarithm("log10_estimate", |row| row.summary().estimate)
        .add("standard_error", |row| row.summary().standard_error)
        .float("relative_error", |row| row.summary().relative_error())
        .add("variance", |row| row.summary().variance)
        .add("reliable", |row| Some(row.summary().is_reliable()))
        .add("cpu_seconds", |row| Some(format!("{:.6}", row.summary().cpu_seconds)))
        .add("approximate", |row| Some(row.summary().is_approximate()))
        .float("systematic_error", |row| row.summary().systematic_error)
        .add("parts", |row| Some(row.of_count()?.count?.parts))
        .add("parts_done", |row| Some(row.of_count()?.count?.parts_done))
        .logarithm("log10_standard_error", |row| row.summary().standard_error)
        .logarithm("log10_variance", |row| row.summary().variance)
        .float("skewness", |row| row.summary().skewness)
        .float("kurtosis", |row| row.summary().kurtosis)
        .float("z", |row| row.seed.as_ref()?.z)
        .cases(|row, case| row.seed.as_ref()?.cases.get(case).copied())
        .table(Vec::new())
}
