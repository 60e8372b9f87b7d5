//! The table of `compare`, and its advice.

use comfy_table::CellAlignment;

use super::or_dash;
use crate::engine::Stop;
use crate::methods::CellSchedule;
use crate::results::{Comparison, ComparisonRow};
use crate::text::layout::{fitted, terminal_width, wide_table};
use crate::text::words::{counted, grouped, printable, rough, rough_duration};

const HEADER: [&str; 11] = [
    "range",
    "status",
    "estimate",
    "variance",
    "its 95% interval",
    "a trial",
    "hits",
    "cost",
    "95% interval",
    "÷ best",
    "CPU for 0.1%",
];

/// The columns that a narrow terminal gives up, in this order.
const EXPENDABLE: [&str; 7] =
    ["estimate", "hits", "CPU for 0.1%", "a trial", "95% interval", "÷ best", "its 95% interval"];

fn cells(row: &ComparisonRow) -> Vec<String> {
    let (summary, cost) = (&row.found.summary, row.cost);
    let mark = if row.is_doubtful() { "†" } else { "" };
    let figures = [
        summary.estimate.map(|estimate| format!("{estimate:.3}")),
        row.variance.map(|variance| format!("{variance:.2}{mark}")),
        row.variance_interval95().map(|[low, high]| format!("{low:.2} to {high:.2}")),
        row.seconds_per_trial.map(rough_duration),
        (summary.trials > 0).then(|| grouped(summary.hits)),
        cost.map(|cost| format!("{:.2e}", cost.value)),
        cost.map(|cost| cost.interval95()).map(|[low, high]| format!("{low:.1e} to {high:.1e}")),
        row.ratio_to_best.map(rough),
        row.seconds_for_a_thousandth().map(rough_duration),
    ];
    [row.method.short_name(), row.status_in_words()]
        .into_iter()
        .chain(figures.map(or_dash))
        .collect()
}

pub(super) fn comparison(comparison: &Comparison) -> String {
    let shown = comparison.listed_rows();
    let mut rows = vec![HEADER.map(String::from).to_vec()];
    rows.extend(shown.iter().map(|row| cells(row)));
    let width = |rows: &[Vec<String>]| -> usize {
        let widest =
            |column: usize| rows.iter().map(|row| row[column].chars().count()).fold(0, usize::max);
        (0..rows[0].len()).map(|column| widest(column) + 2).sum()
    };
    for name in EXPENDABLE {
        let column = rows[0].iter().position(|heading| heading == name).expect("a heading");
        if terminal_width().is_some_and(|terminal| width(&rows) > terminal) {
            rows.iter_mut().for_each(|row| drop(row.remove(column)));
        }
    }

    let mut notes = Vec::new();
    if shown.len() < comparison.rows().len() {
        let more = counted(comparison.rows().len() - shown.len(), "more range");
        notes.push(format!("The predictions for {more} are in --all, --csv, --json and --plot."));
    }
    if shown.iter().any(|row| row.is_doubtful()) {
        notes.push("†: its error bars are not reliable. Allow more time.".into());
    }
    let meanings = [
        ("predicted", "not run, but predicted from random probes."),
        (
            "too few hits",
            "too few trials found a square, so a schedule shows its prediction. Allow more time.",
        ),
        ("not run", "the time ran out before its turn, so a schedule shows its prediction."),
        ("out of reach", "it could not be run, and the probes can predict only its time."),
        (
            "not timed",
            "its saved trials ran with another filler, version or processor. Compare it again to time it.",
        ),
    ];
    let used = meanings
        .into_iter()
        .filter(|meaning| shown.iter().any(|row| row.status_in_words() == meaning.0));
    notes.extend(used.map(|(status, meaning)| format!("{status}: {meaning}")));
    notes.extend(shown.iter().filter_map(|row| row.method.note_on_name()));
    notes.extend(seeds(comparison));
    let directory = comparison.directory.as_ref().map(|path| printable(&path.to_string_lossy()));
    notes.extend(directory.map(|path| format!("It is saved in {path}.")));
    notes.extend(advice(comparison));
    let heading = fitted("Cost is (relative error)² × CPU seconds. Lower is better.");
    format!(
        "{heading}\n{}\n\n{}\n",
        wide_table(rows, CellAlignment::Right),
        fitted(&notes.join("\n"))
    )
}

/// How to get the same variances again, where the trials were counted out.
fn seeds(comparison: &Comparison) -> Option<String> {
    let measured =
        comparison.measured().next().filter(|_| comparison.stopped_by() == Stop::Trials)?;
    let [(seed, _)] = measured.found.seeds[..] else { return None };
    Some(format!("The same --trials with --seed {seed} give the same variances."))
}

fn advice(comparison: &Comparison) -> Vec<String> {
    let leaders = comparison.leaders();
    let Some((best, rivals)) = leaders.split_first() else {
        return vec![format!(
            "No range was measured, so none is recommended: include one such as {}, or allow more time.",
            CellSchedule::default()
        )];
    };
    let mut advice = Vec::new();
    let cheapest =
        comparison.measured().find(|row| row.method.schedule().is_some()).and_then(|row| row.cost);
    for row in comparison.measured().take_while(|row| row.method.schedule().is_none()) {
        let ratio = or_dash(
            cheapest.zip(row.cost).map(|(schedule, own)| rough(schedule.value / own.value)),
        );
        advice.push(format!(
            "The method {} is {ratio} times cheaper than the best range.",
            row.label()
        ));
    }
    if !rivals.is_empty() {
        let rivals: Vec<_> = rivals.iter().map(|row| row.method.short_name()).collect();
        advice.push(format!(
            "The leaders cannot be told apart: {} and {}. More time may separate them.",
            best.method.short_name(),
            rivals.join(" and ")
        ));
    }
    let is_range = best.method.schedule().is_some_and(|schedule| schedule.is_range());
    advice.push(format!(
        "Recommended {}: --mc-cells {}",
        if is_range { "range" } else { "schedule" },
        best.method.short_name()
    ));
    advice
}
