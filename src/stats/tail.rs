//! How far beyond the largest of some trials their tail reaches.

use statrs::distribution::{ContinuousCDF, Normal};

use super::Wide;

/// The share of the total that the fitted tail may have beyond the bound.
const MAX_EXCESS: f64 = 1e-6;

/// A bound c with `E[(Z − c)⁺] / E[Z]` under `MAX_EXCESS`, for hits Z like these two or more.
///
/// A lognormal is fitted to the quantiles of their upper half. Real tails can be heavier, so the bound
/// is twice what the fit needs, and at least twice the largest hit. It is a whole multiple of that hit,
/// so the last bits of the system's logarithm decide nothing.
pub(crate) fn bound_of_tail(hits: &[Wide]) -> Wide {
    let largest = hits.iter().copied().fold(Wide::ZERO, Wide::max);
    let mut ratios =
        Vec::from_iter(hits.iter().map(|hit| hit.ratio(largest).max(f64::MIN_POSITIVE)));
    ratios.sort_by(f64::total_cmp);
    let (normal, all) = (Normal::standard(), ratios.len() as f64);
    let points = ratios.iter().enumerate().skip(ratios.len() / 2 - 1);
    let points = Vec::from_iter(
        points.map(|(rank, ratio)| (normal.inverse_cdf((rank as f64 + 0.5) / all), ratio.ln())),
    );
    let mean = |term: &dyn Fn(f64, f64) -> f64| {
        points.iter().map(|&(z, log)| term(z, log)).sum::<f64>() / points.len() as f64
    };
    let (mean_z, mean_log) = (mean(&|z, _| z), mean(&|_, log| log));
    let sigma =
        mean(&|z, log| (z - mean_z) * (log - mean_log)) / mean(&|z, _| (z - mean_z).powi(2));
    let mu = mean_log - sigma * mean_z;

    let excess = |bound: f64| {
        let beyond = (mu - bound.ln()) / sigma;
        (mu + sigma * sigma / 2.0).exp() * normal.cdf(beyond + sigma) - bound * normal.cdf(beyond)
    };
    let allowed = MAX_EXCESS * ratios.iter().sum::<f64>() / all;
    let mut factor: f64 = 2.0;
    while sigma > 0.0 && factor.is_finite() && excess(factor / 2.0) > allowed {
        factor = (factor * 1.1).ceil();
    }
    largest * factor
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bound_is_twice_what_a_lognormal_needs() {
        let normal = Normal::standard();
        // Each σ with the bound past which a lognormal of median 1 has a millionth of its total.
        for (sigma, needed) in [(0.0, 1.0), (0.5, 10.79), (1.0, 218.4)] {
            let quantile = |rank| normal.inverse_cdf((f64::from(rank) + 0.5) / 200.0);
            let hits =
                Vec::from_iter((0..200).map(|rank| Wide::new((sigma * quantile(rank)).exp())));
            let bound = bound_of_tail(&hits).to_f64();
            assert!((2.0..2.4).contains(&(bound / needed)), "{bound} for {sigma}");
        }
    }
}
