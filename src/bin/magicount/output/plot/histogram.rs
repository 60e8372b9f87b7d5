//! The share of each bin, with its error bar.

use magicount::Histogram;
use magicount::text::words::as_typed;
use plotters::prelude::*;

use super::key::{Mark, above_key};
use super::{Area, Axis, COLOURS, Drawn, PALE, chart, span};

/// Shares that differ by more than this factor get a logarithmic axis.
const MAX_LINEAR_RATIO: f64 = 100.0;

/// The axis of the values. A bin with an infinite edge gets a strip at its end.
fn across(histogram: &Histogram) -> Axis {
    let edges = histogram.edges();
    let finite = span(edges.iter().copied());
    let strip = if finite.is_empty() {
        finite.start.abs().max(1.0)
    } else {
        (finite.end - finite.start) / 8.0
    };
    let are_whole = edges.iter().all(|edge| edge.is_infinite() || edge.fract() == 0.0)
        || histogram.has_whole_bins();
    let mut axis = match finite.is_empty() {
        true => Axis::new(finite.clone(), [(finite.start, as_typed(finite.start))]),
        false => Axis::linear(finite.clone(), if are_whole { 1.0 } else { 0.0 }),
    };
    if edges.contains(&f64::NEG_INFINITY) {
        axis = axis.extended(finite.start - strip, "−∞");
    }
    if edges.contains(&f64::INFINITY) {
        axis = axis.extended(finite.end + strip, "∞");
    }
    axis
}

pub(super) fn draw(area: &Area, histogram: &Histogram) -> Drawn {
    let means = histogram.means();
    let bins = Vec::from_iter(histogram.bins().filter_map(|(low, high, share)| {
        let percentage = share.mean.filter(|&mean| mean > 0.0)? * 100.0;
        let ends = share.interval95().filter(|_| !share.is_exact());
        let ends = ends.map(|ends| ends.map(|end| end.max(0.0) * 100.0));
        Some(([low, high], percentage, ends, COLOURS[usize::from(!share.is_reliable())]))
    }));
    let percentages = span(bins.iter().map(|bin| bin.1));
    let top = bins.iter().filter_map(|bin| Some(bin.2?[1])).fold(percentages.end, f64::max);
    let is_logarithmic = percentages.end > MAX_LINEAR_RATIO * percentages.start;
    let y = match is_logarithmic {
        true => Axis::decades([percentages.start / 2.0, top].map(f64::log10)),
        false => Axis::linear(0.0..if top > 0.0 { top * 1.05 } else { 1.0 }, 0.0),
    };
    let x = across(histogram);
    let (width, foot) = (x.range(), y.range().start);
    let height =
        |percentage: f64| if is_logarithmic { percentage.log10().max(foot) } else { percentage };

    let key = [
        (Mark::Band, COLOURS[0], "share of a bin".into()),
        (Mark::Band, COLOURS[1], "too rare for a reliable error bar".into()),
        (Mark::Line, BLACK, "95% interval".into()),
    ];
    let area = above_key(area, key)?;
    let condition = if means.has_condition { " that meet the condition" } else { "" };
    let title = format!("The distribution over the {}{condition}", means.problem);
    let mut chart =
        chart(&area, &title, (x, means.name().unwrap_or("value")), (y, "percentage"), PALE)?;
    for (edges, percentage, ends, colour) in bins {
        let [low, high] = edges.map(|edge| edge.clamp(width.start, width.end));
        let corners = [(low, foot), (high, height(percentage))];
        chart.draw_series([Rectangle::new(corners, colour.mix(0.35).filled())])?;
        let line = ends.map(|ends| ends.map(|end| (low.midpoint(high), height(end))));
        chart.draw_series(line.map(|line| PathElement::new(line, BLACK)))?;
    }
    Ok(())
}
