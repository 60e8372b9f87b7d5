//! The groups of keys that several commands' objects share.
//!
//! Counts are strings because they outgrow a double, and seeds because readers round them.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::figure::Problem;
use crate::methods::Method;
use crate::results::{CaseEstimate, Findings, Published, SamplerFindings, SeedFindings};
use crate::stats::{Spread, Summary, Wide};

pub(super) fn count(value: Option<Wide>) -> Option<String> {
    value.map(|value| value.to_string())
}

#[derive(Serialize)]
pub(super) struct Heading {
    format: u32,
    version: &'static str,
}

impl Heading {
    pub fn new() -> Self {
        Self { format: 1, version: crate::VERSION }
    }
}

/// What was counted, and how.
#[derive(Serialize)]
pub(super) struct Identity<'a> {
    order: Option<usize>,
    class: String,
    /// The name of a figure that has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    figure: Option<String>,
    method: Option<&'static str>,
    mc_cells: Option<String>,
    pub sampler: Option<&'a str>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    cases: BTreeMap<&'static str, Case>,
    /// Left out where there are several samplers.
    #[serde(skip_serializing_if = "Option::is_none")]
    seed_spread: Option<Option<Spread>>,
}

#[derive(Serialize)]
struct Case {
    estimate: Option<String>,
    standard_error: Option<String>,
    relative_error: Option<f64>,
    variance: Option<String>,
}

fn by_name(cases: impl IntoIterator<Item = CaseEstimate>) -> BTreeMap<&'static str, Case> {
    let cases =
        cases.into_iter().map(|CaseEstimate { name, estimate, standard_error, variance }| {
            let relative_error =
                standard_error.zip(estimate).map(|(error, mean)| error.ratio(mean));
            let [estimate, standard_error, variance] =
                [estimate, standard_error, variance].map(count);
            (name, Case { estimate, standard_error, relative_error, variance })
        });
    cases.collect()
}

impl<'a> Identity<'a> {
    pub fn of_problem(problem: &Problem, method: Option<&'static str>) -> Self {
        Self {
            order: problem.order(),
            class: problem.class_name(),
            figure: problem.as_figure().and_then(|figure| figure.name.get().map(String::from)),
            method,
            mc_cells: None,
            sampler: None,
            cases: BTreeMap::new(),
            seed_spread: None,
        }
    }

    pub fn of_sampler(problem: &Problem, found: &'a SamplerFindings) -> Self {
        let method = found.method();
        Self {
            mc_cells: method.and_then(Method::schedule).map(|schedule| schedule.to_string()),
            sampler: Some(found.name()),
            cases: by_name(found.cases()),
            seed_spread: Some(found.seed_spread()),
            ..Self::of_problem(problem, method.map(Method::name))
        }
    }

    /// Of several samplers, only a method that they share.
    pub fn of_findings(findings: &'a Findings) -> Self {
        if let [only] = &findings.samplers[..] {
            return Self::of_sampler(&findings.problem, only);
        }
        let methods = findings.samplers.iter().map(|found| found.method().map(Method::name));
        let shared = methods.reduce(|a, b| a.filter(|_| a == b)).flatten();
        Self::of_problem(&findings.problem, shared)
    }
}

/// An estimate with its error bar.
#[derive(Serialize)]
pub(super) struct Figures {
    estimate: Option<String>,
    log10_estimate: Option<f64>,
    standard_error: Option<String>,
    relative_error: Option<f64>,
    pub variance: Option<String>,
    skewness: Option<f64>,
    kurtosis: Option<f64>,
    interval95: Option<[String; 2]>,
    reliable: bool,
    approximate: bool,
    systematic_error: Option<f64>,
    exact: bool,
    /// Why an exact count is so.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    trials: u64,
    hits: u64,
    cpu_seconds: f64,
    wall_seconds: f64,
    pub cost: Option<f64>,
    reference: Option<Reference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    device_seconds: Option<f64>,
}

