//! The JSON of each result, which is also what `--json` prints.
//!
//! The keys are a promise: add to them, but never change one.

mod means;
mod shared;

use serde::{Serialize, Serializer};

use crate::Error;
use crate::engine::{Stop, StoppingRule};
use crate::figure::Problem;
use crate::results::{
    Agreement, Comparison, Counted, Findings, MeanResult, Outcome, Replayed, Report, RowStatus,
};
use crate::stats::Wide;
use crate::store::Computer;
use shared::{Figures, Heading, Identity, Sampler, Seed};

#[derive(Serialize)]
struct Estimate<'a> {
    #[serde(flatten)]
    heading: Heading,
    #[serde(flatten)]
    identity: Identity<'a>,
    #[serde(flatten)]
    figures: Figures,
    threads: usize,
    backend: &'a str,
    stopped_by: Stop,
    stopping_rule: StoppingRule,
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    adapter: Option<&'a str>,
    seeds: Vec<Seed<'a>>,
    /// Only where there are several.
    #[serde(skip_serializing_if = "Option::is_none")]
    samplers: Option<Vec<Sampler<'a>>>,
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let findings = &self.findings;
        Estimate {
            heading: Heading::new(),
            identity: match self.own() {
                Some(own) => Identity::of_sampler(&findings.problem, own),
                None => Identity::of_problem(&findings.problem, Some(self.spec.method.name())),
            },
            figures: Figures::of_findings(findings),
            threads: self.threads,
            backend: &self.backend,
            stopped_by: self.stop,
            stopping_rule: self.rule,
            warnings: self.warnings().map(String::from).collect(),
            adapter: self.adapter.as_deref(),
            seeds: Seed::all(&findings.samplers),
            samplers: (findings.samplers.len() > 1).then(|| Sampler::all(findings)),
        }
        .serialize(serializer)
    }
}

#[derive(Serialize)]
struct Reported<'a> {
    #[serde(flatten)]
    heading: Heading,
    results: Vec<ReportedProblem<'a>>,
    means: &'a [MeanResult],
    faults: Vec<String>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct ReportedProblem<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    #[serde(flatten)]
    figures: Figures,
    seconds_for_next_digit: Option<f64>,
    /// Only where a precision was asked about.
    #[serde(skip_serializing_if = "Option::is_none")]
    seconds_for_precision: Option<Option<f64>>,
    /// Only where there is an exact count.
    #[serde(skip_serializing_if = "Option::is_none")]
    parts: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    parts_done: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    predicted_cpu_seconds: Option<f64>,
    overlap: Overlap,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    computers: &'a [Computer],
    warnings: Vec<String>,
    seeds: Vec<Seed<'a>>,
    samplers: Vec<Sampler<'a>>,
}

#[derive(Serialize)]
struct Overlap {
    trials: u64,
    cpu_seconds: f64,
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let results = self.results().iter().map(|findings| {
            let overlap = self.overlap(findings);
            ReportedProblem {
                identity: Identity::of_findings(findings),
                figures: Figures::of_findings(findings),
                seconds_for_next_digit: findings.summary.seconds_for_next_digit(),
                seconds_for_precision: self
                    .precision
                    .map(|precision| findings.summary.seconds_for(precision)),
                parts: findings.count.map(|count| count.parts),
                parts_done: findings.count.map(|count| count.parts_done),
                predicted_cpu_seconds: findings
                    .count
                    .and_then(|count| count.predicted_cpu_seconds()),
                overlap: Overlap { trials: overlap.trials, cpu_seconds: overlap.cpu_seconds },
                computers: findings.computers(),
                warnings: findings.warnings().map(String::from).collect(),
                seeds: Seed::all(&findings.samplers),
                samplers: Sampler::all(findings),
            }
        });
        Reported {
            heading: Heading::new(),
            results: results.collect(),
            means: self.means(),
            warnings: self.warnings().map(String::from).collect(),
            faults: self.faults().iter().map(Error::to_string).collect(),
        }
        .serialize(serializer)
    }
}

#[derive(Serialize)]
struct Compared<'a> {
    #[serde(flatten)]
    heading: Heading,
    recommended: Option<String>,
    indistinguishable: Vec<String>,
    stopped_by: Stop,
    rows: Vec<Entrant<'a>>,
}

