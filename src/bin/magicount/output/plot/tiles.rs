//! The coloured tiles of a heat map.

use plotters::prelude::*;

/// Viridis, from bright at 0 to dark at 1.
pub(super) fn colour(share: f64) -> RGBColor {
    const STOPS: [[f64; 3]; 5] =
        [[253., 231., 37.], [94., 201., 98.], [33., 145., 140.], [59., 82., 139.], [68., 1., 84.]];
    let place = share.clamp(0.0, 0.9999) * 4.0;
    let (from, to) = (STOPS[place as usize], STOPS[place as usize + 1]);
    let [r, g, b] = [0, 1, 2].map(|i| (from[i] + (to[i] - from[i]) * place.fract()) as u8);
    RGBColor(r, g, b)
}

pub(super) fn tile((x, y): (f64, f64), style: ShapeStyle) -> Rectangle<(f64, f64)> {
    Rectangle::new([(x - 0.5, y - 0.5), (x + 0.5, y + 0.5)], style)
}

/// Black or white, whichever shows on this background.
pub(super) fn ink_on(background: RGBColor) -> RGBColor {
    if background.1 < 120 { WHITE } else { BLACK }
}
