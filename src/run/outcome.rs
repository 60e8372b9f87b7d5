//! What a run, or a set of run directories, has found.

use super::Stop;
use crate::Error;
use crate::samplers::{Problem, SamplerName};
use crate::stats::{Moments, Spread, Summary, Wide, Work, pool};
use crate::store::Ledger;

/// The result of a [`Job`](crate::Job).
#[derive(Debug)]
pub struct Outcome {
    pub(crate) findings: Findings,
    pub(crate) sampler: SamplerName,
    pub(crate) backend: String,
    pub(crate) adapter: Option<String>,
    pub(crate) threads: usize,
    pub(crate) stop: Stop,
    /// The warnings that were given as events, before those of the findings.
    pub(crate) early_warnings: Vec<String>,
    pub(crate) failures: Vec<Error>,
}

impl Outcome {
    /// The estimate. For a kept run it covers the whole directory.
    pub fn summary(&self) -> &Summary {
        &self.findings.summary
    }

    /// Why the run ended.
    pub fn stopped_by(&self) -> Stop {
        self.stop
    }

    /// The seeds of the sampler that ran, in ascending order.
    pub fn seeds(&self) -> Vec<u64> {
        self.own().seeds.iter().map(|seed| seed.0).collect()
    }

    /// The findings of the sampler that ran.
    pub(crate) fn own(&self) -> &SamplerFindings {
        let mut samplers = self.findings.samplers.iter();
        samplers.find(|found| found.name == self.sampler).expect("a run records its seeds first")
    }

    /// All that the user should know about the result.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.early_warnings.iter().chain(&self.findings.warnings).map(String::as_str)
    }

    /// Damaged files that were left out, and any failure of the disk or the GPU that ended the
    /// run. The summary is sound all the same.
    pub fn failures(&self) -> &[Error] {
        &self.failures
    }
}

/// Everything known about one order and class.
#[derive(Debug)]
pub(crate) struct Findings {
    pub problem: Problem,
    pub summary: Summary,
    pub samplers: Vec<SamplerFindings>,
    pub warnings: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct SamplerFindings {
    pub name: SamplerName,
    pub work: Work,
    pub summary: Summary,
    pub seeds: Vec<(u64, Work)>,
    /// The scatter between the seeds.
    pub spread: Option<Spread>,
    /// Whether it is part of the pooled estimate.
    pub included: bool,
}

impl SamplerFindings {
    pub fn new(name: &SamplerName, ledger: &Ledger) -> Self {
        let heads = ledger.heads(name).map(|(seed, record)| (seed, record.work.clone()));
        let seeds: Vec<(u64, Work)> = heads.collect();
        let work: Work = seeds.iter().map(|seed| &seed.1).sum();
        let means = seeds.iter().map(|(_, Work { tally, .. })| {
            (tally.moments().map_or(Wide::ZERO, |moments| moments.mean), tally.trials)
        });
        Self {
            name: name.clone(),
            summary: Summary::new(&work, name.calibration()),
            spread: work.tally.moments().and_then(|all| Spread::between_seeds(all, means)),
            included: true,
            work,
            seeds,
        }
    }

    /// The estimate of each named part of the trials, where it has a hit.
    pub fn parts(&self) -> impl Iterator<Item = (&'static str, Option<Moments>)> {
        self.name.parts().into_iter().map(|part| (part, self.work.tally.part_moments(part)))
    }
}

impl Findings {
    /// Pools some samplers of one problem. There must be at least one.
    pub fn new(problem: Problem, mut samplers: Vec<SamplerFindings>) -> Self {
        let summaries: Vec<_> = samplers.iter().map(|sampler| sampler.summary.clone()).collect();
        let pooled = pool(&summaries);
        let mut warnings = Vec::new();
        for (sampler, included) in samplers.iter_mut().zip(pooled.included) {
            sampler.included = included;
            let name = &sampler.name;
            match sampler.summary.doubt {
                Some(doubt) if included => warnings.push(name.explain(doubt)),
                Some(doubt) => warnings.push(format!(
                    "{name} is left out of the estimate, as {}",
                    name.explain(doubt)
                )),
                None => {}
            }
            // With few hits a seed, its mean is far from normal and the test would cry wolf.
            let is_testable = sampler.summary.hits >= 50 * sampler.seeds.len() as u64;
            if let Some(spread) = sampler.spread.filter(|s| is_testable && s.is_suspect()) {
                warnings.push(format!(
                    "the seeds of {name} scatter {:.1} times as widely as their error bars \
                     predict: check them with `magicount replay`",
                    spread.ratio
                ));
            }
        }
        if let Some(spread) = pooled.spread.filter(Spread::is_suspect) {
            warnings.push(format!(
                "the samplers disagree, by {:.1} times what their error bars predict: run \
                 `magicount selftest` and `magicount replay`",
                spread.ratio
            ));
        }
        Self { problem, summary: pooled.summary, samplers, warnings }
    }

    pub fn from_ledger(problem: Problem, ledger: &Ledger) -> Self {
        Self::new(
            problem,
            ledger.samplers().map(|name| SamplerFindings::new(name, ledger)).collect(),
        )
    }
}
