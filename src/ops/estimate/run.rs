//! One run of an estimate: its set-up, what it says before it starts, and its outcome.

use std::path::Path;
use std::time::Instant;

use super::choice::{self, Choice};
use super::outcome::Outcome;
use crate::Error;
use crate::methods::{Method, Origin, Proof, Spec, lifting};
use crate::ops::driver::{Driver, SET_UP_UNFINISHED, Saving, SetUp};
use crate::ops::event::Observer;
use crate::ops::hit_file::{HitFile, Opening};
use crate::ops::request::Request;
use crate::ops::results::JustRun;
use crate::ops::retired::Predecessors;
use crate::ops::sampling::{self, Sampling};
use crate::ops::settings::Settings;
use crate::ops::{Findings, stored};
use crate::run::{
    Pool, RuleSource, Stop, StoppingRule, Stops, Streams, WorkloadName, allowed_threads,
};
use crate::sampler::Sampler;
use crate::sampler::rng::fresh_seed;
use crate::store::{Ledger, Store};
use crate::text::words::{counted, grouped, shell_word};
use crate::text::{Message, Remedy, message};

pub(super) fn estimate(
    choice: &Choice,
    settings: &Settings,
    driver: &mut Driver<'_>,
) -> Result<Outcome, Error> {
    let store = choice.problem.open(settings.directory.as_deref(), &settings.seeds)?;
    let spec = choice.resolve(&store)?;
    stored::check_problem(&store, &spec.problem)?;
    settings.check()?;
    let mut estimate = Estimate::new(spec.clone(), settings, store)?;
    driver.stops = estimate.rule.stops;
    driver.check_symmetries(&spec.problem)?;
    let sampler = match driver.set_up(|interrupt| spec.prepare(&settings.machine, interrupt))? {
        SetUp::Ready(sampler) => Ok(sampler),
        SetUp::Stopped(stop) => Err(stop),
        SetUp::Proven(proof) => return estimate.record_proof(proof, driver),
    };
    estimate.warns_of_other_seeds = choice.problem.resumes;
    estimate.run(sampler.as_deref().map_err(|&stop| stop), driver)
}

struct Estimate<'a> {
    spec: Spec,
    name: WorkloadName,
    /// Sorted, and each once.
    seeds: Vec<u64>,
    rule: StoppingRule,
    warns_of_other_seeds: bool,
    settings: &'a Settings,
    store: Store,
}

impl<'a> Estimate<'a> {
    fn new(spec: Spec, settings: &'a Settings, store: Store) -> Result<Self, Error> {
        let (stops, source) = match (settings.stops.if_any(), choice::stored_stops(&store, &spec)) {
            _ if settings.resumes.is_some() => (settings.stops_left(), RuleSource::Task),
            (Some(given), _) => (given, RuleSource::Given),
            (None, Some(stored)) => (stored.check()?, RuleSource::Stored),
            (None, None) => (Stops::DEFAULT, RuleSource::Default),
        };
        Ok(Self {
            name: spec.name(),
            seeds: sampling::seeds(
                &settings.seeds,
                &spec,
                store.ledger(&spec.problem.key()),
                fresh_seed(),
            ),
            rule: StoppingRule { stops, source },
            warns_of_other_seeds: false,
            spec,
            settings,
            store,
        })
    }

    fn ledger(&self) -> &Ledger {
        self.store.ledger(&self.spec.problem.key())
    }

