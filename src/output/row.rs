//! A problem's row in a table, whatever its format.

use crate::results::text::notation::concise;
use crate::results::{Findings, Published};
use crate::stats::Summary;

pub(super) struct ResultRow<'a> {
    pub findings: &'a Findings,
    /// The unbiased or exact figure, and the series with its z against that.
    pub unbiased: Option<Summary>,
    pub series: Option<&'a Summary>,
    pub series_z: Option<f64>,
    pub published: Option<Published>,
}

impl<'a> ResultRow<'a> {
    /// By class, and then by order.
    pub fn all(results: &'a [Findings]) -> Vec<Self> {
        let rows = results.iter().map(|findings| {
            let series = findings.series();
            Self {
                findings,
                unbiased: findings.unbiased(),
                series: series.map(|found| &found.summary),
                series_z: series.and_then(|found| findings.z_of(found)),
                published: Published::of(&findings.problem),
            }
        });
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by_key(|row| {
            (row.findings.problem.class().is_none(), row.findings.problem.class())
        });
        rows
    }

    /// The class, or the figure's name.
    pub fn label(&self) -> String {
        let problem = &self.findings.problem;
        let name = problem
            .as_figure()
            .map(|figure| figure.name.get().map_or_else(|| problem.key(), String::from));
        name.unwrap_or_else(|| problem.class_name())
    }

    pub fn estimate(&self) -> Option<String> {
        let exact = self.findings.proof.as_ref().map(|proof| proof.count.to_string());
        exact.or_else(|| in_notation(self.unbiased.as_ref()?))
    }

    /// As its source writes it.
    pub fn published_text(&self) -> Option<String> {
        let published = self.published?;
        Some(if published.is_exact() {
            published.text().into()
        } else {
            concise(published.value(), Some(published.bracket()))
        })
    }

    pub fn published_z(&self) -> Option<f64> {
        self.published?.z(&self.findings.summary)
    }

    pub fn cpu_seconds(&self) -> f64 {
        let counting = self.findings.count.map_or(0.0, |count| count.cpu_seconds);
        self.findings.samplers.iter().fold(counting, |sum, found| sum + found.summary.cpu_seconds)
    }
}

pub(super) fn in_notation(summary: &Summary) -> Option<String> {
    Some(concise(summary.estimate?, summary.standard_error))
}
