//! The key to a plot's marks. It has a strip of its own, so that it never covers any data.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{Area, Drawn, FONT};

pub(super) const HEIGHT: u32 = 36;

#[derive(Clone, Copy)]
pub(super) enum Mark {
    Line,
    Band,
    Dot,
    Ring,
    Cross,
    None,
}

/// Draws the key along the foot of an area, and returns the rest of the area.
pub(super) fn above_key<'a>(
    area: &Area<'a>,
    entries: impl IntoIterator<Item = (Mark, RGBColor, String)>,
) -> Drawn<Area<'a>> {
    const LEFT: i32 = 70;
    const LINE: i32 = 24;
    let (width, height) = area.dim_in_pixel();
    let (mut x, mut y, mut placed) = (LEFT, LINE / 2, Vec::new());
    for entry in entries {
        let length = 40 + 8 * entry.2.chars().count() as i32;
        if x > LEFT && x + length > width as i32 {
            (x, y) = (LEFT, y + LINE);
        }
        placed.push((x, y, entry));
        x += length;
    }
    let (rest, strip) = area.split_vertically(height as i32 - y - LINE);
    for (x, y, (mark, colour, label)) in placed {
        let middle = (x + 10, y);
        match mark {
            Mark::Line => {
                strip.draw(&PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2)))
            }
            Mark::Band => {
                strip.draw(&Rectangle::new([(x, y - 6), (x + 20, y + 6)], colour.mix(0.2).filled()))
            }
            Mark::Dot => strip.draw(&Circle::new(middle, 3, colour.filled())),
            Mark::Ring => strip.draw(&Circle::new(middle, 4, colour)),
            Mark::Cross => strip.draw(&Cross::new(middle, 4, colour.stroke_width(2))),
            Mark::None => Ok(()),
        }?;
        let style = TextStyle::from((FONT, 17)).pos(Pos::new(HPos::Left, VPos::Center));
        strip.draw_text(&label, &style, (x + 26, y))?;
    }
    Ok(rest)
}
