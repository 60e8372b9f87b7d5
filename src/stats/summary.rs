//! The finished result of some work.

use super::moments::student_95;
use super::reliability::MAX_BIAS_OF_CUTS;
use super::{Calibration, Doubt, Wide, Work};

/// An estimate with its error bar. What is not known, as with no hits, is `None`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The trials that count.
    pub trials: u64,
    /// The trials above zero.
    pub hits: u64,
    /// The estimated count: of squares up to rotation and reflection, or of a figure's solutions up
    /// to its symmetries.
    pub estimate: Option<Wide>,
    /// The standard error of the estimate, with any systematic error added in quadrature.
    pub standard_error: Option<Wide>,
    /// For an approximation, the relative error that no length of run can remove.
    pub systematic_error: Option<f64>,
    /// The relative error without that systematic part.
    pub sampling_error: Option<f64>,
    pub(crate) kind: EstimateKind,
    /// The variance of one trial. It is `None` where several samplers are pooled.
    pub variance: Option<Wide>,
    /// The skewness of one trial. It too is `None` where several samplers are pooled.
    pub skewness: Option<f64>,
    /// The kurtosis of one trial, which is 3 for a normal distribution.
    pub kurtosis: Option<f64>,
    /// The CPU time of the trials that count.
    pub cpu_seconds: f64,
    pub(crate) wall_seconds: f64,
    /// The time for which a GPU worked, if one did.
    pub device_seconds: Option<f64>,
    /// The time that cost is measured in: a GPU's for its trials, and the CPU's for the others.
    pub costed_seconds: f64,
    /// The time in which its cheapest sampler would have reached its error alone. Forecasts go by
    /// this.
    pub(crate) cheapest_seconds: f64,
    pub(crate) doubt: Option<Doubt>,
    pub(crate) can_starve: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EstimateKind {
    Unbiased,
    Approximate,
    Exact,
}

impl Summary {
    pub(crate) fn new(work: &Work, calibration: Calibration) -> Self {
        let moments = work.tally.moments();
        let device_seconds = calibration.on_device.then_some(work.wall_seconds);
        let cutoff = work.tally.cutoff.as_ref().map(|cutoff| cutoff.to_wide().to_f64());
        let systematic_error =
            calibration.approximation.zip(cutoff).map(|(a, cutoff)| a.unseen_error + cutoff);
        let errors = moments.and_then(|moments| Some((moments.mean, moments.standard_error()?)));
        let shape = work.tally.higher_moments();
        Self {
            skewness: shape.map(|shape| shape.skewness),
            kurtosis: shape.map(|shape| shape.kurtosis),
            systematic_error,
            sampling_error: errors.map(|(mean, error)| error.ratio(mean)),
            kind: if calibration.approximation.is_some() {
                EstimateKind::Approximate
            } else {
                EstimateKind::Unbiased
            },
            trials: work.tally.trials,
            hits: work.tally.hits,
            estimate: moments.map(|moments| moments.mean),
            standard_error: errors.map(|(mean, error)| {
                systematic_error
                    .map_or(error, |share| (error.squared() + (mean * share).squared()).sqrt())
            }),
            variance: moments.and_then(|moments| moments.variance),
            cpu_seconds: work.cpu_seconds,
            wall_seconds: work.wall_seconds,
            device_seconds,
            costed_seconds: device_seconds.unwrap_or(work.cpu_seconds),
            cheapest_seconds: device_seconds.unwrap_or(work.cpu_seconds),
            doubt: calibration.doubt(work),
            can_starve: calibration.can_starve,
        }
    }

    /// The total of `all` things over `divisor`, from a sample of them without replacement. Its
    /// error falls to zero as the sample grows to be all of them.
    pub(crate) fn of_total(sample: &Work, all: u64, divisor: Wide, cuts: u64) -> Self {
        /// The parts of a count are about as skewed as the trials of a search.
        const MIN_HITS: u64 = 400;
        let mean = Self::new(sample, Calibration::with_hits(MIN_HITS));
        let (scale, unseen) =
            (Wide::new(all as f64) / divisor, all.saturating_sub(mean.trials) as f64 / all as f64);
        let total = Self {
            estimate: mean.estimate.map(|mean| mean * scale),
            standard_error: mean.standard_error.map(|error| error * scale * unseen.sqrt()),
            ..mean
        };
        Self {
            // A part is no trial, and more of them do not lower the error as trials would.
            sampling_error: None,
            variance: None,
            skewness: None,
            kurtosis: None,
            ..total.with_cuts(cuts)
        }
    }

    /// The same, doubted if so many tasks were cut off that it may be biased. Where a trial's time
    /// and value rise together, each cut lowers the mean by up to its squared sampling error.
    pub(crate) fn with_cuts(self, cuts: u64) -> Self {
        let errors =
            self.sampling_error.zip(self.relative_error()).filter(|(_, error)| *error > 0.0);
        let bias = errors.map_or(0.0, |(sampling, whole)| cuts as f64 * sampling.powi(2) / whole);
        let doubt = (bias >= MAX_BIAS_OF_CUTS).then_some(Doubt::Cuts { cuts, bias });
        Self { doubt: self.doubt.or(doubt), ..self }
    }

