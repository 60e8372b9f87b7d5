//! Central moments from exact power sums. Every subtraction is made in integers, so a huge mean
//! with a tiny spread loses nothing.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::Wide;
use super::exact::Exact;
use super::tally::Tally;

/// The 97.5% point of Student's t.
pub(crate) fn student_95(freedom: f64) -> f64 {
    const NORMAL: f64 = 1.959_963_984_540_054;
    match StudentsT::new(0.0, 1.0, freedom) {
        Ok(student) if freedom < 1000.0 => student.inverse_cdf(0.975),
        // The first term of Fisher's expansion, good to 3e-6 from here on.
        _ => NORMAL + (NORMAL * NORMAL + 1.0) * NORMAL / (4.0 * freedom),
    }
}

/// The mean and the variance of one trial.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moments {
    pub trials: f64,
    pub mean: Wide,
    /// Unknown after a single trial.
    pub variance: Option<Wide>,
}

/// The shape of the trials' distribution.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HigherMoments {
    /// The effective sample size, (Σx)² / Σx².
    pub effective_trials: f64,
    pub skewness: f64,
    pub kurtosis: f64,
}

fn product(factor: u64, terms: &[&Exact]) -> Exact {
    terms.iter().fold(Exact::from(factor), |product, &term| product * term)
}

impl Moments {
    /// From Σx and Σx². With no hits the mean is unknown, not zero.
    pub fn from_sums(trials: u64, sum: &Exact, squares: &Exact) -> Option<Self> {
        let n = trials as f64;
        let spread = product(trials, &[squares]).minus(&product(1, &[sum, sum])).max(Wide::ZERO);
        (trials > 0 && !sum.to_wide().is_zero()).then(|| Self {
            trials: n,
            mean: sum.to_wide() / n,
            variance: (trials > 1).then(|| spread / n / (n - 1.0)),
        })
    }

    /// How far the mean of some of these trials lies from that of the others, in standard errors.
    pub fn z_of_part(&self, part: &Tally) -> Option<f64> {
        // The distance from the mean of all is smaller by the others' share, and so is its error.
        let variance = self.variance? * (1.0 / part.trials.max(1) as f64 - 1.0 / self.trials);
        let mean = part.moments().map_or(Wide::ZERO, |moments| moments.mean);
        (part.trials > 0 && variance > Wide::ZERO)
            .then(|| (mean - self.mean).ratio(variance.sqrt()))
    }

    pub fn standard_error(&self) -> Option<Wide> {
        Some((self.variance? / self.trials).sqrt())
    }
}

impl Tally {
    pub fn moments(&self) -> Option<Moments> {
        Moments::from_sums(self.trials, &self.sums[0], &self.sums[1])
    }

    /// The 95% interval of the variance of one trial.
    ///
    /// Its logarithm has the standard error √((κ − 1) / n). A run that has missed the tail has too low
    /// a variance and too low a kurtosis κ, so the interval reaches further up: by Student's t for the
    /// trials that carry the variance, and by a factor that was fitted to five schedules.
    pub fn variance_interval95(&self) -> Option<[Wide; 2]> {
        const UPWARD: f64 = 1.4;
        let (moments, kurtosis) = (self.moments()?, self.higher_moments()?.kurtosis);
        let error = ((kurtosis - 1.0).max(0.0) / moments.trials).sqrt();
        let margins =
            [-student_95(f64::INFINITY), UPWARD * student_95((moments.trials / kurtosis).max(1.0))];
        moments.variance.map(|variance| margins.map(|margin| variance * libm::exp(margin * error)))
    }

    /// The moments of one case, if it has a hit.
    pub fn case_moments(&self, name: &str) -> Option<Moments> {
        let [sum, squares] = self.cases.get(name)?;
        Moments::from_sums(self.trials, sum, squares)
    }

    /// The skewness and the kurtosis, which are known once two trials differ.
    pub fn higher_moments(&self) -> Option<HigherMoments> {
        let [s1, s2, s3, s4] = &self.sums;
        let n = &Exact::from(self.trials);
        let plus = |mut a: Exact, b: Exact| {
            a += &b;
            a
        };
        // The central moments, times n², n³ and n⁴.
        let second = product(1, &[n, s2]).minus(&product(1, &[s1, s1]));
        let third = plus(product(1, &[n, n, s3]), product(2, &[s1, s1, s1]))
            .minus(&product(3, &[n, s1, s2]));
        let fourth = plus(product(1, &[n, n, n, s4]), product(6, &[n, s1, s1, s2]))
            .minus(&plus(product(4, &[n, n, s1, s3]), product(3, &[s1, s1, s1, s1])));
        (second > Wide::ZERO).then(|| HigherMoments {
            effective_trials: s1.to_wide().squared().ratio(s2.to_wide()),
            skewness: third.ratio(second * second.sqrt()),
            kurtosis: fourth.ratio(second.squared()),
        })
    }
}
