//! Costs or variances with their intervals, on a logarithmic axis.

use magicount::{ComparisonRow, RowStatus};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::key::{Mark, above_key};
use super::{Area, Axis, COLOURS, Drawn, FONT, GREY, Measure, PALE, chart};

pub(super) fn draw(area: &Area, mut rows: Vec<&ComparisonRow>, measure: Measure) -> Drawn {
    let intervals = rows.iter().filter_map(|row| measure.logarithms(row));
    let x = Axis::decades(intervals.flatten());
    let across = x.range();
    let height = |index: usize| -(index as f64);

    let x_name = match measure {
        Measure::Cost => format!("{}, lower is better", measure.meaning()),
        Measure::Variance => {
            let variance =
                |row| measure.logarithms(row).map_or(f64::INFINITY, |logarithms| logarithms[1]);
            rows.sort_by(|a, b| variance(a).total_cmp(&variance(b)));
            measure.meaning().into()
        }
    };
    let names =
        rows.iter().enumerate().map(|(index, row)| (height(index), row.method().short_name()));
    let y = Axis::new(height(rows.len()) + 0.4..0.6, names);
    let notes =
        rows.iter().filter_map(|row| Some((Mark::None, BLACK, row.method().note_on_name()?)));
    let area = above_key(area, notes)?;
    let title = format!("{}, with 95% intervals", measure.name());
    let mut chart = chart(&area, &title, (x, &x_name), (y, "random cells"), PALE)?;
    for (index, row) in rows.into_iter().enumerate() {
        let y = height(index);
        let mut note = (across.start, HPos::Left);
        if let Some([low, value, high]) = measure.logarithms(row) {
            let is_measured = row.status() == RowStatus::Measured && !row.is_doubtful();
            let line = COLOURS[usize::from(!is_measured)].stroke_width(2);
            let dot = if is_measured { line.filled() } else { line };
            chart.draw_series([PathElement::new([(low, y), (high, y)], line)])?;
            chart.draw_series(
                [low, high].map(|x| PathElement::new([(x, y - 0.15), (x, y + 0.15)], line)),
            )?;
            chart.draw_series([Circle::new((value, y), 4, dot)])?;
            note = if low + high > across.start + across.end {
                (low, HPos::Right)
            } else {
                (high, HPos::Left)
            };
        }
        if row.status() != RowStatus::Measured || row.is_doubtful() {
            let style = (FONT, 16).into_font().color(&GREY).pos(Pos::new(note.1, VPos::Bottom));
            let shift = if matches!(note.1, HPos::Left) { 10 } else { -10 };
            let words =
                if row.is_doubtful() { "not reliable".into() } else { row.status_in_words() };
            let text = Text::new(words, (shift, -1), style);
            chart.draw_series([EmptyElement::at((note.0, y)) + text])?;
        }
    }
    Ok(())
}
