//! What one sampler has found.

use crate::engine::WorkloadName;
use crate::methods::{Method, Spec};
use crate::results::doubt;
use crate::stats::{Calibration, Doubt, Spread, Summary, Tally, Wide, Work};
use crate::store::StoredRun;
use crate::text::{Message, Vocabulary};

/// The share of the count that one of Trump's two cases has.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CaseEstimate {
    /// `A`, where the least value is on a diagonal, or `B`.
    pub name: &'static str,
    /// The squares of this case. It is unknown until the case has a hit.
    pub estimate: Option<Wide>,
    /// The standard error of that estimate.
    pub standard_error: Option<Wide>,
    /// The variance of this case's part of one trial.
    pub variance: Option<Wide>,
}

/// What one seed of a sampler has found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SeedFindings {
    /// The seed.
    pub seed: u64,
    /// The estimate from this seed alone.
    pub summary: Summary,
    /// The distance of its mean from that of the sampler's other seeds, in standard errors. Those
    /// come from the variance of all the trials, since a short seed's own is noisy.
    pub z: Option<f64>,
    /// Its cases A and B, in Trump's method.
    pub cases: Vec<CaseEstimate>,
}

/// What one sampler, such as `lines-v2-magic-7`, has found with all its seeds.
#[derive(Debug)]
pub struct SamplerFindings {
    pub(crate) name: WorkloadName,
    /// It has none if it is of a later release.
    pub(crate) spec: Option<Spec>,
    pub(crate) work: Work,
    pub(crate) summary: Summary,
    pub(crate) seeds: Vec<(u64, Work)>,
    spread: Option<Spread>,
    pub(crate) included: bool,
    /// Why its error bar is not reliable.
    pub(crate) warning: Option<String>,
}

impl SamplerFindings {
    /// The name under which its trials are stored.
    pub fn name(&self) -> &str {
        self.name.as_str()
    }

    /// Its method, unless only a later release has that.
    pub fn method(&self) -> Option<Method> {
        self.spec.as_ref().map(|spec| spec.method)
    }

    pub(crate) fn calibration(&self) -> Calibration {
        self.spec.as_ref().map_or(Calibration::UNKNOWN, Spec::calibration)
    }

    /// Its method and schedule for people, such as `cells, tuned`.
    pub fn in_words(&self) -> String {
        self.spec.as_ref().map_or_else(|| self.name.to_string(), Spec::in_words)
    }

    /// Its own estimate.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// Each seed in ascending order, with the estimate from that seed alone.
    pub fn seeds(&self) -> impl ExactSizeIterator<Item = (u64, Summary)> {
        let calibration = self.calibration();
        self.seeds.iter().map(move |(seed, work)| (*seed, Summary::new(work, calibration)))
    }

    /// Each seed in ascending order, with all that it has measured.
    pub fn seed_findings(&self) -> impl Iterator<Item = SeedFindings> {
        let calibration = self.calibration();
        let all = self.work.tally.moments();
        self.seeds.iter().map(move |(seed, work)| SeedFindings {
            seed: *seed,
            summary: Summary::new(work, calibration),
            z: all.and_then(|all| all.z_of_part(&work.tally)),
            cases: self.cases_in(&work.tally).collect(),
        })
    }

    /// The scatter between its seeds, against what their error bars predict. It needs two seeds.
    pub fn seed_spread(&self) -> Option<Spread> {
        self.spread
    }

    /// The cases A and B of Trump's method. The other methods have none.
    pub fn cases(&self) -> impl Iterator<Item = CaseEstimate> {
        self.cases_in(&self.work.tally)
    }

    fn cases_in(&self, tally: &Tally) -> impl Iterator<Item = CaseEstimate> {
        self.method().into_iter().flat_map(Method::cases).map(|name| {
            let moments = tally.case_moments(name);
            CaseEstimate {
                name,
                estimate: moments.map(|moments| moments.mean),
                standard_error: moments.and_then(|moments| moments.standard_error()),
                variance: moments.and_then(|moments| moments.variance),
            }
        })
    }

    /// Whether it is part of the pooled estimate.
    pub fn is_pooled(&self) -> bool {
        self.included
    }

    pub(crate) fn new(
        name: &WorkloadName,
        spec: Option<&Spec>,
        run: &StoredRun,
        vocabulary: Vocabulary,
    ) -> Self {
        let heads = run.ledger.heads(name).map(|(seed, record)| (seed, record.work.clone()));
        let seeds: Vec<(u64, Work)> = heads.collect();
        let work: Work = seeds.iter().map(|(_, work)| work).sum();
        let means = seeds.iter().map(|(_, Work { tally, .. })| {
            (tally.moments().map_or(Wide::ZERO, |moments| moments.mean), tally.trials)
        });
        let mut found = Self {
            name: name.clone(),
            summary: Summary::new(&work, spec.map_or(Calibration::UNKNOWN, Spec::calibration)),
            spread: work.tally.moments().and_then(|all| Spread::between_seeds(all, means)),
            included: true,
            spec: spec.cloned(),
            work,
            seeds,
            warning: None,
        };
        found.warning = found.doubt(false).map(|doubt| doubt.worded(vocabulary));
        found
    }

    pub(super) fn set_doubt(&mut self, doubt: Doubt, vocabulary: Vocabulary) {
        self.summary.doubt = Some(doubt);
        self.warning = self.doubt(false).map(|doubt| doubt.worded(vocabulary));
    }

    /// A run that `has_precision` needs no advice to stop by one.
    pub(super) fn doubt(&self, has_precision: bool) -> Option<Message> {
        let schedule = self.method().and_then(Method::schedule);
        let seconds = self.work.cpu_seconds + self.work.abandoned_seconds;
        let seconds_a_hit = seconds / self.work.tally.hits.max(1) as f64;
        let seconds_for_hits = seconds_a_hit * self.calibration().min_hits as f64;
        let doubt = self.summary.doubt?;
        Some(
            doubt::explain(doubt)
                + doubt::further_remedy(doubt, schedule, has_precision)
                + doubt::time_needed(doubt, seconds_for_hits),
        )
    }
}
