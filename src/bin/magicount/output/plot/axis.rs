//! Axes whose labels all differ, and keep clear of each other.

use std::ops::Range;

use itertools::Itertools;
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::Ranged;

/// The most pixels that a digit of a label takes.
pub(super) const DIGIT_WIDTH: u32 = 11;

/// An axis with ticks of our choosing.
pub(super) struct Axis {
    range: Range<f64>,
    ticks: Vec<(f64, String)>,
}

impl Axis {
    pub fn new(range: Range<f64>, ticks: impl IntoIterator<Item = (f64, String)>) -> Self {
        let (low, high) = (range.start.min(range.end), range.start.max(range.end));
        let inside = ticks.into_iter().filter(|tick| (low..=high).contains(&tick.0));
        Self { range, ticks: inside.dedup_by(|a, b| a.1 == b.1).collect() }
    }

    /// The characters of its longest label.
    pub fn widest(&self) -> u32 {
        self.ticks.iter().map(|tick| tick.1.chars().count() as u32).fold(0, u32::max)
    }

    /// Keeps every k-th tick, with k so that they are `room` pixels apart on an axis of this `length`.
    pub fn thinned(mut self, length: u32, room: u32) -> Self {
        let least = (self.range.end - self.range.start).abs() * f64::from(room) / f64::from(length);
        let fits = |&k: &usize| {
            self.ticks.iter().step_by(k).tuple_windows().all(|(a, b)| (b.0 - a.0).abs() >= least)
        };
        let stride = (1..).find(fits).expect("a single tick fits");
        self.ticks = self.ticks.into_iter().step_by(stride).collect();
        self
    }

    /// Makes room at one end for what lies beyond it, up to a tick with this label.
    pub fn extended(mut self, end: f64, label: &str) -> Self {
        self.range = self.range.start.min(end)..self.range.end.max(end);
        self.ticks.insert(
            if end == self.range.start { 0 } else { self.ticks.len() },
            (end, label.into()),
        );
        self
    }

    /// For logarithms, between the whole decades around them.
    pub fn decades(logarithms: impl IntoIterator<Item = f64>) -> Self {
        let Range { start, end } = span(logarithms);
        let (first, last) = (start.floor() as i32, end.floor() as i32 + 1);
        let powers = (first..=last).step_by(((last - first) as usize).div_ceil(12));
        Self::new(
            first.into()..last.into(),
            powers.map(|power| (power.into(), power_of_ten(power.into()))),
        )
    }

    /// For logarithms. Over a few decades it has ticks at 2 and 5 times each too.
    pub fn around_decades(Range { start, end }: Range<f64>) -> Self {
        let digits: &[f64] = if end - start > 3.0 { &[1.0] } else { &[1.0, 2.0, 5.0] };
        let ticks = (start as i32 - 2..=end as i32 + 1).flat_map(|power| {
            digits.iter().map(move |digit| {
                let value = digit * 10f64.powi(power);
                (value.log10(), format!("{value:.*}", (-power).max(0) as usize))
            })
        });
        Self::new(start - 0.1..end + 0.1, ticks)
    }

    /// With about eight ticks at round numbers no closer than `min_step`, and the decimals that
    /// tell them apart.
    pub fn linear(range: Range<f64>, min_step: f64) -> Self {
        let rough_step = ((range.end - range.start) / 10.0).max(min_step);
        let power = rough_step.log10().floor() as i32;
        let steps = [(1.0, power), (2.0, power), (5.0, power), (1.0, power + 1)]
            .map(|(digit, power)| (digit * 10f64.powi(power), power));
        let (step, power) = steps.into_iter().find(|step| step.0 >= rough_step).unwrap_or(steps[3]);
        let (first, decimals) = ((range.start / step).ceil(), (-power).max(0) as usize);
        let ticks = (0..=10).map(|number| (first + f64::from(number)) * step + 0.0);
        let largest = range.start.abs().max(range.end.abs());
        let digits = (largest.log10().floor() as i32 - power).max(0) as usize;
        let is_plain = format!("{largest:.decimals$}").len() <= digits + 7;
        let label = |tick: f64| {
            if is_plain { format!("{tick:.decimals$}") } else { format!("{tick:.digits$e}") }
        };
        Self::new(range, ticks.map(|tick| (tick, label(tick))))
    }

    pub fn integers(range: Range<f64>) -> Self {
        Self::new(range, (0..100).map(|tick| (f64::from(tick), tick.to_string())))
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, limit: (i32, i32)) -> i32 {
        RangedCoordf64::from(self.range()).map(value, limit)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let are_minor = hint.weight().allow_light_points();
        self.ticks.iter().map(|tick| tick.0).filter(|_| !are_minor).collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        self.ticks
            .iter()
            .find(|tick| tick.0 == *value)
            .map(|tick| tick.1.clone())
            .unwrap_or_default()
    }
}

/// From the least to the greatest, or 0..0 of nothing.
pub(super) fn span(values: impl IntoIterator<Item = f64>) -> Range<f64> {
    let finite = values.into_iter().filter(|value| value.is_finite()).map(|value| value..value);
    finite.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0.0..0.0)
}

pub(super) fn power_of_ten(power: i64) -> String {
    let raise =
        |c: char| c.to_digit(10).and_then(|d| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(d as usize)).unwrap_or('⁻');
    format!("10{}", power.to_string().chars().map(raise).collect::<String>())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(2000) })]

        #[test]
        fn each_tick_has_a_label_of_its_own_that_reads_as_its_place(start in 0.0..10.0f64, power in -11.0..4.0f64) {
            let length = 10f64.powf(power);
            let ticks = Axis::linear(start..start + length, 0.0).ticks;
            prop_assert!(ticks.len() >= 3 && ticks.windows(2).all(|pair| pair[0].1 != pair[1].1));
            prop_assert!(ticks.iter().all(|(place, label)| (label.parse::<f64>().unwrap() - place).abs() < length / 500.0)); }

        #[test]
        fn labels_keep_clear_of_each_other_around_any_value(size in -20.0..300.0f64, narrowness in 0.0..15.0f64) {
            let (start, length) = (10f64.powf(size), 10f64.powf(size - narrowness));
            let axis = Axis::linear(start..start + length, 0.0);
            let room = DIGIT_WIDTH * axis.widest();
            let ticks = axis.thinned(700, room).ticks;
            prop_assert!(!ticks.is_empty() && room < 270);
            for (a, b) in ticks.iter().tuple_windows() {
                prop_assert!(a.1 != b.1 && (b.0 - a.0) / length * 700.0 > 0.8 * f64::from(room));
            }
        }
    }
}
