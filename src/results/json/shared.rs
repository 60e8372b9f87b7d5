//! The groups of keys that several results share.
//!
//! Counts are strings because they outgrow a double, and seeds because readers round them.

use super::object::Object;
use crate::figure::Problem;
use crate::methods::Method;
use crate::results::{CaseEstimate, Findings, Published, SamplerFindings, SeedFindings};
use crate::stats::{Summary, Wide};

/// What was counted, and how.
pub(super) fn identity(problem: &Problem, method: Option<Method>) -> Object {
    Object::default()
        .key("order", problem.order())
        .key("class", problem.class_name())
        .optional("figure", problem.as_figure().and_then(|figure| figure.name.get()))
        .key("method", method.map(Method::name))
        .key("mc_cells", ())
        .key("sampler", ())
}

pub(super) fn identity_of_sampler(problem: &Problem, found: &SamplerFindings) -> Object {
    let schedule = found.method().and_then(Method::schedule);
    identity(problem, found.method())
        .key("mc_cells", schedule.map(|schedule| schedule.to_string()))
        .key("sampler", found.name())
        .optional("cases", cases(found.cases()))
        .key("seed_spread", found.seed_spread())
}

/// The identity and the figures. Of several samplers it names only a method that they share.
pub(super) fn in_brief(findings: &Findings) -> Object {
    let methods = findings.samplers.iter().map(SamplerFindings::method);
    let shared = methods.reduce(|a, b| a.filter(|_| a.map(Method::name) == b.map(Method::name)));
    let identity = match &findings.samplers[..] {
        [only] => identity_of_sampler(&findings.problem, only),
        _ => identity(&findings.problem, shared.flatten()),
    };
    identity.and(figures_of_findings(findings))
}

fn cases(cases: impl IntoIterator<Item = CaseEstimate>) -> Option<Object> {
    let case = |CaseEstimate { name, estimate, standard_error, variance }| {
        let figures = Object::default()
            .key("estimate", estimate)
            .key("standard_error", standard_error)
            .key(
                "relative_error",
                standard_error.zip(estimate).map(|(error, mean): (Wide, _)| error.ratio(mean)),
            )
            .key("variance", variance);
        Object::default().key(name, figures)
    };
    cases.into_iter().map(case).reduce(Object::and)
}

pub(super) fn estimate(summary: &Summary) -> Object {
    Object::default()
        .key("estimate", summary.estimate)
        .key("log10_estimate", summary.estimate.map(Wide::log10))
        .key("standard_error", summary.standard_error)
        .key("relative_error", summary.relative_error())
}

/// An exact count is given in all its digits.
pub(super) fn figures_of_findings(findings: &Findings) -> Object {
    let reason = findings.proof.as_ref().map(|proof| &*proof.reason);
    figures(&findings.problem, &findings.summary, reason)
        .optional("estimate", findings.exact_count())
}

fn figures(problem: &Problem, summary: &Summary, reason: Option<&str>) -> Object {
    estimate(summary)
        .key("variance", summary.variance)
        .key("skewness", summary.skewness)
        .key("kurtosis", summary.kurtosis)
        .key("interval95", summary.interval95())
        .key("reliable", summary.is_reliable())
        .key("approximate", summary.is_approximate())
        .key("systematic_error", summary.systematic_error)
        .key("exact", summary.is_exact())
        .optional("reason", reason)
        .key("trials", summary.trials)
        .key("hits", summary.hits)
        .key("cpu_seconds", summary.cpu_seconds)
        .key("wall_seconds", summary.wall_seconds)
        .key("cost", summary.cost())
        .key("reference", Published::of(problem).map(|published| reference(published, summary)))
        .optional("device_seconds", summary.device_seconds)
}

fn reference(published: Published, summary: &Summary) -> Object {
    let error = format!("{:.2}", published.standard_error());
    Object::default()
        .key("value", published.text())
        .key("exact", published.is_exact())
        .key("uncertainty", published.uncertainty())
        .key("standard_error", published.has_99_percent_interval().then_some(error))
        .key("source", published.source())
        .key("citation", published.citation())
        .optional("dispute", published.dispute())
        .key("z", published.z(summary))
}

pub(super) fn seeds(found: &SamplerFindings) -> impl Iterator<Item = Object> {
    found.seed_findings().map(|SeedFindings { seed, summary, z, cases: own_cases }| {
        Object::default()
            .key("seed", seed.to_string())
            .key("trials", summary.trials)
            .key("estimate", summary.estimate)
            .key("sampler", found.name())
            .key("hits", summary.hits)
            .key("standard_error", summary.standard_error)
            .key("variance", summary.variance)
            .key("z", z)
            .optional("cases", cases(own_cases))
    })
}

/// `z` is that of an approximation which stands beside an unbiased figure.
pub(super) fn sampler(problem: &Problem, found: &SamplerFindings, z: Option<f64>) -> Object {
    identity_of_sampler(problem, found)
        .and(figures(problem, &found.summary, None))
        .list("seeds", seeds(found))
        .key("pooled", found.included)
        .optional("z_from_unbiased", z)
        .key("warnings", found.warning.as_slice())
}

pub(super) fn samplers(findings: &Findings) -> impl Iterator<Item = Object> {
    findings.samplers.iter().map(|found| sampler(&findings.problem, found, findings.z_of(found)))
}
