//! Results as JSON. The keys are a promise: add to them, but never change one.
//!
//! Counts are strings because they outgrow a double, and seeds because readers round them.

use serde_json::{Value, json};

use crate::compare::{Row, Status, Table, label};
use crate::published::reference;
use crate::run::{Findings, SamplerFindings};
use crate::samplers::Problem;
use crate::stats::{Spread, Wide, Work};
use crate::store::Overlap;
use crate::{Outcome, Summary};

const FORMAT: u32 = 1;

fn count(value: Option<Wide>) -> Value {
    json!(value.map(|value| value.to_string()))
}

/// One object with the keys of all these. A later key replaces an earlier one.
fn joined<const N: usize>(objects: [Value; N]) -> Value {
    let entries = objects.into_iter().flat_map(|object| match object {
        Value::Object(entries) => entries,
        _ => serde_json::Map::new(),
    });
    Value::Object(entries.collect())
}

fn heading() -> Value {
    json!({"format": FORMAT, "version": crate::VERSION})
}

fn figures(problem: Problem, summary: &Summary) -> Value {
    let reference = reference(problem).map(|reference| {
        json!({
            "value": reference.text,
            "exact": reference.is_exact(),
            "uncertainty": reference.uncertainty,
            "source": reference.source,
            "z": reference.z(summary),
        })
    });
    joined([
        json!({
            "estimate": count(summary.estimate),
            "log10_estimate": summary.estimate.map(Wide::log10),
            "standard_error": count(summary.standard_error),
            "relative_error": summary.relative_error(),
            "variance": count(summary.variance),
            "interval95": summary.interval95().map(|ends| ends.map(|end| end.to_string())),
            "reliable": summary.is_reliable(),
            "trials": summary.trials,
            "hits": summary.hits,
            "cpu_seconds": summary.cpu_seconds,
            "wall_seconds": summary.wall_seconds,
            "cost": summary.cost(),
            "reference": reference,
        }),
        json!(summary.device_seconds.map(|seconds| json!({"device_seconds": seconds}))),
    ])
}

fn seeds<'a>(samplers: impl IntoIterator<Item = &'a SamplerFindings>) -> Value {
    let seeds = samplers.into_iter().flat_map(|found| {
        found.seeds.iter().map(|(seed, Work { tally, .. })| {
            let estimate = count(tally.moments().map(|moments| moments.mean));
            json!({"seed": seed.to_string(), "trials": tally.trials, "estimate": estimate, "sampler": found.name})
        })
    });
    json!({"seeds": seeds.collect::<Value>()})
}

/// What a sampler is, and the figures that only a single sampler has.
fn identity(problem: Problem, found: &SamplerFindings) -> Value {
    let cases = found.name.range().map(|_| {
        let cases = found.parts().map(|(name, moments)| {
            let (mean, error) = (moments.map(|m| m.mean), moments.and_then(|m| m.standard_error()));
            let relative = error.zip(mean).map(|(error, mean)| error.ratio(mean));
            (name.to_owned(), json!({"estimate": count(mean), "standard_error": count(error), "relative_error": relative}))
        });
        json!({"cases": Value::Object(cases.collect())})
    });
    let spread = |spread: Spread| json!({"ratio": spread.ratio, "chi_squared": spread.chi_squared, "degrees_of_freedom": spread.freedom, "p_value": spread.p_value});
    joined([
        json!({
            "order": problem.order,
            "class": problem.class,
            "method": found.name.method(),
            "mc_cells": found.name.range().map(|range| range.to_string()),
            "sampler": found.name,
        }),
        figures(problem, &found.summary),
        json!(cases),
        json!({"seed_spread": found.spread.map(spread)}),
    ])
}

fn sampler(problem: Problem, found: &SamplerFindings) -> Value {
    let warnings = Vec::from_iter(found.summary.doubt.map(|doubt| found.name.explain(doubt)));
    joined([
        identity(problem, found),
        seeds([found]),
        json!({"pooled": found.included, "warnings": warnings}),
    ])
}

fn samplers(findings: &Findings) -> Value {
    let samplers = findings.samplers.iter().map(|found| sampler(findings.problem, found));
    json!({"samplers": samplers.collect::<Value>()})
}

pub(crate) fn estimate(outcome: &Outcome) -> Value {
    let findings = &outcome.findings;
    joined([
        heading(),
        identity(findings.problem, outcome.own()),
        figures(findings.problem, &findings.summary),
        json!({
            "threads": outcome.threads,
            "backend": outcome.backend,
            "stopped_by": outcome.stop,
            "warnings": outcome.warnings().collect::<Value>(),
        }),
        json!(outcome.adapter.as_ref().map(|adapter| json!({"adapter": adapter}))),
        seeds(&findings.samplers),
        json!((findings.samplers.len() > 1).then(|| samplers(findings))),
    ])
}

pub(crate) fn report(results: &[(Findings, Overlap)], faults: &[String]) -> Value {
    let results = results.iter().map(|(findings, overlap)| {
        let Findings { problem, summary, .. } = findings;
        let method = findings.samplers[0].name.method();
        let is_one_method = findings.samplers.iter().all(|found| found.name.method() == method);
        joined([
            match &findings.samplers[..] {
                [only] => identity(*problem, only),
                _ => json!({
                    "order": problem.order,
                    "class": problem.class,
                    "method": is_one_method.then_some(method),
                    "mc_cells": null,
                    "sampler": null,
                }),
            },
            figures(*problem, summary),
            json!({
                "seconds_for_next_digit": summary.seconds_for_next_digit(),
                "overlap": {"trials": overlap.trials, "cpu_seconds": overlap.cpu_seconds},
                "warnings": findings.warnings,
            }),
            seeds(&findings.samplers),
            samplers(findings),
        ])
    });
    joined([heading(), json!({"results": results.collect::<Value>(), "faults": faults})])
}

fn row(table: &Table, row: &Row) -> Value {
    joined([
        heading(),
        sampler(Problem::MAGIC_6, &row.found),
        json!({
            "status": row.status.name(),
            "variance": count(row.variance),
            "seconds_per_trial": row.seconds_per_trial,
            "cost": row.cost.map(|cost| cost.value),
            "cost_interval95": row.cost.map(|cost| cost.interval95()),
            "ratio_to_best": table.ratio_to_best(row),
            "seconds_for_0.1_percent": row.seconds_for_a_thousandth(),
            "threads": table.threads,
            "backend": row.backend,
            "stopped_by": table.stop,
        }),
        json!(
            matches!(row.status, Status::Predicted | Status::OutOfReach)
                .then(|| json!({"warnings": []}))
        ),
    ])
}

pub(crate) fn comparison(table: &Table) -> Value {
    let leaders: Vec<String> = table.leaders().iter().map(|row| label(row.method)).collect();
    joined([
        heading(),
        json!({
            "recommended": leaders.first(),
            "indistinguishable": leaders.get(1..).unwrap_or_default(),
            "stopped_by": table.stop,
            "rows": table.rows.iter().map(|each| row(table, each)).collect::<Value>(),
        }),
    ])
}
