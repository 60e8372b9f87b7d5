//! The JSON of means, histograms and shares.

use serde::{Serialize, Serializer};

use super::shared::{Heading, Identity, count};
use crate::engine::Stop;
use crate::results::{Histogram, MeanResult, Means, Shares};
use crate::stats::MeanEstimate;

/// The keys that say what was run.
#[derive(Serialize)]
struct Run<'a> {
    #[serde(flatten)]
    heading: Heading,
    #[serde(flatten)]
    identity: Identity<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    seeds: Vec<String>,
    trials: u64,
    solutions: u64,
    cpu_seconds: f64,
    stopped_by: Option<Stop>,
    warnings: &'a [String],
}

impl<'a> Run<'a> {
    fn of(means: &'a Means) -> Self {
        let mut identity = Identity::of_problem(&means.problem, Some(means.method.name()));
        identity.sampler = Some(&means.sampler);
        Self {
            heading: Heading::new(),
            identity,
            name: means.name(),
            seeds: means.seeds.iter().map(u64::to_string).collect(),
            trials: means.count.trials,
            solutions: means.solutions,
            cpu_seconds: means.count.cpu_seconds,
            stopped_by: means.stop,
            warnings: &means.warnings,
        }
    }
}

#[derive(Serialize)]
struct OfFunctions<'a> {
    #[serde(flatten)]
    run: Run<'a>,
    count: Option<String>,
    count_error: Option<String>,
    means: Vec<OfFunction>,
}

#[derive(Serialize)]
struct OfFunction {
    mean: Option<f64>,
    standard_error: Option<f64>,
    total: Option<String>,
    total_error: Option<String>,
    reliable: bool,
    exact: bool,
}

impl Serialize for Means {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let means = self.estimates.iter().map(|each| OfFunction {
            mean: each.mean,
            standard_error: each.standard_error,
            total: count(each.total),
            total_error: count(each.total_error),
            reliable: each.is_reliable(),
            exact: each.is_exact(),
        });
        OfFunctions {
            run: Run::of(self),
            count: count(self.count.estimate),
            count_error: count(self.count.standard_error),
            means: means.collect(),
        }
        .serialize(serializer)
    }
}

#[derive(Serialize)]
struct OfBins<'a> {
    #[serde(flatten)]
    run: Run<'a>,
    count: Option<String>,
    count_error: Option<String>,
    exact: bool,
    edges: &'a [f64],
    shares: Vec<Option<f64>>,
    standard_errors: Vec<Option<f64>>,
    reliable: Vec<bool>,
    outside: Option<f64>,
    outside_error: Option<f64>,
}

impl Serialize for Histogram {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (means, bins) = (self.means(), self.shares().iter());
        OfBins {
            run: Run::of(means),
            count: count(means.count.estimate),
            count_error: count(means.count.standard_error),
            exact: self.outside().is_exact(),
            edges: self.edges(),
            shares: bins.clone().map(|bin| bin.mean).collect(),
            standard_errors: bins.clone().map(|bin| bin.standard_error).collect(),
            reliable: bins.map(MeanEstimate::is_reliable).collect(),
            outside: self.outside().mean,
            outside_error: self.outside().standard_error,
        }
        .serialize(serializer)
    }
}

impl Serialize for MeanResult {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Means(means) => means.serialize(serializer),
            Self::Histogram(histogram) => histogram.serialize(serializer),
            Self::Shares(shares) => shares.serialize(serializer),
        }
    }
}

/// By row, by column and by value.
type Grid<'a> = Vec<Vec<&'a [Option<f64>]>>;

#[derive(Serialize)]
struct OfCells<'a> {
    #[serde(flatten)]
    run: Run<'a>,
    reliable: bool,
    exact: bool,
    shares: Grid<'a>,
    standard_errors: Grid<'a>,
}

impl Serialize for Shares {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let of_orbits = |figure: fn(&MeanEstimate) -> Option<f64>| -> Vec<Vec<_>> {
            self.of_orbits.iter().map(|shares| shares.iter().map(figure).collect()).collect()
        };
        let figures = [of_orbits(|share| share.mean), of_orbits(Shares::shown_error)];
        let [shares, standard_errors] = figures.each_ref().map(|of_orbits| {
            let rows = self.orbits.of_cell.chunks(self.order);
            rows.map(|row| row.iter().map(|&orbit| &of_orbits[orbit][..]).collect()).collect()
        });
        let reliable = self.is_reliable();
        let exact = self.is_exact();
        OfCells { run: Run::of(self.means()), reliable, exact, shares, standard_errors }
            .serialize(serializer)
    }
}
