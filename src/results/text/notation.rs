//! Estimates with their errors, as people write them.

use crate::results::Published;
use crate::stats::{MeanEstimate, Summary, Wide};
use crate::text::words::percent;

fn power(text: &str) -> i64 {
    text.rsplit_once('e').and_then(|parts| parts.1.parse().ok()).unwrap_or(0)
}

/// The decimals that show an estimate down to the second digit of its error.
pub(super) fn decimals(mean: Wide, error: Option<Wide>) -> usize {
    let error = error.filter(|error| !error.is_zero());
    error
        .map_or(4, |error| power(&mean.to_string()) - power(&format!("{error:.1}")) + 1)
        .clamp(1, 16) as usize
}

/// `3.798045e34 ± 8.2e29 (0.0022%)`.
pub(super) fn with_error(mean: Wide, error: Option<Wide>) -> String {
    let decimals = decimals(mean, error);
    match error {
        Some(error) => {
            format!("{mean:.decimals$} ± {error:.1} ({})", percent(error.ratio(mean).abs()))
        }
        None => format!("{mean:.decimals$} ± unknown"),
    }
}

fn is_plain(number: f64) -> bool {
    number == 0.0 || (1e-6..1e9).contains(&number.abs())
}

/// The decimals down to the second digit of the error, unless plain digits would be too many.
fn plain_decimals(mean: f64, error: f64) -> Option<usize> {
    (is_plain(mean) && error >= 1e-9).then(|| (1 - power(&format!("{error:.1e}"))).max(0) as usize)
}

/// `0.27413 ± 0.00021`, or else with a power of ten.
pub(super) fn plain_with_error(mean: f64, error: Option<f64>) -> String {
    match error.map(|error| (error, plain_decimals(mean, error))) {
        None if is_plain(mean) => {
            format!("{mean:.9}").trim_end_matches('0').trim_end_matches('.').into()
        }
        None => format!("{mean:.9e}"),
        Some((error, Some(decimals))) => format!("{mean:.decimals$} ± {error:.decimals$}"),
        Some((error, None)) => with_error(Wide::new(mean), Some(Wide::new(error))),
    }
}

/// `3.798045(82)e34`: the bracket is the error in units of the last digit.
fn concise(mean: Wide, error: Option<Wide>) -> String {
    let decimals = decimals(mean, error);
    let text = format!("{mean:.decimals$}");
    let (Some((digits, _)), Some(error)) = (text.split_once('e'), error) else { return text };
    let (last, ten) =
        (power(&text) - decimals as i64, |power: i64| Wide::from_decimal(1, power.max(0) as u32));
    format!("{digits}({:.0})e{}", (error * ten(-last)).ratio(ten(last)), power(&text))
}

impl Summary {
    /// The estimate as a paper writes it, such as `3.798045(82)e34`. The bracket is one standard error,
    /// in units of the last digit.
    pub fn concise(&self) -> Option<String> {
        Some(concise(self.estimate?, self.standard_error))
    }
}

impl MeanEstimate {
    /// The mean as a paper writes it, such as `0.27413(21)`, with a bracket if it has an error.
    pub fn concise(&self) -> Option<String> {
        let (mean, error) = (self.mean?, self.standard_error.filter(|&error| error > 0.0));
        let Some(error) = error else { return Some(plain_with_error(mean, None)) };
        Some(match plain_decimals(mean, error) {
            Some(decimals) => {
                format!("{mean:.decimals$}({:.0})", error * 10f64.powi(decimals as i32))
            }
            None => concise(Wide::new(mean), Some(Wide::new(error))),
        })
    }
}

impl Published {
    /// The value with its published uncertainty in a bracket, or every digit of an exact count.
    pub fn concise(self) -> String {
        if self.is_exact() {
            self.text().into()
        } else {
            concise(self.value(), Some(self.bracket()))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_mean_goes_down_to_the_second_digit_of_its_error() {
        for (mean, error, text) in [
            (0.274_131, Some(2.14e-4), "0.27413 ± 0.00021"),
            (-1234.5, Some(99.7), "-1234 ± 100"),
            (-3e-12, Some(1e-13), "-3.00e-12 ± 1.0e-13 (3.3%)"),
            (100.0, None, "100"),
            (0.0, None, "0"),
            (100.0 / 36.0, None, "2.777777778"),
        ] {
            assert_eq!(plain_with_error(mean, error), text);
        }
    }

    #[test]
    fn the_bracket_is_in_units_of_the_last_digit() {
        for (mean, error, text) in [
            (3.798_045_1e34, 8.2e29, "3.798045(82)e34"),
            (1.000_085, 5.2e-5, "1.000085(52)e0"),
            (5.2229e54, 9.97e50, "5.2229(10)e54"),
            (9.999_96e8, 2e5, "1.0000(2)e9"),
            (9.999_4e8, 2e5, "9.9994(20)e8"),
            (1.2e17, 3e17, "1.2(30)e17"),
        ] {
            assert_eq!(concise(Wide::new(mean), Some(Wide::new(error))), text);
        }
    }
}
