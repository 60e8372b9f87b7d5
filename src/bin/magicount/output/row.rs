//! A problem's row in a table, whatever its format.

use magicount::{Findings, Problem, Published, Summary};

pub(super) struct ResultRow<'a> {
    pub findings: &'a Findings,
    pub problem: &'a Problem,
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
                problem: findings.problem(),
                unbiased: findings.unbiased(),
                series: series.map(|found| found.summary()),
                series_z: series.and_then(|found| findings.z_of(found)),
                published: Published::of(findings.problem()),
            }
        });
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by_key(|row| (row.problem.class().is_none(), row.problem.class()));
        rows
    }

    pub fn estimate(&self) -> Option<String> {
        self.findings.exact_count().or_else(|| self.unbiased.as_ref()?.concise())
    }

    pub fn published_z(&self) -> Option<f64> {
        self.published?.z(self.findings.summary())
    }

    pub fn cpu_seconds(&self) -> f64 {
        let counting = self.findings.count.map_or(0.0, |count| count.cpu_seconds);
        self.findings
            .samplers()
            .iter()
            .fold(counting, |sum, found| sum + found.summary().cpu_seconds)
    }
}
