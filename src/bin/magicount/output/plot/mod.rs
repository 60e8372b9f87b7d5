//! Plots as SVG. Logarithms are taken before drawing, so counts of any size fit.

mod convergence;
mod costs;
mod heat_map;
mod histogram;
mod key;
mod orders;
mod panel;
mod seeds;
mod shares;
mod tiles;

use std::ops::Range;

use clap::ValueEnum;
use magicount::{Comparison, ComparisonRow, MeanResult, Report, Shares, Wide};
use panel::Panel;
use plotters::coord::Shift;
use plotters::coord::combinators::WithKeyPoints;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<std::io::Error>>;
type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<Axis, Axis>>;

const FONT: &str = "Helvetica, Arial, sans-serif";
const GREY: RGBColor = RGBColor(110, 110, 110);
const PALE: RGBColor = RGBColor(228, 228, 228);

/// Four of Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 4] =
    [RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(0, 158, 115), RGBColor(204, 121, 167)];

/// More problems than this get one overview, in place of a panel for each sampler.
const MAX_PROBLEMS: usize = 4;

fn svg(size: (u32, u32), draw: impl FnOnce(&Area) -> Drawn) -> String {
    let mut text = String::new();
    {
        let area = SVGBackend::with_string(&mut text, size).into_drawing_area();
        let drawn = area.fill(&WHITE).and_then(|()| draw(&area)).and_then(|()| area.present());
        drawn.expect("drawing into memory");
    }
    text
}

/// What a plot of a report shows.
#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum View {
    /// The estimate as the work grows
    Convergence,
    /// The interval of each seed
    Seeds,
}

pub(crate) fn report(report: &Report, view: Option<View>) -> String {
    let results = report.results();
    let squares: Vec<_> =
        results.iter().filter(|found| found.problem().order().is_some()).collect();
    if view.is_none() && squares.len() > MAX_PROBLEMS {
        return orders::svg(&squares);
    }
    let panels = Vec::from_iter(
        results.iter().flat_map(|findings| Panel::all(findings, matches!(view, Some(View::Seeds)))),
    );
    let mut histograms = Vec::new();
    for result in report.means() {
        match result {
            MeanResult::Histogram(histogram) => histograms.push(histogram),
            MeanResult::Shares(only) if panels.len() + report.means().len() == 1 => {
                return shares(only, 1);
            }
            _ => {}
        }
    }
    let rows = (panels.len() + histograms.len()).max(1);
    svg((900, 440 * rows as u32), |area| {
        let mut areas = area.split_evenly((rows, 1)).into_iter();
        panels.iter().zip(&mut areas).try_for_each(|(panel, area)| match view {
            Some(View::Seeds) => seeds::draw(&area, panel),
            _ => convergence::draw(&area, panel, report),
        })?;
        areas.zip(histograms).try_for_each(|(area, histogram)| histogram::draw(&area, histogram))
    })
}

/// What a plot of a comparison shows.
#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Measure {
    /// (relative error)² × CPU seconds
    Cost,
    /// The variance of one trial
    Variance,
}

impl Measure {
    fn name(self) -> &'static str {
        match self {
            Self::Cost => "Cost",
            Self::Variance => "Variance",
        }
    }

    fn meaning(self) -> &'static str {
        match self {
            Self::Cost => "cost: (relative error)² × CPU seconds",
            Self::Variance => "variance of one trial",
        }
    }

    /// The logarithms of the low end of a row's 95% interval, of its value, and of the high end.
    fn logarithms(self, row: &ComparisonRow) -> Option<[f64; 3]> {
        let (value, [low, high]) = match self {
            Self::Cost => row.cost().zip(row.cost_interval95())?,
            Self::Variance => {
                (row.variance()?.to_f64(), row.variance_interval95()?.map(Wide::to_f64))
            }
        };
        Some([low, value, high].map(f64::log10))
    }
}

pub(crate) fn comparison(comparison: &Comparison, measure: Measure) -> String {
    let rows =
        comparison.rows().iter().filter(|row| !comparison.is_survey || row.summary().trials > 0);
    let rows = Vec::from_iter(rows);
    let map_height = if comparison.is_survey { 760 } else { 0 };
    svg((900, map_height + 186 + 36 * rows.len() as u32), |area| {
        let (map, list) = area.split_vertically(map_height);
        if comparison.is_survey {
            heat_map::draw(&map, comparison, measure)?;
        }
        costs::draw(&list, rows, measure)
    })
}

pub(crate) fn shares(shares: &Shares, value: usize) -> String {
    svg((860, 940), |area| shares::draw(area, shares, value))
}

/// An axis with ticks of our choosing.
struct Axis {
    coordinate: WithKeyPoints<RangedCoordf64>,
    ticks: Vec<(f64, String)>,
}

