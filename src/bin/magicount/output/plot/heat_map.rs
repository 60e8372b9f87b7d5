//! A survey: the cost or the variance of every range, by its first and last random cell.

use magicount::{CellSchedule, Comparison, RowStatus};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::tiles::{colour, ink_on, tile};
use super::{Area, Axis, Chart, Drawn, FONT, Measure, PALE, chart, power_of_ten};

/// The labels of the colour scale, less one.
const STEPS: i32 = 6;

const OUTLINE: RGBColor = RGBColor(213, 40, 0);

/// Crosses a tile out, in a colour that shows on this background.
fn cross((x, y): (f64, f64), background: RGBColor) -> [PathElement<(f64, f64)>; 2] {
    let line = |rise: f64| {
        PathElement::new([(x - 0.4, y - rise), (x + 0.4, y + rise)], ink_on(background).mix(0.6))
    };
    [line(0.4), line(-0.4)]
}

fn caption(chart: &mut Chart, place: (f64, f64), text: &str) -> Drawn {
    let style = TextStyle::from((FONT, 17)).pos(Pos::new(HPos::Left, VPos::Center));
    chart.draw_series([Text::new(text.to_owned(), place, style)]).map(drop)
}

pub(super) fn draw(area: &Area, comparison: &Comparison, measure: Measure) -> Drawn {
    let cells = || Axis::integers(1.5..23.5);
    let title = &format!("{} of Trump's method for each range of random cells", measure.name());
    // Costs span only so many decades from the lowest that the good ranges differ.
    let decades_in_step = match measure {
        Measure::Cost => 1,
        Measure::Variance => 4,
    };
    let mut chart =
        chart(area, title, (cells(), "last random cell"), (cells(), "first random cell"), WHITE)?;
    let logarithm = |row| Some(measure.logarithms(row)?[1]);
    let lowest =
        comparison.rows().iter().filter_map(logarithm).reduce(f64::min).unwrap_or(0.0).floor();
    // The measured rows come first in the comparison, and are drawn last so that their outlines
    // show.
    for row in comparison.rows().iter().rev() {
        let Some((first, last)) = row.method().schedule().map(CellSchedule::ends) else { continue };
        let place = (last.into(), first.into());
        let fill = logarithm(row)
            .map_or(PALE, |log| colour((log - lowest) / f64::from(STEPS * decades_in_step)));
        chart.draw_series([tile(place, fill.filled())])?;
        if row.is_impractical() {
            chart.draw_series(cross(place, fill))?;
        }
        if row.status() == RowStatus::Measured {
            chart.draw_series([tile(place, OUTLINE.stroke_width(2))])?;
        }
    }

    // The key stands in the empty corner, above the diagonal.
    caption(&mut chart, (2.5, 22.6), measure.meaning())?;
    let along = |share: f64| 2.5 + 9.0 * share;
    chart.draw_series((0..90).map(|step| f64::from(step) / 90.0).map(|share| {
        Rectangle::new(
            [(along(share), 21.2), (along(share + 1.0 / 90.0), 22.0)],
            colour(share).filled(),
        )
    }))?;
    for step in 0..=STEPS {
        let label = power_of_ten(lowest as i64 + i64::from(step * decades_in_step));
        let label = if step == STEPS { format!("≥ {label}") } else { label };
        let style = TextStyle::from((FONT, 16)).pos(Pos::new(HPos::Center, VPos::Center));
        chart.draw_series([Text::new(
            label,
            (along(f64::from(step) / f64::from(STEPS)), 20.65),
            style,
        )])?;
    }
    chart.draw_series([
        tile((3.0, 19.0), OUTLINE.stroke_width(2)),
        tile((3.0, 17.7), PALE.filled()),
    ])?;
    chart.draw_series(cross((3.0, 16.4), WHITE))?;
    caption(&mut chart, (3.8, 19.0), "measured; the others are predicted")?;
    caption(&mut chart, (3.8, 17.7), "variance out of reach")?;
    caption(&mut chart, (3.8, 16.4), "too slow: over a CPU hour for an error bar")
}
