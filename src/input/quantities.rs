//! Counts, times and precisions as they are typed. Each error says what would be right.

use std::time::Duration;

use crate::Error;
use crate::engine::{MAX_THREADS, MAX_TRIALS};

/// `100000`, `100_000`, `1e5` or `2.5e6`, read exactly.
pub fn trials(text: &str) -> Result<u64, Error> {
    let parse = || {
        let text = text.trim().replace('_', "").to_lowercase();
        let (number, power) = text.split_once('e').unwrap_or((&text, "0"));
        let (whole, decimals) = number.split_once('.').unwrap_or((number, ""));
        let decimals = decimals.trim_end_matches('0');
        let power = power.parse::<u32>().ok()?.checked_sub(decimals.len() as u32)?;
        format!("{whole}{decimals}").parse::<u64>().ok()?.checked_mul(10u64.checked_pow(power)?)
    };
    parse().filter(|trials| (1..=MAX_TRIALS).contains(trials)).ok_or_else(|| {
        Error::input("give a whole number of trials from 1 to 1e18, such as 100000, 100_000 or 1e5")
    })
}

/// A whole number from 1 to 1e18, in the notations of [`trials`].
pub fn count(text: &str) -> Result<u64, Error> {
    trials(text).map_err(|_| Error::input("give a whole number from 1 to 1e18, such as 10 or 1e6"))
}

/// Seconds, a time with units, or one in Slurm's notation.
pub fn time(text: &str) -> Result<Duration, Error> {
    const CENTURY: Duration = Duration::from_secs(100 * 366 * 86_400);
    let text = text.trim();
    let time = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        // To humantime a capital M is a month, which nobody means here.
        Err(_) => slurm_time(text).or_else(|| humantime::parse_duration(&text.to_lowercase()).ok()),
    };
    time.filter(|time| !time.is_zero() && *time <= CENTURY).ok_or_else(|| {
        Error::input(
            "give a time above zero and within 100 years, such as 90s, 10m, 1h30m, 2d, 02:00:00 or \
         1-12:00:00",
        )
    })
}

/// `minutes:seconds`, `hours:minutes:seconds`, or `days-hours[:minutes[:seconds]]`.
fn slurm_time(text: &str) -> Option<Duration> {
    let fields: Vec<u32> = text
        .splitn(2, '-')
        .flat_map(|part| part.split(':'))
        .map(|f| f.parse().ok())
        .collect::<Option<_>>()?;
    let units: &[u64] = match (text.split_once('-'), fields.len()) {
        (Some((days, _)), 2..=4) if !days.contains(':') => &[86_400, 3600, 60, 1],
        (None, 3) => &[3600, 60, 1],
        (None, 2) => &[60, 1],
        _ => return None,
    };
    Some(Duration::from_secs(
        fields.iter().zip(units).map(|(&field, unit)| u64::from(field) * unit).sum(),
    ))
}

/// `1e-4` or `0.01%`.
pub fn precision(text: &str) -> Result<f64, Error> {
    let value = match text.trim().strip_suffix('%') {
        Some(percent) => percent.trim().parse().map(|percent: f64| percent / 100.0),
        None => text.trim().parse(),
    };
    value.ok().filter(|&value| value > 0.0 && value < 1.0).ok_or_else(|| {
        Error::input("give a relative standard error between 0 and 1, such as 1e-4 or 0.01%")
    })
}

/// A number of threads.
pub fn threads(text: &str) -> Result<usize, Error> {
    let threads = text.trim().parse().ok().filter(|threads| (1..=MAX_THREADS).contains(threads));
    threads.ok_or_else(|| {
        Error::input(format!(
            "give 1 to {MAX_THREADS} threads, or leave the flag out to use every allowed core"
        ))
    })
}

/// Any whole number. Each command checks its own limits on the order.
pub fn order(text: &str) -> Result<usize, Error> {
    text.trim().parse().map_err(|_| {
        Error::input("the order is the number of rows: give a small whole number, such as 7")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trials_are_read_exactly() {
        for text in ["100000", "100_000", "1e5", "1E5", "0.1e6", "100000.0", "1e+5"] {
            assert_eq!(trials(text), Ok(100_000), "{text}");
        }
        assert_eq!(trials("9007199254740993"), Ok((1 << 53) + 1));
        for text in ["0", "-1", "1.5", "1e19", "1e-2", "", "e5", "many", "1e999999999999"] {
            assert!(trials(text).is_err(), "{text}");
        }
    }

    #[test]
    fn times_are_read_in_every_notation() {
        let cases = [
            ("90s", 90.0),
            ("10m", 600.0),
            ("10M", 600.0),
            ("1h30m", 5400.0),
            ("2d", 172_800.0),
            ("02:00:00", 7200.0),
            ("1-12:00:00", 129_600.0),
            ("1-12", 129_600.0),
            ("5:30", 330.0),
            ("0.5", 0.5),
            ("1.5h", 5400.0),
            ("200ms", 0.2),
        ];
        for (text, seconds) in cases {
            assert_eq!(time(text), Ok(Duration::from_secs_f64(seconds)), "{text}");
        }
        for text in ["soon", "0", "-1", "nan", "inf", "1e300", "1:2:3:4", "1:2-3", "", "0s"] {
            assert!(time(text).is_err(), "{text}");
        }
    }

    #[test]
    fn precision_may_be_a_percentage() {
        assert_eq!(precision("0.01%"), Ok(1e-4));
        assert_eq!(precision("1e-4"), Ok(1e-4));
        for text in ["-1", "0", "1", "nan", "100%", "tight"] {
            assert!(precision(text).is_err(), "{text}");
        }
    }
}
