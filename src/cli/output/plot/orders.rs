//! Many results at a glance: the count of each order above, and its relative error below.

use plotters::prelude::*;

use super::{Area, Axis, COLOURS, Drawn, GREY, PALE, chart, legend, span, swatch};
use crate::figure::Class;
use crate::ops::Findings;
use crate::ops::Published;
use crate::stats::Summary;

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
        results.iter().filter_map(|found| found.problem.class()).collect();
    classes.sort();
    classes.dedup();
    let points = |class: Class, height: &dyn Fn(&Findings) -> Option<f64>| {
        let own = results.iter().filter(|found| found.problem.class() == Some(class));
        own.filter_map(|found| {
            Some((found.problem.order()? as f64, height(found).filter(|y| y.is_finite())?))
        })
        .collect()
    };
    let curves = classes.into_iter().map(|class| Curves {
        class,
        unbiased: points(class, &|found| height(&found.unbiased()?)),
        series: points(class, &|found| height(&found.series()?.summary)),
        published: points(class, &published),
    });
    curves.collect()
}

pub(super) fn draw(area: &Area, results: &[&Findings]) -> Drawn {
    let orders = span(results.iter().filter_map(|found| Some(found.problem.order()? as f64)));
    let is_wide = orders.end > MAX_LINEAR_ORDER;
    let scaled = |value: f64| if is_wide { value.log10() } else { value };
    let across = || match is_wide {
        true => Axis::new(
            scaled(orders.start) - 0.1..scaled(orders.end) + 0.1,
            [3, 5, 10, 20, 50, 100, 200, 500, 1000].map(|n| (scaled(n.into()), n.to_string())),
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
            Published::of(&found.problem)
                .map(|published| published.standard_error().ratio(published.value()).log10())
        },
    );
    let heights = |all: &[Curves]| -> Vec<f64> {
        all.iter()
            .flat_map(|c| c.unbiased.iter().chain(&c.series).chain(&c.published))
            .map(|point| point.1)
            .collect()
    };
    let digits = match is_wide {
        true => Axis::decades(heights(&counts)),
        false => Axis::linear(0.0..span(heights(&counts)).end * 1.05 + 1.0, 1.0),
    };
    let panels = [
        (
            "The count at each order",
            (digits, "log₁₀ of the count"),
            SeriesLabelPosition::UpperLeft,
            &counts,
        ),
        (
            "Precision reached at each order",
            (Axis::decades(heights(&errors)), "relative error"),
            if is_wide { SeriesLabelPosition::UpperRight } else { SeriesLabelPosition::LowerRight },
            &errors,
        ),
    ];
    for (number, (area, (title, y, corner, all))) in
        area.split_evenly((2, 1)).iter().zip(panels).enumerate()
    {
        let mut chart = chart(area, title, (across(), "order"), y, PALE)?;
        for Curves { class, unbiased, series, published } in all {
            let colour = COLOURS[*class as usize % COLOURS.len()];
            let placed = |points: &[(f64, f64)]| {
                Vec::from_iter(points.iter().map(|&(order, y)| (scaled(order), y)))
            };
            let line = chart.draw_series(
                LineSeries::new(placed(unbiased), colour.filled().stroke_width(2)).point_size(3),
            )?;
            if number == 0 {
                line.label(class.to_string()).legend(swatch(colour));
            }
            chart.draw_series(
                placed(series).into_iter().map(|point| Circle::new(point, 4, colour)),
            )?;
            chart.draw_series(
                placed(published)
                    .into_iter()
                    .map(|point| Cross::new(point, 5, colour.stroke_width(2))),
            )?;
        }
        // The marks mean the same in every colour, and each has its line in the legend if it is used.
        let uses = |points: fn(&Curves) -> &Vec<(f64, f64)>| {
            all.iter().any(|curves| !points(curves).is_empty())
        };
        let nothing = || Vec::<Circle<(f64, f64), i32>>::new();
        if uses(|curves| &curves.unbiased) {
            chart
                .draw_series(nothing())?
                .label("unbiased")
                .legend(|(x, y)| Circle::new((x + 10, y), 3, GREY.filled()));
        }
        if uses(|curves| &curves.series) {
            chart
                .draw_series(nothing())?
                .label("series, an approximation")
                .legend(|(x, y)| Circle::new((x + 10, y), 4, GREY));
        }
        if uses(|curves| &curves.published) {
            chart
                .draw_series(nothing())?
                .label("published")
                .legend(|(x, y)| Cross::new((x + 10, y), 5, GREY.stroke_width(2)));
        }
        legend(&mut chart, corner)?;
    }
    Ok(())
}
