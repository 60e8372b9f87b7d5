//! What a run of means measures. Each of its records has this, so a report needs no function.

use serde::{Deserialize, Deserializer, Serialize};

use crate::Error;
use crate::methods::sampler::{SolutionSampler, TrialBound};
use crate::stats::{Calibration, MeanEstimate, MeanSums, Summary, TrialMeans, Work};

/// Each waiting block of trials holds a mean of every function, which then takes up to 80 MB.
pub(crate) const MAX_FUNCTIONS: usize = 10_000;

/// Larger values could overflow when those of a trial are added up.
const MAX_VALUE: f64 = 1e300;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Subject {
    pub name: String,
    pub kind: Kind,
    /// Their number, or 1 until a function has shown how many values it gives.
    pub functions: usize,
    pub source: Source,
    /// Digests of what the condition, if there is one, and the functions gave for some fixed trials.
    pub condition: Option<String>,
    pub values: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Mean,
    /// With its edges. Each bin is a function that is 0 or 1, and so, last, is the rest.
    Histogram(#[serde(deserialize_with = "edges")] Vec<f64>),
    Shares,
}

/// JSON has `null` for an infinite edge, which can only be the first or the last.
fn edges<'a, D: Deserializer<'a>>(input: D) -> Result<Vec<f64>, D::Error> {
    let edges = Vec::<Option<f64>>::deserialize(input)?.into_iter().enumerate();
    let infinite = |place| if place == 0 { f64::NEG_INFINITY } else { f64::INFINITY };
    Ok(edges.map(|(place, edge)| edge.unwrap_or(infinite(place))).collect())
}

/// How the solutions of a trial come about.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Source {
    Weighted,
    /// They are uniform, and every trial's value is the count.
    Uniform,
    /// One trial has them all.
    Listed,
}

impl Source {
    pub fn of(sampler: &dyn SolutionSampler, has_condition: bool) -> Self {
        match sampler.trial_bound() {
            _ if sampler.is_exhaustive() => Self::Listed,
            TrialBound::Constant if !has_condition => Self::Uniform,
            _ => Self::Weighted,
        }
    }
}

pub(crate) fn check_functions(functions: usize) -> Result<usize, Error> {
    let refusal = || format!("a run takes at most {MAX_FUNCTIONS} functions or bins: use fewer");
    if functions <= MAX_FUNCTIONS { Ok(functions) } else { Err(Error::input(refusal())) }
}

fn refusal(value: f64) -> Error {
    let value = if value.is_nan() { "NaN" } else { "a value that is too large" };
    Error::input(format!(
        "the function gave {value}: make it give a number within ±{MAX_VALUE:e} for every solution"
    ))
}

impl Kind {
    /// The means of a hit that has so many `solutions`. `evaluate` is given the number of each, and
    /// a zero for each of its `values`.
    pub fn means(
        &self,
        solutions: usize,
        values: usize,
        mut evaluate: impl FnMut(usize, &mut [f64]),
    ) -> Result<TrialMeans, Error> {
        let mut values = vec![0.0; values];
        if let Self::Histogram(edges) = self {
            let mut bins = Vec::with_capacity(solutions);
            for solution in 0..solutions {
                evaluate(solution, &mut values);
                bins.push(bin_of(values[0], edges).ok_or_else(|| refusal(f64::NAN))?);
            }
            bins.sort_unstable();
            let share = |same: &[usize]| (same[0], same.len() as f64 / solutions as f64);
            return Ok(TrialMeans::Sparse(bins.chunk_by(usize::eq).map(share).collect()));
        }
        let mut means = values.clone();
        for solution in 0..solutions {
            evaluate(solution, &mut values);
            means
                .iter_mut()
                .zip(&mut values)
                .for_each(|(sum, value)| *sum += std::mem::take(value));
        }
        means.iter_mut().for_each(|sum| *sum /= solutions as f64);
        match means.iter().find(|mean| mean.is_nan() || mean.abs() > MAX_VALUE) {
            Some(&bad) => Err(refusal(bad)),
            None => Ok(TrialMeans::All(means)),
        }
    }
}

