//! What is known about one problem, from all the samplers that were run on it.

use crate::figure::Problem;
use crate::methods::{Method, Origin, Proof};
use crate::ops::count::saved::SavedCount;
use crate::ops::warning::Warning;
use crate::ops::{CountProgress, stored};
use crate::sampler::SamplerName;
use crate::stats::{Moments, Spread, Summary, Wide, Work, pool};
use crate::store::{Holding, Ledger};
use crate::text::{Message, Vocabulary};

/// Everything known about one problem.
#[derive(Debug)]
pub struct Findings {
    pub(crate) problem: Problem,
    pub(crate) summary: Summary,
    pub(crate) samplers: Vec<SamplerFindings>,
    pub(crate) warnings: Vec<String>,
    /// Where there is one, the summary is its count.
    pub(crate) proof: Option<Proof>,
    /// The exact count that the run directory holds, finished or not.
    pub(crate) count: Option<CountProgress>,
}

/// What one sampler, such as `lines-v2-magic-7`, has found with all its seeds.
#[derive(Debug)]
pub struct SamplerFindings {
    pub(crate) name: SamplerName,
    pub(crate) origin: Origin,
    pub(crate) work: Work,
    pub(crate) summary: Summary,
    pub(crate) seeds: Vec<(u64, Work)>,
    /// The scatter between the seeds.
    pub(crate) spread: Option<Spread>,
    pub(crate) included: bool,
    /// Why its error bar is not reliable.
    pub(crate) warning: Option<String>,
}

impl SamplerFindings {
    /// The name under which its trials are stored.
    pub fn name(&self) -> &str {
        self.name.as_str()
    }

    /// Its own estimate.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// Each seed in ascending order, with the estimate from that seed alone.
    pub fn seeds(&self) -> impl Iterator<Item = (u64, Summary)> {
        let calibration = self.origin.calibration();
        self.seeds.iter().map(move |(seed, work)| (*seed, Summary::new(work, calibration)))
    }

    /// Whether it is part of the pooled estimate.
    pub fn is_pooled(&self) -> bool {
        self.included
    }

    pub(crate) fn new(
        problem: &Problem,
        name: &SamplerName,
        ledger: &Ledger,
        vocabulary: Vocabulary,
    ) -> Self {
        let origin = Origin::of(name, problem);
        let heads = ledger.heads(name).map(|(seed, record)| (seed, record.work.clone()));
        let seeds: Vec<(u64, Work)> = heads.collect();
        let work: Work = seeds.iter().map(|seed| &seed.1).sum();
        let means = seeds.iter().map(|(_, Work { tally, .. })| {
            (tally.moments().map_or(Wide::ZERO, |moments| moments.mean), tally.trials)
        });
        let mut found = Self {
            name: name.clone(),
            summary: Summary::new(&work, origin.calibration()),
            spread: work.tally.moments().and_then(|all| Spread::between_seeds(all, means)),
            included: true,
            origin,
            work,
            seeds,
            warning: None,
        };
        found.warning = found.doubt(false).map(|doubt| doubt.message().worded(vocabulary));
        found
    }

    fn doubt(&self, has_precision: bool) -> Option<Warning<'static>> {
        let range = self.origin.method().and_then(Method::range);
        Some(Warning::Doubt { doubt: self.summary.doubt?, range, has_precision })
    }

    /// The estimate of each named part of the trials, where it has a hit.
    pub(crate) fn parts(&self) -> impl Iterator<Item = (&'static str, Option<Moments>)> {
        self.origin
            .method()
            .into_iter()
            .flat_map(|method| method.parts())
            .map(|part| (part, self.work.tally.part_moments(part)))
    }
}

/// The job whose result some findings are.
#[derive(Clone, Copy)]
pub(crate) struct JustRun<'a> {
    pub sampler: &'a SamplerName,
    pub has_precision: bool,
}

impl Findings {
    /// What was counted.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// The pooled estimate.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// The samplers, by name.
    pub fn samplers(&self) -> &[SamplerFindings] {
        &self.samplers
    }

