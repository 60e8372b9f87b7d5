//! Results as CSV. A user's text goes through [`as_text`], so no cell can act as a formula.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;

use itertools::Itertools;
use magicount::text::words::quoted;
use magicount::{
    CaseEstimate, Comparison, Error, Findings, MeanEstimate, MeanResult, Published,
    SamplerFindings, SeedFindings, Shares, Summary, Wide,
};

use super::row::ResultRow;

fn lines(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.into_iter().for_each(|row| writer.write_record(row).expect("writing to memory"));
    String::from_utf8(writer.into_inner().expect("writing to memory")).expect("made of strings")
}

/// A column's heading and its cell in one row.
type Column = (&'static str, String);

pub(crate) struct Csv {
    pub(super) header: Vec<&'static str>,
    pub(super) rows: Vec<Vec<String>>,
}

impl Csv {
    /// With these columns in this order, or else with all.
    pub fn select(self, names: &[String]) -> Result<Self, Error> {
        if names.is_empty() {
            return Ok(self);
        }
        let place = |name: &String| {
            self.header.iter().position(|key| key.eq_ignore_ascii_case(name.trim())).ok_or_else(
                || {
                    let (name, all) = (quoted(name), self.header.join(", "));
                    Error::input(format!("this table has no column {name}: choose from {all}"))
                },
            )
        };
        let places = names.iter().map(place).collect::<Result<Vec<_>, _>>()?;
        let picked = |row: &Vec<String>| places.iter().map(|&place| row[place].clone()).collect();
        Ok(Self {
            header: places.iter().map(|&place| self.header[place]).collect(),
            rows: self.rows.iter().map(picked).collect(),
        })
    }
}

impl Display for Csv {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header = self.header.iter().map(|&key| key.into()).collect();
        let header = Some(header).filter(|_| !self.header.is_empty());
        f.write_str(&lines(header.into_iter().chain(self.rows.iter().cloned())))
    }
}

/// The rows under their headings. A cell is empty where its row lacks that column.
fn with_header(rows: impl Iterator<Item = Vec<Column>>) -> Csv {
    let mut header = Vec::new();
    let mut place = |heading| {
        header.iter().position(|&known| known == heading).unwrap_or_else(|| {
            header.push(heading);
            header.len() - 1
        })
    };
    let placed = |row: Vec<Column>| {
        Vec::from_iter(row.into_iter().map(|(heading, cell)| (place(heading), cell)))
    };
    let rows = Vec::from_iter(rows.map(placed));
    let filled = |row: Vec<(usize, String)>| {
        let mut cells = vec![String::new(); header.len()];
        row.into_iter().for_each(|(place, cell)| cells[place] = cell);
        cells
    };
    Csv { rows: rows.into_iter().map(filled).collect(), header }
}

