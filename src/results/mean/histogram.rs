//! The distribution of a function over all solutions.

use super::means::Means;
use super::subject::Kind;
use crate::stats::MeanEstimate;

/// The result of [`Mean::histogram`](crate::Mean::histogram).
#[derive(Clone, Debug)]
pub struct Histogram(pub(crate) Means);

impl Histogram {
    /// The edges of the bins, in ascending order.
    pub fn edges(&self) -> &[f64] {
        if let Kind::Histogram(edges) = &self.0.kind { edges } else { &[] }
    }

    /// The share of the solutions in each bin. One that no trial has met has no error bar.
    pub fn shares(&self) -> &[MeanEstimate] {
        &self.0.estimates[..self.edges().len() - 1]
    }

    /// The share that is in no bin.
    pub fn outside(&self) -> MeanEstimate {
        self.0.estimates[self.edges().len() - 1]
    }

    /// The run that the shares come from, with its seeds, trials and warnings.
    pub fn means(&self) -> &Means {
        &self.0
    }

    /// Each bin's lower edge, upper edge and share.
    pub fn bins(&self) -> impl Iterator<Item = (f64, f64, &MeanEstimate)> {
        self.edges().windows(2).zip(self.shares()).map(|(ends, share)| (ends[0], ends[1], share))
    }
}
