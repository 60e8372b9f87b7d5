//! The distribution of a function over all solutions.

use itertools::Itertools;

use super::means::Means;
use super::subject::Kind;
use crate::stats::MeanEstimate;
use crate::text::words::as_typed;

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

    /// Whether every bin between finite edges holds exactly one whole number, at its lower edge or
    /// in its middle.
    pub fn has_whole_bins(&self) -> bool {
        let finite = self.edges().iter().filter(|edge| edge.is_finite());
        finite.clone().all(|edge| (2.0 * edge).fract() == 0.0)
            && finite.tuple_windows().all(|(low, high)| high - low == 1.0)
    }

    /// What each bin is called: `3`, `2.5 to 5`, `below 3` or `7 and above`.
    pub fn labels(&self) -> Vec<String> {
        let (is_whole, end) = (self.has_whole_bins(), self.edges().last().copied());
        let label = |(low, high, _): (f64, f64, _)| match (low.is_finite(), high.is_finite()) {
            (false, false) => "any value".into(),
            (false, true) => format!("below {}", as_typed(high)),
            (true, false) => format!("{} and above", as_typed(low)),
            // The last bin includes its upper edge, so it may hold two whole numbers.
            _ if is_whole && (Some(high) != end || high.fract() != 0.0) => as_typed(low.ceil()),
            _ => format!("{} to {}", as_typed(low), as_typed(high)),
        };
        self.bins().map(label).collect()
    }

    /// Each bin's lower edge, upper edge and share.
    pub fn bins(&self) -> impl Iterator<Item = (f64, f64, &MeanEstimate)> {
        self.edges().windows(2).zip(self.shares()).map(|(ends, share)| (ends[0], ends[1], share))
    }
}