    /// What the user should know about the estimate.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.warnings.iter().map(String::as_str)
    }

    /// Whether there is nothing but some parts of an exact count.
    pub(crate) fn is_unfinished_count(&self) -> bool {
        self.count.is_some() && self.proof.is_none() && self.samplers.is_empty()
    }

    /// The approximation with the most trials.
    pub(crate) fn series(&self) -> Option<&SamplerFindings> {
        let all = self.samplers.iter().filter(|found| found.summary.is_approximate());
        all.max_by_key(|found| found.summary.trials)
    }

    /// How far an approximation lies from the unbiased or exact figure, in their errors together.
    pub(crate) fn z_of(&self, found: &SamplerFindings) -> Option<f64> {
        let unbiased = self.unbiased().filter(|_| found.summary.is_approximate())?;
        found.summary.z_against(unbiased.estimate?, unbiased.standard_error?)
    }

    /// The figure that owes nothing to an approximation.
    pub(crate) fn unbiased(&self) -> Option<Summary> {
        if !self.summary.is_approximate() {
            return Some(self.summary.clone());
        }
        let summaries: Vec<_> = self.samplers.iter().map(|found| found.summary.clone()).collect();
        Some(pool(&summaries, false).summary).filter(|summary| !summary.is_approximate())
    }

    pub(crate) fn proven(problem: Problem, proof: Proof) -> Self {
        let mut findings = Self::pooling(problem, Vec::new(), None, Vocabulary::default());
        findings.settle(proof);
        findings
    }

    fn settle(&mut self, proof: Proof) {
        self.summary = Summary::exact(Wide::from_integer(&proof.count, 0));
        self.samplers.iter_mut().for_each(|found| found.included = false);
        self.proof = Some(proof);
    }

    fn pooling(
        problem: Problem,
        mut samplers: Vec<SamplerFindings>,
        just_run: Option<JustRun>,
        vocabulary: Vocabulary,
    ) -> Self {
        if samplers.is_empty() {
            return Self {
                problem,
                summary: Summary::unknown(),
                samplers,
                warnings: Vec::new(),
                proof: None,
                count: None,
            };
        }
        let has_precision = just_run.is_some_and(|job| job.has_precision);
        let wants_approximation = samplers.iter().any(|found| {
            just_run.is_some_and(|job| *job.sampler == found.name) && found.summary.is_approximate()
        });
        let summaries: Vec<_> = samplers.iter().map(|sampler| sampler.summary.clone()).collect();
        let pooled = pool(&summaries, wants_approximation);
        let mut warnings = Vec::new();
        let mut warn = |warning: Warning| warnings.push(Message::from(warning).worded(vocabulary));
        for (found, included) in samplers.iter_mut().zip(pooled.included) {
            found.included = included;
            let sampler = &found.name;
            match found.doubt(has_precision) {
                Some(doubt) if included => warn(doubt),
                Some(doubt) => warn(Warning::LeftOut { sampler, reason: &doubt }),
                None => {}
            }
            // With few hits a seed's mean is far from normal, and the test would raise false alarms.
            let is_testable = found.summary.hits >= 50 * found.seeds.len() as u64;
            if let Some(spread) = found.spread.filter(|s| is_testable && s.is_suspect()) {
                warn(Warning::SeedsScatter { sampler, ratio: spread.ratio });
            }
        }
        if let Some(spread) = pooled.spread.filter(Spread::is_suspect) {
            warn(Warning::SamplersDisagree { ratio: spread.ratio });
        }
        Self { problem, summary: pooled.summary, samplers, warnings, proof: None, count: None }
    }

    /// All that is stored about a problem. The summary is of the same kind, unbiased or approximate,
    /// as the sampler that has just run, and else unbiased if it can be.
    pub(crate) fn of(
        problem: &Problem,
        holding: &Holding,
        just_run: Option<JustRun>,
        vocabulary: Vocabulary,
    ) -> Self {
        let ledger = &holding.ledger;
        let samplers = stored::samplers(ledger, problem);
        let samplers = samplers.map(|name| SamplerFindings::new(problem, name, ledger, vocabulary));
        let mut findings = Self::pooling(problem.clone(), samplers.collect(), just_run, vocabulary);
        if let Some(count) = SavedCount::furthest(problem, holding).filter(|_| just_run.is_none()) {
            findings.add_count(&count, vocabulary);
        }
        findings
    }

    fn add_count(&mut self, count: &SavedCount, vocabulary: Vocabulary) {
        let progress @ CountProgress { parts, parts_done, cpu_seconds } = count.progress();
        match count.proof(&self.problem) {
            Ok(Some(proof)) => self.settle(proof),
            Ok(None) => {
                let warning = Warning::UnfinishedCount { parts_done, parts };
                self.warnings.push(warning.message().worded(vocabulary));
            }
            Err(error) => self.warnings.push(error.message().worded(vocabulary)),
        }
        if self.proof.is_some() || self.samplers.is_empty() {
            self.summary.cpu_seconds = cpu_seconds;
        }
        self.count = Some(progress);
    }
}
