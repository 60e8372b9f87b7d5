//! The mean of a function over all solutions, from weighted trials.
//!
//! A trial has a value Z, and F is the function's mean over the trial's solutions. The mean over
//! all solutions is estimated by R = ΣZF / ΣZ. The solutions of one trial are related, so the error
//! comes from whole trials, by the delta method: the variance of R is Σd² / (ΣZ)², where d = Z·(F −
//! R).

use super::mean_sums::{FunctionSums, MeanSums};
use super::moments::student_95;
use super::reliability::{Doubt, ROUNDING};
use super::{Summary, Wide};

/// The fewest trials that must carry the variance, (Σd²)² / Σd⁴. For a rare property that is about
/// the number of trials that met it, and a Poisson count needs this many for an interval of 95%.
const MIN_DOMINANT_TRIALS: f64 = 50.0;

/// The estimate of one function's mean and total. What is not known is `None`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeanEstimate {
    /// The mean over all solutions. For a function that is 0 or 1 it is a share.
    pub mean: Option<f64>,
    /// Its standard error. It is not known until the function has been seen to vary, so a property
    /// that no solution had so far has a mean of 0 and no error.
    pub standard_error: Option<f64>,
    /// The mean times the count.
    pub total: Option<Wide>,
    /// The standard error of that total, which includes that of the count.
    pub total_error: Option<Wide>,
    trials: u64,
    is_exact: bool,
    /// The trials that carry its variance.
    pub(crate) dominant_trials: f64,
    pub(crate) doubt: Option<Doubt>,
}

impl MeanEstimate {
    /// A mean that is proven. Its total is as uncertain as the count.
    pub(crate) fn exact(mean: f64, count: &Summary) -> Self {
        Self {
            mean: Some(mean),
            standard_error: Some(0.0),
            total: count.estimate.map(|count| count * mean),
            total_error: count.standard_error.map(|error| error * mean.abs()),
            trials: count.trials,
            is_exact: true,
            dominant_trials: 0.0,
            doubt: None,
        }
    }

    /// Whether the mean is proven, as it is where every solution could be listed.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// Whether the error bars can be trusted. They cannot while few trials have met a rare
    /// property.
    pub fn is_reliable(&self) -> bool {
        self.doubt.is_none()
    }

    /// The standard error over the size of the mean.
    pub fn relative_error(&self) -> Option<f64> {
        if self.is_exact { Some(0.0) } else { Some(self.standard_error? / self.mean?.abs()) }
    }

    /// The 95% confidence interval of the mean.
    pub fn interval95(&self) -> Option<[f64; 2]> {
        let half = self.standard_error? * student_95(self.trials as f64 - 1.0);
        Some([self.mean? - half, self.mean? + half])
    }
}

