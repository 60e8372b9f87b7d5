//! Combining samplers, and checking that the parts of a run agree with one another.

use serde::Serialize;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::{Doubt, Moments, Summary, Wide};

/// Several samplers as one estimate.
pub(crate) struct Pooled {
    pub summary: Summary,
    /// For each sampler, whether its estimate went in.
    pub included: Vec<bool>,
    /// How the included samplers agree.
    pub spread: Option<Spread>,
}

/// Pools the reliable samplers by inverse variance. An unreliable one is left out, since a short
/// unlucky run has both a low mean and a low variance. If none is reliable, the one with the most
/// hits is used alone. The trials, hits and times are those of them all. `samplers` must not be
/// empty.
///
/// Approximations are never pooled, since they share their systematic error. The best one is used
/// alone if there is nothing else, or if the caller `wants_approximation`. A sampler that can
/// starve branches is left out as soon as another has a hit, since its small error bar may be
/// false.
pub(crate) fn pool(samplers: &[Summary], wants_approximation: bool) -> Pooled {
    let is_known = |summary: &&Summary| summary.doubt != Some(Doubt::Newer);
    let mut known = samplers.iter().filter(is_known).map(Summary::is_approximate);
    let is_approximate = known.clone().any(|is| is) && (wants_approximation || known.all(|is| is));
    let has_sound = samplers.iter().filter(is_known).any(|each| !each.can_starve && each.hits > 0);
    let is_of_kind = |summary: &&Summary| {
        summary.is_approximate() == is_approximate && !(has_sound && summary.can_starve)
    };
    let mut pooled = pool_alike(&samplers.iter().filter(is_of_kind).cloned().collect::<Vec<_>>());
    let mut included = pooled.included.into_iter();
    pooled.included =
        samplers.iter().map(|each| is_of_kind(&each) && included.next() == Some(true)).collect();
    pooled
}

fn pool_alike(samplers: &[Summary]) -> Pooled {
    let mut included: Vec<bool> = samplers.iter().map(Summary::is_reliable).collect();
    let best = (0..samplers.len())
        .max_by_key(|&index| {
            let Summary { hits, trials, doubt, .. } = samplers[index];
            (included[index], doubt != Some(Doubt::Newer), hits, trials)
        })
        .expect("at least one sampler");
    included.iter_mut().for_each(|each| *each &= !samplers[best].is_approximate());
    included[best] = true;

    let add = |part: fn(&Summary) -> f64| samplers.iter().map(part).sum();
    let count = |part: fn(&Summary) -> u64| samplers.iter().map(part).fold(0, u64::saturating_add);
    let mut summary = Summary {
        trials: count(|sampler| sampler.trials),
        hits: count(|sampler| sampler.hits),
        cpu_seconds: add(|sampler| sampler.cpu_seconds),
        wall_seconds: add(|sampler| sampler.wall_seconds),
        costed_seconds: add(|sampler| sampler.costed_seconds),
        device_seconds: samplers.iter().filter_map(|s| s.device_seconds).reduce(|a, b| a + b),
        ..samplers[best].clone()
    };
    let reliable =
        samplers.iter().filter(|sampler| sampler.is_reliable() && !sampler.is_approximate());
    let least_cost = reliable.clone().filter_map(Summary::cost).fold(f64::INFINITY, f64::min);
    let estimates: Vec<(Wide, Wide)> =
        reliable.filter_map(|s| Some((s.estimate?, s.standard_error?.squared()))).collect();
    let mut spread = None;
    if estimates.len() > 1 {
        let one = Wide::new(1.0);
        let weight = estimates.iter().fold(Wide::ZERO, |sum, part| sum + one / part.1);
        let mean = estimates.iter().fold(Wide::ZERO, |sum, part| sum + part.0 / part.1) / weight;
        summary.estimate = Some(mean);
        summary.standard_error = Some((one / weight).sqrt());
        summary.sampling_error = summary.relative_error();
        summary.cheapest_seconds = least_cost * (mean.squared() * weight).to_f64();
        (summary.variance, summary.skewness, summary.kurtosis) = (None, None, None);
        spread = Spread::new(mean, estimates.into_iter());
    }
    Pooled { summary, included, spread }
}

/// The scatter of some estimates against what their error bars predict.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Spread {
    /// √(χ² / degrees of freedom), near 1 when all is well.
    pub ratio: f64,
    /// The sum of the squared distances from the mean, each in standard errors.
    pub chi_squared: f64,
    /// One less than the number of estimates.
    pub degrees_of_freedom: usize,
    /// The chance of so wide a scatter, were the estimates normal.
    pub p_value: f64,
}

impl Spread {
    /// From each estimate and its variance, and their weighted mean.
    fn new(mean: Wide, estimates: impl Iterator<Item = (Wide, Wide)>) -> Option<Self> {
        let terms: Vec<f64> =
            estimates.map(|(value, variance)| (value - mean).squared().ratio(variance)).collect();
        let (chi_squared, freedom) = (terms.iter().sum::<f64>(), terms.len().checked_sub(1)?);
        let p_value = ChiSquared::new(freedom as f64).ok()?.sf(chi_squared.min(f64::MAX));
        Some(Self {
            ratio: (chi_squared / freedom as f64).sqrt(),
            chi_squared,
            degrees_of_freedom: freedom,
            p_value,
        })
    }

    /// The spread between the seeds of one sampler, given as their means and trials. Each is
    /// measured against the variance of all the trials, since a short seed's own variance is noisy.
    pub(crate) fn between_seeds(
        all: Moments,
        seeds: impl Iterator<Item = (Wide, u64)>,
    ) -> Option<Self> {
        let variance = all.variance.filter(|variance| !variance.is_zero())?;
        let seeds = seeds.filter(|seed| seed.1 > 0);
        Self::new(all.mean, seeds.map(|(mean, trials)| (mean, variance / trials as f64)))
    }

    pub(crate) fn is_suspect(&self) -> bool {
        self.p_value < 1e-4
    }
}
