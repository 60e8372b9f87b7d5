//! The table of `report --table`: one row for each order and class, as text, Markdown or LaTeX.

use comfy_table::CellAlignment;

use super::notation::concise;
use super::text;
use crate::ops::Findings;
use crate::ops::Published;
use crate::stats::Summary;
use crate::text::words::{percent, rough_duration};

/// What the table says of one problem.
pub(super) struct ResultRow<'a> {
    pub findings: &'a Findings,
    /// The unbiased or exact figure, and the series with its z against that.
    pub unbiased: Option<Summary>,
    pub series: Option<&'a Summary>,
    pub series_z: Option<f64>,
    pub published: Option<Published>,
}

impl<'a> ResultRow<'a> {
    /// By class, and then by order.
    pub fn all(results: &'a [Findings]) -> Vec<Self> {
        let rows = results.iter().map(|findings| {
            let series = findings.series();
            Self {
                findings,
                unbiased: findings.unbiased(),
                series: series.map(|found| &found.summary),
                series_z: series.and_then(|found| findings.z_of(found)),
                published: Published::of(&findings.problem),
            }
        });
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by_key(|row| {
            (row.findings.problem.class().is_none(), row.findings.problem.class())
        });
        rows
    }

    /// The class, or the figure's name.
    pub fn label(&self) -> String {
        let problem = &self.findings.problem;
        let name = problem
            .as_figure()
            .map(|figure| figure.name.get().map_or_else(|| problem.key(), String::from));
        name.unwrap_or_else(|| problem.class_name())
    }

    pub fn estimate(&self) -> Option<String> {
        let exact = self.findings.proof.as_ref().map(|proof| proof.count.to_string());
        exact.or_else(|| in_notation(self.unbiased.as_ref()?))
    }

    /// As its source writes it.
    pub fn published_text(&self) -> Option<String> {
        let published = self.published?;
        Some(if published.is_exact() {
            published.text().into()
        } else {
            concise(published.value(), Some(published.bracket()))
        })
    }

    pub fn published_z(&self) -> Option<f64> {
        self.published?.z(&self.findings.summary)
    }

    pub fn cpu_seconds(&self) -> f64 {
        let counting = self.findings.count.map_or(0.0, |count| count.cpu_seconds);
        self.findings.samplers.iter().fold(counting, |sum, found| sum + found.summary.cpu_seconds)
    }
}

pub(super) fn in_notation(summary: &Summary) -> Option<String> {
    Some(concise(summary.estimate?, summary.standard_error))
}

#[derive(Clone)]
enum Cell {
    Words(String),
    /// A number, and whether its error bar is unreliable.
    Number(String, bool),
}

const DOUBT: &str = "†";

/// The header and the rows, without any column that would be empty, and the notes below them.
fn grid(results: &[Findings], precision: Option<f64>) -> (Vec<Vec<Option<Cell>>>, Vec<String>) {
    let more =
        precision.map(|precision| format!("More for {}", percent(precision))).unwrap_or_default();
    let header = [
        "Order",
        "Class",
        "Estimate",
        "Relative error",
        "Series",
        "z of series",
        "Published",
        "Source",
        "z",
        "CPU",
        &more,
    ];
    let (rows, mut grid) =
        (ResultRow::all(results), vec![header.map(|name| Some(Cell::Words(name.into()))).to_vec()]);
    let number = |text: Option<String>| text.map(|text| Cell::Number(text, false));
    let z = |z: Option<f64>| number(z.map(|z| format!("{z:+.2}")));
    for row in &rows {
        let (summary, unbiased) = (&row.findings.summary, row.unbiased.as_ref());
        let doubted = |text: Option<String>, of: Option<&Summary>| {
            Some(Cell::Number(text?, !of?.is_reliable()))
        };
        let more =
            precision.map(|p| summary.seconds_for(p).map_or("out of reach".into(), rough_duration));
        grid.push(vec![
            number(row.findings.problem.order().map(|order| order.to_string())),
            Some(Cell::Words(row.label())),
            doubted(row.estimate(), unbiased).or(unbiased.map(|_| Cell::Words("unknown".into()))),
            match summary.is_exact() {
                true => Some(Cell::Words("exact".into())),
                false => number(summary.relative_error().map(|error| format!("{error:.1e}"))),
            },
            doubted(row.series.and_then(in_notation), row.series),
            z(row.series_z),
            number(row.published_text()),
            row.published.map(|published| Cell::Words(published.source().into())),
            z(row.published_z()),
            Some(Cell::Words(rough_duration(row.cpu_seconds()))),
            more.map(Cell::Words),
        ]);
    }
    for column in (0..header.len()).rev() {
        if rows.is_empty() || grid[1..].iter().any(|row| row[column].is_some()) {
            continue;
        }
        grid.iter_mut().for_each(|row| drop(row.remove(column)));
    }

    let any = |holds: fn(&ResultRow) -> bool| rows.iter().any(holds);
    let notes = [
        (true, "A bracket is one standard error, in units of the last digit.".into()),
        (
            any(|row| row.findings.problem.order().is_some()),
            "Squares are counted up to rotation and reflection.".into(),
        ),
        (
            any(|row| row.series.is_some()),
            "The series is an approximation, and its bracket includes a systematic error.".into(),
        ),
        (
            any(|row| row.series_z.or(row.published_z()).is_some()),
            "A z is a difference over the two standard errors together.".into(),
        ),
        (
            any(|row| row.published.is_some_and(Published::has_99_percent_interval)),
            "Trump's brackets are 99% intervals, and z allows for that.".into(),
        ),
        (
            grid.iter().flatten().any(|cell| matches!(cell, Some(Cell::Number(_, true)))),
            format!("{DOUBT} marks an error bar that is not reliable."),
        ),
    ];
    let disputes = rows.iter().filter_map(|row| {
        Some(format!("For {}, {}.", row.findings.problem, row.published?.dispute()?))
    });
    (grid, notes.into_iter().filter(|note| note.0).map(|note| note.1).chain(disputes).collect())
}

