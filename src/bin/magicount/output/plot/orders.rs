//! Many results at a glance: the count at each order on the left, and its relative error on the
//! right. Each class has its own row, since on these scales magic and semi-magic squares would
//! coincide.

use magicount::{Class, Findings, Published, Summary};
use plotters::prelude::*;

use super::key::{self, Mark, above_key};
use super::{Area, Axis, COLOURS, Drawn, PALE, chart, span};

/// Past this order both axes of the counts are logarithmic, or the small orders would vanish.
const MAX_LINEAR_ORDER: f64 = 64.0;

/// One class's points in a panel, each as its order and a height.
struct Curves {
    class: Class,
    unbiased: Vec<(f64, f64)>,
    series: Vec<(f64, f64)>,
    published: Vec<(f64, f64)>,
}

fn curves(
    results: &[&Findings],
    height: impl Fn(&Summary) -> Option<f64>,
    published: fn(&Findings) -> Option<f64>,
) -> Vec<Curves> {
    let mut classes: Vec<Class> =
        results.iter().filter_map(|found| found.problem().class()).collect();
    classes.sort();
    classes.dedup();
    let points = |class: Class, height: &dyn Fn(&Findings) -> Option<f64>| {
        let own = results.iter().filter(|found| found.problem().class() == Some(class));
        own.filter_map(|found| {
            Some((found.problem().order()? as f64, height(found).filter(|y| y.is_finite())?))
        })
        .collect()
    };
    let curves = classes.into_iter().map(|class| Curves {
        class,
        unbiased: points(class, &|found| height(&found.unbiased()?)),
        series: points(class, &|found| height(found.series()?.summary())),
        published: points(class, &published),
    });
    curves.collect()
}

pub(super) fn svg(results: &[&Findings]) -> String {
    let classes = curves(results, |_| None, |_| None).len() as u32;
    super::svg((900, 290 * classes + key::HEIGHT), |area| draw(area, results))
}

fn draw(area: &Area, results: &[&Findings]) -> Drawn {
    let orders = span(results.iter().filter_map(|found| Some(found.problem().order()? as f64)));
    let is_wide = orders.end > MAX_LINEAR_ORDER;
    let scaled = |value: f64| if is_wide { value.log10() } else { value };
    let across = || match is_wide {
        true => Axis::new(
            scaled(orders.start) - 0.1..scaled(orders.end) + 0.1,
            [3, 10, 30, 100, 300, 1000].map(|n| (scaled(n.into()), n.to_string())),
        ),
        false => Axis::linear(orders.start - 1.0..orders.end + 1.0, 1.0),
    };
    let counts = curves(
        results,
        |summary| Some(summary.estimate?.log10()).filter(|&log| log >= 0.5 || !is_wide).map(scaled),
        |_| None,
    );
    let errors = curves(
        results,
        |summary| Some(summary.relative_error()?.log10()),
        |found| {
            Published::of(found.problem())
                .map(|published| published.standard_error().ratio(published.value()).log10())
        },
    );
    let heights = |all: &[Curves]| -> Vec<f64> {
        all.iter()
            .flat_map(|c| c.unbiased.iter().chain(&c.series).chain(&c.published))
            .map(|point| point.1)
            .collect()
    };
    let digits = || match is_wide {
        true => Axis::decades(heights(&counts)),
        false => Axis::linear(0.0..span(heights(&counts)).end * 1.05 + 1.0, 1.0),
    };
    let uses = |points: fn(&Curves) -> &Vec<(f64, f64)>| {
        counts.iter().chain(&errors).any(|curves| !points(curves).is_empty())
    };
    let key = [
        uses(|curves| &curves.unbiased)
            .then(|| (Mark::Dot, COLOURS[0], "unbiased or exact".into())),
        uses(|curves| &curves.series)
            .then(|| (Mark::Ring, COLOURS[1], "series, an approximation".into())),
        uses(|curves| &curves.published).then(|| (Mark::Cross, BLACK, "published".into())),
    ];
    let panels = counts.iter().zip(&errors).flat_map(|(count, error)| {
        [
            (count, "count", (digits(), "log₁₀ of the count")),
            (error, "precision", (Axis::decades(heights(&errors)), "relative error")),
        ]
    });
    let areas = above_key(area, key.into_iter().flatten())?.split_evenly((counts.len(), 2));
    for (area, (Curves { class, unbiased, series, published }, title, y)) in
        areas.iter().zip(panels)
    {
        let mut chart = chart(area, &format!("{class}: {title}"), (across(), "order"), y, PALE)?;
        let placed = |&(order, y): &(f64, f64)| (scaled(order), y);
        chart.draw_series(series.iter().map(|point| Circle::new(placed(point), 4, COLOURS[1])))?;
        chart.draw_series(published.iter().map(|point| Cross::new(placed(point), 3, BLACK)))?;
        chart.draw_series(
            unbiased.iter().map(|point| Circle::new(placed(point), 2, COLOURS[0].filled())),
        )?;
    }
    Ok(())
}