#[derive(Serialize)]
struct Reference {
    value: &'static str,
    exact: bool,
    uncertainty: Option<&'static str>,
    standard_error: Option<String>,
    source: &'static str,
    citation: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    dispute: Option<&'static str>,
    z: Option<f64>,
}

impl Figures {
    /// An exact count is given in all its digits.
    pub fn of_findings(Findings { problem, summary, proof, .. }: &Findings) -> Self {
        let figures = Self::new(problem, summary);
        let Some(proof) = proof else { return figures };
        Self {
            estimate: Some(proof.count.to_string()),
            reason: Some(proof.reason.clone()),
            ..figures
        }
    }

    pub fn new(problem: &Problem, summary: &Summary) -> Self {
        Self {
            estimate: count(summary.estimate),
            log10_estimate: summary.estimate.map(Wide::log10),
            standard_error: count(summary.standard_error),
            relative_error: summary.relative_error(),
            variance: count(summary.variance),
            skewness: summary.skewness,
            kurtosis: summary.kurtosis,
            interval95: summary.interval95().map(|ends| ends.map(|end| end.to_string())),
            reliable: summary.is_reliable(),
            approximate: summary.is_approximate(),
            systematic_error: summary.systematic_error,
            exact: summary.is_exact(),
            reason: None,
            trials: summary.trials,
            hits: summary.hits,
            cpu_seconds: summary.cpu_seconds,
            wall_seconds: summary.wall_seconds,
            cost: summary.cost(),
            reference: Published::of(problem).map(|reference| Reference {
                value: reference.text(),
                exact: reference.is_exact(),
                uncertainty: reference.uncertainty(),
                standard_error: reference
                    .has_99_percent_interval()
                    .then(|| format!("{:.2}", reference.standard_error())),
                source: reference.source(),
                citation: reference.citation(),
                dispute: reference.dispute(),
                z: reference.z(summary),
            }),
            device_seconds: summary.device_seconds,
        }
    }
}

#[derive(Serialize)]
pub(super) struct Seed<'a> {
    seed: String,
    trials: u64,
    estimate: Option<String>,
    sampler: &'a str,
    hits: u64,
    standard_error: Option<String>,
    variance: Option<String>,
    z: Option<f64>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    cases: BTreeMap<&'static str, Case>,
}

impl<'a> Seed<'a> {
    pub fn all(samplers: &'a [SamplerFindings]) -> Vec<Self> {
        let seeds = samplers.iter().flat_map(|found| {
            found.seed_findings().map(|SeedFindings { seed, summary, z, cases }| Self {
                seed: seed.to_string(),
                trials: summary.trials,
                estimate: count(summary.estimate),
                sampler: found.name(),
                hits: summary.hits,
                standard_error: count(summary.standard_error),
                variance: count(summary.variance),
                z,
                cases: by_name(cases),
            })
        });
        seeds.collect()
    }
}

#[derive(Serialize)]
pub(super) struct Sampler<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    #[serde(flatten)]
    pub figures: Figures,
    seeds: Vec<Seed<'a>>,
    pooled: bool,
    /// For an approximation that stands beside an unbiased figure.
    #[serde(skip_serializing_if = "Option::is_none")]
    z_from_unbiased: Option<f64>,
    pub warnings: Vec<String>,
}

impl<'a> Sampler<'a> {
    pub fn new(problem: &Problem, found: &'a SamplerFindings) -> Self {
        Self {
            identity: Identity::of_sampler(problem, found),
            figures: Figures::new(problem, &found.summary),
            seeds: Seed::all(std::slice::from_ref(found)),
            pooled: found.included,
            z_from_unbiased: None,
            warnings: Vec::from_iter(found.warning.clone()),
        }
    }

    pub fn all(findings: &'a Findings) -> Vec<Self> {
        let sampler = |found| Self {
            z_from_unbiased: findings.z_of(found),
            ..Self::new(&findings.problem, found)
        };
        findings.samplers.iter().map(sampler).collect()
    }
}
