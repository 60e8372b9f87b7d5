//! The estimate and its interval as the work grows, beside the published value.

use magicount::{Report, Summary};
use plotters::prelude::*;

use super::key::above_key;
use super::{Area, Axis, COLOURS, Drawn, Panel, span};

/// The plot starts where a sampler had done one part in this many of its work.
const WORK_IN_VIEW: f64 = 200.0;

/// The height of the plot, in units of the final interval. The wide early intervals are cut off.
const INTERVALS_IN_VIEW: f64 = 6.0;

struct Point {
    log_seconds: f64,
    /// The interval's low end, the estimate and the high end, in the axis's unit.
    values: [f64; 3],
}

fn points(history: Vec<Summary>, panel: &Panel) -> Vec<Point> {
    let points = history.into_iter().filter_map(|summary| {
        let [low, high] = summary.interval95()?;
        let values = [low, summary.estimate?, high].map(|value| panel.height(value));
        Some(Point { log_seconds: summary.costed_seconds.max(1e-9).log10(), values })
    });
    let mut points: Vec<Point> = points.collect();
    let from = points.last().map_or(0.0, |last| last.log_seconds - WORK_IN_VIEW.log10());
    points.retain(|point| point.log_seconds >= from);
    points
}

pub(super) fn draw(area: &Area, panel: &Panel, report: &Report) -> Drawn {
    let histories = Vec::from_iter(
        panel.samplers.iter().map(|found| points(report.history(panel.findings, found), panel)),
    );
    let last_points = histories.iter().filter_map(|points| points.last());
    let heights = last_points.flat_map(|Point { values: [low, middle, high], .. }| {
        [low, high].map(|end| (middle + (end - middle) * INTERVALS_IN_VIEW).max(0.0))
    });
    let times = span(histories.iter().flatten().map(|point| point.log_seconds));
    let is_on_gpu = panel.samplers.iter().any(|found| found.summary().device_seconds.is_some());
    let x = (Axis::around_decades(times), if is_on_gpu { "GPU seconds" } else { "CPU seconds" });
    let area = above_key(area, panel.key())?;
    let mut chart = panel.chart(&area, x, heights)?;

    let view = chart.y_range();
    for (points, colour) in histories.iter().zip(COLOURS) {
        let edge =
            |which: usize| points.iter().map(move |point| (point.log_seconds, point.values[which]));
        let band = edge(0).chain(edge(2).rev()).map(|(x, y)| (x, y.clamp(view.start, view.end)));
        chart.draw_series([Polygon::new(Vec::from_iter(band), colour.mix(0.2))])?;
        let line = edge(1).rev().take_while(|(_, y)| view.contains(y));
        chart.draw_series(LineSeries::new(line, colour.filled().stroke_width(2)).point_size(3))?;
    }
    Ok(())
}