impl Axis {
    fn new(range: Range<f64>, ticks: impl IntoIterator<Item = (f64, String)>) -> Self {
        let (low, high) = (range.start.min(range.end), range.start.max(range.end));
        let ticks: Vec<_> =
            ticks.into_iter().filter(|tick| (low..=high).contains(&tick.0)).collect();
        Self { coordinate: range.with_key_points(ticks.iter().map(|tick| tick.0).collect()), ticks }
    }

    /// For logarithms, between the whole decades around them.
    fn decades(logarithms: impl IntoIterator<Item = f64>) -> Self {
        let Range { start, end } = span(logarithms);
        let (first, last) = (start.floor() as i32, end.floor() as i32 + 1);
        let powers = (first..=last).step_by(((last - first) as usize).div_ceil(12));
        Self::new(
            first.into()..last.into(),
            powers.map(|power| (power.into(), power_of_ten(power.into()))),
        )
    }

    /// For logarithms. Over a few decades it has ticks at 2 and 5 times each too.
    fn around_decades(Range { start, end }: Range<f64>) -> Self {
        let digits: &[f64] = if end - start > 3.0 { &[1.0] } else { &[1.0, 2.0, 5.0] };
        let ticks = (start as i32 - 2..=end as i32 + 1).flat_map(|power| {
            digits.iter().map(move |digit| {
                let value = digit * 10f64.powi(power);
                (value.log10(), format!("{value:.*}", (-power).max(0) as usize))
            })
        });
        Self::new(start - 0.1..end + 0.1, ticks)
    }

    /// With about eight ticks at round numbers no closer than `min_step`, and the decimals that
    /// tell them apart.
    fn linear(range: Range<f64>, min_step: f64) -> Self {
        let rough_step = ((range.end - range.start) / 10.0).max(min_step);
        let power = rough_step.log10().floor() as i32;
        let steps = [(1.0, power), (2.0, power), (5.0, power), (1.0, power + 1)]
            .map(|(digit, power)| (digit * 10f64.powi(power), power));
        let (step, power) = steps.into_iter().find(|step| step.0 >= rough_step).unwrap_or(steps[3]);
        let (first, decimals) = ((range.start / step).ceil(), (-power).max(0) as usize);
        let ticks = (0..=10).map(|number| (first + f64::from(number)) * step + 0.0);
        Self::new(range, ticks.map(|tick| (tick, format!("{tick:.decimals$}"))))
    }

    fn integers(range: Range<f64>) -> Self {
        Self::new(range, (0..100).map(|tick| (f64::from(tick), tick.to_string())))
    }
}

impl Ranged for Axis {
    type FormatOption = plotters::coord::ranged1d::NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, limit: (i32, i32)) -> i32 {
        self.coordinate.map(value, limit)
    }

    fn key_points<Hint: plotters::coord::ranged1d::KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        self.coordinate.key_points(hint)
    }

    fn range(&self) -> Range<f64> {
        self.coordinate.range()
    }
}

impl plotters::coord::ranged1d::ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        self.ticks
            .iter()
            .find(|tick| tick.0 == *value)
            .map(|tick| tick.1.clone())
            .unwrap_or_default()
    }
}

/// From the least to the greatest, or 0..0 of nothing.
fn span(values: impl IntoIterator<Item = f64>) -> Range<f64> {
    let finite = values.into_iter().filter(|value| value.is_finite()).map(|value| value..value);
    finite.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0.0..0.0)
}

fn power_of_ten(power: i64) -> String {
    let raise =
        |c: char| c.to_digit(10).and_then(|d| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(d as usize)).unwrap_or('⁻');
    format!("10{}", power.to_string().chars().map(raise).collect::<String>())
}

/// A titled chart with labelled axes and a light grid.
fn chart<'a, 'b>(
    area: &'a Area<'b>,
    title: &str,
    (x, x_name): (Axis, &str),
    (y, y_name): (Axis, &str),
    grid: RGBColor,
) -> Drawn<Chart<'a, 'b>> {
    let widest = y.ticks.iter().map(|tick| tick.1.chars().count()).fold(0, usize::max);
    let mut chart = ChartBuilder::on(area)
        .caption(title, (FONT, 22))
        .margin(18)
        .margin_right(28)
        .x_label_area_size(52)
        .y_label_area_size(42 + 8 * widest as u32)
        .build_cartesian_2d(x, y)?;
    let mut mesh = chart.configure_mesh();
    mesh.bold_line_style(grid).label_style((FONT, 17)).axis_desc_style((FONT, 18));
    mesh.x_desc(x_name).y_desc(y_name).draw()?;
    Ok(chart)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(2000) })]

        #[test]
        fn each_tick_has_a_label_of_its_own_that_reads_as_its_place(start in 0.0..10.0f64, power in -11.0..4.0f64) {
            let length = 10f64.powf(power);
            let ticks = Axis::linear(start..start + length, 0.0).ticks;
            prop_assert!(ticks.len() >= 3 && ticks.windows(2).all(|pair| pair[0].1 != pair[1].1));
            prop_assert!(ticks.iter().all(|(place, label)| (label.parse::<f64>().unwrap() - place).abs() < length / 500.0));
        }
    }
}