fn rendered(
    grid: Vec<Vec<Option<Cell>>>,
    words: fn(&str) -> String,
    number: fn(&str, bool) -> String,
) -> Vec<Vec<String>> {
    let cell = |cell: Option<Cell>| match cell {
        Some(Cell::Words(text)) => words(&text),
        Some(Cell::Number(text, is_doubtful)) => number(&text, is_doubtful),
        None => String::new(),
    };
    grid.into_iter().map(|row| row.into_iter().map(cell).collect()).collect()
}

fn plain_number(text: &str, is_doubtful: bool) -> String {
    format!("{text}{}", if is_doubtful { DOUBT } else { "" })
}

pub(crate) fn text(results: &[Findings], precision: Option<f64>) -> String {
    let (grid, notes) = grid(results, precision);
    let rows = text::wide_table(rendered(grid, str::to_owned, plain_number), CellAlignment::Right);
    format!("{rows}\n\n{}\n", text::fitted(&notes.join("\n")))
}

pub(crate) fn markdown(results: &[Findings], precision: Option<f64>) -> String {
    let escaped = |text: &str| {
        let escape = |c: char| "\\|*_`[]<>&~$!#".contains(c).then_some('\\').into_iter().chain([c]);
        text.chars().flat_map(escape).collect()
    };
    let (grid, notes) = grid(results, precision);
    let mut rows = rendered(grid, escaped, plain_number);
    let alignments = rows[0]
        .iter()
        .map(|name| if name == "Class" || name == "Source" { "---" } else { "--:" }.into());
    rows.insert(1, alignments.collect());
    let lines: String = rows.iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
    format!("{lines}\n{}\n", notes.join("\n"))
}

fn latex_words(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        '\\' => "\\textbackslash{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '<' => "\\textless{}".into(),
        '>' => "\\textgreater{}".into(),
        '|' => "\\textbar{}".into(),
        'µ' => "$\\mu$".into(),
        // After the end of a row, these would be read as its options.
        '[' | '*' => format!("{{{c}}}"),
        _ => c.to_string(),
    });
    escaped.collect()
}

/// The table in plain LaTeX, which needs no package.
pub(crate) fn latex(results: &[Findings], precision: Option<f64>) -> String {
    let number = |text: &str, is_doubtful| {
        let text = text
            .split_once('e')
            .map_or(text.into(), |(digits, power)| format!("{digits} \\times 10^{{{power}}}"));
        format!("${text}${}", if is_doubtful { "\\dag" } else { "" })
    };
    let (grid, notes) = grid(results, precision);
    let rows = rendered(grid, latex_words, number);
    let columns: String = rows[0]
        .iter()
        .map(|name| if name == "Class" || name == "Source" { 'l' } else { 'r' })
        .collect();
    let lines: Vec<String> = rows.iter().map(|row| format!("{} \\\\\n", row.join(" & "))).collect();
    let notes: String = notes.iter().map(|note| format!("% {note}\n")).collect();
    format!(
        "{notes}\\begin{{tabular}}{{{columns}}}\n\\hline\n{}\\hline\n{}\\hline\n\\end{{tabular}}\n",
        lines[0],
        lines[1..].concat()
    )
}