    fn predecessors(&self) -> Predecessors<'_> {
        Predecessors::of(&self.name, &self.spec.problem, self.ledger())
    }

    /// The request of the task that this goes on with. That of a retired sampler is of no use, since
    /// a file of hits holds one sampler.
    fn earlier_request(&self) -> Option<Request> {
        Request::saved_in(self.settings.resumes.as_ref().filter(|task| task.workload == self.name)?)
    }

    /// Records the job and the task.
    fn begin(&mut self, began: Instant) -> Saving<'_> {
        let settings = self.settings;
        let earlier = self.earlier_request();
        let hit_file =
            settings.trials_out.as_deref().or(earlier.as_ref().and_then(Request::hit_file));
        let request = Request::Estimate {
            filler: settings.machine.filler.unwrap_or_default(),
            trials_out: hit_file
                .and_then(Path::file_name)
                .map(|name| name.to_string_lossy().into()),
        };
        let stops = settings.stops.if_any().unwrap_or(self.rule.stops);
        let mut saving =
            Saving::new(&mut self.store, &self.spec.problem, self.name.clone(), &self.seeds);
        saving.add_job(stops, settings);
        saving.begin_task(&request, stops, settings, began);
        saving
    }

    fn record_proof(mut self, proof: Proof, driver: &Driver<'_>) -> Result<Outcome, Error> {
        self.store.create()?;
        self.begin(driver.began).finish_with(&proof)?;
        let rule = StoppingRule { stops: self.settings.stops, source: RuleSource::Given };
        Ok(Outcome::proven(&self.spec, proof, rule, driver.observer.warnings.clone()))
    }

    /// Runs the sampler, or only records the job if a stop cut its set-up short.
    fn run(
        mut self,
        sampler: Result<&dyn Sampler, Stop>,
        driver: &mut Driver<'_>,
    ) -> Result<Outcome, Error> {
        let stops = self.rule.stops;
        let mut threads = allowed_threads(self.settings.machine.threads)?;
        if let Ok(sampler) = sampler {
            check_precision(&self.spec, sampler, stops.precision)?;
            threads = sampler.threads(threads);
        }
        // If the threads cannot start, nothing has been said or written yet.
        let pool = Pool::new(threads)?;
        let (mut hit_file, missing) = self.open_hit_file(&mut driver.observer)?.unzip();
        self.store.create()?;
        self.announce(sampler.ok(), &mut driver.observer);
        let early_stop = match (sampler, hit_file.as_mut().zip(missing)) {
            (Ok(sampler), Some((file, missing))) => {
                self.catch_up(sampler, file, missing, driver, &pool)?
            }
            (Ok(_), None) => None,
            (Err(stop), _) => {
                driver.observer.warn(SET_UP_UNFINISHED);
                Some(stop)
            }
        };

        let mut streams =
            sampling::streams_after_retired(self.ledger(), &self.spec, &self.seeds, stops.trials);
        let spec = self.spec.clone();
        let saving = self.begin(driver.began);
        if let Ok(sampler) = sampler {
            saving.store.set_backend(sampler.adapter().unwrap_or_else(|| sampler.backend()));
        }
        if let Stops { trials: None, seconds: Some(seconds), precision: None } = stops {
            saving.warn_if_long_and_unsaved(seconds, &mut driver.observer);
        }
        let ended = match early_stop.map_or(sampler, Err) {
            Ok(sampler) => {
                let sampling = Sampling::new(&spec, sampler, hit_file.as_mut());
                sampling.run(driver, &pool, &mut streams, Some(saving))
            }
            Err(stop) => saving.finish(&mut streams, Ok(stop), &mut driver.observer),
        };
        let closed = hit_file.map_or(Ok(()), |file| file.close(driver));
        let ended = ended.and_then(|stop| closed.map(|()| stop));

        let problem = &spec.problem;
        let vocabulary = self.settings.vocabulary;
        let just_run = JustRun { sampler: &self.name, has_precision: stops.precision.is_some() };
        let stored_run = self.store.stored_run(&problem.key()).expect("it has begun");
        let mut findings = Findings::of(problem, stored_run, Some(just_run), vocabulary);
        if let Some(trials) = stops.trials.filter(|_| self.warns_of_other_seeds) {
            let seeds = self.other_seeds_short_of(trials);
            if !seeds.is_empty() {
                findings.warnings.push(unfinished_seeds(&seeds, trials).worded(vocabulary));
            }
        }
        Ok(Outcome {
            findings,
            rule: self.rule,
            stop: *ended.as_ref().unwrap_or(&Stop::Failure),
            failures: self
                .store
                .faults()
                .chain(ended.err())
                .map(|error| error.worded(vocabulary))
                .collect(),
            sampler: self.name,
            backend: sampler.map_or("none".into(), Sampler::backend),
            adapter: sampler.ok().and_then(Sampler::adapter),
            threads,
            early_warnings: driver.observer.warnings.clone(),
        })
    }

    /// The sampler's saved seeds that did not run, and have fewer than these trials.
    fn other_seeds_short_of(&self, trials: u64) -> Vec<u64> {
        let (ledger, retired) = (self.ledger(), self.predecessors());
        let own = |seed| ledger.head(&self.name, seed).map_or(0, |head| head.trials());
        let mut seeds = sampling::seeds(&[], &self.spec, ledger, self.seeds[0]);
        seeds.retain(|seed| self.seeds.binary_search(seed).is_err());
        seeds.retain(|&seed| own(seed) < trials.saturating_sub(retired.trials(seed)));
        seeds
    }

    /// The file of hits, with the saved trials whose rows it lacks.
    fn open_hit_file(
        &self,
        observer: &mut Observer<'_>,
    ) -> Result<Option<(HitFile, Streams)>, Error> {
        let earlier = self.earlier_request();
        let earlier_file = earlier.as_ref().and_then(Request::hit_file);
        let Some(path) = &self.settings.trials_out else {
            if let Some(name) = earlier_file.map(Path::display) {
                observer.warn(message!(
                    "this task wrote its hits to {name}, which will lack the rest: name it with ",
                    Remedy::TrialsOut
                ));
            }
            return Ok(None);
        };
        let Self { store, spec, seeds, .. } = self;
        Opening { path, store, spec, seeds, is_expected: earlier_file.is_some() }
            .open(observer)
            .map(Some)
    }

    /// Computes the rows that a file of hits lacks, and gives the stop if one comes first.
    fn catch_up(
        &self,
        sampler: &dyn Sampler,
        file: &mut HitFile,
        mut missing: Streams,
        driver: &mut Driver<'_>,
        pool: &Pool,
    ) -> Result<Option<Stop>, Error> {
        if missing.trials_left == 0 {
            return Ok(None);
        }
        let trials = counted(missing.trials_left as usize, "trial");
        driver.observer.note(format!(
            "The file of hits is behind the run, so {trials} will be computed again."
        ));
        let stops = driver.stops;
        driver.stops.precision = None;
        let ended =
            Sampling::new(&self.spec, sampler, Some(file)).run(driver, pool, &mut missing, None);
        driver.stops = stops;
        Ok(Some(ended?).filter(|&stop| stop != Stop::Trials))
    }

    /// Says what the user should know before a long run, and not after it.
    fn announce(&self, sampler: Option<&dyn Sampler>, observer: &mut Observer<'_>) {
        if self.spec.method == Method::Series && lifting::served(&self.spec.problem).is_some() {
            observer.note(message!(
                "The series is an approximation. For an unbiased estimate use ",
                Method::Lifting.remedy(),
                "."
            ));
        }
        stored::warn_of_files(&self.store, observer);
        match self.predecessors().names().last() {
            Some(retired) => observer.note(format!(
                "{retired} is retired, so this run goes on with {}. Its saved trials are kept.",
                self.name
            )),
            None => self.warn_if_sampler_is_added(observer),
        }
        if let Some(warning) = sampler.and_then(|sampler| sampler.warning(self.rule.stops.seconds))
        {
            observer.warn(warning);
        }
        if self.rule.source != RuleSource::Given && self.store.is_on_disk() {
            observer.note(format!("Stopping at {}.", self.rule));
        }
    }

    fn warn_if_sampler_is_added(&self, observer: &mut Observer<'_>) {
        let problem = &self.spec.problem;
        let others =
            Vec::from_iter(stored::samplers(self.ledger(), problem).map(WorkloadName::as_str));
        if others.is_empty() || others.contains(&self.name.as_str()) {
            return;
        }
        let last_job = self.store.stored_run(&problem.key()).and_then(|run| run.jobs.last());
        let last_method: Option<Method> =
            last_job.and_then(|job| Origin::of(&job.workload, problem).method());
        let earlier = last_method.filter(|&method| method != self.spec.method);
        let sampler = &self.name;
        observer.warn(message!(
            "this run adds the sampler {sampler} to a directory that already has ",
            others.join(", "),
            earlier.map(|method| how_to_continue(self.store.path(), method)).unwrap_or_default()
        ));
    }
}

