//! The share of each bin, with its error bar.

use magicount::Histogram;
use magicount::text::words::printable;
use plotters::prelude::*;

use super::key::{Mark, above_key};
use super::{Area, Axis, COLOURS, Drawn, PALE, chart, span};

pub(super) fn draw(area: &Area, histogram: &Histogram) -> Drawn {
    let means = histogram.means();
    let bins = Vec::from_iter(histogram.bins().filter_map(|(low, high, share)| {
        let height = share.mean.filter(|&mean| mean > 0.0)? * 100.0;
        let ends = share.interval95().filter(|_| !share.is_exact());
        let ends = ends.map(|ends| ends.map(|end| end.max(0.0) * 100.0));
        Some((low, high, height, ends, COLOURS[usize::from(!share.is_reliable())]))
    }));
    let top =
        span(bins.iter().map(|&(_, _, height, ends, _)| ends.map_or(height, |[_, top]| top))).end;
    let key = [
        (Mark::Band, COLOURS[0], "share of a bin".into()),
        (Mark::Band, COLOURS[1], "too rare for a reliable error bar".into()),
        (Mark::Line, BLACK, "95% interval".into()),
    ];
    let area = above_key(area, key)?;
    let name = printable(means.name().unwrap_or("value"));
    let condition = if means.has_condition { " that meet the condition" } else { "" };
    let mut chart = chart(
        &area,
        &format!("The distribution over the {}{condition}", means.problem),
        (Axis::linear(span(histogram.edges().iter().copied()), 0.0), &name),
        (Axis::linear(0.0..if top > 0.0 { top * 1.05 } else { 1.0 }, 0.0), "percentage"),
        PALE,
    )?;
    for (low, high, height, ends, colour) in bins {
        chart.draw_series([Rectangle::new(
            [(low, 0.0), (high, height)],
            colour.mix(0.35).filled(),
        )])?;
        let bar = ends.map(|ends| PathElement::new(ends.map(|y| (low.midpoint(high), y)), BLACK));
        chart.draw_series(bar)?;
    }
    Ok(())
}