#[derive(Serialize)]
struct Entrant<'a> {
    #[serde(flatten)]
    heading: Heading,
    #[serde(flatten)]
    sampler: Sampler<'a>,
    status: &'static str,
    seconds_per_trial: Option<f64>,
    cost_interval95: Option<[f64; 2]>,
    ratio_to_best: Option<f64>,
    #[serde(rename = "seconds_for_0.1_percent")]
    seconds_for_a_thousandth: Option<f64>,
    threads: usize,
    backend: Option<&'a str>,
    stopped_by: Stop,
}

impl Serialize for Comparison {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let rows = self.rows().iter().map(|row| {
            let mut sampler = Sampler::new(&Problem::MAGIC_6, &row.found);
            // These two are predicted where nothing was run, and withheld where too little was.
            sampler.figures.variance = shared::count(row.variance);
            sampler.figures.cost = row.cost.map(|cost| cost.value);
            if matches!(row.status, RowStatus::Predicted | RowStatus::OutOfReach) {
                sampler.warnings.clear();
            }
            Entrant {
                heading: Heading::new(),
                sampler,
                status: row.status.name(),
                seconds_per_trial: row.seconds_per_trial,
                cost_interval95: row.cost.map(|cost| cost.interval95()),
                ratio_to_best: row.ratio_to_best,
                seconds_for_a_thousandth: row.seconds_for_a_thousandth(),
                threads: self.threads,
                backend: row.backend.as_deref(),
                stopped_by: self.stopped_by(),
            }
        });
        let mut leaders = self.leaders().into_iter().map(|row| row.label());
        Compared {
            heading: Heading::new(),
            recommended: leaders.next(),
            indistinguishable: leaders.collect(),
            stopped_by: self.stopped_by(),
            rows: rows.collect(),
        }
        .serialize(serializer)
    }
}

#[derive(Serialize)]
struct Replay<'a> {
    passed: bool,
    streams: Vec<Stream<'a>>,
}

#[derive(Serialize)]
struct Stream<'a> {
    sampler: &'a str,
    seed: String,
    trials: u64,
    passed: bool,
    status: &'static str,
    detail: String,
}

impl Serialize for Replayed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let streams = self.streams.iter().map(|stream| Stream {
            sampler: &stream.sampler,
            seed: stream.seed.to_string(),
            trials: stream.trials,
            passed: stream.agreement == Agreement::Same,
            status: match stream.agreement {
                Agreement::Same => "same",
                Agreement::Differs(_) => "differs",
                Agreement::Retired(_) => "retired",
                Agreement::Newer(_) => "newer",
                Agreement::Interrupted => "interrupted",
            },
            detail: stream.agreement.to_string(),
        });
        Replay { passed: self.passed(), streams: streams.collect() }.serialize(serializer)
    }
}

#[derive(Serialize)]
struct Count<'a> {
    count: Option<&'a str>,
    arrangements: Option<&'a str>,
    exact: bool,
    /// Left out where the equations settled the count, and for a list.
    #[serde(flatten)]
    progress: Option<Progress>,
    /// Only while the count is not known.
    #[serde(flatten)]
    estimate: Option<EstimateOfCount>,
}

#[derive(Serialize)]
struct Progress {
    parts: u64,
    parts_done: u64,
    cpu_seconds: f64,
    predicted_cpu_seconds: Option<f64>,
}

#[derive(Serialize)]
struct EstimateOfCount {
    estimate: Option<String>,
    log10_estimate: Option<f64>,
    standard_error: Option<String>,
    relative_error: Option<f64>,
    reliable: bool,
}

impl Serialize for Counted {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (count, arrangements) = (self.count(), self.arrangements());
        let progress = self.progress.map(|progress| Progress {
            parts: progress.parts,
            parts_done: progress.parts_done,
            cpu_seconds: progress.cpu_seconds,
            predicted_cpu_seconds: progress.predicted_cpu_seconds(),
        });
        let estimate = self.estimate().map(|summary| EstimateOfCount {
            estimate: shared::count(summary.estimate),
            log10_estimate: summary.estimate.map(Wide::log10),
            standard_error: shared::count(summary.standard_error),
            relative_error: summary.relative_error(),
            reliable: summary.is_reliable(),
        });
        Count { count, arrangements, exact: count.is_some(), progress, estimate }
            .serialize(serializer)
    }
}

/// What was counted, and the estimate.
pub(super) fn findings_in_brief<S: Serializer>(
    findings: &Findings,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Brief<'a> {
        #[serde(flatten)]
        identity: Identity<'a>,
        #[serde(flatten)]
        figures: Figures,
    }
    Brief { identity: Identity::of_findings(findings), figures: Figures::of_findings(findings) }
        .serialize(serializer)
}