/// A spreadsheet evaluates text that begins like a formula, unless an apostrophe comes first.
fn as_text(text: &str) -> String {
    format!("{}{text}", if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" })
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

/// Spreadsheets cannot hold the larger counts, but can hold their logarithms.
fn logarithm(value: Option<Wide>) -> String {
    cell(value.map(Wide::log10).filter(|log| log.is_finite()))
}

/// The columns of Trump's cases, which are empty for the other methods.
fn case_columns(cases: impl IntoIterator<Item = CaseEstimate>) -> impl Iterator<Item = Column> {
    let mut cases = cases.into_iter();
    let headings = [
        ["A_estimate", "A_standard_error", "A_variance"],
        ["B_estimate", "B_standard_error", "B_variance"],
    ];
    headings.into_iter().flat_map(move |headings| {
        let values = cases.next().map(|case| [case.estimate, case.standard_error, case.variance]);
        headings.into_iter().zip(values.unwrap_or_default().map(cell))
    })
}

/// A row for each seed, or one for a problem that has only an exact count.
pub(crate) fn report(results: &[Findings]) -> Csv {
    with_header(results.iter().flat_map(|findings| {
        let seeds = findings.samplers().iter().flat_map(move |found| {
            found.seed_findings().map(move |seed| report_row(findings, Some((found.name(), &seed))))
        });
        // Beside seeds, a row without one would keep the file from being read as a list of seeds.
        seeds.chain(findings.samplers().is_empty().then(|| report_row(findings, None)))
    }))
}

/// The row of a sampler's seed, or with none that of the exact count.
fn report_row(findings: &Findings, stream: Option<(&str, &SeedFindings)>) -> Vec<Column> {
    let (sampler, seed) = stream.unzip();
    let summary = seed.map_or(findings.summary(), |seed| &seed.summary);
    let count = findings.count.filter(|_| stream.is_none());
    let exact = findings.exact_count().filter(|_| stream.is_none());
    let columns = [
        ("seed", cell(seed.map(|seed| seed.seed))),
        ("order", cell(findings.problem().order())),
        ("class", findings.problem().class_name()),
        ("sampler", sampler.unwrap_or("count").into()),
        ("trials", summary.trials.to_string()),
        ("hits", summary.hits.to_string()),
        ("estimate", exact.unwrap_or(cell(summary.estimate))),
        ("log10_estimate", logarithm(summary.estimate)),
        ("standard_error", cell(summary.standard_error)),
        ("relative_error", float(summary.relative_error())),
        ("variance", cell(summary.variance)),
        ("reliable", summary.is_reliable().to_string()),
        ("cpu_seconds", format!("{:.6}", summary.cpu_seconds)),
        ("approximate", summary.is_approximate().to_string()),
        ("systematic_error", float(summary.systematic_error)),
        ("parts", cell(count.map(|count| count.parts))),
        ("parts_done", cell(count.map(|count| count.parts_done))),
        ("log10_standard_error", logarithm(summary.standard_error)),
        ("log10_variance", logarithm(summary.variance)),
        ("skewness", float(summary.skewness)),
        ("kurtosis", float(summary.kurtosis)),
        ("z", float(seed.and_then(|seed| seed.z))),
    ];
    columns
        .into_iter()
        .chain(case_columns(seed.into_iter().flat_map(|seed| seed.cases.clone())))
        .collect()
}

/// A row for each order and class. Its figures are written as in a paper, and again as plain
/// numbers.
pub(super) fn table(results: &[Findings], precision: Option<f64>) -> Csv {
    with_header(ResultRow::all(results).into_iter().map(|row| {
        let (problem, summary, samplers) =
            (row.findings.problem(), row.findings.summary(), row.findings.samplers());
        let (unbiased, published) = (row.unbiased.as_ref(), row.published);
        let [estimate, series] = [unbiased, row.series].map(|summary| summary?.estimate);
        let [error, series_error] = [unbiased, row.series].map(|summary| summary?.standard_error);
        let variance = unbiased.and_then(|summary| summary.variance);
        let columns = [
            ("order", cell(problem.order())),
            ("class", problem.class_name()),
            ("figure", cell(problem.order().is_none().then(|| as_text(&problem.label())))),
            ("estimate", cell(row.estimate())),
            ("log10_estimate", logarithm(estimate)),
            ("relative_error", float(unbiased.and_then(Summary::relative_error))),
            ("reliable", cell(unbiased.map(Summary::is_reliable))),
            ("exact", summary.is_exact().to_string()),
            ("series", cell(row.series.and_then(Summary::concise))),
            ("log10_series", logarithm(series)),
            ("series_relative_error", float(row.series.and_then(Summary::relative_error))),
            ("series_reliable", cell(row.series.map(Summary::is_reliable))),
            ("series_z", cell(row.series_z.map(|z| format!("{z:.2}")))),
            ("published", cell(row.published.map(Published::concise))),
            ("source", cell(published.map(|published| published.source()))),
            ("z", cell(row.published_z().map(|z| format!("{z:.2}")))),
            ("cpu_seconds", format!("{:.6}", row.cpu_seconds())),
            (
                "seconds_for_precision",
                float(precision.and_then(|precision| summary.seconds_for(precision))),
            ),
            ("estimate_value", cell(estimate)),
            ("standard_error", cell(error)),
            ("log10_standard_error", logarithm(error)),
            ("variance", cell(variance)),
            ("log10_variance", logarithm(variance)),
            ("series_value", cell(series)),
            ("series_standard_error", cell(series_error)),
            ("log10_series_standard_error", logarithm(series_error)),
            ("published_value", cell(published.map(Published::value))),
            ("log10_published", logarithm(published.map(Published::value))),
            ("published_standard_error", cell(published.map(Published::standard_error))),
            ("log10_published_standard_error", logarithm(published.map(Published::standard_error))),
        ];
        let only = samplers.iter().filter(|_| samplers.len() == 1);
        columns.into_iter().chain(case_columns(only.flat_map(SamplerFindings::cases))).collect()
    }))
}

const COLUMNS_OF_COMPARISON: [&str; 15] = [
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
    "skewness",
    "kurtosis",
];

/// Refuses a wrong name before a comparison has taken its time.
pub(crate) fn check_columns_of_comparison(names: &[String]) -> Result<(), Error> {
    let header = COLUMNS_OF_COMPARISON.into_iter().chain(case_columns([]).map(|column| column.0));
    Csv { header: header.collect(), rows: Vec::new() }.select(names).map(drop)
}

pub(super) fn comparison(comparison: &Comparison) -> Csv {
    with_header(comparison.rows().iter().map(|row| {
        let summary = row.findings().summary();
        let cells: [_; COLUMNS_OF_COMPARISON.len()] = [
            row.label(),
            row.status().name().into(),
            cell(summary.estimate),
            cell(summary.standard_error),
            cell(row.variance().map(|variance| format!("{variance:.6}"))),
            float(row.seconds_per_trial()),
            summary.trials.to_string(),
            summary.hits.to_string(),
            float(row.cost()),
            float(row.cost_interval95().map(|[low, _]| low)),
            float(row.cost_interval95().map(|[_, high]| high)),
            float(row.ratio_to_best),
            float(row.seconds_for_a_thousandth()),
            float(summary.skewness),
            float(summary.kurtosis),
        ];
        COLUMNS_OF_COMPARISON
            .into_iter()
            .zip(cells)
            .chain(case_columns(row.findings().cases()))
            .collect()
    }))
}

/// A row for each cell and each of these values. Rows and columns are numbered from 1.
pub(crate) fn shares(shares: &Shares, values: RangeInclusive<usize>) -> Csv {
    with_header(rows_of_shares(shares, values))
}

fn rows_of_shares(
    shares: &Shares,
    values: RangeInclusive<usize>,
) -> impl Iterator<Item = Vec<Column>> {
    let places = (0..shares.order()).cartesian_product(0..shares.order());
    places.flat_map(move |(row, column)| {
        values.clone().map(move |value| {
            let share = &shares.get(row, column, value).expect("a value of these squares");
            vec![
                ("row", (row + 1).to_string()),
                ("column", (column + 1).to_string()),
                ("value", value.to_string()),
                ("share", cell(share.mean)),
                ("standard_error", float(Shares::shown_error(share))),
                ("reliable", share.is_reliable().to_string()),
                ("exact", share.is_exact().to_string()),
            ]
        })
    })
}

/// A row for each value of a mean, each bin of a histogram and each share.
pub(crate) fn means(results: &[MeanResult]) -> Csv {
    let figures = |heading, estimate: &MeanEstimate| {
        vec![
            (heading, cell(estimate.mean)),
            ("standard_error", float(estimate.standard_error)),
            ("reliable", estimate.is_reliable().to_string()),
            ("exact", estimate.is_exact().to_string()),
            ("total", cell(estimate.total)),
            ("total_error", cell(estimate.total_error)),
        ]
    };
    with_header(results.iter().flat_map(|result| {
        let means = result.means();
        let rows: Vec<_> = match result {
            MeanResult::Shares(shares) => {
                rows_of_shares(shares, 1..=shares.order().pow(2)).collect()
            }
            MeanResult::Histogram(histogram) => {
                let edges = |low: f64, high: f64| {
                    vec![("low", low.to_string()), ("high", high.to_string())]
                };
                histogram
                    .bins()
                    .map(|(low, high, bin)| [edges(low, high), figures("share", bin)].concat())
                    .collect()
            }
            _ => {
                let number = |number: usize| vec![("number", number.to_string())];
                (1..)
                    .zip(means.estimates())
                    .map(|(place, mean)| [number(place), figures("mean", mean)].concat())
                    .collect()
            }
        };
        let subject = vec![
            ("name", cell(means.name().map(as_text))),
            ("order", cell(means.problem.order())),
            ("class", means.problem.class_name()),
        ];
        rows.into_iter().map(move |row| [subject.clone(), row].concat())
    }))
}