    /// A count that is proven.
    pub(crate) fn exact(count: Wide) -> Self {
        let (estimate, standard_error) = (Some(count), Some(Wide::ZERO));
        Self { estimate, standard_error, kind: EstimateKind::Exact, doubt: None, ..Self::unknown() }
    }

    pub(crate) fn unknown() -> Self {
        Self::new(&Work::default(), Calibration::with_hits(0))
    }

    /// Whether more trials would never give an error bar: all are equal, or none is a hit.
    pub(crate) fn is_stalled(&self, block_size: u64) -> bool {
        const MAX_EQUAL_TRIALS: u64 = 1000;
        /// A few CPU hours. A reliable error bar needs hundreds of times as long as its first hit.
        const MAX_BLOCKS_WITHOUT_HIT: u64 = 1 << 20;
        match self.doubt {
            Some(Doubt::NoVariance) => self.trials >= MAX_EQUAL_TRIALS,
            Some(Doubt::NoHits) => self.trials / block_size >= MAX_BLOCKS_WITHOUT_HIT,
            _ => false,
        }
    }

    /// Whether the count is proven, as that of an empty class is.
    pub fn is_exact(&self) -> bool {
        self.kind == EstimateKind::Exact
    }

    /// Whether it comes from an approximation, and so has a systematic error.
    pub fn is_approximate(&self) -> bool {
        self.kind == EstimateKind::Approximate
    }

    /// Whether the error bar has passed the tests of hits, effective sample size and tail.
    pub fn is_reliable(&self) -> bool {
        self.doubt.is_none()
    }

    /// The standard error over the estimate.
    pub fn relative_error(&self) -> Option<f64> {
        if self.is_exact() { Some(0.0) } else { Some(self.standard_error?.ratio(self.estimate?)) }
    }

    /// The 95% confidence interval.
    pub fn interval95(&self) -> Option<[Wide; 2]> {
        let half = self.standard_error? * student_95(self.trials as f64 - 1.0);
        Some([(self.estimate? - half).max(Wide::ZERO), self.estimate? + half])
    }

    /// (relative error)² × seconds, without any systematic error. Relative error p takes
    /// `cost / p²` seconds.
    pub fn cost(&self) -> Option<f64> {
        Some(self.sampling_error?.powi(2) * self.costed_seconds)
    }

    /// The sampling error that would make the whole relative error this small, if any would.
    pub(crate) fn sampling_error_for(&self, precision: f64) -> Option<f64> {
        let left = precision.powi(2) - self.systematic_error.unwrap_or(0.0).powi(2);
        (left > 0.0).then(|| left.sqrt())
    }

    /// The further time that this relative error needs, in the seconds of [`Self::cost`]. Of
    /// several samplers it is the time of the cheapest reliable one. It is `None` where that is not
    /// known, or where no time would do.
    pub fn seconds_for(&self, precision: f64) -> Option<f64> {
        // How many times as long the run must be for its error bar to be believed.
        let growth = match self.doubt {
            _ if self.is_exact() => return Some(0.0),
            Some(Doubt::Newer | Doubt::Unsupported(_)) => return None,
            Some(Doubt::FewHits { hits, needed }) => needed as f64 / hits as f64,
            Some(Doubt::FewEffectiveTrials { effective, needed }) => needed / effective,
            Some(Doubt::Cuts { bias, .. }) => (bias / MAX_BIAS_OF_CUTS).powi(2),
            _ => 1.0,
        };
        let needed = (self.sampling_error? / self.sampling_error_for(precision)?).powi(2);
        Some((needed.max(growth) - 1.0) * self.cheapest_seconds)
    }

    /// The further time that would make the error ten times smaller.
    pub(crate) fn seconds_for_next_digit(&self) -> Option<f64> {
        match self.kind {
            EstimateKind::Unbiased => self.sampling_error.map(|_| 99.0 * self.cheapest_seconds),
            EstimateKind::Approximate => self.seconds_for(self.relative_error()? / 10.0),
            EstimateKind::Exact => None,
        }
    }

    /// How far the estimate lies from another figure, in units of the two errors together.
    pub(crate) fn z_against(&self, value: Wide, error: Wide) -> Option<f64> {
        let error = (self.standard_error?.squared() + error.squared()).sqrt();
        (!error.is_zero()).then_some((self.estimate? - value).ratio(error))
    }

    /// An unreliable error bar meets no target.
    pub(crate) fn meets(&self, precision: f64) -> bool {
        self.is_reliable() && self.relative_error().is_some_and(|error| error <= precision)
    }
}
