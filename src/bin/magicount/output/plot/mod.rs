//! Plots as SVG. Logarithms are taken before drawing, so counts of any size fit.

mod axis;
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

use axis::{Axis, DIGIT_WIDTH, power_of_ten, span};
use clap::ValueEnum;
use magicount::text::words::printable;
use magicount::{Comparison, ComparisonRow, MeanResult, Report, Shares, Wide};
use panel::Panel;
use plotters::coord::Shift;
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

/// A titled chart with labelled axes and a light grid.
fn chart<'a, 'b>(
    area: &'a Area<'b>,
    title: &str,
    (x, x_name): (Axis, &str),
    (y, y_name): (Axis, &str),
    grid: RGBColor,
) -> Drawn<Chart<'a, 'b>> {
    const MARGIN: u32 = 18;
    /// What the margins, the title and the labels below take of the height.
    const FRAME: u32 = 115;
    let (width, height) = area.dim_in_pixel();
    let (left, room) = ((42 + 9 * y.widest()).min(width * 2 / 3), DIGIT_WIDTH * (x.widest() + 1));
    let right = (room / 2).max(28);
    let mut chart = ChartBuilder::on(area)
        .caption(printable(title), (FONT, 22))
        .margin(MARGIN)
        .margin_right(right)
        .x_label_area_size(52)
        .y_label_area_size(left)
        .build_cartesian_2d(
            x.thinned(width - MARGIN - left - right, room),
            y.thinned(height - FRAME, 16),
        )?;
    let mut mesh = chart.configure_mesh();
    mesh.bold_line_style(grid).label_style((FONT, 17)).axis_desc_style((FONT, 18));
    mesh.x_desc(printable(x_name)).y_desc(y_name).draw()?;
    Ok(chart)
}
