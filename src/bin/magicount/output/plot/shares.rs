//! A heat map of the share of the squares that have one value in each cell.

use magicount::Shares;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::tiles::{colour, ink_on, tile};
use super::{Area, Axis, Drawn, FONT, PALE, chart, key, span};

/// Past this order a tile has no room for its figure.
const MAX_LABELLED_ORDER: usize = 12;

/// The colours span at least this much of the even share on each side, and five standard errors, so
/// that noise does not look like a pattern.
const MIN_REACH: f64 = 0.02;

pub(super) fn draw(area: &Area, shares: &Shares, value: usize) -> Drawn {
    let order = shares.order();
    let even = 1.0 / (order * order) as f64;
    let of_cells = Vec::from_iter(shares.cells(value).map(|(_, _, share)| share));
    let errors = of_cells.iter().filter_map(|share| share.standard_error);
    let reach = errors.fold(MIN_REACH * even, |reach, error| reach.max(5.0 * error));
    let range = span(
        of_cells
            .iter()
            .filter_map(|share| share.mean)
            .chain([(even - reach).max(0.0), even + reach]),
    );
    let fill = |share: f64| colour((share - range.start) / (range.end - range.start));

    let doubt =
        if of_cells.iter().all(|share| share.is_reliable()) { "" } else { ", not reliable" };
    let title =
        format!("The percentage of {} with {value} in each cell{doubt}", shares.means().problem);
    let (map, scale) = area.split_vertically(area.dim_in_pixel().1 - 2 * key::HEIGHT);
    let (first, last) = (0.5, order as f64 + 0.5);
    let mut chart = chart(
        &map,
        &title,
        (Axis::integers(first..last), "column"),
        (Axis::integers(last..first), "row"),
        WHITE,
    )?;
    let centred = |size| TextStyle::from((FONT, size)).pos(Pos::new(HPos::Center, VPos::Center));
    for (row, column, share) in shares.cells(value) {
        let place = ((column + 1) as f64, (row + 1) as f64);
        let background = share.mean.map_or(PALE, fill);
        chart
            .draw_series([tile(place, background.filled()), tile(place, WHITE.stroke_width(1))])?;
        let (ink, mean) = (ink_on(background), share.mean.filter(|_| order <= MAX_LABELLED_ORDER));
        let label = mean
            .map(|mean| Text::new(format!("{:.3}", 100.0 * mean), place, centred(19).color(&ink)));
        chart.draw_series(label)?;
    }

    const STEPS: i32 = 100;
    let at =
        |step: i32| range.start + (range.end - range.start) * f64::from(step) / f64::from(STEPS);
    let x = |step: i32| 200 + 5 * step;
    for step in 0..STEPS {
        scale.draw(&Rectangle::new([(x(step), 4), (x(step + 1), 28)], fill(at(step)).filled()))?;
    }
    (0..=STEPS).step_by(25).try_for_each(|step| {
        scale.draw_text(&format!("{:.3}%", 100.0 * at(step)), &centred(17), (x(step), 44))
    })
}
