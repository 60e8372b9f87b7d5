//! The JSON of each result, which is also what `--json` prints.
//!
//! The keys are a promise: add to them, but never change one.

mod means;
mod object;
mod shared;

use serde::{Serialize, Serializer};
use serde_json::json;

use crate::figure::Problem;
use crate::results::{
    Agreement, Comparison, ComparisonRow, Counted, Findings, Histogram, MeanResult, Means, Outcome,
    Replayed, ReplayedStream, Report, RowStatus, Shares,
};
use object::Object;

macro_rules! serialize {
    ($($result:ty => $object:path),*) => {$(
        impl Serialize for $result {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                $object(self).serialize(serializer)
            }
        }
    )*};
}

serialize!(
    Comparison => comparison,
    Counted => count,
    Findings => shared::in_brief,
    Histogram => means::histogram,
    MeanResult => means::any,
    Means => means::means,
    Outcome => estimate,
    Replayed => replay,
    Report => report,
    Shares => means::shares
);

fn estimate(outcome: &Outcome) -> Object {
    let findings = &outcome.findings;
    let identity = match outcome.own() {
        Some(own) => shared::identity_of_sampler(&findings.problem, own),
        None => shared::identity(&findings.problem, Some(outcome.spec.method)),
    };
    let object = Object::headed()
        .and(identity)
        .and(shared::figures_of_findings(findings))
        .key("threads", outcome.threads)
        .key("backend", &outcome.backend)
        .key("stopped_by", outcome.stop)
        .key("stopping_rule", outcome.rule)
        .run(outcome.directory.as_ref())
        .key("warnings", Vec::from_iter(outcome.warnings()))
        .optional("adapter", outcome.adapter.as_ref())
        .list("seeds", findings.samplers.iter().flat_map(shared::seeds));
    if findings.samplers.len() > 1 {
        object.list("samplers", shared::samplers(findings))
    } else {
        object
    }
}

fn report(report: &Report) -> Object {
    let result = |findings: &Findings| {
        let Findings { summary, count, computers, .. } = findings;
        let overlap = report.overlap(findings);
        shared::in_brief(findings)
            .key("seconds_for_next_digit", summary.seconds_for_next_digit())
            .optional(
                "seconds_for_precision",
                report.precision.map(|goal| summary.seconds_for(goal)),
            )
            .optional("parts", count.map(|count| count.parts))
            .optional("parts_done", count.map(|count| count.parts_done))
            .optional(
                "predicted_cpu_seconds",
                count.and_then(|count| count.predicted_cpu_seconds()),
            )
            .key("overlap", json!({"trials": overlap.trials, "cpu_seconds": overlap.cpu_seconds}))
            .optional("computers", Some(computers).filter(|all| !all.is_empty()))
            .key("warnings", &findings.warnings)
            .list("seeds", findings.samplers.iter().flat_map(shared::seeds))
            .list("samplers", shared::samplers(findings))
    };
    Object::headed()
        .list("results", report.results().iter().map(result))
        .list("means", report.means().iter().map(means::any))
        .key("faults", report.faults())
        .key("warnings", Vec::from_iter(report.warnings()))
}

fn comparison(comparison: &Comparison) -> Object {
    let row = |row: &ComparisonRow| {
        let was_run = !matches!(row.status, RowStatus::Predicted | RowStatus::OutOfReach);
        Object::headed()
            .and(shared::sampler(&Problem::MAGIC_6, &row.found, None))
            // These two are predicted where nothing was run, and withheld where too little was.
            .key("variance", row.variance)
            .key("cost", row.cost())
            .key("warnings", row.found.warning.as_ref().filter(|_| was_run).as_slice())
            .key("status", row.status.name())
            .key("seconds_per_trial", row.seconds_per_trial)
            .key("variance_interval95", row.variance_interval95())
            .key("cost_interval95", row.cost_interval95())
            .key("ratio_to_best", row.ratio_to_best)
            .key("seconds_for_0.1_percent", row.seconds_for_a_thousandth())
            .key("threads", comparison.threads)
            .key("backend", &row.backend)
            .key("stopped_by", comparison.stop)
    };
    let mut leaders = comparison.leaders().into_iter().map(ComparisonRow::label);
    Object::headed()
        .key("recommended", leaders.next())
        .key("indistinguishable", Vec::from_iter(leaders))
        .key("stopped_by", comparison.stop)
        .run(comparison.directory.as_ref())
        .list("rows", comparison.rows.iter().map(row))
}

fn replay(replayed: &Replayed) -> Object {
    let stream = |ReplayedStream { sampler, seed, trials, agreement }: &ReplayedStream| {
        let status = match agreement {
            Agreement::Same => "same",
            Agreement::Differs(_) => "differs",
            Agreement::Retired(_) => "retired",
            Agreement::Newer(_) => "newer",
            Agreement::Interrupted => "interrupted",
        };
        Object::default()
            .key("sampler", sampler)
            .key("seed", seed.to_string())
            .key("trials", trials)
            .key("passed", *agreement == Agreement::Same)
            .key("status", status)
            .key("detail", agreement.to_string())
    };
    Object::default()
        .key("passed", replayed.passed())
        .list("streams", replayed.streams.iter().map(stream))
}

fn count(counted: &Counted) -> Object {
    let progress = counted.progress.map(|progress| {
        Object::default()
            .key("parts", progress.parts)
            .key("parts_done", progress.parts_done)
            .key("cpu_seconds", progress.cpu_seconds)
            .key("predicted_cpu_seconds", progress.predicted_cpu_seconds())
    });
    let estimate = counted
        .estimate()
        .map(|summary| shared::estimate(summary).key("reliable", summary.is_reliable()));
    Object::default()
        .key("count", counted.count())
        .key("arrangements", counted.arrangements())
        .key("exact", counted.count().is_some())
        .and(progress.unwrap_or_default())
        .and(estimate.unwrap_or_default())
        .run(counted.directory.as_ref())
}
