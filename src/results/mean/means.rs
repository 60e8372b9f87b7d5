//! What a run of means has found.

use super::subject::{Kind, Subject};
use crate::Error;
use crate::engine::Stop;
use crate::figure::Problem;
use crate::methods::{Method, Spec};
use crate::results::doubt::explain;
use crate::stats::{MeanEstimate, Summary, Work};
use crate::text::{Vocabulary, message};

/// The result of a [`Mean`](crate::Mean).
#[derive(Clone, Debug)]
pub struct Means {
    /// The run directory that it was saved in, if any.
    pub directory: Option<std::path::PathBuf>,
    pub(crate) name: Option<String>,
    pub(crate) kind: Kind,
    /// Whether it is over the solutions that meet a condition.
    pub has_condition: bool,
    /// What it is over.
    pub problem: Problem,
    pub(crate) method: Method,
    pub(crate) sampler: String,
    pub(crate) seeds: Vec<u64>,
    pub(crate) count: Summary,
    pub(crate) solutions: u64,
    pub(crate) estimates: Vec<MeanEstimate>,
    /// A result that was only read has none.
    pub(crate) stop: Option<Stop>,
    pub(crate) warnings: Vec<String>,
    pub(crate) failures: Vec<Error>,
}

impl Means {
    pub(crate) fn sampler_of(spec: &Spec) -> String {
        format!("mean-{}", spec.name())
    }

    pub(crate) fn new(
        spec: &Spec,
        subject: &Subject,
        total: &Work,
        cuts: u64,
        vocabulary: Vocabulary,
    ) -> Self {
        let count = subject.count(total, spec.calibration()).with_cuts(cuts);
        let estimates = subject.estimates(total, &count);
        let wanted = subject.wanted(&estimates);
        let doubts = Vec::from_iter(wanted.iter().filter_map(|each| each.doubt));
        let has_condition = subject.condition.is_some();
        let (doubted, all) = (doubts.len(), wanted.len());
        let is_never_met = has_condition && count.trials > 0 && count.hits == 0;
        let warning = doubts.first().map(|&doubt| match subject.kind {
            _ if is_never_met && count.is_exact() => {
                message!("there is no mean, since no solution meets the condition")
            }
            _ if is_never_met => message!(
                "there is no mean: no solution has met the condition so far; if some do, run longer"
            ),
            Kind::Histogram(_) if count.is_reliable() => message!(
                "{doubted} of the {all} bins have no reliable error bar, because too few trials met \
                 them or missed them: run longer, or use other bins"
            ),
            _ if doubted == all => explain(doubt),
            _ => message!("for {doubted} of the {all} means ", explain(doubt)),
        });
        Self {
            directory: None,
            name: Some(subject.name.clone()),
            kind: subject.kind.clone(),
            has_condition,
            problem: spec.problem.clone(),
            method: spec.method,
            sampler: Self::sampler_of(spec),
            seeds: Vec::new(),
            solutions: total.tally.solutions(),
            stop: None,
            warnings: Vec::from_iter(warning.map(|warning| warning.worded(vocabulary))),
            failures: Vec::new(),
            count,
            estimates,
        }
    }

    /// Its name in its run directory, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The estimate for each function, in order.
    pub fn estimates(&self) -> &[MeanEstimate] {
        &self.estimates
    }

    /// The estimate of the count from the same trials, with their number and their CPU time. With a
    /// condition it counts the solutions that meet it.
    pub fn count(&self) -> &Summary {
        &self.count
    }

    /// The number of solutions that the functions were given.
    pub fn solutions(&self) -> u64 {
        self.solutions
    }

    /// The seeds in ascending order. If none was given, it is the one that was drawn.
    pub fn seeds(&self) -> &[u64] {
        &self.seeds
    }

    /// Why the run ended. What a [`Report`](crate::Report) has read ends at its saved trials.
    pub fn stopped_by(&self) -> Stop {
        self.stop.unwrap_or(Stop::Trials)
    }

    /// Damaged files, and a failure to save. The result is sound all the same.
    pub fn failures(&self) -> &[Error] {
        &self.failures
    }

    /// All that the user should know about the result.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.warnings.iter().map(String::as_str)
    }
}
