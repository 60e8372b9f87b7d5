//! What is known about one problem, from all the samplers that were run on it.

use std::collections::BTreeSet;

use super::sampler_findings::SamplerFindings;
use crate::engine::WorkloadName;
use crate::figure::Problem;
use crate::methods::Proof;
use crate::results::count::contradiction;
use crate::results::{CountProgress, SavedCount, cuts};
use crate::stats::{Doubt, Spread, Summary, Wide, pool};
use crate::store::{Computer, StoredRun};
use crate::text::words::{first_runs, grouped, printable};
use crate::text::{Message, Remedy, Vocabulary, message};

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
    pub count: Option<CountProgress>,
    pub(crate) computers: Vec<Computer>,
    /// Finished counts that contradict each other, or the published one.
    pub(super) disputes: Vec<Message>,
}

/// The job that has just run, when the findings are its result.
#[derive(Clone, Copy)]
pub(crate) struct JustRun<'a> {
    pub sampler: &'a WorkloadName,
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

    /// Every digit of the count, if it is proven.
    pub fn exact_count(&self) -> Option<String> {
        self.proof.as_ref().map(|proof| proof.count.to_string())
    }

    /// The samplers, by name.
    pub fn samplers(&self) -> &[SamplerFindings] {
        &self.samplers
    }

    /// The releases and the machines that computed it, as far as its run directories record them.
    pub fn computers(&self) -> &[Computer] {
        &self.computers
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
    pub fn series(&self) -> Option<&SamplerFindings> {
        let all = self.samplers.iter().filter(|found| found.summary.is_approximate());
        all.max_by_key(|found| found.summary.trials)
    }

    /// How far an approximation lies from the unbiased or exact figure, in their errors together.
    pub fn z_of(&self, found: &SamplerFindings) -> Option<f64> {
        let unbiased = self.unbiased().filter(|_| found.summary.is_approximate())?;
        found.summary.z_against(unbiased.estimate?, unbiased.standard_error?)
    }

    /// The unbiased or exact estimate, leaving out any approximation.
    pub fn unbiased(&self) -> Option<Summary> {
        if !self.summary.is_approximate() {
            return Some(self.summary.clone());
        }
        let summaries: Vec<_> = self.samplers.iter().map(|found| found.summary.clone()).collect();
        Some(pool(&summaries, false).summary).filter(|summary| !summary.is_approximate())
    }

    fn unknown(problem: Problem) -> Self {
        Self {
            problem,
            summary: Summary::unknown(),
            samplers: Vec::new(),
            warnings: Vec::new(),
            proof: None,
            count: None,
            computers: Vec::new(),
            disputes: Vec::new(),
        }
    }

    pub(crate) fn proven(problem: Problem, proof: Proof) -> Self {
        let mut findings = Self::unknown(problem);
        findings.set_proof(proof);
        findings
    }

    fn set_proof(&mut self, proof: Proof) {
        self.summary = Summary::exact(Wide::from_integer(&proof.count, 0));
        // Doubts about an estimate are of no use once the count is known.
        self.warnings.clear();
        self.samplers.retain(|found| found.summary.trials > 0);
        self.samplers.iter_mut().for_each(|found| found.included = false);
        self.proof = Some(proof);
    }

    pub(super) fn pooling(
        problem: Problem,
        mut samplers: Vec<SamplerFindings>,
        just_run: Option<JustRun>,
        vocabulary: Vocabulary,
    ) -> Self {
        if samplers.is_empty() {
            return Self::unknown(problem);
        }
        let has_precision = just_run.is_some_and(|job| job.has_precision);
        let wants_approximation = samplers.iter().any(|found| {
            just_run.is_some_and(|job| *job.sampler == found.name) && found.summary.is_approximate()
        });
        let summaries: Vec<_> = samplers.iter().map(|sampler| sampler.summary.clone()).collect();
        let pooled = pool(&summaries, wants_approximation);
        let mut warnings = Vec::new();
        let mut warn = |warning: Message| warnings.push(warning.worded(vocabulary));
        for (found, included) in samplers.iter_mut().zip(pooled.included) {
            found.included = included;
            let sampler = &found.name;
            let starved = found.summary.can_starve.then(|| message!(
                "search-v1 can miss many of a figure's solutions where the values are skewed, and \
                 its error bar does not show that: ",
                Remedy::ResumeEstimate,
                " replaces its trials with sound ones"
            ));
            let mut doubts = starved.into_iter().chain(found.doubt(has_precision));
            if included {
                doubts.for_each(&mut warn);
            } else if let Some(doubt) = doubts.next() {
                let words = found.in_words();
                warn(message!(
                    "one sampler ({words}) is left out of the estimate, because ",
                    doubt
                ));
            }
            // With few hits a seed's mean is far from normal, and the test would raise false
            // alarms.
            let is_testable = found.summary.hits >= 50 * found.seeds.len() as u64;
            if let Some(Spread { ratio, .. }) =
                found.seed_spread().filter(|s| is_testable && s.is_suspect())
            {
                warn(message!(
                    "the seeds of {sampler} scatter {ratio:.1} times as widely as their error bars \
                     predict: check them with ",
                    Remedy::Replay
                ));
            }
        }
        if let Some(Spread { ratio, .. }) = pooled.spread.filter(Spread::is_suspect) {
            warn(message!(
                "the samplers disagree, by {ratio:.1} times what their error bars predict: run ",
                Remedy::SelfTest,
                " and ",
                Remedy::Replay
            ));
        }
        Self { summary: pooled.summary, samplers, warnings, ..Self::unknown(problem) }
    }

    /// All that is stored about a problem. The summary is of the same kind, unbiased or
    /// approximate, as the sampler that has just run, and else unbiased if it can be.
    pub(crate) fn of(
        stored_run: &StoredRun,
        just_run: Option<JustRun>,
        vocabulary: Vocabulary,
    ) -> Self {
        let samplers = stored_run.samplers();
        let samplers = samplers
            .map(|name| SamplerFindings::new(name, stored_run.spec(name), stored_run, vocabulary));
        let mut samplers = Vec::from_iter(samplers);
        for found in &mut samplers {
            let mut own = stored_run.tasks.values().filter(|task| task.workload == found.name);
            let is_awaited = just_run.is_none() && own.any(|task| task.finished.is_none());
            let doubt = match found.summary.clone().with_cuts(cuts(stored_run, &found.name)).doubt {
                Some(Doubt::NoTrials) if is_awaited => Some(Doubt::NothingSaved),
                doubt => doubt,
            };
            doubt.into_iter().for_each(|doubt| found.set_doubt(doubt, vocabulary));
        }
        let mut findings =
            Self::pooling(stored_run.problem.clone(), samplers, just_run, vocabulary);
        let computers = stored_run.tasks.values().map(|task| &*task.computer);
        findings.computers = BTreeSet::from_iter(computers).into_iter().cloned().collect();
        if just_run.is_none() {
            findings.add_counts(SavedCount::all(stored_run), vocabulary);
            if let Some(proof) = saved_proof(stored_run) {
                findings.set_proof(proof);
            }
        }
        findings
    }

    /// What is wrong with the finished counts in a stored run.
    pub(crate) fn disputes_in(stored_run: &StoredRun) -> Vec<Message> {
        let mut findings = Self::unknown(stored_run.problem.clone());
        findings.add_counts(SavedCount::all(stored_run), Vocabulary::default());
        findings.disputes
    }

    /// Takes the count that has come furthest. Counts with other parts or shards cannot be added to
    /// it.
    fn add_counts(&mut self, mut counts: Vec<SavedCount>, vocabulary: Vocabulary) {
        counts.sort_by(|a, b| a.share_done().total_cmp(&b.share_done()));
        let Some(count) = counts.pop() else { return };
        let progress = count.progress();
        let proof = count.proof(&self.problem);
        let mut warnings = Vec::new();
        for other in counts.iter().filter(|other| other.share_done() > 0.0) {
            let (kept, left_out) = (&count.name, &other.name);
            match (&proof, other.proof(&self.problem)) {
                (Ok(Some(own)), Ok(Some(theirs))) if own.count == theirs.count => {}
                (Ok(Some(_)), Ok(Some(_))) => self.disputes.push(message!(
                    "the finished counts {kept} and {left_out} have different totals: run ",
                    Remedy::Replay,
                    " on each, and move the wrong one away"
                )),
                _ => warnings.push(message!(
                    "{left_out} is left out, because it was cut into other parts or shards than \
                     {kept}, which has come further"
                )),
            }
        }
        match proof {
            Ok(Some(proof)) if self.disputes.is_empty() => {
                self.disputes.extend(contradiction(&self.problem, &proof));
                self.set_proof(proof);
                if !self.disputes.is_empty() {
                    self.summary.doubt = Some(Doubt::Unsupported("it is not the published count"));
                }
            }
            Ok(Some(_)) => {}
            Ok(None) => {
                warnings.push(unfinished(&count));
                if self.samplers.is_empty() {
                    self.summary = count.estimate(&self.problem);
                }
            }
            Err(error) => warnings.push(error.message()),
        }
        self.warnings.extend(warnings.iter().map(|warning| warning.worded(vocabulary)));
        if self.proof.is_some() || self.samplers.is_empty() {
            self.summary.cpu_seconds = progress.cpu_seconds;
        }
        self.count = Some(progress);
    }
}

/// The proof with which a task ended before it had anything to run.
pub(super) fn saved_proof(run: &StoredRun) -> Option<Proof> {
    let proof = run.tasks.values().find_map(|task| task.result.as_ref()?.read::<Proof>())?;
    Some(Proof { reason: printable(&proof.reason), ..proof })
}

/// Says how far a count has come, and how to finish it.
fn unfinished(count: &SavedCount) -> Message {
    let (done, parts) = (grouped(count.progress().parts_done), grouped(count.parts));
    let remedy = match count.id.shards {
        1 => message!(Remedy::ResumeCount, " continues it"),
        shards => message!(
            "these of its {shards} shards are missing or unfinished: ",
            first_runs(&count.unfinished_shards()),
            ". Count each with ",
            Remedy::Shard
        ),
    };
    message!("an exact count has finished {done} of its {parts} parts: ", remedy)
}
