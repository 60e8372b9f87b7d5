//! The settings of an estimate.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Instant;

use super::invocation::Invocation;
use super::outcome::Outcome;
use super::request::{self, Request};
use crate::figure::{Class, Problem};
use crate::methods::{Method, Prepared, Spec};
use crate::ops::event::Observer;
use crate::ops::problem_request::ProblemRequest;
use crate::ops::set_up::{check_symmetries, set_up};
use crate::ops::settings::{Settings, setters};
use crate::ops::warning::Warning;
use crate::ops::{Event, stored};
use crate::run::{RuleSource, Stop, StoppingRule, Stops, allowed_threads, thread_pool};
use crate::sampler::{Device, Sampler};
use crate::store::Store;
use crate::text::{Remedy, message};
use crate::{Cancel, Error, RawError};

/// An estimate to run. With no stop it runs for ten seconds; of several, the first ends it.
///
/// ```
/// use magicount::{Class, Job};
///
/// let outcome = Job::new(5, Class::Magic).seeds([42]).trials(2_000).run()?;
/// let estimate = outcome.summary().estimate.expect("some trial found a square");
/// assert!((estimate.to_f64() / 275_305_224.0 - 1.0).abs() < 0.02);
/// # Ok::<(), magicount::Error>(())
/// ```
///
/// The default job takes its problem from its run directory, and in a new one counts the magic
/// squares of order 6. [`Job::order`] and [`Job::class`] each replace a part of that.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Job {
    pub(super) request: Request,
    /// The stops and the start of the comparison that this job is one turn of.
    pub(crate) comparison: Option<(Stops, Instant)>,
    settings: Settings,
}

impl Job {
    /// Counts the squares of an order and a class by their default method, on every allowed core.
    pub fn new(order: usize, class: Class) -> Self {
        Self::of(Problem::squares(order, class))
    }

    /// Counts any problem by its default method, on every allowed core.
    pub fn of(problem: Problem) -> Self {
        Self::asking(ProblemRequest::of(problem))
    }

    /// Continues the run in a directory with its last sampler and, unless others are set, with its
    /// seeds and its last stopping rule.
    pub fn resume(directory: impl Into<PathBuf>) -> Self {
        Self::asking(ProblemRequest::resuming()).directory(directory)
    }

    fn asking(problem: ProblemRequest) -> Self {
        Self { request: Request { problem, ..Request::default() }, ..Self::default() }
    }

    /// Counts the squares of this order.
    pub fn order(mut self, order: usize) -> Self {
        self.request.problem.order = Some(order);
        self
    }

    /// Counts the squares of this class.
    pub fn class(mut self, class: Class) -> Self {
        self.request.problem.class = Some(class);
        self
    }

    /// Chooses the method.
    pub fn method(mut self, method: Method) -> Self {
        self.request.method = Some(method);
        self
    }

    /// Continues the directory's latest sampler of this method or schedule, such as `cells`,
    /// `2..16` or `tuned`. A directory that has none is refused.
    pub fn saved_sampler(mut self, name: impl Into<String>) -> Self {
        self.request.sampler = Some(name.into());
        self
    }

    /// Chooses the version of the method's sampler, which decides what a seed draws. Without it a
    /// run that is in the directory goes on in its own version, and a new one takes the latest.
    pub fn sampler_version(mut self, version: u32) -> Self {
        self.request.version = Some(version);
        self
    }

    /// Runs on the CPU or on a GPU.
    pub fn device(mut self, device: Device) -> Self {
        self.request.device = Some(device);
        self
    }

    setters!(
        /// Without any, those of the directory go on, or a fresh one is drawn.
        seeds,
        trials,
        time,
        precision,
        threads,
        simd,
        filler,
        adapter,
        directory,
        /// A saved run that is continued adds to its file.
        trials_out,
        vocabulary,
    );

    /// Runs to the first stop.
    pub fn run(&self) -> Result<Outcome, Error> {
        self.run_with(&Cancel::new(), |_| {})
    }

