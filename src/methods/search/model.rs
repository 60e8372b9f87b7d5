//! The sphere model: how many completions a partly filled figure can be expected to have.
//!
//! All arrangements of the m open cells lie on one sphere, of squared radius r². If they were
//! spread evenly over it, those that meet the equations would number
//!
//! ```text
//! h = density(m) · shell(f) · volume · room^(f/2 − 1) / (r²)^(d/2 − 1)
//! ```
//!
//! Here f is the number of free cells, d the sphere's dimension, `room` what the filled cells have
//! left of the squared radius, and `volume` the lattice points in a unit of the free cells' space.

use std::f64::consts::{LN_2, PI};

/// A solution can exist at room 0, so the model is given at least this share of the radius.
pub(super) const MIN_ROOM: f64 = 0.02;

/// The logarithm of the measure of the shell |x|² = 1 in this many dimensions.
fn log_shell(dimensions: usize) -> f64 {
    let half = dimensions as f64 / 2.0;
    half * libm::log(PI) - libm::lgamma(half)
}

/// The model for some number of open cells, of which some are free.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Model {
    /// ln h = `log_scale` + ln volume + `room_power` · ln room − `radius_power` · ln r².
    pub log_scale: f64,
    pub room_power: f64,
    pub radius_power: f64,
}

impl Model {
    pub fn new(open: usize, free: usize, is_paired: bool) -> Self {
        if free == 0 {
            return Self::default();
        }
        // Without pairs the total is fixed, which takes one dimension.
        let (dimensions, extra) = if is_paired {
            (open, open as f64 * LN_2)
        } else {
            (open - 1, libm::log(open as f64) / 2.0)
        };
        Self {
            log_scale: libm::lgamma(open as f64 + 1.0) + extra - log_shell(dimensions)
                + log_shell(free),
            room_power: free as f64 / 2.0 - 1.0,
            radius_power: dimensions as f64 / 2.0 - 1.0,
        }
    }

    /// ln h − ln volume for a typical node, in which each open cell and each free one contributes
    /// `mean_square` to the squared radius.
    pub fn typical(open: usize, free: usize, is_paired: bool, mean_square: f64) -> f64 {
        let model = Self::new(open, free, is_paired);
        let log_of = |cells: usize| libm::log(cells.max(1) as f64 * mean_square);
        model.log_scale + model.room_power * log_of(free) - model.radius_power * log_of(open)
    }
}