impl MeanSums {
    /// The estimate for the function with this number, given that of the count from the same trials.
    pub fn estimate(&self, function: usize, count: &Summary) -> MeanEstimate {
        let FunctionSums(origin, unit, [first, s1, s2, f1, f2, f3, f4]) =
            self.functions.get(function).copied().unwrap_or_default();
        let [weights, s0, f0] = self.weights;
        let mut estimate = MeanEstimate {
            mean: (self.solutions > 0).then(|| origin + unit * (first / weights)),
            standard_error: None,
            total: None,
            total_error: None,
            trials: count.trials,
            is_exact: false,
            dominant_trials: 0.0,
            doubt: count.doubt,
        };
        let (Some(mean), Some(all)) = (estimate.mean, count.estimate) else {
            return MeanEstimate { doubt: count.doubt.or(Some(Doubt::NoTrials)), ..estimate };
        };
        estimate.total = Some(all * mean);
        if count.trials < 2 {
            estimate.doubt = count.doubt.or(Some(Doubt::ConstantFunction));
            return estimate;
        }

        // The binomial theorem gives Σd·w, Σd² and Σd⁴, with d in the sums' own units.
        let (trials, r) = (count.trials as f64, first / weights);
        let cross = s1 - r * s0;
        let squares = s2 - r * (2.0 * s1 - r * s0);
        let fourths = f4 - r * (4.0 * f3 - r * (6.0 * f2 - r * (4.0 * f1 - r * f0)));
        let error_of =
            |squares: Wide| (squares.max(Wide::ZERO) * (trials / (trials - 1.0))).sqrt() / weights;

        // ZF less its mean is d + R·(Z less its mean).
        let is_constant = unit <= ROUNDING * mean.abs() || squares <= 0.0;
        let (unit, level) = (Wide::new(unit), Wide::new(mean));
        let of_total = unit.squared() * squares
            + unit * level * (2.0 * cross)
            + level.squared() * (s0 - weights * weights / trials);
        estimate.total_error = Some(all * error_of(of_total)).filter(|error| !error.is_zero());
        if is_constant {
            estimate.doubt = Some(Doubt::ConstantFunction);
            return estimate;
        }
        estimate.standard_error = Some((unit * error_of(Wide::new(squares))).to_f64());
        let (dominant_trials, needed) = (squares * squares / fourths, MIN_DOMINANT_TRIALS);
        estimate.dominant_trials = dominant_trials;
        let is_common = dominant_trials >= needed;
        estimate.doubt =
            count.doubt.or((!is_common).then_some(Doubt::RareProperty { dominant_trials, needed }));
        estimate
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::stats::{Calibration, TrialMeans, Work};

    /// Each trial is Z and F.
    fn estimate(trials: &[(f64, f64)], trials_a_seed: usize, is_sparse: bool) -> MeanEstimate {
        let mut sums = MeanSums::default();
        for seed in trials.chunks(trials_a_seed) {
            let mut own = MeanSums::default();
            for &(z, f) in seed.iter().filter(|trial| trial.0 > 0.0) {
                let sparse = Vec::from_iter(Some((0, f)).filter(|_| f != 0.0));
                let means =
                    if is_sparse { TrialMeans::Sparse(sparse) } else { TrialMeans::All(vec![f]) };
                own.add(Wide::new(z), 1, &means);
            }
            sums.merge(&own);
        }
        let work = Work {
            tally: trials.iter().map(|trial| Wide::new(trial.0)).collect(),
            ..Work::default()
        };
        sums.estimate(0, &Summary::new(&work, Calibration::with_hits(1)))
    }

    fn is_close(found: f64, expected: f64) -> bool {
        (found / expected - 1.0).abs() < 1e-6
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]

        #[test]
        fn the_sums_give_what_two_passes_give_at_any_scale_and_however_they_are_merged(
            trials in prop::collection::vec((prop_oneof![Just(0.0), 1.0..9.0], -1.0..1.0), 60),
            shift in prop_oneof![Just(0.0), Just(-3.0), Just(1e7)],
            scale in prop_oneof![Just(1.0), Just(1e-250), Just(1e250)],
            trials_a_seed in 1..70_usize,
            is_sparse: bool,
        ) {
            let trials = Vec::from_iter(trials.iter().map(|&(z, f): &(f64, f64)| (z, f + shift)));
            let sum = |term: &dyn Fn(f64, f64) -> f64| trials.iter().map(|&(z, f)| term(z, f)).sum::<f64>();
            let (n, weights) = (trials.len() as f64, sum(&|z, _| z));
            let (mean, total) = (sum(&|z, f| z * f) / weights, sum(&|z, f| z * f) / n);
            let squares = sum(&|z, f| (z * (f - mean)).powi(2));
            let total_error = (sum(&|z, f| (z * f - total).powi(2)) / n / (n - 1.0)).sqrt();
            let dominant = squares * squares / sum(&|z, f| (z * (f - mean)).powi(4));

            let found = estimate(&Vec::from_iter(trials.iter().map(|&(z, f)| (z, f * scale))), trials_a_seed, is_sparse && shift == 0.0);
            prop_assert!(is_close(found.mean.unwrap(), mean * scale));
            prop_assert!(is_close(found.standard_error.unwrap(), (squares * n / (n - 1.0)).sqrt() / weights * scale));
            prop_assert!(is_close(found.total.unwrap().to_f64(), total * scale));
            prop_assert!(is_close(found.total_error.unwrap().to_f64(), total_error * scale));
            if let Some(Doubt::RareProperty { dominant_trials, .. }) = found.doubt {
                prop_assert!(is_close(dominant_trials, dominant));
            }
            prop_assert!(!found.is_reliable());
        }
    }

    #[test]
    fn a_property_is_reliable_once_enough_trials_have_it_and_enough_lack_it() {
        let with = |having: usize| {
            let trial = |t: usize| (1.0 + (t % 3) as f64 / 100.0, f64::from(t < having));
            estimate(&Vec::from_iter((0..10_000).map(trial)), 999, true)
        };
        let reliable = [0, 40, 60, 9940, 9960, 10_000].map(|having| with(having).is_reliable());
        assert_eq!(reliable, [false, false, true, true, false, false]);
        let (none, all) = (with(0), with(10_000));
        assert_eq!((none.mean, none.standard_error, none.total_error), (Some(0.0), None, None));
        assert!(all.mean == Some(1.0) && all.standard_error.is_none() && all.total_error.is_some());
    }
}