fn how_to_continue(directory: &Path, method: Method) -> Message {
    let (name, directory) = (method.name(), shell_word(directory));
    let choice = match method.schedule() {
        Some(schedule) => message!(Remedy::Schedule, " {schedule}"),
        None => method.remedy().into(),
    };
    message!(". To continue {name} instead, use: ", Remedy::ResumeIn, " {directory} ", choice)
}

fn unfinished_seeds(seeds: &[u64], trials: u64) -> Message {
    const SHOWN: usize = 8;
    let (count, trials) = (counted(seeds.len(), "earlier seed"), grouped(trials));
    let list = Vec::from_iter(seeds.iter().take(SHOWN).map(u64::to_string)).join(", ");
    let more = if seeds.len() > SHOWN { ", …" } else { "" };
    message!(
        "{count} of fewer than {trials} trials did not run: {list}{more}. ",
        Remedy::ResumeEstimate,
        " with no seeds finishes them"
    )
}

/// Refuses a precision that an approximation could never reach.
fn check_precision(
    spec: &Spec,
    sampler: &dyn Sampler,
    precision: Option<f64>,
) -> Result<(), Error> {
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
    Err(Error::input(match approximation.caveat {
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

#[cfg(test)]
pub(super) mod tests {
    use std::ops::Range;

    use super::*;
    use crate::Cancel;
    use crate::figure::Problem;
    use crate::ops::Event;
    use crate::ops::problem_request::ProblemRequest;
    use crate::sampler::{Device, Worker};
    use crate::stats::{Accumulator, Wide};

    /// Every trial has this value.
    #[derive(Clone, Copy)]
    struct Constant(f64);

    impl Sampler for Constant {
        fn backend(&self) -> String {
            "none".into()
        }

        fn block_size(&self) -> u64 {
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
        ) -> Result<(), Error> {
            accumulator.extend(trials.map(|_| Wide::new(self.0)));
            Ok(())
        }
    }

    /// An estimate with a sampler that the test has made.
    pub fn run_sampler(
        spec: &Spec,
        sampler: &dyn Sampler,
        settings: &Settings,
        mut observe: impl FnMut(Event<'_>),
    ) -> Outcome {
        let store = ProblemRequest::default().open(settings.directory.as_deref(), &[]).unwrap();
        let cancel = Cancel::new();
        let mut driver = Driver::new(settings, &cancel, &mut observe);
        let estimate = Estimate::new(spec.clone(), settings, store).unwrap();
        estimate.run(Ok(sampler), &mut driver).unwrap()
    }

    #[test]
    fn a_run_by_precision_ends_when_no_error_bar_can_come() {
        for value in [7.0, 0.0] {
            let spec = Spec::new(Problem::MAGIC_6, Method::Lines, Device::Cpu);
            let mut settings = Settings::default();
            settings.stops.precision = Some(0.01);
            let outcome = run_sampler(&spec, &Constant(value), &settings, |_| {});
            assert!(outcome.stop == Stop::Stalled && !outcome.summary().is_reliable());
        }
    }
}
