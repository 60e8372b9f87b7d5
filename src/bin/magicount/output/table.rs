//! The tables for papers: that of `report --table`, with a row for each order and class, and that
//! of `compare`.

use std::collections::BTreeSet;

use magicount::text::words::{percent, rough, rough_duration};
use magicount::{Comparison, Findings, Published, RowStatus};

use super::csv;
use super::paper::{Cell, Column, Note, Table};
use super::row::ResultRow;

pub(super) const BRACKET: &str = "A bracket is one standard error, in units of the last digit.";
pub(super) const UP_TO_SYMMETRY: &str = "Squares are counted up to rotation and reflection.";

fn words(text: impl Into<String>) -> Option<Cell> {
    Some(Cell::Words(text.into()))
}

pub(crate) fn results(results: &[Findings], precision: Option<f64>) -> Table {
    let rows = &ResultRow::all(results);
    let z = |z: Option<f64>| Some(Cell::number(format!("{:+.2}", z?)));
    let more = precision.map(|precision| format!("More for {}", percent(precision)));
    let columns = vec![
        Column::new("order", "Order", rows, |row| {
            Some(Cell::number(row.findings.problem().order()?.to_string()))
        }),
        Column::new("class", "Class", rows, |row| words(row.findings.problem().label())),
        Column::new("estimate", "Estimate", rows, |row| {
            let unbiased = row.unbiased.as_ref()?;
            row.estimate().map(|text| Cell::estimate(text, unbiased)).or(words("unknown"))
        }),
        Column::new("relative_error", "Relative error", rows, |row| match row.findings.summary() {
            summary if summary.is_exact() => words("exact"),
            summary => Some(Cell::number(format!("{:.1e}", summary.relative_error()?))),
        }),
        Column::new("series", "Series", rows, |row| {
            Some(Cell::estimate(row.series?.concise()?, row.series?))
        }),
        Column::new("series_z", "z of series", rows, |row| z(row.series_z)),
        Column::new("published", "Published", rows, |row| {
            row.published.map(Published::concise).map(Cell::number)
        }),
        Column::new("source", "Source", rows, |row| words(row.published?.source())),
        Column::new("z", "z", rows, |row| z(row.published_z())),
        Column::new("cpu_seconds", "CPU", rows, |row| words(rough_duration(row.cpu_seconds()))),
        Column::new("seconds_for_precision", &more.unwrap_or_default(), rows, |row| {
            words(
                row.findings
                    .summary()
                    .seconds_for(precision?)
                    .map_or("out of reach".into(), rough_duration),
            )
        }),
    ];
    let spare = vec!["relative_error", "series_z", "source", "cpu_seconds"];
    Table { columns, spare, notes: notes_of_results(rows), csv: csv::table(results, precision) }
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
            format!("For {}, {}.", row.findings.problem(), row.published?.dispute()?),
        ))
    });
    let notes = notes.into_iter().chain(brackets).filter(|note| note.0);
    notes.map(|(_, keys, text)| (keys, text.into())).chain(disputes).collect()
}

/// The table of `compare` for a paper.
pub(crate) fn comparison(comparison: &Comparison) -> Table {
    let rows = comparison.rows();
    let columns = vec![
        Column::new("range", "Random cells", rows, |row| words(row.method().short_name())),
        Column::new("status", "Status", rows, |row| words(row.status_in_words())),
        Column::new("estimate", "Estimate", rows, |row| {
            Some(Cell::estimate(row.findings().summary().concise()?, row.findings().summary()))
        }),
        Column::new("variance", "Variance", rows, |row| {
            Some(Cell::number(format!("{:.2}", row.variance()?)))
        }),
        Column::new("seconds_per_trial", "One trial", rows, |row| {
            words(rough_duration(row.seconds_per_trial()?))
        }),
        Column::new("hits", "Hits", rows, |row| {
            let summary = row.findings().summary();
            (summary.trials > 0).then(|| Cell::number(summary.hits.to_string()))
        }),
        Column::new("cost", "Cost", rows, |row| Some(Cell::number(format!("{:.2e}", row.cost()?)))),
        Column::new("ratio_to_best", "÷ best", rows, |row| {
            Some(Cell::number(rough(row.ratio_to_best?)))
        }),
    ];
    let mut spare = vec!["estimate", "hits"];
    let mut notes: Vec<Note> = vec![
        (&["variance"], "The variance is that of one trial.".into()),
        (&["cost"], "The cost is (relative error)² × CPU seconds.".into()),
        (&["estimate"], BRACKET.into()),
    ];
    if rows.iter().all(|row| row.status() == RowStatus::Measured) {
        spare.push("status");
    } else {
        let predicted = "In a row that is not measured, the variance and the cost are predicted from random probes.";
        notes.push((&["variance", "cost"], predicted.into()));
    }
    notes
        .extend(rows.iter().filter_map(|row| Some((&["range"][..], row.method().note_on_name()?))));
    Table { columns, spare, notes, csv: csv::comparison(comparison) }
}
