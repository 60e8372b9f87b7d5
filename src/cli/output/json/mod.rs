//! The object that each command prints. The keys are a promise: add to them, but never change one.

mod parts;

use serde::Serialize;

use super::text;
use crate::Error;
use crate::figure::Problem;
use crate::methods::{Method, Origin};
use crate::ops::{Agreement, Counted, Outcome, Replayed, Report};
use crate::ops::{Comparison, RowStatus};
use crate::run::{Stop, StoppingRule};
use parts::{Figures, Heading, Identity, Sampler, Seed};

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

pub(crate) fn estimate(outcome: &Outcome) -> impl Serialize {
    let findings = &outcome.findings;
    Estimate {
        heading: Heading::new(),
        identity: match outcome.own() {
            Some(own) => Identity::of_sampler(&findings.problem, own),
            None => Identity::of_problem(
                &findings.problem,
                Origin::of(&outcome.sampler, &findings.problem).method().map(Method::name),
            ),
        },
        figures: Figures::of_findings(findings),
        threads: outcome.threads,
        backend: &outcome.backend,
        stopped_by: outcome.stop,
        stopping_rule: outcome.rule,
        warnings: outcome.warnings().map(String::from).collect(),
        adapter: outcome.adapter.as_deref(),
        seeds: Seed::all(&findings.samplers),
        samplers: (findings.samplers.len() > 1).then(|| Sampler::all(findings)),
    }
}

#[derive(Serialize)]
struct Reported<'a> {
    #[serde(flatten)]
    heading: Heading,
    results: Vec<ReportedProblem<'a>>,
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
    overlap: Overlap,
    warnings: Vec<String>,
    seeds: Vec<Seed<'a>>,
    samplers: Vec<Sampler<'a>>,
}

#[derive(Serialize)]
struct Overlap {
    trials: u64,
    cpu_seconds: f64,
}

pub(crate) fn report(report: &Report, faults: &[Error], precision: Option<f64>) -> impl Serialize {
    let results = report.results().iter().map(|findings| {
        let overlap = report.overlap(findings);
        ReportedProblem {
            identity: Identity::of_findings(findings),
            figures: Figures::of_findings(findings),
            seconds_for_next_digit: findings.summary.seconds_for_next_digit(),
            seconds_for_precision: precision
                .map(|precision| findings.summary.seconds_for(precision)),
            parts: findings.count.map(|count| count.parts),
            parts_done: findings.count.map(|count| count.parts_done),
            overlap: Overlap { trials: overlap.trials, cpu_seconds: overlap.cpu_seconds },
            warnings: findings.warnings().map(String::from).collect(),
            seeds: Seed::all(&findings.samplers),
            samplers: Sampler::all(findings),
        }
    });
    Reported {
        heading: Heading::new(),
        results: results.collect(),
        warnings: report.warnings().map(String::from).collect(),
        faults: faults.iter().map(Error::to_string).collect(),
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

pub(crate) fn comparison(comparison: &Comparison) -> impl Serialize {
    let rows = comparison.rows().iter().map(|row| {
        let mut sampler = Sampler::new(&Problem::MAGIC_6, &row.found);
        // These two are predicted where nothing was run, and withheld where too little was.
        sampler.figures.variance = parts::count(row.variance);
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
            ratio_to_best: comparison.ratio_to_best(row),
            seconds_for_a_thousandth: row.seconds_for_a_thousandth(),
            threads: comparison.threads,
            backend: row.backend.as_deref(),
            stopped_by: comparison.stopped_by(),
        }
    });
    let mut leaders = comparison.leaders().into_iter().map(|row| row.label());
    Compared {
        heading: Heading::new(),
        recommended: leaders.next(),
        indistinguishable: leaders.collect(),
        stopped_by: comparison.stopped_by(),
        rows: rows.collect(),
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

pub(crate) fn replay(replayed: &Replayed) -> impl Serialize {
    let streams = replayed.streams.iter().map(|stream| Stream {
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
        detail: text::agreement(&stream.agreement),
    });
    Replay { passed: replayed.passed(), streams: streams.collect() }
}

#[derive(Serialize)]
struct Count<'a> {
    count: Option<&'a str>,
    arrangements: Option<&'a str>,
    exact: bool,
}

pub(crate) fn count(counted: &Counted) -> impl Serialize {
    let (count, arrangements) = (counted.count(), counted.arrangements());
    Count { count, arrangements, exact: count.is_some() }
}
