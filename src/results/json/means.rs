//! The JSON of means, histograms and shares.

use super::object::Object;
use super::shared::identity;
use crate::results::{Histogram, MeanResult, Means, Shares};
use crate::stats::MeanEstimate;

/// The keys that say what was run.
fn run(means: &Means) -> Object {
    Object::headed()
        .and(identity(&means.problem, Some(means.method)))
        .key("sampler", &means.sampler)
        .optional("name", means.name())
        .key("seeds", Vec::from_iter(means.seeds.iter().map(u64::to_string)))
        .key("trials", means.count.trials)
        .key("solutions", means.solutions)
        .key("cpu_seconds", means.count.cpu_seconds)
        .key("stopped_by", means.stop)
        .run(means.directory.as_ref())
        .key("warnings", &means.warnings)
}

fn run_with_count(means: &Means) -> Object {
    run(means).key("count", means.count.estimate).key("count_error", means.count.standard_error)
}

pub(super) fn means(means: &Means) -> Object {
    let mean = |each: &MeanEstimate| {
        Object::default()
            .key("mean", each.mean)
            .key("standard_error", each.standard_error)
            .key("total", each.total)
            .key("total_error", each.total_error)
            .key("reliable", each.is_reliable())
            .key("exact", each.is_exact())
    };
    run_with_count(means).list("means", means.estimates.iter().map(mean))
}

pub(super) fn histogram(histogram: &Histogram) -> Object {
    let (bins, outside) = (|| histogram.shares().iter(), histogram.outside());
    run_with_count(histogram.means())
        .key("exact", outside.is_exact())
        .key("edges", histogram.edges())
        .key("shares", Vec::from_iter(bins().map(|bin| bin.mean)))
        .key("standard_errors", Vec::from_iter(bins().map(|bin| bin.standard_error)))
        .key("reliable", Vec::from_iter(bins().map(MeanEstimate::is_reliable)))
        .key("outside", outside.mean)
        .key("outside_error", outside.standard_error)
}

/// The figures are by row, by column and by value.
pub(super) fn shares(shares: &Shares) -> Object {
    let grid = |figure: fn(&MeanEstimate) -> Option<f64>| {
        let of_cell = |&orbit: &usize| Vec::from_iter(shares.of_orbits[orbit].iter().map(figure));
        let rows = shares.orbits.of_cell.chunks(shares.order);
        Vec::from_iter(rows.map(|row| Vec::from_iter(row.iter().map(of_cell))))
    };
    run(shares.means())
        .key("reliable", shares.is_reliable())
        .key("exact", shares.is_exact())
        .key("shares", grid(|share| share.mean))
        .key("standard_errors", grid(Shares::shown_error))
}

pub(super) fn any(result: &MeanResult) -> Object {
    match result {
        MeanResult::Means(result) => means(result),
        MeanResult::Histogram(result) => histogram(result),
        MeanResult::Shares(result) => shares(result),
    }
}
