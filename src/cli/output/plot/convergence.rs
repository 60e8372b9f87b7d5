//! The estimate and its interval as the work grows, beside the published value.

use plotters::prelude::*;

use super::{Area, Axis, COLOURS, Drawn, PALE, chart, legend, power_of_ten, span, swatch};
use crate::ops::Published;
use crate::ops::{Findings, SamplerFindings};
use crate::stats::{Summary, Wide, Work};
use crate::store::Ledger;

/// The plot starts where a sampler had done one part in this many of its work. Earlier intervals
/// would dwarf the last.
const WORK_IN_VIEW: f64 = 500.0;

struct Point {
    log_seconds: f64,
    /// The interval's low end, the estimate and the high end, in the axis's unit.
    values: [f64; 3],
}

/// All the seeds together, each cut at the same doubling length.
fn history(
    SamplerFindings { name, origin, .. }: &SamplerFindings,
    ledger: &Ledger,
    unit: Wide,
) -> Vec<Point> {
    let longest = ledger.heads(name).map(|head| head.1.trials()).fold(1, u64::max);
    let lengths = (0..=longest.ilog2()).map(|power| 1 << power).chain([longest]);
    let points = lengths.filter_map(|length| {
        let records =
            ledger.streams(name).filter_map(|(_, all)| all.iter().rfind(|r| r.trials() <= length));
        let summary =
            Summary::new(&records.map(|record| &record.work).sum::<Work>(), origin.calibration());
        let [low, high] = summary.interval95()?;
        let values = [low, summary.estimate?, high].map(|value| value.ratio(unit));
        Some(Point { log_seconds: summary.costed_seconds.max(1e-9).log10(), values })
    });
    let mut points: Vec<Point> = points.collect();
    let from = points.last().map_or(0.0, |last| last.log_seconds - WORK_IN_VIEW.log10());
    points.retain(|point| point.log_seconds >= from);
    points
}

pub(super) fn draw(area: &Area, findings: &Findings, ledger: &Ledger) -> Drawn {
    let published = Published::of(&findings.problem);
    let typical = published.map(|published| published.value()).or(findings.summary.estimate);
    let power = typical.map_or(0, |value| value.log10().floor().max(0.0) as u32);
    let unit = Wide::from_decimal(1, power);
    let histories: Vec<_> =
        findings.samplers.iter().map(|found| history(found, ledger, unit)).collect();

    let level = published.map(|published| published.value().ratio(unit));
    let heights = span(histories.iter().flatten().flat_map(|point| point.values).chain(level));
    let margin =
        ((heights.end - heights.start) * 0.08).max(if heights.is_empty() { 0.1 } else { 1e-11 });
    let (bottom, top) = (heights.start - margin, heights.end + margin);
    let y = Axis::linear(bottom..top, 0.0);
    let x = Axis::decades(histories.iter().flatten().map(|point| point.log_seconds));
    let across = x.range();

    let seconds = if findings.summary.device_seconds.is_some() {
        "CPU or GPU seconds"
    } else {
        "CPU seconds"
    };
    let title = format!("The count of {}, with 95% intervals", findings.problem);
    let mut chart = chart(
        area,
        &title,
        (x, seconds),
        (y, &format!("count ÷ {}", power_of_ten(power.into()))),
        PALE,
    )?;
    for ((points, found), &colour) in
        histories.iter().zip(&findings.samplers).zip(COLOURS.iter().cycle())
    {
        let edge = |which: usize| points.iter().map(move |p| (p.log_seconds, p.values[which]));
        let band: Vec<_> = edge(0).chain(edge(2).rev()).collect();
        chart.draw_series([Polygon::new(band, colour.mix(0.2))])?;
        let line = LineSeries::new(edge(1), colour.filled().stroke_width(2)).point_size(3);
        chart
            .draw_series(line)?
            .label(format!(
                "{}{}",
                found.name,
                if found.summary.is_approximate() { ", an approximation" } else { "" }
            ))
            .legend(swatch(colour));
    }
    if let Some((published, level)) = published.zip(level) {
        let kind = if published.is_exact() { "exact count" } else { "published estimate" };
        chart
            .draw_series(LineSeries::new([(across.start, level), (across.end, level)], BLACK))?
            .label(format!("{kind} ({})", published.source()))
            .legend(swatch(BLACK));
    }
    legend(&mut chart, SeriesLabelPosition::UpperRight)
}