    /// Runs to the first stop or until cancelled, and tells `observe` how it goes.
    pub fn run_with(
        &self,
        cancel: &Cancel,
        mut observe: impl FnMut(Event<'_>),
    ) -> Result<Outcome, Error> {
        let began = Instant::now();
        let store =
            self.request.problem.open(self.settings.directory.as_deref(), &self.settings.seeds);
        let outcome =
            store.and_then(|mut store| self.run_in(&mut store, began, cancel, &mut observe));
        outcome.map_err(|error| error.worded(self.settings.vocabulary))
    }

    /// Runs in a store that the caller has opened already.
    pub(crate) fn run_in(
        &self,
        store: &mut Store,
        began: Instant,
        cancel: &Cancel,
        observe: &mut dyn FnMut(Event<'_>),
    ) -> Result<Outcome, RawError> {
        let spec = self.request.resolve(store)?;
        stored::check_problem(store, &spec.problem)?;
        self.settings.check()?;
        let rule = self.stopping_rule(store, &spec)?;
        let mut observer = Observer::new(observe, self.settings.vocabulary);
        check_symmetries(&spec.problem, rule.stops.deadline(began), cancel, &mut observer)?;
        let prepare = |interrupt: &Cancel| spec.prepare(&self.settings.machine, interrupt);
        let sampler = match set_up(rule.stops.deadline(began), cancel, &mut observer, prepare)? {
            Ok(Prepared::Proven(proof)) => {
                let rule = StoppingRule { stops: self.settings.stops, source: RuleSource::Given };
                return Ok(Outcome::proven(&spec, proof, rule, observer.warnings));
            }
            Ok(Prepared::Ready(sampler)) => Ok(sampler),
            Err(stop) => Err(stop),
        };
        self.run_on(
            (&spec, sampler.as_deref().map_err(|&stop| stop)),
            store,
            began,
            cancel,
            observer,
        )
    }

    /// The stops that were given, or else those of the sampler's last run, or else the default.
    fn stopping_rule(&self, store: &Store, spec: &Spec) -> Result<StoppingRule, RawError> {
        let (stops, source) =
            match (self.settings.stops.if_any(), request::stored_stops(store, spec)) {
                (Some(given), _) => (given, RuleSource::Given),
                (None, Some(stored)) => (stored, RuleSource::Stored),
                (None, None) => (Stops::DEFAULT, RuleSource::Default),
            };
        Ok(StoppingRule { stops: stops.check()?, source })
    }

    /// Runs a sampler that was made from this job's settings. If a stop came before it was made,
    /// the job is only recorded, so that it can be resumed.
    pub(super) fn run_on(
        &self,
        (spec, sampler): (&Spec, Result<&dyn Sampler, Stop>),
        store: &mut Store,
        began: Instant,
        cancel: &Cancel,
        mut observer: Observer<'_>,
    ) -> Result<Outcome, RawError> {
        let (rule, mut threads) =
            (self.stopping_rule(store, spec)?, allowed_threads(self.settings.machine.threads)?);
        if let Ok(sampler) = sampler {
            check_precision(spec, sampler, rule.stops.precision)?;
            threads = sampler.threads(threads);
        }
        // If the threads cannot start, nothing has been said or written yet.
        let pool = thread_pool(threads)?;
        if let (None, Some(cheaper)) = (self.request.version, spec.cheaper_version()) {
            let (own, latest, version) = (spec.family(), cheaper.family(), cheaper.version);
            observer.note(message!(
                "This run continues with {own}. {latest} is cheaper: set ",
                Remedy::SamplerVersion,
                " to {version} to add its trials to the same estimate."
            ));
        }
        if spec.can_starve() {
            // The result repeats this as a warning, but a long run should not wait for that.
            observer.note(message!("Note that ", Warning::StarvedBranches.message(), "."));
        }
        let mut invocation = Invocation::new(
            &spec.problem,
            spec.name(),
            &self.settings.seeds,
            rule,
            store,
            began,
            observer,
        );
        invocation.comparison = self.comparison;
        let hit_file = self
            .settings
            .trials_out
            .as_ref()
            .map(|path| invocation.open_hit_file(path))
            .transpose()?;
        let mut outcome = invocation.run(sampler, hit_file.as_ref(), &pool, cancel)?;
        if let (true, Some(trials)) = (self.request.problem.resumes, rule.stops.trials) {
            let seeds = unfinished_seeds(&outcome, &self.settings.seeds, trials);
            if !seeds.is_empty() {
                let warning = Warning::UnfinishedSeeds { seeds: &seeds, trials };
                outcome.findings.warnings.push(warning.message().worded(self.settings.vocabulary));
            }
        }
        Ok(outcome)
    }
}

/// Refuses a precision that an approximation could never reach.
fn check_precision(
    spec: &Spec,
    sampler: &dyn Sampler,
    precision: Option<f64>,
) -> Result<(), RawError> {
    /// A precision within this factor of the systematic error would take practically for ever too.
    const MARGIN: f64 = 1.02;
    let (Some(precision), Some(approximation)) =
        (precision, spec.origin().calibration().approximation)
    else {
        return Ok(());
    };
    let least = approximation.unseen_error + sampler.cutoff_error().unwrap_or(0.0);
    let problem = &spec.problem;
    let advised = least * 1.1;
    Err(RawError::input(match approximation.caveat {
        Some(caveat) => message!(
            "no precision can be vouched for with the series for {problem}: {caveat}. Stop by ",
            Remedy::EstimateTime,
            " to get the figure all the same, with a systematic error of about {least:.1e}"
        ),
        None if precision < least * MARGIN => message!(
            "the series has a systematic error of {least:.2e} for {problem}, which no run can remove: \
             ask for a precision of {advised:.1e} or more"
        ),
        None => return Ok(()),
    }))
}

/// The sampler's other seeds that a run of only the `given` ones has left short of `trials`.
fn unfinished_seeds(outcome: &Outcome, given: &[u64], trials: u64) -> Vec<u64> {
    let given = BTreeSet::from_iter(given);
    let all = outcome.own().filter(|_| !given.is_empty()).into_iter().flat_map(|own| &own.seeds);
    let short = all.filter(|(seed, work)| work.tally.trials < trials && !given.contains(seed));
    short.map(|(seed, _)| *seed).collect()
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;
    use crate::sampler::Worker;
    use crate::stats::{Accumulator, Wide};

    /// Every trial has this value.
    #[derive(Clone, Copy)]
    struct Constant(f64);

    impl Sampler for Constant {
        fn backend(&self) -> String {
            "none".into()
        }

        fn batch_size(&self) -> u64 {
            1
        }

        fn worker(&self) -> Box<dyn Worker + '_> {
            Box::new(*self)
        }
    }

    impl Worker for Constant {
        fn run(
            &mut self,
            _: u64,
            trials: Range<u64>,
            _: &Cancel,
            accumulator: &mut Accumulator,
        ) -> Result<(), RawError> {
            accumulator.extend(trials.map(|_| Wide::new(self.0)));
            Ok(())
        }
    }

    #[test]
    fn a_run_by_precision_ends_when_no_error_bar_can_come() {
        for value in [7.0, 0.0] {
            let job = Job::of(Problem::MAGIC_6).precision(0.01).threads(1);
            let mut store = job.request.problem.open(None, &[]).unwrap();
            let (spec, mut ignore) = (job.request.resolve(&store).unwrap(), |_: Event<'_>| {});
            let observer = Observer::new(&mut ignore, job.settings.vocabulary);
            let sampler = (&spec, Ok(&Constant(value) as &dyn Sampler));
            let outcome =
                job.run_on(sampler, &mut store, Instant::now(), &Cancel::new(), observer).unwrap();
            assert!(outcome.stop == Stop::Stalled && !outcome.summary().is_reliable());
        }
    }
}
