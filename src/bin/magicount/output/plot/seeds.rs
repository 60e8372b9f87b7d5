//! The 95% interval of each seed, over the band of all the seeds together.

use plotters::prelude::*;

use super::key::{Mark, above_key};
use super::{Area, Axis, COLOURS, Drawn, Panel};

/// More seeds than this are evenly thinned out, since their lines would merge.
const MAX_SEEDS: usize = 400;

pub(super) fn draw(area: &Area, panel: &Panel) -> Drawn {
    let sampler = panel.samplers.first();
    let all = sampler.map_or(0, |found| found.seeds().len());
    let stride = all.div_ceil(MAX_SEEDS).max(1);
    let seeds = Vec::from_iter(sampler.into_iter().flat_map(|found| found.seeds()).step_by(stride));
    let in_units = |ends: [_; 2]| ends.map(|end| panel.height(end));
    let intervals = seeds.iter().filter_map(|(_, summary)| summary.interval95().map(in_units));

    let labels = seeds.iter().enumerate().map(|(x, (seed, _))| (x as f64, seed.to_string()));
    let across = -0.6..seeds.len() as f64 - 0.4;
    let name = if stride == 1 { "seed".into() } else { format!("seed, showing one in {stride}") };
    let key = [(Mark::Dot, COLOURS[1], "one seed".into())].into_iter().chain(panel.key());
    let area = above_key(area, key)?;
    let mut chart =
        panel.chart(&area, (Axis::new(across.clone(), labels), &name), intervals.flatten())?;

    let together = sampler.and_then(|found| found.summary().interval95()).map(in_units);
    chart.draw_series(together.map(|[low, high]| {
        Rectangle::new([(across.start, low), (across.end, high)], COLOURS[0].mix(0.2).filled())
    }))?;
    for (x, (_, summary)) in seeds.iter().enumerate().map(|(x, seed)| (x as f64, seed)) {
        let line = summary.interval95().map(in_units).map(|ends| ends.map(|y| (x, y)));
        chart.draw_series(line.map(|line| PathElement::new(line, COLOURS[1])))?;
        let dot = summary.estimate.map(|estimate| (x, panel.height(estimate)));
        chart.draw_series(dot.map(|dot| Circle::new(dot, 3, COLOURS[1].filled())))?;
    }
    Ok(())
}
