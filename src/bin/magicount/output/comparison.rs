//! The table of `compare`.

use magicount::text::words::{rough, rough_duration};
use magicount::{ComparisonRow, RowStatus};

use super::columns::Columns;
use super::table::{BRACKET, Cell, Note, Table};

pub(crate) fn table(rows: &[&ComparisonRow]) -> Table {
    let are_all_measured = rows.iter().all(|row| row.status() == RowStatus::Measured);
    let mut notes: Vec<Note> = vec![
        (&["variance"], "The variance is that of one trial.".into()),
        (
            &["variance_low95", "variance_high95"],
            "Low and high are the ends of the variance's 95% interval.".into(),
        ),
        (&["cost"], "The cost is (relative error)² × CPU seconds.".into()),
        (&["estimate"], BRACKET.into()),
    ];
    if !are_all_measured {
        let predicted = "In a row that is not measured, the variance and the cost are predicted from random probes.";
        notes.push((&["variance", "cost"], predicted.into()));
    }
    notes
        .extend(rows.iter().filter_map(|row| Some((&["range"][..], row.method().note_on_name()?))));
    Columns::of(rows)
        .add("range", |row| Some(row.label()))
        .shown("Random cells", |row| Some(Cell::words(row.method().short_name())))
        .add("status", |row| Some(row.status().name()))
        .shown("Status", |row| Some(Cell::words(row.status_in_words())))
        .spare(are_all_measured)
        .add("estimate", |row| row.summary().estimate)
        .shown("Estimate", |row| Some(Cell::estimate(row.summary().concise()?, row.summary())))
        .spare(true)
        .add("standard_error", |row| row.summary().standard_error)
        .add("variance", |row| Some(format!("{:.6}", row.variance()?)))
        .shown("Variance", |row| {
            Some(Cell::marked(format!("{:.2}", row.variance()?), !row.is_doubtful()))
        })
        .float("seconds_per_trial", |row| row.seconds_per_trial())
        .shown("One trial", |row| Some(Cell::words(rough_duration(row.seconds_per_trial()?))))
        .add("trials", |row| Some(row.summary().trials))
        .add("hits", |row| Some(row.summary().hits))
        .shown("Hits", |row| {
            (row.summary().trials > 0).then(|| Cell::number(row.summary().hits.to_string()))
        })
        .spare(true)
        .float("cost", |row| row.cost())
        .shown("Cost", |row| Some(Cell::number(format!("{:.2e}", row.cost()?))))
        .float("cost_low95", |row| Some(row.cost_interval95()?[0]))
        .float("cost_high95", |row| Some(row.cost_interval95()?[1]))
        .float("ratio_to_best", |row| row.ratio_to_best)
        .shown("÷ best", |row| Some(Cell::number(rough(row.ratio_to_best?))))
        .float("seconds_for_0.1_percent", |row| row.seconds_for_a_thousandth())
        .float("skewness", |row| row.summary().skewness)
        .float("kurtosis", |row| row.summary().kurtosis)
        .cases(|row, case| row.findings().cases().nth(case))
        .add("variance_low95", |row| Some(format!("{:.6}", row.variance_interval95()?[0])))
        .shown("Low", |row| Some(Cell::number(format!("{:.2}", row.variance_interval95()?[0]))))
        .beside("variance")
        .add("variance_high95", |row| Some(format!("{:.6}", row.variance_interval95()?[1])))
        .shown("High", |row| Some(Cell::number(format!("{:.2}", row.variance_interval95()?[1]))))
        .beside("variance")
        .add("reliable", |row| Some(row.summary().is_reliable()))
        .table(notes)
}