/// As in NumPy, only the last bin includes its upper edge. The number after it stands for no bin.
fn bin_of(value: f64, edges: &[f64]) -> Option<usize> {
    let bins = edges.len() - 1;
    if (edges[0]..=edges[bins]).contains(&value) {
        return Some(edges[1..bins].partition_point(|&edge| edge <= value));
    }
    (!value.is_nan()).then_some(bins)
}

impl Subject {
    /// A subject whose sampler and digests are not known yet.
    pub fn new(
        name: Option<&str>,
        kind: Kind,
        values: Option<usize>,
        has_condition: bool,
    ) -> Result<Self, Error> {
        let values = check_functions(values.unwrap_or(1))?;
        let (usual_name, functions) = match &kind {
            Kind::Mean => ("mean", values),
            Kind::Shares if has_condition => {
                return Err(Error::input(
                    "shares rest on symmetries that a condition may break: take a histogram of each cell",
                ));
            }
            Kind::Shares => ("shares", values),
            Kind::Histogram(edges) => {
                if edges.len() < 2 || !edges.is_sorted_by(f64::lt) {
                    return Err(Error::input(
                        "the bins are given by their edges: give two or more numbers, each above the last",
                    ));
                }
                ("histogram", check_functions(edges.len() - 1)? + 1)
            }
        };
        Ok(Self {
            name: name.unwrap_or(usual_name).into(),
            kind,
            functions,
            source: Source::Weighted,
            condition: has_condition.then(String::new),
            values: String::new(),
        })
    }

    /// The number of solutions that meet the condition.
    pub fn count(&self, total: &Work, calibration: Calibration) -> Summary {
        let Work { tally, cpu_seconds, .. } = total;
        if self.source == Source::Weighted || tally.trials == 0 {
            return Summary::new(total, calibration);
        }
        let count = tally.means.as_deref().map(MeanSums::first_hit).unwrap_or_default();
        let (trials, hits) = (tally.trials, tally.hits);
        Summary { trials, hits, cpu_seconds: *cpu_seconds, ..Summary::exact(count) }
    }

    pub fn estimates(&self, total: &Work, count: &Summary) -> Vec<MeanEstimate> {
        let none = MeanSums::default();
        let sums = total.tally.means.as_deref().unwrap_or(&none);
        let estimate = |function| match sums.estimate(function, count) {
            MeanEstimate { mean: Some(mean), .. } if self.source == Source::Listed => {
                MeanEstimate::exact(mean, count)
            }
            estimate => estimate,
        };
        (0..self.functions.max(sums.functions())).map(estimate).collect()
    }

    /// The estimates that the user asked for, which leave out the share of no bin.
    pub fn wanted<'a>(&self, estimates: &'a [MeanEstimate]) -> &'a [MeanEstimate] {
        match &self.kind {
            Kind::Histogram(edges) => &estimates[..edges.len() - 1],
            Kind::Mean | Kind::Shares => estimates,
        }
    }

    /// How this differs from a saved subject of the same name.
    pub fn difference(&self, saved: &Self) -> &'static str {
        match (&self.kind, &saved.kind) {
            (Kind::Histogram(own), Kind::Histogram(theirs)) if own != theirs => "with other bins",
            (own, Kind::Mean) if *own != Kind::Mean => "as a mean",
            (own, Kind::Shares) if *own != Kind::Shares => "as the shares of the cells",
            (own, theirs) if own != theirs => "as a histogram",
            _ if saved.condition.is_none() && self.condition.is_some() => "with no condition",
            _ if self.condition.is_none() && saved.condition.is_some() => "with a condition",
            _ if self.condition != saved.condition => "with another condition",
            _ if self.condition.is_some() => {
                "from a function or a condition that gave other values"
            }
            _ => "from a function that gave other values",
        }
    }
}
